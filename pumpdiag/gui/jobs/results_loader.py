"""Loading a project's results for display, on the reader's thread."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from pumpdiag import api
from pumpdiag.domain.results.pump import ProjectSummary, PumpResults
from pumpdiag.presentation.fleet.brief import Brief


@dataclass(frozen=True)
class LoadedPump:
    results: PumpResults
    brief: Brief
    is_whole: bool
    """False for an outline, which lacks the models, the diagnosis and the samples."""


@dataclass(frozen=True)
class Loaded:
    summary: ProjectSummary
    pumps: list[LoadedPump]


def load_pumps(
    folder: Path, wanted: Collection[str], known: Collection[str], in_full: Collection[str]
) -> Loaded:
    """The wanted pumps, and any that are new."""
    summary = api.open_project(folder)
    names = [name for name in summary.pumps if name in wanted or name not in known]
    pumps = (LoadedPump(*each) for each in api.each_outline(folder, names, in_full))
    # A file that a job has just replaced looks damaged, so load again before believing it.
    checked = [load_whole(folder, p.results.name) if p.results.damage else p for p in pumps]
    return Loaded(summary, checked)


def load_whole(folder: Path, pump: str) -> LoadedPump:
    return LoadedPump(*next(api.each_outline(folder, [pump], [pump])))
