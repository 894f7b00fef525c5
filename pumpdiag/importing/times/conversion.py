"""Cells to times in the plant's clock. The laptop's locale and zone play no part."""

from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.readings import Times
from pumpdiag.importing.times.order import DateOrder, changes, days_of
from pumpdiag.importing.times.stamps import NO_OFFSET, Stamps

_FIRST_DAY, _LAST_DAY = np.datetime64("1700-01-01"), np.datetime64("2250-01-01")


def _zone_named(name: str | None) -> ZoneInfo | None:
    try:
        return ZoneInfo(name) if name else None
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        remedy = "Give a name such as Europe/Berlin or UTC."
        raise InputError(f"`{name}` is not a time zone.", remedy, setting="time_zone") from error


def times_of(stamps: Stamps, order: DateOrder | None, zone_name: str | None = None) -> Times:
    """Times with an offset move to the zone. With none they stay as written."""
    zone = _zone_named(zone_name)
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
