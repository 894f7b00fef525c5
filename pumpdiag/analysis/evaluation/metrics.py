"""ROC curves and the confusion matrix of a back-test. The truth comes from the failure log."""

from collections.abc import Sequence
from datetime import timedelta

import numpy as np
import pandas as pd

from pumpdiag.analysis.evaluation.backtest import StateScores, Trial
from pumpdiag.analysis.evaluation.roc import roc_curve
from pumpdiag.analysis.preparation.run_ups import clear_of_failures, coming_modes
from pumpdiag.analysis.spans import Mask
from pumpdiag.domain.durations import format_duration
from pumpdiag.domain.learning.evaluation import Evaluation, LabellingScore, RocCurve
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.records.history import NORMAL, UNKNOWN


def evaluate(prepared: Prepared, trials: Sequence[Trial], horizon: timedelta) -> Evaluation | None:
    """None where no tested window leads up to a failure."""
    truth = {NORMAL: clear_of_failures(prepared, horizon), **coming_modes(prepared, horizon)}
    if not (curves := _curves(truth, trials, [trial.scores for trial in trials])):
        return None
    plain = {
        name: _curves(truth, trials, [trial.without_pfiff[name] for trial in trials])
        for name in trials[0].without_pfiff
    }
    return Evaluation(
        protocol="Each window was judged by a model that learned only from earlier data. A window "
        f"truly has a mode if it lies within {format_duration(horizon)} before a logged failure of "
        "that mode, so a warning that came earlier still counts against the model here.",
        curves=curves,
        confusion=_confusion(truth, trials),
        combinations=(_score("all abnormal patterns", curves).replace(chosen=True),),
        without_pfiff=tuple(_score(name, found) for name, found in plain.items()),
    )


def aucs_of(curves: Sequence[RocCurve]) -> dict[str, float]:
    return {curve.state: curve.auc for curve in curves}


def _score(name: str, curves: Sequence[RocCurve]) -> LabellingScore:
    return LabellingScore(name=name, aucs=aucs_of(curves))


def _curves(
    truth: dict[str, Mask], trials: Sequence[Trial], scores: Sequence[StateScores]
) -> tuple[RocCurve, ...]:
    """A mode is tested in the folds whose model had learned it."""
    in_a_state, curves = np.any(list(truth.values()), axis=0), []
    for state, mask in truth.items():
        known = [(t.rows, s[state]) for t, s in zip(trials, scores, strict=True) if state in s]
        if known:
            rows, found = map(np.concatenate, zip(*known, strict=True))
            actual, found = mask[rows][in_a_state[rows]], found[in_a_state[rows]]
            if actual.any() and not actual.all():
                curves.append(roc_curve(state, actual, found))
    return tuple(curves)


def _confusion(truth: dict[str, Mask], trials: Sequence[Trial]) -> pd.DataFrame:
    named = {mode for trial in trials for _, _, mode in trial.alarms} - {UNKNOWN}
    states = list(dict.fromkeys([*truth, *sorted(named), UNKNOWN]))
    table = np.zeros((len(states), len(states)), np.int64)
    for trial in trials:
        called = np.zeros(len(trial.rows), np.intp)
        for first, after, mode in trial.alarms:
            called[first:after] = states.index(mode)
        for place, mask in enumerate(truth.values()):
            table[place] += np.bincount(called[mask[trial.rows]], minlength=len(states))
    return pd.DataFrame(table, pd.Index(states, name="actual"), states)
