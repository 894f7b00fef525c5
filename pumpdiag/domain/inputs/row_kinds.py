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


class RowsInDoubtError(InputError):
    """Only the site can say which rows are failures."""

    kinds: tuple[RowKind, ...] = ()
    """The column in question comes first."""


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
