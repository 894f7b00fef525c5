"""An alarm's run-up, and those of earlier failures of its mode, lined up at their alarms."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.prepared import STATISTICS
from pumpdiag.domain.records.alarms import Alarm, Driver
from pumpdiag.domain.records.tags import Tag
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.plant.counterparts import conversion_between, counterpart

MOST_EARLIER = 6


@dataclass(frozen=True)
class RunUp:
    pump: str
    end: datetime
    after_alarm: Floats
    """Seconds from the alarm to the end of each window."""
    values: Floats
    """The tag's departure from its expected value or, for unsteadiness, its standard deviation."""


def run_up(
    results: PumpResults, driver: Driver, raised: datetime, end: datetime, before: timedelta
) -> RunUp | None:
    diagnosis = results.diagnosis
    if not diagnosis or driver.tag not in diagnosis.windows.tags:
        return None
    windows = diagnosis.windows
    starts = pd.DatetimeIndex(windows.starts)
    ends = starts + windows.length
    # The window that holds the stop would show the collapse, and not what led to it.
    rows = np.flatnonzero((ends >= raised - before) & (starts < end))
    judged = diagnosis.timeline["state"].reindex(starts[rows]).fillna("").to_numpy() != ""
    statistics = windows.statistics[rows, windows.tags.index(driver.tag)]
    if driver.aspect == "unsteadiness":
        values = statistics[:, STATISTICS.index("std")]
    elif driver.tag in diagnosis.expected:
        expected = diagnosis.expected[driver.tag].reindex(starts[rows]).to_numpy()
        values = statistics[:, STATISTICS.index("mean")] - expected
    else:
        return None
    values = np.where(judged & (ends[rows] <= end + windows.length / 2), values, np.nan)
    if not np.isfinite(values).any():
        return None
    return RunUp(results.name, end, (ends[rows] - raised).total_seconds().to_numpy(), values)


def earlier_run_ups(
    alarm: Alarm, driver: Driver, pumps: Iterable[PumpResults], before: timedelta
) -> list[RunUp]:
    """The pump's own, which comes first in `pumps`, and then its sisters'; newest first."""
    found, tag = [], None
    for pump in pumps:
        tag = tag or pump.tag_table.get(driver.tag, Tag(name=driver.tag))
        theirs = pump.tag_table.get(tag.name) or counterpart(tag, pump.tag_table)
        if not (theirs and (conversion := conversion_between(theirs, tag, True))):
            continue
        own = driver.replace(tag=theirs.name)
        # An outage begins when the pump stopped, however late its failure was logged.
        for failure in reversed(pump.health.outages if pump.health else ()):
            if (
                failure.kind == "logged"
                and failure.mode == alarm.mode
                and failure.start < alarm.start
            ):
                raised = _raised_before(pump, failure.start, alarm.mode, before)
                if earlier := run_up(pump, own, raised, failure.start, before):
                    found.append(replace(earlier, values=earlier.values * conversion[0]))
        if len(found) >= MOST_EARLIER:
            break  # Each further sister would have to be loaded.
    return found[:MOST_EARLIER]


def _raised_before(pump: PumpResults, failure: datetime, mode: str, usual: timedelta) -> datetime:
    """When the failure's alarm was raised or, if it had none, when one typically is."""
    if pump.diagnosis:
        lapse = 2 * pump.diagnosis.windows.length
        standing = (a for a in pump.diagnosis.alarms if a.start <= failure <= a.end + lapse)
        if alarm := next(standing, None):
            return alarm.start
    return failure - (pump.learned.training.run_ups.get(mode, usual) if pump.learned else usual)
