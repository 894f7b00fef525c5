"""What weakens a finding, in sentences for the report's first sheet."""

from collections.abc import Iterator

from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.tags import label_of
from pumpdiag.presentation.assessment.facts import FRESH_FOR, PumpFacts, age_words
from pumpdiag.presentation.formats import format_time


def caveats(facts: PumpFacts, alarm: Alarm | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*_of_data(facts), *_of_log(facts), *_of_model(facts, alarm)]))


def _of_data(facts: PumpFacts) -> Iterator[str]:
    if facts.stale:
        yield f"The data {age_words(facts.age)}: the pump may have changed since."
    if facts.undiagnosed:
        yield f"Data after {format_time(facts.data_end)} has not been diagnosed."
    yield from (warning.text for warning in facts.warnings)
    for fault in facts.faulty_instruments:
        if fault.tag not in facts.changed_tags:
            tag, since = label_of(facts.results.tag_table, fault.tag), format_time(fault.start)
            yield f"Since {since}, {tag} has had {fault.kind} readings."
    if latest := max(facts.results.sensor_files, key=lambda file: file.period.end, default=None):
        yield from (finding.text for finding in latest.findings if finding.level == "warning")


def _of_log(facts: PumpFacts) -> Iterator[str]:
    if failure := facts.later_failure:
        yield f"The log has a failure on {format_time(failure.start)}, after the data ends."
    for outage in facts.outages:
        if outage.kind == "detected" and outage.overlaps(
            facts.data_end - FRESH_FOR, facts.data_end
        ):
            yield f"The outage detected on {format_time(outage.start)} is not in the failure log."


def _of_model(facts: PumpFacts, alarm: Alarm | None) -> Iterator[str]:
    training = facts.learned.training
    yield from (finding.text for finding in training.findings if finding.level == "warning")
    if facts.results.next_step is not None:
        yield "The settings, the review or the history have changed since the model was trained."
    if facts.data_end > facts.learned.prepared.period.end:
        return
    if alarm and not alarm.limits_only:
        yield "The model was trained on this same data, so the alarm is not an independent test."
    elif not alarm and training.track_record.verdict == "too_few_failures":
        yield "The model learned what is usual from this same data, so a fault could hide in it."
