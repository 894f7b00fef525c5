"""Grading one tag. Only running time counts: a stopped pump's tags are often blank or still."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise
from typing import Literal

import numpy as np

from pumpdiag.analysis.preparation.baseline import level_and_spread
from pumpdiag.analysis.quality.instruments import (
    changes_in,
    frozen_runs,
    jumps_and_spikes,
    learn_limits,
    sample_stretches,
)
from pumpdiag.analysis.spans import Indices, Mask, moment, rows_after_gaps
from pumpdiag.domain.durations import format_duration
from pumpdiag.domain.inputs.readings import Floats, Times
from pumpdiag.domain.learning.data_check import TagCheck

Grade = Literal["good", "doubtful", "unusable"]
Reason = tuple[Grade, str]

_GRAVITY = ("unusable", "doubtful", "good")
_DOUBTFUL_SHARE = 0.05
_UNUSABLE_SHARE = 0.8
_SAMPLE_ROWS = 10_000
_FEWEST_RISES = 50
_SENTINELS = frozenset({-999, -9999, 9999, -99999, 99999, -999999, 999999, -32768, 32767, 65535})
_LARGEST_REAL_VALUE = 2.0**100
"""A power of two, which compares the same in float32 and float64."""


@dataclass(frozen=True)
class RunningRows:
    """What every tag's check needs to know about the rows, worked out once."""

    times: Times
    step: timedelta
    running: Mask
    count: int
    sample: Indices
    """Running rows, ascending, drawn at random so that no daily rhythm can alias."""
    stretches: Indices
    """Running rows in unbroken stretches, which show how neighbouring samples differ."""
    breaks: Indices
    """The rows that are stopped, or follow a stop or a gap."""

    @classmethod
    def of(cls, times: Times, step: timedelta, running: Mask) -> "RunningRows":
        rows = np.flatnonzero(running)
        count = len(rows)
        if count > _SAMPLE_ROWS:
            rows = np.sort(np.random.default_rng(0).choice(rows, _SAMPLE_ROWS, replace=False))
        stopped = np.flatnonzero(~running | ~np.roll(running, 1))
        breaks = np.append(stopped, rows_after_gaps(times, step))
        return cls(times, step, running, count, rows, sample_stretches(running), breaks)


def check_tag(
    tag: str, column: Floats, blanks: Indices, rows: RunningRows, unit: str, copy: Reason | None
) -> TagCheck:
    """`blanks` are the rows with no value; `copy` is what `copies_among` says of this tag."""
    column, reasons = _without_sentinels(column, rows)
    reasons += _missing(blanks, rows)
    sample = column[rows.sample]
    sample = sample[~np.isnan(sample)]
    low, median, high = np.percentile(sample, [1, 50, 99]) if len(sample) else [np.nan] * 3
    changes = changes_at(column, rows.sample)
    if len(sample) and low == high:
        reasons += _constant(column, median, rows)
    elif len(sample):
        reasons += (counter := _counter(column, sample, changes))
        if not counter and not _is_state(sample):
            reasons += _frozen_and_spikes(column, sample, rows)
    reasons += [copy] if copy else []
    reasons.sort(key=lambda reason: _GRAVITY.index(reason[0]))
    return TagCheck(
        tag=tag,
        grade=reasons[0][0] if reasons else "good",
        reasons=tuple(text for _, text in reasons),
        missing_share=len(blanks) / max(len(column), 1),
        low=float(low),
        median=float(median),
        high=float(high),
        unit=unit,
    )


def check_slow_tag(tag: str, times: Times, values: Floats, missing: float, unit: str) -> TagCheck:
    """It is meant to be absent between its readings, and they are too few to judge it by."""
    grade: Grade
    if not len(values):
        grade, reason = "unusable", "has no values"
        values = np.full(1, np.nan)
    else:
        grade = "good"
        reason = f"read {_times(len(values))}, last on {moment(times[-1]):%Y-%m-%d}"
    low, median, high = np.percentile(values, [1, 50, 99]).tolist()
    return TagCheck(
        tag=tag,
        grade=grade,
        reasons=(reason,),
        missing_share=missing,
        low=low,
        median=median,
        high=high,
        unit=unit,
    )


def changes_at(column: Floats, rows: Indices) -> Floats:
    """How far the tag moved from each of these rows to the next."""
    rows = rows[rows < len(column) - 1]
    with np.errstate(invalid="ignore"):
        changes = column[rows + 1].astype(np.float64) - column[rows]
    return changes[np.isfinite(changes)]


def jitter_of(changes: Floats) -> float:
    moves = np.abs(changes[changes != 0])
    return float(np.median(moves)) if len(moves) else 0.0


