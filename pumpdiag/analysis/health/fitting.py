"""Fit Context and the thresholds of M-CMBI to the training data."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from pumpdiag.analysis.baseline import healthy_rows
from pumpdiag.analysis.health.belief import outage_beliefs
from pumpdiag.analysis.health.fusion import learn_fusion
from pumpdiag.analysis.health.magnitude import Signs, fused_at, magnitude_of, read_signs
from pumpdiag.analysis.health.records import trials_end
from pumpdiag.analysis.running import is_running
from pumpdiag.analysis.spans import Flags, latest, row_at, runs_of
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.health import HealthModel
from pumpdiag.domain.history import Failure
from pumpdiag.domain.prepared import Prepared
from pumpdiag.domain.readings import Floats, Readings, Times
from pumpdiag.domain.settings import Settings

CONTEXTS = range(2, 23)
_UNFITTED_CONTEXT = 6
_LONGEST_CONTEXT = timedelta(days=1)
_ONSET_WORTH = timedelta(hours=3)
"""The time in the wrong state that one outage too many or too few counts for."""
_STEPS = 24
_MOST_ROWS = 100_000
_WORTHWHILE = 0.75
"""Ending outages at the restart must leave at most this share of the errors."""


@dataclass(frozen=True)
class _Examples:
    """The training samples in and just after a collapse. No choice can change the others."""

    signs: Signs
    down: Flags

    def errors(self, model: HealthModel) -> int:
        """Samples in the wrong state, and outages run together or cut in pieces."""
        beliefs, onsets = outage_beliefs(model, self.signs)
        miscount = abs(np.count_nonzero(onsets) - len(runs_of(self.down)))
        worth = max(_ONSET_WORTH // model.step, 1)
        return int(np.count_nonzero((beliefs > 0.5) != self.down) + worth * miscount)

    def best(self, model: HealthModel, key: str, values: Sequence[float]) -> HealthModel:
        """The middle one of the best values, which leaves the widest margin."""
        models = [model.replace(**{key: value}) for value in values]
        errors = np.array([self.errors(candidate) for candidate in models])
        ties = np.flatnonzero(errors == errors.min())
        return models[ties[(len(ties) - 1) // 2]]


def fit_health(readings: Readings, prepared: Prepared, settings: Settings) -> HealthModel:
    """Learns from the readings up to the end of the training period, and from no later ones."""
    last = np.searchsorted(readings.times, np.datetime64(prepared.period.end, "us"), "right")
    readings = readings.rows(slice(0, int(last)))
    running = is_running(readings, prepared.running)
    healthy = healthy_rows(readings.times, running, prepared.history, prepared.baseline.run_up)
    fusion = learn_fusion(readings, prepared, healthy, running)
    context = settings.context or min(_UNFITTED_CONTEXT, _contexts(readings.sampling.step)[-1])
    signs = read_signs(readings, fusion, prepared.running, context)
    known = ~np.isnan(signs.magnitudes)
    down = known_down(readings.times, running, prepared.history.failures)
    normal, abnormal = (
        signs.magnitudes[known & healthy],
        signs.magnitudes[down & signs.stopped & known],
    )
    model = HealthModel(
        context=context,
        onset_threshold=settings.onset_threshold or _quantile(normal, 0.999),
        severe_threshold=0,
        fusion=fusion,
        sharpness=_sharpness(normal, abnormal),
        persistence=1 - (len(runs_of(down)) + 1) / (down.sum() + 2),
        sees_stops=bool(prepared.running.thresholds),
        training=prepared.period,
        step=readings.sampling.step,
    )
    if len(abnormal):
        model = _search(model, _examples(signs, down), normal, abnormal, settings)
    seen = signs.magnitudes[known & down] if len(abnormal) else signs.magnitudes[known]
    return model.replace(
        severe_threshold=_severe_threshold(model, seen, settings),
        findings=() if len(abnormal) else (_NO_OUTAGE,),
    )


def known_down(times: Times, running: Flags, failures: Sequence[Failure]) -> Flags:
    """Stops and logged downtime. Where the log gives an end, the pump was in service from then."""
    down, logged = ~running, np.zeros(len(times), bool)
    for failure in failures:
        if failure.end is None:
            continue
        first, last = row_at(times, failure.start), row_at(times, failure.end)
        if np.count_nonzero(running[first:last]) <= max((last - first) / 2, 2):
            logged[first:last] = True
            down[last : row_at(times, trials_end(failure.start, failure.end))] = False
    return down | logged


def _contexts(step: timedelta) -> Sequence[int]:
    """With daily samples, a long Context would join stops that lie weeks apart."""
    return [context for context in CONTEXTS if context * step <= _LONGEST_CONTEXT] or CONTEXTS[:1]


def _examples(signs: Signs, down: Flags) -> _Examples:
    rows = np.flatnonzero(~np.isnan(signs.magnitudes))
    last_collapse = latest(signs.collapsed[rows])
    near = (last_collapse >= 0) & (np.arange(len(rows)) - last_collapse <= CONTEXTS[-1])
    rows = rows[near][-_MOST_ROWS:]
    return _Examples(signs.at(rows), down[rows])


def _search(
    model: HealthModel, examples: _Examples, normal: Floats, abnormal: Floats, settings: Settings
) -> HealthModel:
    """One choice at a time, twice over, as each moves the best value of the others."""
    # Even steps of the error itself: a midpoint of magnitudes would lie close to normal running.
    # None lies over halfway to rest, as the next outage may look milder than those seen.
    ends = np.array([_quantile(normal, 0.99), _quantile(abnormal, 0.5)])
    lowest, highest = sorted((fused_at(ends, model.fusion) / [1, 2]).tolist())
    steps = np.linspace(lowest, highest, _STEPS, endpoint=False)
    levels = magnitude_of(steps, model.fusion).tolist()

    def refined(model: HealthModel) -> HealthModel:
        if settings.onset_threshold is None:
            model = examples.best(model, "onset_threshold", levels)
        return model if settings.context else examples.best(model, "context", _contexts(model.step))

    plain = refined(model)
    if not examples.errors(plain):
        return plain
    early = refined(refined(model.replace(ends_at_restart=True)))
    return early if examples.errors(early) <= _WORTHWHILE * examples.errors(plain) else plain


def _quantile(magnitudes: Floats, share: float) -> float:
    return max(float(np.quantile(magnitudes, share)), 1e-3) if len(magnitudes) else 1.0


def _sharpness(normal: Floats, abnormal: Floats) -> float:
    """The slope of the log likelihood ratio of two Gaussians of equal spread."""
    if not len(normal) or not len(abnormal):
        return 1.0
    variance = max(float(normal.var() + abnormal.var()) / 2, 1e-3)
    return max(float(abnormal.mean() - normal.mean()) / variance, 1.0)


def _severe_threshold(model: HealthModel, seen: Floats, settings: Settings) -> float:
    if settings.severe_threshold is None:
        # Rounded up, so that noise alone does not set a record.
        return float(np.ceil(10 * seen.max(initial=model.onset_threshold) + 0.5) / 10)
    if settings.severe_threshold < model.onset_threshold:
        raise InputError(
            f"The severe threshold, {settings.severe_threshold:.3g}, is under the onset "
            f"threshold, {model.onset_threshold:.3g}.",
            "Raise it, or clear it to have it fitted.",
            setting="severe_threshold",
        )
    return settings.severe_threshold


_NO_OUTAGE = Finding(
    code="no_outage_in_training",
    text="The training data shows no stop, so the health thresholds come from running alone.",
)
