"""Tags of any pump, drawn over the rows of a pump's trends."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from pumpdiag.domain.records.tags import Tag, TagTable
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.dialogs.form import FormDialog
from pumpdiag.gui.plots.ink import Ink
from pumpdiag.gui.plots.lane import Lane, Overlay, Trace
from pumpdiag.gui.theme import Theme
from pumpdiag.gui.trends.investigation.tag_picker import TagPicker, add_tags
from pumpdiag.gui.trends.remembered_tags import Overlaid, remember_overlays, remembered_overlays
from pumpdiag.gui.trends.rows import tag_lane
from pumpdiag.gui.trends.traces import TraceStore
from pumpdiag.gui.widgets.layout import choice
from pumpdiag.gui.workspace import Workspace
from pumpdiag.plant.counterparts import conversion_between, counterpart
from pumpdiag.presentation.colours import OVERLAY_COLOURS


class _Placed(NamedTuple):
    results: PumpResults
    tag: Tag
    under: Tag
    trace: Trace | None
    ink: Ink


class Overlays(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, pump: str, store: TraceStore, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace, self._pump = workspace, pump
        self.wanted = remembered_overlays(workspace.folder, pump)
        self._stores = {pump: store}
        workspace.changed.connect(self._follow)

    def add(self, pump: str, tag: str | None = None, over: str | None = None) -> None:
        """Once every colour is taken, the oldest overlay makes way."""
        wanted = dict.fromkeys([*self.wanted, Overlaid(pump, tag, over if tag else None)])
        self._keep(list(wanted)[-len(OVERLAY_COLOURS) :])

    def clear(self) -> None:
        self._keep([])

    def _keep(self, wanted: list[Overlaid]) -> None:
        self.wanted = wanted
        self.changed.emit()
        remember_overlays(self._workspace.folder, self._pump, wanted)

    def _follow(self, pump: str) -> None:
        if pump != self._pump and any(wanted.pump == pump for wanted in self.wanted):
            self.changed.emit()

    def placed(self, shown: Sequence[str]) -> Iterator[_Placed]:
        """What lies over each of these tags. It starts to read any that are not yet loaded."""
        own = self._workspace.results(self._pump).tag_table
        for wanted, colour in zip(self.wanted, OVERLAY_COLOURS, strict=False):
            if not self._workspace.has_loaded(wanted.pump):
                continue
            other = self._workspace.results(wanted.pump)
            pairs = _pairs(wanted, [own[name] for name in shown if name in own], other.tag_table)
            traces = self._store_of(other).traces([tag.name for _, tag in pairs])
            for under, tag in pairs:
                name = tag.label if wanted.tag else ""
                name = f"{other.name} {name}".strip() if other.name != self._pump else name
                yield _Placed(other, tag, under, traces[tag.name], Ink(name, colour, "line"))

    def laid_over(self, lanes: dict[str, Lane], theme: Theme, running_scale: bool) -> list[Lane]:
        for other, tag, under, trace, ink in self.placed(list(lanes)):
            own = tag_lane(other, tag.name, trace, theme, running_scale)
            conversion = conversion_between(tag, under, other.name != self._pump)
            overlay = Overlay(replace(own, band=None, levels=()), ink, conversion)
            lane = lanes[under.name]
            lanes[under.name] = replace(lane, overlays=(*lane.overlays, overlay))
        return list(lanes.values())

    def _store_of(self, results: PumpResults) -> TraceStore:
        if results.name not in self._stores:
            self._stores[results.name] = TraceStore(self._workspace, results.name, self)
            self._stores[results.name].loaded.connect(self.changed)
        self._stores[results.name].follow(results)
        return self._stores[results.name]


def _pairs(wanted: Overlaid, shown: Sequence[Tag], table: TagTable) -> list[tuple[Tag, Tag]]:
    if wanted.tag:
        held = wanted.tag in table
        return [(tag, table[wanted.tag]) for tag in shown if held and tag.name == wanted.over]
    return [(tag, other) for tag in shown if (other := counterpart(tag, table))]


class OverlayDialog(FormDialog):
    def __init__(
        self, workspace: Workspace, pump: str, shown: Sequence[str], parent: QWidget
    ) -> None:
        hint = (
            "Draw a tag of any pump over a tag on the chart, such as the standby's over the duty's."
        )
        super().__init__("Overlay", hint, "Overlay", parent)
        self._workspace, self._own = workspace, workspace.results(pump)
        self._shown = {name: self._own.tag_table[name] for name in shown}
        self.picker = TagPicker(workspace, "Tag", "The same measurements as on the chart")
        self.over = choice([])
        self.over.setAccessibleName("Over")
        add_tags(self.over, self._shown)
        self.add_field("Tag", self.picker)
        self.add_field("Over", self.over)
        loaded = [results.name for results in workspace.fleet() if results.tags]
        likely = (self._own.partner, *self._own.sisters, pump)
        other = next(name for name in likely if name in loaded)
        unshown = next((tag for tag in self._own.tags if tag not in shown), None)
        self.picker.show_tag(other, unshown if other == pump else None)
        self.picker.picked.connect(self._follow_pick)
        self._follow_pick()

    def objection(self) -> str:
        if self.picker.tag:
            return ""
        table = self._workspace.results(self.picker.pump).tag_table
        matches = any(counterpart(tag, table) for tag in self._shown.values())
        if matches and self.picker.pump != self._own.name:
            return ""
        return f"{self.picker.pump} has no other tag that matches those on the chart. Choose one."

    def _follow_pick(self) -> None:
        self.form.setRowVisible(self.over, self.picker.tag is not None)
        if self.picker.tag:
            picked = self._workspace.results(self.picker.pump).tag_table[self.picker.tag]
            alike = (name for name, tag in self._shown.items() if tag.unit == picked.unit)
            match = counterpart(picked, self._shown)
            self.over.setCurrentIndex(
                max(self.over.findData(match.name if match else next(alike, None)), 0)
            )
