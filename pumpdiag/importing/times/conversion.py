"""Cells to times in the plant's clock. The laptop's locale and zone play no part."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.readings import Times
from pumpdiag.importing.times.order import DateOrder, changes, days_of, decide_order, unswapped
from pumpdiag.importing.times.stamps import NO_CLOCK, NO_OFFSET, Stamps, read_stamps

_FIRST_DAY, _LAST_DAY = np.datetime64("1700-01-01"), np.datetime64("2250-01-01")


@dataclass(frozen=True)
class ParsedTimes:
    times: Times
    """NaT where the cell holds no date."""
    date_only: NDArray[np.bool_]
    swapped: NDArray[np.bool_]
    """Where a spreadsheet had swapped day and month."""


def stamps_of(cells: Sequence[str], clock_cells: Sequence[str] | None = None) -> Stamps:
    stamps = read_stamps(pa.array(cells, pa.string()))
    if clock_cells is None:
        return stamps
    return stamps.at_clocks(read_stamps(pa.array(clock_cells, pa.string()), clocks_only=True))


def parse_times(
    columns: Sequence[Stamps],
    chosen: DateOrder | None = None,
    remembered: DateOrder | None = None,
    zone: str | None = None,
) -> tuple[list[ParsedTimes], DateOrder | None]:
    """Columns of events that share one date order, and that order. Errors name no file."""
    dates = np.concatenate([stamps.dates for stamps in columns])
    order = decide_order(dates, chosen, remembered)
    return [_parsed(stamps, order, zone_named(zone)) for stamps in columns], order


def _parsed(stamps: Stamps, order: DateOrder | None, zone: ZoneInfo | None) -> ParsedTimes:
    repaired = unswapped(stamps.dates, order)
    dates = stamps.dates if repaired is None else repaired
    times = times_of(replace(stamps, dates=dates), order, zone)
    return ParsedTimes(times, (stamps.clocks == NO_CLOCK) & ~np.isnat(times), dates != stamps.dates)


def zone_named(name: str | None) -> ZoneInfo | None:
    try:
        return ZoneInfo(name) if name else None
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        remedy = "Give a name such as Europe/Berlin or UTC."
        raise InputError(f"`{name}` is not a time zone.", remedy, setting="time_zone") from error


def times_of(stamps: Stamps, order: DateOrder | None, zone: ZoneInfo | None) -> Times:
    """Times with an offset move to `zone`. With no zone they stay as written."""
    starts = changes(stamps.dates)
    days = days_of(stamps.dates[starts], order)
    # Nanoseconds reach only so far. A date at either end is still seen to be a stray.
    midnights = np.clip(days, _FIRST_DAY, _LAST_DAY).astype("datetime64[ns]")
    times = np.repeat(midnights, np.diff(starts, append=len(stamps.dates)))
    times += np.maximum(stamps.clocks, 0).view("timedelta64[ns]")
    if stamps.offsets is not None:
        known = stamps.offsets != NO_OFFSET
        times[known] = _in_plant_clock(times[known], stamps.offsets[known], zone)
    return times


def _in_plant_clock(written: Times, offsets: NDArray[np.int16], zone: ZoneInfo | None) -> Times:
    if zone is None and (not len(offsets) or np.ptp(offsets) <= 60):
        return written
    universal = written - offsets.astype("timedelta64[m]")
    if zone is None:  # More than summer time: several zones are mixed, so the commonest is taken.
        distinct, counts = np.unique(offsets, return_counts=True)
        return universal + np.timedelta64(int(distinct[counts.argmax()]), "m")
    return pd.DatetimeIndex(universal, tz="UTC").tz_convert(zone).tz_localize(None).to_numpy()
