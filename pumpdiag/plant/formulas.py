"""Calculated tags: arithmetic on other tags, such as `{Discharge} - {Suction}`.

A formula comes from the project, which anyone may have written. simpleeval walks its syntax tree
and is left only arithmetic: no attribute, index, text or loop. Every number is a float, so that a
huge power overflows at once.
"""

import ast
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import reduce
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np
from simpleeval import InvalidExpression, SimpleEval

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.readings import Floats, Readings
from pumpdiag.domain.records.history import name_key
from pumpdiag.domain.records.tags import TagTable

MOST_PARTS = 200
"""Of a formula, counting each tag, number, sign and function."""
MOST_CALCULATED = 100
_MOST_CHARACTERS = 4000
_ROWS_AT_ONCE = 65_536
"""So that the steps of a formula take little memory."""
_OPERATORS = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
# Wrapped, as NumPy's own would write their result into a further argument.
FUNCTIONS: dict[str, Any] = {
    "abs": lambda x: np.abs(x),
    "sqrt": lambda x: np.sqrt(x),
    "exp": lambda x: np.exp(x),
    "ln": lambda x: np.log(x),
    "log10": lambda x: np.log10(x),
    "min": lambda *xs: reduce(np.minimum, xs),
    "max": lambda *xs: reduce(np.maximum, xs),
    "mean": lambda *xs: reduce(np.add, xs) / len(xs),
}
_SIGNS = str.maketrans({"^": "**", "−": "-", "–": "-", "×": "*", "·": "*", "÷": "/"})
SYNTAX = (
    "Put each tag in braces, as in {Discharge} - {Suction}. Use + - * / ^, brackets, numbers with "
    f"a decimal point, and {', '.join(FUNCTIONS)}."
)


class Formula:
    def __init__(self, text: str, known: Collection[str]) -> None:
        """`known` are the pump's tags, whose names may themselves hold braces."""
        self.sources: list[str] = []
        if len(text) > _MOST_CHARACTERS:
            raise InputError(f"The formula has over {_MOST_CHARACTERS:,} characters.", _SPLIT)
        spelling = {name_key(name): name for name in known}
        braced = sorted((name for name in known if {"{", "}"} & set(name)), key=len, reverse=True)
        pattern = r"\{(" + "|".join([*map(re.escape, braced), "[^{}]*"]) + r")\}"
        parts = re.split(pattern, text)
        between = " ".join(parts[::2])
        for at, name in list(enumerate(parts))[1::2]:
            self.sources.append(name if name in known else spelling.get(name_key(name), name))
            parts[at] = f" _{at // 2} "
        try:
            if re.search(r"[_#]|\d,\d", between):
                raise SyntaxError
            line = " ".join("".join(parts).lower().translate(_SIGNS).split())
            self._tree = ast.parse(line, mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise InputError(_UNREADABLE, SYNTAX) from None
        if sum(isinstance(node, ast.expr) for node in ast.walk(self._tree)) > MOST_PARTS:
            raise InputError(f"The formula has over {MOST_PARTS} parts.", _SPLIT)
        if not self.sources:
            raise InputError("The formula names no tag.", SYNTAX)
        self.values({name: np.ones(1) for name in self.sources})

    def values(self, columns: Mapping[str, Floats]) -> Floats:
        """Missing where a source is, and where there is no answer, as in a division by zero."""
        sources = [columns[name] for name in self.sources]
        result = np.empty(len(sources[0]), np.float32)
        evaluator = _evaluator()
        for first in range(0, len(result), _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            evaluator.names = {f"_{n}": each[rows].astype(float) for n, each in enumerate(sources)}
            try:
                with np.errstate(all="ignore"):
                    result[rows] = evaluator.eval("", self._tree)
            except (InvalidExpression, TypeError, OverflowError):
                raise InputError(_UNREADABLE, SYNTAX) from None
        result[np.isinf(result)] = np.nan
        return result


_UNREADABLE = "The formula cannot be read."
_SPLIT = "Split it into several calculated tags."


def _evaluator() -> SimpleEval:
    evaluator = SimpleEval(_OPERATORS, FUNCTIONS, {})
    allowed = (ast.Name, ast.UnaryOp, ast.BinOp, ast.Call)
    evaluator.nodes = {kind: evaluator.nodes[kind] for kind in allowed} | {ast.Constant: _number}
    return evaluator


def _number(node: ast.Constant) -> float:
    if isinstance(node.value, int | float):
        return np.float64(node.value)
    raise TypeError


def formulas_of(table: TagTable) -> dict[str, Formula]:
    """Each calculated tag's, after those that it uses."""
    texts = {name: tag.formula for name, tag in table.items() if tag.formula}
    if len(texts) > MOST_CALCULATED:
        raise InputError(f"A pump can have {MOST_CALCULATED} calculated tags.", "Remove one.")
    formulas = {}
    for name, text in texts.items():
        try:
            formulas[name] = Formula(text, table)
        except InputError as error:
            raise InputError(error.cause, error.remedy, place=name) from None
    order = TopologicalSorter({name: formula.sources for name, formula in formulas.items()})
    try:
        return {name: formulas[name] for name in order.static_order() if name in formulas}
    except CycleError as error:
        cause = f"{error.args[1][0]} would be calculated from itself."
        raise InputError(cause, "Change its formula.") from None


def with_sources(tags: Collection[str], table: TagTable) -> set[str]:
    """These tags, and all that they are calculated from."""
    needed = set(tags)
    if not any(table[tag].formula for tag in needed if tag in table):
        return needed
    for name, formula in reversed(formulas_of(table).items()):
        needed |= set(formula.sources if name in needed else ())
    return needed


def with_calculated(
    readings: Readings, table: TagTable, only: Collection[str] | None = None
) -> Readings:
    """A tag whose source is absent is absent too."""
    if only is not None and not any(table[tag].formula for tag in only if tag in table):
        return readings
    values, units = dict(readings.values), dict(readings.units)
    for name, formula in formulas_of(table).items():
        values.pop(name, None)  # Exported readings may come back with a column of that name.
        if (only is None or name in only) and values.keys() >= set(formula.sources):
            values[name] = formula.values(values)
            units |= {name: table[name].unit} if table[name].unit else {}
    return replace(readings, values=values, units=units)


def as_learned(readings: Readings, learned: TagTable) -> Readings:
    """By the formulas that a model learned from: it would take a new formula for a fault."""
    return (
        with_calculated(readings, learned) if redefined(readings.tag_table, learned) else readings
    )


def redefined(table: TagTable, learned: TagTable) -> set[str]:
    """The calculated tags that now differ from those that a model learned from."""
    calculated = [name for name, tag in learned.items() if tag.formula]
    changed = {n for n in calculated if n not in table or table[n].formula != learned[n].formula}
    return {n for n in calculated if changed and changed & with_sources([n], learned)}
