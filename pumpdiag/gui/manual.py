"""The manual, read offline."""

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeySequence,
    QShortcut,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFrameFormat,
    QTextTable,
)
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QTextBrowser, QWidget

from pumpdiag.gui.theme import current_theme
from pumpdiag.gui.widgets.layout import column, row
from pumpdiag.system.bundled import MANUAL

_PICTURE_WIDTH = 720
_PAGE = Qt.ItemDataRole.UserRole


class ManualWindow(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("pumpdiag manual")
        self.resize(1060, 640)
        self._texts = {path.stem: path.read_text(encoding="utf-8") for path in _pages()}
        self.search = QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True)
        self.contents = QListWidget()
        self.contents.setWordWrap(True)
        self.contents.setSpacing(2)
        self.browser = _Browser()
        for name, text in self._texts.items():
            item = QListWidgetItem(text.partition("\n")[0].lstrip("# "), self.contents)
            item.setData(_PAGE, name)
        for widget in (self.search, self.contents):
            widget.setFixedWidth(240)
        self.setLayout(row(column(self.search, self.contents), (self.browser, 1), margin=10))
        self.contents.currentRowChanged.connect(self._show_row)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        self.browser.anchorClicked.connect(self._follow)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        QShortcut(QKeySequence.StandardKey.Cancel, self, self.close)

    @property
    def page(self) -> str:
        return self.contents.currentItem().data(_PAGE)

    def open_at(self, topic: str) -> None:
        """`topic` is a page's name, with `#heading` if need be."""
        page, _, heading = topic.partition("#")
        names = list(self._texts)
        self.contents.setCurrentRow(names.index(page) if page in names else 0)
        self.show()
        self.raise_()
        self.activateWindow()
        self.browser.scroll_to(heading)

    def _show_row(self, index: int) -> None:
        if index >= 0:
            self.browser.show_markdown(self._texts[self.page])
            self._find_next()

    def _follow(self, link: QUrl) -> None:
        page = Path(link.path()).stem or self.page
        if link.isRelative() and page in self._texts:
            self.open_at(f"{page}#{link.fragment()}")

    def _filter(self, wanted: str) -> None:
        found = [wanted.casefold() in text.casefold() for text in self._texts.values()]
        for index, has_it in enumerate(found):
            self.contents.item(index).setHidden(not has_it)
        if any(found) and not found[self.contents.currentRow()]:
            self.contents.setCurrentRow(found.index(True))
        self.browser.moveCursor(QTextCursor.MoveOperation.Start)
        self.browser.find(wanted)

    def _find_next(self) -> None:
        if not self.browser.find(self.search.text()):
            self.browser.moveCursor(QTextCursor.MoveOperation.Start)
            self.browser.find(self.search.text())


class _Browser(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self.setOpenLinks(False)

    def show_markdown(self, text: str) -> None:
        self.setMarkdown(text)
        self.document().setDocumentMargin(16)
        for block in self._blocks():
            _add_heading_margins(block)
        for frame in self.document().rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                _draw_borders(frame)

    def scroll_to(self, anchor: str) -> None:
        top = 0.0
        for block in self._blocks():
            if block.blockFormat().headingLevel() and anchor_of(block.text()) == anchor:
                top = self.document().documentLayout().blockBoundingRect(block).top()
        self.verticalScrollBar().setValue(round(top))

    def loadResource(self, kind: int, name: QUrl | str) -> QImage | None:
        if kind != QTextDocument.ResourceType.ImageResource:
            return None
        picture = QImage(str(MANUAL / QUrl(name).path()))
        if picture.width() > _PICTURE_WIDTH:
            ratio = self.devicePixelRatio()
            smooth = Qt.TransformationMode.SmoothTransformation
            picture = picture.scaledToWidth(round(_PICTURE_WIDTH * ratio), smooth)
            picture.setDevicePixelRatio(ratio)
        return picture

    def _blocks(self) -> Iterator[QTextBlock]:
        block = self.document().begin()
        while block.isValid():
            yield block
            block = block.next()


def anchor_of(heading: str) -> str:
    """As GitHub forms it, so that the same links work in both places."""
    kept = (letter for letter in heading.lower() if letter.isalnum() or letter in " -_")
    return "".join(kept).replace(" ", "-")


def _pages() -> list[Path]:
    """In the order in which the index links to them."""
    linked = re.findall(r"\(([\w-]+)\.md\)", (MANUAL / "index.md").read_text(encoding="utf-8"))
    order = {name: index for index, name in enumerate(dict.fromkeys(["index", *linked]))}
    return sorted(MANUAL.glob("*.md"), key=lambda p: (order.get(p.stem, len(order)), p.stem))


def _add_heading_margins(block: QTextBlock) -> None:
    style = block.blockFormat()
    if style.headingLevel():
        style.setTopMargin(18)
        style.setBottomMargin(6)
        QTextCursor(block).setBlockFormat(style)


def _draw_borders(table: QTextTable) -> None:
    style = table.format()
    style.setBorderCollapse(True)
    style.setCellPadding(5)
    table.setFormat(style)
    for line, across in product(range(table.rows()), range(table.columns())):
        cell = table.cellAt(line, across)
        ruled = cell.format().toTableCellFormat()
        ruled.setBorder(1)
        ruled.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
        ruled.setBorderBrush(QColor(current_theme().border))
        cell.setFormat(ruled)
