"""A text field whose entry becomes an edit of the project."""

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit


class EntryLine(QLineEdit):
    typed = Signal(str)
    """On Enter or on leaving the field, if something was typed."""

    def __init__(self, placeholder: str) -> None:
        super().__init__(placeholderText=placeholder)
        self.editingFinished.connect(self._finish)

    def event(self, event: QEvent) -> bool:
        # Once the entry is made, Ctrl+Z is for the project's undo and not for the field's.
        if event.type() == QEvent.Type.ShortcutOverride and not self.isModified():
            keys = QKeySequence.StandardKey
            if isinstance(event, QKeyEvent) and any(map(event.matches, (keys.Undo, keys.Redo))):
                return False
        return super().event(event)

    def _finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.typed.emit(self.text().strip())


def finish_typing() -> None:
    """Commit the field being typed in. Menus, the toolbar and closing do not take its focus."""
    focused = QApplication.focusWidget()
    field = focused if isinstance(focused, QLineEdit) else focused and focused.findChild(QLineEdit)
    if isinstance(field, QLineEdit) and field.isModified():
        field.editingFinished.emit()
