"""The tags last ticked for a pump, kept with the window's preferences."""

import json
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.preferences import Preferences


def remember_tags(project: Path, results: PumpResults, tags: Sequence[str]) -> None:
    Preferences().remember(_key(project, results), json.dumps([_alarm_name(results), *tags]))


def remembered_tags(project: Path, results: PumpResults) -> tuple[str, ...]:
    """The tags last ticked; None after a new alarm, whose own tags are shown instead."""
    try:
        alarm, *tags = json.loads(Preferences().text(_key(project, results)))
    except ValueError:
        return ()
    if _alarm_name(results) not in ("", alarm):
        return ()
    return tuple(tag for tag in tags if tag in results.tags)


def standing_alarm(results: PumpResults) -> Alarm | None:
    return next((alarm for alarm in (*results.alarms, *results.watches) if alarm.active), None)


def _alarm_name(results: PumpResults) -> str:
    return alarm.start.isoformat() if (alarm := standing_alarm(results)) else ""


def _key(project: Path, results: PumpResults) -> str:
    return f"tags/{sha256(repr((str(project), results.name)).encode()).hexdigest()[:16]}"
