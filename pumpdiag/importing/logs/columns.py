"""Which column plays which part, judged by its heading and by its cells in the whole file."""

from collections.abc import Collection, Sequence

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.mapping import LogMapping
from pumpdiag.importing.logs.pump_column import is_serial, pump_candidates
from pumpdiag.importing.logs.sheet import NO_COLUMN, Column, Rows, Sheet, called
from pumpdiag.importing.logs.start_and_end import LogTime, is_end, start_and_end
from pumpdiag.importing.vocabulary import means

COLUMN_KEYS = ("pump_column", "site_column", "mode_column", "start_column", "end_column")
_MOST_WORK_TYPES = 60
_NEVER_WORK_TYPES = ("mode", "description", "repair", "status", "pump")
_HEADED = ("mode", "cause", "description", "repair", "number", "status", "downtime", "labour")


class Parts:
    def __init__(self, sheet: Sheet, mapping: LogMapping, pumps: Collection[str]) -> None:
        self.sheet, self.mapping = sheet, mapping
        chosen = {k: sheet.named(name, k) for k in COLUMN_KEYS if (name := getattr(mapping, k))}
        self.starts, self.end, doubted = start_and_end(sheet, chosen)
        self.site = chosen.get("site_column")
        timed = {index for time in self.times for index in time.indices}
        rest = [c for c in sheet.columns if c.distinct and c.index not in timed]
        rest = [c for c in rest if c.holds != "dates" and not _describes_pump(sheet, c)]
        free = [column for column in rest if column not in chosen.values()]
        self.work_types = list(filter(_types_work, free))
        unknown = [c for c in free if c not in self.work_types and not _explained(c)]
        serials = list(filter(is_serial, unknown))
        symptoms = [column for column in unknown if column.names_symptoms]
        unknown = [column for column in unknown if column not in (*serials, *symptoms)]
        candidates, sure = pump_candidates(free, unknown, pumps)
        self.pump = chosen.get("pump_column", candidates[0] if sure else None)
        self.rest = [column for column in rest if column not in (self.pump, self.site)]
        """All that are not the pump's or a time."""
        self.unexplained = [column for column in unknown if column is not self.pump]
        self.number = next(iter(called(self.rest, "number") + serials), None)
        self.modes = _modes(self, symptoms)
        """Those that could name the mode, the best first."""
        if "mode_column" in chosen:
            self.modes = list(filter(None, [chosen["mode_column"]]))
        self.doubt: InputError | None = None
        if doubted and not sheet.is_blank_form:
            self.doubt = which_column(sheet, "start_column", "says when a failure started", doubted)
        elif candidates and not sure and "pump_column" not in chosen:
            self.doubt = which_column(sheet, "pump_column", "names the pump", candidates, NO_COLUMN)

    @property
    def start(self) -> Column:
        return self.starts[0].date

    @property
    def times(self) -> list[LogTime]:
        return [*self.starts, *filter(None, [self.end])]

    @property
    def end_column(self) -> Column | None:
        """Its time of day, if it has no date of its own."""
        if self.end and self.end.date is self.start and self.end.clock:
            return self.end.clock[0]
        return self.end.date if self.end else None

    @property
    def only_finish(self) -> bool:
        return is_end(self.start) and not self.start.is_called("stop")

    @property
    def downtimes(self) -> list[Column]:
        """Beside its finish and its labour, an order's Duration is the time allowed for the job."""
        of_jobs = self.only_finish and bool(self.number or self.headed("labour"))
        return [c for c in self.headed("downtime") if not (of_jobs and c.is_called("job_length"))]

    def headed(self, part: str) -> list[Column]:
        return [c for c in called(self.rest, part) if not c.is_flag or part == "cost"]

    def mode_among(self, failures: Rows) -> Column | None:
        """Judged on the failures alone: preventive orders leave the mode blank."""
        shares = {c: c.is_filled[failures].mean() if failures.any() else 1 for c in self.modes}
        # A column made for the mode is worth more than a fuller one of free text.
        enough = (c for c in shares if shares[c] >= (0.3 if c.is_called("mode") else 0.5))
        return next(enough, None) or max(shares, key=lambda column: shares[column], default=None)


def which_column(
    sheet: Sheet, key: str, what: str, among: Sequence[Column], *more: str
) -> InputError:
    shown = (f"{c.name} ({', '.join(list(dict.fromkeys(c.filled))[:3])})" for c in among[:6])
    cause = f"It is not clear which column{', if any,' if more else ''} {what}: {'; '.join(shown)}."
    return sheet.table.error(cause, "Choose one.", None, key, [*(c.name for c in among), *more])


def _explained(column: Column) -> bool:
    if column.mentions("aside", "cost") or column.is_called("number", "plan_flag"):
        return True
    if column.is_flag and column.is_called("failure_flag", "preventive_flag", "cancelled_flag"):
        return True
    return column.holds == "clocks" or (column.is_called(*_HEADED) and not column.is_called("pump"))


def _describes_pump(sheet: Sheet, column: Column) -> bool:
    """SAP heads the equipment's name `Description` too, right after its number."""
    if not column.is_called("description") or sheet.find(f"{column.heading} (2)") is None:
        return False
    return any(each.index == column.index - 1 for each in called(sheet.columns, "pump"))


def _types_work(column: Column) -> bool:
    """`Type` can head the modes or kinds of work, and kinds of work can have any heading."""
    if column.distinct > _MOST_WORK_TYPES or column.is_flag:
        return False
    if column.is_called("work_type") and not column.is_called("any_type"):
        return True
    if column.mentions("aside") or column.is_called(*_NEVER_WORK_TYPES):
        return False
    if column.mostly(lambda cell: cell[-1].isdigit() and means(cell, "log_cells.order_code")):
        return True
    if column.distinct > 1 and column.says("stoppage").any():
        return True
    sorts = column.distinct > 1 and column.says("planned", "normal").any()
    known = column.says("preventive", "planned", "normal", "corrective")[column.is_filled].mean()
    enough = 0.5 if column.is_called("cause") else 0
    return bool((sorts or column.is_called("work_type")) and known > enough)


def _modes(parts: Parts, symptoms: Sequence[Column]) -> list[Column]:
    pump, unknown = parts.pump, parts.unexplained
    columns = [column for column in parts.rest if column not in parts.work_types]
    columns = [c for c in columns if not (c.is_flag or c.is_called("pump", "downtime", "number"))]
    if called(parts.sheet.columns, "maximo"):
        columns = [column for column in columns if not column.is_called("asset_class")]
    texts = [c for c in columns if c.holds == "text" and not c.mentions("machine")]
    texts = [column for column in texts if column in symptoms or not column.is_called("site")]
    others = [c for c in texts if c in unknown and (not pump or c.splits(pump) or pump.splits(c))]
    others.sort(key=lambda c: (not c.mostly(lambda cell: cell[-1].isalpha()), -c.distinct))
    named = [*called(columns, "mode"), *called(texts, "cause"), *symptoms]
    vague = [*called(texts, "description"), *others, *called(parts.work_types, "cause")]
    return list(dict.fromkeys(named + vague))
