"""Line icons, drawn in the theme's colours."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from pumpdiag.gui.theme import ICONS, current_theme

_PIXELS = 72


def icon(name: str, colour: str | None = None) -> QIcon:
    return untinted(_drawn(name, colour or current_theme().muted))


def untinted(pixmap: QPixmap) -> QIcon:
    """Qt would tint an icon in a selected row, and its colour can be its meaning."""
    both_modes = QIcon(pixmap)
    both_modes.addPixmap(pixmap, QIcon.Mode.Selected)
    return both_modes


def app_icon() -> QIcon:
    return QIcon(str(ICONS / "pumpdiag.svg"))


@cache
def _drawn(name: str, colour: str) -> QPixmap:
    pixmap = QPixmap(_PIXELS, _PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(str(ICONS / f"{name}.svg")).render(painter)
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
        painter.fillRect(pixmap.rect(), colour)
    return pixmap
