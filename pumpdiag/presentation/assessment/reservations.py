"""What keeps a running pump with no alarm from being called healthy."""

from collections.abc import Iterable, Iterator
from datetime import timedelta

from pumpdiag.domain.records.tags import label_of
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
    listed,
)
from pumpdiag.presentation.recommended_checks import GENERAL, INSTRUMENT

_BRIEFLY_UNJUDGED = timedelta(hours=2)
KEEP_WATCHING = "Watch the trends, and diagnose again with the next export."
FIND_OUT = "Find out why the pump stopped, and log it as a failure or as a planned stop."
REPEATEDLY = "several times in its last day of running"


def no_alarm(now: PumpFacts) -> Conclusion:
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
            yield Conclusion("No alarm", sentence, "Low", basis, KEEP_WATCHING)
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
        yield Conclusion("No alarm", sentence, "Low", basis, KEEP_WATCHING)
    if now.evidence_rising:
        sentence = f"{pump} has no alarm, but its latest readings are close to raising one."
        basis = "The evidence of a fault is near the alarm level."
        yield Conclusion("No alarm", sentence, "Low", basis, KEEP_WATCHING)
    if spiking := tags_named(now, now.spiking):
        sentence = f"{pump} has no alarm, but {spiking} spiked again and again in the last day."
        basis = "A loose wire does that, and so does a fault that comes and goes."
        yield Conclusion("No alarm", sentence, "Low", basis, "Confirm the reading on the pump.")
    unusable = [*(fault.tag for fault in now.faulty_instruments), *now.lost_weather]
    if faulty := tags_named(now, dict.fromkeys(unusable)):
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
            yield Conclusion("No alarm", sentence, "Low", f"{capitalised(stop.reason)}.", FIND_OUT)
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
                "No alarm", sentence, "Low", "It is not all well, though.", KEEP_WATCHING
            )
    if (unjudged := now.unjudged) > _BRIEFLY_UNJUDGED:
        sentence = f"{pump} has no alarm, but its last {format_roughly(unjudged)} were not judged."
        basis = "It had only just started, or the readings were too few."
        yield Conclusion("No alarm", sentence, "Low", basis, KEEP_WATCHING)
    if now.learned.training.track_record.verdict not in ("good", "fair"):
        sentence = (
            f"{pump} shows no sign of trouble: it ran as it usually does up to "
            f"{format_time(now.data_end)}."
        )
        basis = "No alarm stands, but too few failures are on record to test the model's warnings."
        yield Conclusion("No alarm", sentence, "None", basis, "None. Keep to routine inspection.")


def tags_named(now: PumpFacts, tags: Iterable[str]) -> str:
    return listed(label_of(now.results.tag_table, tag) for tag in tags)
