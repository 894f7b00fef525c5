"""A fleet's first page, and the lists that follow it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from pumpdiag.domain.records.last_report import PastReport
from pumpdiag.domain.results.pump import ProjectSummary, ReportOptions
from pumpdiag.domain.results.reliability import Reliability
from pumpdiag.presentation import reliability as figures
from pumpdiag.presentation.colours import state_colour
from pumpdiag.presentation.fleet.changes import changes_since
from pumpdiag.presentation.fleet.overview import Fleet
from pumpdiag.presentation.fleet.work_list import WorkItem, fleet_sentence
from pumpdiag.presentation.formats import format_date, format_time, listed
from pumpdiag.presentation.shades import blend
from pumpdiag.reports.charts.reliability_charts import pumps_chart, trend_chart
from pumpdiag.reports.layout.book import Block, Book, Charts
from pumpdiag.reports.layout.grid import PORTRAIT, Entry, Grid
from pumpdiag.reports.layout.styles import BODY, CELL, HEADER, HEADING, INK, NOTE
from pumpdiag.reports.sheets.page_parts import WIDTHS, add_figures, add_links, add_masthead

WORK_LIST, BAD_ACTORS, CHANGES = "Work list", "Bad actors", "Changes"
MOST_JOBS = MOST_CHANGES = 6
"""No more fit on the first page."""
_LINKS_HEIGHT = 80
_SMALL = CELL.but(size=9)


def add_first_page(
    book: Book,
    name: str,
    fleet: Fleet,
    work: Sequence[WorkItem],
    past: PastReport | None,
    project: ProjectSummary,
    options: ReportOptions,
    links: Sequence[str],
) -> None:
    grid = book.grid(name, WIDTHS, PORTRAIT)
    add_masthead(grid, "Fleet report", project)
    as_of = next(iter(fleet.assessments.values())).as_of
    dates = f"Assessed as of {format_date(as_of)}. Report date: {format_date(date.today())}."
    grid.add_text(dates, NOTE)
    grid.add_text(fleet_sentence(fleet, work), HEADING.but(colour=INK, down="center"), 30)
    _work(grid, work)
    busy = {pump for item in work for pump in item.pumps}
    if quiet := [
        f"{a.pump} ({a.condition.lower()})" for a in fleet.by_urgency if a.pump not in busy
    ]:
        grid.add_text(f"Nothing to do for {listed(quiet, 12)}.", BODY.but(size=9))
    if options.end is None:
        _changes(grid, fleet, past)
    if reliability := fleet.reliability:
        grid.add_text("Failures, availability and cost", HEADING, 30)
        headline = figures.headline_figures(reliability.overall, reliability.trend)
        add_figures(grid, headline, figures.period_sentence(reliability))
        if reliability.overall.size(reliability.ranked_by):
            room = round((1 - grid.used) * PORTRAIT.height) - _LINKS_HEIGHT
            height = min(max(room, 200), 340) if not grid.sheet.row_breaks.brk else 200
            grid.add_drawings([pumps_chart(book, reliability)], height)
    add_links(grid, links)
    grid.finish(book.footer, one_page=True)


def bad_actor_blocks(book: Book, reliability: Reliability) -> list[Block]:
    blocks: list[Block] = [
        f"{figures.ranking_sentence(reliability)} {figures.period_sentence(reliability)}",
        f"The fleet's trend. {figures.trend_sentence(reliability.trend)}",
    ]
    if reliability.trend:
        blocks.append(Charts([trend_chart(book, reliability.trend)], 260))
    return [*blocks, replace(figures.ranking_table(reliability), note=figures.COUNTING_RULES)]


def _work(grid: Grid, work: Sequence[WorkItem]) -> None:
    grid.add_text(WORK_LIST, HEADING, 28)
    if not work:
        grid.add_text("There is nothing to do.", BODY)
        return
    titles = (
        ("When, and which pump", 1),
        ("What was found, and what to do", 4),
        ("Owner and due date", 1),
    )
    grid.add_row([Entry(title, HEADER.but(size=9), span) for title, span in titles])
    for number, item in enumerate(work[:MOST_JOBS], 1):
        tint = _SMALL.but(fill=blend(state_colour(item.state), "#FFFFFF", 0.7))
        top, tinted_top = _SMALL.but(ruled=False, fill="#FFFFFF"), tint.but(ruled=False, bold=True)
        stakes = [f"Criticality: {item.criticality}." if item.criticality else ""]
        stakes += [f"Spare: {item.spare}." if item.spare and item.priority else ""]
        owner = item.owner or ("No owner yet" if item.status else "")
        upper = [
            Entry(f"{number}. {item.when}: {listed(item.pumps, 3)}", tinted_top),
            Entry(item.action, top.but(bold=True), 4),
            Entry(owner, top.but(bold=True)),
        ]
        lower = [
            Entry(item.state, tint.but(down="top")),
            Entry(" ".join(filter(None, [item.finding, *stakes])), _SMALL.but(down="top"), 4),
            Entry(
                "\n".join(
                    filter(None, [item.due_text and f"Due {item.due_text}", item.status_text])
                ),
                _SMALL.but(down="top"),
            ),
        ]
        grid.add_row(upper, 0)
        grid.add_row(lower, 0)
    if (more := len(work) - MOST_JOBS) > 0:
        grid.add_text(f"And {more} more: see the {WORK_LIST} sheet.", NOTE)


def _changes(grid: Grid, fleet: Fleet, past: PastReport | None) -> None:
    if past is None:
        grid.add_text("What has changed", HEADING, 30)
        grid.add_text("This is the first fleet report: there is none to compare it with.", BODY)
        return
    grid.add_text(f"What has changed since the report of {format_time(past.written)}", HEADING, 30)
    lines = changes_since(past, fleet) or ["Nothing: no new failure, alarm or change of state."]
    if len(lines) > MOST_CHANGES:
        lines[MOST_CHANGES:] = [f"And {len(lines) - MOST_CHANGES} more: see the {CHANGES} sheet."]
    for line in lines:
        grid.add_text(line, BODY.but(size=9))
