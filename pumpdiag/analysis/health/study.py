"""The analyses of the M-CMBI paper, on this pump's data."""

from datetime import datetime

import numpy as np
import pandas as pd

from pumpdiag.analysis.health.comparison import (
    MOST_TRAINING_ROWS,
    Calls,
    Rows,
    States,
    compare,
    stock_calls,
)
from pumpdiag.analysis.health.episodes import detect_episodes
from pumpdiag.analysis.health.fitting import fit_health
from pumpdiag.analysis.health.outages import (
    BROKEN,
    NO_DATA,
    NORMAL,
    RECOVERING,
    STOPPED,
    judge_outages,
    show_downtime,
)
from pumpdiag.analysis.health.threshold_search import CONTEXTS
from pumpdiag.analysis.health.tracing import trace_health
from pumpdiag.analysis.patterns.subsamples import sample_rows
from pumpdiag.analysis.spans import moment, row_at, runs_of
from pumpdiag.analysis.steps.preprocess import preprocess
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Floats, Readings
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.progress import Progress, portion, silent
from pumpdiag.domain.records.history import History
from pumpdiag.domain.records.settings import Settings
from pumpdiag.domain.results.health import HEALTH_STATES, HealthModel, HealthStudy, Histogram

_BINS = 40
_MOST_TEST_ROWS = 50_000
_TRAINING_SHARE = 0.6


def study_health(
    readings: Readings,
    prepared: Prepared,
    history: History,
    settings: Settings,
    progress: Progress = silent,
) -> HealthStudy:
    progress(0, "Labelling samples from the history")
    truth = _recorded_states(readings, prepared, history, settings)
    readings = readings.rows(slice(0, len(truth)))
    empty = tuple(tag for tag in readings.tags if np.isnan(readings.values[tag]).all())
    used = {t: readings.values[t] for t in readings.tags if t not in (*empty, *settings.ignore)}
    counts = np.bincount(truth, minlength=len(HEALTH_STATES)).tolist()
    study = HealthStudy(
        protocol=_TOO_FEW.text,
        class_counts={state: n for state, n in zip(HEALTH_STATES, counts, strict=True) if n},
        histograms=tuple(_histogram(tag, column, truth) for tag, column in used.items()),
        empty_tags=empty,
        ranking={},
        context_sweep=pd.DataFrame({"training": [], "test": []}),
        comparison=compare(truth, {}),
    )
    split = _split(readings, truth, prepared)
    if split is None:
        return study.replace(findings=(_TOO_FEW,))

    progress(0.1, "Fitting M-CMBI on the earlier part")
    earlier = readings.rows(slice(0, split))
    until = moment(readings.times[split])
    refitted = preprocess(prepared.pump, earlier, _known_before(history, until), settings)
    model = fit_health(earlier, refitted, settings)
    training, test = _compared_rows(truth, split, settings.seed)
    sweep = _sweep(model, refitted, readings, truth, (training, test), portion(progress, 0.2, 0.4))
    kept = Readings(readings.times, used, readings.sampling)
    stock, ranking = stock_calls(
        kept, truth, training, test, settings.seed, portion(progress, 0.4, 1)
    )
    own = _calls(model, refitted, readings)
    return study.replace(
        protocol=_protocol(truth, split, until, model, thinned=len(test) >= _MOST_TEST_ROWS),
        ranking=ranking,
        context_sweep=sweep,
        comparison=compare(
            truth[test], {"M-CMBI": Calls(own.states[test], own.scores[test]), **stock}
        ),
    )


def _recorded_states(
    readings: Readings, prepared: Prepared, history: History, settings: Settings
) -> States:
    """The state of each sample by the history, as far as the history is known to reach."""
    model = fit_health(readings, prepared, settings)
    trace = trace_health(model, prepared, readings)
    health = judge_outages(model, trace, history, (), settings)
    planned = (health.states == STOPPED) & detect_episodes(model, trace).down
    truth = np.where(planned, STOPPED, NORMAL).astype(np.int8)
    for outage in health.outages:
        if outage.kind == "logged":
            show_downtime(truth, trace.times, outage)
    truth[health.states == NO_DATA] = NO_DATA
    # Data added for diagnosis with no failure after it may simply not have been logged yet.
    if any(f.start > prepared.period.end and f.source != "detected" for f in history.failures):
        return truth
    return truth[: row_at(readings.times, prepared.period.end) + 1]


