"""The rules that turn the facts about a pump into a finding. The first that applies decides."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.history import UNKNOWN, UNSPECIFIED
from pumpdiag.presentation.alarms import (
    directions,
    main_drivers,
    signs_of,
    time_to_failure_sentence,
)
from pumpdiag.presentation.assessment.facts import FRESH_FOR, PumpFacts
from pumpdiag.presentation.formats import format_date, format_roughly, format_time, listed
from pumpdiag.presentation.key_tags import telling_tags
from pumpdiag.presentation.recommended_checks import GENERAL, INSTRUMENT

Condition = Literal["Alarm", "Down", "Watch", "Cannot tell", "Stopped", "No alarm", "Healthy"]
Severity = Literal["High", "Medium", "Not known", "Low", "None"]
"""Both are listed most urgent first."""

SOON = timedelta(days=7)
"""A failure this near cannot wait for next week's maintenance plan."""
_BLIND_SHARE = 0.25
_IMPORT = "Import the newest export and diagnose again."


@dataclass(frozen=True)
class Conclusion:
    condition: Condition
    sentence: str
    severity: Severity
    basis: str
    action: str = ""
    advice: str | None = None
    """The catalogue's entry for the checks, and for the action if none is given."""
    mode: str | None = None
    since: datetime | None = None
    alarm: Alarm | None = None
    """Its time to failure is kept only where it can be relied on."""

    @property
    def state(self) -> str:
        """The condition as programs read it, such as `cannot_tell`."""
        return self.condition.lower().replace(" ", "_")


def conclude(now: PumpFacts) -> Conclusion:
    return (
        _down(now)
        or _stopped(now)
        or _alarm(now)
        or next(_reasons_not_to_tell(now), None)
        or _no_alarm(now)
    )


def cannot_tell(pump: str, reason: str, action: str, advice: str | None = None) -> Conclusion:
    sentence = f"Cannot tell how {pump} is: {reason}."
    basis = "The lack of an alarm proves nothing here."
    return Conclusion("Cannot tell", sentence, "Not known", basis, action, advice)


def _down(now: PumpFacts) -> Conclusion | None:
    if now.state not in ("BROKEN", "RECOVERING"):
        return None
    outage = now.outage
    mode = outage.mode if outage and outage.mode != UNSPECIFIED else None
    alarm = now.unexplained_alarm(outage.start if outage else now.data_end)
    sentence = f"{now.results.name} {'was' if now.stale else 'is'} down or not yet back to normal"
    if outage:
        sentence += f", since {format_time(outage.start)}"
    if outage and outage.kind == "logged":
        sentence += f", after a logged failure ({mode})" if mode else ", after a logged failure"
        basis = "The failure is on record, and the readings have not returned to normal."
        action = "Complete the repair, and confirm normal readings after the restart."
    else:
        sentence += f", after showing {signs_of(alarm.mode)}" if alarm else ""
        basis = "The outage was detected in the readings and is not in the failure log."
        action = "Find out why the pump stopped, and log it as a failure or as a planned stop."
    mode = mode or (alarm.mode if alarm else None)
    since, untimed = outage.start if outage else None, _untimed(alarm) if alarm else None
    sentence += _aged(now)
    return Conclusion(
        "Down", sentence, "High", basis, action, mode or GENERAL, mode, since, untimed
    )


def _stopped(now: PumpFacts) -> Conclusion | None:
    if now.state != "STOPPED":
        return None
    since = now.outage.start if now.outage else None
    stopped = f"{now.results.name} {'was' if now.stale else 'is'} stopped"
    stopped += f" (since {format_time(since)})" if since else ""
    if alarm := now.unexplained_alarm(since or now.data_end):
        sentence = f"{stopped}, and showed {signs_of(alarm.mode)} when it last ran{_aged(now)}"
        basis = "An alarm stood when the pump stopped, and no repair is on record."
        action, mode = "Make these checks before the pump is restarted.", alarm.mode
        return Conclusion(
            "Alarm", sentence, "Medium", basis, action, mode, mode, alarm.start, _untimed(alarm)
        )
    if now.stale or now.undiagnosed or now.later_failure or now.open_failure:
        return None
    sentence = f"{stopped}, with no sign that it failed; its health shows only while it runs."
    if now.by_chance:
        basis = "No alarm preceded the stop, but the model cannot tell a failing pump."
        action = "Confirm that the stop was planned."
        return Conclusion("Stopped", sentence, "Not known", basis, action, since=since)
    action = "None. Diagnose it again after the restart."
    return Conclusion(
        "Stopped", sentence, "None", "No alarm preceded the stop.", action, since=since
    )


