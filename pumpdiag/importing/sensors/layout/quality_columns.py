"""Which columns grade the samples of other columns."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from pumpdiag.importing.sensors.layout.body import best
from pumpdiag.importing.sensors.layout.plan import NUMBER, Column
from pumpdiag.importing.sensors.units import split_unit
from pumpdiag.importing.vocabulary import plain, terms

_MOST_CODES = 8
_LETTER_CODES = set("DEUS")
_MACHINE = re.compile(r"(p|.*pump|.*motor|.*valve|.*drive|.*fan|vfd)\d*[a-d]?")


def pair_with_quality(columns: Sequence[Column], long: bool) -> list[tuple[Column, list[Column]]]:
    """The value columns, each with the columns that grade it."""
    graded: list[Column] = []
    grades = []
    own: dict[Column | None, list[Column]] = defaultdict(list)
    for column in columns:
        subjects = {_subject(column, "quality"), _subject(column, "maybe_quality")} - {"", None}
        # Of columns with one name, the nearest on the left.
        near = [*reversed(graded), *columns] if subjects else []
        owner = next((c for c in near if c != column and subjects & _names(c.name)), None)
        if _is_quality(column, owner is not None, columns):
            own[owner or (graded[-1] if graded else None)].append(column)
            grades.append(column)
        else:
            graded.append(column)
    bare = len(grades) == 1 and (grades[0].is_a("quality", "maybe_quality") or not grades[0].name)
    one_value = sum(each.is_a("value") for each in columns) == 1
    of_row = long or (bare and (one_value or grades[0] in (*own[None], columns[-1])))
    return [(column, _telling(grades if of_row else own[column])) for column in graded]


def _telling(grades: list[Column]) -> list[Column]:
    """The best of those that say the same, with any that says a sample is in doubt."""
    return [c for c in grades if c.is_a("doubt") or c == (best(grades, "quality") or grades[0])]


def may_grade(column: Column) -> bool:
    return any(_subject(column, kind) is not None for kind in ("quality", "maybe_quality"))


def _subject(column: Column, kind: str) -> str | None:
    """`flow` for `Flow Quality`."""
    name = plain(re.sub(r"(\.|(?<=Sts)_)\d+$", "", column.name))  # Repeated labels get numbers.
    for term in sorted(terms(f"columns.{kind}"), key=len, reverse=True):
        if name.endswith(term):
            return name.removesuffix(term)
        if name.startswith(term) and len(term) > 3:
            return name.removeprefix(term)
    return "" if column.is_a(kind) else None


@lru_cache(maxsize=20_000)
def _names(heading: str) -> set[str]:
    names = {plain(split_unit(heading)[0]), plain(heading.split("(")[0])}
    return names | {name.removesuffix("value") for name in names}


def _is_quality(column: Column, named_after_tag: bool, columns: Sequence[Column]) -> bool:
    if not may_grade(column) and column.kinds[NUMBER]:
        return False
    strong, weak = _subject(column, "quality"), _subject(column, "maybe_quality")
    cells = set(column.filled)
    texts = {plain(cell) for cell in cells}
    whole_numbers = all(re.fullmatch(r"-?\d+([.,]0+)?|0x[0-9A-Fa-f]+", cell) for cell in cells)
    opc = whole_numbers and _shows_opc_good(column.filled)
    coded = (whole_numbers and (len(cells) <= _MOST_CODES or opc)) or column.kinds[NUMBER] < 0.5
    if strong == "" or (strong is not None and named_after_tag):
        return coded
    if texts & {"broken", "recovering"}:
        return False
    grades = (*terms("cells.good_quality"), *terms("cells.bad_quality"))
    graded = {term for term in texts if term.startswith(grades)} - {"true", "false", "ok"}
    if len(graded) >= max(len(texts) / 2, 1) and not column.kinds[NUMBER]:
        headed = strong is not None or weak == "" or named_after_tag
        failures = column.share_meaning("status.broken") and not named_after_tag
        return (headed or bool(texts & {"good", "valid"})) and not failures
    if not (named_after_tag or weak == "") or not coded:
        return False
    # `Status` of 1 and 0 beside a speed, or `P1 Status` beside `P1`, may be running and stopped.
    of_value = any(each.is_a("value") for each in columns) and not named_after_tag
    of_tag = named_after_tag and not _MACHINE.fullmatch(weak or "")
    repeated = weak == "" and sum(_subject(each, "maybe_quality") == "" for each in columns) > 1
    if opc or (cells and cells <= _LETTER_CODES):
        return True
    return (whole_numbers or "ok" in texts) and (of_value or of_tag or repeated)


def _shows_opc_good(cells: Sequence[str]) -> bool:
    """192 stands out from the numbers around it, as it would not in a flow called `Q`."""
    near = [cell[:3] for cell in cells if re.fullmatch(r"1[89]\d([.,]0+)?", cell)]
    return near.count("192") > 0.7 * len(near)
