"""What has changed since the last report."""

from collections.abc import Iterator
from datetime import datetime

from pumpdiag.domain.records.history import UNSPECIFIED
from pumpdiag.domain.records.last_report import PastReport, ReportedPump
from pumpdiag.presentation.fleet.overview import Fleet
from pumpdiag.presentation.formats import counted, listed

_QUIET = {"Stopped", "No alarm", "Healthy"}
"""A standby pump goes from one to another every week, which is no news."""


def as_reported(fleet: Fleet) -> PastReport:
    pumps = {
        name: ReportedPump(
            condition="" if pump.log_only else fleet.assessments[name].condition,
            failures=len(pump.history.failures),
            alarms={r.start: r.is_open for r in pump.alarm_records if not r.latest.hindsight},
            bad_actor=fleet.is_bad_actor(name),
        )
        for name, pump in fleet.pumps.items()
    }
    return PastReport(written=datetime.now(), pumps=pumps)


def changes_since(past: PastReport, fleet: Fleet) -> list[str]:
    """A line for each pump that has changed, most urgent first."""
    now, lines = as_reported(fleet).pumps, []
    urgent = (found.pump for found in fleet.by_urgency)
    for name in dict.fromkeys([*urgent, *fleet.ranked, *now]):
        if name in past.pumps and (news := list(_news(past.pumps[name], now[name], fleet, name))):
            lines.append(f"{name}: {'; '.join(news)}.")
    if added := [name for name in now if name not in past.pumps]:
        lines.append(f"New in the report: {listed(added)}.")
    return lines


def _news(was: ReportedPump, now: ReportedPump, fleet: Fleet, name: str) -> Iterator[str]:
    if was.condition != now.condition and not {was.condition, now.condition} <= _QUIET:
        yield f"was {was.condition or 'Log only'}, now {fleet.condition(name)}"
    if raised := len(now.alarms.keys() - was.alarms.keys()):
        yield counted(raised, "new alarm")
    if closed := sum(was.alarms.get(at, False) and not still for at, still in now.alarms.items()):
        yield f"{counted(closed, 'alarm')} closed"
    if (more := now.failures - was.failures) > 0:
        mode = fleet.pumps[name].history.failures[-1].mode
        latest = "" if mode == UNSPECIFIED else f" ({'latest: ' * (more > 1)}{mode})"
        yield f"{counted(more, 'more failure')} on record{latest}"
    elif more:
        yield f"{counted(-more, 'failure')} taken off the record"
    if was.bad_actor != now.bad_actor:
        yield "now a bad actor" if now.bad_actor else "no longer a bad actor"
