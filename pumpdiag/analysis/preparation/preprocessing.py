"""The Preprocess step: readings to windows."""

from collections.abc import Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from pumpdiag.analysis.methods.default.healthy import (
    FEWEST_HEALTHY,
    learn_healthy,
    unexplained_findings,
)
from pumpdiag.analysis.methods.default.screening import learn_screen
from pumpdiag.analysis.preparation.baseline import healthy_rows, learn_baseline, longest_run_up
from pumpdiag.analysis.preparation.run_ups import learnable
from pumpdiag.analysis.preparation.running_rule import is_running, learn_running_rule, stops_of
from pumpdiag.analysis.preparation.tag_selection import choose_tags
from pumpdiag.analysis.preparation.window_length import WANTED_WINDOWS, choose_window
from pumpdiag.analysis.quality.data_check import check_data
from pumpdiag.analysis.summarising import period_of, summarise
from pumpdiag.domain.durations import spell_duration
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Readings
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.progress import Progress, portion, silent
from pumpdiag.domain.records.history import History
from pumpdiag.domain.records.settings import Settings

_FEWEST_WINDOWS = 8


def preprocess(
    pump: str, readings: Readings, history: History, settings: Settings, progress: Progress = silent
) -> Prepared:
    if len(readings.times) < _FEWEST_WINDOWS:
        raise InputError(
            f"{pump} has too few rows of readings to learn from: {len(readings.times)}.",
            "Add a longer export; a few hundred rows are enough to start.",
        )
    progress(0, "Finding stops")
    rule = learn_running_rule(readings, history, settings)
    running = is_running(readings, rule)
    stops = stops_of(readings.times, running)
    progress(0.15, "Checking the data")
    check = check_data(readings, running, stops, history)
    choices = choose_tags(readings, running, check, settings)
    tags = [choice.tag for choice in choices if choice.kept]
    length, reason = choose_window(
        readings.times, readings.sampling.step, len(tags), settings.window
    )
    run_up = longest_run_up(readings.times, history, settings)
    healthy = healthy_rows(readings.times, running, history, run_up)
    baseline = learn_baseline(readings, tags, healthy, run_up)
    published = settings.method == "published"
    screen = None if published else learn_screen(readings, baseline, running, healthy, length)
    windows, faults = summarise(
        readings, tags, length, running, screen, portion(progress, 0.4, 0.9)
    )
    prepared = Prepared(
        pump=pump,
        period=period_of(readings),
        history=history,
        sampling=readings.sampling,
        check=check,
        choices=choices,
        running=rule,
        stops=stops,
        baseline=baseline,
        windows=windows,
        window_reason=reason,
        screen=screen,
        instrument_faults=faults,
    )
    if published:
        return _as_published(prepared, len(readings.times), settings)
    progress(0.9, "Learning healthy running")
    return _with_healthy_running(prepared, settings)


def _as_published(prepared: Prepared, rows: int, settings: Settings) -> Prepared:
    count = int(np.count_nonzero(learnable(prepared.windows, prepared.history)))
    if count < _FEWEST_WINDOWS:
        raise _too_few(
            prepared, f": {count}, where at least {_FEWEST_WINDOWS} are needed", settings
        )
    findings = list(_few_windows(count))
    if dropped := rows - int(prepared.windows.samples.max(axis=1).sum()):
        text = f"{dropped:,} of {rows:,} rows were left out because a tag was missing in them."
        findings.insert(0, Finding(code="rows_with_gaps", text=text))
    return prepared.replace(findings=tuple(findings))


def _with_healthy_running(prepared: Prepared, settings: Settings) -> Prepared:
    until = prepared.period.end + prepared.sampling.step
    with threadpool_limits(1):
        healthy = learn_healthy(prepared.windows, prepared.history, prepared.baseline.run_up, until)
    if healthy is None:
        raise _too_few(prepared, f": under {FEWEST_HEALTHY} show healthy running", settings)
    count = int(np.count_nonzero(healthy.is_healthy))
    findings = (*_few_windows(count), *unexplained_findings(prepared, healthy))
    return prepared.replace(healthy=healthy, findings=findings)


def _too_few(prepared: Prepared, detail: str, settings: Settings) -> InputError:
    length = spell_duration(prepared.windows.length)
    return InputError(
        f"{prepared.pump} has too few windows of {length} to learn from{detail}.",
        "Add a longer export, leave less of it out of training, or set a shorter window.",
        setting="window" if settings.window else "",
    )


def _few_windows(count: int) -> Iterator[Finding]:
    if count < WANTED_WINDOWS:
        yield Finding(
            code="few_windows",
            level="warning",
            text=f"There are only {count} windows to learn from, so the patterns are rough. "
            "A longer history will improve them.",
        )
