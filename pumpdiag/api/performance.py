"""How well the pumps pump, and the price at which their energy is costed."""

from collections.abc import Iterator
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from pumpdiag.domain.progress import Progress, silent
from pumpdiag.domain.records.energy_price import energy_price_of
from pumpdiag.domain.results.performance import Performance
from pumpdiag.project.folder import Project, editing, open_project
from pumpdiag.reports.csv_files import write_csv
from pumpdiag.system.paths import AnyPath, check_target
from pumpdiag.workflows.performance import current_performance

_FIGURES = ["flow", "head", "efficiency", "bep_share", "head_loss"]


def load_performance(
    project: AnyPath, pump: str | None = None, *, until: datetime | None = None
) -> Performance | None:
    """None for a pump without the tags for it. It needs no model."""
    opened = open_project(Path(project))
    return current_performance(opened, opened.pump(pump), until)


def export_performance(
    project: AnyPath,
    target: AnyPath | BinaryIO,
    pump: str | None = None,
    *,
    progress: Progress = silent,
) -> None:
    """Write a CSV row for each running day, of one pump or of all."""
    opened = open_project(Path(project))
    frames = list(_daily_figures(opened, opened.chosen(pump), progress))
    if isinstance(target, str | PathLike):
        check_target(target := Path(target))
    write_csv(target, frames)


def set_energy_price(project: AnyPath, price: str | float | None) -> None:
    """The site's price of a kWh, such as `0.12` or `"0.12 EUR"`; None for no price."""
    checked = energy_price_of(price)
    with editing(Path(project)) as opened:
        opened.manifest = opened.manifest.replace(energy_price=checked)


def _daily_figures(
    project: Project, names: tuple[str, ...], progress: Progress
) -> Iterator[pd.DataFrame]:
    yield pd.DataFrame(columns=["time", "pump", *_FIGURES])
    for done, name in enumerate(names):
        progress(done / len(names), f"{name}: working out performance")
        if performance := current_performance(project, project.pump(name)):
            days = performance.days
            figures = days[_FIGURES].round(2) + 0.0  # Adding zero turns -0.0 into 0.0.
            if not performance.units["flow"]:
                figures["flow"] = float("nan")
            yield pd.DataFrame({"time": days["time"], "pump": name, **figures})
