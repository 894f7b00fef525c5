"""What the cells of one tag come to: numbers, states, or nothing usable."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.importing.sensors.samples.text_codes import Codebook
from pumpdiag.importing.sensors.tally import Tally
from pumpdiag.importing.sensors.units import converted
from pumpdiag.importing.vocabulary import means, plain

_OUT_OF_RANGE = (6999, 7999, 9999, 99999, 999999)
_SENTINELS = (-999, -999.9, -9999.9, -32768, *_OUT_OF_RANGE, *np.negative(_OUT_OF_RANGE))
_LARGEST_CLASS = 20
_HUGE = 1e30


def read_states(
    tag: str,
    values: Floats,
    codes: NDArray[np.uint16],
    texts: Mapping[str, int],
    codebook: Codebook,
    tally: Tally,
) -> bool:
    """Turns states into 1 and 0, in place. False where the column is text and no tag."""
    numbers = values[~np.isnan(values)]
    states = {t: float(means(t, "cells.on")) for t in texts if means(t, "cells.on", "cells.off")}
    unknown = sum(texts[text] for text in texts.keys() - states if not is_bad_state(text))
    # `Off` among a tag's measurements is a bad state, but among ones and zeros it is a zero.
    if states and sum(texts[text] for text in states) >= unknown and np.isin(numbers, (0, 1)).all():
        by_code = np.array([states.get(text, np.nan) for text in codebook.texts])
        values[codes > 0] = by_code[codes[codes > 0]]
        tally.add("state_tags", tag)
    elif unknown and not len(numbers):
        tally.add("text_columns", tag)
        return False
    else:
        states = {}
        values[codes > 0] = np.nan
    for text, count in texts.items():
        if means(text, "cells.cut_short"):
            tally.add("export_cut_short", f"it ends with `{text}`")
        elif text not in states:
            tally.add("bad_states", f"`{text}`", count)
    return True


def is_bad_state(text: str) -> bool:
    return means(text, "cells.bad") or not plain(text) or text.startswith(("[-", "#"))


def is_label(tag: str, values: Floats) -> bool:
    """A model that saw `anomaly` would learn the answer. A `Target` of 1480 is a set point."""
    if not means(tag, "columns.label", "columns.fixed") and plain(tag) != "status":
        return means(tag, "columns.derived")
    distinct = np.unique(values[~np.isnan(values)])
    if means(tag, "columns.label"):
        return bool(np.isin(distinct, range(-1, _LARGEST_CLASS + 1)).all())
    return len(distinct) < 2 if plain(tag) != "status" else bool((distinct >= 2**16).any())


def blank_sentinels(tag: str, values: Floats, tally: Tally) -> None:
    low, high = (each.reduce(values, initial=0) for each in (np.fmin, np.fmax))
    for sentinel in (each for each in np.array(_SENTINELS, values.dtype) if low <= each <= high):
        exact = values == sentinel
        # A counter or a large flow passes through such a number honestly.
        if exact.any() and (np.abs(values / sentinel - 1) < 0.02).sum() < 3 * exact.sum():
            values[exact] = np.nan
            tally.add("sentinels", tag, exact.sum())
    if max(high, -low) >= _HUGE:
        huge = np.abs(values) >= _HUGE
        values[huge] = np.nan
        tally.add("sentinels", tag, huge.sum())


def unify_units(
    tag: str, values: Floats, units: NDArray[np.uint16] | None, codebook: Codebook, tally: Tally
) -> str:
    """Brings cells such as `950 W` and `1.2 kW` to the commonest unit, in place, and returns it."""
    counts = {} if units is None else codebook.counts(units)
    common = max(counts, key=lambda unit: counts[unit], default="")
    for unit in counts.keys() - {common}:
        rows = units == codebook.texts.index(unit)
        values[rows] = converted(tag, values[rows], unit, common, tally)
    return common
