"""Rows, columns, cards and buttons with the window's spacing."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLayout,
    QPushButton,
    QScrollArea,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from pumpdiag.gui.icons import icon
from pumpdiag.gui.widgets.labels import PlainLabel, plain_tooltip

GAP = 8
STRETCH = None
"""Empty space that grows."""

Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""Something to lay out, alone or with its share of the spare room."""
Action = tuple[str, Callable[[], object]]
"""A button's caption and what it does."""


def row(*items: Item, gap: int = GAP, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, gap, margin)


def column(*items: Item, gap: int = GAP, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, gap, margin)


def _filled(box: QBoxLayout, items: Sequence[Item], gap: int, margin: int) -> QBoxLayout:
    box.setSpacing(gap)
    box.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        part, share = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, share)
        else:
            box.addWidget(part, share)
    return box


def panel(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def card(title: str, *items: Item, tip: str = "") -> QFrame:
    frame = QFrame()
    frame.setObjectName("card")
    layout = column(*items, gap=6, margin=10)
    if title:
        heading = PlainLabel(title, "heading")
        heading.setToolTip(plain_tooltip(tip))
        heading.setFixedHeight(heading.fontMetrics().height() + 2)
        layout.insertWidget(0, heading)
    frame.setLayout(layout)
    return frame


def split(*parts: tuple[QWidget, int], vertical: bool = False) -> QSplitter:
    """Widgets with their starting shares, and a handle between them."""
    splitter = QSplitter(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
    splitter.setChildrenCollapsible(False)
    splitter.setHandleWidth(GAP)
    for widget, _ in parts:
        splitter.addWidget(widget)
    splitter.setSizes([share * 1000 for _, share in parts])
    return splitter


def scrolling(widget: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setWidget(widget)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    widget.setAutoFillBackground(False)
    area.viewport().setAutoFillBackground(False)
    return area


def button(
    text: str, slot: Callable[[], object], primary: bool = False, tip: str = ""
) -> QPushButton:
    push_button = QPushButton(text)
    push_button.setProperty("primary", primary)
    push_button.setAutoDefault(False)
    push_button.setToolTip(plain_tooltip(tip))
    push_button.clicked.connect(lambda: slot())
    return push_button


def buttons(actions: Sequence[Action], primary: bool = True) -> list[QPushButton]:
    """With `primary`, the first stands out as the next thing to do."""
    return [button(*action, primary and index == 0) for index, action in enumerate(actions)]


def choice(names: Sequence[str]) -> QComboBox:
    """A long name cannot widen it past a sensible size."""
    box = QComboBox()
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(min(max(map(len, names), default=8), 22))
    box.addItems(list(names))
    return box


def empty_out(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            discard(widget)


def discard(widget: QWidget) -> None:
    """Safe even inside one of the widget's own slots."""
    widget.close()
    widget.deleteLater()


class EmptyState(QWidget):
    """Stands in for a view that has nothing to show, and says what to do next."""

    def __init__(self, title: str = "", hint: str = "", actions: Sequence[Action] = ()) -> None:
        super().__init__()
        self._title, self._hint = PlainLabel(role="title"), PlainLabel(role="muted")
        for label in (self._title, self._hint):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._buttons = row()
        content = column(self._title, self._hint, row(STRETCH, self._buttons, STRETCH), gap=12)
        self.setLayout(column(STRETCH, row(STRETCH, (content, 3), STRETCH), STRETCH))
        self.say(title, hint, actions)

    def say(self, title: str, hint: str, actions: Sequence[Action] = ()) -> None:
        self._title.setText(title)
        self._hint.setText(hint)
        empty_out(self._buttons)
        for each in buttons(actions):
            self._buttons.addWidget(each)


def fold_toggle(title: str, content: QWidget) -> QToolButton:
    """A button that shows and hides `content`, which starts hidden."""
    toggle = QToolButton()
    toggle.setText(title)
    toggle.setCheckable(True)
    toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    arrows = icon("right")
    arrows.addPixmap(icon("down").pixmap(72), state=arrows.State.On)
    toggle.setIcon(arrows)
    toggle.setIconSize(QSize(11, 11))
    toggle.toggled.connect(content.setVisible)
    content.hide()
    return toggle
