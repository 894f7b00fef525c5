"""What the pages that a manager reads have in common."""

from collections.abc import Mapping, Sequence
from io import BytesIO

from openpyxl.drawing.image import Image
from openpyxl.drawing.spreadsheet_drawing import OneCellAnchor
from openpyxl.drawing.xdr import XDRPositiveSize2D
from openpyxl.utils.units import pixels_to_EMU

from pumpdiag.domain.results.pump import ProjectSummary
from pumpdiag.reports.layout.grid import Entry, Grid
from pumpdiag.reports.layout.styles import CELL, HEADING, LINK, MUTED, NOTE, PANEL, TITLE

WIDTHS = (132, 110, 110, 110, 110, 124)
_LOGO_WIDTH, _LOGO_HEIGHT = 190, 52
_LINK_WIDTH = 110
_SIMULATED = "Simulated data: not a real pump"


def add_masthead(grid: Grid, title: str, project: ProjectSummary) -> None:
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


def add_figures(grid: Grid, figures: Mapping[str, str], note: str) -> None:
    """A band with one figure to each column."""
    panel = CELL.but(fill=PANEL, ruled=False)
    grid.add_row([Entry(label, panel.but(size=8, colour=MUTED)) for label in figures], 18)
    grid.add_row([Entry(text, panel.but(bold=True)) for text in figures.values()], 24)
    grid.add_text(note, NOTE.but(size=8))


def add_links(grid: Grid, sheets: Sequence[str]) -> None:
    if not sheets:
        return
    grid.add_text("Other sheets", HEADING, 30)
    spans = grid.spans_of(_LINK_WIDTH)
    for first in range(0, len(sheets), len(spans)):
        links = zip(sheets[first:], spans, strict=False)
        grid.add_row([Entry(name, LINK.but(size=9), span, name) for name, span in links], 18)