def _alarm(now: PumpFacts) -> Conclusion | None:
    alarm = now.alarm
    if not alarm or now.dismissal(alarm):
        return None
    sentence = f"{now.results.name} {'showed' if now.stale else 'shows'} {signs_of(alarm.mode)}"
    if alarm.drivers:
        sentence += f", with {directions(main_drivers(alarm))}"
    basis = f"Raised on {format_time(alarm.start)}"
    basis += " and confirmed by the engineer. " if now.results.history.verdict_on(alarm) else ". "
    severity: Severity = "Medium"
    if suspect := [driver.tag for driver in alarm.drivers[:3] if driver.tag in now.changed_tags]:
        sentence += f", but the new data for {listed(suspect)} does not match the earlier data"
        basis += "A change of unit or of instrument could be the cause."
        alarm, advice = _untimed(alarm), INSTRUMENT
    elif now.by_chance:
        sentence += ", but its model cannot tell whether a failure will follow"
        basis += "The model's past alarms were no better than chance."
        alarm, advice = _untimed(alarm), GENERAL
    else:
        basis += time_to_failure_sentence(alarm)
        severity, advice = _severity(alarm, now.today), alarm.mode
    sentence += _aged(now)
    return Conclusion(
        "Alarm", sentence, severity, basis, "", advice, alarm.mode, alarm.start, alarm
    )


def _severity(alarm: Alarm, today: datetime) -> Severity:
    if left := alarm.time_to_failure:
        return "High" if left.as_of + left.low - today <= SOON else "Medium"
    # A known mode has led to failure before, so without a time estimate it is urgent.
    return "Medium" if alarm.mode == UNKNOWN else "High"


def _reasons_not_to_tell(now: PumpFacts) -> Iterator[Conclusion]:
    """Reasons why the lack of an alarm does not show health."""
    pump = now.results.name
    if now.undiagnosed:
        reason = f"its data after {format_time(now.data_end)} has not been diagnosed"
        yield cannot_tell(pump, reason, "Diagnose the pump again.")
    if now.stale:
        reason = (
            f"its data ends on {format_date(now.data_end)} and is {format_roughly(now.age)} old"
        )
        if now.by_chance:
            reason += ", and its model did no better than chance on past failures"
        elif not now.alarm and now.judged_window is not None:
            reason += "; no alarm stood when it ended"
        basis = "A fault can develop within a week, so older data proves nothing."
        yield replace(cannot_tell(pump, reason, _IMPORT), basis=basis)
    if failure := now.later_failure:
        reason = f"the log has a failure on {format_time(failure.start)}, after its data ends"
        yield cannot_tell(pump, reason, _IMPORT)
    if failure := now.open_failure:
        reason = (
            f"the failure logged on {format_time(failure.start)} was not over when its data ends"
        )
        yield cannot_tell(pump, reason, "Complete the repair, then diagnose again.", failure.mode)
    if now.by_chance:
        action = "Rely on routine inspection. Check the failure log's times and modes, and retrain."
        yield cannot_tell(pump, "its model did no better than chance on past failures", action)
    if now.learned.settings.method == "published" and not now.learned.training.pattern_modes:
        reason = "the published method has no failure pattern to look for"
        yield cannot_tell(pump, reason, "Train it with the default method, which needs none.")
    yield from _blind_spots(now)


