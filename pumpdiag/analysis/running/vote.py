"""Running or stopped, by a vote of the tags whose quantities are known.

The motor's tags count most, and vibration can overrule one that has failed. Flow and pressure can
show that the pump runs, but their loss is no stop: it may be running dry or against a shut valve.
"""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from pumpdiag.analysis.quality.instruments import (
    changes_in,
    frozen_runs,
    learn_limits,
    sample_stretches,
)
from pumpdiag.analysis.running.stop_detection import FEWEST_ROWS, Levels, falling_tags
from pumpdiag.analysis.spans import Mask
from pumpdiag.domain.inputs.readings import Floats, Readings
from pumpdiag.domain.learning.running_rule import RunningRule, Voter
from pumpdiag.domain.records.tags import Quantity

Kind = Literal["motor", "vibration", "output"]

_KINDS: dict[Quantity | None, Kind] = {
    **dict.fromkeys(("running", "speed", "current", "power"), "motor"),
    "vibration": "vibration",
    **dict.fromkeys(("flow", "discharge_pressure", "differential_pressure"), "output"),
}
_WEIGHTS = {"motor": 3, "vibration": 2, "output": 2}
"""One motor tag outranks any other tag, but not two."""
_REST_SHARES: dict[Quantity | None, float] = {
    "running": 0.5,
    "speed": 0.2,
    # A dry pump draws about a third of its current, and at half speed an eighth of its power.
    "current": 0.1,
    "power": 0.05,
    "flow": 0.1,
    "vibration": 0.4,
}
"""At or under this share of its running level, a tag is at rest."""
_MOST_OF_A_KIND = 3
_HIGHEST = 3
"""Times a motor or output tag's top level. More is a spike."""


def learn_vote(readings: Readings, columns: Mapping[str, Floats]) -> RunningRule | None:
    """From a sample of each usable tag. None where no motor or flow tag is known."""
    table = readings.tag_table
    quantities = {tag: table[tag].quantity for tag in columns if tag in table}
    kinds = {tag: _KINDS[quantity] for tag, quantity in quantities.items() if quantity in _KINDS}
    by_level = {
        tag: _REST_SHARES[quantities[tag]] * level
        for tag in kinds
        if quantities[tag] in _REST_SHARES and (level := _running_level(columns[tag])) > 0
    }
    leading = [tag for tag in by_level if kinds[tag] == "motor"]
    leading = leading or [tag for tag in by_level if quantities[tag] == "flow"]
    if not leading:
        return None
    stopped, falling = _stops(columns, by_level, leading, kinds)
    thresholds = by_level
    if stopped is not None:
        # This leaves out a speed set point, and the flow in a header that another pump feeds.
        thresholds = {
            tag: by_level[tag]
            for tag in leading
            if 2 * np.sum(columns[tag][stopped] <= by_level[tag])
            > np.isfinite(columns[tag][stopped]).sum()
        }
        for tag, levels in falling.items():
            if kinds.get(tag, "motor") != "motor":
                thresholds.setdefault(tag, levels.at_height(0.25))
    chosen = [
        tag
        for kind in _WEIGHTS
        for tag in [tag for tag in thresholds if kinds[tag] == kind][:_MOST_OF_A_KIND]
    ]
    if not chosen:
        return None
    named = ", ".join(f"{table[tag].label} at or under {thresholds[tag]:.4g}" for tag in chosen)
    return RunningRule(
        thresholds={tag: thresholds[tag] for tag in chosen},
        voters={tag: _voter(readings, tag, kinds[tag], thresholds[tag]) for tag in chosen},
        stops_seen=stopped is not None,
        explanation=f"These show that the pump is stopped: {named}."
        + " Where they disagree, the motor's tags count most." * (len(set(kinds.values())) > 1),
    )


def count_votes(readings: Readings, rule: RunningRule) -> tuple[Mask, Mask]:
    """Which rows show a stop, and which rows hold a tag to tell by."""
    count = len(readings.times)
    for_running, for_rest, lost_output = np.zeros((3, count), np.int8)
    shaft_seen, judged = np.zeros((2, count), bool)
    for tag, voter in rule.voters.items():
        if (column := readings.values.get(tag)) is None:
            continue
        believed = (column >= voter.limits.low) & (column <= voter.limits.high)
        low = believed & (column <= rule.thresholds[tag])
        high = believed & ~low
        # At rest a sound tag stands still too, so only a frozen high reading can be told.
        changes = changes_in(column, ~high)
        runs, known_from = frozen_runs(readings.times, changes, voter.limits)
        for first, after in zip(known_from, runs[:, 1], strict=True):
            high[first:after] = False
        weight = np.int8(_WEIGHTS[voter.kind])
        for_running += weight * high
        judged |= believed
        if voter.kind == "output":
            lost_output += weight * low
        else:
            for_rest += weight * low
            shaft_seen |= low | high
    return np.where(shaft_seen, for_rest, lost_output) > for_running, judged


def _running_level(column: Floats) -> float:
    """Found from the top, as a standby pump is usually at rest."""
    ordered = np.sort(column[np.isfinite(column)])
    top = ordered[-max(FEWEST_ROWS, len(ordered) // 1000)]
    return float(np.median(ordered[ordered >= top / 5])) if top > 0 else 0.0


def _stops(
    columns: Mapping[str, Floats],
    thresholds: Mapping[str, float],
    leading: list[str],
    kinds: Mapping[str, Kind],
) -> tuple[Mask | None, dict[str, Levels]]:
    """Of the sets of rows on which a leading tag rests, the one that most tags fall with.

    With those tags.
    """
    low = {tag: columns[tag] <= threshold for tag, threshold in thresholds.items()}
    seconded = np.sum(list(low.values()), axis=0) > 1
    candidates = [low[tag] for tag in leading] + [low[tag] & seconded for tag in leading]
    distinct = {rows.tobytes(): rows for rows in candidates}.values()
    found = ((rows, _clearly_falling(columns, rows)) for rows in distinct)
    stopped, falling = max(found, key=lambda each: len(each[1]))
    # A tag that falls alone has failed, if there is another that would have fallen with it.
    has_second = any(kind != "output" and tag != leading[0] for tag, kind in kinds.items())
    return (stopped, falling) if len(falling) > has_second else (None, {})


def _clearly_falling(columns: Mapping[str, Floats], stopped: Mask) -> dict[str, Levels]:
    falling = falling_tags(columns, stopped)
    return {tag: levels for tag, levels in falling.items() if levels.clearance > 0}


def _voter(readings: Readings, tag: str, kind: Kind, threshold: float) -> Voter:
    column = readings.values[tag]
    running = column[sample_stretches(column > threshold)]
    level, top = np.quantile(running, [0.5, 0.99]).tolist()
    limits = learn_limits(running, level, 0, readings.sampling.step)
    # A fault can multiply vibration many times over.
    highest = limits.high if kind == "vibration" else _HIGHEST * abs(top)
    return Voter(kind=kind, limits=limits.replace(low=threshold - abs(top), high=highest))
