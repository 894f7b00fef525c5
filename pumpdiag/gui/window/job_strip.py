"""The running job's progress and its Cancel button, in the status bar."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QWidget

from pumpdiag.gui.jobs.runner import Job, JobRunner
from pumpdiag.gui.widgets.labels import ElidedLabel
from pumpdiag.gui.widgets.layout import button, row

_STEPS = 1000


class JobStrip(QWidget):
    def __init__(self, jobs: JobRunner) -> None:
        super().__init__()
        self._jobs = jobs
        self.label = ElidedLabel()
        self.label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(220)
        self.cancel = button("Cancel", jobs.cancel, tip="Stop. The project stays as it was.")
        self.setLayout(row((self.label, 1), self.bar, self.cancel))
        self.setFixedHeight(self.fontMetrics().height() + 6)
        self._shown: Job | None = None
        jobs.started.connect(self._refresh)
        jobs.ended.connect(self._refresh)
        jobs.progressed.connect(self._advance)
        self._refresh()

    def _refresh(self) -> None:
        jobs = self._jobs.jobs
        for widget in (self.label, self.bar):
            widget.setVisible(bool(jobs))
        self.cancel.setVisible(any(not job.must_finish for job in jobs))
        if jobs and jobs[0] is not self._shown:
            self.label.setText(f"{jobs[0].title}…")
            self.bar.setRange(0, 0)
        self._shown = jobs[0] if jobs else None

    def _advance(self, fraction: float, doing: str) -> None:
        if self._shown:
            self.label.setText("  ·  ".join(filter(None, [self._shown.title, doing])))
            self.bar.setRange(0, _STEPS)
            self.bar.setValue(round(_STEPS * fraction))
