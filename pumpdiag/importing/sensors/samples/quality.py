"""Which samples a quality column condemns. Zero is good in some schemes and bad in others."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.importing.sensors.samples.text_codes import Codebook
from pumpdiag.importing.vocabulary import means, plain, section, terms

IGNORE = "ignore"
_ONLY_TEXT, _GOOD_WORD = "words", "good:"
Grade = float | str
Ranges = Sequence[Sequence[float]]


@dataclass(frozen=True)
class Scheme:
    """The fields are explained in export_words.toml."""

    name: str
    good: Ranges = ()
    bad: Ranges = ()
    signs: Ranges = ()

    def has(self, code: float, ranges: Ranges) -> bool:
        code = code % 256 if self.name == "opc_da" and 0 < code < 2**16 else code
        return any(low <= code <= high for low, high in ranges)

    def accepts(self, grade: Grade) -> bool:
        if isinstance(grade, float):
            return self.has(grade, self.good)
        good = plain(grade).startswith(terms("cells.good_quality"))
        named = self.name == _GOOD_WORD + grade
        return good or named or not plain(grade) or means(grade, "cells.sound")

    def condemns(self, column: str, cells: Floats, codebook: Codebook) -> NDArray[np.bool_]:
        grades, which = codebook.distinct(cells)
        if means(column, "columns.doubt"):
            bad = [each not in (0, "") and not means(str(each), "cells.off") for each in grades]
        else:
            bad = [not self.accepts(each) for each in grades]
        return np.array(bad, bool)[which] & (self.name != IGNORE)


def scheme_named(name: str) -> Scheme:
    """A list such as `0,192` names the good codes themselves, and `good:Dobra` a good word."""
    if name.startswith(_GOOD_WORD):
        return Scheme(name)
    if re.fullmatch(r"-?\d+(, ?-?\d+)*", name):
        return Scheme(name, [(float(code), float(code)) for code in name.split(",")])
    schemes: dict[str, dict[str, Ranges]] = section("quality") | {_ONLY_TEXT: {}, IGNORE: {}}
    for known, ranges in schemes.items():
        if plain(known) == plain(name):
            return Scheme(known, **ranges)
    cause, remedy = f"`{name}` is not a quality scheme.", "Choose one, or list the good codes."
    raise InputError(cause, remedy, setting="quality", choices=list(schemes))


def _of_words(heading: str, grades: Counter[Grade], remembered: str) -> Scheme:
    """A word that is not known counts as bad, unless that would cost most of the samples."""
    scheme = Scheme(remembered if remembered.startswith(_GOOD_WORD) else _ONLY_TEXT)
    refused = (str(word) for word, _ in grades.most_common() if not scheme.accepts(word))
    unknown = [w for w in refused if not plain(w).startswith(terms("cells.bad_quality"))]
    unknown = [word for word in unknown if len(word) > 1 and not means(word, "cells.bad")]
    if sum(grades[word] for word in unknown) <= grades.total() / 2:
        return scheme
    cause = f"It is not clear which word in `{heading}` means good: {', '.join(unknown[:6])}."
    choices = [*(_GOOD_WORD + word for word in unknown[:6]), _ONLY_TEXT, IGNORE]
    raise InputError(cause, "Choose one.", setting="quality", choices=choices)


def choose_scheme(heading: str, grades: Counter[Grade], remembered: str | None) -> Scheme:
    """Of the schemes that know these codes: by the heading, else as remembered, else by asking."""
    counts = {grade: count for grade, count in grades.items() if isinstance(grade, float)}
    if not counts:
        return _of_words(heading, grades, remembered or "")

    def share(scheme: Scheme, *ranges: Ranges) -> float:
        within = (code for code in counts if any(scheme.has(code, each) for each in ranges))
        return sum(counts[code] for code in within) / sum(counts.values())

    # A scheme need not know every code, or a single stray one would change the reading.
    known = {name: share(s := scheme_named(name), s.good, s.bad) for name in section("quality")}
    names, least = sorted(known, key=lambda name: -known[name]), max(*known.values(), 0.9) - 0.02
    fitting = [scheme_named(name) for name in names if known[name] >= least]
    headed = [each for each in fitting if means(heading, f"quality_named.{each.name}")]
    for scheme in [*headed, scheme_named(remembered or _ONLY_TEXT)]:
        if scheme in fitting or (not scheme.bad and share(scheme, scheme.good)):
            return scheme
    rivals = [each for each in fitting if share(each, each.signs or each.good)]
    # One that keeps next to nothing is no rival, unless only it knows some of the codes.
    bar = max((known[each.name] for each in rivals if share(each, each.good) > 0.05), default=0)
    rivals = [each for each in rivals if share(each, each.good) > 0.05 or known[each.name] > bar]
    for scheme in rivals:
        if means(heading, f"quality_usual.{scheme.name}") and share(scheme, scheme.good) >= 0.8:
            return scheme
    shared = [code for code in counts if all(s.has(code, [*s.good, *s.bad]) for s in rivals)]
    readings = {tuple(map(scheme.accepts, shared)): scheme for scheme in reversed(rivals)}
    codes = sorted(counts, key=lambda code: -counts[code])[:6]
    options = [*readings.values()] or [scheme_named(f"{code:.0f}") for code in codes[:3]]
    if len(readings) == 1 or (len(counts) == 1 and not fitting):
        return options[0]
    options.sort(key=lambda scheme: -share(scheme, scheme.good))
    listed = ", ".join(f"{code:.0f} ({counts[code]:,})" for code in codes)
    kept = "; ".join(f"`{each.name}` keeps {share(each, each.good):.0%}" for each in options)
    cause = f"It is not clear which codes in `{heading}` are good: {listed}. {kept}."
    remedy = "Choose the quality scheme, or list the good codes."
    raise InputError(cause, remedy, setting="quality", choices=[*(s.name for s in options), IGNORE])
