"""What each row of a log says, and why it is not a failure if it is not."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pumpdiag.domain.records.history import (
    UNSPECIFIED,
    Failure,
    MaintenanceJob,
    failure_mode,
    name_key,
)
from pumpdiag.domain.records.imported_files import LeftOutRow
from pumpdiag.importing.logs.amounts import costs_of, hours_of
from pumpdiag.importing.logs.pump_column import other_pump_columns, pumps_from_above
from pumpdiag.importing.logs.row_choice import RowChoice
from pumpdiag.importing.logs.sheet import Column
from pumpdiag.importing.logs.times import LogTimes
from pumpdiag.importing.vocabulary import tidy

_DITTO = ('"', "〃", "''", "”", "ditto")


@dataclass(slots=True)
class Entry:
    sheet: str | None
    row: int
    text: str
    pump: str | None
    pump_from_above: bool
    mode: str
    note: str
    cause: str
    order: str
    cost: float | None
    labour_hours: float | None
    downtime_hours: float | None
    start: datetime | None
    end: datetime | None
    date_only: bool
    trouble: str
    marks: tuple[str, ...]
    """Its cells in the columns that nothing explains, one of which may name another machine."""
    is_job: bool
    left_out: str
    lost: bool = False

    @property
    def place(self) -> str:
        return f"row {self.row}" + (f" of sheet {self.sheet}" if self.sheet else "")

    def failure(self) -> Failure:
        fields = Failure.model_fields.keys() - {"mode", "source"}
        return Failure(mode=self.mode or UNSPECIFIED, **{key: getattr(self, key) for key in fields})

    def as_left_out(self) -> LeftOutRow:
        fields = {key: getattr(self, key) for key in ("row", "sheet", "text", "pump", "lost")}
        return LeftOutRow(reason=self.left_out, failure=self.start and self.failure(), **fields)

    def job(self) -> MaintenanceJob:
        fields = MaintenanceJob.model_fields.keys() - {"text"}
        return MaintenanceJob(text=self.note or self.mode, **{k: getattr(self, k) for k in fields})


def entries_of(choice: RowChoice, times: LogTimes, pump: str | None) -> list[Entry]:
    """`pump` stands for every row of a sheet with no pump column."""
    parts, sheet = choice.parts, choice.parts.sheet
    count, mode = len(sheet.row_numbers), choice.mode
    codes = [c for c in parts.headed("mode") if c is not mode and "code" in c.heading.casefold()]
    named = _text_or_code(parts.pump, parts.headed("pump") if parts.pump else [], count)
    dated = parts.start.is_filled
    for other in other_pump_columns(parts.pump, parts.unexplained, dated) if parts.pump else ():
        named = [own or text for own, text in zip(named, other.each(tidy), strict=True)]
    pumps = named if parts.headed("number") else pumps_from_above(sheet, named)
    typed = {name: _as_typed(name) or pump for name in set(pumps)}
    described = [c for c in parts.headed("description") if not (c is mode or c.mentions("machine"))]
    notes = [_texts(column, count) for column in (*described[:1], *parts.headed("repair")[:1])]
    cause, labour = (next(iter(parts.headed(part)), None) for part in ("root_cause", "labour"))
    amounts = (
        costs_of(parts.headed("cost"), count),
        hours_of(labour, 1) if labour else np.full(count, np.nan),
        times.hours_down,
    )
    marks = [c.each() for c in (*parts.unexplained, *parts.headed("component")) if c is not mode]
    columns = (
        [sheet.table.sheet] * count,
        sheet.row_numbers.tolist(),
        sheet.texts,
        [typed[name] for name in pumps],
        [own != name for own, name in zip(named, pumps, strict=True)],
        _text_or_code(mode, codes if mode and mode.is_called("mode") else [], count),
        ["; ".join(filter(None, texts)) for texts in zip([""] * count, *notes, strict=True)],
        _texts(cause, count),
        map(_as_typed, _texts(parts.number, count)),
        *(np.where(np.isnan(each), np.array(None), each).tolist() for each in amounts),
        *(each.tolist() for each in (times.starts, times.ends, times.date_only, times.trouble)),
        zip([""] * count, *marks, strict=True),
        choice.is_job.tolist(),
        choice.reasons,
    )
    entries = [Entry(*cells) for cells in zip(*columns, strict=True)]
    for entry in entries:
        if entry.start is None and not entry.left_out:
            # A lone cell is a footer, a remark or a subheading.
            entry.left_out = entry.trouble or "No start date"
            entry.lost = " | " in entry.text and bool(entry.mode or entry.trouble or entry.order)
    return entries


def unify_names(entries: Sequence[Entry]) -> dict[str, str]:
    """Give each pump and mode its commonest spelling. Returns the modes that were respelled."""
    usable = [entry for entry in entries if not entry.left_out]
    pumps = _commonest([entry.pump for entry in (*usable, *entries) if entry.pump])
    modes = _commonest([entry.mode for entry in usable if entry.mode])
    names = {logged: failure_mode(mode) for logged, mode in modes.items()}
    for entry in entries:
        entry.pump, entry.mode = pumps.get(entry.pump or ""), names.get(entry.mode, entry.mode)
    return {logged: mode for logged, mode in modes.items() if logged != mode}


def settle_blank_pumps(entries: Sequence[Entry]) -> None:
    """A blank is the log's only pump, or the pump of its notification. Nothing else is guessed."""
    dated = [entry for entry in entries if entry.start]
    pumps = {entry.pump for entry in dated if entry.pump}
    by_order = {entry.order: entry.pump for entry in dated if entry.order and entry.pump}
    for entry in entries:
        if entry.start is None and entry.pump not in pumps and not entry.lost:
            entry.pump = None
        elif pumps and not entry.pump:
            entry.pump = next(iter(pumps)) if len(pumps) == 1 else by_order.get(entry.order)
            entry.is_job &= bool(entry.pump)
            if not entry.pump and not entry.left_out:
                entry.left_out, entry.lost = "Names no pump", True


def _as_typed(name: str) -> str:
    """A spreadsheet takes an equipment number for a quantity, and saves 10,004,567 or 4567.0."""
    if name.isalnum():
        return name
    grouped = re.fullmatch(r"[1-9]\d{0,2}((,\d{3})+|(\.\d{3}){2,}|( \d{3})+|('\d{3})+)", name)
    return re.sub(r"\D", "", name) if grouped else re.sub(r"^(\d+)[.,]00?$", r"\1", name)


def _commonest(names: Sequence[str]) -> dict[str, str]:
    best: dict[str, str] = {}
    counted = Counter(names).most_common()
    return {name: best.setdefault(name_key(name).rstrip("."), name) for name, _ in counted}


def _texts(column: Column | None, count: int) -> list[str]:
    if column is None:
        return [""] * count
    texts = column.each(tidy).tolist()
    for row in np.flatnonzero(pc.is_in(pc.utf8_lower(column.cells), pa.array(_DITTO))):
        texts[row] = texts[row - 1] if row else ""
    return texts


def _text_or_code(column: Column | None, others: Sequence[Column], count: int) -> list[str]:
    """A row with a code but no text takes the text that all other rows give that code."""
    texts, codes = _texts(column, count), _texts(others[0] if others else None, count)
    pairs = {(code, text) for code, text in zip(codes, texts, strict=True) if code and text}
    meanings = Counter(code for code, _ in pairs)
    by_code = {code: text for code, text in pairs if meanings[code] == 1}
    return [text or by_code.get(code, code) for code, text in zip(codes, texts, strict=True)]
