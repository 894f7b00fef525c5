"""The rules that turn the facts about a pump into a finding. The first that applies decides."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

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
from pumpdiag.presentation.assessment.reservations import FIND_OUT, no_alarm
from pumpdiag.presentation.formats import (
    format_date,
    format_number,
    format_roughly,
    format_time,
    listed,
)
from pumpdiag.presentation.key_tags import indicative_tags
from pumpdiag.presentation.recommended_checks import GENERAL, INSTRUMENT

_, _ROUTINE, _SWAP = STOP_REASONS
_BLIND_SHARE = 0.25
"""With this share of its tags unusable, a model could miss a fault."""
_REPEATEDLY = "several times in its last day of running"
_IMPORT = "Import the newest export and diagnose again."


def conclude(facts: PumpFacts) -> Conclusion:
    found = (
        _down(facts)
        or _stopped(facts)
        or _alarm(facts)
        or next(_outdated_data(facts), None)
        or _watch(facts)
        or next(_blind_spots(facts), None)
        or no_alarm(facts)
    )
    if not facts.stale:
        for concern in _concerns(facts, found):
            found = _with_concern(facts, found, *concern)
    return replace(
        found, at_rest=facts.at_rest and not (facts.outage and facts.outage.reason == _ROUTINE)
    )


def _concerns(facts: PumpFacts, found: Conclusion) -> Iterator[tuple[str, str, str]]:
    """A sentence, basis and action for what raises no alarm, but must be said in any state."""
    results = facts.results
    for breach in () if found.alarm else facts.repeated_trips[:1]:
        had = describe_breach(breach, results)
        yield (
            f"That happened {_REPEATEDLY}."
            if had in found.sentence
            else f"It had {had}, and was past it {_REPEATEDLY}.",
            "None lasted, but a fault that comes and goes does that, as does a loose wire.",
            "Confirm the reading on the pump today.",
        )
    for tag, level in facts.signs_at_rest.items():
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
    facts: PumpFacts, found: Conclusion, sentence: str, basis: str, action: str
) -> Conclusion:
    if found.severity == "None" and found.condition != "Stopped":
        found = replace(found, condition="No alarm", sentence=f"{facts.results.name} has no alarm.")
    if found.severity not in ("High", "Medium"):
        found = replace(found, severity="Medium", basis=basis, action=action)
    return replace(found, sentence=f"{found.sentence} {sentence}")


def _down(facts: PumpFacts) -> Conclusion | None:
    failure = facts.failure_behind_the_stop
    unrepaired = failure is not None and (failure.end is None or failure.end > facts.data_end)
    if facts.state not in ("BROKEN", "RECOVERING") and not unrepaired:
        return None
    outage = facts.outage
    if failure and not (outage and outage.kind == "logged"):
        start = min(failure.start, facts.data_end)
        outage = Outage(start=start, end=facts.data_end, kind="logged", mode=failure.mode)
    mode = outage.mode if outage and outage.mode != UNSPECIFIED else None
    alarm = facts.unexplained_alarm(outage.start if outage else facts.data_end)
    sentence = f"{_pump_is(facts)} down or not yet back to normal"
    if outage:
        sentence += f", since {format_time(outage.start)}"
    if outage and outage.kind == "logged":
        sentence += f", after a logged failure ({mode})" if mode else ", after a logged failure"
        basis = "The failure is on record, and the readings have not returned to normal."
        action = "Complete the repair, and confirm normal readings after the restart."
    else:
        if alarm:
            sentence += f", after showing {signs_of(alarm)}{evidence_clause(alarm, facts.results)}"
        basis = "The outage was detected in the readings and is not in the failure log."
        action = FIND_OUT
    if alarm and mode:
        alarm = alarm.replace(in_doubt=False)  # The log has settled it.
    mode = mode or (alarm.mode if alarm else None)
    sentence += f"{_age_if_stale(facts)}."
    since, alarm = outage.start if outage else None, alarm and _without_forecast(alarm)
    return Conclusion("Down", sentence, "High", basis, action, mode or GENERAL, mode, since, alarm)


def _stopped(facts: PumpFacts) -> Conclusion | None:
    if facts.state != "STOPPED":
        return None
    results, since = facts.results, facts.outage.start if facts.outage else None
    stopped = f"{_pump_is(facts)} stopped"
    reason = facts.outage.reason if facts.outage else ""
    # It will run again within the hour or day, so its alarm still stands.
    if reason == _ROUTINE and (standing := _alarm(facts)):
        return standing
    partner = f"; {results.partner} took over" if reason.startswith(_SWAP) else ""
    stopped += f" (since {format_time(since)}{partner})" if since else ""
    conclusion = partial(Conclusion, "Stopped", since=since)
    before_restart = "Find the cause before the pump is restarted."
    if alarm := facts.unexplained_alarm(since or facts.data_end):
        showed = f"{signs_of(alarm)} when it last ran{evidence_clause(alarm, results)}"
        basis = "An alarm stood when the pump stopped, and no repair is on record."
        return replace(
            in_alarm(results, _without_forecast(alarm), facts.today),
            sentence=f"{stopped}, and showed {showed}{_age_if_stale(facts)}.",
            severity="Medium",
            basis=f"{basis} {limit_sentence(alarm)}".strip(),
            action=before_restart,
        )
    if any(_outdated_data(facts)):
        return None
    if failure := facts.failure_behind_the_stop:
        sentence = f"{stopped}, and has not run since its failure of {format_date(failure.start)}."
        basis = "The log has the repair as finished, but no running shows that it worked."
        action = "Confirm normal readings after the restart."
        return conclusion(sentence, "Not known", basis, action)
    if rise := _rise_before_the_stop(facts):
        sentence = f"{stopped}, and {rise} just before it stopped."
        basis = "That was too brief to raise an alarm, but it may be why the pump stopped."
        return conclusion(sentence, "Medium", basis, before_restart, GENERAL)
    if facts.outage and facts.outage.may_be_a_trip:
        sentence = f"{stopped}, and may have tripped: {reason.removeprefix(f'{_SWAP}, but ')}."
        basis = "The stop is not in the log, and it was not like a planned swap."
        return conclusion(sentence, "Medium", basis, FIND_OUT)
    if facts.watch:
        return _watch(facts)
    if results.partner and not partner and reason not in (_ROUTINE, MARKED_AS_PLANNED):
        sentence = f"{stopped}, and nothing shows that {results.partner} took over."
        basis = "No alarm preceded the stop, but a planned swap would have kept one pump running."
        return conclusion(sentence, "Low", basis, FIND_OUT)
    if facts.signs_at_rest or facts.repeated_trips:  # `_concerns` says the rest.
        return conclusion(f"{stopped}.", "Low", "")
    sentence = f"{stopped}, with no sign that it failed; its health shows only while it runs."
    if facts.no_better_than_chance:
        basis = "No alarm preceded the stop, but the model cannot tell a failing pump."
        action = "Confirm that the stop was planned."
        return conclusion(sentence, "Not known", basis, action)
    action = "None. Diagnose it again after the restart."
    return conclusion(sentence, "None", "No alarm preceded the stop.", action)


def _rise_before_the_stop(facts: PumpFacts) -> str:
    past = facts.past_a_limit[:1]
    named = [label_of(facts.results.tag_table, breach.tag) for breach in past]
    risen = listed(label for label in facts.risen_before_the_stop[:3] if label not in named)
    clauses = [f"had {describe_breach(breach, facts.results)}," for breach in past]
    return " and ".join([*clauses, f"{risen} rose"] if risen else clauses)


def _alarm(facts: PumpFacts) -> Conclusion | None:
    alarm = facts.alarm
    if not alarm or facts.dismissal(alarm):
        return None
    found = in_alarm(facts.results, alarm, facts.today, _age_if_stale(facts))
    if changed := [driver.tag for driver in alarm.drivers[:3] if driver.tag in facts.changed_tags]:
        tags = facts.tags_named(changed)
        caveat = f"But the new data for {tags} does not match the earlier data."
        basis, advice = "A change of unit or of instrument could be the cause.", INSTRUMENT
    elif facts.no_better_than_chance and not alarm.breaches:
        caveat = "But its model cannot tell whether a failure will follow."
        basis, advice = "The model's past alarms were no better than chance.", GENERAL
    else:
        return found
    return replace(
        found,
        sentence=f"{found.sentence} {caveat}",
        severity=found.severity if alarm.breaches else "Medium",
        basis=f"{raised_clause(alarm, facts.results)}. {basis}",
        advice=advice,
        alarm=_without_forecast(alarm),
    )


def _watch(facts: PumpFacts) -> Conclusion | None:
    if not (watch := facts.watch):
        return None
    results = facts.results
    sentence = f"{results.name} has changed since {format_date(watch.start)}"
    sentence += f"{evidence_clause(watch, results)}.{repair_remark(results, watch.start)}"
    basis = "It is not yet worth a work order."
    action = "Look at it on the next round. If the change is harmless, accept it as the new normal."
    return Conclusion(
        "Watch", sentence, "Low", basis, action, watch.mode, since=watch.start, watch=watch
    )


def _outdated_data(facts: PumpFacts) -> Iterator[Conclusion]:
    """Reasons why the data does not show the pump as it is today."""
    pump = facts.results.name
    if facts.has_future_readings:
        reason = "its newest readings are dated in the future, and were set aside"
        yield cannot_tell(pump, reason, "Check the export's dates and this computer's clock.")
    if facts.undiagnosed:
        reason = f"its data after {format_time(facts.data_end)} has not been diagnosed"
        yield cannot_tell(pump, reason, "Diagnose the pump again.")
    if facts.stale:
        reason = f"its data ends on {format_date(facts.data_end)} and {age_words(facts.age)}"
        if facts.no_better_than_chance:
            reason += ", and its model did no better than chance on past failures"
        elif not facts.alarm and facts.judged_window is not None:
            reason += "; no alarm stood when it ended"
        basis = "A fault can develop within a week, so older data proves nothing."
        yield replace(cannot_tell(pump, reason, _IMPORT), basis=basis)
    if failure := facts.later_failure:
        reason = f"the log has a failure on {format_time(failure.start)}, after its data ends"
        yield cannot_tell(pump, reason, _IMPORT)
    if failure := facts.open_failure:
        reason = (
            f"the failure logged on {format_time(failure.start)} was not over when its data ends"
        )
        yield cannot_tell(pump, reason, "Complete the repair, then diagnose again.", failure.mode)


def _blind_spots(facts: PumpFacts) -> Iterator[Conclusion]:
    """Reasons why the lack of an alarm does not show health."""
    pump, used = facts.results.name, facts.diagnosis.windows.tags
    if facts.no_flow:
        reason = f"it is running, but {facts.tags_named(facts.no_flow)} reads next to nothing"
        action = "Confirm at once that it is pumping. If it is, have the meter checked."
        yield replace(cannot_tell(pump, reason, action, "Dead-heading"), severity="Medium")
    if facts.no_better_than_chance:
        action = "Rely on routine inspection. Check the failure log's times and modes, and retrain."
        yield cannot_tell(pump, "its model did no better than chance on past failures", action)
    if facts.learned.settings.method == "published" and not facts.learned.training.pattern_modes:
        reason = "the published method has no failure pattern to look for"
        yield cannot_tell(pump, reason, "Train it with the default method, which needs none.")
    if changed := [tag for tag in facts.changed_tags if tag not in facts.missing_weather]:
        tags = facts.tags_named(changed)
        reason = f"the new data for {tags} does not match what the model learned from"
        yield cannot_tell(pump, reason, "Mend the export, or retrain the model without that data.")
    if facts.alarm and facts.dismissal(facts.alarm) == "instrument":
        reason = "the engineer put its standing alarm down to an instrument, which can hide a fault"
        yield cannot_tell(pump, reason, "", INSTRUMENT)
    verdict = facts.results.history.verdict_on(facts.alarm) if facts.alarm else None
    if verdict and facts.data_end > verdict.end + FRESH_FOR:
        stood = format_roughly(facts.data_end - verdict.end)
        reason = f"an alarm that was dismissed as false has stood for {stood} more"
        yield cannot_tell(
            pump, reason, "Look at the alarm again, and retrain if it is still false."
        )
    faulty = dict.fromkeys(
        f.tag for f in facts.faulty_instruments if f.tag not in facts.missing_weather
    )
    if faulty and (
        len(faulty) >= _BLIND_SHARE * len(used) or faulty.keys() & indicative_tags(facts.learned)
    ):
        yield cannot_tell(
            pump, f"there are no usable readings of {facts.tags_named(faulty)}", "", INSTRUMENT
        )
    if facts.judged_window is None or facts.state in (None, "NO DATA"):
        reason = "it has too little settled running with good readings in its latest data"
        yield cannot_tell(pump, reason, "Diagnose it again once it has run steadily for a while.")
    if any(warning in facts.diagnosis.findings for warning in facts.warnings):
        reason = "its latest data is outside what the model can judge"
        yield cannot_tell(
            pump, reason, "See to the data problems, and retrain if the duty changed."
        )


def _pump_is(facts: PumpFacts) -> str:
    return f"{facts.results.name} {'was' if facts.stale else 'is'}"


def _age_if_stale(facts: PumpFacts) -> str:
    return age_clause(facts.data_end, facts.today) if facts.stale else ""


def _without_forecast(alarm: Alarm) -> Alarm:
    return alarm.replace(time_to_failure=None)
