"""A stretch of evidence as an alarm: its times, the tags that moved, and what to expect."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np

from pumpdiag.analysis.methods.default.contributions import (
    MOST_TAGS,
    MOVED,
    implied_by_the_rest,
    ways_of,
)
from pumpdiag.analysis.methods.default.evidence import Evidence
from pumpdiag.analysis.methods.default.model import DefaultPrepared, DefaultTraining
from pumpdiag.analysis.methods.default.naming import runner_up
from pumpdiag.analysis.methods.default.parameters import PARAMETERS
from pumpdiag.analysis.methods.default.reference import by_side, least_spreads, watch_levels
from pumpdiag.analysis.methods.default.time_to_failure import similar_failures, time_to_failure
from pumpdiag.analysis.methods.default.whitening import directions_of
from pumpdiag.analysis.spans import Indices, moment
from pumpdiag.analysis.symptoms import reasons_for, suspect_of
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.prepared import Windows
from pumpdiag.domain.records.alarms import Alarm, Driver
from pumpdiag.domain.records.history import UNKNOWN, UNSPECIFIED

_TELLING_WINDOWS = 4
_LEAST_SHARE = 0.2
"""Of the first tag's harm or oddness, for another to be named."""
_LEAST_HARM, _PLAIN_HARM = 0.3, 5.0
"""In watch levels. A symptom at its watch level is named, however large the others."""
_SLIGHT = 0.5
"""Spreads: enough to name one of a mode's own tags, whose moves may stand out only together."""
_FEWEST_FOR_A_PERCENTAGE = 10


@dataclass(frozen=True)
class AlarmWriter:
    prepared: DefaultPrepared
    training: DefaultTraining
    evidence: Evidence
    scores: Floats
    windows: Windows
    last: datetime

    def suspect(self, first: int, row: int, so_far: str | None = None) -> str | None:
        """Only a symptom of some size has one: a mode can alarm on far less."""
        lasting = self.evidence.departures.fixed[self._telling(first, row)].mean(axis=0)
        if by_side(lasting, least_spreads(self.prepared.reference)).max() < PARAMETERS.watch / 2:
            return None
        return suspect_of(self._drivers(first, row), self.prepared.tag_table, so_far)[0]

    def suspects(self, first: int, after: int) -> list[str | None]:
        """For each row. One stands until another replaces it."""
        found: list[str | None] = [None]
        for row in range(first, after):
            found.append(self.suspect(first, row, found[-1]) or found[-1])
        return found[1:]

    def alarm(
        self, first: int, after: int, mode: str, suspect: str | None, followed: bool
    ) -> Alarm:
        """`followed` says that another alarm takes over from it."""
        model, shapes = self.training.model, self.evidence.shapes
        times = self.evidence.departures.times
        start, active = moment(times[first]), after == len(times)
        # A standing alarm shows its latest evidence; one that is over, its plainest.
        plainest = first + int(self.scores[first:after].argmax())
        shown = after - 1 if active else plainest
        drivers = self._drivers(first, shown, mode)
        direction = directions_of(shapes[first : shown + 1].mean(axis=0))
        mean = self.evidence.departures.recent[first : shown + 1].mean(axis=0)
        alternative, in_doubt = runner_up(model, mode, mean)
        in_doubt &= mode != UNSPECIFIED  # That name claims no kind of fault.
        # An alarm that is over keeps the estimate that it gave when it was raised.
        as_of = after - 1 if active else first
        size = float(shapes[as_of] @ direction)
        record = self.training.track_record
        right, raised = record.unknown_alarms if mode == UNKNOWN else record.named_alarms
        return Alarm(
            start=start,
            end=max(start, self.last if active else self._cleared(after, followed)),
            active=active,
            mode=mode,
            confidence=(right + 1) / (raised + 2),  # Laplace's rule of succession.
            calibrated=raised >= _FEWEST_FOR_A_PERCENTAGE and not in_doubt,
            runner_up=alternative,
            in_doubt=in_doubt,
            suspect=suspect,
            reasons=reasons_for(suspect),
            drivers=drivers,
            check_instrument=len(drivers) == 1,
            time_to_failure=time_to_failure(
                model.precedents, mode, size, moment(times[as_of]), self.windows.length
            ),
            similar=similar_failures(model.precedents, direction, start),
        )

    @cached_property
    def _pairs(self) -> list[tuple[Floats, Indices]]:
        """For each tag, its readings over what was expected, and the rows that have both."""
        both = np.array([self.evidence.departures.readings, self.evidence.departures.expected])
        return [(own, np.flatnonzero(np.isfinite(own).all(0))) for own in np.moveaxis(both, 2, 0)]

    def _cleared(self, after: int, followed: bool) -> datetime:
        """When the next window was judged; but no later than a stop, or a passing gross change."""
        departures = self.evidence.departures
        if not followed and (departures.gross[after - 1] or departures.after_stop[after]):
            return moment(self.windows.ends[departures.rows[after - 1]])
        return moment(departures.times[after])

    def _telling(self, first: int, row: int) -> slice:
        departures = self.evidence.departures
        since = max(first - 1, row - _TELLING_WINDOWS + 1, int(departures.since[row]))
        return slice(row if departures.gross[row] else since, row + 1)

    def _drivers(self, first: int, row: int, mode: str = UNKNOWN) -> tuple[Driver, ...]:
        """The tags that had moved by this row: symptoms by their harm, then any others."""
        departures, rows = self.evidence.departures, self._telling(first, row)
        reference, moves = self.prepared.reference, departures.fixed[rows].mean(axis=0)
        model, ways = self.training.model, np.zeros_like(moves)
        if mode in model.modes:
            ways = ways_of(model.signatures[model.modes.index(mode)], reference.precision)
        harm = by_side(moves, watch_levels(reference)) * ~reference.unknown
        harmful = (harm >= max(_LEAST_SHARE * min(harm.max(), _PLAIN_HARM), _LEAST_HARM)) & (
            np.abs(moves) >= MOVED
        )
        scales = zip(departures.heading[:, row], model.thresholds.symptoms, strict=True)
        harmful |= np.max([by_side(*scale) for scale in scales], axis=0) >= PARAMETERS.clearing
        # Load may be moving tags that no condition predicts, so those are set against the rest.
        shifts = np.where(harmful, 0, implied_by_the_rest(moves, reference.precision, ways != 0))
        moved = (moves - shifts) * np.sqrt(np.diag(reference.precision))
        oddness = np.abs(moved)
        oddness *= (ways == 0) | (ways * moved >= _SLIGHT) | (oddness >= min(MOVED, oddness.max()))
        if harmful.any() and harm.max() >= PARAMETERS.clearing:
            oddness *= reference.unknown & (oddness >= MOVED)
        named = harmful | (oddness > _LEAST_SHARE * oddness[~harmful].max(initial=0) * (ways == 0))
        drivers = []
        for at in np.lexsort((-oddness, -harm * harmful, ~named))[: min(named.sum(), MOST_TAGS)]:
            pairs, known = self._pairs[at]
            if len(known := known[: known.searchsorted(row + 1)]):
                # A tag that has stuck or gone shows its last readings.
                shown = known[known.searchsorted(min(rows.start, known[-1])) :]
                actual, expected = pairs[:, shown].mean(axis=1)
                shift = shifts[at] * reference.spreads[at]
                expected += expected * np.expm1(shift) if reference.response.floors[at] else shift
                tag, departure = self.windows.tags[at], moves[at] - shifts[at]
                drivers.append(
                    Driver(tag=tag, actual=actual, expected=expected, departure=departure)
                )
        return tuple(drivers)