def _blind_spots(now: PumpFacts) -> Iterator[Conclusion]:
    pump, used = now.results.name, now.diagnosis.windows.tags
    if changed := now.changed_tags:
        reason = f"the new data for {listed(changed)} does not match what the model learned from"
        yield cannot_tell(pump, reason, "Mend the export, or retrain the model without that data.")
    if now.alarm and now.dismissal(now.alarm) == "instrument":
        reason = "the engineer put its standing alarm down to an instrument, which can hide a fault"
        yield cannot_tell(pump, reason, "", INSTRUMENT)
    verdict = now.results.history.verdict_on(now.alarm) if now.alarm else None
    if verdict and now.data_end > verdict.end + FRESH_FOR:
        stood = format_roughly(now.data_end - verdict.end)
        reason = f"an alarm that was dismissed as false has stood for {stood} more"
        yield cannot_tell(
            pump, reason, "Look at the alarm again, and retrain if it is still false."
        )
    faulty = dict.fromkeys(fault.tag for fault in now.faulty_instruments)
    if faulty and (
        len(faulty) >= _BLIND_SHARE * len(used) or faulty.keys() & telling_tags(now.learned)
    ):
        yield cannot_tell(pump, f"there are no usable readings of {listed(faulty)}", "", INSTRUMENT)
    if now.judged_window is None or now.state in (None, "NO DATA"):
        reason = "it has too little settled running with good readings in its latest data"
        yield cannot_tell(pump, reason, "Diagnose it again once it has run steadily for a while.")
    if any(warning in now.diagnosis.findings for warning in now.warnings):
        reason = "its latest data is outside what the model can judge"
        yield cannot_tell(
            pump, reason, "See to the data problems, and retrain if the duty changed."
        )


def _no_alarm(now: PumpFacts) -> Conclusion:
    """The condition is "Healthy", or the weaker "No alarm" if there is any reservation."""
    if reservation := next(_reservations(now), None):
        return reservation
    sentence = (
        f"{now.results.name} is healthy: it ran as expected, with no sign of a developing "
        f"failure, up to {format_time(now.data_end)}."
    )
    basis = "No alarm stands, the data is fresh, and the model has warned of past failures."
    return Conclusion("Healthy", sentence, "None", basis, "None. Keep to routine maintenance.")


def _reservations(now: PumpFacts) -> Iterator[Conclusion]:
    pump, watch = now.results.name, "Watch the trends, and diagnose again with the next export."
    if now.alarm:
        sentence = (
            f"{pump} has no open alarm: the engineer dismissed the one raised on "
            f"{format_date(now.alarm.start)} as false."
        )
        basis = "The readings behind the dismissed alarm still depart from what the model expects."
        action = "Retrain the model, so that it learns this running as healthy."
        yield Conclusion("No alarm", sentence, "Low", basis, action)
    if cleared := now.unexplained_alarm(now.data_end - FRESH_FOR):
        sentence = (
            f"{pump} has no alarm now, but showed {signs_of(cleared.mode)} until "
            f"{format_time(cleared.end)}."
        )
        basis = "The alarm cleared with no repair on record."
        yield Conclusion("No alarm", sentence, "Low", basis, watch)
    if now.evidence_rising:
        sentence = f"{pump} has no alarm, but its latest readings are close to raising one."
        basis = "The evidence of a fault is near the alarm level."
        yield Conclusion("No alarm", sentence, "Low", basis, watch)
    if faulty := listed(dict.fromkeys(fault.tag for fault in now.faulty_instruments)):
        sentence = f"{pump} shows no sign of trouble, but there are no usable readings of {faulty}."
        yield Conclusion(
            "No alarm", sentence, "Low", "The other tags are as expected.", "", INSTRUMENT
        )
    if now.learned.training.track_record.verdict not in ("good", "fair"):
        sentence = (
            f"{pump} shows no sign of trouble: it ran as it usually does up to "
            f"{format_time(now.data_end)}."
        )
        basis = "No alarm stands, but too few failures are on record to test the model's warnings."
        yield Conclusion("No alarm", sentence, "None", basis, "None. Keep to routine inspection.")


def _aged(now: PumpFacts) -> str:
    """The end of a sentence about the pump's latest state."""
    if not now.stale:
        return "."
    return f"; the data ends on {format_date(now.data_end)} and is {format_roughly(now.age)} old."


def _untimed(alarm: Alarm) -> Alarm:
    return alarm.replace(time_to_failure=None)
