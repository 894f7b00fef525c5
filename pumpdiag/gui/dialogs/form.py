"""The frame that every dialog shares."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QFormLayout,
    QLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

from pumpdiag.domain.errors import InputError
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import STRETCH, button, choice, column, row
from pumpdiag.gui.widgets.message import MessageBar


class FormDialog(QDialog):
    """A sentence, some fields and two buttons. With no fields, it asks for confirmation."""

    def __init__(self, title: str, hint: str, verb: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(480)
        self.form = QFormLayout()
        self.form.setSpacing(10)
        self.message = MessageBar()
        self._choices: list[QComboBox] = []
        self.confirm = button(verb, self.accept, primary=True)
        self.confirm.setDefault(True)
        self.cancel = button("Cancel", self.reject)
        self.body = column(self.form)
        self._buttons = row(STRETCH, self.confirm, self.cancel)
        heading = column(PlainLabel(title, "title"), PlainLabel(hint, "muted"), gap=4)
        self._frame = column(heading, (self.body, 1), gap=14, margin=18)
        self.setLayout(self._frame)

    def add_field(self, label: str, field: QWidget | QLayout) -> None:
        self.form.addRow(label, field)

    def add_choice(self, label: str, names: Sequence[str]) -> QComboBox:
        """Of several names none is chosen beforehand: a hasty Enter would take the wrong one."""
        box = choice(names)
        box.setPlaceholderText("Choose one")
        box.setCurrentIndex(0 if len(names) == 1 else -1)
        box.setAccessibleName(label.replace("&", ""))
        self.add_field(label, box)
        self._choices.append(box)
        return box

    def add_button(self, text: str, slot: Callable[[], object]) -> QPushButton:
        """A third button, which cancels the dialog and then calls `slot`."""
        other = button(text, self.reject)
        other.clicked.connect(lambda: slot())
        self._buttons.insertWidget(0, other)
        return other

    def ask(self, then: Callable[[], object]) -> None:
        # Added last, so that the Tab key reaches them last.
        self._frame.addWidget(self.message)
        self._frame.addLayout(self._buttons)
        # Enter presses the button that has the focus, if one has.
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(True)
        self.accepted.connect(then)
        self.open()

    def objection(self) -> str:
        """Why the entries cannot be accepted; empty where they can. It may raise InputError."""
        unanswered = (box.accessibleName() for box in self._choices if box.currentIndex() < 0)
        return next((f"Choose {name.lower()}." for name in unanswered), "")

    def accept(self) -> None:
        try:
            objection = self.objection()
        except InputError as error:
            objection = str(error)
        if objection:
            self.message.show_message(objection, "error")
        else:
            super().accept()


class NameDialog(FormDialog):
    def __init__(self, title: str, hint: str, verb: str, name: str, parent: QWidget) -> None:
        super().__init__(title, hint, verb, parent)
        self.field = QLineEdit(name)
        self.field.selectAll()
        self.add_field("&Name", self.field)

    @property
    def name(self) -> str:
        return self.field.text().strip()

    def objection(self) -> str:
        return "" if self.name else "Type a name."
