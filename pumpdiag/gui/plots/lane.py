"""One trace of a time chart, on its own scale, with its expected band and its limits."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from pumpdiag.domain.inputs.readings import Floats, Times
from pumpdiag.gui.plots.envelope import Columns, Envelope, Pyramid
from pumpdiag.gui.plots.frame import Frame, Row, Steps, margin_of
from pumpdiag.gui.plots.ink import RIGHT, Ink, faded, write
from pumpdiag.gui.plots.scale import Scale, format_reading
from pumpdiag.gui.plots.strips import Spans
from pumpdiag.gui.plots.trace_pixels import Line
from pumpdiag.presentation.colours import state_colour

HEADER = 16
_OFF_SCALE = Ink("Off scale", state_colour("STOPPED"), "arrow")
_ARROW_SPACING = 14
_OVERLAY_OPACITY = 0.72


@dataclass(frozen=True)
class Trace:
    times: Times
    pyramid: Pyramid
    longest_pause: float
    """Samples more seconds apart than this have a gap between them, and are not joined."""

    def nearest(self, position: float, within: float) -> float:
        clock = self.times.view(np.int64)
        after = int(np.searchsorted(clock, np.int64(position * 1e9)))
        around = slice(max(after - 1, 0), after + 1)
        distances = np.abs(clock[around] / 1e9 - position)
        if not len(distances) or distances.min() > max(within, self.longest_pause / 2):
            return np.nan
        return float(self.pyramid.values[around][distances.argmin()])


@dataclass(frozen=True)
class Band:
    expected: Steps
    half_width: float
    ink: Ink


@dataclass(frozen=True)
class Level:
    value: float
    ink: Ink
    always: bool = True
    """Otherwise it is drawn only where the readings come near it, and so flattens no trace."""


@dataclass(frozen=True)
class Overlay:
    lane: "Lane"
    ink: Ink
    conversion: tuple[float, float] | None
    """The factor and offset to the unit of the lane under it. With none, it has its own scale."""
    named: bool = True
    """In the lane's header."""


@dataclass
class Lane(Row):
    title: str
    trace: Trace | None
    """None while it loads."""
    unit: str = ""
    description: str = ""
    band: Band | None = None
    levels: tuple[Level, ...] = ()
    faults: Spans = field(default_factory=Spans)
    off_scale: Steps | None = None
    """Stretches, such as stops, that do not widen the scale. Arrows show where they leave it."""
    overlays: tuple[Overlay, ...] = ()

    def paint(self, painter: QPainter, box: QRectF, frame: Frame) -> None:
        border = QRectF(box.left(), box.bottom() - 1, box.width(), 1)
        painter.fillRect(border, QColor(frame.theme.border))
        area = box.adjusted(0, HEADER, 0, -3)
        if self.trace is None:
            self._paint_header(painter, box, frame, "Loading…")
            return
        columns = frame.columns(self.trace.times)
        envelope = columns.envelope(self.trace.pyramid)
        band = self._band_edges(frame)
        laid = [_Laid(over, over.lane.trace, frame) for over in self.overlays if over.lane.trace]
        extents = [self.extent(frame, columns, envelope, band), *(each.shared for each in laid)]
        scale = Scale.around(np.concatenate(extents))
        if scale is None:
            self._paint_header(painter, box, frame, "No readings in this range")
            return
        names = [(each.overlay.ink, each.words(scale)) for each in laid if each.overlay.named]
        self._paint_header(painter, box, frame, self.readout(frame, scale), names)
        _paint_ticks(painter, area, frame, scale)
        painter.save()
        painter.setClipRect(area.adjusted(0, -1, 0, 1))
        self.faults.shade(painter, area, frame)
        # From here on, a unit is one of the screen's own pixels.
        painter.translate(area.topLeft())
        painter.scale(1 / frame.ratio, 1 / frame.ratio)
        height = max(round(area.height() * frame.ratio), 2)
        line = Line(columns, envelope, scale, height, self.trace.longest_pause)
        edges = (scale.y(band[1], height), scale.y(band[0], height)) if band else None
        line.paint(painter, frame, edges, self.band.ink if self.band else None)
        for each in laid:
            each.paint(painter, scale, height)
        painter.restore()
        self._paint_levels(painter, area, scale)
        if self.off_scale:
            _paint_arrows(painter, area, frame, columns.x[envelope.lows < scale.low], down=True)
            _paint_arrows(painter, area, frame, columns.x[envelope.highs > scale.high], down=False)

    def _band_edges(self, frame: Frame) -> tuple[Floats, Floats] | None:
        if self.band is None:
            return None
        lows, highs = self.band.expected.extremes(frame)
        return lows - self.band.half_width, highs + self.band.half_width

    def extent(
        self, frame: Frame, columns: Columns, envelope: Envelope, band: tuple[Floats, Floats] | None
    ) -> Floats:
        """The values that the scale must hold; none where there is nothing to draw."""
        counted = (columns.x >= 0) & (columns.x < frame.pixels) & np.isfinite(envelope.lows)
        if counted.sum() < 3 and self.trace:
            # Zoomed in between samples, the line comes from those beyond the edges.
            joined = columns.pauses <= self.trace.longest_pause
            counted[1:] |= joined
            counted[:-1] |= joined
        elif self.off_scale:
            off = np.convolve(self.off_scale.covers(frame), np.ones(3), "same") > 0
            on_scale = counted & ~off[columns.x.clip(0, frame.pixels - 1).astype(int)]
            counted = on_scale if on_scale.sum() > counted.sum() / 10 else counted
        values = envelope.extremes(counted)
        if not np.isfinite(values).any():
            return values[:0]
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        near = [
            v.value for v in self.levels if v.always or 2 * low - high <= v.value <= 2 * high - low
        ]
        return np.concatenate([values, *(band or ()), near])

    def readout(self, frame: Frame, scale: Scale) -> str:
        if frame.cursor is None or self.trace is None:
            return ""
        value = self.trace.nearest(frame.cursor, frame.grain)
        if np.isnan(value):
            return "no reading"
        text = f"{format_reading(value, scale.resolution)} {self.unit}".strip()
        expected = self.band.expected.at(frame.cursor) if self.band else np.nan
        if np.isnan(expected):
            return text
        return f"{text} (expected {format_reading(expected, scale.resolution)})"

    def _paint_header(
        self,
        painter: QPainter,
        box: QRectF,
        frame: Frame,
        note: str,
        names: Sequence[tuple[Ink, str]] = (),
    ) -> None:
        line = QRectF(box.left() + 2, box.top() + 1, box.width() - 4, HEADER - 1)
        text, ground = frame.theme.text, frame.theme.surface
        line.setRight(line.right() - write(painter, line, note, text, RIGHT, ground) - 12)
        plain, bold = painter.font(), painter.font()
        bold.setBold(True)
        painter.setFont(bold)
        title = f"{self.title} ({self.unit})" if self.unit else self.title
        line.setLeft(line.left() + write(painter, line, title, text, ground=ground) + 8)
        painter.setFont(plain)
        levels = ((level.ink, f"{level.ink.name} {level.value:.7g}") for level in self.levels)
        for ink, words in (*names, *levels):
            ink.swatch(painter, QRectF(line.left() + 4, line.top(), 12, line.height()))
            line.setLeft(line.left() + 21)
            line.setLeft(line.left() + write(painter, line, words, text, ground=ground) + 8)
        write(painter, line, self.description, frame.theme.muted, ground=ground)

    def _paint_levels(self, painter: QPainter, area: QRectF, scale: Scale) -> None:
        for level in self.levels:
            y = area.top() + float(scale.y(level.value, area.height()))
            if area.top() - 1 <= y <= area.bottom() + 1:
                painter.setPen(level.ink.pen())
                painter.drawLine(QLineF(area.left(), y, area.right(), y))

    def tip(self, point: QPointF, box: QRectF, frame: Frame) -> str:
        if point.y() < box.top() + HEADER:
            return "\n".join(filter(None, [self.title, self.description]))
        return "\n".join(s.tip for s in self.faults.near(frame.position(point.x()), frame)[:3])

    def inks(self) -> list[Ink]:
        band = [self.band.ink] if self.band else []
        arrows = [_OFF_SCALE] if self.off_scale else []
        return [*band, *(span.ink for span in self.faults.all), *arrows]


