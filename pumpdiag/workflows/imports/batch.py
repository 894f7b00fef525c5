"""Adding a batch of files, as one command or one drop on the window does."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pumpdiag.domain.errors import InputError, MissingColumnError
from pumpdiag.domain.inputs.file_contents import FailureLog, FileKind, TagList
from pumpdiag.domain.progress import Progress, portion, silent
from pumpdiag.domain.records.imported_files import SensorRecord, clock_files
from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.records.tags import Tag
from pumpdiag.importing.lists.data_sheets import Entries, read_data_sheets
from pumpdiag.importing.lists.tag_list import read_tag_list
from pumpdiag.project.folder import Project
from pumpdiag.project.schema import PumpRecord
from pumpdiag.system.paths import AnyPath, check_source, reading
from pumpdiag.workflows.imports import routing
from pumpdiag.workflows.imports.guards import guard
from pumpdiag.workflows.imports.importer import Importer
from pumpdiag.workflows.imports.lists import add_data_sheets, add_tag_list, close_tag_list
from pumpdiag.workflows.imports.undo import remember_import
from pumpdiag.workflows.options import Options, sort_options
from pumpdiag.workflows.tag_table import replace_rows
from pumpdiag.workflows.unit_changes import with_unit_changes

T = TypeVar("T")


@dataclass(frozen=True)
class FileToAdd:
    path: AnyPath
    kind: FileKind = "sensors"
    pump: str | None = None
    """None: the file's pump column decides, or the project's only pump."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Keys as for `--set`: the mapping, `alias` and `tag.NEW`."""
    replace: bool = False
    """Take it even if it contradicts stored readings wholesale, or looks like another pump's."""
    all_pumps: bool = False
    """A log adds every pump that it names, though the project has others already."""


def add_batch(
    project: Project,
    files: Sequence[FileToAdd],
    progress: Progress,
    *,
    adds_pumps: bool,
    meanwhile: Callable[[], object] = lambda: None,
    tags: Sequence[Tag] = (),
    seeks_units: bool = True,
) -> Importer:
    """A caller that goes on to work on each pump looks for changes of unit then, on all cores."""
    for file in files:
        check_source(Path(file.path))
    manifest = project.manifest
    before = {pump.name: pump for pump in manifest.pumps}
    # A project that already follows pumps by their work orders alone takes in new ones.
    is_register = any(pump.logs and not pump.sensor_files for pump in before.values())
    # What was wrong with the manifest must be told now: saving leaves no trace of it.
    importer = Importer(project, adds_pumps, meanwhile, findings=list(project.findings))
    sensors = [file for file in files if file.kind == "sensors"]
    logs, sheets, lists = read_companions(importer, files)
    if tags:
        replace_rows(project, tags)
    _add_all_sensors(importer, sensors, [log for _, log in logs], progress)
    for file, log in logs:
        pump = _prepare_pump(
            importer, file, sort_options(file.settings, with_sensors=bool(sensors))
        )
        if not project.pump_names or (pump is None and (file.all_pumps or is_register)):
            _add_logged_pumps(project, log)
        importer.add_log(Path(file.path), pump, log)
    for file, sheet in sheets:
        importer.findings += add_data_sheets(project, sheet, file.pump, Path(file.path))
    for file, tag_list in lists:
        importer.findings += close_tag_list(project, tag_list.tags, Path(file.path))
    allowed = {Path(file.path).name for file in files if file.replace}
    for name in importer.periods:
        new = new_files(before.get(name), project.pump(name))
        importer.findings += guard(project, project.pump(name), new, allowed)
        if new and seeks_units:
            project.put(with_unit_changes(project, project.pump(name), new))
        _note_arrival(project, before.get(name), project.pump(name), adds_pumps)
    remember_import(project, manifest, [Path(file.path).name for file in files])
    return importer


class Companions(NamedTuple):
    logs: list[tuple[FileToAdd, FailureLog]]
    sheets: list[tuple[FileToAdd, Entries]]
    lists: list[tuple[FileToAdd, TagList]]


def read_companions(importer: Importer, files: Sequence[FileToAdd]) -> Companions:
    """The small files that come with the exports, and that say what their pumps and tags are."""
    with_sensors = any(file.kind == "sensors" for file in files)
    # Logs are small, so their mistakes are found first; but their rows need the pumps to exist.
    logs = [
        (file, _read_log(importer, file, shares_keys=with_sensors))
        for file in files
        if file.kind == "failures"
    ]
    sheets = [(file, _read(read_data_sheets, file)) for file in files if file.kind == "datasheets"]
    named = [*(list(log.failures) for _, log in logs), *(list(sheet) for _, sheet in sheets)]
    importer.logged_pumps = sorted({name for names in named for name in names if name})
    lists = [(file, _read(read_tag_list, file)) for file in files if file.kind == "tags"]
    for _, tag_list in lists:
        importer.findings += tag_list.findings
        add_tag_list(importer.project, tag_list.tags, importer.logged_pumps)
    return Companions(logs, sheets, lists)


