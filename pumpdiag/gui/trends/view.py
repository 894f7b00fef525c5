"""The time-series view: a pump's tags, events and states on one time axis."""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedLayout, QToolButton, QWidget

from pumpdiag.domain.records.limits import Limits
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.plots.chart import framed
from pumpdiag.gui.plots.frame import Notice, Row
from pumpdiag.gui.plots.lane import Lane
from pumpdiag.gui.plots.time_axis import seconds
from pumpdiag.gui.pump_view import PumpView
from pumpdiag.gui.trends import rows
from pumpdiag.gui.trends.chart_export import ChartExporter
from pumpdiag.gui.trends.editable_chart import EditableChart
from pumpdiag.gui.trends.history_editor import PlotEditor
from pumpdiag.gui.trends.investigation.tools import Tools
from pumpdiag.gui.trends.navigation import neighbour, show_around, show_length
from pumpdiag.gui.trends.overview import Overview
from pumpdiag.gui.trends.remembered_tags import remember_tags, remembered_tags, standing_alarm
from pumpdiag.gui.trends.tag_panel import MOST_TAGS, TagPanel
from pumpdiag.gui.trends.toolbar import TrendsToolbar
from pumpdiag.gui.trends.traces import TraceStore
from pumpdiag.gui.widgets.layout import EmptyState, column, panel, row, split
from pumpdiag.gui.widgets.message import MessageBar
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.key_tags import key_tags

_WINDOW_BESIDE_TAGS = 430
_TAG_HEIGHT = 70
_PATIENCE_MS = 150


