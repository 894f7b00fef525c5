"""Context, the two thresholds, and what an unlogged stop counts as."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.settings import Settings, Step
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.trends.fields import NumberField
from pumpdiag.gui.widgets.labels import PlainLabel, plain_tooltip
from pumpdiag.gui.widgets.layout import STRETCH, button, row
from pumpdiag.gui.wizard.step_runner import run_steps
from pumpdiag.gui.workspace import Workspace

_NAMES = {"context": "Context", "onset_threshold": "Onset", "severe_threshold": "Severe"}
_UNLOGGED = {None: "as this pump's history suggests", "broken": "failures", "stopped": "planned"}
_LONGEST_CONTEXT = 1000


class ThresholdForm(QWidget):
    refused = Signal(str)

    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__()
        self._workspace, self._pump = workspace, pump
        self._shown: Settings | None = None
        self.fields = {key: NumberField(name) for key, name in _NAMES.items()}
        self.unlogged = QComboBox()
        self.unlogged.addItems(list(_UNLOGGED.values()))
        self.unlogged.setAccessibleName("What unlogged stops count as")
        self.unlogged.activated.connect(self._set_unlogged)
        self.apply_button = button("Apply and retrain", self._apply)
        parts: list[QWidget] = []
        for key, field in self.fields.items():
            tip = f"{Settings.model_fields[key].description} Leave it empty to have it fitted."
            field.setToolTip(plain_tooltip(tip))
            field.setFixedWidth(field.fontMetrics().horizontalAdvance("fitted: 00.00") + 18)
            field.returnPressed.connect(self._apply)
            parts += [PlainLabel(_NAMES[key], wrap=False), field]
        stops = (PlainLabel("Unlogged stops are", wrap=False), self.unlogged)
        self.setLayout(row(*parts, self.apply_button, STRETCH, *stops, gap=6))

    def show_results(self, results: PumpResults) -> None:
        assert results.learned
        for key, field in self.fields.items():
            fitted = getattr(results.learned.settings, key) is None
            value = getattr(results.learned.health_model, key)
            field.setPlaceholderText(f"fitted: {value:.3g}" if fitted else "fitted")
            if results.settings != self._shown:
                field.set_number(getattr(results.settings, key))
        self._shown = results.settings
        self.unlogged.setCurrentIndex(list(_UNLOGGED).index(results.settings.unlogged_stops))

    def _typed(self) -> Settings:
        context, onset, severe = (field.number() for field in self.fields.values())
        if context is not None and not (context.is_integer() and 1 <= context <= _LONGEST_CONTEXT):
            remedy = f"Type a whole number from 1 to {_LONGEST_CONTEXT}, or leave it empty."
            raise InputError("Context is a number of samples.", remedy)
        if any(threshold is not None and threshold <= 0 for threshold in (onset, severe)):
            raise InputError("A threshold must be above 0.", "Leave it empty to have it fitted.")
        if onset and severe and severe < onset:
            raise InputError("The severe threshold is under the onset threshold.", "Raise it.")
        settings = self._workspace.results(self._pump).settings
        return settings.replace(context=context, onset_threshold=onset, severe_threshold=severe)

    def _apply(self) -> None:
        workspace, pump = self._workspace, self._pump
        try:
            settings = self._typed()
        except InputError as error:
            self.refused.emit(str(error))
            return
        self.refused.emit("")
        workspace.edit_settings(pump, settings, "Change Context and thresholds")
        run_steps(workspace, pump, Step.RESULTS)

    def _set_unlogged(self, index: int) -> None:
        settings = self._workspace.results(self._pump).settings
        changed = settings.replace(unlogged_stops=list(_UNLOGGED)[index])
        self._workspace.edit_settings(self._pump, changed, "Change what unlogged stops count as")