def _add_logged_pumps(project: Project, log: FailureLog) -> None:
    named = [name for name in log.failures if name is not None]
    if project.pump_names == (routing.UNNAMED_PUMP,) and len(named) == 1:
        return  # The log gives that pump its name.
    for name in named if project.pump_names else (log.failures or [None]):
        if not routing.called(project, name := name or routing.UNNAMED_PUMP):
            project.put(PumpRecord(name=name))


def _read(reader: Callable[[Path], T], file: FileToAdd) -> T:
    with reading(Path(file.path)):
        return reader(Path(file.path))


def _read_log(importer: Importer, file: FileToAdd, *, shares_keys: bool) -> FailureLog:
    mapping = sort_options(file.settings, with_sensors=shares_keys).log_mapping
    try:
        return importer.read_log(Path(file.path), file.pump, mapping, silent)
    except MissingColumnError as error:
        meant_for_sensors = shares_keys and "log.pump_column" not in file.settings
        if not (meant_for_sensors and error.setting.endswith("pump_column")):
            raise
    return importer.read_log(Path(file.path), file.pump, mapping.replace(pump_column=None), silent)


def _add_all_sensors(
    importer: Importer, files: Sequence[FileToAdd], logs: Sequence[FailureLog], progress: Progress
) -> None:
    """An ambiguous file waits for the others, since how they are read may settle it."""
    ambiguous = []
    for done, file in enumerate(files):
        share = portion(progress, done / len(files), (done + 1) / len(files))
        try:
            _add_sensors(importer, file, logs, share)
        except InputError as error:
            if len(files) == 1 or error.setting not in ("date_order", "decimal"):
                raise
            ambiguous.append(file)
    for file in ambiguous:
        _add_sensors(importer, file, logs, portion(progress, 1, 1))


def _add_sensors(
    importer: Importer, file: FileToAdd, logs: Sequence[FailureLog], progress: Progress
) -> None:
    path, options = Path(file.path), sort_options(file.settings, with_sensors=True)
    mapping = options.sensor_mapping
    pump = _prepare_pump(importer, file, options)
    try:
        importer.add_sensors(path, pump, mapping, progress)
    except MissingColumnError as error:
        wanted = (mapping.pump_column or "").casefold()
        meant_for_log = any((log.mapping.pump_column or "").casefold() == wanted for log in logs)
        if not (meant_for_log and error.setting == "pump_column"):
            raise
        importer.add_sensors(path, pump, mapping.replace(pump_column=None), progress)


def _prepare_pump(importer: Importer, file: FileToAdd, options: Options) -> str | None:
    """The named pump, added if it is new, and told the alias and tag names that came with it."""
    project = importer.project
    if file.pump is not None and importer.adds_pumps and not project.find(file.pump):
        project.put(PumpRecord(name=checked_name(file.pump)))
    if file.pump is None and not (options.alias or options.tag_names):
        return None
    record = with_names(project.pump(file.pump), options)
    project.put(record)
    return record.name


def with_names(record: PumpRecord, options: Options) -> PumpRecord:
    if options.alias and options.alias not in record.aliases:
        record = record.replace(aliases=(*record.aliases, options.alias))
    for new, old in options.tag_names.items():
        if old not in record.tags:
            remedy = f"In tag.NEW=OLD, OLD is one of: {', '.join(record.tags)}."
            raise InputError(f"{record.name} has no tag '{old}'.", remedy)
        record = record.replace(tag_names=record.tag_names | {new: old})
    return record


def checked_name(name: str) -> str:
    if not name.strip():
        raise InputError("A pump needs a name.", "Give it one, such as P-101.")
    return name.strip()


def new_files(before: PumpRecord | None, after: PumpRecord) -> list[SensorRecord]:
    return [file for file in after.sensor_files if not before or file not in before.sensor_files]


def _note_arrival(
    project: Project, before: PumpRecord | None, after: PumpRecord, marks_stale: bool
) -> None:
    if after.blocks == (before.blocks if before else ()):
        return
    ends: list[datetime] = (
        [file.period.end for file in clock_files(before.sensor_files)] if before else []
    )
    after = after.replace(new_since=max(ends, default=None))
    project.put(after.stale_from(Step.PREPROCESS) if marks_stale else after)
    if as_of := project.manifest.as_of:
        latest = max(as_of, *(file.period.end for file in after.sensor_files))
        project.manifest = project.manifest.replace(as_of=latest)
