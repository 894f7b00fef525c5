"""The rows of a time chart, built from a pump's results."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.instruments import InstrumentFault
from pumpdiag.domain.learning.patterns import NO_PATTERN
from pumpdiag.domain.records.history import NORMAL
from pumpdiag.domain.records.tags import TagTable
from pumpdiag.domain.results.diagnosis import Diagnosis
from pumpdiag.domain.results.health import HealthModel
from pumpdiag.domain.results.limit_check import LimitsInForce
from pumpdiag.domain.results.pump import Learned, PumpResults
from pumpdiag.gui.plots.envelope import Pyramid
from pumpdiag.gui.plots.events import (
    alarm_span,
    fault_span,
    job_span,
    mark_span,
    outage_spans,
    watch_span,
)
from pumpdiag.gui.plots.frame import Row, Steps
from pumpdiag.gui.plots.ink import Ink, mode_ink
from pumpdiag.gui.plots.lane import Band, Lane, Level, Trace
from pumpdiag.gui.plots.patterns import pattern_inks, pattern_tip
from pumpdiag.gui.plots.strips import Ribbon, Shade, Spans, Strip
from pumpdiag.gui.plots.time_axis import DAY, all_seconds, seconds
from pumpdiag.gui.theme import Theme
from pumpdiag.gui.trends.references import reference_strips
from pumpdiag.plant.formulas import redefined
from pumpdiag.presentation.shades import blend

BAND_SPREADS = 3
_TOP_SCORE = 4


def data_limits(results: PumpResults) -> tuple[float, float]:
    assert results.period
    periods = [file.period for file in results.sensor_files]  # A slow tag's may reach further.
    return seconds(min(p.start for p in periods)), seconds(max(p.end for p in periods))


def run_up_seconds(results: PumpResults) -> float:
    """How far back the signs of a failure can reach."""
    return results.learned.prepared.baseline.run_up.total_seconds() if results.learned else 0


def outage_strip(results: PumpResults, modes: Sequence[str]) -> Strip:
    first, last = data_limits(results)
    # A log may span years that have no readings, and their modes would fill the legend.
    outages = [s for s in outage_spans(results, modes) if s.end >= first and s.start <= last + DAY]
    return Strip("Outages", outages)


def event_strips(results: PumpResults, modes: Sequence[str]) -> list[Strip]:
    strips = [outage_strip(results, modes)]
    if results.history.jobs:
        strips.append(Strip("Jobs", [job_span(job) for job in results.history.jobs]))
    if marks := [mark for mark in results.history.marks if mark.kind != "planned_stop"]:
        strips.append(Strip("Marks", [mark_span(mark) for mark in marks]))
    strips += reference_strips(results)
    if results.diagnosis or results.alarms:
        alarms = [alarm_span(alarm, results, modes) for alarm in results.alarms]
        strips.append(
            Strip("Alarms", [*(watch_span(w, results) for w in results.watches), *alarms])
        )
    return strips


def state_ribbons(results: PumpResults, modes: Sequence[str], theme: Theme) -> list[Row]:
    if not (results.diagnosis and results.learned):
        return []
    return [
        _predicted_states(results.diagnosis, modes),
        _patterns(results.diagnosis, results.learned, results.tag_table, modes, theme),
    ]


def _window_edges(diagnosis: Diagnosis, index: pd.Index) -> tuple[Floats, Floats]:
    starts = all_seconds(index.to_numpy("datetime64[ns]"))
    return starts, starts + diagnosis.windows.length.total_seconds()


def _predicted_states(diagnosis: Diagnosis, modes: Sequence[str]) -> Ribbon:
    states = diagnosis.timeline["state"]
    names = sorted(set(states.unique()) - {""}, key=lambda name: (name != NORMAL, name))
    shades = [
        Shade(
            mode_ink(name, modes, "pale" if name == NORMAL else "solid"),
            name,
            f"The model calls this window {name}.",
        )
        for name in names
    ]
    codes = pd.Index(names).get_indexer(states)
    return Ribbon("Predicted", *_window_edges(diagnosis, states.index), codes, shades)


def _patterns(
    diagnosis: Diagnosis, learned: Learned, tags: TagTable, modes: Sequence[str], theme: Theme
) -> Ribbon:
    inks = pattern_inks(learned.clustering, learned.review, modes)
    summaries = {summary.pattern: summary for summary in learned.review.patterns}
    faulty = {pattern for pattern, summary in summaries.items() if summary.assigned}
    order = sorted(inks, key=lambda pattern: pattern in faulty)
    shades = []
    for pattern in order:
        decision = summaries[pattern].decision if pattern in summaries else None
        name = decision.name if decision else ""
        # Normal patterns get a few greys, so that a change from one to another shows.
        grey = Ink("", blend(theme.surface, theme.muted, 0.14 + 0.08 * (pattern % 4)))
        tip = "\n".join(filter(None, [name, pattern_tip(learned.clustering, pattern, tags)]))
        shades.append(Shade(inks[pattern] if pattern in faulty else grey, str(pattern), tip))
    patterns = diagnosis.timeline["pattern"].fillna(NO_PATTERN)
    codes = pd.Index(order).get_indexer(patterns)
    return Ribbon("Pattern", *_window_edges(diagnosis, patterns.index), codes, shades)


def evidence_lane(diagnosis: Diagnosis, theme: Theme) -> Lane:
    """A window's score is known once it ends."""
    scores = diagnosis.timeline["score"].to_numpy(np.float32)
    times = np.minimum(diagnosis.windows.ends, np.datetime64(diagnosis.period.end))
    pause = 1.5 * diagnosis.windows.length.total_seconds()
    # A gross fault scores hundreds, which would flatten everything near the alarm level.
    trace = Trace(times.astype("datetime64[ns]"), Pyramid(np.minimum(scores, _TOP_SCORE)), pause)
    about = f"From the model and the limits; drawn up to {_TOP_SCORE}"
    level = Level(1, Ink("Alarm level", theme.danger, "line"))
    return Lane("Evidence of a fault", trace, description=about, levels=(level,))


