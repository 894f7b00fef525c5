"""A pump's limit check, and the alarms of a pump that has no model."""

from datetime import datetime

from pumpdiag import __version__
from pumpdiag.analysis.limits.breaches import check_limits
from pumpdiag.analysis.limits.joining import joined
from pumpdiag.analysis.limits.standards import limits_in_force
from pumpdiag.analysis.running.rule import running_without_model
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.results.limit_check import LimitCheck, LimitsInForce
from pumpdiag.project.folder import Project
from pumpdiag.project.schema import PumpData, PumpRecord, digest
from pumpdiag.workflows.alarm_records import Records, recorded
from pumpdiag.workflows.readings import stored_readings


def limits_of(pump: PumpRecord, data: PumpData) -> dict[str, LimitsInForce]:
    return limits_in_force(data.tag_table, pump.data_sheet)


def unmodelled_alarms(
    project: Project, pump: PumpRecord
) -> tuple[LimitCheck | None, Records, tuple[Alarm, ...]]:
    """From the limits alone. The check is None where no limit applies."""
    data = pump.data
    check = _checked(project, pump, data) if limits_of(pump, data) else None
    found = joined((), check.alarms if check else (), data.tag_table)
    ran_until = check.ran_until if check else datetime.min
    return check, *recorded(pump, found, pump.new_since or datetime.max, (), ran_until)


def _checked(project: Project, pump: PumpRecord, data: PumpData) -> LimitCheck:
    asked = (each.model_dump_json() for each in (data, pump.data_sheet, pump.settings))
    name, stamp = f"limits-{pump.name_id}", f"{__version__} {digest(asked)}"
    if (check := project.cache.load(LimitCheck, name, stamp)) is None:
        readings = stored_readings(project, data)
        running = running_without_model(readings, data.history, pump.settings)
        check = check_limits(readings, running, limits_of(pump, data))
        project.cache.save(name, stamp, check)
    return check
