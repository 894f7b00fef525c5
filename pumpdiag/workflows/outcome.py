"""What a job that adds files reports back."""

from dataclasses import dataclass, field

from pumpdiag.domain.findings import Finding
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.results.pump import ReportOptions
from pumpdiag.presentation.fleet.brief import Brief


@dataclass(frozen=True)
class Outcome:
    """What a job did. `load_pump` gives the full results."""

    pumps: tuple[str, ...]
    findings: tuple[Finding, ...] = ()
    """About the files that were added."""
    periods: dict[str, Interval] = field(default_factory=dict)
    """From `diagnose`: the time diagnosed, for each pump that had any."""
    alarms: dict[str, tuple[Alarm, ...]] = field(default_factory=dict)
    """From `diagnose`: each pump's alarms in that time."""
    report_options: ReportOptions = field(default_factory=ReportOptions)
    """The period that a report on this job covers."""
    briefs: dict[str, Brief] = field(default_factory=dict, repr=False, compare=False)
    """From `diagnose`, which has the results at hand: each pump's, as `each_brief` gives it."""
