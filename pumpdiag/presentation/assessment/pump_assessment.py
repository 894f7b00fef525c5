"""How a pump is, in the terms of the fleet overview and the report's first sheet."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import get_args

import numpy as np

from pumpdiag.domain.incidents import incidents
from pumpdiag.domain.records.alarm_record import AlarmRecord
from pumpdiag.domain.records.alarms import Alarm, Driver, TimeToFailure
from pumpdiag.domain.results.pump import ProjectSummary, PumpResults, ReportOptions
from pumpdiag.presentation.alarms import (
    confidence_sentence,
    main_drivers,
    signs_of,
    suspect_sentence,
    time_to_limit_sentence,
)
from pumpdiag.presentation.assessment.alarm_conclusion import in_alarm
from pumpdiag.presentation.assessment.caveats import caveats
from pumpdiag.presentation.assessment.conclusion import Conclusion, Condition, Severity, cannot_tell
from pumpdiag.presentation.assessment.facts import FRESH_FOR, PumpFacts, age_clause
from pumpdiag.presentation.assessment.rules import conclude
from pumpdiag.presentation.formats import (
    capitalised,
    counted,
    format_date,
    format_range,
    format_roughly,
    format_time,
)
from pumpdiag.presentation.input_tables import no_model_sentence
from pumpdiag.presentation.key_tags import key_tags
from pumpdiag.presentation.recommended_checks import advice_on
from pumpdiag.presentation.track_record import VERDICTS, track_record_line

_SPARKLINE_POINTS, _SPARKLINE_WINDOWS = 60, 120
_WHOLE_PERIOD = ReportOptions()


@dataclass(frozen=True, kw_only=True)
class Assessment(Conclusion):
    pump: str
    checks: tuple[str, ...]
    as_of: datetime
    """The moment from which the data's age is judged."""
    record: AlarmRecord | None = None
    """Of its alarm: the status, owner, work order and due date."""
    confidence: str = ""
    """How sure the mode is, and what else it could be. Empty where there is no alarm."""
    suspect: str | None = None
    suspect_reasons: str = ""
    time_left: str = ""
    """To failure, or else to a limit. Empty where neither can be told."""
    observations: tuple[str, ...] = ()
    """What else is worth knowing."""
    evidence: tuple[Driver, ...] = ()
    """Up to three tags: the alarm's drivers, or else the latest values of the tags that matter."""
    track_record: str = ""
    trust: str = "No model"
    """The track record's verdict alone."""
    data_end: datetime | None = None
    stale: bool = False
    problems: tuple[str, ...] = ()
    """What weakens the finding."""
    news: str = ""
    """What the latest import brought."""
    sparkline: tuple[float, ...] = ()
    """The recent evidence of a fault, where 1 raises an alarm. NaN where it was not judged."""

    @property
    def time_to_failure(self) -> TimeToFailure | None:
        return self.alarm.time_to_failure if self.alarm else None

    @property
    def deadline(self) -> datetime | None:
        if not (left := self.time_to_failure):
            return None
        deadline = left.as_of + left.low
        # Minutes would be false precision in an estimate of days.
        return deadline.replace(minute=0, second=0, microsecond=0) if left.low.days else deadline

    @property
    def by_when(self) -> str:
        """The deadline in words; empty where there is none."""
        if not self.deadline:
            return ""
        if self.deadline <= self.as_of:
            return f"Now: failure could come at any time from {format_date(self.deadline)}."
        soon = self.deadline - self.as_of < timedelta(days=2)
        deadline = format_time(self.deadline) if soon else format_date(self.deadline)
        return f"Before {deadline}, the early end of the time-to-failure range."

    @property
    def action_and_deadline(self) -> str:
        return f"{self.action} {self.by_when}".strip()

    @property
    def data_age(self) -> timedelta | None:
        return max(self.as_of - self.data_end, timedelta(0)) if self.data_end else None

    @property
    def urgency(self) -> tuple[int, int, datetime, str]:
        """Sorts the most urgent pump first."""
        severity = get_args(Severity).index(self.severity)
        condition = get_args(Condition).index(self.condition)
        return severity, condition, self.deadline or datetime.max, self.pump


def assess(
    results: PumpResults, project: ProjectSummary, options: ReportOptions = _WHOLE_PERIOD
) -> Assessment:
    today = options.end or project.as_of or datetime.now()
    if options.end and results.period:  # A report that ends in the future must not age the data.
        today = min(today, max(datetime.now(), results.period.end))
    learned, diagnosis = results.learned, results.diagnosis
    if not learned or not diagnosis or (options.end and options.end < diagnosis.period.start):
        return _without_diagnosis(results, project, today)
    newest = max(diagnosis.period.end, (results.period or diagnosis.period).end)
    facts = PumpFacts(results, learned, diagnosis, today, min(options.end or newest, newest))
    if options.start and facts.data_end < options.start:
        reason = "it has no diagnosed data in the report's period"
        conclusion = cannot_tell(results.name, reason, "Import data for it, or change the period.")
    else:
        conclusion = conclude(facts)
    alarm = conclusion.alarm
    return replace(
        _assessment_of(conclusion, results, project, today),
        confidence=_confidence(facts, alarm),
        evidence=_evidence(facts, alarm or conclusion.watch),
        data_end=facts.data_end,
        stale=facts.stale,
        problems=caveats(facts, alarm),
        news=_news(facts),
        sparkline=_sparkline(facts),
    )


