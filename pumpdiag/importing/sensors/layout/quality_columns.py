"""Which columns grade the samples of other columns."""

import re
from collections.abc import Sequence
from functools import lru_cache

from pumpdiag.importing.sensors.layout.body import Body, best
from pumpdiag.importing.sensors.layout.plan import Column
from pumpdiag.importing.sensors.units import split_unit
from pumpdiag.importing.vocabulary import plain, terms

_MOST_CODES = 8
_LETTER_CODES = set("DEUS")


def pair_with_quality(
    body: Body, columns: Sequence[Column], long: bool
) -> list[tuple[Column, Column | None]]:
    """The value columns, each with the column that grades it."""
    graded: list[tuple[Column, list[Column]]] = []
    leading = []
    for column in columns:
        suffixed = _subject(column, "quality") or _subject(column, "maybe_quality")
        owners = [each for each in graded if _is_named_after(column, each[0])] if suffixed else []
        if not _is_quality(body, column, bool(owners), long or len(columns) == 2, columns):
            graded.append((column, []))
        elif graded:
            (owners or graded)[-1][1].append(column)
        else:
            leading.append(column)
    grades = [each for _, own in graded for each in own] + leading
    if long or (len(grades) == 1 and _is_bare(grades[0]) and grades[0] in (*leading, columns[-1])):
        graded = [(column, grades) for column, _ in graded]  # One grade for the whole row.
    return [(column, best(own, "quality") or next(iter(own), None)) for column, own in graded]


def _is_bare(column: Column) -> bool:
    return column.is_a("quality", "maybe_quality") or not column.name


@lru_cache(maxsize=20_000)
def _subject(column: Column, kind: str) -> str | None:
    """`flow` for `Flow Quality`."""
    name = plain(re.sub(r"(\.|(?<=Sts)_)\d+$", "", column.name))  # Repeated labels get numbers.
    for term in sorted(terms(f"columns.{kind}"), key=len, reverse=True):
        if name.endswith(term):
            return name.removesuffix(term)
        if name.startswith(term) and len(term) > 3:
            return name.removeprefix(term)
    return "" if column.is_a(kind) else None


def _is_named_after(column: Column, value: Column) -> bool:
    subjects = {_subject(column, "quality"), _subject(column, "maybe_quality")} - {"", None}
    names = {plain(split_unit(value.name)[0]), plain(value.name.split("(")[0])}
    names |= {name.removesuffix("value") for name in names}
    return bool(subjects & names)


def _is_quality(
    body: Body, column: Column, named_after_tag: bool, one_value: bool, columns: Sequence[Column]
) -> bool:
    strong, weak = _subject(column, "quality"), _subject(column, "maybe_quality")
    if strong is None and weak is None and body.numeric(column):
        return False
    cells = set(body.cells(column))
    texts = {plain(cell) for cell in cells}
    whole_numbers = all(re.fullmatch(r"-?\d+([.,]0+)?|0x[0-9A-Fa-f]+", cell) for cell in cells)
    opc = whole_numbers and _shows_opc_good(body.cells(column))
    few = len(cells) <= _MOST_CODES or opc
    coded = (whole_numbers and few) or body.numeric(column) < 0.5
    if strong == "" or (strong is not None and named_after_tag):
        return coded
    if _speaks_of_quality(body, column, texts):
        return (
            bool(texts & {"good", "valid"})
            or strong is not None
            or column.is_a("maybe_quality")
            or named_after_tag
        )
    if not (named_after_tag or weak == "") or not coded:
        return False
    repeated = (
        not named_after_tag and sum(_subject(each, "maybe_quality") == "" for each in columns) > 1
    )
    if "ok" in texts and (named_after_tag or _beside_bare_value(columns)):
        return not body.share_meaning(column, "status.broken", "status.recovering")
    if opc or cells <= _LETTER_CODES:
        return bool(cells) or repeated or (one_value and _beside_bare_value(columns))
    # Beside one pump's speed, `Status` of 1 and 0 may well be running and stopped.
    return whole_numbers and (
        repeated or (one_value and not named_after_tag and _beside_bare_value(columns))
    )


def _shows_opc_good(cells: Sequence[str]) -> bool:
    """192 stands out from the numbers around it, as it would not in a flow called `Q`."""
    near = [cell[:3] for cell in cells if re.fullmatch(r"1[89]\d([.,]0+)?", cell)]
    return near.count("192") > 0.7 * len(near)


def _speaks_of_quality(body: Body, column: Column, texts: set[str]) -> bool:
    grades = (*terms("cells.good_quality"), *terms("cells.bad_quality"))
    graded = {term for term in texts if term.startswith(grades)} - {"true", "false", "ok"}
    failures = body.share_meaning(column, "status.broken", "status.recovering")
    return len(graded) >= max(len(texts) / 2, 1) and not failures and not body.numeric(column)


def _beside_bare_value(columns: Sequence[Column]) -> bool:
    return any(each.is_a("value") for each in columns)
