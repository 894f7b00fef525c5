"""The project's pumps, with their sensor files and failure logs."""

from PySide6.QtCore import QPoint, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLineEdit, QTreeWidget, QTreeWidgetItem

from pumpdiag.gui.icons import icon
from pumpdiag.gui.widgets.labels import plain_tooltip
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.colours import state_colour
from pumpdiag.presentation.fleet.overview import LOG_ONLY, NO_SERVICE, services_of

_TARGET = Qt.ItemDataRole.UserRole
_MOST_PUMPS_UNFOLDED = 3
_FEWEST_PUMPS_TO_SEARCH = 9
_ICONS = {
    "Alarm": "alarm",
    "Down": "broken",
    "Watch": "stale",
    "Cannot tell": "help",
    "Stopped": "stopped",
    "No alarm": "done",
    "Healthy": "healthy",
}


class ProjectTree(QTreeWidget):
    chosen = Signal(str, str, str)
    """A pump, its page and a file's SHA-256. Each is empty where the item has none."""
    menu_requested = Signal(str, QPoint)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._contents: object = None
        self._items: dict[str, QTreeWidgetItem] = {}
        self._groups: dict[str, QTreeWidgetItem] = {}
        self.search = QLineEdit(placeholderText="Find a pump", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a pump by its name, service or state")
        self.search.setObjectName("finder")
        self.search.hide()
        self.search.textChanged.connect(self._apply_search)
        self.search.returnPressed.connect(self._choose_first_match)
        self.setObjectName("project")
        self.setAccessibleName("Project")
        self.setHeaderHidden(True)
        self.setIndentation(13)
        self.setIconSize(QSize(16, 16))
        self.setMinimumWidth(130)
        self.setUniformRowHeights(True)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._ask_for_menu)
        self.currentItemChanged.connect(self._choose)
        self.itemClicked.connect(self._choose)

    def item_of(self, pump: str | None) -> QTreeWidgetItem:
        """With no pump, the fleet overview's."""
        return self._items[pump or ""]

    def point_at(self, pump: str | None) -> None:
        current = self.currentItem()
        if (pump or "") in self._items and not (current and _pump_of(current) == (pump or "")):
            with QSignalBlocker(self):
                self.setCurrentItem(self.item_of(pump))

    def refresh(self) -> None:
        fleet = self._workspace.fleet()
        contents = [
            (p.name, p.data_sheet.service, [f.sha256 for f in (*p.sensor_files, *p.logs)])
            for p in fleet
        ]
        if contents != self._contents:
            self._contents = contents
            with QSignalBlocker(self):
                self._refill()
        log = icon("log")
        for pump, assessment in self._workspace.assessments.items():
            item, condition = self._items[pump], assessment.condition
            log_only = self._workspace.outline(pump).log_only
            item.setIcon(0, log if log_only else icon(_ICONS[condition], state_colour(condition)))
            item.setToolTip(0, plain_tooltip(assessment.sentence))
            item.setData(0, Qt.ItemDataRole.AccessibleDescriptionRole, condition)
        self.search.setVisible(len(fleet) >= _FEWEST_PUMPS_TO_SEARCH or bool(self.search.text()))
        self._apply_search()

    def _apply_search(self) -> None:
        words = self.search.text().casefold().split()
        for pump, assessment in self._workspace.assessments.items():
            results = self._workspace.outline(pump)
            state = LOG_ONLY if results.log_only else assessment.condition
            text = f"{pump} {results.data_sheet.service} {state}".casefold()
            self._items[pump].setHidden(not all(word in text for word in words))
        for group in self._groups.values():
            pumps = map(group.child, range(group.childCount()))
            group.setHidden(all(item.isHidden() for item in pumps if item))
            group.setExpanded(group.isExpanded() or bool(words))

    def _choose_first_match(self) -> None:
        found = (item for pump, item in self._items.items() if pump and not item.isHidden())
        if item := next(found, None):
            self.setCurrentItem(item)

    def _refill(self) -> None:
        fleet = self._workspace.fleet()
        unfolded = {pump: item.isExpanded() for pump, item in self._items.items()}
        folded = {name for name, item in self._groups.items() if not item.isExpanded()}
        self.clear()
        root = self.invisibleRootItem()
        self._items = {"": _item(root, "Fleet overview", icon("fleet"), "")}
        logged = [pump.name for pump in fleet if pump.log_only]
        logged = logged if len(logged) > _MOST_PUMPS_UNFOLDED else []
        listed = [pump for pump in fleet if not (logged and pump.log_only)]
        services = services_of(listed) if len(listed) >= _FEWEST_PUMPS_TO_SEARCH else {}
        self._groups = {}
        for service in sorted(set(services.values()), key=lambda name: (name == NO_SERVICE, name)):
            title = f"{service} ({list(services.values()).count(service)})"
            self._groups[service] = _item(root, title, QIcon(), "")
            self._groups[service].setExpanded(service not in folded)
        for pump in listed:
            parent = self._groups[services[pump.name]] if services else root
            item = self._items[pump.name] = _item(parent, pump.name, QIcon(), pump.name)
            for title, picture, files in (
                ("Sensor files", "sensors", pump.sensor_files),
                ("Failure logs", "log", pump.logs),
            ):
                group = _item(item, f"{title} ({len(files)})", icon(picture), pump.name, "files")
                for file in files:
                    _item(group, file.name, QIcon(), pump.name, "files", file.sha256)
            item.setExpanded(unfolded.get(pump.name, len(fleet) <= _MOST_PUMPS_UNFOLDED))
        if logged:
            group = self._groups[""] = _item(root, f"{LOG_ONLY} ({len(logged)})", icon("log"), "")
            self._items |= {name: _item(group, name, QIcon(), name) for name in sorted(logged)}

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self.chosen.emit(*item.data(0, _TARGET))

    def _ask_for_menu(self, point: QPoint) -> None:
        item = self.itemAt(point)
        self.menu_requested.emit(_pump_of(item) if item else "", self.viewport().mapToGlobal(point))


def _item(
    parent: QTreeWidgetItem, text: str, picture: QIcon, pump: str, page: str = "", file: str = ""
) -> QTreeWidgetItem:
    item = QTreeWidgetItem(parent, [text])
    item.setIcon(0, picture)
    item.setData(0, _TARGET, (pump, page, file))
    item.setToolTip(0, plain_tooltip(text) if file else "")
    return item


def _pump_of(item: QTreeWidgetItem) -> str:
    return item.data(0, _TARGET)[0]
