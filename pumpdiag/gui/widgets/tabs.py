"""Tabs whose pages are built when they are first seen."""

from collections.abc import Callable, Mapping

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from pumpdiag.gui.widgets.layout import GAP, column, panel


class Lazy(QWidget):
    def __init__(self, build: Callable[[], QWidget], top: int = GAP) -> None:
        super().__init__()
        self._build = build
        self._page: QWidget | None = None
        self._layout = column()
        self._layout.setContentsMargins(0, top, 0, 0)
        self.setLayout(self._layout)

    @property
    def page(self) -> QWidget:
        if self._page is None:
            self._page = self._build()
            self._layout.addWidget(self._page)
            self._page.show()
        return self._page

    def showEvent(self, event: QShowEvent) -> None:
        self.page.show()


def tabs(pages: Mapping[str, QWidget]) -> QTabWidget:
    widget = QTabWidget()
    for title, page in pages.items():
        widget.addTab(page if isinstance(page, Lazy) else _padded(page), title)
    return widget


def _padded(page: QWidget) -> QWidget:
    layout = column(page)
    layout.setContentsMargins(0, GAP, 0, 0)
    return panel(layout)
