"""The Preprocess step: readings to windows."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

import numpy as np

from pumpdiag.analysis.baseline import healthy_rows, learn_baseline, longest_run_up
from pumpdiag.analysis.data_check import check_data
from pumpdiag.analysis.running import is_running, learn_running_rule, stops_of
from pumpdiag.analysis.runs import learnable
from pumpdiag.analysis.spans import moment
from pumpdiag.analysis.tags import choose_tags
from pumpdiag.analysis.window_length import WANTED_WINDOWS, choose_window
from pumpdiag.analysis.windows import Mask, window_statistics
from pumpdiag.domain.durations import spell_duration
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.history import History, Interval
from pumpdiag.domain.prepared import Prepared, Windows
from pumpdiag.domain.progress import Progress, portion, silent
from pumpdiag.domain.readings import Readings
from pumpdiag.domain.settings import Settings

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
    choices = choose_tags(readings, running, check, settings.ignore)
    tags = [choice.tag for choice in choices if choice.kept]
    length, reason = choose_window(
        readings.times, readings.sampling.step, len(tags), settings.window
    )
    windows = summarise(readings, tags, length, running, portion(progress, 0.4, 1))
    _require_enough(pump, windows, history, settings)
    run_up = longest_run_up(readings.times, history, settings)
    healthy = healthy_rows(readings.times, running, history, run_up)
    return Prepared(
        pump=pump,
        period=period_of(readings),
        history=history,
        sampling=readings.sampling,
        check=check,
        choices=choices,
        running=rule,
        stops=stops,
        baseline=learn_baseline(readings, tags, healthy, run_up),
        windows=windows,
        window_reason=reason,
        findings=tuple(_findings(windows, history, len(readings.times))),
    )


def summarise(
    readings: Readings, tags: Sequence[str], length: timedelta, running: Mask, progress: Progress
) -> Windows:
    """Windows of the rows in which no tag is missing: for training and for new data alike."""
    gapped = np.zeros(len(readings.times), bool)
    for tag in tags:
        gapped |= np.isnan(readings.values.get(tag, np.nan))
    return window_statistics(
        readings.times,
        readings.values,
        tags,
        length,
        usable=~gapped,
        running=running,
        progress=progress,
    )


def period_of(readings: Readings) -> Interval:
    return Interval(start=moment(readings.times[0]), end=moment(readings.times[-1]))


def _require_enough(pump: str, windows: Windows, history: History, settings: Settings) -> None:
    if (count := np.count_nonzero(learnable(windows, history))) >= _FEWEST_WINDOWS:
        return
    raise InputError(
        f"{pump} has too few windows of {spell_duration(windows.length)} to learn from: "
        f"{count}, where at least {_FEWEST_WINDOWS} are needed.",
        "Add a longer export, leave less of it out of training, or set a shorter window.",
        setting="window" if settings.window else "",
    )


def _findings(windows: Windows, history: History, rows: int) -> Iterator[Finding]:
    if dropped := rows - int(windows.samples.max(axis=1).sum()):
        yield Finding(
            code="rows_with_gaps",
            text=f"{dropped:,} of {rows:,} rows were left out because a tag was missing in them.",
        )
    if (count := np.count_nonzero(learnable(windows, history))) < WANTED_WINDOWS:
        yield Finding(
            code="few_windows",
            level="warning",
            text=f"There are only {count} windows to learn from, so the patterns are rough. "
            "A longer history will improve them.",
        )
