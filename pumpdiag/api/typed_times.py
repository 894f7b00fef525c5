"""A date or time that someone types, in any spelling that a file may use."""

import re
from datetime import datetime, time
from typing import get_args

from pumpdiag.domain.errors import InputError
from pumpdiag.importing.times.conversion import times_of
from pumpdiag.importing.times.order import DateOrder, decide_order
from pumpdiag.importing.times.stamps import NO_CLOCK, read_stamps
from pumpdiag.system.regional_format import regional_date_order

_YEARS = range(1900, 2201)
# In a file this would count days or seconds. Typed, it is a mistake, such as a year alone.
_COUNT = re.compile(r"(?!(19|20)\d{6}(\d{4}|\d{6})?$)\d+([.,]\d+)?")


def read_time(typed: str, time_of_day: time = time.min) -> datetime:
    """A date alone gets `time_of_day`. The computer's regional format settles 03/04/2025."""
    text = " ".join(typed.split())
    usual = next((order for order in get_args(DateOrder) if order == regional_date_order()), None)
    stamps = read_stamps([text])
    try:
        order = decide_order(stamps.dates, remembered=usual)
    except InputError as error:
        remedy = "Name the month, or put the year first."
        raise InputError(error.cause, remedy) from None
    found = times_of(stamps, order)[0].astype("datetime64[us]").item()
    # 31/2/24 is a mistake, and not a day in 2031, unless the user writes the year first.
    is_mistake = order == "ymd" != usual or _COUNT.fullmatch(text)
    if found is None or found.year not in _YEARS or is_mistake:
        remedy = "Write it as 1 March 2025, or 2025-03-01 14:00."
        raise InputError(f"'{text}' is not a time or a date.", remedy)
    return datetime.combine(found, time_of_day) if stamps.clocks[0] == NO_CLOCK else found
