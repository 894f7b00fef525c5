"""The finding for a pump whose alarm stands, with or without a model."""

from datetime import datetime, timedelta

from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.history import UNKNOWN
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.presentation.alarms import (
    DESTRUCTIVE,
    evidence_clause,
    limit_sentence,
    mode_to_act_on,
    nearest_limit,
    raised_at,
    raised_clause,
    signs_of,
    time_to_failure_sentence,
)
from pumpdiag.presentation.assessment.conclusion import Conclusion, Severity
from pumpdiag.presentation.formats import format_date

SOON = timedelta(days=7)
"""A failure this near cannot wait for next week's maintenance plan."""
_AFTER_A_REPAIR = timedelta(days=7)


def in_alarm(
    results: PumpResults, alarm: Alarm, today: datetime, age_clause: str = ""
) -> Conclusion:
    """`age_clause` says how old the data is, where it is stale."""
    since = raised_at(alarm, results)
    sentence = f"{results.name} {'showed' if age_clause else 'shows'} {signs_of(alarm)}"
    sentence += evidence_clause(alarm, results)
    sentence += ", unless the instrument is at fault" if alarm.check_instrument else ""
    dismissed = results.history.dismisses(alarm)
    confirmed = results.history.verdict_on(alarm) and not dismissed
    basis = [
        f"{raised_clause(alarm, results)}{' and confirmed by the engineer' if confirmed else ''}.",
        limit_sentence(alarm),
        "No verdict hides a limit: change the limit if it is wrong." if dismissed else "",
        "" if alarm.breaches and not alarm.time_to_failure else time_to_failure_sentence(alarm),
    ]
    return Conclusion(
        "Alarm",
        f"{sentence}{age_clause}.{repair_remark(results, since)}",
        _severity(alarm, today),
        " ".join(filter(None, basis)),
        advice=mode_to_act_on(alarm),
        mode=alarm.mode,
        since=since,
        alarm=alarm,
    )


def repair_remark(results: PumpResults, since: datetime) -> str:
    """A change that follows work on the pump points to that work."""
    history = results.history
    ends = [(failure.end or failure.start, "repair") for failure in history.failures]
    ends += [(job.end or job.start, "maintenance") for job in history.jobs]
    starts = {failure.end: failure.start for failure in history.failures if failure.end}
    for end, work in sorted(ends, reverse=True):
        if (start := starts.get(end, end)) < since <= end + _AFTER_A_REPAIR:
            # The repair check says more, if there is one. It is then left out of the observations.
            for check in results.observations:
                of_it = check.start and start <= check.start <= max(since, end)
                if of_it and check.code.startswith("repair_"):
                    return f" {check.text}"
            return f" It began after the {work} of {format_date(end)}: check that work first."
    return ""


def _severity(alarm: Alarm, today: datetime) -> Severity:
    grave = any(breach.level == "trip" or breach.zone == "D" for breach in alarm.breaches)
    if grave or len(alarm.breaches) > 1 or alarm.suspect in DESTRUCTIVE:
        return "High"
    driver = nearest_limit(alarm)
    if driver and driver.time_to_limit and alarm.end + driver.time_to_limit < today + SOON:
        return "High"
    if left := alarm.time_to_failure:
        return "High" if left.as_of + left.low - today <= SOON else "Medium"
    # A known mode has led to failure before, so without a time estimate it is urgent.
    return "Medium" if alarm.mode == UNKNOWN else "High"
