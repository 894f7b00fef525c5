"""The paper's way of judging a labelling: train on a random three quarters, test on the rest."""

from collections.abc import Mapping
from datetime import timedelta

import numpy as np
import pandas as pd

from pumpdiag.analysis.evaluation.roc import roc_curve
from pumpdiag.analysis.methods.published.features import features_of
from pumpdiag.analysis.methods.published.model import PublishedPrepared
from pumpdiag.analysis.patterns.classifiers import MOST_WINDOWS, Trainer
from pumpdiag.analysis.patterns.inference import detector_scores, strongest_states
from pumpdiag.analysis.patterns.subsamples import held_out_quarter, sample_keeping_rare
from pumpdiag.analysis.preparation.run_ups import clear_of_failures, coming_modes
from pumpdiag.analysis.spans import Indices, Mask
from pumpdiag.domain.durations import format_duration
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.evaluation import RocCurve
from pumpdiag.domain.learning.model import Detector
from pumpdiag.domain.learning.patterns import NO_PATTERN, Clustering
from pumpdiag.domain.records.history import NORMAL
from pumpdiag.domain.records.settings import Settings

Labelling = Mapping[str, Mask]
"""Per mode, the windows that are taught as that mode. All others are taught as normal."""

MOST_TESTED = 8000


class PaperProtocol:
    """The truth comes from the failure log, never from the patterns."""

    def __init__(
        self,
        prepared: PublishedPrepared,
        clustering: Clustering,
        horizon: timedelta,
        settings: Settings,
    ) -> None:
        self._prepared, self._clustering, self._settings = prepared, clustering, settings
        self._horizon, self._scaling = horizon, prepared.scaling
        self._truth = {
            NORMAL: clear_of_failures(prepared, horizon),
            **coming_modes(prepared, horizon),
        }
        # Windows inside a logged failure are neither normal nor a run-up: they get 0.
        self._actual = np.select(list(self._truth.values()), list(range(1, len(self._truth) + 1)))
        self.rows = np.flatnonzero(clustering.labels != NO_PATTERN)
        actual = self._actual[self.rows]
        held_out = held_out_quarter(actual, settings.seed) & (actual > 0)
        tested = self.rows[held_out]
        self.tested = sample_keeping_rare(tested, actual[held_out], MOST_TESTED, settings.seed)
        self._tested_features = features_of(prepared.windows, self._scaling, self.tested)
        self._taught, self._trainer = self._trainer_for(self.rows[~held_out])
        self._scores: dict[bytes, Floats] = {}

    @property
    def description(self) -> str:
        return (
            "The paper's protocol: windows were split at random, three to one, and the best "
            "combination was picked on the test part. Neighbouring windows are near copies, so "
            "these figures flatter the model. A window truly has a mode if it lies within "
            f"{format_duration(self._horizon)} before a logged failure of that mode."
        )

    @property
    def states(self) -> list[str]:
        """Those with test windows both inside and outside them, as a ROC curve needs."""
        found = {state: np.count_nonzero(mask[self.tested]) for state, mask in self._truth.items()}
        return [state for state, count in found.items() if 0 < count < len(self.tested)]

    def fit_on_all(self, labelling: Labelling) -> dict[str, Detector]:
        """The model to keep: once testing is over, no window need be held back."""
        self._trainer.release()
        taught, trainer = self._trainer_for(self.rows)
        return {mode: trainer.fit(mask[taught]) for mode, mask in labelling.items()}

    def _trainer_for(self, rows: Indices) -> tuple[Indices, Trainer]:
        """A trainer, and which of `rows` it holds."""
        settings, clustering = self._settings, self._clustering
        groups = self._actual[rows] * (clustering.k + 1) + clustering.labels[rows]
        taught = sample_keeping_rare(rows, groups, MOST_WINDOWS, settings.seed)
        features = features_of(self._prepared.windows, self._scaling, taught)
        return taught, Trainer(features, settings.classifier, settings.seed)

    def curves(self, labelling: Labelling) -> tuple[RocCurve, ...]:
        scores = {mode: self._scores_for(mask) for mode, mask in labelling.items()}
        undecided = np.zeros(len(self.tested))
        scores[NORMAL] = -np.max(list(scores.values()) or [undecided], axis=0)
        return tuple(
            roc_curve(state, self._truth[state][self.tested], scores.get(state, undecided))
            for state in self.states
        )

    def confusion(self, labelling: Labelling) -> pd.DataFrame:
        states = list(dict.fromkeys([*self._truth, *labelling]))
        scores = np.full((len(self.tested), len(states) - 1), -np.inf)
        for mode, mask in labelling.items():
            scores[:, states.index(mode) - 1] = self._scores_for(mask)
        table = np.zeros((len(states), len(states)), np.int64)
        np.add.at(table, (self._actual[self.tested] - 1, strongest_states(scores)), 1)
        return pd.DataFrame(table, pd.Index(states, name="actual"), states)

    def _scores_for(self, shows_mode: Mask) -> Floats:
        """Most combinations repeat a mode's set of patterns, so each set is fitted once."""
        taught = shows_mode[self._taught]
        if (key := taught.tobytes()) not in self._scores:
            self._scores[key] = detector_scores(self._trainer.fit(taught), self._tested_features)
        return self._scores[key]
