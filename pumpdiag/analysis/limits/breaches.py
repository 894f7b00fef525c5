"""Finding where a pump stayed past a limit. Each sample is judged from the past alone."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from math import ceil

import numpy as np

from pumpdiag.analysis.spans import Mask, latest, moment, row_at, runs_of
from pumpdiag.analysis.symptoms import signs_of
from pumpdiag.domain.inputs.readings import Floats, Readings, Times
from pumpdiag.domain.records.alarms import Alarm, Breach, Driver
from pumpdiag.domain.records.history import UNKNOWN
from pumpdiag.domain.records.tags import Tag
from pumpdiag.domain.results.limit_check import SEVERAL_EXCURSIONS, LimitCheck, LimitsInForce

# How much running it takes, and the fewest samples.
_TO_ALERT = timedelta(hours=1), 3
_TO_TRIP = timedelta(minutes=10), 2
_TO_CLEAR = timedelta(hours=3), 3
_STAYING_SHARE = 0.75
_CLEARING_MARGIN = 0.03
"""Or a reading that hovers at its limit would raise one alarm after another."""
_START_UP = np.timedelta64(5, "m")
_SLOW = timedelta(hours=12)
"""Readings this far apart are taken by hand or are long averages, so one of them is enough."""
_USUAL_SPAN = np.timedelta64(30, "D")
_MOVED = 4.0
"""Spreads from its usual level."""
_NO_FLOW = 0.05
_MAY_HAVE_A_LOW_LIMIT = ("flow", "level", "pressure", "speed")
_SETTLING = {
    "bearing_temperature": timedelta(hours=2),
    "winding_temperature": timedelta(hours=2),
    "flow": timedelta(minutes=15),
    "speed": timedelta(minutes=15),
}
"""What is judged at rest, and how long it may take to cool or to drain back after a stop."""
_REVERSED = -2, -0.05
"""Shares of the usual flow or speed. Less is a stand-in such as -9999, and more a zero offset."""


def check_limits(
    readings: Readings,
    running: Mask,
    limits: Mapping[str, LimitsInForce],
    earlier: LimitCheck | None = None,
) -> LimitCheck:
    """With `earlier`, the readings need only run from its `until`."""
    earlier = earlier or LimitCheck(until=datetime.min, limits=dict(limits))
    if not len(readings.times):
        return earlier
    table, judged = readings.tag_table, _past_start_up(readings.times, running)
    judged[: row_at(readings.times, earlier.until + timedelta(microseconds=1))] = False
    symptoms = [name for name, tag in table.items() if signs_of(tag)]
    usual, tails, excursions = dict(earlier.usual), dict(earlier.tails), dict(earlier.excursions)
    speeds = [name for name, tag in table.items() if tag.quantity == "speed"]
    for name in {*limits, *symptoms, *speeds}.intersection(readings.values) - usual.keys():
        usual |= _usual(name, _Samples.of(name, readings, running, judged, None))
    until = max(earlier.until, moment(readings.times[-1]))
    alarms, past, no_flow = [alarm for alarm in earlier.alarms if not alarm.active], [], []
    for name in sorted(usual):
        tag = table.get(name) or Tag(name=name)
        if name not in limits and tag.quantity != "flow":
            continue
        samples = _Samples.of(name, readings, running, judged, tails.get(name))
        tails[name] = samples.tail
        if tag.quantity == "flow" and _has_no_flow(samples, *usual[name]):
            no_flow.append(name)
        if name in limits:
            scan = _Scan(tag, limits[name], samples, usual[name][0], until)
            standing = (a for a in earlier.alarms if a.active and a.breaches[0].tag == name)
            before = next(standing, None)
            for breach, clearest in scan.breaches(before.breaches[0] if before else None):
                moved = _moved(readings, judged, clearest, {t: usual.get(t) for t in symptoms})
                kept = before.drivers[1:] if before and clearest is None else moved
                alarms.append(_alarm(breach, usual[name][1], kept))
            past += scan.latest()
            excursions[name] = (*excursions.get(name, ()), *scan.excursions())[-SEVERAL_EXCURSIONS:]
    check = earlier.replace(
        until=until,
        usual=usual,
        alarms=tuple(sorted(alarms, key=lambda alarm: alarm.start)),
        latest=tuple(past),
        no_flow=tuple(no_flow),
        tails=tails,
        excursions=excursions,
    )
    return _with_rest_judged(check, readings, running, earlier.until)


def _with_rest_judged(
    check: LimitCheck, readings: Readings, running: Mask, judged_until: datetime
) -> LimitCheck:
    ran = readings.times[len(running) - 1 - running[::-1].argmax()]
    stop = max(check.ran_until, moment(ran) if running.any() else datetime.min)
    old_tails = check.rest_tails if stop <= judged_until else {}
    found, tails = {}, {}
    for name, tag in readings.tag_table.items() if stop < check.until else ():
        is_own = tag.role != "ignored" and len(tag.pumps) < 2 and "header" not in tag.places
        if tag.quantity not in _SETTLING or not is_own or name in readings.slow:
            continue
        since = max(stop + _SETTLING[tag.quantity], judged_until, datetime(1900, 1, 1))
        resting = readings.times > np.datetime64(since)
        samples = _Samples.of(name, readings, running, resting, old_tails.get(name))
        tails[name], usual = samples.tail, check.usual.get(name, (0, 0))[0]
        if tag.quantity in ("flow", "speed"):
            lowest, highest = (share * usual for share in _REVERSED)
            flags = (samples.values > lowest) & (samples.values < highest)
        elif name in check.limits:
            flags = _Scan(tag, check.limits[name], samples, usual, check.until).past_first_limit
        else:
            continue
        if samples.staying(flags, _TO_ALERT)[-1:].any():
            found[name] = float(samples.values[-1])
    return check.replace(at_rest=found, rest_tails=tails)


@dataclass(frozen=True)
class _Samples:
    """A tag's good readings while the pump ran."""

    times: Times
    values: Floats
    first_new: int
    step: timedelta | None
    """None for a slow tag."""

    @classmethod
    def of(
        cls,
        tag: str,
        readings: Readings,
        running: Mask,
        judged: Mask,
        tail: tuple[Times, Floats] | None,
    ) -> "_Samples":
        times, column = readings.times, np.full(len(judged), np.nan, np.float32)
        if tag in readings.values:
            times, column = readings.as_read(tag)
        old_times, old_values = tail or (times[:0], column[:0])
        present, sampling = np.isfinite(column), readings.sampling
        held = sampling.holds.get(tag, timedelta())
        slow = tag in readings.slow or present.mean() < 0.1 or max(sampling.step, held / 2) >= _SLOW
        if tag in readings.slow:  # Beyond the other readings, the pump is taken to have run.
            rows = readings.times.searchsorted(times, "right") - 1
            judged = running[rows] | (rows < 0) | (times > readings.times[-1])
            judged[: times.searchsorted(old_times[-1], "right") if len(old_times) else 0] = False
        present &= judged
        return cls(
            np.concatenate([old_times, times[present]]),
            np.concatenate([old_values, column[present]]),
            len(old_times),
            None if slow else sampling.step,
        )

    def count(self, length: timedelta, fewest: int) -> int:
        return max(fewest, ceil(length / self.step)) if self.step else 1

    @property
    def tail(self) -> tuple[Times, Floats]:
        count = self.count(*_TO_CLEAR)
        return self.times[-count:].copy(), self.values[-count:].copy()

    def staying(self, flags: Mask, rule: tuple[timedelta, int]) -> Mask:
        """The flagged samples that end a stretch in which most were flagged."""
        count = self.count(*rule)
        sums = np.cumsum(flags, dtype=np.int32)
        sums[count:] -= sums[:-count].copy()
        return flags & (sums >= _STAYING_SHARE * count)


