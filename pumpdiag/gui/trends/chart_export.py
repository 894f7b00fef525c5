"""Taking what the chart shows out of the window, as a picture or as numbers."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QRectF, QSize
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QApplication

from pumpdiag import api
from pumpdiag.gui.dialogs.pickers import Pickers
from pumpdiag.gui.plots.ink import write
from pumpdiag.gui.plots.time_axis import moment
from pumpdiag.gui.plots.time_chart import TimeChart
from pumpdiag.gui.preferences import Preferences
from pumpdiag.gui.workspace import Workspace
from pumpdiag.system.atomic_files import write_atomically
from pumpdiag.system.paths import trouble

_TITLE_HEIGHT = 26


class ChartExporter:
    def __init__(self, chart: TimeChart, workspace: Workspace, pump: str) -> None:
        self._chart, self._workspace, self._pump = chart, workspace, pump

    def picture(self) -> QImage:
        """Headed by pump and dates, so that it stands alone in an e-mail."""
        chart = self._chart
        plot = chart.grab()
        image = QImage(
            (chart.size() + QSize(0, _TITLE_HEIGHT)) * plot.devicePixelRatio(),
            QImage.Format.Format_RGB32,
        )
        image.setDevicePixelRatio(plot.devicePixelRatio())
        image.fill(QColor(chart.theme.surface))
        simulated = " (simulated data)" if self._workspace.summary.simulated else ""
        title = f"{self._pump}{simulated}: {chart.format_span()}"
        with QPainter(image) as painter:
            write(
                painter, QRectF(10, 0, chart.width() - 20, _TITLE_HEIGHT), title, chart.theme.text
            )
            painter.drawPixmap(0, _TITLE_HEIGHT, plot)
        return image

    def copy_picture(self) -> None:
        QApplication.clipboard().setImage(self.picture())
        self._workspace.notify("The chart is on the clipboard.", "good")

    def save_picture(self) -> None:
        if not (path := self._ask("Save the chart", "PNG image", ".png")):
            return
        encoded = QBuffer()
        self.picture().save(encoded, "PNG")  # type: ignore[call-overload]
        try:
            write_atomically(path, bytes(encoded.data().data()))
        except OSError as error:
            text = " ".join([f"{path} could not be written.", *trouble(error)])
            self._workspace.notify(text, "error")
        else:
            self._workspace.notify(f"Saved {path}.", "good")

    def export_readings(self, tags: Sequence[str]) -> None:
        workspace = self._workspace
        if not tags:
            workspace.notify("No tag is on the chart. Tick the tags to export.", "warning")
        elif path := self._ask("Export the visible data", "CSV file", ".csv"):
            workspace.run(
                "Exporting the visible data",
                *(api.export_readings, workspace.folder, self._pump, path, tuple(tags)),
                *map(moment, self._chart.span),
                done=lambda _: workspace.notify(f"Saved {path}.", "good"),
                reloads=(),
                for_excel=True,
            )

    def _ask(self, title: str, kind: str, suffix: str) -> Path | None:
        pickers = Pickers(self._chart, Preferences())
        name = f"{self._pump} {moment(self._chart.span[0]):%Y-%m-%d}"
        offered = pickers.suggestion("chart", name, suffix)
        return pickers.target(title, "chart", f"{kind} (*{suffix})", offered)
