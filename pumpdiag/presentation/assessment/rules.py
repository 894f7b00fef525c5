"""The rules that turn the facts about a pump into a finding. The first that applies decides."""

from collections.abc import Iterator
from dataclasses import replace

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
from pumpdiag.presentation.assessment.conclusion import Conclusion, cannot_tell
from pumpdiag.presentation.assessment.facts import FRESH_FOR, PumpFacts, age_clause, age_words
from pumpdiag.presentation.assessment.reservations import FIND_OUT, REPEATEDLY, no_alarm, tags_named
from pumpdiag.presentation.formats import (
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
_IMPORT = "Import the newest export and diagnose again."


def conclude(now: PumpFacts) -> Conclusion:
    found = (
        _down(now)
        or _stopped(now)
        or _alarm(now)
        or next(_reasons_to_doubt_the_data(now), None)
        or _watch(now)
        or next(_blind_spots(now), None)
        or no_alarm(now)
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
            f"That happened {REPEATEDLY}."
            if had in found.sentence
            else f"It had {had}, and was past it {REPEATEDLY}.",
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
        action = FIND_OUT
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
        return Conclusion("Stopped", sentence, "Medium", basis, FIND_OUT, since=since)
    if now.watch:
        return _watch(now)
    if results.partner and not partner and reason not in (_ROUTINE, MARKED_AS_PLANNED):
        sentence = f"{stopped}, and nothing shows that {results.partner} took over."
        basis = "No alarm preceded the stop, but a planned swap would have kept one pump running."
        return Conclusion("Stopped", sentence, "Low", basis, FIND_OUT, since=since)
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
        doubt = f"But the new data for {tags_named(now, changed)} does not match the earlier data."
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
        tags = tags_named(now, changed)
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
            pump, f"there are no usable readings of {tags_named(now, faulty)}", "", INSTRUMENT
        )
    if now.judged_window is None or now.state in (None, "NO DATA"):
        reason = "it has too little settled running with good readings in its latest data"
        yield cannot_tell(pump, reason, "Diagnose it again once it has run steadily for a while.")
    if any(warning in now.diagnosis.findings for warning in now.warnings):
        reason = "its latest data is outside what the model can judge"
        yield cannot_tell(
            pump, reason, "See to the data problems, and retrain if the duty changed."
        )


def _aged(now: PumpFacts) -> str:
    return age_clause(now.data_end, now.today) if now.stale else ""


def _untimed(alarm: Alarm) -> Alarm:
    return alarm.replace(time_to_failure=None)