class _Laid:
    """An overlay in one frame."""

    def __init__(self, overlay: Overlay, trace: Trace, frame: Frame) -> None:
        self.overlay, self._trace, self._frame = overlay, trace, frame
        self._columns = frame.columns(trace.times)
        self._envelope = self._columns.envelope(trace.pyramid)
        self._extent = overlay.lane.extent(frame, self._columns, self._envelope, None)

    @property
    def shared(self) -> Floats:
        """The values that the scale of the lane under it must hold."""
        conversion = self.overlay.conversion
        return self._extent * conversion[0] + conversion[1] if conversion else self._extent[:0]

    def words(self, under: Scale) -> str:
        name, lane, own = self.overlay.ink.name, self.overlay.lane, self._scale(under)
        if own is None or not len(self._extent):
            return f"{name}: no readings"
        if readout := lane.readout(self._frame, own):
            return f"{name}: {readout}"
        if self.overlay.conversion:
            return name
        low, high = (format_reading(end, own.resolution) for end in (own.low, own.high))
        return f"{name}, on a scale of {low} to {high} {lane.unit}".strip()

    def paint(self, painter: QPainter, under: Scale, height: int) -> None:
        if own := self._scale(under):
            line = Line(self._columns, self._envelope, own, height, self._trace.longest_pause)
            painter.setOpacity(_OVERLAY_OPACITY)
            line.paint(painter, self._frame, own_colour=self.overlay.ink.colour)

    def _scale(self, under: Scale) -> Scale | None:
        if not self.overlay.conversion:
            return Scale.around(self._extent)
        factor, offset = self.overlay.conversion
        return Scale((under.low - offset) / factor, (under.high - offset) / factor)


def _paint_ticks(painter: QPainter, area: QRectF, frame: Frame, scale: Scale) -> None:
    margin, grid = margin_of(area), faded(frame.theme.muted, 0.14)
    values, labels = zip(*scale.ticks(area.height()), strict=True)
    heights = (area.top() + scale.y(np.array(values), area.height())).round()
    for y, label in zip(heights.tolist(), labels, strict=True):
        painter.fillRect(QRectF(area.left() - 3, y, area.width() + 3, 1 / frame.ratio), grid)
        top = min(y - 8, area.bottom() - 11)  # Clear of the next row.
        write(painter, QRectF(0, top, margin.right(), 16), label, frame.theme.muted, RIGHT)


def _paint_arrows(painter: QPainter, area: QRectF, frame: Frame, x: Floats, down: bool) -> None:
    places = x[(x >= 0) & (x < frame.pixels)] / frame.ratio
    if not len(places):
        return
    firsts = np.unique(places // _ARROW_SPACING, return_index=True)[1]
    y = area.bottom() + 2 if down else area.top() - 2
    _OFF_SCALE.arrows(painter, (area.left() + places[firsts] + 0.5).tolist(), y, down)