class TrendsView(PumpView):
    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__(workspace, pump)
        self.tags: tuple[str, ...] = ()
        self._tags_chosen = False
        self._beside_tags = _WINDOW_BESIDE_TAGS
        self._trained: datetime | None = None
        self._wanted: tuple[float, float, Sequence[str]] | None = None
        self._store = TraceStore(workspace, pump, self)
        self._events: list[Row] = []
        self._tag_lanes: dict[str, Lane] = {}
        """The chart repaints only the lanes that are new to it."""
        self._evidence: Lane | None = None
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self.chart = EditableChart()
        self.overview, self.tag_panel = Overview(self.chart), TagPanel()
        self.editor = PlotEditor(self.chart, workspace, pump)
        self.exporter = ChartExporter(self.chart, workspace, pump)
        self._pages = QStackedLayout(self)
        self.tools = Tools(workspace, pump, self.chart, self._store, self._pages)
        self.tools.menu.addAction("Copy image", self.exporter.copy_picture)
        self.tools.menu.addAction("Save image…", self.exporter.save_picture)
        self.tools.menu.addAction("Export visible data…", self._export_readings)
        self.toolbar = TrendsToolbar(self.tools.menu)
        self.message = MessageBar(closable=True)
        self.setFocusProxy(self.chart)
        self._lay_out()
        self._connect()
        # Focus enters the view at the chart, so Tab would pass over the buttons above it.
        stops: list[QWidget] = [self.chart, *self.toolbar.findChildren(QToolButton)]
        for pair in pairwise(stops):
            self.setTabOrder(*pair)

    def _lay_out(self) -> None:
        plots = framed((self.chart, 1), self.overview)
        body = split((plots, 1), (self.tag_panel, 0))
        body.setSizes([860, 210])
        body.setStretchFactor(0, 1)
        body.setCollapsible(1, True)
        below = row((self.editor, 1), self.tools.button, gap=6)
        hint = "Drop a historian export on this window, or choose Import."
        self._pages.addWidget(EmptyState("No readings yet", hint))
        self._pages.addWidget(panel(column(self.toolbar, (body, 1), self.message, below, gap=4)))

    def _connect(self) -> None:
        self._store.loaded.connect(self._redraw)
        self._patience.timeout.connect(self._redraw)
        self.tools.overlays.changed.connect(self._redraw_once_loaded)
        self.tools.tag_added.connect(self._add_tag)
        self.chart.range_changed.connect(self._show_dates)
        self.toolbar.stepped.connect(self._step)
        self.toolbar.length_chosen.connect(self._show_length)
        self.toolbar.tool_chosen.connect(self.editor.use)
        self.editor.tool_changed.connect(self.toolbar.show_tool)
        self.tag_panel.chosen.connect(self._tick_tags)
        self.tag_panel.limits_set.connect(self._set_limits)
        self.tag_panel.evidence.toggled.connect(self._redraw)
        self.tag_panel.running_scale.toggled.connect(self._rescale)
        for refusing in (self.editor, self.tag_panel):
            refusing.refused.connect(self._refuse)
        here = Qt.ShortcutContext.WidgetWithChildrenShortcut
        keys = QKeySequence.StandardKey
        QShortcut(keys.Find, self, self.tag_panel.search.setFocus, context=here)
        QShortcut(keys.Copy, self.chart, self.exporter.copy_picture, context=here)

    def show_results(self, results: PumpResults) -> None:
        if results.period is None or not self.tools.is_open:
            self.tools.close()
            self._pages.setCurrentIndex(results.period is not None)
        if results.period is None:
            self.chart.show_empty("")
            return
        self._store.follow(results)
        self._tag_lanes, self._evidence = {}, None
        self.tags = tuple(tag for tag in self.tags if tag in results.tags)
        opening = not self.chart.rows or self.chart.data_limits != rows.data_limits(results)
        trained = results.learned.trained_at if results.learned else None
        if not self._tags_chosen and (opening or trained != self._trained):
            remembered = remembered_tags(self.workspace.folder, results)
            self.tags = remembered or key_tags(results, self._tags_that_fit())
        self._trained = trained
        self._show_events(results)
        self._redraw()
        if opening:
            self._open_on(results)
        self._show_wanted_span()
        self.tools.follow(results)

    def make_compact(self) -> None:
        """For a page with a heading of its own: no overview, and a tag fewer."""
        self.overview.hide()
        self._beside_tags += _TAG_HEIGHT

    def show_span(self, start: datetime, end: datetime, tags: Sequence[str] = ()) -> None:
        """This stretch with some time around it, and these tags at the top."""
        self._wanted = (seconds(start), seconds(end), tags)
        if self.isVisible():
            self._show_wanted_span()

    def choose_tags(self, tags: Sequence[str]) -> None:
        self.tags, self._tags_chosen = tuple(tags), True
        self.message.clear()
        self._redraw_once_loaded()

    def _tick_tags(self, tags: Sequence[str]) -> None:
        remember_tags(self.workspace.folder, self.results, tags)
        self.choose_tags(tags)

    def _add_tag(self, tag: str) -> None:
        self._tick_tags(tuple(dict.fromkeys([*self.tags, tag]))[-MOST_TAGS:])

    def _show_wanted_span(self) -> None:
        if not (self._wanted and self.chart.rows):
            return
        self.tools.close()
        (start, end, tags), self._wanted = self._wanted, None
        if tags:
            count = min(max(len(self.tags), len(tags)), MOST_TAGS)
            self.choose_tags(tuple(dict.fromkeys([*tags, *self.tags]))[:count])
        show_around(self.chart, start, end)

    def _tags_that_fit(self) -> int:
        """From the window's height, as this view has not been laid out when it first shows."""
        return min(max((self.window().height() - self._beside_tags) // _TAG_HEIGHT, 2), 8)

    def _open_on(self, results: PumpResults) -> None:
        if standing := standing_alarm(results):
            start, end = seconds(standing.start), seconds(standing.end)
            show_around(self.chart, min(start, end - rows.run_up_seconds(results)), end)
        else:
            self.chart.set_span(*self.chart.limits)

    def _show_events(self, results: PumpResults) -> None:
        modes, theme = self.workspace.summary.modes, self.chart.theme
        strips = rows.event_strips(results, modes)
        self._events = [*strips, *rows.state_ribbons(results, modes, theme)]
        spans = [span for strip in reversed(strips) for span in strip.spans.all]
        self.overview.show_events([span for span in spans if span.ink.style != "pale"])

    @property
    def _has_readings(self) -> bool:
        return self.workspace.has_loaded(self.pump) and self.results.period is not None

    def _redraw_once_loaded(self) -> None:
        """Most tags load so soon that an empty row would only flicker."""
        if not (self.chart.rows and self._has_readings):
            return
        overlaid = (placed.trace for placed in self.tools.overlays.placed(self.tags))
        if not all([*self._store.traces(self.tags).values(), *overlaid]):
            self._patience.start()
        else:
            self._redraw()

    def _redraw(self) -> None:
        self._patience.stop()
        if not self._has_readings:
            return
        lanes = self._lanes(results := self.results)
        stack: list[Row] = [*self._events, *lanes]
        if not lanes:
            stack.append(Notice("Tick a tag in the list to draw it."))
        self.chart.set_rows(stack, limits := rows.data_limits(results))
        self.editor.follow_chart()
        self.overview.show_trace((self._evidence or lanes[0]).trace if lanes else None)
        self.tag_panel.show_tags(results, self.tags)
        step = results.prepared.sampling.step.total_seconds() if results.prepared else 0
        self.toolbar.offer_presets(limits[1] - limits[0], step)

    def _rescale(self) -> None:
        self._tag_lanes.clear()
        self._redraw()

    def _lanes(self, results: PumpResults) -> list[Lane]:
        theme, traces = self.chart.theme, self._store.traces(self.tags)
        running = self.tag_panel.running_scale.isChecked()
        kept = self._tag_lanes
        self._tag_lanes = {
            tag: kept[tag]
            if tag in kept and kept[tag].trace is trace
            else rows.tag_lane(results, tag, trace, theme, running)
            for tag, trace in traces.items()
        }
        lanes = self.tools.overlays.laid_over(dict(self._tag_lanes), theme, running)
        if not (results.diagnosis and self.tag_panel.evidence.isChecked()):
            self._evidence = None
            return lanes
        self._evidence = self._evidence or rows.evidence_lane(results.diagnosis, theme)
        return [*lanes, self._evidence]

    def _show_dates(self) -> None:
        self.toolbar.dates.setText(self.chart.format_span())

    def _show_length(self, length: float) -> None:
        if length:
            show_length(self.chart, length)
        else:
            self.chart.set_span(*self.chart.limits)

    def _step(self, forward: bool) -> None:
        if span := neighbour(self.chart, self.chart.selected, forward):
            show_around(self.chart, span.start, span.end)
            self.editor.use(None)
            self.editor.select(span)
        else:
            self.message.show_message(f"There is no {'later' if forward else 'earlier'} event.")

    def _set_limits(self, tag: str, limits: Limits) -> None:
        every = {**self.results.limits, tag: limits}
        given = {name: levels for name, levels in every.items() if levels != Limits()}
        self.message.clear()
        self.workspace.edit_limits(self.pump, given, "Set limits")

    def _refuse(self, text: str) -> None:
        self.message.show_message(text, "warning")

    def _export_readings(self) -> None:
        self.exporter.export_readings(self.tags)