def _without_diagnosis(
    results: PumpResults, project: ProjectSummary, today: datetime
) -> Assessment:
    problems = tuple(f.text for f in results.findings if f.level == "warning")
    standing = (a for a in results.alarms if a.start <= today and (a.active or a.end > today))
    if not results.diagnosis and results.period and (alarm := next(standing, None)):
        end = results.period.end
        aged = age_clause(end, today) if today - end > FRESH_FOR else ""
        return replace(
            _assessment_of(in_alarm(results, alarm, today, aged), results, project, today),
            confidence=confidence_sentence(alarm, results.tag_table),
            evidence=alarm.drivers[:3],
            data_end=end,
            stale=bool(aged),
            problems=problems,
        )
    if results.diagnosis and results.learned:
        reason, action = "it has no data in the report's period", "Choose a later period."
    elif results.damage:
        reason, action = "its saved results are damaged", "Train the model again: choose Run all."
    elif results.learned:
        reason, action = "its data has not been diagnosed", "Diagnose the pump."
    elif results.sensor_files:
        reason, action = "no model has been trained for it", "Train a model: choose Run all."
    else:
        reason, action = "it has no sensor data", "Import a historian export."
    return replace(
        _assessment_of(cannot_tell(results.name, reason, action), results, project, today),
        data_end=results.period.end if results.period and not results.diagnosis else None,
        problems=problems,
    )


def _assessment_of(
    found: Conclusion, results: PumpResults, project: ProjectSummary, today: datetime
) -> Assessment:
    shown = found.alarm or found.watch
    advice = advice_on(shown, found.advice, project.checks, found.at_rest) if found.advice else None
    found = replace(
        found,
        sentence=" ".join([found.sentence, *_remarks(found, results)]),
        action=found.action or (advice.action if advice else ""),
    )
    record = results.learned.training.track_record if results.learned else None
    return Assessment(
        **vars(found),
        suspect=shown.suspect if shown else None,
        suspect_reasons=suspect_sentence(shown) if shown else "",
        time_left=_time_left(shown, results) if shown and not found.at_rest else "",
        observations=tuple(
            o.text
            for o in results.observations
            if o.has_begun_by(today) and o.text not in found.sentence
        ),
        pump=results.name,
        checks=advice.checks if advice else (),
        as_of=today,
        record=results.record_of(found.alarm) if found.alarm else None,
        track_record=track_record_line(record) if record else no_model_sentence(results),
        trust=VERDICTS[record.verdict] if record else "No model",
    )


def _remarks(found: Conclusion, results: PumpResults) -> Iterator[str]:
    """What belongs in the finding whatever the state."""
    has_future_readings = any(finding.code == "future_readings" for finding in results.findings)
    if has_future_readings and "set aside" not in found.sentence:
        yield "Readings dated in the future were set aside."
    if failure := results.spare_failure:
        day = format_date(failure.start)
        yield f"Its spare, {results.partner}, has not run since it failed on {day}."
    if results.spare_alarm:
        spare, alarm = results.spare_alarm
        yield f"Its spare, {spare}, cannot be relied on: it has shown {signs_of(alarm)}."


def _time_left(alarm: Alarm, results: PumpResults) -> str:
    parts = [time_to_limit_sentence(alarm, results.tag_table)]
    if left := alarm.time_to_failure:
        span = capitalised(format_range(left.low, left.high))
        parts.insert(0, f"{span} to failure, from {format_date(left.as_of)}.")
    return " ".join(filter(None, parts))


def _confidence(facts: PumpFacts, alarm: Alarm | None) -> str:
    if alarm and facts.no_better_than_chance and not alarm.limits_only:
        return "None can be given: this model's alarms have been no better than chance."
    return confidence_sentence(alarm, facts.results.tag_table) if alarm else ""


def _evidence(facts: PumpFacts, alarm: Alarm | None) -> tuple[Driver, ...]:
    drivers: dict[str, Driver] = {}
    # An alarm that outlasts the report's period has drivers from after it.
    if alarm and alarm.end <= facts.until:
        for driver in (*main_drivers(alarm), *alarm.drivers):
            drivers.setdefault(driver.tag, driver)
    named = {d.tag for d in alarm.drivers} | {b.tag for b in alarm.breaches} if alarm else ()
    for tag in key_tags(facts.results, 6, alarm or facts.alarm):
        is_wanted = tag not in drivers and (not alarm or tag in named)
        if is_wanted and (reading := facts.latest_reading(tag)):
            drivers[tag] = reading
    return tuple(drivers.values())[:3]


def _news(facts: PumpFacts) -> str:
    since = facts.results.new_since
    if since is None or since >= facts.data_end:
        return ""
    groups = incidents(facts.diagnosis.alarms, facts.results.history, facts.results.watches)
    counts = {
        "new alarm": sum(group[0].start > since for group in groups),
        "cleared alarm": sum(g[0].start <= since <= g[-1].end and not g[-1].active for g in groups),
        "new outage": sum(o.start > since and o.kind != "stop" for o in facts.outages),
    }
    events = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
    return f"{events or 'No new alarm'} in {format_roughly(facts.data_end - since)} of data"


def _sparkline(facts: PumpFacts) -> tuple[float, ...]:
    scores = facts.diagnosis.timeline["score"].to_numpy(float)[: facts.window_count]
    scores = scores[-_SPARKLINE_WINDOWS:]
    if not len(scores):
        return ()
    firsts = np.unique(np.linspace(0, len(scores), _SPARKLINE_POINTS, endpoint=False).astype(int))
    return tuple(np.fmax.reduceat(scores, firsts).tolist())
