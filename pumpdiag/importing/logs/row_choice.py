"""Which rows are failures. Plain words and flags decide; a code is the site's to explain."""

import re
from collections.abc import Sequence

import numpy as np

from pumpdiag.domain.inputs.row_kinds import (
    EVERY_ROW,
    RowKind,
    RowsInDoubtError,
    format_rule,
    parse_rule,
    rule_term,
)
from pumpdiag.domain.records.mapping import LogMapping
from pumpdiag.importing.logs.columns import Parts
from pumpdiag.importing.logs.sheet import Column, Rows, Sheet, called
from pumpdiag.importing.vocabulary import means

_MOST_LISTED, _MOST_ASKED = 60, 8
_PLANNED, _NORMAL = "Preventive or planned work", "Says that nothing failed"


class RowChoice:
    def __init__(self, sheet: Sheet, parts: Parts, mapping: LogMapping) -> None:
        self._sheet, self._parts, count = sheet, parts, len(sheet.row_numbers)
        self.reasons = np.full(count, "", object)
        """Why each row is no failure."""
        self.is_job: Rows = np.zeros(count, bool)
        self.unvouched: Rows = np.ones(count, bool)
        """Nothing in the row, and no rule, says that it is a failure."""
        self.other_rows = mapping.other_rows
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
        self._follow(wanted, unwanted)
        ruled = bool(mapping.failure_rows or unwanted)
        # A rule on another column, such as the status, narrows what the work types say.
        if not ruled or (
            wanted | unwanted and {*self._deciders, *parts.modes}.isdisjoint(wanted | unwanted)
        ):
            self._judge()
        self.mode = parts.mode_among(self.kept)
        if self.mode:
            self._leave_out(self.mode.says("normal"), _NORMAL, self.mode)
        self.unvouched &= self.kept & (not ruled)
        self._doubted += self._in_doubt() if self.unvouched.any() else []

    @property
    def kept(self) -> Rows:
        return self.reasons == ""

    @property
    def lists_failures(self) -> bool:
        """Its headings or modes speak of failures, or it tells them from other work."""
        worded = (
            c.mostly(lambda cell: means(cell, "log_cells.symptom")) for c in self._parts.modes
        )
        headed = (c.mentions("failure") or c.is_called("mode") for c in self._sheet.columns)
        return bool(self._deciders) or any(headed) or any(worded)

    def kinds(self) -> tuple[RowKind, ...]:
        listed = [c for c in (*self._deciders, *self._parts.rest) if c.distinct <= _MOST_LISTED]
        return tuple(k for c in dict.fromkeys(self._doubted + listed) for k in self._kinds_in(c))

    def question(self) -> RowsInDoubtError | None:
        if not self._doubted:
            return None
        column, table = self._doubted[0], self._sheet.table
        own = self._kinds_in(column)
        shown = "".join(f"\n  {k.value}: {k.rows:,}, such as {k.example[:90]}" for k in own[:12])
        others = f" or {', '.join(c.name for c in self._doubted[1:])}" * (len(self._doubted) > 1)
        cause = f"It is not clear which rows are failures. {column.name}{others} may tell:{shown}\n"
        remedy = "Name the values that mean a failure, with commas between them."
        choices = [*(format_rule({column.name: [kind.value]}) for kind in own), EVERY_ROW]
        error = RowsInDoubtError(cause, remedy, table.file, table.place(), "failure_rows", choices)
        error.kinds = self.kinds()
        return error

    def _kinds_in(self, column: Column) -> list[RowKind]:
        names, merged = np.unique(
            [rule_term(value) for value in column.values], return_inverse=True
        )
        codes = merged[column.codes]
        _, firsts, counts = np.unique(codes, return_index=True, return_counts=True)
        ticked = set(codes[self.kept & ~(self.unvouched & bool(self._doubted))])
        return [
            RowKind(
                column.name,
                str(names[n]),
                int(counts[n]),
                self._sheet.texts[firsts[n]],
                n in ticked,
            )
            for n in np.argsort(-counts, kind="stable")
        ]

    def _rule(self, rule: str | None) -> dict[Column, list[str]]:
        found = {}
        for name, values in parse_rule(rule).items():
            having = (c for c in (*self._deciders, *self._parts.rest) if _has(c, values).any())
            column = self._sheet.named(name, "failure_rows") if name else next(having, None)
            if column is None:
                cause = f"No column has the value {', '.join(values)}."
                raise self._sheet.table.error(
                    cause, "Write it as COLUMN=VALUE.", None, "failure_rows"
                )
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
            work = bool(self._parts.number) or column in self._parts.work_types
            self._leave_out(~chosen, "Not chosen as a failure", column, job=work)
            left = map(rule_term, column.each()[~chosen & (column.distinct <= _MOST_LISTED)])
            others[column.name] = dict.fromkeys([*unwanted.get(column, []), *left])
        self.other_rows = format_rule({k: v for k, v in others.items() if v}) or None

    def _judge(self) -> None:
        parts = self._parts
        states = [
            c for c in called(parts.rest, "status") if c.says("down").any() and not parts.modes
        ]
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
        for column in (*parts.modes[:1], *parts.headed("description")[:1]):
            if (unsure := self.unvouched & self.kept).any():
                unsure &= (
                    ~parts.modes[0].is_filled
                    if column not in parts.modes[:1] and parts.modes
                    else True
                )
                self._leave_out(unsure & column.says("planned"), _PLANNED, column, job=True)

    def _in_doubt(self) -> list[Column]:
        def values(column: Column) -> int:
            return len(np.unique(column.codes[self.kept & (column.is_filled | column.is_flag)]))

        parts = self._parts
        if self.lists_failures:
            return [
                c for c in parts.work_types if values(c) > 1 and c.is_filled[self.unvouched].any()
            ]
        sorting = [c for c in parts.rest if c in parts.unexplained or c.mentions("sorting")]
        sorting = [c for c in sorting if 1 < values(c) <= min(_MOST_ASKED, self.kept.sum() / 2)]
        return sorted((c for c in sorting if not parts.pump or c.splits(parts.pump)), key=values)

    def _leave_out(self, rows: Rows, why: str, column: Column, job: bool = False) -> None:
        if (rows := rows & self.kept).any():
            quoted = column.each(lambda cell: f"{why} ({column.name} is {cell or 'blank'})")
            self.reasons[rows], self.is_job[rows] = quoted[rows], job


def _is_cancelled(statuses: str) -> bool:
    """SAP lists several statuses in one cell."""
    return any(means(status, "log_cells.cancelled") for status in re.findall(r"\w+", statuses))


def _has(column: Column, values: Sequence[str]) -> Rows:
    folded = {value.casefold() for value in values}
    return column.each(lambda cell: rule_term(cell).casefold() in folded, bool)
