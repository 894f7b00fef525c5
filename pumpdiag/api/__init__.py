"""One function per user action: all that the window and the command line call.

Every function takes the project's folder, and saves its change whole or not at all. Trouble that
the user can mend raises `InputError`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# ruff: noqa: F401
if TYPE_CHECKING:
    from pumpdiag.api.calculated_tags import remove_calculated_tag, set_calculated_tag
    from pumpdiag.api.diagnosis import diagnose
    from pumpdiag.api.edits import (
        remove_file,
        rename_tag,
        set_alarm_records,
        set_decisions,
        set_history,
        set_limits,
        set_settings,
        undo_import,
    )
    from pumpdiag.api.exports import export_readings, export_report, export_states
    from pumpdiag.api.inspection import (
        Inspection,
        export_inspection,
        inspect_file,
        is_familiar_log,
        kind_of_file,
        preview_file,
    )
    from pumpdiag.api.investigation import load_running, repair_checks, what_changed
    from pumpdiag.api.performance import export_performance, load_performance, set_energy_price
    from pumpdiag.api.plant import load_tags, propose_tags, set_data_sheet, set_tags
    from pumpdiag.api.projects import (
        add_pump,
        create_project,
        pack_project,
        pack_warning,
        remove_pump,
        rename_pump,
        set_checks,
        set_site,
        unpack_project,
    )
    from pumpdiag.api.reliability import fleet_reliability, rank_pumps, set_downtime_price
    from pumpdiag.api.results import (
        adopt_results,
        each_brief,
        each_outline,
        each_pump,
        is_up_to_date,
        load_fleet,
        load_pump,
        load_readings,
        open_project,
        update_results,
    )
    from pumpdiag.api.samples import Sample, copy_sample, list_samples
    from pumpdiag.api.training import (
        accept_watch,
        add_files,
        learn,
        restore_model,
        run_steps,
        study_health,
    )
    from pumpdiag.api.typed_times import read_time
    from pumpdiag.domain.errors import InputError
    from pumpdiag.domain.records.alarm_record import AlarmRecord
    from pumpdiag.domain.records.data_sheet import CurvePoint, DataSheet
    from pumpdiag.domain.records.decisions import PatternDecision
    from pumpdiag.domain.records.history import AlarmVerdict, Failure, History, Interval, Mark
    from pumpdiag.domain.records.limits import Limits
    from pumpdiag.domain.records.settings import Settings, Step
    from pumpdiag.domain.records.tags import Tag
    from pumpdiag.domain.results.pump import ReportOptions
    from pumpdiag.presentation.assessment.pump_assessment import assess
    from pumpdiag.workflows.imports.batch import FileToAdd
    from pumpdiag.workflows.outcome import Outcome

# The same names, loaded on first use, so that the window opens before pandas has loaded.
_NAMES_BY_MODULE = {
    "api.calculated_tags": "remove_calculated_tag set_calculated_tag",
    "api.diagnosis": "diagnose",
    "api.edits": "remove_file rename_tag set_alarm_records set_decisions "
    "set_history set_limits set_settings undo_import",
    "api.exports": "export_readings export_report export_states",
    "api.inspection": "Inspection export_inspection inspect_file is_familiar_log "
    "kind_of_file preview_file",
    "api.investigation": "load_running repair_checks what_changed",
    "api.performance": "export_performance load_performance set_energy_price",
    "api.plant": "load_tags propose_tags set_data_sheet set_tags",
    "api.projects": "add_pump create_project pack_project pack_warning "
    "remove_pump rename_pump set_checks set_site unpack_project",
    "api.reliability": "fleet_reliability rank_pumps set_downtime_price",
    "api.results": "adopt_results each_brief each_outline each_pump is_up_to_date "
    "load_fleet load_pump load_readings open_project update_results",
    "api.samples": "Sample copy_sample list_samples",
    "api.training": "accept_watch add_files learn restore_model run_steps study_health",
    "api.typed_times": "read_time",
    "domain.errors": "InputError",
    "domain.records.alarm_record": "AlarmRecord",
    "domain.records.data_sheet": "CurvePoint DataSheet",
    "domain.records.decisions": "PatternDecision",
    "domain.records.history": "AlarmVerdict Failure History Interval Mark",
    "domain.records.limits": "Limits",
    "domain.records.settings": "Settings Step",
    "domain.records.tags": "Tag",
    "domain.results.pump": "ReportOptions",
    "presentation.assessment.pump_assessment": "assess",
    "workflows.imports.batch": "FileToAdd",
    "workflows.outcome": "Outcome",
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"pumpdiag.{_MODULE_OF[name]}"), name)


def warm_up() -> None:
    """Load everything now, so that the first job does not wait for it."""
    for name in _MODULE_OF:
        __getattr__(name)
    for library in ("sklearn.cluster", "sklearn.svm", "pumpdiag.workflows.reporting"):
        import_module(library)


def __dir__() -> list[str]:
    return sorted(_MODULE_OF)
