"""Find the stops in a sample of rows, by how the tags behave and never by their names.

A stop is a state in which many tags fall together and some collapse to almost nothing. A lower
load lacks the collapse; a dead transmitter or a fault lacks the many.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from pumpdiag.analysis.spans import Mask, row_at, rows_within
from pumpdiag.domain.inputs.readings import Floats, Times
from pumpdiag.domain.records.history import Failure

FEWEST_ROWS = 3
_MOST_CANDIDATES = 8
# The deeper cut goes first, so that a low load beside real stops is not taken for one.
_CUTS = (0.05, 0.25)
_SHORT_REPAIR = timedelta(hours=12)
"""Assumed where the log gives no end."""
_FAR = 8
"""Distances from the median to the lower quartile: over five standard deviations."""


@dataclass(frozen=True)
class Levels:
    """One tag at rest and running."""

    rest: float
    rest_top: float
    running_floor: float
    running: float

    @property
    def falls(self) -> bool:
        return self.rest < self.running_floor

    @property
    def remainder(self) -> float:
        """The share of its running level that is left at rest."""
        return abs(self.rest) / self.running if self.running > 0 else 1.0

    @property
    def clearance(self) -> float:
        """The share of the way from rest to running on which the tag is seldom found."""
        return (self.running_floor - self.rest_top) / (self.running - self.rest)

    def at_height(self, share: float) -> float:
        return self.rest_top + share * (self.running_floor - self.rest_top)


def falling_tags(
    columns: Mapping[str, Floats], stopped: Mask, floor: float = 0.05
) -> dict[str, Levels]:
    """Tags that rest lower than they are for all but the share `floor` of running."""
    levels = {}
    for tag, column in columns.items():
        known = np.isfinite(column)
        rest, running = column[known & stopped], column[known & ~stopped]
        if min(len(rest), len(running)) >= FEWEST_ROWS:
            levels[tag] = Levels(
                *np.quantile(rest, [0.5, 0.9]).tolist(),
                *np.quantile(running, [floor, 0.5]).tolist(),
            )
    return {tag: level for tag, level in levels.items() if level.falls}


def find_stops(
    times: Times, columns: Mapping[str, Floats], failures: tuple[Failure, ...]
) -> Mask | None:
    varying = {tag: c for tag, c in columns.items() if np.nanmin(c) < np.nanmax(c)}
    candidates = [stopped for cut in _CUTS for stopped in _candidates(varying, cut)]
    merits = np.array([_merit(times, varying, stopped, failures) for stopped in candidates])
    if not merits.any():
        return _stops_like_the_logged(times, varying, failures)
    best = candidates[np.argmax(merits >= 0.8 * merits.max())]
    # Some tags collapse only in the deepest part of a stop. The rest of it must pass by itself.
    for wider, merit in zip(candidates, merits, strict=True):
        if merit and wider[best].mean() > 0.8 and wider.sum() > 1.2 * best.sum():
            others = {tag: column[~best] for tag, column in varying.items()}
            if _merit(times[~best], others, wider[~best], failures):
                best = wider
    return best


def _candidates(columns: Mapping[str, Floats], cut: float) -> list[Mask]:
    """The different sets of rows on which tags collapse, those shared by most tags first."""
    groups: list[list[Mask]] = []
    for low in (low for column in columns.values() for low in _collapses(column, cut)):
        for group in groups:
            if np.count_nonzero(group[0] ^ low) < 0.2 * min(low.sum(), (~low).sum()):
                group.append(low)
                break
        else:
            groups.append([low])
    groups.sort(key=len, reverse=True)
    return [np.mean(group, axis=0) >= 0.5 for group in groups[:_MOST_CANDIDATES]]


def _collapses(column: Floats, cut: float) -> Iterator[Mask]:
    """Rows far under the usual level, or under the highest: a standby pump is usually at rest."""
    for level in np.quantile(column[np.isfinite(column)], [0.5, 0.998]):
        low = column <= cut * level
        just_above = np.count_nonzero(column <= 2 * cut * level) - low.sum()
        fewer = min(low.sum(), np.count_nonzero(column > 2 * cut * level))
        if level > 0 and fewer >= FEWEST_ROWS and just_above < 0.5 * low.sum():
            yield low


def _merit(
    times: Times, columns: Mapping[str, Floats], stopped: Mask, failures: tuple[Failure, ...]
) -> float:
    """How well these rows pass for this pump's stops; 0 where they do not."""
    falling = falling_tags(columns, stopped)
    remainders = np.array([level.remainder for level in falling.values()])
    vanishing, collapsing = np.sum(remainders <= 0.05), np.sum(remainders <= 0.2)
    if not vanishing and collapsing < 3:
        return 0.0
    support = len(falling) / len(columns)
    # An export can hold a neighbouring machine too. The log says which one is this pump.
    confirmed = _share_that_stopped(times, stopped, failures) - stopped.mean()
    if stopped.mean() > 0.5:
        # The other reading of a usual low level is a healthy pump with rare, violent faults.
        passes = vanishing and support >= 0.5 and _logged(times, failures)[~stopped].mean() < 0.5
    else:
        passes = (support >= 1 / 3 and len(falling) >= min(2, len(columns) - 1)) or (
            confirmed > 0.5 and collapsing >= 3
        )
    return support + max(confirmed, 0.0) if passes else 0.0


def _share_that_stopped(times: Times, stopped: Mask, failures: tuple[Failure, ...]) -> float:
    spans = (
        stopped[row_at(times, f.start) : row_at(times, f.end or f.start + _SHORT_REPAIR)]
        for f in failures
    )
    shares = [span.mean() for span in spans if len(span)]
    return float(np.mean(shares)) if shares else 0.0


def _stops_like_the_logged(
    times: Times, columns: Mapping[str, Floats], failures: tuple[Failure, ...]
) -> Mask | None:
    """Temperatures and raw 4-20 mA signals never near zero: only the log can show their rest."""
    logged = _logged(times, failures)
    votes = []
    for tag, level in falling_tags(columns, logged, floor=0.25).items():
        if level.running - level.rest > _FAR * (level.running - level.running_floor):
            votes.append(columns[tag] < (level.rest + level.running) / 2)
    return np.mean(votes, axis=0) > 0.5 if len(votes) >= max(2, 0.6 * len(columns)) else None


def _logged(times: Times, failures: tuple[Failure, ...]) -> Mask:
    return rows_within(times, ((f.start, f.end) for f in failures if f.end))
