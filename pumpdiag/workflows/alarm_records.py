"""Keeping the alarm record in step with what the model and the limits find. It only grows."""

from collections.abc import Sequence
from datetime import datetime

from pumpdiag.domain.incidents import carries_on, incidents
from pumpdiag.domain.records.alarm_record import AlarmRecord
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.history import History
from pumpdiag.project.schema import PumpRecord

Records = tuple[AlarmRecord, ...]


def recorded(
    pump: PumpRecord,
    found: Sequence[Alarm],
    watched_from: datetime,
    watches: Sequence[Alarm] = (),
    ran_until: datetime = datetime.max,
) -> tuple[Records, tuple[Alarm, ...]]:
    """The pump's records with `found` entered, and every alarm to show, past models' included.

    An incident that was over by `watched_from` was found in hindsight, and never raised.
    An alarm stands on through a stop, but only running, up to `ran_until`, opens its record again.
    """
    # Readings that were converted to another unit are new evidence too.
    converted = sum(change.is_converted for change in pump.data.unit_changes)
    history, readings = pump.history, pump.readings_id + "+" * converted
    records, shown, seen = list(pump.alarms), list[Alarm](), set[int]()
    for incident in incidents(found, history, watches):
        last = incident[-1]
        raised = last.active or last.end > watched_from
        own = [at for at, record in enumerate(records) if _covers(record, incident, history)]
        if raised and own:
            at = max(own, key=lambda at: records[at].end)
            record = _extended(records[at], incident, readings)
            outlasts = record.active and min(record.end, ran_until) > records[at].end
            reopened = (
                outlasts and record.status == "closed" and not history.dismisses(record.latest)
            )
            records[at] = record.replace(status="new") if reopened else record
            seen.add(at)
        elif raised:
            seen.add(len(records))
            records.append(AlarmRecord(alarms=tuple(incident), readings=readings))
        elif not own:
            incident = [alarm.replace(hindsight=True) for alarm in incident]
            if any(map(history.verdict_on, incident)):
                records.append(AlarmRecord(alarms=tuple(incident), status="closed"))
        shown += incident if raised or not own else []
    outdated = any(alarm.active for alarm in found)
    for at, record in enumerate(records):
        if at not in seen and (outdated or not _still_stands(record, history, readings)):
            records[at] = _cleared(record)
    shown += _earlier(records, shown, history)
    return (
        tuple(sorted(records, key=lambda record: record.start)),
        tuple(sorted(shown, key=lambda alarm: alarm.start)),
    )


def with_handling(records: Records, edited: Sequence[AlarmRecord]) -> Records:
    given = {(record.start, record.withdrawn): record for record in edited}
    return tuple(r.handled_as(given.get((r.start, r.withdrawn), r)) for r in records)


def taken_back(before: Records, after: Records) -> Records:
    """The records as they were before an import, keeping all that the engineer has entered."""
    earlier = {(record.start, record.withdrawn): record for record in before}
    return tuple(
        was.handled_as(record)
        if (was := earlier.get((record.start, record.withdrawn)))
        else _cleared(record).replace(withdrawn=True)
        for record in after
    )


def _covers(record: AlarmRecord, incident: Sequence[Alarm], history: History) -> bool:
    start = incident[0].start
    follows = record.is_open and record.end < start and carries_on(record.end, start, history)
    return follows or any(map(record.holds, incident))


def _extended(record: AlarmRecord, incident: Sequence[Alarm], readings: str) -> AlarmRecord:
    """What is on record stays as it was raised, however a later model sees that time."""
    *alarms, last = record.alarms
    for alarm in incident:
        same = (alarm.mode, alarm.suspect) == (last.mode, last.suspect)
        if alarm.end <= last.end and (same or not alarm.active):
            continue
        if same and alarm.start <= last.end:
            last = alarm.replace(start=last.start)
        else:
            alarms.append(last.replace(active=False))
            last = alarm.replace(start=max(alarm.start, last.end), end=max(alarm.end, last.end))
    last = last.replace(active=incident[-1].active)
    return record.replace(alarms=(*alarms, last), readings=readings if last.active else "")


def _still_stands(record: AlarmRecord, history: History, readings: str) -> bool:
    """Retraining is no evidence that a fault has gone: new readings are, or the engineer's word."""
    return (
        record.readings == readings
        and record.is_open
        and not record.latest.limits_only
        and not history.dismisses(record.latest)
        and not any(record.latest.overlaps(span.start, span.end) for span in history.references)
    )


def _cleared(record: AlarmRecord) -> AlarmRecord:
    if not record.active:
        return record
    cleared = record.latest.replace(active=False)
    return record.replace(alarms=(*record.alarms[:-1], cleared), readings="")


def _earlier(
    records: Sequence[AlarmRecord], shown: Sequence[Alarm], history: History
) -> list[Alarm]:
    """The recorded alarms that nothing found today takes the place of."""
    renamed = history.mode_names.get
    return [
        alarm.replace(
            mode=renamed(alarm.mode, alarm.mode),
            runner_up=alarm.runner_up and renamed(alarm.runner_up, alarm.runner_up),
        )
        for record in records
        for alarm in record.alarms
        if not record.withdrawn and not any(now.overlaps(alarm.start, alarm.end) for now in shown)
    ]
