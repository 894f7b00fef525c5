"""The Excel report, for one pump or a fleet."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pumpdiag import __version__
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.progress import Progress, portion, silent
from pumpdiag.domain.records.last_report import PastReport
from pumpdiag.domain.results.pump import ProjectSummary
from pumpdiag.presentation.fleet.changes import changes_since
from pumpdiag.presentation.fleet.overview import Fleet
from pumpdiag.presentation.fleet.work_list import PAPERWORK, WorkItem, work_list, work_table
from pumpdiag.presentation.report_sections import SECTIONS
from pumpdiag.presentation.table import without_empty_columns
from pumpdiag.reports.layout import chart_data
from pumpdiag.reports.layout.book import Book
from pumpdiag.reports.layout.grid import LANDSCAPE, PORTRAIT
from pumpdiag.reports.safe_save import saving
from pumpdiag.reports.safe_text import printable, sheet_name
from pumpdiag.reports.sheets.fleet import (
    BAD_ACTORS,
    CHANGES,
    MOST_CHANGES,
    MOST_JOBS,
    WORK_LIST,
    add_first_page,
    bad_actor_blocks,
)
from pumpdiag.reports.sheets.summary import add_summary
from pumpdiag.reports.sheets.supporting import SHEETS, Contents, Sheet
from pumpdiag.reports.subject import Subject

_SUMMARY, _FLEET = "Summary", "Fleet"


def write_report(
    path: Path,
    project: ProjectSummary,
    subjects: Sequence[Subject],
    fleet: Fleet,
    past: PastReport | None = None,
    progress: Progress = silent,
) -> None:
    """The workbook is built in memory, so nothing is on the disk until all of it is."""
    options, alone = subjects[0].options, len(subjects) == 1
    sheets = chosen_sheets(options.sections, alone)
    about = subjects[0].name if alone else project.name
    footer = ["Simulated data" if project.simulated else "", about, project.site]
    book = Book(project.modes, "  ·  ".join(filter(None, footer)))
    subjects = sorted(subjects, key=lambda subject: subject.assessment.urgency)
    supporting = _add_supporting(book, subjects, fleet, sheets, portion(progress, 0, 0.5))
    if alone:
        add_summary(book, _SUMMARY, subjects[0], project, supporting)
        leading = [_SUMMARY]
    else:
        work = work_list(fleet)
        leading = _add_pages(book, subjects, fleet, work, project, supporting)
        if past and options.end is None and len(news := changes_since(past, fleet)) > MOST_CHANGES:
            book.add_sheet(CHANGES, news, PORTRAIT)
            leading.append(CHANGES)
        add_first_page(book, _FLEET, fleet, work, past, project, options, [*leading, *supporting])
        leading.insert(0, _FLEET)
    for name in (*leading, *supporting):
        book.workbook.move_sheet(name, len(book.workbook.sheetnames))
    book.data.finish(book.footer, hidden=not (alone or supporting))
    book.workbook.properties.title = printable(f"Pump diagnosis: {about}")
    book.workbook.properties.creator = f"pumpdiag {__version__}"
    content = book.to_bytes(portion(progress, 0.6, 1))
    with saving(path) as file:
        file.write(content)


def chosen_sheets(sections: Sequence[str] | None, alone: bool) -> list[Sheet]:
    if (sections is None and alone) or tuple(sections or ()) == ("all",):
        sections = tuple(SECTIONS)
    if unknown := [section for section in sections or () if section not in SECTIONS]:
        cause, remedy = f"The report has no section '{unknown[0]}'.", ", ".join(SECTIONS)
        raise InputError(cause, f"Choose from {remedy}.", setting="sections", choices=[*SECTIONS])
    return [sheet for sheet in SHEETS if sheet.section in (sections or ())]


def _add_supporting(
    book: Book,
    subjects: Sequence[Subject],
    fleet: Fleet,
    sheets: Sequence[Sheet],
    progress: Progress,
) -> list[str]:
    """Returns the names of those that had something to show."""
    added = []
    monitored = [
        subject for subject in subjects if len(subjects) == 1 or not subject.results.log_only
    ]
    for done, sheet in enumerate(sheets):
        # A pump that has only a log has no evidence but its failures.
        covered = subjects if sheet.section == "failures" else monitored
        contents, blocks = Contents(book, covered, fleet.reliability), []
        for block in sheet.blocks(contents) if covered else ():
            progress(done / len(sheets), f"Writing the {sheet.name} sheet")
            blocks.append(block)
        if blocks:
            book.add_sheet(sheet.name, blocks, sheet.paper)
            added.append(sheet.name)
    return added


def _add_pages(
    book: Book,
    subjects: Sequence[Subject],
    fleet: Fleet,
    work: Sequence[WorkItem],
    project: ProjectSummary,
    supporting: Sequence[str],
) -> list[str]:
    """What follows a fleet's first page. Returns the sheets' names, in order."""
    names = []
    if len(work) > MOST_JOBS:
        book.add_sheet(WORK_LIST, [without_empty_columns(work_table(work))], LANDSCAPE)
        names.append(WORK_LIST)
    # One job for several pumps, such as a new export, says all that their pages would.
    paged = [job.pumps[0] for job in work if len(job.pumps) == 1 and job.state not in PAPERWORK]
    paged += [found.pump for found in fleet.by_urgency] if supporting else []
    root_causes = {job.pumps[0]: job for job in work if job.state == "Bad actor"}
    by_name = {subject.name: subject for subject in subjects}
    for pump in dict.fromkeys(paged):
        subject = by_name[pump]
        if job := root_causes.get(pump):
            subject = replace(subject, standing=f"A bad actor: {job.finding} {job.action}")
        taken = [_FLEET, WORK_LIST, BAD_ACTORS, CHANGES, chart_data.NAME, *supporting, *names]
        names.append(sheet_name(pump, taken))
        add_summary(book, names[-1], subject, project, [_FLEET, *supporting])
    if fleet.reliability:
        book.add_sheet(BAD_ACTORS, bad_actor_blocks(book, fleet.reliability), LANDSCAPE)
        names.append(BAD_ACTORS)
    return names