@dataclass(frozen=True)
class _Scan:
    tag: Tag
    limits: LimitsInForce
    samples: _Samples
    usual: float
    until: datetime

    @cached_property
    def _sign(self) -> int:
        """-1 for a low limit: a trip under its alert, or one limit under a usual flow or such."""
        alert, trip = self.limits.alert, self.limits.trip
        if alert and trip and alert.value != trip.value:
            return -1 if trip.value < alert.value else 1
        may_fall = (self.tag.quantity or "").endswith(_MAY_HAVE_A_LOW_LIMIT)
        return -1 if may_fall and self._first_limit < self.usual else 1

    @property
    def _first_limit(self) -> float:
        first = self.limits.alert or self.limits.trip
        assert first
        return first.value

    @property
    def past_first_limit(self) -> Mask:
        return self._past(self._first_limit)

    def _past(self, limit: float) -> Mask:
        values = self.samples.values
        return values > np.float32(limit) if self._sign > 0 else values < np.float32(limit)

    def breaches(self, standing: Breach | None) -> Iterator[tuple[Breach, datetime | None]]:
        """Each with the time at which it shows best, or None if that was in earlier readings."""
        samples, first_limit, new = self.samples, self._first_limit, self.samples.first_new
        past = self.past_first_limit
        raising = samples.staying(past, _TO_ALERT)
        if self.limits.trip:
            raising |= samples.staying(self._past(self.limits.trip.value), _TO_TRIP)
        near = self._past(first_limit - self._sign * _CLEARING_MARGIN * abs(first_limit))
        clearing = samples.staying(~near if samples.step else ~past, _TO_CLEAR)
        raising[:new] = clearing[:new] = False
        if standing:
            raising[new - 1] = True
        for first, after in runs_of(latest(raising) > latest(clearing)):
            before = standing if first < new else None
            start = before.start if before else moment(samples.times[first])
            since = 0 if before else first
            rows = since + np.flatnonzero(past[since:after])
            active = bool(after == len(past))
            if before and not (len(rows) and rows[-1] >= new):
                end = self.until if active else moment(samples.times[rows[-1] if len(rows) else 0])
                yield before.replace(end=max(start, end), active=active), None
                continue
            if active:
                rows = rows[-samples.count(*_TO_TRIP) :]
            by_size = rows[np.argsort(self._sign * samples.values[rows])]
            clearest = by_size[len(rows) // 2 if active else int(0.9 * (len(rows) - 1))]
            end = self.until if active else moment(samples.times[rows[-1]])
            breach = self._breach(start, max(start, end), float(samples.values[clearest]))
            yield breach.replace(active=active), moment(samples.times[clearest])

    def latest(self) -> list[Breach]:
        if not self.past_first_limit[-1:].any():
            return []
        return [self._breach_at(-1)]

    def excursions(self) -> list[Breach]:
        if not self.limits.trip:
            return []
        firsts = runs_of(self._past(self.limits.trip.value))[:, 0]
        firsts = firsts[firsts >= self.samples.first_new]
        return [self._breach_at(row) for row in firsts[-SEVERAL_EXCURSIONS:]]

    def _breach_at(self, row: int) -> Breach:
        time = moment(self.samples.times[row])
        return self._breach(time, time, float(self.samples.values[row]))

    def _breach(self, start: datetime, end: datetime, reading: float) -> Breach:
        alert, trip, zones = self.limits.alert, self.limits.trip, self.limits.zones
        tripped = trip is not None and self._sign * (reading - trip.value) > 0
        limit = trip if tripped else alert or trip
        assert limit
        return Breach(
            start=start,
            end=end,
            tag=self.tag.name,
            level="trip" if limit is trip else "alert",
            limit=limit.value,
            basis=limit.basis,
            reading=reading,
            usual=self.usual,
            low=self._sign < 0,
            zone="ABCD"[np.searchsorted(zones, reading)] if zones else "",
        )


def _past_start_up(times: Times, running: Mask) -> Mask:
    """A run that is over before the start-up would be is judged whole, or it never would be."""
    judged, runs = running.copy(), runs_of(running)
    runs = runs[runs[:, 0] > 0]
    settled = times.searchsorted(times[runs[:, 0]] + _START_UP)
    for (first, after), row in zip(runs.tolist(), settled.tolist(), strict=True):
        if row < after:
            judged[first:row] = False
    return judged


def _usual(tag: str, samples: _Samples) -> dict[str, tuple[float, float]]:
    times, values = samples.times, samples.values
    if not len(times):
        return {}
    count = min(int(times.searchsorted(times[0] + _USUAL_SPAN)), (len(times) + 1) // 2)
    low, median, high = np.quantile(values[: count : 1 + count // 5000], [0.16, 0.5, 0.84])
    return {tag: (float(median), float(max((high - low) / 2, 0.01 * abs(median))) or 1.0)}


def _has_no_flow(samples: _Samples, usual: float, spread: float) -> bool:
    last = samples.values[-2:]
    return usual > spread and len(last) == 2 and bool((last < _NO_FLOW * usual).all())


def _moved(
    readings: Readings,
    judged: Mask,
    time: datetime | None,
    usual: Mapping[str, tuple[float, float] | None],
) -> tuple[Driver, ...]:
    """The symptoms that were far from usual at that time, which tell one fault from another."""
    after = min(row_at(readings.times, time) + 1, len(judged)) if time else 0
    rows = np.arange(max(after - 3, 0), after)
    rows, drivers = rows[judged[rows]], []
    for tag, levels in usual.items():
        values = readings.values[tag][rows] if tag in readings.values else np.zeros(0)
        if levels and len(values := values[np.isfinite(values)]):
            actual = float(np.median(values))
            if abs(departure := (actual - levels[0]) / levels[1]) >= _MOVED:
                drivers.append(
                    Driver(tag=tag, actual=actual, expected=levels[0], departure=departure)
                )
    return tuple(sorted(drivers, key=lambda driver: -abs(driver.departure)))


def _alarm(breach: Breach, spread: float, moved: tuple[Driver, ...]) -> Alarm:
    # A pump that was past its limit from the first day has no healthy level to be compared with.
    expected = (max if breach.low else min)(breach.usual, breach.limit)
    departure = (breach.reading - expected) / spread
    own = Driver(tag=breach.tag, actual=breach.reading, expected=expected, departure=departure)
    return Alarm(
        start=breach.start,
        end=breach.end,
        active=breach.active,
        mode=UNKNOWN,
        confidence=1.0,
        drivers=(own, *(driver for driver in moved if driver.tag != breach.tag)),
        breaches=(breach,),
        limits_only=True,
    )