def magnitude_lane(model: HealthModel, trace: Trace | None, theme: Theme) -> Lane:
    levels = (
        Level(round(model.onset_threshold, 2), Ink("Onset", theme.warning, "line")),
        Level(round(model.severe_threshold, 2), Ink("Severe", theme.danger, "line")),
    )
    about = "Low in healthy running, high in a stop"
    return Lane("Fault magnitude", trace, description=about, levels=levels)


def limits_on(results: PumpResults, tag: str) -> LimitsInForce:
    in_force = results.limit_check.limits if results.limit_check else {}
    return in_force.get(tag, LimitsInForce())


def tag_lane(
    results: PumpResults, tag: str, trace: Trace | None, theme: Theme, running_scale: bool = True
) -> Lane:
    limits, diagnosis = limits_on(results, tag), results.diagnosis
    levels = (
        (limits.alert, Ink("Alert", theme.warning, "dashed")),
        (limits.trip, Ink("Trip", theme.danger, "dashed")),
    )
    faults = [f for f in diagnosis.instrument_faults if f.tag == tag] if diagnosis else []
    if trace and not trace.longest_pause:  # A slow tag's few points must all show.
        running_scale = False

    row, learned = results.tag_table.get(tag), results.learned
    if (
        row
        and row.formula
        and learned
        and tag in redefined(results.tag_table, learned.prepared.tag_table)
    ):
        diagnosis = None  # Its expected values are of the old formula.
    return Lane(
        title=tag,
        trace=trace,
        unit=results.units.get(tag, ""),
        description=row.caption or row.formula if row else "",
        band=_band(diagnosis, tag, theme) if diagnosis else None,
        levels=tuple(
            Level(limit.value, ink, tag in results.limits) for limit, ink in levels if limit
        ),
        faults=Spans([fault_span(fault) for fault in faults]),
        off_scale=_off_scale(results, faults) if running_scale else None,
    )


def _band(diagnosis: Diagnosis, tag: str, theme: Theme) -> Band | None:
    if tag not in diagnosis.expected or tag not in diagnosis.spreads:
        return None
    expected = diagnosis.expected[tag]
    steps = Steps(*_window_edges(diagnosis, expected.index), expected.to_numpy())
    ink = Ink("Expected if healthy", theme.accent, "band")
    return Band(steps, BAND_SPREADS * diagnosis.spreads[tag], ink)


def _off_scale(results: PumpResults, faults: Sequence[InstrumentFault]) -> Steps | None:
    """Stops and instrument faults, either of which would flatten the running trace."""
    stops = [o for o in results.health.outages if not o.ran_for] if results.health else []
    faulty = [fault for fault in faults if fault.kind in ("spike", "impossible")]
    spans = [(seconds(span.start), seconds(span.end)) for span in (*stops, *faulty)]
    edges = np.array(spans).reshape(-1, 2)
    if results.health:
        edges = np.vstack([edges, all_seconds(results.health.stops)])
    if not len(edges):
        return None
    starts, ends = edges[edges[:, 0].argsort()].T
    return Steps(starts, np.maximum.accumulate(np.maximum(ends, starts + 1)), np.ones(len(edges)))
