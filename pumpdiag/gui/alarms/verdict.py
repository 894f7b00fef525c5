"""The buttons with which the engineer confirms or dismisses an alarm."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.history import UNKNOWN, AlarmVerdict
from pumpdiag.gui.trends.fields import ModeField
from pumpdiag.gui.widgets.layout import button, row
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.alarms import VERDICT_LABELS

_TIPS = {
    "confirmed": "The fault was real. The next training takes it as an example of its mode.",
    "false": "Nothing was wrong. The next training takes this span as healthy running.",
    "instrument": "An instrument was at fault. The next training leaves this span out.",
}


class VerdictBar(QWidget):
    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__()
        self._workspace, self._pump = workspace, pump
        self._alarm: Alarm | None = None
        self._shown: tuple[object, AlarmVerdict | None] | None = None
        self.buttons: dict[str, QPushButton] = {}
        for verdict, caption in VERDICT_LABELS.items():
            tip = f"{_TIPS[verdict]} Click again to take it back."
            self.buttons[verdict] = button(caption, partial(self._choose, verdict), tip=tip)
            self.buttons[verdict].setCheckable(True)
        self.mode, self.note = ModeField(), QLineEdit()
        self.mode.setToolTip("What the fault turned out to be")
        self.note.setAccessibleName("Note on the verdict")
        self.mode.activated.connect(self._set_mode)
        self.mode.editor.editingFinished.connect(self._set_mode)
        self.note.editingFinished.connect(self._set_note)
        self.setLayout(row(*self.buttons.values(), self.mode, (self.note, 1), gap=6))

    def show_alarm(self, alarm: Alarm) -> None:
        self._alarm = alarm
        given = self._given()
        for verdict, each in self.buttons.items():
            each.setChecked(given is not None and given.verdict == verdict)
        # Results arrive while a note is being typed, and must not wipe it.
        if self._shown == (alarm.start, given):
            return
        self._shown = (alarm.start, given)
        self.mode.setVisible(given is not None and given.verdict == "confirmed")
        known = given.mode if given and given.mode != UNKNOWN else None
        self.mode.offer(self._workspace.summary.modes, known)
        self.mode.setEditText(known or "")
        self.note.setEnabled(given is not None)
        self.note.setText(given.note if given else "")
        self.note.setPlaceholderText("What was found" if given else "Give a verdict to add a note")

    def _given(self) -> AlarmVerdict | None:
        history = self._workspace.results(self._pump).history
        return history.verdict_on(self._alarm) if self._alarm else None

    def _choose(self, verdict: str) -> None:
        alarm, given = self._alarm, self._given()
        assert alarm
        if given and given.verdict == verdict:
            self._give(None, "Take back verdict")
            return
        fields = {"mode": alarm.mode, "verdict": verdict, "note": self.note.text().strip()}
        new = AlarmVerdict.model_validate({"start": alarm.start, "end": alarm.end, **fields})
        self._give(new, f"Mark alarm as {VERDICT_LABELS[verdict].lower()}")

    def _set_note(self) -> None:
        if given := self._given():
            self._give(given.replace(note=self.note.text().strip()), "Change note on alarm")

    def _set_mode(self) -> None:
        if (given := self._given()) and self.mode.currentText().strip():
            try:
                self._give(given.replace(mode=self.mode.mode()), "Change mode of alarm")
            except InputError as error:
                self._workspace.notify(str(error), "warning")

    def _give(self, verdict: AlarmVerdict | None, text: str) -> None:
        history, old = self._workspace.results(self._pump).history, self._given()
        if verdict != old:
            kept = [each for each in (*history.verdicts, verdict) if each and each is not old]
            verdicts = tuple(sorted(kept, key=lambda each: each.start))
            self._workspace.edit_history(self._pump, history.replace(verdicts=verdicts), text)
