"""Adding files to the pumps of a project that is being edited."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path, PurePath

import pandas as pd

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.file_contents import FailureLog, PumpSamples, SensorFile, source_of
from pumpdiag.domain.inputs.readings import SampleBlock
from pumpdiag.domain.progress import Progress
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.records.imported_files import SensorRecord, slow_files
from pumpdiag.domain.records.mapping import LogMapping, SensorMapping
from pumpdiag.domain.records.tags import Tag
from pumpdiag.importing.logs.reader import read_failure_log
from pumpdiag.importing.sensors.reader import read_sensor_file
from pumpdiag.importing.vocabulary import respelled
from pumpdiag.presentation.formats import listed
from pumpdiag.project.folder import Project
from pumpdiag.project.samples import write_block
from pumpdiag.project.schema import PumpRecord
from pumpdiag.system.paths import reading
from pumpdiag.workflows.exports import narrowed, share_of, with_export
from pumpdiag.workflows.imports import routing
from pumpdiag.workflows.imports.failure_history import reconciled, records_of, with_log
from pumpdiag.workflows.imports.future_readings import without_future
from pumpdiag.workflows.imports.guards import is_overwritten
from pumpdiag.workflows.imports.saved_mappings import (
    log_memory,
    remembered_sensor_mapping,
    sha256_of,
)
from pumpdiag.workflows.readings import is_intact
from pumpdiag.workflows.tag_table import enter_tags, proposed_rows, put_rows
from pumpdiag.workflows.unit_changes import in_stored_units


@dataclass
class Importer:
    project: Project
    adds_pumps: bool
    """False on the daily path, where files must find a pump that is already there."""
    meanwhile: Callable[[], object]
    """Called while samples are saved, which leaves the interpreter free."""
    periods: dict[str, list[Interval]] = field(default_factory=dict)
    """Each pump that a file was for, with the time that its sensor files span."""
    findings: list[Finding] = field(default_factory=list)
    logged_pumps: Sequence[str] = ()
    """The pumps that the batch's failure logs and data sheets name."""
    logs_read: dict[PurePath, FailureLog] = field(default_factory=dict)
    """The batch's logs so far, by file."""

    def add_sensors(
        self, path: Path, pump: str | None, mapping: SensorMapping, progress: Progress
    ) -> None:
        named = pump
        if pump is None and not self.adds_pumps:
            named = routing.in_file_name(self.project.pump_names, path)
        remembered = remembered_sensor_mapping(self.project, named)
        with reading(path), ThreadPoolExecutor(1) as beside:
            digest = beside.submit(sha256_of, path)
            read = read_sensor_file(path, mapping, remembered=remembered, progress=progress)
            sha256 = digest.result()
        read = without_future(read, path)
        rows = proposed_rows(self.project, read, self.logged_pumps, adds_pumps=self.adds_pumps)
        if owners := routing.by_table(self.project, read, rows, pump):
            self.findings += [_about(path, finding) for finding in read.findings]
            progress(1, f"Saving {path.name}")
            self._store_export(owners, rows, read, path, sha256)
            return
        asks = self.adds_pumps and pump is None
        if asks and (likely := routing.unsettled(self.project, read, rows, self.logged_pumps)):
            raise routing.one_or_several(likely, path)
        shares = self._share_out(read, path, pump, named or self._only_owner(rows))
        if named is None and read.pumps[0].pump is None and len(shares) == 1:
            (only,) = shares
            if remembered_sensor_mapping(self.project, only) not in (None, remembered):
                self.add_sensors(path, only, mapping, progress)
                return
        self.findings += [_about(path, finding) for finding in read.findings]
        progress(1, f"Saving {path.name}")
        for name, samples in shares.items():
            saving = partial(self._save, samples.blocks)
            self._store(name, _record(samples, read, path, sha256), saving, read)

    def read_log(
        self, path: Path, pump: str | None, mapping: LogMapping, progress: Progress
    ) -> FailureLog:
        with reading(path):
            memory = log_memory(self.project, pump, path)
            memory.earlier.update({} if pump else self.logs_read)
            log = read_failure_log(path, mapping, memory, progress)
        self.logs_read |= {} if pump else {source_of(path): log}
        return log

    def add_log(self, path: Path, pump: str | None, log: FailureLog) -> None:
        self.findings += [_about(path, finding) for finding in log.findings]
        shares = self._share_out_log(log, path, pump)
        for name, record in records_of(log, shares, source_of(path), sha256_of(path)).items():
            before = self.project.pump(name)
            self.periods.setdefault(before.name, [])
            key = (record.sha256, record.mapping, record.kind)
            if all((old.sha256, old.mapping, old.kind) != key for old in before.logs):
                after = before.replace(logs=with_log(before.logs, record))
                self.project.put(reconciled(before, after))

    def _only_owner(self, rows: Sequence[Tag]) -> str | None:
        """The one pump that a file's tags are of, if the project, a log or a list knows it."""
        owners = routing.sole_owners(rows)
        if len(owners) != 1 or len(self.project.pump_names) == 1:
            return None
        is_known = owners[0] in self.logged_pumps or any("pumps" not in r.guessed for r in rows)
        if self.adds_pumps and is_known and not self.project.find(owners[0]):
            self.project.put(PumpRecord(name=owners[0]))
        return owners[0] if self.project.find(owners[0]) else None

    def _share_out(
        self, read: SensorFile, path: Path, pump: str | None, named: str | None
    ) -> dict[str, PumpSamples]:
        if any(samples.pump is not None for samples in read.pumps):
            return self._share_by_pump_column(read, path, pump)
        (samples,) = read.pumps
        if self.adds_pumps and not self.project.pump_names:
            self.project.put(PumpRecord(name=routing.first_pump(self.logged_pumps, path)))
        if named is not None or self.adds_pumps or len(self.project.pump_names) < 2:
            return {self.project.pump(named).name: samples}
        owners = routing.by_tags(self.project, _tags(samples), path)
        if len(owners) == 1:
            return dict.fromkeys(owners, samples)
        return {name: _only(samples, tags) for name, tags in owners.items()}

    def _share_by_pump_column(
        self, read: SensorFile, path: Path, pump: str | None
    ) -> dict[str, PumpSamples]:
        shares: dict[str, PumpSamples] = {}
        listed = [samples.pump or routing.UNNAMED_PUMP for samples in read.pumps]
        self._name_the_unnamed_pump(listed)
        for name, samples in zip(listed, read.pumps, strict=True):
            record = routing.called(self.project, name)
            if record is None and pump is None and self.adds_pumps:
                self.project.put(record := PumpRecord(name=name))
            if record is None and pump is None:
                self._note_stranger(path, [name], "samples")
            elif record is not None and pump in (None, record.name):
                earlier = shares.get(record.name, PumpSamples(name, ()))
                blocks, status = earlier.blocks + samples.blocks, earlier.status + samples.status
                shares[record.name] = PumpSamples(name, blocks, status)
        if not shares:
            raise routing.no_such_pump(pump or "' or '".join(self.project.pump_names), listed, path)
        return shares

    def _share_out_log(
        self, log: FailureLog, path: Path, pump: str | None
    ) -> dict[str, list[str | None]]:
        """What the log calls each pump that it is for."""
        listed = [name for name in log.failures if name is not None]
        self._name_the_unnamed_pump(listed)
        names = (pump,) if pump else self.project.pump_names
        shares: dict[str, list[str | None]] = {name: [] for name in names}
        # A log with no failures in it is true of every pump.
        if log.failures.get(None) or (not listed and len(names) == 1):
            shares[self.project.pump(pump).name].append(None)
        owners = {name: routing.called(self.project, name) for name in listed}
        for name, record in owners.items():
            if record is not None and record.name in shares:
                shares[record.name].append(name)
        strangers = [name for name, record in owners.items() if record is None]
        # A pump can be absent because it never failed, or because the log has its own names.
        alike = (routing.named_alike(name, other) for name in names for other in listed)
        if strangers and len(strangers) == len(listed) and not any(alike):
            raise routing.no_such_pump("' or '".join(names), listed, path)
        if strangers:
            self._note_stranger(path, strangers, "failures")
        return shares

    def _name_the_unnamed_pump(self, listed: Sequence[str]) -> None:
        if self.project.pump_names == (routing.UNNAMED_PUMP,) and len(listed) == 1:
            record = self.project.pump(None)
            if not record.aliases and not routing.called(self.project, listed[0]):
                self.project.put(record.replace(aliases=tuple(listed)))

    def _note_stranger(self, path: Path, names: Sequence[str], what: str) -> None:
        text = f"The {what} of {', '.join(names)} were left out: the project has no such pump."
        self.findings.append(_about(path, Finding(code="other_pumps", level="warning", text=text)))

    def _store_export(
        self,
        owners: Mapping[str, Sequence[str]],
        rows: Sequence[Tag],
        read: SensorFile,
        path: Path,
        sha256: str,
    ) -> None:
        """A file of several pumps is saved once and whole, so that a tag can change hands."""
        (samples,) = read.pumps
        export = _record(samples, read, path, sha256).replace(status=())
        same = self._same(self.project.manifest.exports, export)
        export = same or export.replace(blocks=self._save(list(narrowed(samples.blocks, owners))))
        seen = {tag for earlier in self.project.manifest.exports for tag in earlier.tags}
        with_export(self.project, export)
        for name in owners:
            self.project.put(self.project.find(name) or PumpRecord(name=name))
        put_rows(self.project, rows)
        for name, tags in owners.items():
            share = share_of(self.project, export, tags)
            self._store(name, share, partial(tuple, share.blocks), read)
        new = (row for row in rows if row.name not in seen and "pumps" in row.guessed)
        if unowned := [row.name for row in new if not row.pumps]:
            text = (
                f"No pump was found for {listed(unowned)}. "
                "To use such a tag, give its pump in the tag table."
            )
            finding = Finding(code="tags_without_pump", level="warning", text=text)
            self.findings.append(_about(path, finding))

    def _store(
        self, name: str, record: SensorRecord, save: Callable[[], tuple[str, ...]], read: SensorFile
    ) -> None:
        before, tags, path = self.project.pump(name), record.tags, Path(record.name)
        listed_as_own = before.rows.keys() & set(tags)
        is_route = record in slow_files([*before.sensor_files, record])
        expected = listed_as_own or is_route or routing.known_tags(before, tags)
        if not self.adds_pumps and tags and not expected:
            raise InputError(
                f"It has none of the tags of {name} ({', '.join(before.tags[:5])}).",
                "Check that it is this pump's export. If tags were renamed, give their old names.",
                str(path),
                setting="tag.NEW",
            )
        self.periods.setdefault(name, []).append(record.period)
        same = self._same(before.sensor_files, record)
        if same and not is_overwritten(self.project, before, same):
            text = f"Already imported for {name}, so nothing changed."
            self.findings.append(_about(path, Finding(code="already_imported", text=text)))
            return
        record = record.replace(blocks=save())
        others = (file for file in before.sensor_files if file.sha256 != record.sha256)
        names = respelled(tags, before.tags) | before.tag_names
        record, changed_units = in_stored_units(before, record, read.units, names)
        after = before.replace(sensor_files=(*others, record), tag_names=names)
        self.findings += [_about(path, finding) for finding in changed_units]
        self.project.put(reconciled(before, after))
        units, descriptions = (
            _by_name(each, tags, names) for each in (read.units, read.descriptions)
        )
        enter_tags(self.project, name, units, descriptions, guess_again=self.adds_pumps)

    def _same(self, files: Sequence[SensorRecord], new: SensorRecord) -> SensorRecord | None:
        """The file as it was imported before, if it was read alike and its samples are intact."""
        key = (new.sha256, new.mapping, set(new.tags), new.period)
        same = (f for f in files if (f.sha256, f.mapping, set(f.tags), f.period) == key)
        return next((file for file in same if is_intact(self.project, file)), None)

    def _save(self, blocks: Sequence[SampleBlock]) -> tuple[str, ...]:
        with ThreadPoolExecutor(1) as beside:
            saving = beside.map(partial(write_block, self.project.parts), blocks)
            self.meanwhile()
            names = tuple(saving)
        if blocks:
            self.project.blocks.hand_over(names[-1], blocks[-1])
        return names


