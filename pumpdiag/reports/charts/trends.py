"""Which series a report draws over time."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pumpdiag.domain.durations import format_duration
from pumpdiag.domain.records.alarms import Driver
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.records.tags import label_of
from pumpdiag.domain.results.diagnosis import Diagnosis
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.presentation.key_tags import key_tags
from pumpdiag.reports.charts.time_chart import STRETCHES, Trend, small_trend, wide_trend
from pumpdiag.reports.layout.book import Block, Book, Charts
from pumpdiag.reports.subject import Subject

_RECENT_WINDOWS, _HEIGHT = 120, 190
EXPLANATION = (
    "A marker with a stem is a failure's onset. Long series are reduced to the lowest and highest "
    f"value in each of {STRETCHES} stretches of time, so no peak is lost."
)


def trend_blocks(book: Book, subject: Subject, tags: int) -> Iterator[Block]:
    if not (period := subject.period):
        yield "There is no data in the report's period."
        return
    for trend in (*_tag_trends(subject, tags), *_model_trends(subject)):
        if np.isfinite(trend.values).any():
            yield Charts([wide_trend(book, subject, trend, period)], _HEIGHT)


def recent_charts(book: Book, subject: Subject) -> tuple[list[Any], str]:
    """The first sheet's tags in the weeks up to the finding, and a caption."""
    diagnosis, found = subject.results.diagnosis, subject.assessment
    if not diagnosis or not found.data_end or not subject.period:
        return [], ""
    length, end = diagnosis.windows.length, found.data_end
    span = max(_RECENT_WINDOWS * length, 2 * (end - (found.since or end)))
    period = Interval(start=min(max(end - span, diagnosis.period.start), end), end=end)
    shown = found.evidence or [
        Driver(tag=tag, actual=0, expected=0, departure=0) for tag in key_tags(subject.results, 3)
    ]
    trends = [
        _recent_trend(subject.results, diagnosis, driver, period)
        for driver in shown
        if driver.tag in diagnosis.windows.tags
    ]
    charts = [small_trend(book, subject, t, period) for t in trends if np.isfinite(t.values).any()]
    caption = (
        f"Solid: the tag over each {format_duration(length)} of running. Dashed: what a healthy "
        "pump would show, or its average where no tag gives the duty. Top bar: an alarm. Stem and "
        "bottom bar: an outage or a stop."
    )
    return charts, caption


def _recent_trend(
    results: PumpResults, diagnosis: Diagnosis, driver: Driver, period: Interval
) -> Trend:
    windows, tag = diagnosis.windows, driver.tag
    first, last = np.datetime64(period.start), np.datetime64(period.end)
    rows = (windows.ends > first) & (windows.starts <= last)
    times = np.clip(windows.ends[rows], first, last)
    unsteady = driver.aspect == "unsteadiness"
    values = windows.statistic("std" if unsteady else "mean")[rows, windows.tags.index(tag)]
    values = np.where(windows.running_share[rows] >= 0.5, values, np.nan)
    expected = np.full(len(times), driver.expected) if unsteady else diagnosis.expected[tag][rows]
    expected = np.where(np.isfinite(values), expected, np.nan)
    title = label_of(results.tag_table, tag) + (", standard deviation" if unsteady else "")
    return Trend(title, _unit(results, tag), "Actual", times, values, (times, expected))


def _tag_trends(subject: Subject, count: int) -> Iterator[Trend]:
    results, diagnosis = subject.results, subject.results.diagnosis
    tags = [
        tag for tag in key_tags(results, count, subject.assessment.alarm) if tag in results.tags
    ]
    if not tags:
        return
    readings = subject.read(subject.name, tags)
    for tag in filter(readings.values.__contains__, tags):
        expected = None
        if diagnosis and tag in diagnosis.expected:
            starts = diagnosis.windows.starts
            middles = starts + (diagnosis.windows.ends - starts) / 2
            inside = subject.rows(middles)
            expected = middles[inside], diagnosis.expected[tag].to_numpy()[inside]
        limits = results.limits.get(tag) or ()
        levels = {
            f"{name.capitalize()} limit": level for name, level in limits if level is not None
        }
        title = label_of(results.tag_table, tag)
        times, values = readings.as_read(tag)
        times, values = times[rows := subject.rows(times)], values[rows]
        faults = diagnosis.instrument_faults if diagnosis else ()
        faulty = [f for f in faults if f.tag == tag and f.kind in ("spike", "impossible")]
        yield Trend(title, _unit(results, tag), "Actual", times, values, expected, levels, faulty)


def _model_trends(subject: Subject) -> Iterator[Trend]:
    results = subject.results
    if diagnosis := results.diagnosis:
        starts, scores = diagnosis.windows.starts, diagnosis.timeline["score"].to_numpy()
        rows, title = subject.rows(starts), "Evidence of a developing fault"
        levels = {"Alarm level": 1.0}
        yield Trend(title, "× alarm level", "Evidence", starts[rows], scores[rows], None, levels)
    if results.learned and (trace := subject.load().trace):
        model, rows = results.learned.health_model, subject.rows(trace.times)
        levels = {"Onset threshold": model.onset_threshold, "Worst seen": model.severe_threshold}
        title = "Fault magnitude: how far the whole pump is from healthy running"
        times, magnitudes = trace.times[rows], trace.magnitudes[rows]
        yield Trend(title, "Magnitude", "Magnitude", times, magnitudes, None, levels)


def _unit(results: PumpResults, tag: str) -> str:
    return results.units.get(tag) or "Value"
