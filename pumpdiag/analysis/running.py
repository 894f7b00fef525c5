"""Tell a running pump from a stopped one, by how its tags behave and never by their names.

A stop is a state in which many tags fall together and some collapse to almost nothing. A lower
load lacks the collapse; a dead transmitter or a fault lacks the many.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
from numpy.typing import NDArray

from pumpdiag.analysis.spans import latest, moment, row_at, rows_within, runs_of
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.history import Failure, History, Interval
from pumpdiag.domain.readings import Floats, Readings, Times
from pumpdiag.domain.running import RunningRule
from pumpdiag.domain.settings import Settings

Flags = NDArray[np.bool_]

_MOST_ROWS = 12_000
_FEWEST_ROWS = 3
_MOST_CANDIDATES = 8
_MOST_VOTERS = 7
# The deeper cut goes first, so that a low load beside real stops is not taken for one.
_CUTS = (0.05, 0.25)
# Nearer to rest than to running: the pump may later run slower than it ever has.
_THRESHOLD_HEIGHT = 0.25
# Temperatures never collapse, and before the first stop nothing shows which tags they are.
_UNSEEN_QUORUM = 0.3
_LOG_DELAY = timedelta(hours=12)


def learn_running_rule(readings: Readings, history: History, settings: Settings) -> RunningRule:
    _check_choice(readings, settings)
    times, columns = _sample(readings, history, settings)
    stopped = _find_stops(times, columns, history.failures)
    rule = _anticipating_rule(columns) if stopped is None else _rule_from(columns, stopped)
    if settings.running_tag is None:
        return rule
    return _chosen_rule(settings.running_tag, settings.running_threshold, columns, rule)


def is_running(readings: Readings, rule: RunningRule) -> Flags:
    """Each row is judged alone; one without any of the rule's tags keeps the state before it."""
    stopped, judged = judge_rows(readings, rule)
    if judged.all():
        return ~stopped
    return ~np.append(stopped, False)[latest(judged)]


def judge_rows(readings: Readings, rule: RunningRule) -> tuple[Flags, Flags]:
    """Which rows show a stop, and which rows hold a tag to tell by."""
    low, present = _count_low(readings, rule.thresholds)
    stopped = low > rule.quorum * present
    if not rule.stops_seen:
        stopped &= low >= min(2, len(rule.thresholds))
    if rule.fallback and not present.all():
        low, others = _count_low(readings, rule.fallback)
        stopped |= (present == 0) & (2 * low > others)
        present += others
    return stopped, present > 0


def stops_of(times: Times, running: Flags) -> tuple[Interval, ...]:
    """From the first stopped sample to the next running one, or to the last sample."""
    rows = np.minimum(runs_of(~running), len(times) - 1)
    return tuple(Interval(start=moment(start), end=moment(end)) for start, end in times[rows])


def _count_low(
    readings: Readings, thresholds: Mapping[str, float]
) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
    low, present = np.zeros((2, len(readings.times)), np.int16)
    for tag, threshold in thresholds.items():
        if tag in readings.values:
            column = readings.values[tag]
            low += column <= threshold
            present += ~np.isnan(column)
    return low, present


def _check_choice(readings: Readings, settings: Settings) -> None:
    if settings.running_tag is None and settings.running_threshold is not None:
        raise InputError(
            "A running threshold is set, but no running tag.",
            "Name the tag that it applies to, or clear the threshold.",
            setting="running_tag",
        )
    if settings.running_tag is not None and settings.running_tag not in readings.values:
        raise InputError(
            f"The running tag {settings.running_tag!r} is not among this pump's tags.",
            "Name one of its tags, or clear the setting to have stops found automatically.",
            setting="running_tag",
            choices=readings.tags,
        )


