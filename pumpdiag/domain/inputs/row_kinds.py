"""The kinds of row in a log, and the rule that says which are failures: `Order type=PM01,PM02`."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pumpdiag.domain.errors import InputError

EVERY_ROW = "all"
BLANK = "(blank)"


@dataclass(frozen=True)
class RowKind:
    """The rows that have one value in one column."""

    column: str
    value: str
    rows: int
    example: str
    ticked: bool
    """Some of them count as failures."""


class AmbiguousRowsError(InputError):
    """Only the site can say which rows are failures."""

    kinds: tuple[RowKind, ...] = ()
    """The column in question comes first."""


def ambiguous_rows(kinds: tuple[RowKind, ...], file: str, place: str) -> AmbiguousRowsError:
    column = kinds[0].column
    own = [kind for kind in kinds if kind.column == column]
    shown = "".join(f"\n  {k.value}: {k.rows:,}, such as {k.example[:90]}" for k in own[:12])
    cause = f"It is not clear which rows are failures. By {column}, it has:{shown}\n"
    remedy = "Name the values, of this column or another, that mean a failure: COLUMN=A,B."
    choices = [*(format_rule({column: [kind.value]}) for kind in own), EVERY_ROW]
    error = AmbiguousRowsError(cause, remedy, file, place, "failure_rows", choices)
    error.kinds = kinds
    return error


def rule_term(text: str) -> str:
    """A column or a value as a rule names it, without the rule's own punctuation."""
    return " ".join(re.sub("[,;=]", " ", text).split()) or BLANK


def format_rule(values: Mapping[str, Iterable[str]]) -> str:
    return "; ".join(
        f"{rule_term(column)}={','.join(map(rule_term, own))}" for column, own in values.items()
    )


def parse_rule(rule: str | None) -> dict[str, list[str]]:
    """The values by column. Those given with no column are under the empty name."""
    clauses = [clause.rpartition("=") for clause in (rule or "").split(";") if clause.strip()]
    return {
        column.strip(): [rule_term(value) for value in values.split(",") if value.strip()]
        for column, _, values in clauses
        if column or values.strip().casefold() != EVERY_ROW
    }
