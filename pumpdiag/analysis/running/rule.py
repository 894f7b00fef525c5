"""The rule that tells a running pump from a stopped one."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from pumpdiag.analysis.running.stop_detection import FEWEST_ROWS, falling_tags, find_stops
from pumpdiag.analysis.running.vote import count_votes, learn_vote
from pumpdiag.analysis.spans import Mask, latest, moment, rows_within, runs_of
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.readings import Floats, Readings, Times
from pumpdiag.domain.learning.running_rule import RunningRule
from pumpdiag.domain.records.history import History, Interval
from pumpdiag.domain.records.settings import Settings
from pumpdiag.domain.records.tags import Tag

_MOST_ROWS = 12_000
_MOST_VOTERS = 7
# Nearer to rest than to running: the pump may later run slower than it ever has.
_THRESHOLD_HEIGHT = 0.25
# Temperatures never collapse, and before the first stop nothing shows which tags they are.
_UNSEEN_QUORUM = 0.3
_SURROUNDINGS = ("ambient_temperature", "fluid_temperature", "level")
"""They are the same whichever pump runs."""


def learn_running_rule(readings: Readings, history: History, settings: Settings) -> RunningRule:
    _check_choice(readings, settings)
    times, columns = _sample(readings, history, settings)
    rule = learn_vote(readings, columns)
    if rule is None or not rule.stops_seen:
        stopped = find_stops(times, columns, history.failures)
        # Raw signals do not rest at zero, so that only their behaviour shows a stop.
        if stopped is not None and not (rule and _runs_through(rule, columns, stopped)):
            rule = _rule_from(columns, stopped)
        rule = rule or _anticipating_rule(columns)
    if settings.running_tag is None:
        return rule
    return _chosen_rule(settings.running_tag, settings.running_threshold, columns, rule)


def running_without_model(readings: Readings, history: History, settings: Settings) -> Mask:
    """A wrong running tag must silence no limit and hide no page. Preprocess reports it."""
    try:
        rule = learn_running_rule(readings, history, settings)
    except InputError:
        automatic = settings.replace(running_tag=None, running_threshold=None)
        rule = learn_running_rule(readings, history, automatic)
    return is_running(readings, rule)


def is_running(readings: Readings, rule: RunningRule) -> Mask:
    """A row without any of the rule's tags keeps the state before it."""
    stopped, judged = judge_rows(readings, rule)
    if judged.all():
        return ~stopped
    return ~np.append(stopped, False)[latest(judged)]


def judge_rows(readings: Readings, rule: RunningRule) -> tuple[Mask, Mask]:
    """Which rows show a stop, and which rows hold a tag to tell by."""
    if rule.voters:
        return count_votes(readings, rule)
    low, present = count_low(readings, rule.thresholds)
    stopped = low > rule.quorum * present
    if not rule.stops_seen:
        stopped &= low >= min(2, len(rule.thresholds))
    if rule.fallback and not present.all():
        low, others = count_low(readings, rule.fallback)
        stopped |= (present == 0) & (2 * low > others)
        present += others
    return stopped, present > 0


def stops_of(times: Times, running: Mask) -> tuple[Interval, ...]:
    """From the first stopped sample to the next running one, or to the last sample."""
    rows = np.minimum(runs_of(~running), len(times) - 1)
    return tuple(Interval(start=moment(start), end=moment(end)) for start, end in times[rows])


def count_low(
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
    tags = [
        name
        for name in readings.tags
        if name == settings.running_tag
        or (name not in settings.ignore and _may_tell(readings, name))
    ]
    columns = ((tag, readings.values[tag][rows]) for tag in tags)
    return readings.times[rows], {t: c for t, c in columns if np.isfinite(c).sum() >= FEWEST_ROWS}


def _may_tell(readings: Readings, name: str) -> bool:
    """Whether the tag is this pump's own, and is read often enough to show its stops."""
    tag = readings.tag_table.get(name) or Tag(name=name)
    shared = len(tag.pumps) > 1 or tag.quantity in _SURROUNDINGS
    too_slow = name in readings.slow and tag.quantity != "running"
    return not (shared or too_slow or tag.role == "ignored")


def _runs_through(vote: RunningRule, columns: Mapping[str, Floats], rows: Mask) -> bool:
    """Whether the motor's tags stay up on these rows, or only the pump's output is lost."""
    motor = {tag: columns[tag] for tag, voter in vote.voters.items() if voter.kind == "motor"}
    lost = any(np.mean(columns[t][rows] <= level) > 0.5 for t, level in vote.thresholds.items())
    return lost or len(falling_tags(motor, rows)) < len(motor)


def _rule_from(columns: Mapping[str, Floats], stopped: Mask) -> RunningRule:
    falling = falling_tags(columns, stopped)
    ranked = sorted(falling, key=lambda tag: falling[tag].remainder - falling[tag].clearance)
    clear = [tag for tag in ranked if falling[tag].clearance > 0.25]
    collapsing = [tag for tag in clear if falling[tag].remainder < 0.5]
    voters = (collapsing or clear or ranked[:1])[:_MOST_VOTERS]
    others = [tag for tag in clear if tag not in voters][:_MOST_VOTERS]
    thresholds = {tag: falling[tag].at_height(_THRESHOLD_HEIGHT) for tag in voters}
    levels = ", ".join(f"{tag} ({threshold:.4g})" for tag, threshold in thresholds.items())
    subject = (
        "most of these tags are at or under their" if voters[1:] else "this tag is at or under its"
    )
    return RunningRule(
        thresholds=thresholds,
        fallback={tag: falling[tag].at_height(_THRESHOLD_HEIGHT) for tag in others},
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
