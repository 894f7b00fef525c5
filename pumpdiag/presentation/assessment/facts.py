"""The facts about a pump at one moment, from which its assessment is drawn."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np

from pumpdiag.domain.findings import Finding
from pumpdiag.domain.learning.instruments import InstrumentFault
from pumpdiag.domain.records.alarms import Alarm, Breach, Driver
from pumpdiag.domain.records.history import LOG_DELAY, Failure
from pumpdiag.domain.records.tags import label_of
from pumpdiag.domain.results.diagnosis import Diagnosis
from pumpdiag.domain.results.health import HEALTH_STATES, Outage
from pumpdiag.domain.results.limit_check import SEVERAL_EXCURSIONS, LimitCheck
from pumpdiag.domain.results.pump import Learned, PumpResults
from pumpdiag.presentation.formats import format_date, format_roughly, listed

FRESH_FOR = timedelta(days=7)
"""A weekly export stays fresh until the next one. A fault can develop unseen in a longer time."""
_NEAR_ALARM = 0.75
"""A score, of which 1 raises an alarm."""
_MANY_SPIKES = 4
"""In a day."""


def age_words(age: timedelta) -> str:
    return f"is {format_roughly(max(age, timedelta(0)))} old"


def age_clause(data_end: datetime, today: datetime) -> str:
    return f"; the data ends on {format_date(data_end)} and {age_words(today - data_end)}"


@dataclass(frozen=True)
class PumpFacts:
    results: PumpResults
    learned: Learned
    diagnosis: Diagnosis
    today: datetime
    """The moment from which the data's age is judged."""
    until: datetime
    """Data after this is left out: the report's end, or else the last sample."""

    @cached_property
    def data_end(self) -> datetime:
        """The last diagnosed sample up to `until`."""
        end = min(self.until, self.diagnosis.period.end)
        if end < self.diagnosis.period.end and self.results.trace and self._sample >= 0:
            return self.results.trace.times[self._sample].astype("datetime64[us]").item()
        return end

    @property
    def age(self) -> timedelta:
        return max(self.today - self.data_end, timedelta(0))

    @property
    def stale(self) -> bool:
        return self.age > FRESH_FOR + self.learned.prepared.sampling.step

    @property
    def undiagnosed(self) -> bool:
        """Newer data was imported, and the model has not been applied to it."""
        period = self.results.period
        newest = min(period.end, self.until) if period else self.data_end
        return newest > self.diagnosis.period.end + self._slack

    @property
    def no_better_than_chance(self) -> bool:
        return self.learned.training.track_record.verdict == "no_better_than_chance"

    @property
    def state(self) -> str | None:
        """The health state at the last sample."""
        health = self.results.health
        if health is None or not 0 <= self._sample < len(health.states):
            return None
        return HEALTH_STATES[health.states[self._sample]]

    @property
    def outages(self) -> tuple[Outage, ...]:
        return self.results.health.outages if self.results.health else ()

    @cached_property
    def outage(self) -> Outage | None:
        """The outage or stop that the pump is in."""
        begun = [outage for outage in self.outages if outage.start <= self.data_end]
        standing = [o for o in begun if o.end > self.data_end or o.end_source == "ongoing"]
        if not standing and self.results.health:
            return self.results.health.stop_at(self.data_end)
        return min(standing, key=lambda outage: outage.kind == "stop", default=None)

    @cached_property
    def alarm(self) -> Alarm | None:
        """The alarm that stands, dismissed or not."""
        standing = (a for a in reversed(self._raised) if a.active or a.end > self.data_end)
        alarm = next(standing, None)
        if alarm and (left := alarm.time_to_failure) and left.as_of > self.until + self._slack:
            return alarm.replace(time_to_failure=None)  # It was worked out from later data.
        return alarm

    @property
    def watch(self) -> Alarm | None:
        begun = (
            watch for watch in self.diagnosis.watches if watch.start <= self.data_end + self._step
        )
        return next((watch for watch in begun if watch.active or watch.end > self.data_end), None)

    @property
    def at_rest(self) -> bool:
        trace = self.results.trace
        return bool(trace and self._sample >= 0 and trace.stopped[self._sample])

    @property
    def past_a_limit(self) -> tuple[Breach, ...]:
        """The limits that the last running sample was past."""
        return self._limit_check.latest if self._limit_check else ()

    @property
    def repeated_trips(self) -> tuple[Breach, ...]:
        """Of each tag that kept passing its trip limit in the last running day, the last pass."""
        if not (check := self._limit_check) or not check.excursions:
            return ()
        ends = (f.end for f in self.results.history.failures if f.end and f.end <= self.data_end)
        since = max([check.ran_until - timedelta(days=1), *ends])
        several = (each for each in check.excursions.values() if len(each) >= SEVERAL_EXCURSIONS)
        return tuple(each[-1] for each in several if each[0].start >= since)

    @property
    def signs_at_rest(self) -> dict[str, float]:
        return self._limit_check.at_rest if self._limit_check else {}

    @property
    def missing_weather(self) -> tuple[str, ...]:
        """Ambient temperatures without readings. The default method can do without them."""
        if self.learned.settings.method == "published":
            return ()
        lost = [w.tag for w in self.warnings if w.code in ("tag_missing", "tag_renamed")]
        lost += [fault.tag for fault in self.faulty_instruments]
        tags = (tag for tag in self.results.tag_table.values() if tag.name in lost)
        return tuple(
            t.name for t in tags if (t.quantity, t.role) == ("ambient_temperature", "condition")
        )

    @property
    def in_zone_c(self) -> dict[str, float]:
        """Vibration in ISO zone C, of tags for which the engineer has set no limit."""
        if not (check := self._limit_check):
            return {}
        tails = {tag: values for tag, (_, values) in check.tails.items() if len(values)}
        return {
            tag: level
            for tag, limits in check.limits.items()
            if limits.zones and tag in tails and tag not in self.results.limits
            if (level := float(np.median(tails[tag]))) > limits.zones[1]
        }

    @property
    def no_flow(self) -> tuple[str, ...]:
        return self._limit_check.no_flow if self._limit_check and not self.at_rest else ()

    @property
    def has_future_readings(self) -> bool:
        return any(warning.code == "future_readings" for warning in self.warnings)

    @property
    def failure_behind_the_stop(self) -> Failure | None:
        """The logged failure since which the pump has not run."""
        if self.state != "STOPPED":
            return None
        since = (self.outage.start if self.outage else self.data_end) - LOG_DELAY
        failures = reversed(self.results.history.failures)
        near = (f for f in failures if since <= f.start <= self.data_end)
        return next((f for f in near if not f.end or f.end >= since + LOG_DELAY), None)

    @property
    def unrepaired_failure(self) -> Failure | None:
        """A recent failure with no end in the log, and no stop in which it could be mended."""
        failures = self.results.history.failures
        recent = (f for f in failures if self.data_end - FRESH_FOR <= f.start <= self.data_end)
        ends = [outage.end for outage in self.outages if outage.downtime or outage.standby]
        return next((f for f in recent if not f.end and all(end <= f.start for end in ends)), None)

    @property
    def risen_before_the_stop(self) -> tuple[str, ...]:
        health = self.results.health
        is_last = health and health.risen and health.stops[-1, 0].item() <= self.data_end
        return health.risen if health and is_last else ()

    @property
    def unjudged(self) -> timedelta:
        """The time since the last judged window."""
        if self.judged_window is None:
            return timedelta(0)
        windows, last = self.diagnosis.windows, self.judged_window
        end = windows.ends[last]
        if windows.slices is not None and self.data_end == self.diagnosis.period.end:
            # The unfinished window that follows it is judged slice by slice.
            read = np.sum(np.isfinite(windows.slices[last + 1 : last + 2]).mean(axis=2) >= 0.5)
            end += np.timedelta64(windows.length) * read // windows.slices.shape[1]
        return max(self.data_end - end.astype("datetime64[us]").item() - self._step, timedelta(0))

    @property
    def spiking(self) -> tuple[str, ...]:
        """Tags with many spikes in the last day. The model ignores them, as single spikes."""
        since = self.data_end - timedelta(days=1)
        spikes = (fault for fault in self.diagnosis.instrument_faults if fault.kind == "spike")
        counts = Counter(spike.tag for spike in spikes if spike.overlaps(since, self.data_end))
        return tuple(tag for tag, count in counts.items() if count >= _MANY_SPIKES)

    def tags_named(self, tags: Iterable[str]) -> str:
        return listed(label_of(self.results.tag_table, tag) for tag in tags)

    def dismissal(self, alarm: Alarm) -> str | None:
        """The verdict that dismissed it, if any: `false` or `instrument`."""
        if any(breach.active or breach.end >= self.data_end for breach in alarm.breaches):
            return None  # Only a change of the limit ends an alarm on it.
        verdict = self.results.history.verdict_on(alarm)
        return verdict.verdict if verdict and verdict.verdict != "confirmed" else None

    def unexplained_alarm(self, since: datetime) -> Alarm | None:
        """The last alarm to stand after `since`, unless it was dismissed or ended in a repair."""
        alarm = self._raised[-1] if self._raised else None
        if alarm and any(breach.active for breach in alarm.breaches) and not self.at_rest:
            return alarm
        if not alarm or alarm.end < since - self._slack or self.dismissal(alarm):
            return None
        ends = (failure.end or failure.start for failure in self.results.history.failures)
        return None if any(alarm.start <= end <= self.data_end for end in ends) else alarm

    @property
    def open_failure(self) -> Failure | None:
        """A failure that the log has running past the last sample."""
        begun = (f for f in self.results.history.failures if f.start <= self.data_end)
        return next((f for f in begun if f.end and f.end > self.data_end + self._step), None)

    @property
    def later_failure(self) -> Failure | None:
        """The last failure that the log has after the data's end."""
        failures = reversed(self.results.history.failures)
        return next((f for f in failures if self.data_end < f.start <= self.today), None)

    @cached_property
    def judged_window(self) -> int | None:
        """The last window that the model could judge, if it is a recent one."""
        windows = self.diagnosis.windows
        states = self.diagnosis.timeline["state"].to_numpy()[: self.window_count]
        judged = np.flatnonzero(states != "")
        oldest = np.datetime64(self.data_end - windows.length - self._slack)
        return int(judged[-1]) if len(judged) and windows.starts[judged[-1]] >= oldest else None

    @property
    def evidence_rising(self) -> bool:
        """The last window is over the alarm level, or the last few are near it."""
        if self.judged_window is None:
            return False
        scores = self.diagnosis.timeline["score"].iloc[: self.judged_window + 1].tail(4)
        return bool(scores.iloc[-1] >= 1 or scores.median() >= _NEAR_ALARM)

    @property
    def window_count(self) -> int:
        starts = self.diagnosis.windows.starts
        return int(np.searchsorted(starts, np.datetime64(self.data_end), "right"))

    def latest_reading(self, tag: str) -> Driver | None:
        """The tag in the last judged window, against its expected value."""
        diagnosis, row = self.diagnosis, self.judged_window
        if row is None or tag not in diagnosis.windows.tags or not diagnosis.spreads.get(tag):
            return None
        place = diagnosis.windows.tags.index(tag)
        actual = float(diagnosis.windows.statistics[row, place, 0])
        expected = float(diagnosis.expected.to_numpy()[row, place])
        departure = (actual - expected) / diagnosis.spreads[tag]
        if not np.isfinite(departure):
            return None
        return Driver(tag=tag, actual=actual, expected=expected, departure=departure)

    @cached_property
    def faulty_instruments(self) -> tuple[InstrumentFault, ...]:
        """Instrument faults that last a window or longer and reach into the last window."""
        since = self.data_end - self.diagnosis.windows.length
        return tuple(
            fault
            for fault in self.diagnosis.instrument_faults
            if fault.kind != "spike"
            and fault.overlaps(since, self.data_end)
            and fault.end - fault.start >= self.diagnosis.windows.length
        )

    @cached_property
    def warnings(self) -> tuple[Finding, ...]:
        """The warnings about the pump or its diagnosis that concern the latest data."""
        return tuple(
            finding
            for finding in (*self.results.findings, *self.diagnosis.findings)
            if finding.level == "warning"
            and (finding.start is None or finding.start <= self.data_end)
            and (finding.end is None or finding.end >= self.data_end - self._slack)
        )

    @property
    def changed_tags(self) -> tuple[str, ...]:
        """Tags of the model that are missing, renamed or rescaled in the latest import."""
        found = (w.tag for w in self.warnings if w not in self.diagnosis.findings)
        return tuple(dict.fromkeys(t for t in found if t and t in self.diagnosis.windows.tags))

    @property
    def _limit_check(self) -> LimitCheck | None:
        """None for a report that ends earlier, as it describes only the last sample."""
        check = self.results.limit_check
        return check if check and check.until <= self.data_end + self._step else None

    @property
    def _raised(self) -> list[Alarm]:
        # An alarm is raised as its window closes, which can be a step after the last sample.
        latest = min(self.until, self.data_end) + self._step
        # One raised by a hand-held reading can be later still.
        raised = (
            a
            for a in self.diagnosis.alarms
            if a.start <= latest or (a.limits_only and a.start <= self.today)
        )
        return sorted(raised, key=lambda alarm: alarm.start)

    @property
    def _sample(self) -> int:
        """The index in the trace of the last sample up to `until`, or -1."""
        if self.results.trace is None:
            return -1
        times = self.results.trace.times
        return int(np.searchsorted(times, np.datetime64(self.until), "right")) - 1

    @property
    def _step(self) -> timedelta:
        return self.learned.prepared.sampling.step

    @property
    def _slack(self) -> timedelta:
        """The allowance in comparing times with the end of the data: two windows."""
        return 2 * self.diagnosis.windows.length
