"""What an import may not do without a yes: rewrite the past, or bring another pump's readings."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from pumpdiag.analysis.quality.contradictions import Comparison, compare
from pumpdiag.analysis.quality.data_check import is_usual
from pumpdiag.analysis.running.rule import is_running
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Readings
from pumpdiag.domain.records.imported_files import SensorRecord
from pumpdiag.presentation.formats import counted, format_date
from pumpdiag.project.folder import Project
from pumpdiag.project.parts import DamagedPartError
from pumpdiag.project.schema import PumpData, PumpRecord
from pumpdiag.workflows.imports import routing
from pumpdiag.workflows.readings import stored_readings
from pumpdiag.workflows.step_results import StepResults

_FEWEST_TAGS_TO_KNOW_A_PUMP = 4


def guard(
    project: Project, pump: PumpRecord, new: Sequence[SensorRecord], allowed: Collection[str]
) -> Iterator[Finding]:
    """`new` are among the pump's files. Those named in `allowed` have had their yes."""
    for file in new:
        earlier = pump.sensor_files[: pump.sensor_files.index(file)]
        found = _compared(project, pump, earlier, file)
        if earlier and file.name not in allowed:
            _refuse_contradiction(pump, file, found)
            _refuse_stranger(project, pump, file)
        if found.changed:
            text = f"{file.name} changed {counted(found.changed, 'stored reading')} of {pump.name}."
            yield Finding(code="readings_replaced", text=text)


def is_overwritten(project: Project, pump: PumpRecord, file: SensorRecord) -> bool:
    return bool(_compared(project, pump, pump.sensor_files, file).changed)


def _compared(
    project: Project, pump: PumpRecord, stored: Sequence[SensorRecord], file: SensorRecord
) -> Comparison:
    overlapping = [f for f in stored if f.period.overlaps(file.period.start, file.period.end)]
    if overlapping not in ([], [file]):
        with suppress(DamagedPartError):  # Importing is how damaged samples are replaced.
            start = max(file.period.start, min(each.period.start for each in overlapping))
            until = min(file.period.end, max(each.period.end for each in overlapping))
            was, now = (
                stored_readings(project, _data(pump, files).replace(until=until), since=start)
                for files in (overlapping, [file])
            )
            return compare(was, now)
    return Comparison((), (), 0)


def _data(pump: PumpRecord, files: Sequence[SensorRecord]) -> PumpData:
    return pump.replace(sensor_files=tuple(files), unit_changes=()).data


def _refuse_contradiction(pump: PumpRecord, file: SensorRecord, found: Comparison) -> None:
    # One tag that differs throughout is a correction, such as a new calibration.
    if len(found.contradicted) >= max(len(found.shared) / 2, min(2, len(pump.tags)), 1):
        days = f"from {format_date(file.period.start)} to {format_date(file.period.end)}"
        raise _refusal(
            f"It contradicts what is stored for {pump.name} in {len(found.contradicted)} of "
            f"{counted(len(found.shared), 'tag')}, within the time {days}.",
            file,
        )


def _refuse_stranger(project: Project, pump: PumpRecord, file: SensorRecord) -> None:
    if file.is_share or file.mapping.pump_column:
        return
    alike = [
        other
        for other in project.manifest.pumps
        if other.name != pump.name
        and 2 * len(routing.known_tags(other, file.tags)) > len(file.tags)
    ]
    named = routing.in_file_name(project.pump_names, Path(file.name))
    fits_own = _usual_share(project, pump, pump, file) if alike else None
    for other in alike:
        if other.name == named:
            reason = "its name says so"
        elif fits_own is not None and fits_own <= 0.5 and _fits(project, other, pump, file):
            reason = f"its readings are at that pump's usual levels, and far from {pump.name}'s"
        else:
            continue
        raise _refusal(f"It looks like an export of {other.name}, not {pump.name}: {reason}.", file)


def _fits(project: Project, other: PumpRecord, pump: PumpRecord, file: SensorRecord) -> bool:
    return (_usual_share(project, other, pump, file) or 0) >= 0.9


def _usual_share(
    project: Project, judge: PumpRecord, pump: PumpRecord, file: SensorRecord
) -> float | None:
    """The share of the file's tags that run at levels usual for `judge`, if that can be told."""
    if not judge.model:
        return None
    with suppress(InputError):
        prepared = StepResults(project, judge, judge.model).prepared
        readings: Readings = stored_readings(project, _data(pump, [file]))
        running, usual = is_running(readings, prepared.running), []
        for check in prepared.check.tags:
            column = readings.values.get(check.tag)
            if column is not None and np.isfinite(values := column[running]).any():
                usual.append(is_usual(np.nanmedian(values, keepdims=True), check, 0.1)[0])
        return float(np.mean(usual)) if len(usual) >= _FEWEST_TAGS_TO_KNOW_A_PUMP else None
    return None


def _refusal(cause: str, file: SensorRecord) -> InputError:
    remedy = "Nothing was imported. Check that it is this pump's export; if it is, confirm it."
    return InputError(cause, remedy, file.name, setting="replace")
