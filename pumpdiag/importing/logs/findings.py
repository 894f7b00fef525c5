"""What the engineer should know about how a log was read."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from pumpdiag.domain.findings import Finding
from pumpdiag.importing.logs.columns import Parts
from pumpdiag.importing.logs.entries import Entry
from pumpdiag.importing.vocabulary import means

_FREE_TEXT_ROWS = 8


def row_findings(entries: Sequence[Entry]) -> Iterator[Finding]:
    kept = [entry for entry in entries if not entry.left_out]
    if not kept:
        yield Finding(code="no_failures", text="The log lists no failures.")
    if lost := [f"{entry.place} ({entry.left_out})" for entry in entries if entry.lost]:
        text = (
            f"Rows that may be failures could not be used: {_some(lost)}. Correct them and import "
            "the log again, or type them into the list of failures."
        )
        yield Finding(code="log_rows_unusable", level="warning", text=text)
    reasons = Counter(_kind(e.left_out) for e in entries if e.left_out and not e.lost)
    if reasons:
        counts = _some(f"{reason} ({count:,})" for reason, count in reasons.most_common())
        yield Finding(code="log_rows_left_out", text=f"Rows left out: {counts}.")
    if odd := [f"{entry.place} ({entry.times.trouble})" for entry in kept if entry.times.trouble]:
        text = f"These failures were kept without a part of their time: {_some(odd)}."
        yield Finding(code="log_times_unusable", level="warning", text=text)
    if borrowed := [f"{e.place} ({e.times.borrowed_from})" for e in kept if e.times.borrowed_from]:
        text = f"Where the start is blank, another date stands in for it: {_some(borrowed)}."
        yield Finding(code="log_start_borrowed", text=text)
    if swapped := [entry.place for entry in kept if entry.times.swapped]:
        text = f"A spreadsheet had swapped day and month. They were put back in {_some(swapped)}."
        yield Finding(code="swapped_dates", level="warning", text=text)
    if carried := [f"{entry.place} ({entry.pump})" for entry in kept if entry.pump_from_above]:
        text = f"Where the pump is blank, the one named above it was taken: {_some(carried)}."
        yield Finding(code="log_pump_from_above", text=text)
    if types := sorted({entry.unknown_type for entry in kept if entry.unknown_type}):
        text = (
            f"These kinds of work were taken as failures: {_some(types)}. Delete any that are not."
        )
        yield Finding(code="log_work_types", level="warning", text=text)


def column_findings(
    parts: Parts, entries: Sequence[Entry], respelled: Mapping[str, Sequence[str]]
) -> Iterator[Finding]:
    modes = [entry.mode for entry in entries if not entry.left_out]
    if modes and parts.only_finish:
        text = (
            f"The only date, {parts.names()['start_column']}, is when the work was finished. It is "
            "taken as the start, so each failure really came earlier."
        )
        yield Finding(code="log_only_finish", level="warning", text=text)
    if modes and means(start := parts.names()["start_column"] or "", "log_columns.planned_start"):
        text = f"{start}, taken as the start, is when work was planned. Check the failures' times."
        yield Finding(code="log_planned_start", level="warning", text=text)
    if modes and not parts.modes:
        text = "No column names the failure mode, so all failures count as one mode."
        yield Finding(code="log_without_modes", text=text)
    if len(modes) >= _FREE_TEXT_ROWS and len(set(modes)) > 0.7 * len(modes):
        text = (
            f"The {len(modes):,} failures have {len(set(modes)):,} different modes. Merge those "
            "that mean the same, so that each mode has examples to learn from."
        )
        yield Finding(code="log_many_modes", level="warning", text=text)
    if respelled:
        merged = _some(f"{', '.join(others)} as {mode}" for mode, others in respelled.items())
        yield Finding(code="log_modes_merged", text=f"Spellings were merged: {merged}.")


def _kind(reason: str) -> str:
    if reason.startswith("Part of"):
        return "part of another row's failure"
    kind = reason.split(" (")[0].split(": ")[0]
    return kind if " is not " in kind else kind.lower()


def _some(texts: Iterable[str]) -> str:
    texts = list(texts)
    return "; ".join(texts[:5]) + (f"; and {len(texts) - 5:,} more" if len(texts) > 5 else "")
