"""Opening a project, and changing it in one step that either happens or does not."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pumpdiag.domain.errors import InputError, ProjectError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.records.history import name_key
from pumpdiag.plant.pump_names import bare
from pumpdiag.project.computed import CACHE, MODELS, Computed
from pumpdiag.project.manifest_text import first_change, is_changed, text_of
from pumpdiag.project.migrations import parse_manifest
from pumpdiag.project.parts import Parts
from pumpdiag.project.pump_index import PumpIndex
from pumpdiag.project.samples import BlockReader
from pumpdiag.project.schema import Manifest, PumpRecord
from pumpdiag.project.sisters import sisters_among
from pumpdiag.system.atomic_files import FileInUseError, patiently, write_atomically
from pumpdiag.system.paths import check_length, check_name, trouble

MANIFEST = "project.json"
PARTS = "parts"
_SPARE_MANIFEST = f"{PARTS}/project.spare.json"
_LOCK = ".pumpdiag.lock"
_LOCK_WAIT_SECONDS = 10
# Longer than for other files, since giving up discards the whole job.
_SAVE_WAIT_SECONDS = 30
# The longest paths inside a project, which Windows counts towards its limit.
_ROOM_TO_READ = len("/parts/samples-0123456789abcdef.parquet")
_ROOM_TO_WRITE = len("/models/.defaultprepared-0123456789abcdef.zip.unfinished")


@dataclass
class Project:
    folder: Path
    manifest: Manifest
    findings: tuple[Finding, ...] = ()
    changed_text: bytes = b""
    """The manifest's text, where it fails its checksum."""
    _indexed: PumpIndex = field(default_factory=PumpIndex, init=False, repr=False, compare=False)
    save_so_far: Callable[[], None] = field(default=lambda: None, init=False, compare=False)
    """While it is being edited: what has been put into it stays, however the job ends."""

    @property
    def parts(self) -> Parts:
        return Parts(self.folder / PARTS)

    @cached_property
    def blocks(self) -> BlockReader:
        return BlockReader(self.parts)

    @cached_property
    def models(self) -> Computed:
        return Computed(self.folder / MODELS)

    @cached_property
    def cache(self) -> Computed:
        return Computed(self.folder / CACHE)

    @property
    def pump_names(self) -> tuple[str, ...]:
        return tuple(pump.name for pump in self.manifest.pumps)

    def find(self, name: str) -> PumpRecord | None:
        """By name or alias, whatever the case and spacing."""
        index, key = self._index, name_key(name)
        place = index.named.get(key, index.aliased.get(key))
        return None if place is None else index.pumps[place]

    def spelled_like(self, name: str) -> PumpRecord | None:
        """The one pump whose name differs from this at most in punctuation."""
        places = self._index.alike.get(bare(name), []) if bare(name) else []
        return self.manifest.pumps[places[0]] if len(places) == 1 else None

    def pump(self, name: str | None) -> PumpRecord:
        """The pump of that name, or the only one."""
        if found := self.find(name) if name is not None else None:
            return found
        names = self.pump_names
        if name is None and len(names) == 1:
            return self.manifest.pumps[0]
        if not names:
            cause, remedy = "The project has no pumps yet.", "Add a pump's export."
            raise InputError(cause, remedy, str(self.folder), command="learn")
        cause = f"There is no pump '{name}'." if name else "The project has several pumps."
        remedy = "Say which pump."
        raise InputError(cause, remedy, str(self.folder), setting="pump", choices=names)

    def chosen(self, name: str | None) -> tuple[str, ...]:
        """The pump of that name, or all of them."""
        return self.pump_names if name is None and self.pump_names else (self.pump(name).name,)

    def sisters_of(self, pump: PumpRecord) -> list[PumpRecord]:
        return sisters_among(self.manifest.pumps, pump) if pump.sensor_files else []

    def put(self, record: PumpRecord) -> None:
        index = self._index
        place = index.exact.get(record.name, len(index.pumps))
        self.manifest = self.manifest.with_pump_at(place, record)
        index.follow(self.manifest.pumps, place)

    @property
    def _index(self) -> PumpIndex:
        if self._indexed.pumps is not self.manifest.pumps:
            self._indexed = PumpIndex(self.manifest.pumps)
        return self._indexed


def folder_of(path: Path) -> Path:
    """Users pick the manifest as often as its folder."""
    return path.parent if path.name == MANIFEST and path.is_file() else path


def is_project(path: Path) -> bool:
    return any((folder_of(path) / name).is_file() for name in (MANIFEST, _SPARE_MANIFEST))


