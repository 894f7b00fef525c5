"""The menus, the toolbar and their shortcuts."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from pumpdiag.gui.icons import icon
from pumpdiag.gui.preferences import Preferences
from pumpdiag.gui.views.page_names import PUMP_PAGES
from pumpdiag.gui.widgets.labels import plain_caption, plain_tooltip
from pumpdiag.gui.widgets.text_field import finish_typing
from pumpdiag.gui.window.opener import Opener

if TYPE_CHECKING:
    from pumpdiag.gui.window.project_view import ProjectView

_THEMES = {"system": "As the &system", "light": "&Light", "dark": "&Dark"}
_TOOLS = {
    "import": ("Import", "Bring in exports, logs, tag lists or data sheets. Or drop them here."),
    "tags": ("Tags", "See and correct what each tag measures, and which pump it belongs to."),
    "run": ("Run all", "Learn from the files: run each step of the wizard that is out of date."),
    "report": ("Export report", "Write the Excel diagnosis report."),
    "undo": ("Undo", "Take back the last edit."),
    "redo": ("Redo", "Make the edit again."),
    "help": ("Manual", "Open the manual at the page for this screen."),
}


class Menus(QObject):
    close_requested = Signal()
    theme_chosen = Signal(str)
    manual_requested = Signal(str)
    about_requested = Signal()

    def __init__(self, window: QMainWindow, opener: Opener, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._opener, self._preferences = window, opener, preferences
        self._view: ProjectView | None = None
        self.tools: dict[str, QAction] = {}
        self._needing: dict[str, list[QAction]] = {"project": [], "pumps": [], "pump": []}
        bar = window.menuBar()
        self._fill_file(bar.addMenu("&File"))
        self._fill_edit(bar.addMenu("&Edit"))
        self._fill_view(bar.addMenu("&View"))
        self._fill_pump(bar.addMenu("&Pump"))
        self._fill_help(bar.addMenu("&Help"))
        self.toolbar = window.addToolBar("Toolbar")
        self._fill_toolbar()

    def refresh(self, view: "ProjectView | None") -> None:
        """Direct the commands at this project, and enable those that it can carry out now."""
        self._view = view
        met = {
            "project": view is not None,
            "pumps": bool(view and view.workspace.summary.pumps),
            "pump": bool(view and view.pump),
        }
        for need, actions in self._needing.items():
            for action in actions:
                action.setEnabled(met[need])
        self.toolbar.setVisible(met["project"])
        stack = view.workspace.undo_stack if view else None
        edits = (stack.undoText(), stack.redoText()) if stack else ("", "")
        for name, edit in zip(("undo", "redo"), edits, strict=True):
            self.tools[name].setText(f"&{name.title()} {plain_caption(edit)}".strip())
            self.tools[name].setEnabled(bool(edit))

    def recolour(self) -> None:
        for name, action in self.tools.items():
            action.setIcon(icon(name))

    def _fill_file(self, menu: QMenu) -> None:
        opener, add = self._opener, partial(self._add_for_project, menu)
        _add(menu, "&New project…", opener.new, "Ctrl+N")
        _add(menu, "&Open project…", opener.choose, "Ctrl+O")
        recent = menu.addMenu("Open &recent")
        recent.aboutToShow.connect(lambda: self._list_recent(recent))
        add("&Close project", lambda _: self.close_requested.emit(), "Ctrl+W")
        menu.addSeparator()
        self.tools["import"] = add("&Import files…", lambda v: v.importer.choose(), "Ctrl+I")
        add("Import with pre&view…", lambda v: v.importer.choose(with_preview=True), "Ctrl+Shift+I")
        self.tools["report"] = add(
            "&Export report…", lambda v: v.exporter.ask(v.pump), "Ctrl+E", "pumps"
        )
        menu.addSeparator()
        add("Show project &folder", lambda v: v.exporter.open_outside(v.workspace.folder))
        add("&Pack into one file…", lambda v: v.commands.pack())
        _add(menu, "&Unpack a project…", opener.unpack)
        menu.addSeparator()
        _add(menu, "E&xit", self._window.close, "Ctrl+Q")

    def _fill_edit(self, menu: QMenu) -> None:
        add = partial(self._add_for_project, menu)
        self.tools["undo"] = add("&Undo", lambda v: v.workspace.undo(), "Ctrl+Z")
        self.tools["redo"] = add("&Redo", lambda v: v.workspace.redo())
        self.tools["redo"].setShortcuts([QKeySequence("Ctrl+Y"), QKeySequence("Ctrl+Shift+Z")])
        add("Undo last &import…", lambda v: v.importer.undo())
        menu.addSeparator()
        self.tools["tags"] = add(
            "&Tag table…", lambda v: v.commands.edit_tags(v.pump), "Ctrl+T", "pumps"
        )
        add("Recommended &checks…", lambda v: v.commands.edit_checks())

    def _fill_view(self, menu: QMenu) -> None:
        add = partial(self._add_for_project, menu)
        add("Fleet &overview", lambda v: v.show_fleet(), "Ctrl+0")
        for number, page in enumerate(PUMP_PAGES, 1):
            add(page.title(), partial(_show_page, page), f"Ctrl+{number}", "pumps")
        menu.addSeparator()
        add("&Reload", lambda v: v.workspace.reload(), "F5")
        themes = menu.addMenu("&Theme")
        group = QActionGroup(themes)
        for name, title in _THEMES.items():
            action = group.addAction(_add(themes, title, partial(self.theme_chosen.emit, name)))
            action.setCheckable(True)
            action.setChecked(name == self._preferences.text("theme", "system"))

    def _fill_pump(self, menu: QMenu) -> None:
        add = partial(self._add_for_project, menu)
        self.tools["run"] = add("Run &all", lambda v: v.run_all(v.pump), "Ctrl+R", "pumps")
        add("Run all for &every pump", lambda v: v.run_all(None), "Ctrl+Shift+R", "pumps")
        add("Re&train on all the data", lambda v: v.retrain(v.pump), "", "pumps")
        menu.addSeparator()
        add("&Data sheet…", lambda v: v.commands.edit_data_sheet(v.chosen_pump), "", "pumps")
        add("Add &pump…", lambda v: v.commands.add_pump())
        add("Re&name…", lambda v: v.commands.rename_pump(v.pump or ""), "F2", "pump")
        add("Re&move…", lambda v: v.commands.remove_pump(v.pump or ""), "", "pump")

    def _fill_help(self, menu: QMenu) -> None:
        show = self.manual_requested.emit
        self.tools["help"] = _add(menu, "&Manual", partial(show, ""), "F1")
        _add(menu, "&Tutorial", partial(show, "tutorial"))
        menu.addSeparator()
        _add(menu, "&About pumpdiag", self.about_requested.emit)

    def _fill_toolbar(self) -> None:
        self.toolbar.setMovable(False)
        self.toolbar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toolbar.setIconSize(QSize(18, 18))
        for name, (caption, tip) in _TOOLS.items():
            if name in ("undo", "help"):
                self.toolbar.addSeparator()
            action = self.tools[name]
            action.setIconText(caption)
            action.setIconVisibleInMenu(False)
            action.setToolTip(plain_tooltip(f"{tip} ({action.shortcut().toString()})"))
            self.toolbar.addAction(action)

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for folder in self._preferences.recent_projects:
            _add(menu, plain_caption(str(folder)), partial(self._opener.open, folder))
        if menu.isEmpty():
            menu.addAction("None yet").setEnabled(False)

    def _add_for_project(
        self,
        menu: QMenu,
        text: str,
        command: Callable[["ProjectView"], object],
        keys: str = "",
        needs: str = "project",
    ) -> QAction:
        action = _add(menu, text, lambda: self._view and command(self._view), keys)
        self._needing[needs].append(action)
        return action


def _add(menu: QMenu, text: str, slot: Callable[[], Any], keys: str = "") -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(finish_typing)
    action.triggered.connect(lambda: slot())
    return action


def _show_page(page: str, view: "ProjectView") -> None:
    view.show_pump(view.pump or view.chosen_pump, page)