def _record(samples: PumpSamples, read: SensorFile, path: Path, sha256: str) -> SensorRecord:
    return SensorRecord(
        name=path.name,
        sha256=sha256,
        added=datetime.now(),
        findings=read.findings,
        mapping=read.mapping,
        period=_period(samples),
        rows=max((len(block.times) for block in samples.blocks), default=0),
        tags=_tags(samples),
        status=samples.status,
    )


def _about(path: Path, finding: Finding) -> Finding:
    named = path.name in finding.text
    return finding if named else finding.replace(text=f"{path.name}: {finding.text}")


def _tags(samples: PumpSamples) -> tuple[str, ...]:
    return tuple(dict.fromkeys(tag for block in samples.blocks for tag in block.values))


def _only(samples: PumpSamples, tags: set[str]) -> PumpSamples:
    blocks = (
        SampleBlock(block.times, {tag: block.values[tag] for tag in block.values if tag in tags})
        for block in samples.blocks
    )
    return PumpSamples(samples.pump, tuple(block for block in blocks if block.values))


def _period(samples: PumpSamples) -> Interval:
    ends = [block.times[at] for block in samples.blocks if len(block.times) for at in (0, -1)]
    times = [pd.Timestamp(end).floor("us").to_pydatetime() for end in ends]
    times = times or [time for run in samples.status for time in (run.start, run.end)]
    return Interval(start=min(times), end=max(times))


def _by_name(texts: dict[str, str], tags: Sequence[str], names: dict[str, str]) -> dict[str, str]:
    return {names.get(tag, tag): texts[tag] for tag in tags if texts.get(tag)}
