"""Which rows are failures. Plain words and flags decide; a code is the site's to explain."""

import re
from collections.abc import Sequence

import numpy as np

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.row_kinds import (
    RowKind,
    ambiguous_rows,
    format_rule,
    parse_rule,
    rule_term,
)
from pumpdiag.importing.logs.columns import Parts, which_column
from pumpdiag.importing.logs.sheet import NO_COLUMN, Column, Rows, called
from pumpdiag.importing.vocabulary import means, tidy

_MOST_LISTED, _MOST_ASKED = 60, 8
_PLANNED, _NORMAL = "Preventive or planned work", "Says that nothing failed"


class RowChoice:
    def __init__(self, parts: Parts) -> None:
        self.parts, self._sheet, mapping = parts, parts.sheet, parts.mapping
        count = len(parts.sheet.row_numbers)
        self.reasons = np.full(count, "", object)
        """Why each row is no failure."""
        self.is_job: Rows = np.zeros(count, bool)
        self.unvouched: Rows = np.ones(count, bool)
        """Nothing in the row, and no rule, says that it is a failure."""
        self.rules = {"failure_rows": mapping.failure_rows, "other_rows": mapping.other_rows}
        """In full, for the next log of this kind."""
        self._doubted: list[Column] = []
        flags = [column for column in parts.rest if column.is_flag]
        self._breakdown = called(flags, "failure_flag")[:1]
        self._preventive = called(flags, "preventive_flag")
        self._deciders = [*self._breakdown, *self._preventive, *parts.work_types]
        wanted, unwanted = self._rule(mapping.failure_rows), self._rule(mapping.other_rows)
        for column in called(parts.rest, "status") + called(flags, "cancelled_flag"):
            gone = column.says("yes") & column.is_called("cancelled_flag")
            gone |= column.each(_is_cancelled, bool)
            self._leave_out(gone & (column not in wanted), "Cancelled or deleted", column)
        ruled, named = any(self.rules.values()), wanted | unwanted
        if named:
            self._follow(wanted, unwanted)
        # A rule on another column, such as the status, narrows what the work types say.
        if not ruled or (named and {*self._deciders, *parts.modes}.isdisjoint(named)):
            self._judge()
        else:
            self.unvouched[:] = False
        self.mode = parts.mode_among(self.kept)
        if self.mode:
            self._leave_out(self.mode.says("normal"), _NORMAL, self.mode)
        self.unvouched &= self.kept
        self._doubted += self._in_doubt() if self.unvouched.any() and not ruled else []

    @property
    def kept(self) -> Rows:
        return self.reasons == ""

    @property
    def lists_failures(self) -> bool:
        """Its headings or modes speak of failures, or it tells them from other work."""
        headed = (c.mentions("failure") or c.is_called("mode") for c in self._sheet.columns)
        worded = (column.names_symptoms for column in self.parts.modes)
        return bool(self._deciders) or any(headed) or any(worded)

    def kinds(self) -> tuple[RowKind, ...]:
        listed = [c for c in (*self._deciders, *self.parts.rest) if c.distinct <= _MOST_LISTED]
        return tuple(k for c in dict.fromkeys(self._doubted + listed) for k in self._kinds_in(c))

    def question(self) -> InputError | None:
        sheet, parts, mode = self._sheet, self.parts, self.mode
        if self._doubted:
            return ambiguous_rows(self.kinds(), sheet.table.file, sheet.table.place())
        if not mode or parts.mapping.mode_column or mode.says("symptom").any():
            return None
        # An unknown heading may stand over sites or parts, and a Type for each pump is its model.
        unknown = mode in parts.unexplained and not mode.mentions("sorting", "failure")
        of_pump = mode.is_called("any_type") and parts.pump and not mode.splits(parts.pump)
        if unknown or (of_pump and mode.holds_labels):
            return which_column(sheet, "mode_column", "says what failed", parts.modes, NO_COLUMN)
        return None

    def _kinds_in(self, column: Column) -> list[RowKind]:
        _, codes = np.unique([_folded(value) for value in column.values], return_inverse=True)
        codes, names, texts = codes[column.codes], column.each(rule_term), self._sheet.texts
        for said in self.parts.headed("description")[:1]:
            texts = np.where(said.is_filled & (said is not column), said.each(), texts)
        ticked = set(codes[self.kept & ~(self.unvouched & bool(self._doubted))])
        found = zip(*np.unique(codes, return_index=True, return_counts=True), strict=True)
        kinds = [RowKind(column.name, names[r], int(n), texts[r], c in ticked) for c, r, n in found]
        return sorted(kinds, key=lambda kind: -kind.rows)

    def _rule(self, rule: str | None) -> dict[Column, list[str]]:
        found = {}
        for name, values in parse_rule(rule).items():
            having = (c for c in (*self._deciders, *self.parts.rest) if _has(c, values).any())
            column = self._sheet.named(name, "failure_rows") if name else next(having, None)
            if column is None:
                cause, remedy = f"No column has {', '.join(values)}.", "Write it as COLUMN=VALUE."
                raise self._sheet.table.error(cause, remedy, setting="failure_rows")
            found[column] = values
        return found

    def _follow(self, wanted: dict[Column, list[str]], unwanted: dict[Column, list[str]]) -> None:
        others = {}
        for column in wanted | unwanted:
            refused = _has(column, unwanted.get(column, []))
            chosen = _has(column, wanted[column]) if column in wanted else ~refused
            # A value that the site has not seen yet, or a misspelled rule, must lose no failure.
            unseen = (~chosen & ~refused & self.kept).any()
            if unseen and (column in unwanted or (wanted[column] and not chosen.any())):
                self._doubted.append(column)
            work = bool(self.parts.number) or column in self.parts.work_types
            self._leave_out(~chosen, "Not chosen as a failure", column, job=work)
            if column.distinct <= _MOST_LISTED:
                left = [*unwanted.get(column, []), *column.each(rule_term)[~chosen]]
                others[column.name] = dict.fromkeys(left)
        own = format_rule({column.name: values for column, values in wanted.items()})
        self.rules = {"failure_rows": own or None, "other_rows": format_rule(others) or None}

    def _judge(self) -> None:
        parts = self.parts
        states = [] if parts.modes else [c for c in parts.headed("status") if c.says("down").any()]
        for column in (*states, *parts.work_types):
            self._leave_out(column.says("normal"), _NORMAL, column)
        for column in self._breakdown:
            self.unvouched &= ~column.says("yes")
        plans = [(column, column.is_filled) for column in parts.headed("plan_flag")]
        plans += [(column, column.says("yes")) for column in self._preventive]
        plans += [(column, column.says("preventive", "planned")) for column in parts.work_types]
        for column, planned in plans:
            self._leave_out(planned & self.unvouched, _PLANNED, column, job=True)
        for column in self._breakdown:
            work = bool(parts.number or parts.work_types)
            self._leave_out(self.unvouched, "Not marked as a failure", column, job=work)
        for column in (*self._preventive, *parts.work_types):
            self.unvouched &= ~column.says("no" if column.is_flag else "corrective")
        for column in parts.modes[:1] if (self.unvouched & self.kept).any() else ():
            self._leave_out(self.unvouched & column.says("planned"), _PLANNED, column, job=True)
            # A routine visit that found something is a failure.
            silent = ~(column.is_filled & column.is_called("mode", "root_cause"))
            for text in parts.headed("description")[:1]:
                routine = text.says("planned") & ~text.says("symptom") & silent
                self._leave_out(self.unvouched & routine, _PLANNED, text, job=True)

    def _in_doubt(self) -> list[Column]:
        def values(column: Column) -> int:
            return len(np.unique(column.codes[self.kept & (column.is_filled | column.is_flag)]))

        parts = self.parts
        if self.lists_failures:
            unknown = (c for c in parts.work_types if c.is_filled[self.unvouched].any())
            return [column for column in unknown if values(column) > 1]
        headed = [column for column in parts.rest if column.mentions("sorting")]
        sorting = [c for c in headed if 1 < values(c) <= min(_MOST_LISTED, self.kept.sum() - 2)]
        sorting = sorting or [
            c for c in parts.unexplained if 1 < values(c) <= min(_MOST_ASKED, self.kept.sum() / 2)
        ]
        sorting = [column for column in sorting if not parts.pump or column.splits(parts.pump)]
        # A list of work that tells no failure from a service.
        is_work = parts.headed("number") or any(c.mentions("work") for c in self._sheet.columns)
        listed = self.mode or parts.pump
        return sorted(sorting, key=values) or ([listed] if is_work and listed else [])

    def _leave_out(self, rows: Rows, why: str, column: Column, job: bool = False) -> None:
        if (rows := rows & self.kept).any():
            quoted = column.each(lambda cell: f"{why} ({column.name} is {cell or 'blank'})")
            self.reasons[rows], self.is_job[rows] = quoted[rows], job


def _is_cancelled(statuses: str) -> bool:
    """SAP lists several statuses in one cell."""
    return any(means(status, "log_cells.cancelled") for status in re.findall(r"\w+", statuses))


def _has(column: Column, values: Sequence[str]) -> Rows:
    folded = set(map(_folded, values))
    return column.each(lambda cell: _folded(cell) in folded, bool)


def _folded(value: str) -> str:
    return tidy(rule_term(value)).casefold()
