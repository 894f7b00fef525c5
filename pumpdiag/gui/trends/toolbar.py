"""The buttons above the chart."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from pumpdiag.gui.trends.history_editor import TOOLS, Tool
from pumpdiag.gui.trends.navigation import PRESETS
from pumpdiag.gui.widgets.labels import ElidedLabel, PlainLabel
from pumpdiag.gui.widgets.layout import row


class TrendsToolbar(QWidget):
    stepped = Signal(bool)
    """True for the next event, false for the previous one."""
    length_chosen = Signal(float)
    tool_chosen = Signal(object)

    def __init__(self, menu: QMenu) -> None:
        super().__init__()
        self.previous = _button("‹ Event", "Previous event (P)", partial(self.stepped.emit, False))
        self.next = _button("Event ›", "Next event (N)", partial(self.stepped.emit, True))
        self.previous.setShortcut(QKeySequence("P"))
        self.next.setShortcut(QKeySequence("N"))
        self.presets = {
            name: _button(
                name, f"Show one {name.lower()}", partial(self.length_chosen.emit, length)
            )
            for name, length in PRESETS.items()
        }
        self.whole = _button("All", "Show all (Home)", partial(self.length_chosen.emit, 0))
        self.dates = ElidedLabel(role="muted")
        self.dates.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.tools = {
            tool: _button(name, hint, partial(self._toggle, tool), checkable=True)
            for tool, (name, hint) in TOOLS.items()
        }
        self.more = QToolButton()
        self.more.setText("Tools")
        self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.more.setMenu(menu)
        moving = (self.previous, self.next, *self.presets.values(), self.whole)
        adding = (PlainLabel("Add:", "muted", wrap=False), *self.tools.values())
        self.setLayout(row(*moving, (self.dates, 1), *adding, self.more, gap=1))

    def offer_presets(self, whole: float, step: float) -> None:
        """Only lengths shorter than the data, and long enough to hold a line."""
        for name, length in PRESETS.items():
            self.presets[name].setVisible(10 * step <= length < whole)

    def show_tool(self, tool: Tool | None) -> None:
        for each, button in self.tools.items():
            button.setChecked(each == tool)

    def _toggle(self, tool: Tool) -> None:
        self.tool_chosen.emit(tool if self.tools[tool].isChecked() else None)


def _button(
    text: str, tip: str, slot: Callable[[], object], checkable: bool = False
) -> QToolButton:
    button = QToolButton()
    button.setText(text)
    button.setCheckable(checkable)
    button.setToolTip(tip)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.clicked.connect(lambda: slot())
    return button
