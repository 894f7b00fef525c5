"""What the cells of one tag come to: numbers, states, or nothing usable."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.importing.sensors.samples.numbers import Numbers
from pumpdiag.importing.sensors.samples.text_codes import Codebook
from pumpdiag.importing.sensors.tally import Tally
from pumpdiag.importing.sensors.units import factor
from pumpdiag.importing.vocabulary import means, plain

_SENTINELS = (-999, -999.9, -7999, -9999, -9999.9, -32768, 99999, -99999, 999999, -999999)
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
    states = {
        text: float(means(text, "cells.on"))
        for text in texts
        if means(text, "cells.on", "cells.off")
    }
    unknown = sum(
        count for text, count in texts.items() if text not in states and not is_bad_state(text)
    )
    # `Off` among a tag's measurements is a bad state, but among ones and zeros it is a zero.
    if states and sum(texts[text] for text in states) >= unknown and np.isin(numbers, (0, 1)).all():
        values[codes > 0] = np.array([states.get(text, np.nan) for text in codebook.texts])[
            codes[codes > 0]
        ]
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
    if means(tag, "columns.label"):
        return bool(np.isin(values[~np.isnan(values)], range(-1, _LARGEST_CLASS + 1)).all())
    return means(tag, "columns.derived")


def blank_sentinels(tag: str, values: Floats, tally: Tally) -> None:
    large = np.flatnonzero((values < -950) | (values > 95_000))
    if not len(large):
        return
    for sentinel in _SENTINELS:
        # A counter or a large flow passes through such a number honestly.
        near = np.abs(values[large] - sentinel) < 0.02 * abs(sentinel)
        exact = values[large] == sentinel
        if near.sum() < 3 * exact.sum():
            values[large[exact]] = np.nan
            tally.add("sentinels", tag, exact.sum())
    huge = large[np.abs(values[large]) >= _HUGE]
    values[huge] = np.nan
    tally.add("sentinels", tag, len(huge))


def unify_units(tag: str, numbers: Numbers, codebook: Codebook, tally: Tally) -> str:
    """Brings cells such as `950 W` and `1.2 kW` to the commonest unit, in place, and returns it."""
    counts = {} if numbers.units is None else codebook.counts(numbers.units)
    common = max(counts, key=lambda unit: counts[unit], default="")
    for unit in counts.keys() - {common}:
        scale = factor(unit, common)
        numbers.values[numbers.units == codebook.texts.index(unit)] *= (
            np.nan if scale is None else scale
        )
        tally.add("mixed_units", tag, counts[unit] * (scale is None))
    return common
