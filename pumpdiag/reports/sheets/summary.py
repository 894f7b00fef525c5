"""The sheets that a manager reads: one page for a pump, and the ranking of a fleet."""

from collections.abc import Mapping, Sequence
from datetime import date
from io import BytesIO

from openpyxl.drawing.image import Image
from openpyxl.drawing.spreadsheet_drawing import OneCellAnchor
from openpyxl.drawing.xdr import XDRPositiveSize2D
from openpyxl.utils.units import pixels_to_EMU

from pumpdiag.domain.results.pump import ProjectSummary
from pumpdiag.presentation.alarms import drivers_table
from pumpdiag.presentation.assessment.pump_assessment import (
    Assessment,
    fleet_actions_table,
    fleet_sentence,
)
from pumpdiag.presentation.colours import blend, state_colour, text_colour_on
from pumpdiag.presentation.formats import format_date
from pumpdiag.reports.charts.trends import recent_charts
from pumpdiag.reports.layout import styles
from pumpdiag.reports.layout.book import Book, add_list
from pumpdiag.reports.layout.grid import LANDSCAPE, PORTRAIT, Entry, Grid
from pumpdiag.reports.layout.styles import CELL, HEADING, LABEL, LINK, NOTE, PANEL, TITLE
from pumpdiag.reports.layout.tables import cells_of, fitted
from pumpdiag.reports.subject import Subject

_WIDTHS = (132, 110, 110, 110, 110, 124)
_LOGO_WIDTH, _LOGO_HEIGHT = 190, 52
_LINK_WIDTH = 110
_MOST_PROBLEMS = 4
_SIMULATED = "Simulated data: not a real pump"


def add_summary(
    book: Book, name: str, subject: Subject, project: ProjectSummary, links: Sequence[str]
) -> None:
    grid, found = book.grid(name, _WIDTHS, PORTRAIT), subject.assessment
    _masthead(grid, f"Pump diagnosis: {subject.name}", project)
    _dates(grid, subject)
    _finding(grid, found)
    _advice(grid, found)
    _evidence(book, grid, subject)
    grid.add_text("How far to trust this", HEADING, 30)
    _field(grid, "Track record", found.track_record)
    if found.problems or found.data_end:
        _field(grid, "Data problems", _problems(found.problems))
    grid.add_text("To be filled in", HEADING, 30)
    blank = CELL.but(fill=PANEL, number_format="@")
    author = [Entry("Author", LABEL), Entry(None, blank, 2)]
    grid.add_row([*author, Entry("Work order", LABEL), Entry(None, blank, 2)], 26)
    grid.add_row([Entry("As-found condition", LABEL), Entry(None, blank, 5)], 44)
    _links(grid, links)
    grid.finish(book.footer, one_page=True)


def add_fleet(
    book: Book,
    name: str,
    subjects: Sequence[Subject],
    project: ProjectSummary,
    pages: Mapping[str, str],
    links: Sequence[str],
) -> None:
    """`pages` names each pump's own sheet."""
    found = [subject.assessment for subject in subjects]
    table = fleet_actions_table(found)
    cells = cells_of(table, book.modes)
    # The pump's name is not the link, as LibreOffice does not wrap a link's text.
    cells.header.append(Entry("Page", styles.HEADER))
    cells.widths.append(60)
    for row, pump in zip(cells.rows, table.keys, strict=True):
        row[0] = Entry(pump, LABEL)
        row.append(Entry("Open", LINK.but(ruled=True), link=pages[pump]))
    grid = book.grid(name, fitted(cells.widths, LANDSCAPE.width), LANDSCAPE)
    _masthead(grid, "Fleet diagnosis", project)
    grid.add_text(_fleet_dates(subjects), NOTE.but(size=10))
    grid.add_text(fleet_sentence(found), HEADING.but(size=13, colour=styles.INK, down="center"), 32)
    add_list(grid, cells)
    _links(grid, links)
    grid.finish(book.footer)


def _masthead(grid: Grid, title: str, project: ProjectSummary) -> None:
    span = grid.columns - (2 if project.logo and grid.columns > 2 else 0)
    place = [project.site, f"Project: {project.name}", _SIMULATED if project.simulated else ""]
    grid.add_row([Entry(title, TITLE, span)], 34)
    grid.add_row([Entry("  ·  ".join(filter(None, place)), NOTE.but(size=10), span)], 24)
    if project.logo:
        logo = Image(BytesIO(project.logo))
        scale = min(_LOGO_WIDTH / logo.width, _LOGO_HEIGHT / logo.height)
        width, height = logo.width * scale, logo.height * scale
        size = XDRPositiveSize2D(pixels_to_EMU(width), pixels_to_EMU(height))
        logo.anchor = OneCellAnchor(grid.marker(grid.width - width - 6, 0), size)
        grid.sheet.add_image(logo)


