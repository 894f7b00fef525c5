"""What keeps a running pump with no alarm from being called healthy."""

from collections.abc import Iterator
from datetime import timedelta

from pumpdiag.presentation.alarms import (
    describe_breach,
    signs_of,
)
from pumpdiag.presentation.assessment.conclusion import Conclusion, Severity
from pumpdiag.presentation.assessment.facts import FRESH_FOR, PumpFacts
from pumpdiag.presentation.formats import (
    capitalised,
    format_date,
    format_number,
    format_roughly,
    format_time,
)
from pumpdiag.presentation.recommended_checks import GENERAL, INSTRUMENT

_BRIEFLY_UNJUDGED = timedelta(hours=2)
_CONFIRM = "Confirm the reading on the pump."
_KEEP_WATCHING = "Watch the trends, and diagnose again with the next export."
FIND_OUT = "Find out why the pump stopped, and log it as a failure or as a planned stop."


def no_alarm(facts: PumpFacts) -> Conclusion:
    """The condition is "Healthy", or the weaker "No alarm" if there is any reservation."""
    if reservation := next(_reservations(facts), None):
        return reservation
    sentence = (
        f"{facts.results.name} is healthy: it ran as expected, with no sign of a developing "
        f"failure, up to {format_time(facts.data_end)}."
    )
    basis = "No alarm stands, the data is fresh, and the model has warned of past failures."
    return Conclusion("Healthy", sentence, "None", basis, "None. Keep to routine maintenance.")


def _reservations(facts: PumpFacts) -> Iterator[Conclusion]:
    """In order of precedence: only the first is used."""
    pump = facts.results.name
    for breach in facts.past_a_limit:
        sentence = (
            f"{pump} has no alarm yet, but last had {describe_breach(breach, facts.results)}."
        )
        basis = "One reading can be a spike. An alarm is raised if it stays there."
        yield _reservation(sentence, basis, _CONFIRM, "Medium" if breach.level == "trip" else "Low")
    for finding in facts.diagnosis.findings:
        if finding.code == "departure_beginning" and finding.start == facts.data_end:
            sentence = f"{pump} has no alarm yet. {finding.text}"
            basis = "It has not lasted long enough to tell."
            yield _reservation(sentence, basis)
    if facts.alarm:
        sentence = (
            f"{pump} has no open alarm: the engineer dismissed the one raised on "
            f"{format_date(facts.alarm.start)} as false."
        )
        basis = "The readings behind the dismissed alarm still depart from what the model expects."
        action = "Retrain the model, so that it learns this running as healthy."
        yield _reservation(sentence, basis, action)
    if cleared := facts.unexplained_alarm(facts.data_end - FRESH_FOR):
        sentence = (
            f"{pump} has no alarm now, but showed {signs_of(cleared)} until "
            f"{format_time(cleared.end)}."
        )
        basis = "The alarm cleared with no repair on record."
        yield _reservation(sentence, basis)
    if facts.evidence_rising:
        sentence = f"{pump} has no alarm, but its latest readings are close to raising one."
        basis = "The evidence of a fault is near the alarm level."
        yield _reservation(sentence, basis)
    if spiking := facts.tags_named(facts.spiking):
        sentence = f"{pump} has no alarm, but {spiking} spiked again and again in the last day."
        basis = "A loose wire does that, and so does a fault that comes and goes."
        yield _reservation(sentence, basis, _CONFIRM)
    unusable = [*(fault.tag for fault in facts.faulty_instruments), *facts.missing_weather]
    if faulty := facts.tags_named(dict.fromkeys(unusable)):
        sentence = f"{pump} shows no sign of trouble, but there are no usable readings of {faulty}."
        yield _reservation(sentence, "The other tags are as expected.", "", advice=INSTRUMENT)
    yield from _other_reservations(facts)


def _other_reservations(facts: PumpFacts) -> Iterator[Conclusion]:
    """Those that do not come from the latest readings."""
    pump = facts.results.name
    if failure := facts.unrepaired_failure:
        sentence = (
            f"{pump} has no alarm, but the log has a failure on {format_time(failure.start)} with "
            "no repair after it."
        )
        action = "Check the pump, and enter the end of the repair in the log."
        yield _reservation(sentence, "The pump has run on.", action, "Medium", failure.mode)
    for stop in facts.outages:
        unexplained = stop.may_be_a_trip or stop.kind == "detected"
        if unexplained and stop.overlaps(facts.data_end - FRESH_FOR, facts.data_end):
            sentence = f"{pump} has no alarm, but may have tripped on {format_time(stop.start)}."
            yield _reservation(sentence, f"{capitalised(stop.reason)}.", FIND_OUT)
    for tag, level in facts.in_zone_c.items():
        reading = format_number(level, facts.results.units.get(tag, ""))
        sentence = f"{pump} has no alarm, but {facts.tags_named([tag])} is {reading}, in zone C."
        basis = "ISO 10816 allows running in zone C only for a limited time."
        yield _reservation(sentence, basis, "Plan to find the cause.", advice=GENERAL)
    for finding in facts.results.findings:
        recent = finding.start and facts.data_end - FRESH_FOR <= finding.start <= facts.data_end
        if finding.code == "unit_unconfirmed" or (finding.code == "unit_converted" and recent):
            basis = "A real change of that size would be hidden by a conversion."
            action = "Confirm that the tag's unit was changed."
            yield _reservation(f"{pump} has no alarm. {finding.text}", basis, action)
    for observation in facts.results.observations:
        if observation.level == "warning" and observation.has_begun_by(facts.today):
            sentence = f"{pump} has no alarm. {observation.text}"
            yield _reservation(sentence, "It is not all well, though.")
    if (unjudged := facts.unjudged) > _BRIEFLY_UNJUDGED:
        sentence = f"{pump} has no alarm, but its last {format_roughly(unjudged)} were not judged."
        basis = "It had only just started, or the readings were too few."
        yield _reservation(sentence, basis)
    if facts.learned.training.track_record.verdict not in ("good", "fair"):
        sentence = (
            f"{pump} shows no sign of trouble: it ran as it usually does up to "
            f"{format_time(facts.data_end)}."
        )
        basis = "No alarm stands, but too few failures are on record to test the model's warnings."
        yield _reservation(sentence, basis, "None. Keep to routine inspection.", "None")


def _reservation(
    sentence: str,
    basis: str,
    action: str = _KEEP_WATCHING,
    severity: Severity = "Low",
    advice: str | None = None,
) -> Conclusion:
    return Conclusion("No alarm", sentence, severity, basis, action, advice)
