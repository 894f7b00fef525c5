"""Writing a project's report, and remembering what a fleet's said."""

from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path

from pumpdiag.analysis.reliability.figures import reliability
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.readings import Readings
from pumpdiag.domain.progress import Progress, portion
from pumpdiag.domain.results.pump import PumpResults, ReportOptions
from pumpdiag.domain.results.reliability import Counting
from pumpdiag.presentation.fleet.changes import as_reported
from pumpdiag.presentation.fleet.overview import Fleet
from pumpdiag.project.folder import Project
from pumpdiag.project.report_memory import recall_reports, remember_reports
from pumpdiag.reports.subject import Subject
from pumpdiag.reports.workbook import chosen_sheets, write_report
from pumpdiag.workflows.loading import results_of, summary_of
from pumpdiag.workflows.performance import with_performance
from pumpdiag.workflows.readings import data_of, stored_readings


def report_on(
    project: Project,
    names: Sequence[str],
    target: Path,
    options: ReportOptions,
    counting: Counting,
    progress: Progress,
) -> None:
    records = {record.name: record for record in map(project.pump, names)}
    if not records:
        raise InputError("There is no pump to report on.", "Import a historian export first.")
    chosen_sheets(options.sections, len(records) == 1)  # A wrong name is refused at once.

    @lru_cache(maxsize=1)
    def load(pump: str) -> PumpResults:
        results = results_of(project, records[pump], counting)
        if results.performance and options.end:
            return with_performance(results, project, options.end)
        return results

    def read(pump: str, tags: Sequence[str]) -> Readings:
        learned = load(pump).learned
        sampling = learned.prepared.sampling if learned else None
        return stored_readings(project, data_of(project, records[pump]), sampling, tags=tags)

    summary, subjects = summary_of(project), []
    for done, name in enumerate(records):
        progress(0.3 * done / len(records), f"Opening {name}")
        subjects.append(Subject.of(partial(load, name), summary, options, read))
    pumps = {subject.name: subject.results for subject in subjects}
    assessments = {subject.name: subject.assessment for subject in subjects}
    fleet = Fleet(pumps, assessments, reliability(list(pumps.values()), counting))
    memory, said = recall_reports(project), as_reported(fleet)
    write_report(
        target, summary, subjects, fleet, memory.baseline_for(said), portion(progress, 0.3, 1)
    )
    # A report on one pump, or on a period that is over, is no news to compare the next with.
    if len(records) > 1 and counting.end is None and options.end is None:
        remember_reports(project, memory.after(said))
