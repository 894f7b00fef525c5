"""Choosing the tags on the chart, and setting their alert and trip limits."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.history import name_key
from pumpdiag.domain.records.limits import Limits
from pumpdiag.domain.records.tags import label_of
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.trends.fields import NumberField
from pumpdiag.gui.trends.rows import limits_on
from pumpdiag.gui.widgets.labels import ElidedLabel, PlainLabel, plain_tooltip
from pumpdiag.gui.widgets.layout import column, panel, row
from pumpdiag.presentation.formats import capitalised

MOST_TAGS = 12
_ABOUT_LIMITS = (
    "A running pump that stays past a limit is in alarm. Leave a box empty for the usual limit, "
    "shown in grey. For a low limit, put the trip under the alert."
)
_BESIDE_TEXT = 36
_TAG = Qt.ItemDataRole.UserRole


class _WrappedRows(QStyledItemDelegate):
    """Qt measures a row without the style sheet's tick box and padding, and cuts its last line."""

    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        room = QRect(0, 0, option.rect.width() - _BESIDE_TEXT, 0)
        text = option.fontMetrics.boundingRect(room, Qt.TextFlag.TextWordWrap, index.data())
        return QSize(room.width(), text.height() + 7)


class TagPanel(QWidget):
    chosen = Signal(tuple)
    limits_set = Signal(str, object)
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[str, ...] = ()
        self._results: PumpResults | None = None
        self.search = QLineEdit(placeholderText="Find a tag", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a tag")
        self.search.setToolTip(
            "Searches names, descriptions and units. Enter shows the first match."
        )
        self.list = QListWidget()
        self.list.setAccessibleName("Tags")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setWordWrap(True)
        self.list.setItemDelegate(_WrappedRows(self.list))
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.evidence = QCheckBox("Evidence of a fault")
        self.running_scale = QCheckBox("Scale to running")
        self.evidence.setChecked(True)
        self.running_scale.setChecked(True)
        self.running_scale.setToolTip(
            plain_tooltip(
                "Stops and instrument faults do not widen a tag's scale, so small changes in "
                "running show. An arrow marks each reading beyond the scale."
            )
        )
        self._limits_title = ElidedLabel(role="muted")
        self.alert, self.trip = (
            NumberField("Alert limit", "Alert"),
            NumberField("Trip limit", "Trip"),
        )
        self.basis = PlainLabel(role="muted")
        fields = row(self.alert, self.trip, gap=4)
        self._limits = panel(column(self._limits_title, fields, self.basis, gap=2))
        self._limits.setToolTip(plain_tooltip(_ABOUT_LIMITS))
        self._no_match = PlainLabel("No tag matches.", "muted")
        self._no_match.hide()
        options = (self._limits, self.evidence, self.running_scale)
        self.setLayout(column(self.search, self._no_match, (self.list, 1), *options, gap=5))
        self.setMinimumWidth(130)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._show_first_match)
        self.list.itemChanged.connect(self._ticked)
        self.list.currentItemChanged.connect(self._show_limits)
        for field in (self.alert, self.trip):
            field.editingFinished.connect(self._set_limits)

    def show_tags(self, results: PumpResults, shown: Sequence[str]) -> None:
        before, self._results, self._shown = self._results, results, tuple(shown)
        self.list.blockSignals(True)
        if before is None or before.tags != results.tags:
            self._fill(results)
        for item in self._items():
            ticked = item.data(_TAG) in self._shown
            item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        self.list.blockSignals(False)
        self.evidence.setVisible(results.trace is not None)
        self.running_scale.setVisible(results.health is not None)
        if before is None or _limits_shown(before) != _limits_shown(results):
            self._show_limits()

    def _fill(self, results: PumpResults) -> None:
        self.list.clear()
        for tag in dict.fromkeys([*self._shown, *results.tags]):
            item = QListWidgetItem(" ".join(label_of(results.tag_table, tag).split()))
            item.setData(_TAG, tag)
            item.setToolTip(plain_tooltip("\n".join(filter(None, [tag, *self._about(tag)]))))
            self.list.addItem(item)
        self.list.setCurrentRow(0)
        self._filter()

    def _about(self, tag: str) -> tuple[str, ...]:
        known = self._results.tag_table.get(tag) if self._results else None
        return (known.description, known.unit) if known else ()

    def _items(self) -> list[QListWidgetItem]:
        return [self.list.item(place) for place in range(self.list.count())]

    def _filter(self) -> None:
        words = [name_key(word) for word in self.search.text().split()]
        for item in self._items():
            text = name_key(item.text() + "".join(self._about(item.data(_TAG))))
            item.setHidden(not all(word in text for word in words))
        self._no_match.setVisible(bool(words) and all(item.isHidden() for item in self._items()))

    def _show_first_match(self) -> None:
        if item := next((item for item in self._items() if not item.isHidden()), None):
            self.list.setCurrentItem(item)
            item.setCheckState(Qt.CheckState.Checked)

    def _ticked(self, item: QListWidgetItem) -> None:
        tag, ticked = item.data(_TAG), item.checkState() == Qt.CheckState.Checked
        others = tuple(shown for shown in self._shown if shown != tag)
        if ticked and len(others) >= MOST_TAGS:
            item.setCheckState(Qt.CheckState.Unchecked)
            self.refused.emit(f"At most {MOST_TAGS} tags fit on the chart. Untick one first.")
        else:
            self.chosen.emit((*others, tag) if ticked else others)

    def _current(self) -> str | None:
        return item.data(_TAG) if (item := self.list.currentItem()) else None

    def _show_limits(self) -> None:
        tag = self._current()
        self._limits.setVisible(tag is not None)
        if tag is not None and self._results:
            unit = self._results.units.get(tag)
            self._limits_title.setText(f"Limits of {tag}" + (f" ({unit})" if unit else ""))
            limits = self._results.limits.get(tag, Limits())
            self.alert.set_number(limits.alert)
            self.trip.set_number(limits.trip)
            in_force = limits_on(self._results, tag)
            pairs = (self.alert, in_force.alert, "Alert"), (self.trip, in_force.trip, "Trip")
            for field, limit, name in pairs:
                field.setPlaceholderText(f"{name} {limit.value:.4g}" if limit else name)
            first = in_force.alert or in_force.trip
            self.basis.setText(capitalised(first.basis) if first else "")
            self.basis.setVisible(first is not None)

    def _set_limits(self) -> None:
        try:
            limits = Limits(alert=self.alert.number(), trip=self.trip.number())
        except InputError as error:
            self.refused.emit(str(error))
        else:
            self.limits_set.emit(self._current(), limits)


def _limits_shown(results: PumpResults) -> tuple[object, ...]:
    return results.tags, results.limits, results.limit_check and results.limit_check.limits
