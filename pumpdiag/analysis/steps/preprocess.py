"""The Preprocess step: readings to windows."""

from threadpoolctl import threadpool_limits

from pumpdiag.analysis.preparation.baseline import healthy_rows, learn_baseline, longest_run_up
from pumpdiag.analysis.preparation.tag_selection import choose_tags
from pumpdiag.analysis.preparation.window_length import (
    FEWEST_WINDOWS,
    choose_window,
)
from pumpdiag.analysis.preparation.windows import no_windows
from pumpdiag.analysis.quality.data_check import check_data
from pumpdiag.analysis.running.rule import is_running, learn_running_rule, stops_of
from pumpdiag.analysis.spans import period_of
from pumpdiag.analysis.steps.method_choice import method_of
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.readings import Readings
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.progress import Progress, portion, silent
from pumpdiag.domain.records.history import History
from pumpdiag.domain.records.settings import Settings


def preprocess(
    pump: str, readings: Readings, history: History, settings: Settings, progress: Progress = silent
) -> Prepared:
    if len(readings.times) < FEWEST_WINDOWS:
        raise InputError(
            f"{pump} has too few rows of readings to learn from: {len(readings.times)}.",
            "Add a longer export; a few hundred rows are enough to start.",
        )
    method = method_of(settings)
    progress(0, "Finding stops")
    rule = learn_running_rule(readings, history, settings)
    running = is_running(readings, rule)
    stops = stops_of(readings.times, running)
    progress(0.15, "Checking the data")
    check = check_data(readings, running, stops, history)
    choices = choose_tags(readings, running, check, settings.ignore, method.unsuited_tags)
    tags = [choice.tag for choice in choices if choice.kept]
    length, reason = choose_window(
        readings.times, readings.sampling.step, len(tags), settings.window
    )
    run_up = longest_run_up(readings.times, history, settings)
    healthy = healthy_rows(readings.times, running, history, run_up)
    prepared = Prepared(
        pump=pump,
        period=period_of(readings.times),
        history=history,
        tag_table=readings.tag_table,
        sampling=readings.sampling,
        check=check,
        choices=choices,
        running=rule,
        stops=stops,
        baseline=learn_baseline(readings, tags, healthy, run_up),
        windows=no_windows(tags, length),
        window_reason=reason,
    )
    with threadpool_limits(1):
        return method.prepare(prepared, readings, running, portion(progress, 0.4, 1))
