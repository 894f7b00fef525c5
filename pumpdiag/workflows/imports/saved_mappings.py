"""The mapping that the last file of a kind was read with: the pump's own, or else the project's."""

import hashlib
from pathlib import Path, PurePath

from pumpdiag.domain.inputs.file_contents import FailureLog, LogMemory
from pumpdiag.domain.records.imported_files import clock_files
from pumpdiag.domain.records.mapping import SensorMapping
from pumpdiag.project.folder import Project
from pumpdiag.project.schema import PumpRecord


def remembered_sensor_mapping(project: Project, pump: str | None) -> SensorMapping | None:
    files = [
        file for record in _pumps(project, pump) for file in clock_files(record.sensor_files)[-1:]
    ]
    return max(files, key=lambda file: file.added).mapping if files else None


def log_memory(project: Project, pump: str | None, path: Path | None = None) -> LogMemory:
    """For reading the log at `path`."""
    pumps = project.manifest.pumps
    logs = sorted((log for record in pumps for log in record.logs), key=lambda log: log.added)
    own = [log for record in _pumps(project, pump) for log in record.logs[-1:]]
    return LogMemory(
        last=max(own, key=lambda log: log.added).mapping if own else None,
        by_kind={log.kind: log.mapping for log in logs if log.kind},
        pumps=tuple(name for record in pumps for name in (record.name, *record.aliases)),
        earlier={}
        if pump or not (path and path.is_file())
        else _logs_by_file(pumps, sha256_of(path)),
    )


def _logs_by_file(pumps: tuple[PumpRecord, ...], sha256: str) -> dict[PurePath, FailureLog]:
    """Each log put together again from its pumps' parts. The same file cannot clash with itself."""
    logs: dict[PurePath, FailureLog] = {}
    for record in pumps:
        for part in record.logs:
            log = logs.setdefault(
                PurePath(part.folder, part.name), FailureLog({}, part.mapping, kind=part.kind)
            )
            for name in (record.name, *record.aliases):
                if part.sha256 != sha256:
                    log.failures[name] = log.failures.get(name, ()) + part.failures
                log.sites.update({name: part.site} if part.site else {})
    return logs


def _pumps(project: Project, name: str | None) -> tuple[PumpRecord, ...]:
    if name is None:
        return project.manifest.pumps
    return (record,) if (record := project.find(name)) else ()


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
