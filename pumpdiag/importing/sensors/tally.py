"""What reading a file noticed, gathered so that each kind of thing is said once."""

from collections import Counter, defaultdict
from datetime import datetime
from typing import Any

from pumpdiag.domain.findings import Finding
from pumpdiag.presentation.formats import listed

_EXAMPLES = 7
_WARNINGS = {
    "export_cut_short": "The export was cut short: {listed}. Export the rest.",
    "last_row_cut": "The file stops in the middle of a row, which was left out.",
    "rows_without_time": "Rows left out because their time cannot be read: {total} ({listed}).",
    "rows_misaligned": "Rows left out as their cells do not match the header: {total} ({listed}).",
    "rows_without_name": "Rows left out because they name no {listed}: {total}.",
    "stray_times": "Rows left out because their time is far from the rest: {total} ({listed}).",
    "damaged_month": "The month's name is damaged in {total} rows, read as the one that fits.",
    "swapped_dates": "A spreadsheet had swapped day and month on days 1 to 12. This was undone.",
    "sentinels": "Stand-in numbers such as -9999 were read as missing: {counted}.",
    "mixed_units": "Samples in a unit that cannot be converted were read as missing: {counted}.",
    "status_unknown": "Unknown words in the status column were skipped: {counted}.",
    "mostly_bad_quality": "The quality column rejects most samples of {listed}. Check the scheme.",
    "mostly_repeated": (
        "Most rows repeat an earlier row's time. If they belong to different pumps or tags, choose"
        " the column that says which."
    ),
    "repeated_names": "Several columns have one name, so the later ones were numbered: {listed}.",
}
_NOTES = {
    "rows_not_data": "Rows that hold no samples were skipped: {counted}.",
    "clock_change": (
        "The clock steps back on {listed}, as at the end of summer time. Both passes are kept, and"
        " are averaged together for analysis."
    ),
    "newest_first": "The rows run from newest to oldest, and were reversed.",
    "unsorted": "The rows are not in time order, and were sorted.",
    "repeated_times": "Rows that repeat a time, and are averaged with it for analysis: {total}.",
    "universal_time": (
        "Times are in UTC and were left so. If the failure log is in local time, name the plant's "
        "time zone."
    ),
    "date_order": "No day is over 12, so dates were read as {listed}.",
    "bad_states": "Text among numbers was read as missing: {counted}.",
    "bad_quality": "Samples read as missing for their quality, by scheme: {counted}.",
    "unit_changes": "Converted, as the unit changes within the file: {listed}.",
    "state_tags": "Read as 1 when on and 0 when off: {listed}.",
    "text_columns": "Left out because they hold text: {listed}.",
    "label_columns": (
        "Left out because they label the rows and measure nothing: {listed}. If one marks the "
        "failures, choose it as the status column."
    ),
    "status_modes": "Read as failure modes in the status column: {listed}.",
    "sheets_skipped": "Sheets left out as hidden or as holding no samples: {listed}.",
    "overlap": "Samples that appear in two places were counted once: {total}.",
}
_MESSAGES = _WARNINGS | _NOTES
_QUALITY = {"setting": "quality", "alternatives": [("quality", "ignore")]}
_REMEDIES: dict[str, dict[str, Any]] = {
    "universal_time": {"setting": "time_zone"},
    "date_order": {"setting": "date_order", "choices": ("dmy", "mdy", "ymd")},
    "bad_quality": _QUALITY,
    "mostly_bad_quality": _QUALITY,
    "label_columns": {"setting": "status_column"},
    "mostly_repeated": {"setting": "pump_column", "alternatives": [("tag_column", "")]},
}


class Tally:
    def __init__(self) -> None:
        self._seen: dict[str, Counter[str]] = defaultdict(Counter)
        self._first: dict[str, datetime] = {}

    def add(self, code: str, what: str = "", count: int = 1, at: datetime | None = None) -> None:
        if count:
            self._seen[code][what[:80]] += int(count)
            if at:
                self._first.setdefault(code, at)

    def absorb(self, other: "Tally") -> None:
        for code, seen in other._seen.items():
            self._seen[code].update(seen)
        self._first = other._first | self._first

    def total(self, code: str) -> int:
        return self._seen[code].total()

    def examples(self, code: str) -> str:
        return listed(self._seen[code], _EXAMPLES)

    def findings(self, file: str) -> tuple[Finding, ...]:
        return tuple(self._finding(code, file) for code in _MESSAGES if self.total(code))

    def _finding(self, code: str, file: str) -> Finding:
        seen = self._seen[code]
        counted = listed((f"{what} ({count:,})" for what, count in seen.most_common()), _EXAMPLES)
        figures = {"total": f"{seen.total():,}", "listed": self.examples(code), "counted": counted}
        text = _MESSAGES[code].format(**figures)
        more = _REMEDIES.get(code, {}) | {"level": "warning" if code in _WARNINGS else "note"}
        return Finding(code=code, text=f"{file}: {text}", start=self._first.get(code), **more)
