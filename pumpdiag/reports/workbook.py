"""The Excel report, for one pump or a fleet."""

from collections.abc import Sequence
from pathlib import Path

from pumpdiag import __version__
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.progress import Progress, portion, silent
from pumpdiag.domain.results.pump import ProjectSummary, ReportOptions
from pumpdiag.domain.results.reliability import Reliability
from pumpdiag.presentation.report_sections import SECTIONS
from pumpdiag.reports.layout import chart_data
from pumpdiag.reports.layout.book import Book
from pumpdiag.reports.safe_save import saving
from pumpdiag.reports.safe_text import printable, sheet_name
from pumpdiag.reports.sheets.summary import add_fleet, add_summary
from pumpdiag.reports.sheets.supporting import SHEETS, Contents, Sheet
from pumpdiag.reports.subject import Load, Read, Subject

_SUMMARY, _FLEET = "Summary", "Fleet"


def write_report(
    path: Path,
    project: ProjectSummary,
    pumps: Sequence[Load],
    read: Read,
    fleet: Reliability | None,
    options: ReportOptions,
    progress: Progress = silent,
) -> None:
    """The workbook is built in memory, so nothing is on the disk until all of it is.

    The reliability figures, each pump's and the fleet's, are to be those of the report's period.
    """
    if not pumps:
        raise InputError("There is no pump to report on.", "Import a historian export first.")
    sheets = _chosen_sheets(options)
    subjects = [Subject.of(load, project, options, read) for load in pumps]
    subjects.sort(key=lambda subject: subject.assessment.urgency)
    about = subjects[0].name if len(pumps) == 1 else project.name
    footer = ["Simulated data" if project.simulated else "", about, project.site]
    book = Book(project.modes, "  ·  ".join(filter(None, footer)))
    supporting = _add_supporting(Contents(book, subjects, fleet), sheets, portion(progress, 0, 0.5))
    _add_summaries(book, subjects, project, supporting, portion(progress, 0.5, 0.6))
    book.data.finish(book.footer)
    book.workbook.properties.title = printable(f"Pump diagnosis: {about}")
    book.workbook.properties.creator = f"pumpdiag {__version__}"
    content = book.to_bytes(portion(progress, 0.6, 1))
    with saving(path) as file:
        file.write(content)


def _chosen_sheets(options: ReportOptions) -> list[Sheet]:
    sections = SECTIONS if options.sections is None else options.sections
    if unknown := [section for section in sections if section not in SECTIONS]:
        cause, remedy = f"The report has no section '{unknown[0]}'.", ", ".join(SECTIONS)
        raise InputError(cause, f"Choose from {remedy}.", setting="sections", choices=[*SECTIONS])
    return [sheet for sheet in SHEETS if sheet.section in sections]


def _add_supporting(contents: Contents, sheets: Sequence[Sheet], progress: Progress) -> list[str]:
    """Returns the names of those that had something to show."""
    added = []
    for done, sheet in enumerate(sheets):
        blocks = []
        for block in sheet.blocks(contents):
            progress(done / len(sheets), f"Writing the {sheet.name} sheet")
            blocks.append(block)
        if blocks:
            contents.book.add_sheet(sheet.name, blocks, sheet.paper)
            added.append(sheet.name)
    return added


def _add_summaries(
    book: Book,
    subjects: Sequence[Subject],
    project: ProjectSummary,
    supporting: Sequence[str],
    progress: Progress,
) -> None:
    if len(subjects) == 1:
        add_summary(book, _SUMMARY, subjects[0], project, supporting)
    else:
        pages: dict[str, str] = {}
        for subject in subjects:
            taken = [_FLEET, chart_data.NAME, *supporting, *pages.values()]
            pages[subject.name] = sheet_name(subject.name, taken)
        add_fleet(book, _FLEET, subjects, project, pages, supporting)
        for done, subject in enumerate(subjects):
            progress(done / len(subjects), f"Writing the page of {subject.name}")
            add_summary(book, pages[subject.name], subject, project, [_FLEET, *supporting])
    for name in supporting:
        book.workbook.move_sheet(name, len(book.workbook.sheetnames))
