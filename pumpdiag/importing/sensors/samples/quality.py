"""Which samples a quality column condemns. Zero is good in some schemes and bad in others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.importing.sensors.samples.text_codes import Codebook, codes_in
from pumpdiag.importing.vocabulary import means, plain, section, terms

IGNORE = "ignore"
_ONLY_TEXT = "words"


@dataclass(frozen=True)
class Scheme:
    name: str
    good: Sequence[Sequence[float]]
    """Ranges of codes."""
    guessed: bool = False

    def condemns(self, grades: Floats, codebook: Codebook) -> NDArray[np.bool_]:
        """A blank grade condemns nothing."""
        codes = codes_in(grades)
        bad_texts = np.zeros(len(codebook.texts), bool)
        for code in np.flatnonzero(np.bincount(codes)):
            bad_texts[code] = code > 0 and not _is_good_text(codebook.texts[code])
        numbers = np.mod(grades, 256) if self.name == "opc_da" else grades
        good = np.isnan(grades)
        for low, high in self.good:
            good |= (numbers >= low) & (numbers <= high)
        return ~good | bad_texts[codes]


def scheme_named(name: str) -> Scheme:
    schemes: dict[str, list[list[float]]] = section("quality") | {_ONLY_TEXT: [], IGNORE: []}
    for known, good in schemes.items():
        if plain(known) == plain(name):
            return Scheme(known, good)
    remedy = "Choose a known one."
    raise InputError(
        f"`{name}` is not a quality scheme.", remedy, setting="quality", choices=list(schemes)
    )


def choose_scheme(header: str, counts: dict[float, int], remembered: str | None) -> Scheme:
    """From the column's name and how often each code occurs in it."""
    if not counts:
        return scheme_named(_ONLY_TEXT)
    if name := _plainly(plain(header), set(counts)):
        return scheme_named(name)
    if remembered and remembered != _ONLY_TEXT:
        return scheme_named(remembered)
    commonest = max(counts, key=lambda code: counts[code])
    if name := _probably(plain(header), set(counts), commonest):
        return scheme_named(name)
    return Scheme(f"{commonest:g} is good", [(commonest, commonest)], guessed=True)


def _plainly(header: str, codes: set[float]) -> str | None:
    if max(codes) >= 2**30:
        return "opc_ua"
    if "confidence" in header:
        return "phd"
    if "valid" in header or "isgood" in header:
        return "wincc"
    if "opc" not in header and any(512 <= code < 1024 or code < -1 for code in codes):
        return "ignition"
    if any(192 <= code % 256 <= 219 for code in codes if code > 0):
        return "opc_da"
    return None


def _probably(header: str, codes: set[float], commonest: float) -> str | None:
    if "opcquality" in header and codes != {0}:
        return "opc_da"
    if 128 in codes:
        return "profibus"
    if 100 in codes:
        return "phd"
    if "qc" in header or "flag" in header:
        return "zero_good" if 0 in codes or commonest != 1 else None
    if "status" in header and codes <= set(range(7)) and commonest in (0, 4):
        return "ip21"
    if commonest in (0, 133) and codes <= {0, 1, 16, 133}:
        return "aveva"
    return None


def _is_good_text(text: str) -> bool:
    if text.lower().startswith("0x"):  # OPC UA's codes, or OPC DA's.
        return text[2:].lower().lstrip("0") in ("", "c0")
    good = plain(text).startswith(terms("cells.good_quality"))
    return good or plain(text) in ("", "192", "yes", "normal") or means(text, "cells.alarmed")
