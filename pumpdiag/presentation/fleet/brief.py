"""A pump in a few kilobytes: what a list of hundreds shows without loading their results."""

import json
from dataclasses import replace
from datetime import datetime
from typing import Self

from pydantic import Field

from pumpdiag.domain.findings import Finding
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.domain.value import Value
from pumpdiag.presentation.assessment.facts import age_words
from pumpdiag.presentation.assessment.pump_assessment import Assessment
from pumpdiag.presentation.json_values import details_of


class Brief(Value):
    assessment: Assessment
    log_only: bool
    alarms: tuple[Alarm, ...]
    watches: tuple[Alarm, ...]
    findings: tuple[Finding, ...]
    """About the pump as a whole, and its diagnosis."""
    trained_until: datetime | None
    """None for a pump with no model."""
    diagnosed_until: datetime | None
    has_unlearned_data: bool
    labels: dict[str, str] = Field(default_factory=dict)
    """Of its tags, by name."""
    details: str = ""
    """What else `--json` says of it, where that was asked for. Text is the quickest to load."""

    @classmethod
    def of(cls, results: PumpResults, assessment: Assessment, detailed: bool = False) -> "Brief":
        learned, diagnosis = results.learned, results.diagnosis
        return cls.model_construct(
            assessment=assessment,
            log_only=results.log_only,
            alarms=results.alarms,
            watches=results.watches,
            findings=(*results.findings, *(diagnosis.findings if diagnosis else ())),
            trained_until=learned.prepared.period.end if learned else None,
            diagnosed_until=diagnosis.period.end if diagnosis else None,
            has_unlearned_data=results.has_unlearned_data,
            labels={name: tag.label for name, tag in results.tag_table.items()},
            details=json.dumps(details_of(results, assessment)) if detailed else "",
        )

    def on(self, today: datetime) -> Self:
        """With the age of its data counted from another day, and nothing else changed."""
        found = self.assessment
        was, now = (age_words(day - (found.data_end or day)) for day in (found.as_of, today))
        aged = replace(
            found,
            as_of=today,
            sentence=found.sentence.replace(was, now),
            problems=tuple(problem.replace(was, now) for problem in found.problems),
        )
        return self.model_copy(update={"assessment": aged})
