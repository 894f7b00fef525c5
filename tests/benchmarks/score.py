"""Score alarms on a simulated plant's future against its truth.

A failure is *warned* when an alarm that began during its degradation stands 24 h before it, and
*named* when that alarm has its mode. Lead time runs from the start of that alarm. Breaks of up to
12 running hours are bridged; stopped time is no break. An alarm is *false* when it starts outside
every degradation and repair, or outlasts the repair by over a day. A long one counts once per
started week, so staying in alarm does not pay.
"""

import math
from typing import NamedTuple

import pandas as pd

DAY = pd.Timedelta("1D")
BRIDGE = pd.Timedelta("12h")


class Span(NamedTuple):
    start: pd.Timestamp
    end: pd.Timestamp
    mode: str


class Score(NamedTuple):
    failures: pd.DataFrame
    """A row each: its `mode`, what it was `called` (None if missed), and the `lead` in days."""
    true_alarms: int
    false_alarms: int


def running_time(start, end, stops):
    stopped = stops["End"].clip(start, end) - stops["Start"].clip(start, end)
    return end - start - stopped.sum() if end > start else pd.Timedelta(0)


def standing(alarms, moment, stops):
    """The alarm in force at `moment`, extended back over its unbroken run, or None."""
    chain = None
    for alarm in sorted((a for a in alarms if a.start <= moment), reverse=True):
        if running_time(alarm.end, chain.start if chain else moment, stops) > BRIDGE:
            break
        if chain and alarm.mode != chain.mode:
            break
        chain = alarm
    return chain


def score(alarms, truth, stops):
    """`truth` and `stops` are as `plant.simulate` gives them."""
    alarms = [Span(pd.Timestamp(a.start), pd.Timestamp(a.end), a.mode) for a in alarms]
    rows, explained = [], set()
    for mode, fails, back, shows in truth.itertuples(index=False):
        mine = [a for a in alarms if shows <= a.start <= back]
        explained.update(a for a in mine if a.end <= back + DAY)
        alarm = standing(mine, fails - DAY, stops)
        rows.append((mode, alarm and alarm.mode, (fails - alarm.start) / DAY if alarm else None))
    false = [a for a in alarms if a not in explained]
    weeks = sum(max(1, math.ceil((a.end - a.start) / (7 * DAY))) for a in false)
    return Score(pd.DataFrame(rows, columns=["mode", "called", "lead"]), len(explained), weeks)
