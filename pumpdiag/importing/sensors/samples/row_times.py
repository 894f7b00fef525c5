"""The time of each row, from however many columns hold it."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pumpdiag.importing.sensors.layout.plan import FRACTIONS, TimeColumns
from pumpdiag.importing.tables.cells import Batch
from pumpdiag.importing.times.stamps import NO_CLOCK, Stamps, read_stamps

SAME_DAY = -1
"""In place of a packed date, where the date is written only on a day's first row."""


def read_time(batch: Batch, time: TimeColumns) -> Stamps:
    parts = {
        name: pc.utf8_trim_whitespace(batch.column(column.index).text())
        for name, column in time.parts.items()
    }
    date = batch.column(time.date.index).text()
    if "month" in parts:
        date = pc.binary_join_element_wise(date, parts["month"], parts.get("day", "1"), "-")
    stamps = read_stamps(date)
    if time.clock:
        cells = [batch.column(column.index).text() for column in time.clock]
        stamps = _at_clocks(stamps, date, pc.binary_join_element_wise(*cells, " "))
    elif "hour" in parts:
        cells = [parts.get(name, "0") for name in ("hour", "minute", "second")]
        stamps = _at_clocks(stamps, date, pc.binary_join_element_wise(*cells, ":"))
    for name in FRACTIONS.keys() & parts:
        pattern, unit = FRACTIONS[name]
        text = pc.replace_substring(parts[name], ",", ".")
        text = pc.if_else(pc.match_substring_regex(text, f"^{pattern}$"), text, "0")
        ticks = np.rint(text.cast(pa.float64()).to_numpy() * unit).astype(np.int64)
        stamps = replace(stamps, clocks=stamps.clocks + ticks)
    return stamps


def _at_clocks(stamps: Stamps, date: pa.Array, clock: pa.Array) -> Stamps:
    clocks = read_stamps(clock, clocks_only=True)
    dates = np.where(pc.binary_length(date).to_numpy() == 0, np.int32(SAME_DAY), stamps.dates)
    dates[clocks.clocks == NO_CLOCK] = 0  # An unreadable time of day is not midnight.
    return replace(stamps.at_clocks(clocks), dates=dates)
