"""`last_report.json`. It is apart from the manifest, as reporting never changes a project."""

from contextlib import suppress

from pumpdiag.domain.records.last_report import PastReport
from pumpdiag.domain.value import Value
from pumpdiag.project.folder import Project
from pumpdiag.system.atomic_files import write_atomically

LAST_REPORT = "last_report.json"


class ReportMemory(Value):
    last: PastReport | None = None
    before: PastReport | None = None

    def baseline_for(self, new: PastReport) -> PastReport | None:
        """A report that is written again the same day, say with a logo, keeps its news."""
        return self.before if self.before and self._repeats(new) else self.last

    def after(self, new: PastReport) -> "ReportMemory":
        """Pumps that the new report leaves out are remembered as they were."""
        if self._repeats(new):
            return self
        pumps = (self.last.pumps if self.last else {}) | new.pumps
        return ReportMemory(last=new.replace(pumps=pumps), before=self.last)

    def _repeats(self, new: PastReport) -> bool:
        if self.last is None or self.last.written.date() != new.written.date():
            return False
        return all(self.last.pumps.get(name) == pump for name, pump in new.pumps.items())


def recall_reports(project: Project) -> ReportMemory:
    """Under the pumps' present names. A missing or damaged file is no memory."""

    def renamed(report: PastReport | None) -> PastReport | None:
        if report is None:
            return None
        found = ((project.find(name), pump) for name, pump in report.pumps.items())
        return report.replace(pumps={record.name: pump for record, pump in found if record})

    with suppress(OSError, ValueError):
        memory = ReportMemory.model_validate_json((project.folder / LAST_REPORT).read_bytes())
        return ReportMemory(last=renamed(memory.last), before=renamed(memory.before))
    return ReportMemory()


def remember_reports(project: Project, memory: ReportMemory) -> None:
    """A read-only project still reports."""
    with suppress(OSError):
        write_atomically(project.folder / LAST_REPORT, memory.model_dump_json().encode())
