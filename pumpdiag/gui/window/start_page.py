"""What the window shows while no project is open."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLabel, QLayout, QPushButton, QSizePolicy, QWidget

from pumpdiag import api
from pumpdiag.gui.icons import app_icon, icon
from pumpdiag.gui.theme import current_theme
from pumpdiag.gui.widgets.labels import ElidedLabel, PlainLabel
from pumpdiag.gui.widgets.layout import STRETCH, button, column, panel, row, scrolling
from pumpdiag.gui.window.opener import Opener

_MOST_RECENT = 5


class StartPage(QWidget):
    help_topic = "tutorial"

    def __init__(
        self, opener: Opener, recent: Sequence[Path], read_tutorial: Callable[[], object]
    ) -> None:
        super().__init__()
        commands = row(
            button("New project", opener.new, primary=True),
            button("Open project", opener.choose),
            button("Unpack a project", opener.unpack, tip="Open a project packed into one file."),
            button("Read the tutorial", read_tutorial),
            STRETCH,
        )
        lists = row((_recent(opener, recent), 2), (_samples(opener), 3), gap=28)
        content = panel(column(_masthead(), commands, lists, gap=20))
        content.setMaximumWidth(1060)
        page = column(STRETCH, row(STRETCH, (content, 100), STRETCH), STRETCH, STRETCH, margin=24)
        self.setLayout(column(scrolling(panel(page))))


class Tile(QPushButton):
    """A large button with a heading and a description."""

    def __init__(self, picture: str, title: str, words: QLabel, slot: Callable[[], object]) -> None:
        super().__init__()
        self.setObjectName("tile")
        self.setAccessibleName(title)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        mark = QLabel()
        mark.setPixmap(icon(picture, current_theme().accent).pixmap(24))
        self._layout = row(mark, (column(ElidedLabel(title, "heading"), words, gap=2), 1), gap=12)
        self._layout.setContentsMargins(14, 10, 14, 10)
        self.setLayout(self._layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.clicked.connect(lambda: slot())

    def sizeHint(self) -> QSize:
        return self._layout.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._layout.minimumSize()


def _masthead() -> QLayout:
    mark = QLabel()
    mark.setPixmap(app_icon().pixmap(60))
    words = "See which pump needs attention, and why, from its historian exports and failure log."
    name = column(PlainLabel("pumpdiag", "brand"), PlainLabel(words, "muted"), gap=0)
    return row(mark, (name, 1), gap=16)


def _recent(opener: Opener, folders: Sequence[Path]) -> QLayout:
    tiles: list[QWidget] = [
        Tile(
            "folder",
            folder.name,
            ElidedLabel(str(folder.parent), "muted"),
            partial(opener.open, folder),
        )
        for folder in folders[:_MOST_RECENT]
    ]
    hint = "None yet. Look at a sample, or choose New project and bring in your own exports."
    tiles = tiles or [PlainLabel(hint, "muted")]
    return column(PlainLabel("Recent projects", "heading"), *tiles, STRETCH)


def _samples(opener: Opener) -> QLayout:
    tiles = [
        Tile("pump", s.title, PlainLabel(s.description, "muted"), partial(opener.sample, s.name))
        for s in api.list_samples()
    ]
    return column(PlainLabel("Samples, with simulated data", "heading"), *tiles, STRETCH)