def _dates(grid: Grid, subject: Subject) -> None:
    period, options, found = subject.period, subject.options, subject.assessment
    facts = {
        "Pump": subject.name,
        "Period from": options.start or (period and period.start),
        "Period to": options.end or (period and period.end),
        "Latest data": found.data_end,
        "Assessed as of": found.as_of.date(),
        "Report date": date.today(),
    }
    panel = CELL.but(fill=PANEL, ruled=False, number_format=styles.DATE_FORMAT)
    grid.add_row([Entry(label, panel.but(size=8, colour=styles.MUTED)) for label in facts], 18)
    grid.add_row([Entry(fact or "None", panel.but(bold=True)) for fact in facts.values()])
    grid.skip(10)


def _fleet_dates(subjects: Sequence[Subject]) -> str:
    written = f"Report date: {format_date(date.today())}."
    if not (periods := [subject.period for subject in subjects if subject.period]):
        return written
    options, as_of = subjects[0].options, subjects[0].assessment.as_of
    start = options.start or min(period.start for period in periods)
    end = options.end or max(period.end for period in periods)
    period = f"Period: {format_date(start)} to {format_date(end)}."
    return f"{period} Assessed as of {format_date(as_of)}. {written}"


def _finding(grid: Grid, found: Assessment) -> None:
    colour = state_colour(found.condition)
    badge = CELL.but(size=14, bold=True, across="center", ruled=False)
    sentence = badge.but(size=12, across="left", fill=blend(colour, "#FFFFFF", 0.85))
    entries = [
        Entry(found.condition, badge.but(fill=colour, colour=text_colour_on(colour))),
        Entry(found.sentence, sentence, grid.columns - 1),
    ]
    grid.add_row(entries, max(grid.height_of(entries) + 12, 56))
    grid.skip(6)


def _advice(grid: Grid, found: Assessment) -> None:
    _field(grid, "Severity", f"{found.severity}. {found.basis}")
    _field(grid, "Action", found.action, bold=True)
    _field(grid, "By when", found.by_when, bold=True)
    _field(grid, "Checks", "\n".join(f"{n}. {check}" for n, check in enumerate(found.checks, 1)))
    _field(grid, "Confidence", found.confidence)
    _field(grid, "Also", "\n".join(found.observations))


def _evidence(book: Book, grid: Grid, subject: Subject) -> None:
    found = subject.assessment
    charts, caption = recent_charts(book, subject)
    if not charts and not found.evidence:
        return
    heading = "The tags that show it" if found.alarm else "The tags that matter"
    grid.add_text(heading, HEADING, 30)
    table = cells_of(drivers_table(found.evidence, subject.results), book.modes)
    for row in filter(None, (table.header, *table.rows)):
        grid.add_row(row)
    if charts:
        grid.skip(4)
        grid.add_drawings(charts, 220)
    notes = [caption if charts else "", table.note if table.rows else ""]
    grid.add_text(" ".join(filter(None, notes)), NOTE.but(size=8))


def _field(grid: Grid, label: str, text: str, bold: bool = False) -> None:
    if text:
        entries = [Entry(label, LABEL), Entry(text, CELL.but(bold=bold), grid.columns - 1)]
        grid.add_row(entries, grid.height_of(entries) + 3)


def _problems(problems: Sequence[str]) -> str:
    shown = list(problems[:_MOST_PROBLEMS])
    if more := len(problems) - len(shown):
        shown.append(f"And {more} more: see the Data notes.")
    if len(shown) > 1:
        return "\n".join(f"• {problem}" for problem in shown)
    return shown[0] if shown else "None found that weakens this finding."


def _links(grid: Grid, sheets: Sequence[str]) -> None:
    if not sheets:
        return
    grid.add_text("Supporting sheets", HEADING, 30)
    spans = grid.spans_of(_LINK_WIDTH)
    for first in range(0, len(sheets), len(spans)):
        links = zip(sheets[first:], spans, strict=False)
        grid.add_row([Entry(name, LINK.but(size=9), span, name) for name, span in links], 18)
