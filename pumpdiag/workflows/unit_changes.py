"""Bringing a pump's readings to one unit for each tag, before anything judges them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from pumpdiag.analysis.quality.unit_changes import FEWEST_IN_AN_EXPORT, find_unit_changes, settled
from pumpdiag.analysis.running.rule import is_running, running_without_model
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Readings
from pumpdiag.domain.records.imported_files import SensorRecord
from pumpdiag.domain.records.settings import Settings
from pumpdiag.domain.records.tags import label_of
from pumpdiag.domain.units import same_unit, scale_between
from pumpdiag.presentation.formats import capitalised, format_time
from pumpdiag.project.folder import Project
from pumpdiag.project.schema import PumpRecord, digest
from pumpdiag.workflows.readings import stored_readings
from pumpdiag.workflows.step_results import StepResults

_ROWS_TO_LOOK_BACK = 3000
_RECENT = timedelta(days=7)


def in_stored_units(
    pump: PumpRecord, file: SensorRecord, declared: Mapping[str, str], names: Mapping[str, str]
) -> tuple[SensorRecord, list[Finding]]:
    """For a file that names other units than the pump's tags are kept in."""
    units, scales, findings = pump.data.units, [], []
    for stored in file.tags:
        tag, unit = names.get(stored, stored), declared.get(stored, "")
        if not unit or same_unit(kept := units.get(tag, unit), unit):
            continue
        text = f"{tag} is in {unit}, but earlier files have it in {kept}."
        finding = Finding(code="unit_changed", level="warning", tag=tag, text=text)
        if scale := scale_between(unit, kept):
            scales.append((stored, *scale))
            finding = finding.replace(level="note", text=f"{text} It was converted.")
        findings.append(finding)
    return file.replace(scales=scales), findings


def with_unit_changes(
    project: Project, pump: PumpRecord, added: Sequence[SensorRecord] = ()
) -> PumpRecord:
    """Where the `added` files only carry on from the others, only their time is searched."""
    return _search(project, pump, added)[0]


def _search(
    project: Project, pump: PumpRecord, added: Sequence[SensorRecord]
) -> tuple[PumpRecord, Readings | None]:
    if not pump.tags:
        return pump.replace(unit_changes=()), None
    with suppress(InputError):  # The pump's own page names damaged samples.
        prepared = StepResults(project, pump, pump.model).prepared if pump.model else None
        old = [file.period.end for file in pump.sensor_files if file not in added]
        start = min((file.period.start for file in added), default=datetime.min)
        since, after = None, datetime.min
        if prepared and old and start > prepared.period.end:
            # A step near the end could not be told from a passing one until now.
            after = min(start, max(old)) - 2 * FEWEST_IN_AN_EXPORT * prepared.sampling.step
            since = after - max(_ROWS_TO_LOOK_BACK * prepared.sampling.step, timedelta(days=7))
        kept = tuple(change for change in pump.unit_changes if change.at <= after)
        data = pump.data.replace(unit_changes=kept)
        readings = stored_readings(
            project, data, prepared.sampling if prepared else None, since=since
        )
        running = (
            is_running(readings, prepared.running)
            if prepared and pump.model and _rule_of(pump.model.settings) == _rule_of(pump.settings)
            else running_without_model(readings, data.history, pump.settings)
        )
        first = pump.sensor_files[0].period.start
        found = find_unit_changes(readings, running, first, after)
        searched = "" if since else _searched(pump)
        end = max(file.period.end for file in pump.sensor_files)
        recent = min(end - _RECENT, prepared.period.end if prepared else end)
        changes = settled((*kept, *found), pump.unit_changes, recent)
        pump = pump.replace(unit_changes=changes, units_searched=searched)
        return pump, None if prepared or found else readings
    return pump, None


def with_all_unit_changes(project: Project, pump: PumpRecord) -> tuple[PumpRecord, Readings | None]:
    """Before learning: the history may be new, from an earlier release, or its tags corrected.

    With its readings, where the search read them just as Preprocess would.
    """
    return (pump, None) if pump.units_searched == _searched(pump) else _search(project, pump, ())


def _searched(pump: PumpRecord) -> str:
    quantities = (str(tag.quantity) for tag in pump.tag_table.values())
    return digest([pump.readings_id, _rule_of(pump.settings), *quantities])


def _rule_of(settings: Settings) -> str:
    return f"{settings.running_tag} {settings.running_threshold}"


def unit_findings(pump: PumpRecord) -> Iterator[Finding]:
    """A change that could not be converted stays a warning until the model has learned from it."""
    learned = pump.model.data.unit_changes if pump.model else ()
    for change in sorted(pump.data.unit_changes, key=lambda change: change.at):
        tag = capitalised(label_of(pump.tag_table, change.tag))
        step = f"{tag} steps {change.words} on {format_time(change.at)}, while no other tag moves."
        side = "earlier" if change.converts_earlier else "later"
        taken = f"That was taken as a change of unit, and its {side} readings converted."
        finding = Finding(code="unit_converted", text=step, tag=change.tag, start=change.at)
        if not change.is_plain:
            yield finding.replace(
                code="tag_rescaled",
                level="note" if change in learned else "warning",
                text=f"{step} It may be a change of unit, but nothing was converted. Check the "
                "instrument, or export the tag in one unit.",
            )
        elif change.may_be_a_fault:
            doubt = "It is a sudden fault or a change of unit." if change.is_held else taken
            yield finding.replace(
                code="unit_unconfirmed",
                level="warning" if change.is_held else "note",
                text=f"{step} {doubt} Take a reading on the pump, and if only the unit changed, "
                f"set the units as confirmed to {change.at:%Y-%m-%d} in Preprocess.",
                setting="units_confirmed",
                choices=(f"{change.at:%Y-%m-%d}",),
            )
        else:
            text = f"{step} {taken} If it is none, turn the conversion off."
            yield finding.replace(text=text, setting="convert_units", choices=("no",))
