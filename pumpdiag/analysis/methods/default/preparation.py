"""The default method's windows, and what it learns from them of healthy running."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np

from pumpdiag.analysis.methods.default.departures import judged
from pumpdiag.analysis.methods.default.model import DefaultPrepared
from pumpdiag.analysis.methods.default.reference import (
    FEWEST_HEALTHY,
    healthy_by_log,
    learn_reference,
    tags_of,
)
from pumpdiag.analysis.preparation.baseline import healthy_rows
from pumpdiag.analysis.preparation.response import Response
from pumpdiag.analysis.preparation.window_length import enough_windows
from pumpdiag.analysis.preparation.windows import finished_by
from pumpdiag.analysis.quality.instruments import learn_screen
from pumpdiag.analysis.quality.screening import screen_memory, screened_windows
from pumpdiag.analysis.spans import Mask, moment, runs_of
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Floats, Readings
from pumpdiag.domain.learning.instruments import InstrumentFault, Screen
from pumpdiag.domain.learning.prepared import Prepared, Windows
from pumpdiag.domain.progress import Progress
from pumpdiag.presentation.formats import listed


def unsuited_tags(samples: dict[str, Floats]) -> dict[str, str]:
    """Steady and patchy tags are kept: any may warn."""
    return {}


def prepare(
    prepared: Prepared, readings: Readings, running: Mask, progress: Progress
) -> DefaultPrepared:
    history, run_up = prepared.history, prepared.baseline.run_up
    healthy_samples = healthy_rows(readings.times, running, history, run_up)
    screen = learn_screen(readings, prepared.baseline, running, healthy_samples)
    windows, faults = screened_windows(readings, screen, prepared.windows.length, running, progress)
    prepared = prepared.replace(windows=windows, instrument_faults=faults)
    return with_reference(prepared, screen)


def with_reference(prepared: Prepared, screen: Screen) -> DefaultPrepared:
    found = learn_reference(
        prepared, prepared.history, prepared.period.end + prepared.sampling.step
    )
    few = enough_windows(prepared, int(found[1].sum()) if found else 0, FEWEST_HEALTHY)
    assert found
    reference, healthy = found
    notes = (*_unexplained(prepared, healthy), *_by_proxy(prepared, reference.response))
    fields = dict(prepared, findings=(*few, *notes))
    return DefaultPrepared(**fields, screen=screen, reference=reference, healthy=healthy)


def summarise(
    prepared: DefaultPrepared, readings: Readings, running: Mask, progress: Progress
) -> tuple[Windows, tuple[InstrumentFault, ...]]:
    return screened_windows(readings, prepared.screen, prepared.windows.length, running, progress)


def look_back(prepared: DefaultPrepared) -> timedelta:
    return screen_memory(prepared.screen, prepared.sampling.step, prepared.windows.length)


def _by_proxy(prepared: Prepared, response: Response) -> Iterator[Finding]:
    if response.proxies:
        tags, lacks_speed = tags_of(prepared), response.speed_proxy is not None
        wanted = listed(["flow"] * (not response.knows_flow) + ["speed"] * lacks_speed)
        yield Finding(
            code="duty_by_proxy",
            text=f"Its {wanted} varied with no tag to show it, so its duty is taken from "
            f"{listed(tags[at].label for at in response.proxies)}. Vibration and pressure must "
            f"then move further to alarm: export its {wanted} if you can.",
        )


def _unexplained(prepared: Prepared, healthy: Mask) -> Iterator[Finding]:
    windows, last, step = prepared.windows, prepared.period.end, prepared.sampling.step
    rows = np.flatnonzero(judged(windows) & finished_by(windows, last, step))
    by_log = healthy_by_log(prepared, prepared.history, last + step)[rows]
    runs = runs_of(by_log & ~healthy[rows])
    # One that runs into a failure's run-up is only the early part of it.
    if len(runs := runs[np.append(by_log, True)[runs[:, 1]]]):
        start = moment(windows.starts[rows[runs[0, 0]]])
        yield Finding(
            code="unexplained_departures",
            text=f"In {len(runs)} of the history's stretches, the first from {start:%Y-%m-%d}, "
            "the tags depart with no failure logged. These were not learned as healthy. Log the "
            "failure, or accept the change as normal, and train again.",
        )
