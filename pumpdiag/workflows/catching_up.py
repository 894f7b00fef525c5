"""Making a project's results again, after an upgrade or unpacking, as one job.

Whatever reads a pump would make them too, but on one core and with no progress.
"""

from pumpdiag.domain.progress import Progress, portion
from pumpdiag.project.folder import Project
from pumpdiag.project.schema import PumpRecord
from pumpdiag.workflows.briefs import Briefs
from pumpdiag.workflows.results import has_results
from pumpdiag.workflows.step_results import StepResults
from pumpdiag.workflows.worker_pool import WorkerPool


def pumps_behind(project: Project) -> list[str]:
    """In a small project, only learning again takes long enough to count."""
    is_ready = has_results if Briefs(project).are_kept else _has_model
    trained = (pump for pump in project.manifest.pumps if pump.model)
    return [pump.name for pump in trained if not is_ready(project, pump)]


def catch_up(project: Project, progress: Progress) -> None:
    """It leaves the manifest alone, and each pump's files are kept as soon as they are made."""
    names = pumps_behind(project)

    def report(fraction: float, doing: str) -> None:
        progress(fraction, f"Updating the saved results. {doing}")

    # What workers made in a read-only folder would be lost. A pump's own page names any trouble.
    with WorkerPool(len(names) if names and project.cache.is_writable() else 1) as pool:
        # Sisters learn from each other's windows, so all of those come first.
        pool.attempt(_prepare, project, names, portion(report, 0, 0.15))
        pool.attempt(_finish, project, names, portion(report, 0.15, 1))


def _has_model(project: Project, pump: PumpRecord) -> bool:
    return pump.model is not None and StepResults(project, pump, pump.model).is_trained()


def _prepare(project: Project, name: str, progress: Progress) -> PumpRecord:
    pump = project.pump(name)
    assert pump.model
    progress(0, f"{name}: summarising windows")
    _ = StepResults(project, pump, pump.model).prepared
    return pump


def _finish(project: Project, name: str, progress: Progress) -> PumpRecord:
    progress(0, f"{name}: diagnosing")
    Briefs(project).in_full(pump := project.pump(name))
    return pump
