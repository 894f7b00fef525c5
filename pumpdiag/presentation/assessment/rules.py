"""The rules that turn the facts about a pump into a finding. The first that applies decides."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import timedelta

from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.history import UNSPECIFIED
from pumpdiag.domain.records.tags import label_of
from pumpdiag.domain.results.health import MARKED_AS_PLANNED, STOP_REASONS, Outage
from pumpdiag.presentation.alarms import (
    describe_breach,
    evidence_clause,
    limit_sentence,
    raised_clause,
    signs_of,
)
from pumpdiag.presentation.assessment.alarm_conclusion import in_alarm, repair_remark
from pumpdiag.presentation.assessment.conclusion import Conclusion, Severity, cannot_tell
from pumpdiag.presentation.assessment.facts import FRESH_FOR, PumpFacts, age_clause, age_words
from pumpdiag.presentation.formats import (
    capitalised,
    format_date,
    format_number,
    format_roughly,
    format_time,
    listed,
)
from pumpdiag.presentation.key_tags import telling_tags
from pumpdiag.presentation.recommended_checks import GENERAL, INSTRUMENT

_, _ROUTINE, _SWAP = STOP_REASONS
_BLIND_SHARE = 0.25
_BRIEFLY_UNJUDGED = timedelta(hours=2)
_KEEP_WATCHING = "Watch the trends, and diagnose again with the next export."
_FIND_OUT = "Find out why the pump stopped, and log it as a failure or as a planned stop."
_REPEATEDLY = "several times in its last day of running"
_IMPORT = "Import the newest export and diagnose again."


def conclude(now: PumpFacts) -> Conclusion:
    found = (
        _down(now)
        or _stopped(now)
        or _alarm(now)
        or next(_reasons_to_doubt_the_data(now), None)
        or _watch(now)
        or next(_blind_spots(now), None)
        or _no_alarm(now)
    )
    if not now.stale:
        for concern in _concerns(now, found):
            found = _with_concern(now, found, *concern)
    return replace(
        found, at_rest=now.at_rest and not (now.outage and now.outage.reason == _ROUTINE)
    )


def _concerns(now: PumpFacts, found: Conclusion) -> Iterator[tuple[str, str, str]]:
    """A sentence, basis and action for what raises no alarm, but must be said in any state."""
    results = now.results
    for breach in () if found.alarm else now.repeated_trips[:1]:
        had = describe_breach(breach, results)
        yield (
            f"That happened {_REPEATEDLY}."
            if had in found.sentence
            else f"It had {had}, and was past it {_REPEATEDLY}.",
            "None lasted, but a fault that comes and goes does that, as does a loose wire.",
            "Confirm the reading on the pump today.",
        )
    for tag, level in now.signs_at_rest.items():
        reading = format_number(level, results.units.get(tag, ""))
        reads = f"At rest, {label_of(results.tag_table, tag)} stays at {reading}"
        if results.tag_table[tag].quantity in ("flow", "speed"):
            yield (
                f"{reads}, in reverse: its check valve may be passing.",
                "A start while it turns backwards can break the shaft or the coupling.",
                "Before it is started, look at the shaft, the check valve and the meter.",
            )
        else:
            yield (
                f"{reads}, past its limit.",
                "It should have cooled since it stopped.",
                "Before it is started, confirm the reading and find the source of the heat.",
            )


def _with_concern(
    now: PumpFacts, found: Conclusion, sentence: str, basis: str, action: str
) -> Conclusion:
    if found.severity == "None" and found.condition != "Stopped":
        found = replace(found, condition="No alarm", sentence=f"{now.results.name} has no alarm.")
    if found.severity not in ("High", "Medium"):
        found = replace(found, severity="Medium", basis=basis, action=action)
    return replace(found, sentence=f"{found.sentence} {sentence}")


def _down(now: PumpFacts) -> Conclusion | None:
    failure = now.failure_behind_the_stop
    unrepaired = failure is not None and (failure.end is None or failure.end > now.data_end)
    if now.state not in ("BROKEN", "RECOVERING") and not unrepaired:
        return None
    outage = now.outage
    if failure and not (outage and outage.kind == "logged"):
        start = min(failure.start, now.data_end)
        outage = Outage(start=start, end=now.data_end, kind="logged", mode=failure.mode)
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
        sentence += (
            f", after showing {signs_of(alarm)}{evidence_clause(alarm, now.results)}"
            if alarm
            else ""
        )
        basis = "The outage was detected in the readings and is not in the failure log."
        action = _FIND_OUT
    mode = mode or (alarm.mode if alarm else None)
    since, untimed = outage.start if outage else None, _untimed(alarm) if alarm else None
    sentence += f"{_aged(now)}."
    return Conclusion(
        "Down", sentence, "High", basis, action, mode or GENERAL, mode, since, untimed
    )


def _stopped(now: PumpFacts) -> Conclusion | None:
    if now.state != "STOPPED":
        return None
    results, since = now.results, now.outage.start if now.outage else None
    stopped = f"{results.name} {'was' if now.stale else 'is'} stopped"
    reason = now.outage.reason if now.outage else ""
    if reason == _ROUTINE and (
        standing := _alarm(now)
    ):  # It will run again within the hour or day.
        return standing
    partner = f"; {results.partner} took over" if reason.startswith(_SWAP) else ""
    stopped += f" (since {format_time(since)}{partner})" if since else ""
    before_restart = "Find the cause before the pump is restarted."
    if alarm := now.unexplained_alarm(since or now.data_end):
        showed = f"{signs_of(alarm)} when it last ran{evidence_clause(alarm, results)}"
        basis = "An alarm stood when the pump stopped, and no repair is on record."
        return replace(
            in_alarm(results, _untimed(alarm), now.today),
            sentence=f"{stopped}, and showed {showed}{_aged(now)}.",
            severity="Medium",
            basis=f"{basis} {limit_sentence(alarm)}".strip(),
            action=before_restart,
        )
    if now.stale or now.undiagnosed or now.later_failure or now.open_failure or now.set_aside:
        return None
    if failure := now.failure_behind_the_stop:
        sentence = f"{stopped}, and has not run since its failure of {format_date(failure.start)}."
        basis = "The log has the repair as finished, but no running shows that it worked."
        action = "Confirm normal readings after the restart."
        return Conclusion("Stopped", sentence, "Not known", basis, action, since=since)
    if rise := _rise_before_the_stop(now):
        sentence = f"{stopped}, and {rise} just before it stopped."
        basis = "That was too brief to raise an alarm, but it may be why the pump stopped."
        return Conclusion(
            "Stopped", sentence, "Medium", basis, before_restart, GENERAL, since=since
        )
    if now.outage and now.outage.may_be_a_trip:
        sentence = f"{stopped}, and may have tripped: {reason.removeprefix(f'{_SWAP}, but ')}."
        basis = "The stop is not in the log, and it was not like a planned swap."
        return Conclusion("Stopped", sentence, "Medium", basis, _FIND_OUT, since=since)
    if now.watch:
        return _watch(now)
    if results.partner and not partner and reason not in (_ROUTINE, MARKED_AS_PLANNED):
        sentence = f"{stopped}, and nothing shows that {results.partner} took over."
        basis = "No alarm preceded the stop, but a planned swap would have kept one pump running."
        return Conclusion("Stopped", sentence, "Low", basis, _FIND_OUT, since=since)
    if now.signs_at_rest or now.repeated_trips:  # `_concerns` says the rest.
        return Conclusion("Stopped", f"{stopped}.", "Low", "", since=since)
    sentence = f"{stopped}, with no sign that it failed; its health shows only while it runs."
    if now.by_chance:
        basis = "No alarm preceded the stop, but the model cannot tell a failing pump."
        action = "Confirm that the stop was planned."
        return Conclusion("Stopped", sentence, "Not known", basis, action, since=since)
    action = "None. Diagnose it again after the restart."
    return Conclusion(
        "Stopped", sentence, "None", "No alarm preceded the stop.", action, since=since
    )


def _rise_before_the_stop(now: PumpFacts) -> str:
    past = now.past_a_limit[:1]
    named = [label_of(now.results.tag_table, breach.tag) for breach in past]
    risen = listed(label for label in now.risen_before_the_stop[:3] if label not in named)
    clauses = [f"had {describe_breach(breach, now.results)}," for breach in past]
    return " and ".join([*clauses, f"{risen} rose"] if risen else clauses)


def _alarm(now: PumpFacts) -> Conclusion | None:
    alarm = now.alarm
    if not alarm or now.dismissal(alarm):
        return None
    found = in_alarm(now.results, alarm, now.today, _aged(now))
    if changed := [driver.tag for driver in alarm.drivers[:3] if driver.tag in now.changed_tags]:
        doubt = f"But the new data for {_named(now, changed)} does not match the earlier data."
        basis, advice = "A change of unit or of instrument could be the cause.", INSTRUMENT
    elif now.by_chance and not alarm.breaches:
        doubt = "But its model cannot tell whether a failure will follow."
        basis, advice = "The model's past alarms were no better than chance.", GENERAL
    else:
        return found
    return replace(
        found,
        sentence=f"{found.sentence} {doubt}",
        severity=found.severity if alarm.breaches else "Medium",
        basis=f"{raised_clause(alarm, now.results)}. {basis}",
        advice=advice,
        alarm=_untimed(alarm),
    )


def _watch(now: PumpFacts) -> Conclusion | None:
    if not (watch := now.watch):
        return None
    results = now.results
    sentence = f"{results.name} has changed since {format_date(watch.start)}"
    sentence += f"{evidence_clause(watch, results)}.{repair_remark(results, watch.start)}"
    basis = "It is not yet worth a work order."
    action = "Look at it on the next round. If the change is harmless, accept it as the new normal."
    return Conclusion(
        "Watch", sentence, "Low", basis, action, watch.mode, since=watch.start, watch=watch
    )


def _reasons_to_doubt_the_data(now: PumpFacts) -> Iterator[Conclusion]:
    """Reasons why the data does not show the pump as it is today."""
    pump = now.results.name
    if now.set_aside:
        reason = "its newest readings are dated in the future, and were set aside"
        yield cannot_tell(pump, reason, "Check the export's dates and this computer's clock.")
    if now.undiagnosed:
        reason = f"its data after {format_time(now.data_end)} has not been diagnosed"
        yield cannot_tell(pump, reason, "Diagnose the pump again.")
    if now.stale:
        reason = f"its data ends on {format_date(now.data_end)} and {age_words(now.age)}"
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


def _blind_spots(now: PumpFacts) -> Iterator[Conclusion]:
    """Reasons why the lack of an alarm does not show health."""
    pump, used = now.results.name, now.diagnosis.windows.tags
    if dry := [label_of(now.results.tag_table, tag) for tag in now.no_flow]:
        reason = f"it is running, but {listed(dry)} reads next to nothing"
        action = "Confirm at once that it is pumping. If it is, have the meter checked."
        yield replace(cannot_tell(pump, reason, action, "Dead-heading"), severity="Medium")
    if now.by_chance:
        action = "Rely on routine inspection. Check the failure log's times and modes, and retrain."
        yield cannot_tell(pump, "its model did no better than chance on past failures", action)
    if now.learned.settings.method == "published" and not now.learned.training.pattern_modes:
        reason = "the published method has no failure pattern to look for"
        yield cannot_tell(pump, reason, "Train it with the default method, which needs none.")
    if changed := [tag for tag in now.changed_tags if tag not in now.lost_weather]:
        tags = _named(now, changed)
        reason = f"the new data for {tags} does not match what the model learned from"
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
    faulty = dict.fromkeys(f.tag for f in now.faulty_instruments if f.tag not in now.lost_weather)
    if faulty and (
        len(faulty) >= _BLIND_SHARE * len(used) or faulty.keys() & telling_tags(now.learned)
    ):
        yield cannot_tell(
            pump, f"there are no usable readings of {_named(now, faulty)}", "", INSTRUMENT
        )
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
    pump = now.results.name
    for breach in now.past_a_limit:
        sentence = f"{pump} has no alarm yet, but last had {describe_breach(breach, now.results)}."
        basis = "One reading can be a spike. An alarm is raised if it stays there."
        action = "Confirm the reading on the pump."
        severity: Severity = "Medium" if breach.level == "trip" else "Low"
        yield Conclusion("No alarm", sentence, severity, basis, action)
    for finding in now.diagnosis.findings:
        if finding.code == "departure_beginning" and finding.start == now.data_end:
            sentence = f"{pump} has no alarm yet. {finding.text}"
            basis = "It has not lasted long enough to tell."
            yield Conclusion("No alarm", sentence, "Low", basis, _KEEP_WATCHING)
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
            f"{pump} has no alarm now, but showed {signs_of(cleared)} until "
            f"{format_time(cleared.end)}."
        )
        basis = "The alarm cleared with no repair on record."
        yield Conclusion("No alarm", sentence, "Low", basis, _KEEP_WATCHING)
    if now.evidence_rising:
        sentence = f"{pump} has no alarm, but its latest readings are close to raising one."
        basis = "The evidence of a fault is near the alarm level."
        yield Conclusion("No alarm", sentence, "Low", basis, _KEEP_WATCHING)
    if spiking := _named(now, now.spiking):
        sentence = f"{pump} has no alarm, but {spiking} spiked again and again in the last day."
        basis = "A loose wire does that, and so does a fault that comes and goes."
        yield Conclusion("No alarm", sentence, "Low", basis, "Confirm the reading on the pump.")
    unusable = [*(fault.tag for fault in now.faulty_instruments), *now.lost_weather]
    if faulty := _named(now, dict.fromkeys(unusable)):
        sentence = f"{pump} shows no sign of trouble, but there are no usable readings of {faulty}."
        yield Conclusion(
            "No alarm", sentence, "Low", "The other tags are as expected.", "", INSTRUMENT
        )
    yield from _other_reservations(now)


def _other_reservations(now: PumpFacts) -> Iterator[Conclusion]:
    """Those that do not come from the latest readings."""
    pump = now.results.name
    if failure := now.unrepaired_failure:
        sentence = (
            f"{pump} has no alarm, but the log has a failure on {format_time(failure.start)} with "
            "no repair after it."
        )
        action = "Check the pump, and enter the end of the repair in the log."
        yield Conclusion(
            "No alarm", sentence, "Medium", "The pump has run on.", action, failure.mode
        )
    for stop in now.outages:
        unexplained = stop.may_be_a_trip or stop.kind == "detected"
        if unexplained and stop.overlaps(now.data_end - FRESH_FOR, now.data_end):
            sentence = f"{pump} has no alarm, but may have tripped on {format_time(stop.start)}."
            yield Conclusion("No alarm", sentence, "Low", f"{capitalised(stop.reason)}.", _FIND_OUT)
    for tag, level in now.in_zone_c.items():
        reading = format_number(level, now.results.units.get(tag, ""))
        label = label_of(now.results.tag_table, tag)
        sentence = f"{pump} has no alarm, but {label} is {reading}, in zone C."
        basis = "ISO 10816 allows running in zone C only for a limited time."
        yield Conclusion("No alarm", sentence, "Low", basis, "Plan to find the cause.", GENERAL)
    for finding in now.results.findings:
        recent = finding.start and now.data_end - FRESH_FOR <= finding.start <= now.data_end
        if finding.code == "unit_unconfirmed" or (finding.code == "unit_converted" and recent):
            basis = "A real change of that size would be hidden by a conversion."
            action = "Confirm that the tag's unit was changed."
            yield Conclusion(
                "No alarm", f"{pump} has no alarm. {finding.text}", "Low", basis, action
            )
    for observation in now.results.observations:
        if observation.level == "warning" and observation.has_begun_by(now.today):
            sentence = f"{pump} has no alarm. {observation.text}"
            yield Conclusion(
                "No alarm", sentence, "Low", "It is not all well, though.", _KEEP_WATCHING
            )
    if (unjudged := now.unjudged) > _BRIEFLY_UNJUDGED:
        sentence = f"{pump} has no alarm, but its last {format_roughly(unjudged)} were not judged."
        basis = "It had only just started, or the readings were too few."
        yield Conclusion("No alarm", sentence, "Low", basis, _KEEP_WATCHING)
    if now.learned.training.track_record.verdict not in ("good", "fair"):
        sentence = (
            f"{pump} shows no sign of trouble: it ran as it usually does up to "
            f"{format_time(now.data_end)}."
        )
        basis = "No alarm stands, but too few failures are on record to test the model's warnings."
        yield Conclusion("No alarm", sentence, "None", basis, "None. Keep to routine inspection.")


def _aged(now: PumpFacts) -> str:
    return age_clause(now.data_end, now.today) if now.stale else ""


def _untimed(alarm: Alarm) -> Alarm:
    return alarm.replace(time_to_failure=None)


def _named(now: PumpFacts, tags: Iterable[str]) -> str:
    return listed(label_of(now.results.tag_table, tag) for tag in tags)
