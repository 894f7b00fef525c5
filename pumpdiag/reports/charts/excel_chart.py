"""Native Excel charts, bound to cells.

openpyxl's defaults suit LibreOffice and not Excel, which would hide the axes, lay the titles over
the plot, smooth the lines and round the corners. All of that is settled here.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from openpyxl.chart import BarChart, LineChart, ScatterChart
from openpyxl.chart.axis import ChartLines
from openpyxl.chart.data_source import (
    AxDataSource,
    NumData,
    NumDataSource,
    NumFmt,
    NumRef,
    StrData,
    StrRef,
    StrVal,
)
from openpyxl.chart.error_bar import ErrorBars
from openpyxl.chart.layout import Layout, ManualLayout
from openpyxl.chart.marker import DataPoint, Marker
from openpyxl.chart.series import Series, SeriesLabel, XYSeries
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.text import (
    CharacterProperties,
    Paragraph,
    ParagraphProperties,
    RegularTextRun,
    RichTextProperties,
)
from openpyxl.xml.functions import Element, SubElement

from pumpdiag.reports.charts.axes import Axis
from pumpdiag.reports.layout.chart_data import Range
from pumpdiag.reports.layout.styles import INK, MUTED, RULE
from pumpdiag.reports.safe_text import printable, shortened

MOST_MODES = 10
"""More lines cannot be told apart, and past 255 Excel refuses the chart."""
_EMU_PER_POINT, _QUARTER_TURN, _LONGEST_LABEL = 12_700, -5_400_000, 140
_GRID = "#E8EBEE"


@dataclass(frozen=True)
class Line:
    name: str
    x: Range
    y: Range
    colour: str
    width: float = 1.25
    """In points. With 0, only the markers are drawn."""
    dash: str = "solid"
    marker: str = "none"
    stem: float = 0
    """The length of a line down from each marker, in the units of y."""
    size: int = 0
    """Of the markers, in points, where the usual is too large."""


def xy_chart(title: str, x: Axis, y: Axis, lines: Sequence[Line], legend: str | None = "r") -> Any:
    """`legend` is its side: `r` or `b`."""
    chart = ScatterChart(scatterStyle="lineMarker", varyColors=False)
    for place, line in enumerate(lines):
        series = XYSeries(place, place, tx=SeriesLabel(v=_label(line.name)))
        series.xVal, series.yVal = AxDataSource(_numbers(line.x)), NumDataSource(_numbers(line.y))
        chart.series.append(_drawn(series, line))
    _set_axis(chart.x_axis, x, "b")
    _set_axis(chart.y_axis, y, "l")
    chart.x_axis.crossBetween = chart.y_axis.crossBetween = "midCat"
    return _framed(chart, title, legend)


def bar_chart(
    title: str, x: str, y: Axis, labels: Range, values: Range, colours: Sequence[str], lying: bool
) -> Any:
    chart = BarChart(gapWidth=50 if len(values.values) > 2 or lying else 300)
    chart.type, chart.varyColors = "bar" if lying else "col", False
    series = Series(tx=SeriesLabel(v=_label(y.title)), invertIfNegative=False)
    series.cat, series.val = _labels(labels), NumDataSource(_numbers(values))
    series.spPr = GraphicalProperties(solidFill=_rgb(colours[0]))
    series.dPt = [
        DataPoint(place, invertIfNegative=False, spPr=GraphicalProperties(solidFill=_rgb(colour)))
        for place, colour in enumerate(colours)
        if colour != colours[0]
    ]
    chart.series.append(series)
    _set_axis(chart.x_axis, Axis(x), "l" if lying else "b")
    _set_axis(chart.y_axis, y, "b" if lying else "l")
    chart.x_axis.majorGridlines, chart.y_axis.crossBetween = None, "between"
    if lying:  # The first bar at the top, and the values still along the bottom.
        chart.x_axis.scaling.orientation, chart.y_axis.crosses = "maxMin", "max"
        chart.x_axis.tickLblSkip = 1
    return _framed(chart, title, legend=None)


def add_second_axis(chart: Any, y: Axis, line: Line) -> None:
    """Lay a line over a bar chart, with its own axis on the right."""
    second = LineChart(varyColors=False, marker=True)
    series = Series(1, 1, tx=SeriesLabel(v=line.name))
    series.cat, series.val = _labels(line.x), NumDataSource(_numbers(line.y))
    second.series.append(_drawn(series, line))
    _set_axis(second.y_axis, y, "r")
    second.x_axis.axPos = "b"
    second.x_axis.axId, second.x_axis.crossAx, second.x_axis.delete = 20, 200, True
    second.y_axis.axId, second.y_axis.crossAx, second.y_axis.crosses = 200, 20, "max"
    second.y_axis.majorGridlines, second.y_axis.crossBetween = None, "between"
    chart += second


def fix_plot_area(chart: Any, left: float, top: float, width: float, height: float) -> None:
    """In shares of the chart, so that stacked charts line up whatever their labels."""
    area = {"x": left, "y": top, "w": width, "h": height}
    chart.layout = Layout(ManualLayout("inner", xMode="edge", yMode="edge", **area))


class _Cache(NumData):
    """A copy of the cells, from which previews and mail viewers draw the chart."""

    def __init__(self, values: Sequence[float | None]) -> None:
        super().__init__()
        self._values = values

    def to_tree(self, tagname: str, *_: Any, **__: Any) -> Any:
        # An openpyxl object for each point would take longer than the rest of the workbook.
        cache = Element(tagname)
        SubElement(cache, "formatCode").text = "General"
        SubElement(cache, "ptCount", {"val": str(len(self._values))})
        for place, value in enumerate(self._values):
            if value is not None:
                SubElement(SubElement(cache, "pt", {"idx": str(place)}), "v").text = repr(value)
        return cache


def _numbers(cells: Range) -> Any:
    return NumRef(cells.formula, _Cache(cells.values))


def _labels(cells: Range) -> Any:
    points = [StrVal(place, label) for place, label in enumerate(cells.values)]
    return AxDataSource(strRef=StrRef(cells.formula, StrData(len(points), points)))


def _drawn(series: Any, line: Line) -> Any:
    stroke = _stroke(line.colour, line.width, line.dash)
    series.spPr, series.smooth, series.marker = stroke, False, Marker(line.marker)
    if line.marker != "none":
        # Excel draws these markers as outlines, and a fill would make squares of them.
        outlined = line.marker in ("x", "star", "plus")
        paint = {"noFill": True} if outlined else {"solidFill": _rgb(line.colour)}
        series.marker.size = line.size or (5 if line.width else 7)
        series.marker.spPr = GraphicalProperties(ln=_stroke(line.colour, 0.75).ln, **paint)
    if line.stem:
        stem = _stroke(line.colour, 0.75)
        series.errBars = ErrorBars("y", "minus", "fixedVal", True, val=line.stem, spPr=stem)
    return series


def _set_axis(axis: Any, given: Axis, side: str) -> None:
    axis.delete, axis.axPos, axis.crosses = False, side, "min"
    axis.title = _title(given.title, 9, MUTED, turned=side in "lr")
    axis.numFmt = NumFmt(given.number_format, sourceLinked=False)
    axis.scaling.min, axis.scaling.max = given.low, given.high
    axis.scaling.orientation = "minMax"
    axis.scaling.logBase = given.log_base
    if given.step:
        axis.majorUnit = given.step
    axis.majorTickMark, axis.minorTickMark, axis.tickLblPos = "out", "none", "nextTo"
    axis.spPr, axis.txPr = _stroke(RULE, 0.75), _lettering(8, MUTED)
    axis.majorGridlines = ChartLines(_stroke(_GRID, 0.5))


def _framed(chart: Any, title: str, legend: str | None) -> Any:
    chart.title = _title(title, 10, INK, bold=True)
    chart.roundedCorners, chart.visible_cells_only = False, False
    chart.graphical_properties = GraphicalProperties(
        solidFill="FFFFFF", ln=LineProperties(noFill=True)
    )
    if legend:
        chart.legend.position, chart.legend.overlay = legend, False
        chart.legend.txPr = _lettering(8, INK)
    else:
        chart.legend = None
    return chart


def _title(text: str, size: int, colour: str, bold: bool = False, turned: bool = False) -> Any:
    font = CharacterProperties(sz=100 * size, b=bold, solidFill=_rgb(colour))
    paragraph = Paragraph(ParagraphProperties(defRPr=font), r=[RegularTextRun(font, _label(text))])
    body = RichTextProperties(rot=_QUARTER_TURN if turned else 0, vert="horz")
    return Title(Text(rich=RichText(body, p=[paragraph])), overlay=False)


def _lettering(size: int, colour: str) -> Any:
    font = CharacterProperties(sz=100 * size, b=False, solidFill=_rgb(colour))
    paragraph = Paragraph(ParagraphProperties(defRPr=font), endParaRPr=CharacterProperties())
    paragraph.r = []  # Excel refuses a run in text properties.
    return RichText(p=[paragraph])


def _stroke(colour: str, width: float, dash: str = "solid") -> Any:
    if not width:
        return GraphicalProperties(ln=LineProperties(noFill=True))
    size = round(width * _EMU_PER_POINT)
    line = LineProperties(w=size, cap="flat", solidFill=_rgb(colour), prstDash=dash, round=True)
    return GraphicalProperties(ln=line)


def _rgb(colour: str) -> str:
    return colour.removeprefix("#")


def _label(text: str) -> str:
    return shortened(printable(text), _LONGEST_LABEL)
