"""What each row of a log says, and why it is not a failure if it is not."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from unicodedata import normalize

from pumpdiag.domain.records.history import UNSPECIFIED, Failure, failure_mode, name_key
from pumpdiag.importing.logs.columns import Parts
from pumpdiag.importing.logs.pump_groups import pumps_from_above
from pumpdiag.importing.logs.sheet import Column, Sheet, is_blank
from pumpdiag.importing.logs.times import RowTimes
from pumpdiag.importing.logs.work_types import WorkFilter
from pumpdiag.importing.vocabulary import means

_DITTO = ('"', "〃", "''", "”", "ditto")


@dataclass
class Entry:
    sheet: str | None
    row: int
    text: str
    number: str
    """Of the notification or work order."""
    pump: str | None
    mode: str
    note: str
    times: RowTimes
    unknown_type: str | None
    pump_from_above: bool
    left_out: str | None = None
    lost: bool = False
    """It may well be a failure, but cannot be used as it stands."""

    @property
    def place(self) -> str:
        return f"row {self.row}" + (f" of sheet {self.sheet}" if self.sheet else "")

    def failure(self) -> Failure | None:
        times = self.times
        if times.start is None:
            return None
        return Failure(
            mode=self.mode or UNSPECIFIED,
            start=times.start,
            end=times.end,
            date_only=times.date_only,
            note=self.note,
        )


def entries_of(
    sheet: Sheet, parts: Parts, times: Sequence[RowTimes], pump: str | None
) -> Iterator[Entry]:
    """`pump` stands for every row of a sheet with no pump column."""
    count, work = len(sheet.row_numbers), WorkFilter(sheet, parts)
    pumps = _text_or_code([parts.pump, parts.location], count)
    modes = _text_or_code(parts.modes, count)
    notes, numbers = _texts(parts.description, count), _texts(parts.number, count)
    groups = pumps_from_above(sheet, parts, pumps)
    for row, number in enumerate(sheet.row_numbers):
        entry = Entry(
            sheet=sheet.table.sheet,
            row=number,
            text=sheet.text_of(row),
            number=_as_typed(numbers[row]),
            pump=_as_typed(pumps[row] or groups[row]) or pump,
            pump_from_above=bool(groups[row] and not pumps[row]),
            mode=failure_mode(modes[row]),
            note=notes[row],
            times=times[row],
            unknown_type=work.unknown_type(row),
            left_out=work.reason_against(row),
        )
        if means(entry.mode, "log_cells.normal"):
            entry.left_out, entry.mode = f"Says that nothing failed ({entry.mode})", ""
        elif entry.times.start is None and not entry.left_out:
            entry.left_out = entry.times.trouble or "No start date"
            # A lone cell is a footer, a remark or a subheading.
            entry.lost = " | " in entry.text and bool(entry.mode or entry.times.trouble)
        yield entry


def unify_names(entries: Sequence[Entry]) -> dict[str, list[str]]:
    """Give each pump and mode its commonest spelling. Returns each mode's other spellings."""
    usable = sorted(entries, key=lambda entry: bool(entry.left_out))
    pumps = _commonest([entry.pump for entry in usable if entry.pump])
    modes = _commonest([entry.mode for entry in usable if entry.mode])
    respelled: dict[str, list[str]] = {}
    for spelling in dict.fromkeys(e.mode for e in entries if e.mode and not e.left_out):
        if modes[spelling] != spelling:
            respelled.setdefault(modes[spelling], []).append(spelling)
    for entry in entries:
        entry.pump, entry.mode = pumps.get(entry.pump or ""), modes.get(entry.mode, "")
    return respelled


def settle_blank_pumps(entries: Sequence[Entry]) -> None:
    """A blank is the log's only pump, or the pump of its notification. Nothing else is guessed."""
    dated = [entry for entry in entries if entry.times.start]
    pumps = {entry.pump for entry in dated if entry.pump}
    by_number = {entry.number: entry.pump for entry in dated if entry.number and entry.pump}
    for entry in entries:
        if entry.times.start is None and entry.pump not in pumps and not entry.lost:
            entry.pump = None
        elif pumps and not entry.pump:
            entry.pump = next(iter(pumps)) if len(pumps) == 1 else by_number.get(entry.number)
            if not entry.pump and not entry.left_out:
                entry.left_out, entry.lost = "Names no pump", True


def _as_typed(name: str) -> str:
    """A spreadsheet takes an equipment number for a quantity, and saves 10,004,567 or 4567.0."""
    if re.fullmatch(r"\d+[.,]00?", name):
        return re.split("[.,]", name)[0]
    grouped = re.fullmatch(r"[1-9]\d{0,2}((,\d{3})+|(\.\d{3}){2,}|( \d{3})+|('\d{3})+)", name)
    return re.sub(r"\D", "", name) if grouped else name


def _commonest(names: Sequence[str]) -> dict[str, str]:
    best: dict[str, str] = {}
    counted = Counter(names).most_common()
    return {name: best.setdefault(_spelling_key(name), name) for name, _ in counted}


def _spelling_key(name: str) -> str:
    """Full-width letters and a closing full stop do not make another name either."""
    return name_key(normalize("NFKC", name).rstrip("."))


def _texts(column: Column | None, count: int) -> list[str]:
    if column is None:
        return [""] * count
    texts: list[str] = []
    for cell in column.cells:
        if texts and cell.casefold() in _DITTO:
            texts.append(texts[-1])
        else:
            texts.append("" if is_blank(cell) else " ".join(cell.split()))
    return texts


def _text_or_code(columns: Sequence[Column | None], count: int) -> list[str]:
    """A row with a code but no text takes the text that other rows give that code."""
    texts, codes = (_texts(column, count) for column in [*columns, None, None][:2])
    by_code = {code: text for code, text in zip(codes, texts, strict=True) if code and text}
    return [text or by_code.get(code, code) for code, text in zip(codes, texts, strict=True)]
