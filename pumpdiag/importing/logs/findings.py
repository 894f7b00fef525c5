"""What the engineer should know about how a log was read."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from pumpdiag.domain.findings import Finding
from pumpdiag.importing.logs.entries import Entry
from pumpdiag.importing.logs.row_choice import RowChoice
from pumpdiag.importing.logs.times import LogTimes
from pumpdiag.presentation.formats import listed

_FREE_TEXT_ROWS = 8


def row_findings(entries: Sequence[Entry], respelled: Mapping[str, str]) -> Iterator[Finding]:
    kept = [entry for entry in entries if not entry.left_out]
    if not kept:
        yield Finding(code="no_failures", text="The log lists no failures.")
    if lost := [f"{entry.place} ({entry.left_out})" for entry in entries if entry.lost]:
        text = (
            f"Rows that may be failures could not be used: {listed(lost)}. Correct them and import "
            "the log again, or type them into the list of failures."
        )
        yield Finding(code="log_rows_unusable", level="warning", text=text)
    if reasons := Counter(_kind(entry.left_out) for entry in entries if entry.left_out):
        counts = "; ".join(f"{reason} ({count:,})" for reason, count in reasons.most_common())
        text = f"Rows: {len(entries):,}. Failures: {len(kept):,}. Left out: {counts}."
        yield Finding(code="log_rows_left_out", text=text)
    if odd := [f"{entry.place} ({entry.trouble})" for entry in kept if entry.trouble]:
        text = f"These failures were kept without a part of their time: {listed(odd)}."
        yield Finding(code="log_times_unusable", level="warning", text=text)
    if carried := [f"{entry.place} ({entry.pump})" for entry in kept if entry.pump_from_above]:
        text = f"Where the pump is blank, the one named above it was taken: {listed(carried)}."
        yield Finding(code="log_pump_from_above", text=text)
    modes = {entry.mode for entry in kept}
    if modes == {""}:
        text = "No column names the failure mode, so all failures count as one mode."
        yield Finding(code="log_without_modes", text=text)
    if len(kept) >= _FREE_TEXT_ROWS and len(modes) > 0.7 * len(kept):
        text = (
            f"The {len(kept):,} failures have {len(modes):,} different modes. Merge those "
            "that mean the same, so that each mode has examples to learn from."
        )
        yield Finding(code="log_many_modes", level="warning", text=text)
    if respelled:
        merged = listed(f"{logged} as {mode}" for logged, mode in respelled.items())
        yield Finding(code="log_modes_merged", text=f"Spellings were merged: {merged}.")


def column_findings(choice: RowChoice, times: LogTimes) -> Iterator[Finding]:
    parts, start, kept = choice.parts, choice.parts.start.name, choice.kept
    if parts.only_finish and (kept & ~times.counted_back).any():
        text = (
            f"The only date, {start}, is when the work was finished. It is taken as the start, so "
            "each failure really came earlier."
        )
        if times.counted_back.any():
            text += " Only those with a downtime were counted back from it."
        for column in parts.headed("downtime"):
            if column not in parts.downtimes:
                text += (
                    f" {column.name} is taken as the time allowed for the job. If the pump was "
                    "down for that long, head it Downtime."
                )
        yield Finding(code="log_only_finish", level="warning", text=text)
    for name in times.without_unit:
        text = (
            f"{name} has numbers with no unit, so they give no downtime. Put the unit in its "
            f"heading, as in {name} (h) or {name} (min), and import the log again."
        )
        yield Finding(code="log_downtime_without_unit", level="warning", text=text)
    if kept.any() and parts.start.is_called("planned_start"):
        text = f"{start}, taken as the start, is when work was planned. Check the failures' times."
        yield Finding(code="log_planned_start", level="warning", text=text)
    if borrowed := Counter(filter(None, times.borrowed_from[kept])):
        others = listed(f"{name} ({count:,})" for name, count in borrowed.items())
        yield Finding(code="log_start_borrowed", text=f"{others} stood in for a blank {start}.")
    if swapped := times.swapped[kept].sum():
        text = f"A spreadsheet had swapped day and month. Rows put back: {swapped:,}."
        yield Finding(code="swapped_dates", level="warning", text=text)
    kinds = ((c.name, value) for c in parts.work_types for value in c.each()[choice.unvouched])
    if types := sorted({f"{name} {value or 'blank'}" for name, value in kinds}):
        text = f"Taken as failures, though nothing says so: {listed(types)}."
        yield Finding(code="log_work_types", level="warning", text=text, setting="log.failure_rows")


def sheet_finding(read: Sequence[str], sheets: Sequence[str | None], had_dates: bool) -> Finding:
    text = f"Sheets read: {', '.join(read)}."
    if skipped := [str(sheet) for sheet in sheets if sheet not in read]:
        text += f" Not read, as hidden or not about failures: {', '.join(skipped)}."
    return Finding(code="log_sheets", text=text, level="warning" if had_dates else "note")


def _kind(reason: str) -> str:
    if reason.startswith("Part of"):
        return "part of another row's failure"
    return "no usable date" if " is not a usable" in reason else reason.split(" (")[0].lower()