def open_project(path: Path) -> Project:
    folder = folder_of(path)
    check_length(folder, _ROOM_TO_READ)
    if not is_project(folder):
        remedy = f"Choose the folder that holds {MANIFEST}, or start a new project."
        raise ProjectError("This is not a pumpdiag project.", remedy, str(folder), command="learn")
    _refuse_links(folder)
    with suppress(OSError, ValueError):
        return _read(folder, MANIFEST)
    try:
        project = _read(folder, _SPARE_MANIFEST)
    except (OSError, ValueError) as error:
        raise ProjectError(
            "This file is damaged, or was not written by pumpdiag.",
            "Restore the project from a copy, or choose another folder.",
            str(folder / MANIFEST),
        ) from error
    text = (
        f"{MANIFEST} is missing or damaged, so its spare copy was opened. The next save mends it."
    )
    project.findings += (Finding(code="damaged_part", level="warning", text=text),)
    return project


def check_writable_path(folder: Path) -> None:
    check_name(folder)
    check_length(folder, _ROOM_TO_WRITE)


@contextmanager
def editing(path: Path, *, create: bool = False) -> Iterator[Project]:
    """Saves the project if the block ends without error, and otherwise leaves it as it was."""
    folder = folder_of(path)
    check_writable_path(folder)
    is_new = create and not is_project(folder)
    if not is_new:
        open_project(folder)  # One that cannot be opened does not even get a lock file.
    inner = (folder / name for name in (PARTS, MODELS, CACHE))
    made = [made for made in (*inner, folder, *folder.parents) if not made.exists()]
    try:
        _refuse_links(folder)
        (folder / PARTS).mkdir(parents=True, exist_ok=True)
        with _locked(folder), _transaction(folder) as project:
            yield project
    except OSError as error:
        cause, remedy = trouble(error)
        cause = f"The project could not be saved, and is as it was last saved. {cause}"
        raise ProjectError(cause, remedy, str(folder)) from error
    finally:
        if is_new and not is_project(folder):
            with suppress(OSError):
                (folder / _LOCK).unlink(missing_ok=True)
                for empty in filter(Path.exists, made):
                    empty.rmdir()


@contextmanager
def _transaction(folder: Path) -> Iterator[Project]:
    exists = is_project(folder)
    new = Project(folder, Manifest(name=folder.resolve().name))
    project = open_project(folder) if exists else new
    saved = project.manifest
    needed = saved.needs()

    def save() -> None:
        nonlocal needed, saved
        # An interrupt during the write can leave either manifest on disk.
        needed |= (needs := project.manifest.needs())
        _save(project)
        needed, saved = needs, project.manifest

    project.save_so_far = save
    try:
        yield project
        if project.manifest != saved or project.findings or not exists:
            save()
    finally:
        for store in (project.parts, project.models, project.cache):
            store.sweep(needed)


def _save(project: Project) -> None:
    text = text_of(project.manifest)
    write_atomically(project.folder / MANIFEST, text, _SAVE_WAIT_SECONDS)
    with suppress(OSError):  # The project is saved; a full disk must not say otherwise.
        write_atomically(project.folder / _SPARE_MANIFEST, text)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    # The operating system holds this lock, and so drops it when a process dies.
    from filelock import FileLock, Timeout

    lock = FileLock(folder / _LOCK, timeout=_LOCK_WAIT_SECONDS)
    try:
        lock.acquire()
    except Timeout:
        raise ProjectError(
            "Another pumpdiag is working on this project.",
            "Try again when it has finished.",
            str(folder),
        ) from None
    try:
        yield
    finally:
        lock.release()


def _read(folder: Path, name: str) -> Project:
    path = folder / name
    try:
        text = patiently(path.read_bytes, path)
    except FileInUseError as error:  # Not damage: the spare copy may be a save behind.
        raise ProjectError(*trouble(error), str(folder)) from error
    manifest = parse_manifest(text, str(path), Parts(folder / PARTS))
    if not is_changed(text):
        return Project(folder, manifest)
    # An edit by hand cannot be told from damage, so the text counts and the change is shown.
    sentences = [f"{path.name} was changed outside pumpdiag, and is used as it stands."]
    with suppress(OSError):
        sentences.append(first_change(text, (folder / _SPARE_MANIFEST).read_bytes()))
    sentences.append("If nobody edited it, it is damaged: check what was entered.")
    warning = " ".join(filter(None, sentences))
    finding = Finding(code="damaged_part", level="warning", text=warning)
    return Project(folder, manifest, (finding,), text)


def _refuse_links(folder: Path) -> None:
    real = folder.resolve()
    for name in (MANIFEST, PARTS, MODELS, CACHE, _SPARE_MANIFEST, _LOCK):
        if (folder / name).resolve() != real / name:
            raise ProjectError(
                "This is a link to somewhere else, and a project must hold all of its own files.",
                "Replace the link with the real file or folder.",
                str(folder / name),
            )
