"""Fit Context and the thresholds of M-CMBI to the training data."""

from collections.abc import Sequence

import numpy as np

from pumpdiag.analysis.health.fusion import learn_fusion
from pumpdiag.analysis.health.magnitude import fused_at, magnitude_of, read_indicators
from pumpdiag.analysis.health.threshold_search import contexts_for, examples_of, search
from pumpdiag.analysis.preparation.baseline import healthy_rows
from pumpdiag.analysis.preparation.failure_stops import trials_end
from pumpdiag.analysis.running.rule import is_running
from pumpdiag.analysis.spans import Mask, row_at, runs_of
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Floats, Readings, Times
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.records.history import Failure
from pumpdiag.domain.records.settings import Settings
from pumpdiag.domain.results.health import Fusion, HealthModel

_UNFITTED_CONTEXT = 6
_STEPS = 24
_SHARPEST = 15
"""Clean stops say nothing of magnitudes near the threshold, which must stay weak evidence."""


def fit_health(readings: Readings, prepared: Prepared, settings: Settings) -> HealthModel:
    """Learns from the readings up to the end of the training period, and from no later ones."""
    last = np.searchsorted(readings.times, np.datetime64(prepared.period.end, "us"), "right")
    readings = readings.rows(slice(0, int(last)))
    running = is_running(readings, prepared.running)
    healthy = healthy_rows(readings.times, running, prepared.history, prepared.baseline.run_up)
    fusion = learn_fusion(readings, prepared, healthy, running)
    context = settings.context or min(_UNFITTED_CONTEXT, contexts_for(readings.sampling.step)[-1])
    indicators = read_indicators(readings, fusion, prepared.running, context)
    known = ~np.isnan(indicators.magnitudes)
    down = _known_down(readings.times, running, prepared.history.failures)
    normal = indicators.magnitudes[known & healthy]
    abnormal = indicators.magnitudes[known & down & indicators.stopped]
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
        examples = examples_of(readings, prepared.running, indicators, down)
        thresholds = _thresholds_to_try(fusion, normal, abnormal)
        model = search(model, examples, prepared.running, thresholds, settings)
    seen = indicators.magnitudes[known & down] if len(abnormal) else indicators.magnitudes[known]
    return model.replace(
        severe_threshold=_severe_threshold(model, seen, settings),
        findings=() if len(abnormal) else (_NO_OUTAGE,),
    )


def _known_down(times: Times, running: Mask, failures: Sequence[Failure]) -> Mask:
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


def _thresholds_to_try(fusion: Fusion, normal: Floats, abnormal: Floats) -> list[float]:
    """From the top of healthy running to halfway to rest: the next outage may look milder.

    The steps are even in the error itself, as a midpoint of magnitudes lies close to normal.
    """
    ends = np.array([_quantile(normal, 0.99), _quantile(abnormal, 0.5)])
    lowest, highest = sorted((fused_at(ends, fusion) / [1, 2]).tolist())
    steps = np.linspace(lowest, highest, _STEPS, endpoint=False)
    # The last stands for all the way on to rest. Where clean stops make every value as good, it is
    # then the middle one, and a turndown that training never saw is not taken for an outage.
    return magnitude_of(np.pad(steps, (0, _STEPS), "edge"), fusion).tolist()


def _quantile(magnitudes: Floats, share: float) -> float:
    return max(float(np.quantile(magnitudes, share)), 1e-3) if len(magnitudes) else 1.0


def _sharpness(normal: Floats, abnormal: Floats) -> float:
    """The slope of the log likelihood ratio of two Gaussians of equal spread."""
    if not len(normal) or not len(abnormal):
        return 1.0
    variance = max(float(normal.var() + abnormal.var()) / 2, 1e-3)
    return float(np.clip((abnormal.mean() - normal.mean()) / variance, 1, _SHARPEST))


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
