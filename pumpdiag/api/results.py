"""Reading a project. Nothing here changes it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path

from pumpdiag.domain.inputs.readings import Readings, Sampling
from pumpdiag.domain.progress import Progress, silent
from pumpdiag.domain.results.pump import ProjectSummary, PumpResults
from pumpdiag.presentation.fleet.brief import Brief
from pumpdiag.project import folder
from pumpdiag.project.computed import UNSAVED, Unsaved
from pumpdiag.system.paths import AnyPath
from pumpdiag.workflows.briefs import Briefs
from pumpdiag.workflows.catching_up import catch_up, pumps_behind
from pumpdiag.workflows.loading import results_of, summary_of
from pumpdiag.workflows.readings import between, data_of, stored_readings
from pumpdiag.workflows.step_results import StepResults


def open_project(project: AnyPath) -> ProjectSummary:
    return summary_of(folder.open_project(Path(project)))


def is_up_to_date(project: AnyPath) -> bool:
    """False where `update_results` has work to do."""
    return not pumps_behind(folder.open_project(Path(project)))


def update_results(project: AnyPath, *, progress: Progress = silent) -> Unsaved:
    """Compute the results that a project lacks after an upgrade or unpacking, in parallel.

    It returns those that a read-only folder would not take, which stay in this process's memory.
    """
    catch_up(opened := folder.open_project(Path(project)), progress)
    return {path: held for path, held in UNSAVED.items() if opened.folder in path.parents}


def adopt_results(unsaved: Unsaved) -> None:
    """Take what `update_results` returned in another process."""
    UNSAVED.update(unsaved)


def load_pump(project: AnyPath, pump: str | None = None) -> PumpResults:
    """All that is known about a pump. Results that the project lacks are computed again."""
    opened = folder.open_project(Path(project))
    return results_of(opened, opened.pump(pump))


def each_pump(project: AnyPath, pumps: Iterable[str]) -> Iterator[PumpResults]:
    """Loaded one at a time, so that a fleet's results need not fit in memory together."""
    opened = folder.open_project(Path(project))
    return (results_of(opened, opened.pump(name)) for name in pumps)


def each_brief(
    project: AnyPath, pumps: Iterable[str], *, detailed: bool = False
) -> Iterator[Brief]:
    """Each pump's assessment as of today, and its alarms. For many, far quicker than results."""
    opened = folder.open_project(Path(project))
    return map(Briefs(opened, detailed).of, map(opened.pump, pumps))


def each_outline(
    project: AnyPath, pumps: Iterable[str], in_full: Collection[str] = ()
) -> Iterator[tuple[PumpResults, Brief, bool]]:
    """For lists of pumps: results, the brief, and whether those results are whole.

    In a large project they lack models, diagnoses and samples, but for the pumps `in_full`.
    """
    opened = folder.open_project(Path(project))
    briefs = Briefs(opened)
    for pump in map(opened.pump, pumps):
        if pump.name in in_full or not (briefs.are_kept and pump.sensor_files):
            yield *briefs.in_full(pump), True
        else:
            yield *briefs.outline(pump), False


def load_fleet(project: AnyPath, *, progress: Progress = silent) -> tuple[PumpResults, ...]:
    opened = folder.open_project(Path(project))
    catch_up(opened, progress)
    pumps = []
    for done, record in enumerate(opened.manifest.pumps):
        progress(done / len(opened.manifest.pumps), f"Opening {record.name}")
        pumps.append(results_of(opened, record))
    return tuple(pumps)


def load_readings(
    project: AnyPath,
    pump: str | None = None,
    tags: Sequence[str] | None = None,
    *,
    start: datetime | None = None,
    end: datetime | None = None,
    sampling: Sampling | None = None,
) -> Readings:
    """A pump's readings on one clock, as analysis sees them.

    A caller that holds the model's `sampling` can save its being read again.
    """
    opened = folder.open_project(Path(project))
    record = opened.pump(pump)
    run = record.model or record.draft
    if run and not sampling:
        sampling = StepResults(opened, record, run).prepared.sampling
    data = data_of(opened, record)
    readings = stored_readings(opened, data, sampling, tags=tags, since=start if run else None)
    return between(readings, start, end)
