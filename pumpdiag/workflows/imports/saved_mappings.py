"""The mapping that the last file of a kind was read with: the pump's own, or else the project's."""

from pumpdiag.domain.records.mapping import LogMapping, SensorMapping
from pumpdiag.project.folder import Project
from pumpdiag.project.schema import PumpRecord


def remembered_sensor_mapping(project: Project, pump: str | None) -> SensorMapping | None:
    files = [file for record in _pumps(project, pump) for file in record.sensor_files[-1:]]
    return max(files, key=lambda file: file.added).mapping if files else None


def remembered_log_mapping(project: Project, pump: str | None) -> LogMapping | None:
    logs = [log for record in _pumps(project, pump) for log in record.logs[-1:]]
    return max(logs, key=lambda log: log.added).mapping if logs else None


def _pumps(project: Project, name: str | None) -> tuple[PumpRecord, ...]:
    if name is None:
        return project.manifest.pumps
    return (record,) if (record := project.find(name)) else ()
