"""One function per user action: all that the window and the command line call.

Every function takes the project's folder, and saves its change whole or not at all. Trouble that
the user can mend raises `InputError`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pumpdiag.api.calculated_tags import *  # noqa: F403
    from pumpdiag.api.diagnosis import *  # noqa: F403
    from pumpdiag.api.edits import *  # noqa: F403
    from pumpdiag.api.exports import *  # noqa: F403
    from pumpdiag.api.inspection import *  # noqa: F403
    from pumpdiag.api.investigation import *  # noqa: F403
    from pumpdiag.api.performance import *  # noqa: F403
    from pumpdiag.api.plant import *  # noqa: F403
    from pumpdiag.api.projects import *  # noqa: F403
    from pumpdiag.api.reliability import *  # noqa: F403
    from pumpdiag.api.results import *  # noqa: F403
    from pumpdiag.api.samples import *  # noqa: F403
    from pumpdiag.api.training import *  # noqa: F403
    from pumpdiag.api.typed_times import *  # noqa: F403
    from pumpdiag.domain.errors import InputError as InputError
    from pumpdiag.domain.records.alarm_record import AlarmRecord as AlarmRecord
    from pumpdiag.domain.records.data_sheet import CurvePoint as CurvePoint
    from pumpdiag.domain.records.data_sheet import DataSheet as DataSheet
    from pumpdiag.domain.records.decisions import PatternDecision as PatternDecision
    from pumpdiag.domain.records.history import AlarmVerdict as AlarmVerdict
    from pumpdiag.domain.records.history import Failure as Failure
    from pumpdiag.domain.records.history import History as History
    from pumpdiag.domain.records.history import Interval as Interval
    from pumpdiag.domain.records.history import Mark as Mark
    from pumpdiag.domain.records.limits import Limits as Limits
    from pumpdiag.domain.records.settings import Settings as Settings
    from pumpdiag.domain.records.settings import Step as Step
    from pumpdiag.domain.records.tags import Tag as Tag
    from pumpdiag.domain.results.pump import ReportOptions as ReportOptions
    from pumpdiag.presentation.assessment.pump_assessment import assess as assess
    from pumpdiag.workflows.imports.batch import FileToAdd as FileToAdd
    from pumpdiag.workflows.outcome import Outcome as Outcome

# Loaded on first use, so that the window opens before pandas and scikit-learn have loaded.
_NAMES_BY_MODULE = {
    "workflows.imports.batch": "FileToAdd",
    "api.calculated_tags": "set_calculated_tag remove_calculated_tag",
    "api.diagnosis": "diagnose",
    "api.edits": (
        "set_settings set_history set_decisions set_limits set_alarm_records "
        "rename_tag remove_file undo_import"
    ),
    "domain.records.alarm_record": "AlarmRecord",
    "api.exports": "export_report export_states export_readings",
    "api.inspection": "inspect_file preview_file kind_of_file export_inspection Inspection "
    "is_familiar_log",
    "api.training": "learn add_files run_steps accept_watch restore_model study_health",
    "api.investigation": "what_changed repair_checks load_running",
    "workflows.outcome": "Outcome",
    "api.results": "open_project load_pump load_readings load_fleet each_pump "
    "each_brief each_outline is_up_to_date update_results",
    "api.reliability": "rank_pumps fleet_reliability set_downtime_price",
    "api.projects": (
        "create_project add_pump rename_pump remove_pump set_site set_checks "
        "pack_project pack_warning unpack_project"
    ),
    "api.plant": "load_tags set_tags set_data_sheet propose_tags",
    "domain.records.tags": "Tag",
    "domain.records.data_sheet": "CurvePoint DataSheet",
    "api.performance": "load_performance export_performance set_energy_price",
    "api.samples": "list_samples copy_sample Sample",
    "api.typed_times": "read_time",
    "domain.errors": "InputError",
    "domain.records.history": "AlarmVerdict Failure History Interval Mark",
    "domain.records.decisions": "PatternDecision",
    "domain.records.limits": "Limits",
    "domain.results.pump": "ReportOptions",
    "domain.records.settings": "Settings Step",
    "presentation.assessment.pump_assessment": "assess",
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
