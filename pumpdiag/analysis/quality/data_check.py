"""How far a pump's data can be trusted, and whether new data still matches it."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from difflib import SequenceMatcher

import numpy as np
import pandas as pd

from pumpdiag.analysis.quality.log_check import match_stops, outside_the_data, stop_findings
from pumpdiag.analysis.quality.tag_grades import (
    RunningRows,
    check_slow_tag,
    check_tag,
    copies_among,
)
from pumpdiag.analysis.spans import Indices, Mask, moment, period_of, rows_after_gaps
from pumpdiag.domain.durations import format_duration
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Floats, Readings
from pumpdiag.domain.learning.data_check import DataCheck, TagCheck
from pumpdiag.domain.records.history import History, Interval
from pumpdiag.domain.records.tags import TagTable, label_of
from pumpdiag.system.threads import for_each_tag

_COVERAGE_STRETCHES = 400
_MOST_GAPS = 1000
_LONG_ABSENCE = timedelta(days=1)


def check_data(
    readings: Readings, running: Mask, stops: Sequence[Interval], history: History
) -> DataCheck:
    times, step = readings.times, readings.sampling.step
    rows = RunningRows.of(times, step, running if running.any() else ~running)
    copies = copies_among(
        {t: c for t, c in readings.values.items() if t not in readings.slow}, rows
    )
    starts, first_rows, expected = _coverage_stretches(readings)

    def check(tag: str) -> tuple[TagCheck, Floats]:
        column, unit = readings.values[tag], readings.units.get(tag, "")
        blanks = np.flatnonzero(np.isnan(column))
        present = np.diff(first_rows) - np.diff(np.searchsorted(blanks, first_rows))
        covered = np.minimum(present / expected, 1).astype(np.float32)
        if tag in readings.slow:
            return check_slow_tag(
                tag, *readings.as_read(tag), len(blanks) / len(column), unit
            ), covered
        return check_tag(tag, column, blanks, rows, unit, copies.get(tag)), covered

    checked = for_each_tag(check, readings.tags, len(times))
    tags = [graded for graded, _ in checked.values()]
    coverage = {tag: covered for tag, (_, covered) in checked.items()}
    gaps, gap_findings = _gaps(readings)
    corrections, unlogged = match_stops(stops, history, step, period_of(times))
    return DataCheck(
        tags=tuple(tags),
        gaps=gaps,
        coverage=pd.DataFrame(coverage, index=pd.DatetimeIndex(starts, name="time")),
        corrections=corrections,
        unlogged_stops=unlogged,
        findings=(
            *_grade_findings(tags, readings.tag_table),
            *gap_findings,
            *outside_the_data(history.failures, times, gaps),
            *stop_findings(corrections, unlogged),
        ),
    )


def _coverage_stretches(readings: Readings) -> tuple[np.ndarray, Indices, Indices]:
    """Their starts, their first rows (and the row count), and the rows that each should hold."""
    times, step = readings.times, np.timedelta64(readings.sampling.step, "ns")
    steps = int((times[-1] - times[0]) // step) + 1
    edges = np.append(np.arange(0, steps, -(-steps // _COVERAGE_STRETCHES)), steps)
    starts = times[0] + edges[:-1] * step
    return starts, np.append(np.searchsorted(times, starts), len(times)), np.diff(edges)


def _gaps(readings: Readings) -> tuple[tuple[Interval, ...], list[Finding]]:
    times, step = readings.times, np.timedelta64(readings.sampling.step, "ns")
    pauses = np.diff(times) - step
    rows = rows_after_gaps(times, readings.sampling.step) - 1
    if not len(rows):
        return (), []
    longest = np.sort(rows[np.argsort(pauses[rows])[-_MOST_GAPS:]])
    gaps = tuple(Interval(start=moment(times[r] + step), end=moment(times[r + 1])) for r in longest)
    worst = max(gaps, key=lambda gap: gap.end - gap.start)
    share = pauses[rows].sum() / (times[-1] - times[0])
    count = "one gap" if len(rows) == 1 else f"{len(rows):,} gaps"
    text = (
        f"The readings have {count}, making up {100 * share:.2g} % of the period. The longest "
        f"lasts {format_duration(worst.end - worst.start)} from {worst.start:%Y-%m-%d %H:%M}."
    )
    return gaps, [Finding(code="gaps", text=text, start=worst.start, end=worst.end)]


def _grade_findings(tags: Sequence[TagCheck], table: TagTable) -> Iterator[Finding]:
    for grade in ("unusable", "doubtful"):
        graded = [f"{label_of(table, c.tag)}, {c.reasons[0]}" for c in tags if c.grade == grade]
        if graded:
            more = f"; and {len(graded) - 3} more" if len(graded) > 3 else ""
            text = f"{grade.capitalize()} tags: {'; '.join(graded[:3])}{more}."
            yield Finding(code=f"{grade}_tags", text=text)


def compare_new_data(
    readings: Readings, running: Mask, check: DataCheck, used_tags: Sequence[str]
) -> tuple[Finding, ...]:
    """A warning for each tag of the model that is missing or renamed in new data."""
    if not len(readings.times):
        return ()
    known = {each.tag: each for each in check.tags if each.missing_share < 1}
    used = {tag: known[tag] for tag in used_tags if tag in known}
    newcomers = {
        tag: column
        for tag, column in readings.values.items()
        if tag not in known and tag not in readings.slow
    }
    rows = np.flatnonzero(running)
    findings = []
    for tag, usual in used.items():
        absent = _absent_rows(readings, tag, rows)
        if len(absent):
            successor = _successor(usual, newcomers, absent)
            newcomers.pop(successor or "", None)
            findings.append(_absence(readings, tag, absent, successor))
    return tuple(findings)


def is_usual(values: Floats, check: TagCheck, margin: float = 0.5) -> Mask:
    """Within the usual range, widened by `margin` of its width on each side."""
    slack = margin * max(check.high - check.low, 0.02 * abs(check.median))
    return (values >= check.low - slack) & (values <= check.high + slack)


def _absent_rows(readings: Readings, tag: str, rows: Indices) -> Indices:
    """The running rows that a tag lacks, if it has ceased or is mostly missing."""
    if tag not in readings.values:
        return np.arange(len(readings.times))
    if not len(rows):
        return rows
    blank = np.isnan(readings.values[tag])[rows]
    if blank.mean() > 0.5:
        return rows[blank]
    closing = rows[len(rows) - int(blank[::-1].argmin()) :]
    return closing if len(closing) * readings.sampling.step >= _LONG_ABSENCE else rows[:0]


def _successor(usual: TagCheck, newcomers: Mapping[str, Floats], absent: Indices) -> str | None:
    """The new tag that reads as the missing one used to, or failing that is named like it."""
    some = absent[:: 1 + len(absent) // 1000]
    merits = {}
    for tag, column in newcomers.items():
        alike = SequenceMatcher(None, tag.casefold(), usual.tag.casefold()).ratio()
        fit = float(is_usual(column[some], usual).mean())
        if fit > 0.5 or (alike >= 0.8 and not np.isnan(column[some]).all()):
            merits[tag] = alike + fit / 2
    return max(merits, key=lambda tag: merits[tag], default=None)


def _absence(readings: Readings, tag: str, absent: Indices, successor: str | None) -> Finding:
    start, end = moment(readings.times[absent[0]]), moment(readings.times[absent[-1]])
    label = label_of(readings.tag_table, tag)
    lack = f"The model uses {label}, which is missing from {start:%Y-%m-%d} to {end:%Y-%m-%d}."
    remedy = (
        f"The new tag {successor} looks like it. If so, give it its old name."
        if successor
        else "A fault that shows mainly in it can be missed: export it again, or train without it."
    )
    code = "tag_renamed" if successor else "tag_missing"
    finding = Finding(
        code=code, level="warning", text=f"{lack} {remedy}", tag=tag, start=start, end=end
    )
    return finding.replace(setting=f"tag.{successor}", choices=(tag,)) if successor else finding
