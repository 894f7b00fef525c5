"""One page for a pump: what was found, what to do, and its record."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from pumpdiag.domain.results.pump import ProjectSummary
from pumpdiag.presentation.alarm_tables import drivers_table, status_label
from pumpdiag.presentation.assessment.pump_assessment import (
    Assessment,
)
from pumpdiag.presentation.colours import state_colour
from pumpdiag.presentation.formats import format_date
from pumpdiag.presentation.reliability import headline_figures, period_sentence, trend_sentence
from pumpdiag.presentation.shades import blend, text_colour_on
from pumpdiag.reports.charts.reliability_charts import trend_chart
from pumpdiag.reports.charts.trends import recent_charts
from pumpdiag.reports.layout import styles
from pumpdiag.reports.layout.book import Book
from pumpdiag.reports.layout.grid import PORTRAIT, Entry, Grid
from pumpdiag.reports.layout.styles import BODY, CELL, HEADING, LABEL, NOTE, PANEL
from pumpdiag.reports.layout.tables import cells_of
from pumpdiag.reports.safe_text import shortened
from pumpdiag.reports.sheets.page_parts import WIDTHS, add_figures, add_links, add_masthead
from pumpdiag.reports.subject import Subject

_MOST_PROBLEMS, _LATEST_FAILURES = 4, 12


def add_summary(
    book: Book, name: str, subject: Subject, project: ProjectSummary, links: Sequence[str]
) -> None:
    grid = book.grid(name, WIDTHS, PORTRAIT)
    if subject.results.log_only:
        add_masthead(grid, f"Pump record: {subject.name}", project)
        _log_record(book, grid, subject)
    else:
        add_masthead(grid, f"Pump diagnosis: {subject.name}", project)
        _diagnosis(book, grid, subject, "Data notes" in links)
    add_links(grid, links)
    grid.finish(book.footer, one_page=True)


def _diagnosis(book: Book, grid: Grid, subject: Subject, has_notes: bool) -> None:
    found, record = subject.assessment, subject.assessment.record
    _dates(grid, subject)
    _finding(grid, found)
    if subject.standing and found.severity == "None":
        found = replace(found, action="None for its present state. Its record, below, needs work.")
    _advice(grid, found)
    _evidence(book, grid, subject)
    _record(grid, subject)
    grid.add_text("How far to trust this", HEADING, 30)
    _field(grid, "Track record", found.track_record)
    if found.problems or found.data_end:
        _field(grid, "Data problems", _problems(found.problems, has_notes))
    grid.add_text("To be filled in", HEADING, 30)
    blank = CELL.but(fill=PANEL, number_format="@")
    author = [Entry("Author", LABEL), Entry(None, blank, 2)]
    grid.add_row(
        [*author, Entry("Work order", LABEL), Entry(record and record.work_order, blank, 2)], 26
    )
    grid.add_row(
        [Entry("As-found condition", LABEL), Entry(record and record.as_found, blank, 5)], 44
    )


def _record(grid: Grid, subject: Subject) -> None:
    if not (reliability := subject.results.reliability):
        return
    grid.add_text("Its record", HEADING, 30)
    if subject.standing:
        grid.add_text(subject.standing, BODY.but(bold=True), 22)
    figures = headline_figures(reliability.overall, reliability.trend)
    add_figures(grid, figures, period_sentence(reliability))


def _log_record(book: Book, grid: Grid, subject: Subject) -> None:
    """For a pump with no readings."""
    grid.add_text("It has no readings, so nothing is known of its present state.", BODY, 24)
    _record(grid, subject)
    if not (reliability := subject.results.reliability) or not reliability.overall.failures:
        return
    (ranked,) = reliability.ranking
    _field(grid, "Commonest mode", ranked.mode)
    _field(grid, "Commonest cause", ranked.cause)
    _field(grid, "Trend", trend_sentence(reliability.trend))
    if reliability.trend:
        grid.add_drawings([trend_chart(book, reliability.trend)], 260)
    grid.add_text("Latest failures", HEADING, 30)
    head, day = styles.HEADER, CELL.but(number_format=styles.DATE_FORMAT)
    grid.add_row([Entry("Date", head), Entry("Work order", head), Entry("Failure", head, 4)])
    failures = [
        f for f in subject.results.history.failures if reliability.period.overlaps(f.start, f.start)
    ]
    for failure in failures[: -_LATEST_FAILURES - 1 : -1]:
        unsaid = (part for part in (failure.mode, failure.cause) if part not in failure.note)
        text = ": ".join(filter(None, [*unsaid, failure.note]))
        what = Entry(shortened(text, 150), CELL.but(size=9), 4)
        grid.add_row([Entry(failure.start.date(), day), Entry(failure.order, CELL), what])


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
    _field(grid, "By when", found.by_when or found.time_left, bold=True)
    if record := found.record:
        due = f"Due {format_date(record.due)}" if record.due else ""
        handling = [record.owner or "No owner yet", status_label(record), due]
        _field(grid, "Owner", "  ·  ".join(filter(None, handling)))
    _field(grid, "Checks", "\n".join(f"{n}. {check}" for n, check in enumerate(found.checks, 1)))
    _field(grid, "Suspect", found.suspect_reasons)
    _field(grid, "Confidence", found.confidence)
    _field(grid, "Also", "\n".join(found.observations))


def _evidence(book: Book, grid: Grid, subject: Subject) -> None:
    found = subject.assessment
    charts, caption = recent_charts(book, subject)
    if not charts and not found.evidence:
        return
    heading = "The tags that show it" if found.alarm or found.watch else "The tags that matter"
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


def _problems(problems: Sequence[str], has_notes: bool) -> str:
    shown = list(problems[:_MOST_PROBLEMS])
    if more := len(problems) - len(shown):
        shown.append(f"And {more} more: see {'the Data notes' if has_notes else 'its own report'}.")
    if len(shown) > 1:
        return "\n".join(f"• {problem}" for problem in shown)
    return shown[0] if shown else "None found that weakens this finding."
