"""Finding where a tag changes its unit with no word in the file, anywhere in the history.

A new unit arrives from one sample to the next, lasts, moves the level and the jitter by one
factor, and leaves the other tags alone. A season, a collapse or a fault that grows fails one
of those tests. A sudden fault in one tag can pass them all, so a step for the worse stays in doubt.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import permutations
from math import isclose

import numpy as np

from pumpdiag.analysis.quality.tag_grades import jitter_of
from pumpdiag.analysis.spans import Indices, Mask, moment, row_at, runs_of
from pumpdiag.domain.inputs.readings import Floats, Readings
from pumpdiag.domain.records.tags import Tag
from pumpdiag.domain.records.unit_change import UnitChange
from pumpdiag.system.threads import for_each_tag

# How many of each unit make one of the first.
_UNITS: dict[str, dict[str, float]] = {
    "pressure": {"bar": 1, "kPa": 100, "MPa": 0.1, "psi": 14.504, "mbar": 1000, "Pa": 1e5},
    "flow": {"m³/h": 1, "l/s": 1 / 3.6, "US gpm": 4.403, "l/min": 1000 / 60, "m³/s": 1 / 3600},
    "vibration": {"mm/s": 1, "in/s": 1 / 25.4, "µm/s": 1000},
    "displacement": {"µm": 1, "mil": 1 / 25.4, "mm": 0.001},
    "power": {"kW": 1, "W": 1000},
}
_TEMPERATURES = ((1.8, 32.0, "°C", "°F"), (1.0, 273.15, "°C", "kelvin"))
_POWERS_OF_TEN = (100, 1000, 1e5, 0.01, 0.001, 1e-5)
"""Plain whatever the tag measures. A fault can multiply a reading by ten, but not by these."""
_SUSPICIOUS_FACTOR = 8
_SEASONS = 0.25
"""The share by which a healthy level may have moved since it was last seen."""
_BLOCK = 6
_NEAR, _WIDE = 24, 2000
"""Samples on each side of a step."""
FEWEST_IN_AN_EXPORT = 150


@dataclass(frozen=True)
class _Step:
    change: UnitChange
    row: int


def find_unit_changes(
    readings: Readings, running: Mask, kept_at: datetime, after: datetime = datetime.min
) -> list[UnitChange]:
    """In the order in which to apply them. The unit in use at `kept_at` is the one that stays."""
    steps = _lone_steps(readings, running, after)
    if len(running) and not running[-1]:
        # A speed in a larger unit makes a running pump look stopped. It is never converted,
        # as that could hide a real stop.
        stop = int(runs_of(~running)[-1, 0])
        closing = _lone_steps(readings, running | (np.arange(len(running)) >= stop), after)
        if len(changes := [step.change for step in closing if step.row == stop]) == 1:
            steps.append(_Step(changes[0].replace(is_plain=False, may_be_a_fault=False), stop))
    # Where one tag steps as no fault would make it, the whole export has changed its units.
    sure = {step.row for step in steps if step.change.is_plain and not step.change.may_be_a_fault}
    found = [
        step.change.replace(may_be_a_fault=False) if step.row in sure else step.change
        for step in steps
    ]
    earlier = [change.replace(converts_earlier=True) for change in found if change.at <= kept_at]
    # Those furthest from the kept unit come first, as each undoes only its own step.
    later = sorted((c for c in found if c.at > kept_at), key=lambda c: c.at, reverse=True)
    return [*sorted(earlier, key=lambda change: change.at), *later]


def settled(
    changes: Sequence[UnitChange], before: Sequence[UnitChange], recent: datetime
) -> tuple[UnitChange, ...]:
    """A step that may be a fault is held unconverted if it is recent, or was held `before`.

    A step back ends the doubt. Where the first was held, both were the pump's own.
    """
    held = {(change.tag, change.at) for change in before if change.is_held}
    now: dict[UnitChange, UnitChange] = {}
    last: dict[str, UnitChange] = {}
    for change in sorted(changes, key=lambda change: change.at):
        is_held = change.may_be_a_fault and (change.at > recent or (change.tag, change.at) in held)
        now[change], first = change.replace(is_held=is_held), last.pop(change.tag, None)
        if not first or not isclose(first.factor * change.factor, 1, rel_tol=_SEASONS):
            last[change.tag] = change
        elif (first.tag, first.at) in held or not (first.is_plain and change.is_plain):
            del now[first], now[change]
        else:
            now |= {each: each.confirmed for each in (first, change)}
    return tuple(now[change] for change in changes if change in now)


def converted(readings: Readings, changes: Sequence[UnitChange]) -> Readings:
    values = dict(readings.values)
    for change in changes:
        if change.is_converted and change.tag in values:
            column = values[change.tag] = values[change.tag].copy()
            row = row_at(readings.times, change.at)
            if change.converts_earlier:
                column[:row] = column[:row] * change.factor + change.offset
            else:
                column[row:] = (column[row:] - change.offset) / change.factor
    return replace(readings, values=values)


def _lone_steps(readings: Readings, running: Mask, after: datetime) -> list[_Step]:
    def steps_of(tag: str) -> list[_Step]:
        return list(_steps(readings, running, readings.tag_table.get(tag) or Tag(name=tag)))

    fast = (tag for tag in readings.tags if tag not in readings.slow)
    by_tag = for_each_tag(steps_of, fast, len(running))
    steps = [step for own in by_tag.values() for step in own if step.change.at > after]
    return [step for step in steps if _stands_alone(step, steps, readings, running)]


def _kind(tag: Tag) -> str:
    return (tag.quantity or tag.dimension).split("_")[-1]


def _steps(readings: Readings, running: Mask, tag: Tag) -> Iterator[_Step]:
    column = readings.values[tag.name]
    values = column[used := running & np.isfinite(column)]
    edges = [0, *_jumps(values, 1.3 if _kind(tag) in ("temperature", "") else 2.5), len(values)]
    one_unit_since = 0
    for first, at, last in zip(edges, edges[1:], edges[2:], strict=False):
        if (at - first < FEWEST_IN_AN_EXPORT and first) or at - first < _NEAR:
            continue
        if last - at < FEWEST_IN_AN_EXPORT and last < len(values):
            continue
        if _returns(values[one_unit_since:at], values[at:last]):
            continue
        if reading := _reading_of(values[first:at], values[at:last], tag):
            one_unit_since = at
            last_old, first_new = np.flatnonzero(used)[at - 1 : at + 1].tolist()
            row = _first_row(column, last_old, first_new)
            yield _Step(reading.replace(at=moment(readings.times[row])), first_new)


def _returns(earlier: Floats, now: Floats) -> bool:
    """A repair brings a tag back to where it was before the fault. A new unit does not."""
    low, high = np.quantile(earlier[:: 1 + len(earlier) // _WIDE], [0.02, 0.95])
    return bool(low - _SEASONS * abs(low) <= np.median(now[:_WIDE]) <= high + _SEASONS * abs(high))


def _jumps(values: Floats, least: float) -> list[int]:
    """Where the level changes by a factor from one sample to the next, and stays changed."""
    count = len(values) // _BLOCK
    # A lasting step also shows in one sample of each block, and most tags have none.
    if count < 3 or not (np.abs(np.diff(_log_sizes(values[::_BLOCK]))) > np.log(least)).any():
        return []
    sizes = _log_sizes(values)
    levels = sizes[: count * _BLOCK].reshape(count, _BLOCK).mean(axis=1)
    levels = np.append(levels, sizes[-_BLOCK:].mean())
    runs = runs_of(np.abs(levels[2:] - levels[:-2]) > np.log(least))
    if len(runs) > count / 10 + 2:  # It jumps about by habit.
        return []
    found = []
    for first, after in (runs * _BLOCK).tolist():
        near = sizes[first : after + 2 * _BLOCK]
        at = first + int(np.abs(np.diff(near)).argmax()) + 1
        was, now = np.sort(sizes[max(at - _BLOCK, 0) : at]), np.sort(sizes[at : at + _BLOCK])
        if len(now) == _BLOCK and max(now[0] - was[-1], was[0] - now[-1]) > np.log(least):
            found.append(at)
    return sorted(set(found))


def _log_sizes(values: Floats) -> Floats:
    sizes = np.abs(values)
    return np.log(np.maximum(sizes, 1e-12, out=sizes), out=sizes)


def _first_row(column: Floats, last_old: int, first_new: int) -> int:
    """Of a change made during a stop, the largest jump in the stop is the best guess."""
    sizes = _log_sizes(column[last_old + 1 : first_new])
    jumps = np.nan_to_num(np.abs(np.diff(sizes)))
    whole = abs(np.log(max(abs(column[first_new]), 1e-12) / max(abs(column[last_old]), 1e-12)))
    return last_old + 2 + int(jumps.argmax()) if (jumps > whole / 2).any() else first_new


def _reading_of(was: Floats, now: Floats, tag: Tag) -> UnitChange | None:
    """What the step is as a change of unit, with no time yet; None where it is none."""
    # The duty may differ across the step, as after a repair, so the whole stretches count too.
    old_level, new_level = (float(np.median(s[:: 1 + len(s) // _WIDE])) for s in (was, now))
    was, now = was[-_WIDE:].astype(np.float64), now[:_WIDE].astype(np.float64)
    (low, high), (new_low, new_high) = (np.quantile(side, [0.05, 0.95]) for side in (was, now))
    old_jitter, new_jitter = jitter_of(np.diff(was)), jitter_of(np.diff(now[: 10 * _NEAR]))
    if (new_low <= high and low <= new_high) or not (old_jitter and new_jitter):
        return None
    levels = [
        (float(np.median(was[-n:])), float(np.median(now[:n]))) for n in (_BLOCK, _NEAR, _WIDE)
    ]
    levels.append((old_level, new_level))
    if not all(old and new / old > 0 for old, new in levels):
        return None

    def scales(factor: float, offset: float) -> bool:
        slack = 1.5 if offset and len(now) >= _NEAR else 2.5
        return 1 / slack < new_jitter / old_jitter / factor < slack

    def misfit(factor: float, offset: float) -> float:
        return float(min(abs((new - offset) / factor / old - 1) for old, new in levels))

    change = UnitChange(tag=tag.name, at=datetime.min, factor=1, words="")
    fitting = [each for each in _plain_changes(tag) if misfit(*each[:2]) < _tolerance(each[0])]
    if fitting := [each for each in fitting if scales(*each[:2])]:
        factor, offset, words = min(fitting, key=lambda each: round(misfit(*each[:2]), 3))
        change = change.replace(factor=factor, offset=offset, words=words)
        if offset and not _kind(tag):  # It may be no temperature at all.
            return change.replace(is_plain=False)
        return change.replace(may_be_a_fault=_is_for_the_worse(tag, factor, new_high > high))
    factor = float(levels[1][1] / levels[1][0])
    if max(factor, 1 / factor) >= _SUSPICIOUS_FACTOR and scales(factor, 0):
        return change.replace(factor=factor, words=_by(factor), is_plain=False)
    return None


def _is_for_the_worse(tag: Tag, factor: float, rises: bool) -> bool:
    if rises:
        harmless = ("flow", "discharge_pressure", "ambient_temperature")
        return factor < _POWERS_OF_TEN[0] and tag.quantity not in harmless
    return _kind(tag) not in ("vibration", "displacement", "temperature")


def _tolerance(factor: float) -> float:
    """No fault multiplies a reading a hundredfold, so there the nearest unit will do."""
    return 0.25 if factor >= _POWERS_OF_TEN[0] else 0.06


def _plain_changes(tag: Tag) -> Iterator[tuple[float, float, str]]:
    if (kind := _kind(tag)) in ("temperature", ""):
        for factor, offset, one, other in _TEMPERATURES:
            yield factor, offset, f"up as from {one} to {other}"
            yield 1 / factor, -offset / factor, f"down as from {other} to {one}"
    if kind == "temperature":
        return
    for (one, size), (other, other_size) in permutations(_UNITS.get(kind, {}).items(), 2):
        if size == 1 or other_size == 1 or {one, other} == {"kPa", "psi"}:
            yield other_size / size, 0.0, f"{_by(other_size / size)}, as from {one} to {other}"
    yield from ((factor, 0.0, _by(factor)) for factor in _POWERS_OF_TEN)


def _by(factor: float) -> str:
    size = f"{float(f'{max(factor, 1 / factor):.3g}'):,g}"
    return f"{'up' if factor > 1 else 'down'} by a factor of {size}"


def _stands_alone(step: _Step, steps: Sequence[_Step], readings: Readings, running: Mask) -> bool:
    """Other tags may change their units with it, but none may leave its range in another way."""
    together = {s.change.tag for s in steps if s.change.is_plain and abs(s.row - step.row) <= 1}
    was: Indices = np.flatnonzero(running[: step.row])[-10 * _WIDE :]
    now: Indices = step.row + np.flatnonzero(running[step.row :])[:_NEAR]
    others = [tag for tag in readings.tags if tag not in together and tag != step.change.tag]
    for column in (readings.values[tag] for tag in others):
        before, after = (side[np.isfinite(side)] for side in (column[was], column[now]))
        if len(before) >= _NEAR and len(after):
            low, high = np.quantile(before, [0.005, 0.995])
            margin = max(high - low, 0.1 * abs(high)) / 2
            if not low - margin <= np.median(after) <= high + margin:
                return False
    # With no other tag to tell by, only a rise is safe to take for a new unit.
    return bool(others) or step.change.factor >= _POWERS_OF_TEN[0]
