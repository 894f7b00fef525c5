"""The stretches in which the readings show the pump down, whatever the cause."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pumpdiag.analysis.health.belief import outage_beliefs
from pumpdiag.analysis.health.magnitude import Indicators
from pumpdiag.analysis.spans import Mask, moment, rows_after_gaps, runs_of
from pumpdiag.domain.gaps import longest_pause
from pumpdiag.domain.inputs.readings import Times
from pumpdiag.domain.results.health import HealthModel, HealthTrace

_LONGEST_BRIDGE = timedelta(days=3)
"""A pump that is down on both sides of a gap no longer than this was down throughout."""


@dataclass(frozen=True)
class Episode:
    """One unbroken stretch of being stopped or down."""

    rows: slice
    start: datetime
    end: datetime
    end_source: Literal["detected", "ongoing", "unknown"]
    peak: float
    """Its highest fault magnitude."""
    over_threshold: bool
    """False for a stop whose magnitude stayed under the first threshold."""
    repaired: bool = False
    """What is left of a stop after the end that the log gives."""


@dataclass(frozen=True)
class Detection:
    """Where M-CMBI's third layer finds the pump down."""

    down: Mask
    """For each row of the trace."""
    episodes: tuple[Episode, ...]
    gaps: Times
    """A start and an end for each long stretch without readings."""


def detect_episodes(model: HealthModel, trace: HealthTrace) -> Detection:
    rows = np.flatnonzero(~np.isnan(trace.magnitudes))
    down = np.zeros(len(trace.times), bool)
    episodes: list[Episode] = []
    indicators = Indicators(
        trace.times, trace.magnitudes, trace.stopped, trace.at_rest, trace.collapsed
    )
    known = trace.times[rows]
    breaks = np.diff(known) > np.timedelta64(max(_LONGEST_BRIDGE, longest_pause(model.step)))
    for part in np.split(rows, np.flatnonzero(breaks) + 1):
        beliefs, onsets = outage_beliefs(model, indicators.at(part))
        down[part] = believed = beliefs > 0.5
        for (first, after), over_threshold in _stretches(believed, onsets, trace.stopped[part]):
            following = part[after] if after < len(part) else None
            covered = slice(int(part[first]), int(part[after - 1]) + 1)
            episodes.append(_episode(model, trace, covered, following, over_threshold))
    episodes.sort(key=lambda episode: episode.start)
    return Detection(down, tuple(episodes), _gaps(trace.times, known, model.step))


def _stretches(down: Mask, onsets: Mask, stopped: Mask) -> list[tuple[NDArray[np.intp], bool]]:
    """Outages from their onset to their last row down, then the stops that touch none."""
    rows = np.flatnonzero(down)
    firsts = np.flatnonzero(onsets[rows])
    lasts = np.append(firsts[1:], len(rows))[: len(firsts)] - 1
    outages = np.column_stack([rows[firsts], rows[lasts] + 1])
    stops = runs_of(stopped)
    begun = outages[:, 0].searchsorted(stops[:, 1])
    apart = np.append(-1, outages[:, 1])[begun] < stops[:, 0]
    return [(pair, True) for pair in outages] + [(pair, False) for pair in stops[apart]]


def _episode(
    model: HealthModel, trace: HealthTrace, rows: slice, following: int | None, over_threshold: bool
) -> Episode:
    start, last = moment(trace.times[rows.start]), moment(trace.times[rows.stop - 1])
    peak = float(np.nanmax(trace.magnitudes[rows]))
    pause = longest_pause(model.step)
    if following is not None and moment(trace.times[following]) - last <= pause:
        return Episode(
            rows, start, moment(trace.times[following]), "detected", peak, over_threshold
        )
    if following is None and moment(trace.times[-1]) - last <= pause:
        return Episode(rows, start, moment(trace.times[-1]), "ongoing", peak, over_threshold)
    return Episode(rows, start, last + model.step, "unknown", peak, over_threshold)


def _gaps(times: Times, known: Times, step: timedelta) -> Times:
    edges = np.concatenate([times[:1] - np.timedelta64(step), known, times[-1:]])
    before = rows_after_gaps(edges, step) - 1
    return np.column_stack([edges[before] + np.timedelta64(step), edges[before + 1]])
