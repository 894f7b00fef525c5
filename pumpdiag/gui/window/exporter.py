"""Writing the Excel report, and offering to open it."""

from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from pumpdiag import api
from pumpdiag.domain.results.pump import ReportOptions
from pumpdiag.gui.dialogs.export import ExportDialog
from pumpdiag.gui.dialogs.pickers import Pickers
from pumpdiag.gui.widgets.message import MessageBar
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.report_sections import SECTIONS


class Exporter:
    def __init__(
        self, parent: QWidget, workspace: Workspace, messages: MessageBar, pickers: Pickers
    ) -> None:
        self._parent, self._workspace, self._messages = parent, workspace, messages
        self._pickers, self._preferences = pickers, pickers.preferences

    def ask(self, pump: str | None) -> None:
        summary = self._workspace.summary
        periods = {
            results.name: results.reliability.period
            if results.log_only and results.reliability
            else results.period
            for results in self._workspace.fleet()
        }
        dialog = ExportDialog(
            summary, periods, pump, self._sections, self._target, self._pickers, self._parent
        )
        dialog.ask(lambda: self._export_as_chosen(dialog))

    def export_now(self) -> None:
        """The whole project, with the sections last chosen, under a name that replaces nothing."""
        self._export(self._target(None), None, ReportOptions(sections=self._sections(None)))

    def _is_fleet(self, pump: str | None) -> bool:
        return pump is None and len(self._workspace.summary.pumps) > 1

    def _sections(self, pump: str | None) -> tuple[str, ...]:
        """A fleet's evidence comes only when asked for, and one pump's unless declined."""
        if self._is_fleet(pump):
            asked = self._preferences.text("report/for_a_fleet").split()
            return tuple(section for section in SECTIONS if section in asked)
        left_out = self._preferences.text("report/left_out").split()
        return tuple(section for section in SECTIONS if section not in left_out)

    def _target(self, pump: str | None) -> Path:
        name = f"{pump or self._workspace.summary.name} report {date.today()}"
        return self._pickers.suggestion("reports", name, ".xlsx")

    def _export_as_chosen(self, dialog: ExportDialog) -> None:
        workspace, options = self._workspace, dialog.options
        left_out = (section for section in SECTIONS if section not in (options.sections or ()))
        if self._is_fleet(dialog.pump):
            self._preferences.remember("report/for_a_fleet", " ".join(options.sections or ()))
        else:
            self._preferences.remember("report/left_out", " ".join(left_out))
        self._preferences.remember_folder("reports", dialog.target.parent)
        if (dialog.site, dialog.logo) != (workspace.summary.site, workspace.summary.logo):
            workspace.save(api.set_site, workspace.folder, dialog.site, dialog.logo)
        self._export(dialog.target, dialog.pump, options)

    def _export(self, target: Path, pump: str | None, options: ReportOptions) -> None:
        self._messages.clear()
        self._workspace.run(
            "Writing the report",
            api.export_report,
            self._workspace.folder,
            target,
            pump,
            options,
            done=self._offer,
            reloads=[],
        )

    def _offer(self, report: Path) -> None:
        actions = [
            ("Open report", partial(self.open_outside, report)),
            ("Show folder", partial(self.open_outside, report.parent)),
        ]
        self._messages.show_message(f"The report is ready: {report}", "good", actions, primary=True)

    def open_outside(self, path: Path) -> None:
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            self._workspace.notify(f"No program on this computer opens {path}.", "warning")