def _sample(
    readings: Readings, history: History, settings: Settings
) -> tuple[Times, dict[str, Floats]]:
    """Rows spread over the whole period, of each usable tag."""
    count = len(readings.times)
    rows = np.arange(count)
    if count > _MOST_ROWS:  # Not a fixed stride, which could keep time with a duty cycle.
        rows = np.sort(np.random.default_rng(0).choice(count, _MOST_ROWS, replace=False))
    excluded = ((mark.start, mark.end) for mark in history.marks if mark.kind == "excluded")
    rows = rows[~rows_within(readings.times[rows], excluded)]
    tags = [t for t in readings.tags if t not in settings.ignore or t == settings.running_tag]
    columns = ((tag, readings.values[tag][rows]) for tag in tags)
    return readings.times[rows], {t: c for t, c in columns if np.isfinite(c).sum() >= _FEWEST_ROWS}


@dataclass(frozen=True)
class _Levels:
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

    @property
    def threshold(self) -> float:
        return self.rest_top + _THRESHOLD_HEIGHT * (self.running_floor - self.rest_top)


def _falling_tags(columns: Mapping[str, Floats], stopped: Flags) -> dict[str, _Levels]:
    levels = {}
    for tag, column in columns.items():
        known = np.isfinite(column)
        rest, running = column[known & stopped], column[known & ~stopped]
        if min(len(rest), len(running)) >= _FEWEST_ROWS:
            levels[tag] = _Levels(
                *np.quantile(rest, [0.5, 0.9]).tolist(), *np.quantile(running, [0.05, 0.5]).tolist()
            )
    return {tag: level for tag, level in levels.items() if level.falls}


def _find_stops(
    times: Times, columns: Mapping[str, Floats], failures: tuple[Failure, ...]
) -> Flags | None:
    varying = {tag: c for tag, c in columns.items() if np.nanmin(c) < np.nanmax(c)}
    candidates = [stopped for cut in _CUTS for stopped in _candidates(varying, cut)]
    merits = np.array([_merit(times, varying, stopped, failures) for stopped in candidates])
    if not merits.any():
        return None
    best = candidates[np.argmax(merits >= 0.8 * merits.max())]
    # Some tags collapse only in the deepest part of a stop. The rest of it must pass by itself.
    for wider, merit in zip(candidates, merits, strict=True):
        if merit and wider[best].mean() > 0.8 and wider.sum() > 1.2 * best.sum():
            others = {tag: column[~best] for tag, column in varying.items()}
            if _merit(times[~best], others, wider[~best], failures):
                best = wider
    return best


def _candidates(columns: Mapping[str, Floats], cut: float) -> list[Flags]:
    """The different sets of rows on which tags collapse, those shared by most tags first."""
    groups: list[list[Flags]] = []
    for low in (low for column in columns.values() for low in _collapses(column, cut)):
        for group in groups:
            if np.count_nonzero(group[0] ^ low) < 0.2 * min(low.sum(), (~low).sum()):
                group.append(low)
                break
        else:
            groups.append([low])
    groups.sort(key=len, reverse=True)
    return [np.mean(group, axis=0) >= 0.5 for group in groups[:_MOST_CANDIDATES]]


def _collapses(column: Floats, cut: float) -> Iterator[Flags]:
    """Rows far under the usual level, or under the highest: a standby pump is usually at rest."""
    for level in np.quantile(column[np.isfinite(column)], [0.5, 0.998]):
        low = column <= cut * level
        just_above = np.count_nonzero(column <= 2 * cut * level) - low.sum()
        fewer = min(low.sum(), np.count_nonzero(column > 2 * cut * level))
        if level > 0 and fewer >= _FEWEST_ROWS and just_above < 0.5 * low.sum():
            yield low


