"""Every stop and start that the readings show, and which of the stops are routine."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from pumpdiag.analysis.preparation.failure_stops import match_failures
from pumpdiag.analysis.preparation.routine_stops import is_routine, longest_routine_stop
from pumpdiag.analysis.spans import Mask, runs_of
from pumpdiag.domain.inputs.readings import Times
from pumpdiag.domain.records.history import History
from pumpdiag.domain.results.health import HealthModel, HealthTrace


class _Stop(NamedTuple):
    start: datetime
    end: datetime


@dataclass(frozen=True)
class Stops:
    spans: Times
    """From the first stopped sample to the next running one, or to the last sample."""
    starts: Times
    routine: Mask
    """For each span: it is of the pump's usual length, and belongs to no logged failure."""
    longest_routine: timedelta
    without_routine: HealthTrace
    """The trace as if the pump had run through its routine stops."""


def read_stops(model: HealthModel, trace: HealthTrace, history: History) -> Stops:
    known = np.flatnonzero(~np.isnan(trace.magnitudes))
    runs = runs_of(trace.stopped[known])
    rows = np.append(known, len(trace.times))[runs]
    spans = trace.times[rows.clip(max=len(trace.times) - 1)].astype("datetime64[us]")
    starts = spans[runs[:, 1] < len(known), 1]
    longest = longest_routine_stop(spans, model.training, history)
    routine = is_routine(spans, longest)
    if not longest:
        return Stops(spans, starts, routine, longest, trace)
    for matched in match_failures(
        history, list(map(_Stop._make, spans.tolist())), model.step, longest
    ):
        routine[matched.stops] = False
    edges = np.zeros(len(trace.times) + 1, np.int8)
    edges[rows[~routine]] = (1, -1)
    # Tags sag at every start and stop of such a pump, so only a stop itself can be an outage.
    stopped = trace.stopped & (edges.cumsum(dtype=np.int8)[:-1] > 0)
    rest = trace.replace(stopped=stopped, at_rest=trace.at_rest & stopped, collapsed=stopped)
    return Stops(spans, starts, routine, longest, rest)
