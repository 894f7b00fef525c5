"""How cells look."""

from copy import copy
from typing import Any, NamedTuple

from openpyxl.styles import Alignment, Border, Font, PatternFill, Side

INK, MUTED, NAVY, RULE, PANEL = "#1F2328", "#59626C", "#1F3A5F", "#D0D5DB", "#F1F4F7"
TIME_FORMAT, DATE_FORMAT = "yyyy-mm-dd hh:mm", "d mmm yyyy"


class Style(NamedTuple):
    size: float = 10
    bold: bool = False
    colour: str = INK
    fill: str | None = None
    across: str = "left"
    down: str = "center"
    wrap: bool = True
    ruled: bool = False
    link: bool = False
    number_format: str = "General"
    quoted: bool = False
    """Keeps text as text when someone edits the cell."""

    def but(self, **changes: Any) -> "Style":
        return self._replace(**changes)


BODY = Style()
TITLE = Style(size=17, bold=True, colour=NAVY)
HEADING = Style(size=12, bold=True, colour=NAVY, down="bottom")
NOTE = Style(size=9, colour=MUTED, down="top")
LINK = Style(colour="#0B5CAD", link=True)
HEADER = Style(bold=True, colour="#FFFFFF", fill=NAVY)
CELL = Style(ruled=True)
LABEL = Style(bold=True, colour=NAVY, ruled=True)


class Stylist:
    """Styles a workbook's cells. Setting a font or a fill is slow, so each style is set once."""

    def __init__(self) -> None:
        self._known: dict[Style, Any] = {}

    def apply(self, cell: Any, style: Style) -> None:
        if style in self._known:
            cell._style = copy(self._known[style])
            return
        underline = "single" if style.link else None
        cell.font = Font("Calibri", style.size, style.bold, color=argb(style.colour), u=underline)
        cell.fill = PatternFill("solid", argb(style.fill)) if style.fill else PatternFill()
        cell.border = Border(bottom=Side("thin", argb(RULE)) if style.ruled else Side())
        # LibreOffice indents only some right-aligned cells, so numbers are padded by their format.
        indent = int(style.across == "left" and (style.ruled or bool(style.fill)))
        cell.alignment = Alignment(style.across, style.down, wrap_text=style.wrap, indent=indent)
        cell.number_format, cell.quotePrefix = style.number_format, style.quoted
        self._known[style] = copy(cell._style)


def argb(colour: str) -> str:
    return "FF" + colour.removeprefix("#")
