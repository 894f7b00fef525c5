"""The default method's windows, and what it learns from them of healthy running."""

from datetime import timedelta

from pumpdiag.analysis.methods.default.healthy import (
    FEWEST_HEALTHY,
    learn_healthy,
    unexplained_findings,
)
from pumpdiag.analysis.methods.default.model import DefaultPrepared
from pumpdiag.analysis.preparation.baseline import healthy_rows
from pumpdiag.analysis.preparation.window_length import enough_windows
from pumpdiag.analysis.quality.instruments import learn_screen
from pumpdiag.analysis.quality.screening import screen_memory, screened_windows
from pumpdiag.analysis.spans import Mask
from pumpdiag.domain.inputs.readings import Floats, Readings
from pumpdiag.domain.learning.instruments import InstrumentFault
from pumpdiag.domain.learning.prepared import Prepared, Windows
from pumpdiag.domain.progress import Progress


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
    healthy = learn_healthy(windows, history, run_up, prepared.period.end + prepared.sampling.step)
    few = enough_windows(prepared, int(healthy.is_healthy.sum()) if healthy else 0, FEWEST_HEALTHY)
    assert healthy
    fields = dict(prepared, findings=(*few, *unexplained_findings(prepared, healthy)))
    return DefaultPrepared(**fields, screen=screen, healthy=healthy)


def summarise(
    prepared: DefaultPrepared, readings: Readings, running: Mask, progress: Progress
) -> tuple[Windows, tuple[InstrumentFault, ...]]:
    return screened_windows(readings, prepared.screen, prepared.windows.length, running, progress)


def look_back(prepared: DefaultPrepared) -> timedelta:
    return screen_memory(prepared.screen, prepared.sampling.step, prepared.windows.length)