def _merit(
    times: Times, columns: Mapping[str, Floats], stopped: Flags, failures: tuple[Failure, ...]
) -> float:
    """How well these rows pass for this pump's stops; 0 where they do not."""
    falling = _falling_tags(columns, stopped)
    remainders = np.array([level.remainder for level in falling.values()])
    vanishing, collapsing = np.sum(remainders <= 0.05), np.sum(remainders <= 0.2)
    if not vanishing and collapsing < 3:
        return 0.0
    support = len(falling) / len(columns)
    # An export can hold a neighbouring machine too. The log says which one is this pump.
    confirmed = _share_that_stopped(times, stopped, failures) - stopped.mean()
    if stopped.mean() > 0.5:
        # The other reading of a usual low level is a healthy pump with rare, violent faults.
        logged = rows_within(times, ((f.start, f.end) for f in failures if f.end))
        passes = vanishing and support >= 0.5 and logged[~stopped].mean() < 0.5
    else:
        passes = (support >= 1 / 3 and len(falling) >= min(2, len(columns) - 1)) or (
            confirmed > 0.5 and collapsing >= 3
        )
    return support + max(confirmed, 0.0) if passes else 0.0


def _share_that_stopped(times: Times, stopped: Flags, failures: tuple[Failure, ...]) -> float:
    spans = (
        stopped[row_at(times, f.start) : row_at(times, f.end or f.start + _LOG_DELAY)]
        for f in failures
    )
    shares = [span.mean() for span in spans if len(span)]
    return float(np.mean(shares)) if shares else 0.0


def _rule_from(columns: Mapping[str, Floats], stopped: Flags) -> RunningRule:
    falling = _falling_tags(columns, stopped)
    ranked = sorted(falling, key=lambda tag: falling[tag].remainder - falling[tag].clearance)
    clear = [tag for tag in ranked if falling[tag].clearance > 0.25]
    voters = [tag for tag in clear if falling[tag].remainder < 0.5][:_MOST_VOTERS] or ranked[:1]
    others = [tag for tag in clear if tag not in voters][:_MOST_VOTERS]
    thresholds = {tag: falling[tag].threshold for tag in voters}
    levels = ", ".join(f"{tag} ({threshold:.4g})" for tag, threshold in thresholds.items())
    subject = (
        "most of these tags are at or under their" if voters[1:] else "this tag is at or under its"
    )
    return RunningRule(
        thresholds=thresholds,
        fallback={tag: falling[tag].threshold for tag in others},
        explanation=f"The pump counts as stopped while {subject} threshold: {levels}.",
    )


def _anticipating_rule(columns: Mapping[str, Floats]) -> RunningRule:
    levels = {tag: np.nanquantile(column, [0.01, 0.5]) for tag, column in columns.items()}
    thresholds = {
        tag: _THRESHOLD_HEIGHT * float(floor)
        for tag, (floor, usual) in levels.items()
        if floor > 0.25 * usual > 0
    }
    later = " A later one is recognised when a third of the tags fall to a quarter of their level."
    return RunningRule(
        thresholds=thresholds,
        quorum=_UNSEEN_QUORUM,
        stops_seen=False,
        explanation="No stop shows in the training data." + later * bool(thresholds),
    )


def _chosen_rule(
    tag: str, threshold: float | None, columns: Mapping[str, Floats], automatic: RunningRule
) -> RunningRule:
    if tag not in columns:
        raise InputError(
            f"The running tag {tag!r} has no readings in the training data.",
            "Name another tag, or clear the setting to have stops found automatically.",
            setting="running_tag",
        )
    learned = {**automatic.thresholds, **automatic.fallback} if automatic.stops_seen else {}
    if threshold is None:
        threshold = learned.get(tag, _threshold_of(columns[tag]))
    return RunningRule(
        thresholds={tag: threshold},
        fallback={other: level for other, level in learned.items() if other != tag},
        explanation=f"The pump counts as running while {tag} is above {threshold:.4g}.",
    )


def _threshold_of(column: Floats) -> float:
    floor, top = np.nanquantile(column, [0.002, 0.998]).tolist()
    rest = floor if floor <= 0.5 * top else 0.0
    return rest + _THRESHOLD_HEIGHT * (top - rest)