def copies_among(values: Mapping[str, Floats], rows: RunningRows) -> dict[str, Reason]:
    """The tags that repeat an earlier tag, exactly or in another unit."""
    some = rows.sample[:: max(1, len(rows.sample) // 500)]
    shapes = {tag: _shape(column[some]) for tag, column in values.items()}
    varying = {tag: shape for tag, shape in shapes.items() if shape is not None}
    if len(varying) < 2:
        return {}
    tags, matrix = list(varying), np.array(list(varying.values()))
    alike = np.tril(np.abs(matrix @ matrix.T) > 1 - 1e-7, -1)
    copies: dict[str, Reason] = {}
    for later in np.flatnonzero(alike.any(axis=1)):
        tag, earlier = tags[later], tags[alike[later].argmax()]
        if np.array_equal(values[tag], values[earlier], equal_nan=True):
            copies[tag] = ("unusable", f"a duplicate of {earlier}")
        else:
            copies[tag] = ("doubtful", f"moves exactly with {earlier}, so may be a copy of it")
    return copies


def _shape(sample: Floats) -> Floats | None:
    """Centred and of unit length, so that the product of two is their correlation."""
    present = np.isfinite(sample)
    if _is_state(sample[present]):
        return None
    centred = np.where(present, sample - sample[present].mean(dtype=np.float64), 0.0)
    return centred / np.linalg.norm(centred)


def _is_state(sample: Floats) -> bool:
    """Switches and selectors stand still and jump by nature."""
    return len(np.unique(sample[:: max(1, len(sample) // 500)])) <= 5


def _graded(share: float) -> Grade:
    if share >= _UNUSABLE_SHARE:
        return "unusable"
    return "doubtful" if share >= _DOUBTFUL_SHARE else "good"


def _percent(share: float) -> str:
    return "under 0.1 %" if share < 0.001 else f"{round(100 * share, 1):g} %"


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"


def _stretches(indices: Indices) -> tuple[Indices, Indices]:
    """The first row and the length of each run of consecutive rows."""
    firsts = np.flatnonzero(np.diff(indices, prepend=-2) != 1)
    return indices[firsts], np.diff(firsts, append=len(indices))


def _longest(firsts: Indices, lengths: Indices, rows: RunningRows) -> str:
    first, length = firsts[lengths.argmax()], lengths.max()
    start, last = moment(rows.times[first]), moment(rows.times[first + length - 1])
    return f"longest {format_duration(last - start + rows.step)} from {start:%Y-%m-%d %H:%M}"


def _missing(blanks: Indices, rows: RunningRows) -> list[Reason]:
    if len(blanks) == len(rows.times):
        return [("unusable", "has no values")]
    blanks = blanks[rows.running[blanks]]
    share = len(blanks) / max(rows.count, 1)
    if share < 0.001:
        return []
    gap = _longest(*_stretches(blanks), rows)
    return [(_graded(share), f"missing for {_percent(share)} of running time (gaps: {gap})")]


def _without_sentinels(column: Floats, rows: RunningRows) -> tuple[Floats, list[Reason]]:
    """A historian's stand-ins for a bad sample lie at a tag's extremes, far from the rest."""
    reasons: list[Reason] = []
    for extreme_of in (np.fmin.reduce, np.fmax.reduce):
        extreme = float(extreme_of(column, initial=np.nan))
        while extreme in _SENTINELS or abs(extreme) > _LARGEST_REAL_VALUE:
            marked = column == extreme if extreme in _SENTINELS else _beyond_reals(column)
            rest = np.where(marked, np.nan, column)
            following = float(extreme_of(rest, initial=np.nan))
            if extreme in _SENTINELS and abs(following / extreme - 1) < 0.1:
                break
            count = int(np.count_nonzero(marked))
            unusable = count >= _UNUSABLE_SHARE * len(rows.times)
            text = f"reads {extreme:g} {_times(count)}, which usually stands for a bad sample"
            reasons.append(("unusable" if unusable else "doubtful", text))
            column, extreme = rest, following
    return column, reasons


def _beyond_reals(column: Floats) -> Mask:
    return np.abs(column) > _LARGEST_REAL_VALUE


def _constant(column: Floats, level: float, rows: RunningRows) -> list[Reason]:
    differs = (column != level) & ~np.isnan(column)
    if not differs.any():
        return [("unusable", f"constant: always {level:g}")]
    if not (differs & rows.running).any():
        return [("good", f"always {level:g} while the pump runs, so it only shows stops")]
    return [("doubtful", f"nearly constant: almost always {level:g} while the pump runs")]


def _counter(column: Floats, sample: Floats, changes: Floats) -> list[Reason]:
    """A worn pump's tag also climbs, but with noise, and not at one pace from start to end."""
    if np.count_nonzero(changes < 0) > 0.1 * np.count_nonzero(changes > 0):
        return []
    present = column[~np.isnan(column)]
    steps = np.diff(present)
    rises, falls = np.count_nonzero(steps > 0), np.flatnonzero(steps < 0)
    lowest, span = present.min(), np.ptp(present)
    if rises < _FEWEST_RISES or (present[falls + 1] > lowest + 0.1 * span).any():
        return []
    pace = np.median(steps[steps > 0])
    if len(falls):
        ticks = np.count_nonzero(np.isclose(steps, pace, rtol=0.01)) > 0.9 * rises
        return [("unusable" if ticks else "doubtful", "rises and resets, like a counter")]
    quarters = sample[np.linspace(0, len(sample) - 1, 5).astype(int)]
    if min(later - earlier for earlier, later in pairwise(quarters)) < 0.12 * span:
        return []
    return [("unusable", "only ever rises, like a counter or a row index")]


@np.errstate(over="ignore", invalid="ignore")
def _frozen_and_spikes(column: Floats, sample: Floats, rows: RunningRows) -> Iterator[Reason]:
    limits = learn_limits(column[rows.stretches], *level_and_spread(sample), rows.step)
    changes = changes_in(column, rows.breaks)
    firsts, afters = frozen_runs(rows.times, changes, limits)[0].T
    if len(firsts):
        share = min(1.0, (afters - firsts).sum() / rows.count)
        longest = _longest(firsts, afters - firsts, rows)
        often = f"{_times(len(firsts))}, for {_percent(share)} of running time"
        yield _graded(share), f"frozen {often} ({longest})"
    if len(spikes := jumps_and_spikes(column, changes, limits)[1]):
        many = len(spikes) >= max(10, 0.001 * rows.count)
        first = f"{moment(rows.times[spikes[0]]):%Y-%m-%d %H:%M}"
        yield "doubtful" if many else "good", f"spikes {_times(len(spikes))}, first at {first}"