def _histogram(tag: str, column: Floats, truth: States) -> Histogram:
    """Values off the scale go in the end bins, so that one spike does not squash the rest."""
    known = np.isfinite(column)
    values, states = column[known].astype(np.float64), truth[known]
    low, high = np.quantile(values, [0.0005, 0.9995])
    edges = np.histogram_bin_edges([], _BINS, (low, high))
    bins = np.clip(np.searchsorted(edges, values, "right") - 1, 0, _BINS - 1)
    counts = {
        HEALTH_STATES[state]: np.bincount(bins[states == state], minlength=_BINS)
        for state in (NORMAL, BROKEN, RECOVERING, STOPPED)
        if (states == state).any()
    }
    return Histogram(tag=tag, edges=edges, counts=counts)


def _outages(truth: States) -> Rows:
    """The first and the last row of each."""
    rows = np.flatnonzero(truth != NO_DATA)
    runs = runs_of(np.isin(truth[rows], (BROKEN, RECOVERING)))
    return np.column_stack([rows[runs[:, 0]], rows[runs[:, 1] - 1]])


def _split(readings: Readings, truth: States, prepared: Prepared) -> int | None:
    """The first test row: after the training period, or else midway between two outages."""
    outages = _outages(truth)
    if len(outages) < 2:
        return None
    trained = row_at(readings.times, prepared.period.end) + 1
    if outages[0, 0] < trained <= outages[-1, 0]:
        return trained
    before = min(round(_TRAINING_SHARE * len(outages)), len(outages) - 1)
    return int(outages[before - 1, 1] + outages[before, 0] + 1) // 2


def _known_before(history: History, until: datetime) -> History:
    return history.replace(failures=tuple(f for f in history.failures if f.start < until))


def _compared_rows(truth: States, split: int, seed: int) -> tuple[Rows, Rows]:
    rows = np.flatnonzero(truth < STOPPED)
    training, test = rows[rows < split], rows[rows >= split]
    onsets = test[truth[test] == BROKEN]
    return training, np.union1d(sample_rows(test, _MOST_TEST_ROWS, seed), onsets)


def _calls(model: HealthModel, prepared: Prepared, readings: Readings) -> Calls:
    """From the readings alone: the log has no say in them."""
    trace = trace_health(model, prepared, readings)
    detection = detect_episodes(model, trace)
    onsets = np.zeros(len(trace.times), bool)
    onsets[[episode.rows.start for episode in detection.episodes if episode.over_threshold]] = True
    # Samples are ranked by state, and within a state by magnitude.
    magnitudes = np.nan_to_num(trace.magnitudes)
    outage = detection.down + magnitudes / (1 + magnitudes)
    scores = np.column_stack([-outage, outage + 2 * onsets, outage - 2 * onsets])
    states = np.select([onsets, detection.down], [BROKEN, RECOVERING], NORMAL)
    return Calls(states.astype(np.int8), scores)


def _sweep(
    model: HealthModel,
    prepared: Prepared,
    readings: Readings,
    truth: States,
    parts: tuple[Rows, Rows],
    progress: Progress,
) -> pd.DataFrame:
    accuracies = []
    for index, context in enumerate(CONTEXTS):
        progress(index / len(CONTEXTS), f"Trying Context {context}")
        right = _calls(model.replace(context=context), prepared, readings).states == truth
        accuracies.append([right[rows].mean() for rows in parts])
    return pd.DataFrame(accuracies, pd.Index(CONTEXTS, name="context"), ["training", "test"])


def _protocol(truth: States, split: int, until: datetime, model: HealthModel, thinned: bool) -> str:
    onsets = _outages(truth)[:, 0]
    before = int(np.sum(onsets < split))
    sentences = [
        f"Every model learned from the data before {until:%Y-%m-%d %H:%M} and was tested on the "
        f"rest; {before} of the {len(onsets)} logged outages lie before it.",
        f"M-CMBI used Context {model.context}; the stock models learned from at most "
        f"{MOST_TRAINING_ROWS:,} samples, drawn at random.",
    ]
    if thinned:
        sentences.append(f"The test is on {_MOST_TEST_ROWS:,} random samples and every onset.")
    if (truth == STOPPED).any():
        sentences.append("Planned stops are left out: the log and the alarms tell those apart.")
    return " ".join(sentences)


_TOO_FEW = Finding(
    code="too_few_outages",
    text="Ranking the tags and comparing models needs at least two logged outages in the "
    "readings: one to learn from and one to test on.",
)
