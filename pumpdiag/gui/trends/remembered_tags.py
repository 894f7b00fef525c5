"""The tags last ticked and overlaid for a pump, kept with the window's preferences."""

import json
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.preferences import Preferences


class Overlaid(NamedTuple):
    pump: str
    tag: str | None
    """None for that pump's counterpart of every tag on the chart."""
    over: str | None


def remember_overlays(project: Path, pump: str, overlays: Sequence[Overlaid]) -> None:
    Preferences().remember(_key("overlays", project, pump), json.dumps(overlays))


def remembered_overlays(project: Path, pump: str) -> list[Overlaid]:
    try:
        stored = json.loads(Preferences().text(_key("overlays", project, pump)))
        return [Overlaid(*each) for each in stored]
    except (ValueError, TypeError):
        return []


def remember_tags(project: Path, results: PumpResults, tags: Sequence[str]) -> None:
    Preferences().remember(
        _key("tags", project, results.name), json.dumps([_alarm_name(results), *tags])
    )


def remembered_tags(project: Path, results: PumpResults) -> tuple[str, ...]:
    """The tags last ticked; None after a new alarm, whose own tags are shown instead."""
    try:
        alarm, *tags = json.loads(Preferences().text(_key("tags", project, results.name)))
    except ValueError:
        return ()
    if _alarm_name(results) not in ("", alarm):
        return ()
    return tuple(tag for tag in tags if tag in results.tags)


def standing_alarm(results: PumpResults) -> Alarm | None:
    return next((alarm for alarm in (*results.alarms, *results.watches) if alarm.active), None)


def _alarm_name(results: PumpResults) -> str:
    return alarm.start.isoformat() if (alarm := standing_alarm(results)) else ""


def _key(kind: str, project: Path, pump: str) -> str:
    return f"{kind}/{sha256(repr((str(project), pump)).encode()).hexdigest()[:16]}"
