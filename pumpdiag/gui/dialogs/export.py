"""What the report covers, and where it goes."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from pumpdiag.domain.records.history import Interval, span_of
from pumpdiag.domain.results.pump import ProjectSummary, ReportOptions
from pumpdiag.gui.dialogs.form import FormDialog
from pumpdiag.gui.dialogs.pickers import PICTURES, WORKBOOKS, Pickers
from pumpdiag.gui.dialogs.project_location import typed_path
from pumpdiag.gui.widgets.labels import PlainLabel, plain_tooltip
from pumpdiag.gui.widgets.layout import STRETCH, button, choice, row
from pumpdiag.gui.widgets.time_field import DateField, whole_days
from pumpdiag.presentation.report_sections import CONTENTS, SECTIONS

_LAST_DAYS = {f"Last {days} days of data": days for days in (7, 30, 90, 365)}
_EVERYTHING, _BETWEEN = "All of the data", "Between two dates"
_LOGO_SIZE = (120, 30)


class ExportDialog(FormDialog):
    def __init__(
        self,
        project: ProjectSummary,
        periods: Mapping[str, Interval | None],
        pump: str | None,
        sections: Callable[[str | None], Sequence[str]],
        suggest: Callable[[str | None], Path],
        pickers: Pickers,
        parent: QWidget,
    ) -> None:
        hint = "The first sheet gives the finding on one page. The others hold the evidence."
        super().__init__("Export report", hint, "Export", parent)
        self._periods, self._suggest, self._pickers = periods, suggest, pickers
        self._usual_sections = sections
        self._may_replace: Path | None = None
        self._add_scope(project, pump)
        self._add_period()
        self._add_sections()
        self._add_site_and_logo(project)
        self.path = QLineEdit()
        self.path.setAccessibleName("Save as")
        self.path.textChanged.connect(lambda: self.confirm.setText("Export"))
        self.add_field("Save as", row(self.path, button("Browse…", self._browse)))
        self.setMinimumWidth(640)
        self._scope_changed()

    @property
    def pump(self) -> str | None:
        return self.scope.currentData()

    @property
    def site(self) -> str:
        return self.site_name.text().strip()

    @property
    def target(self) -> Path:
        path = typed_path(self.path.text())
        return path if path.suffix.lower() == ".xlsx" else Path(f"{path}.xlsx")

    @property
    def options(self) -> ReportOptions:
        sections = tuple(key for key, box in self.sections.items() if box.isChecked())
        if self.period.currentText() == _EVERYTHING:
            return ReportOptions(sections=sections)
        start, end = whole_days(self.start, self.end)
        # No end is set if the data ends there anyway, so that its age still counts from today.
        is_open = end >= self._extent.end
        return ReportOptions(start=start, end=None if is_open else end, sections=sections)

    def objection(self) -> str:
        whole_days(self.start, self.end)
        if not (self.target.is_absolute() and self.target.parent.is_dir()):
            return "Choose a folder that exists: Browse… helps."
        if self.target.exists() and self.target != self._may_replace:
            self._may_replace = self.target
            self.confirm.setText("Replace")
            return f"{self.target.name} exists. Choose Replace to write over it."
        return ""

    @property
    def _extent(self) -> Interval:
        known = [p for name, p in self._periods.items() if p and self.pump in (None, name)]
        now = datetime.now()
        return span_of(known) if known else Interval(start=now, end=now)

    def _add_scope(self, project: ProjectSummary, pump: str | None) -> None:
        self.scope = choice([])
        if len(project.pumps) > 1:
            self.scope.addItem(f"All {len(project.pumps)} pumps", None)
        for name in project.pumps:
            self.scope.addItem(name, name)
        self.scope.setCurrentIndex(max(self.scope.findData(pump), 0))
        self.scope.currentIndexChanged.connect(self._scope_changed)
        self.add_field("&Pumps", self.scope)

    def _add_period(self) -> None:
        self.period = choice([_EVERYTHING, *_LAST_DAYS, _BETWEEN])
        self.period.setAccessibleName("Period")
        self.period.currentIndexChanged.connect(self._period_changed)
        self.start, self.end = DateField("From"), DateField("To")
        self.add_field("Period", row((self.period, 1), self.start, PlainLabel("to"), self.end))

    def _add_sections(self) -> None:
        self.sections = {key: QCheckBox(title) for key, title in SECTIONS.items()}
        grid = QGridLayout()
        for index, (key, box) in enumerate(self.sections.items()):
            box.setToolTip(plain_tooltip(CONTENTS[key]))
            grid.addWidget(box, *divmod(index, 4))
        self.add_field("Sheets", grid)

    def _add_site_and_logo(self, project: ProjectSummary) -> None:
        self.site_name = QLineEdit(project.site, placeholderText="Optional")
        self.add_field("&Site name", self.site_name)
        self._picture = PlainLabel(role="muted", wrap=False)
        choose = button("Choose…", self._choose_logo)
        self._remove = button("Remove", lambda: self._show_logo(None))
        self.add_field("Logo", row(self._picture, choose, self._remove, STRETCH))
        self._show_logo(project.logo)

    def _scope_changed(self) -> None:
        for key, box in self.sections.items():
            box.setChecked(key in self._usual_sections(self.pump))
        if not (self.path.isModified() or self._may_replace):
            self.path.setText(str(self._suggest(self.pump)))
        self._period_changed()

    def _period_changed(self) -> None:
        name, extent = self.period.currentText(), self._extent
        self.start.setEnabled(name == _BETWEEN)
        self.end.setEnabled(name == _BETWEEN)
        if name != _BETWEEN:
            days = _LAST_DAYS.get(name)
            start = extent.end - timedelta(days=days - 1) if days else extent.start
            self.start.set_time(start)
            self.end.set_time(extent.end)

    def _choose_logo(self) -> None:
        if path := self._pickers.file("Choose the logo", "logos", PICTURES):
            if QPixmap(path).isNull():
                self.message.show_message(f"{path.name} is not a PNG or JPEG picture.", "error")
            else:
                self.message.clear()
                self._show_logo(path.read_bytes())

    def _show_logo(self, logo: bytes | None) -> None:
        self.logo = logo
        self._remove.setEnabled(logo is not None)
        picture = QPixmap()
        if logo and picture.loadFromData(logo):
            keep = Qt.AspectRatioMode.KeepAspectRatio
            smooth = Qt.TransformationMode.SmoothTransformation
            self._picture.setPixmap(picture.scaled(*_LOGO_SIZE, keep, smooth))
        else:
            self._picture.setText("None")

    def _browse(self) -> None:
        if chosen := self._pickers.target("Save the report", "reports", WORKBOOKS, self.target):
            self.path.setText(str(chosen))
            self._may_replace = chosen
