"""Loading a project's results for display, on the reader's thread."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from pumpdiag import api
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.results.pump import ProjectSummary, PumpResults
from pumpdiag.presentation.assessment.pump_assessment import Assessment, assess


@dataclass(frozen=True)
class Loaded:
    summary: ProjectSummary
    pumps: list[PumpResults]
    assessments: dict[str, Assessment]


def load_pumps(folder: Path, wanted: Collection[str], known: Collection[str]) -> Loaded:
    """The wanted pumps, and any that are new."""
    summary = api.open_project(folder)
    names = [name for name in summary.pumps if name in wanted or name not in known]
    pumps = [_checked(folder, results) for results in api.each_pump(folder, names)]
    return Loaded(summary, pumps, {pump.name: assess(pump, summary) for pump in pumps})


def damage_to(results: PumpResults) -> list[Finding]:
    return [finding for finding in results.findings if finding.code == "damaged_part"]


def _checked(folder: Path, results: PumpResults) -> PumpResults:
    # A file that a job has just replaced looks damaged, so load again before believing it.
    return api.load_pump(folder, results.name) if damage_to(results) else results
