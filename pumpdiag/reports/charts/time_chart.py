"""Charts over time, with failures, recoveries, stops and alarms marked."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pumpdiag.domain.inputs.readings import Floats, Times
from pumpdiag.domain.records.history import UNSPECIFIED, Interval, merged
from pumpdiag.presentation.colours import mode_colour, mode_marker, state_colour
from pumpdiag.presentation.formats import format_number
from pumpdiag.reports.charts.axes import Axis, day_numbers, time_axis, value_axis
from pumpdiag.reports.charts.downsampling import extremes, means
from pumpdiag.reports.charts.excel_chart import MOST_MODES, Line, fix_plot_area, xy_chart
from pumpdiag.reports.layout.book import Book
from pumpdiag.reports.layout.styles import INK, NAVY, TIME_FORMAT
from pumpdiag.reports.safe_text import printable, shortened
from pumpdiag.reports.subject import Subject

STRETCHES = 150
_ACTUAL, _BAND_WIDTH, _VISIBLE_SHARE = "#5B7FA6", 5, 1 / 400
_DASHES = ("dash", "sysDot", "dashDot")


@dataclass(frozen=True)
class Trend:
    title: str
    unit: str
    """The title of the value axis."""
    name: str
    times: Times
    values: Floats
    expected: tuple[Times, Floats] | None = None
    levels: Mapping[str, float] | None = None
    """Thresholds or limits, by name."""
    faulty: Sequence[Interval] = ()
    """Spikes and impossible readings, which may run off the scale so that the rest can be seen."""


def wide_trend(book: Book, subject: Subject, trend: Trend, period: Interval) -> Any:
    """The whole period, with everything that happened in it."""
    plot = _Plot(book, subject, trend, period, ticks=10)
    lines = [*plot.readings(_ACTUAL, 0.75), *plot.levels(), *plot.spans(), *plot.onsets()]
    chart = xy_chart(plot.title, plot.x, plot.y, lines)
    fix_plot_area(chart, left=0.07, top=0.18, width=0.76, height=0.58)
    return chart


def small_trend(book: Book, subject: Subject, trend: Trend, period: Interval) -> Any:
    """For the first sheet, whose caption takes the place of a legend."""
    plot = _Plot(book, subject, trend, period, ticks=3)
    lines = [*plot.readings(NAVY, 1.5), *plot.spans(), *plot.onsets()]
    return xy_chart(trend.title, plot.x, plot.y, lines, legend=None)


class _Plot:
    def __init__(
        self, book: Book, subject: Subject, trend: Trend, period: Interval, ticks: int
    ) -> None:
        self._book, self._subject, self._trend = book, subject, trend
        self._actual = extremes(trend.times, trend.values, STRETCHES)
        self._expected = means(*trend.expected, STRETCHES) if trend.expected else None
        self._first, self._last = day_numbers([period.start, period.end]).tolist()
        levels = np.array(list((trend.levels or {}).values()))
        shown = [self._without_faulty(), levels, *([self._expected[1]] if self._expected else [])]
        self.x = time_axis(self._first, self._last, ticks)
        self.y: Axis = value_axis(trend.unit, np.concatenate(shown), ticks=5, headroom=0.1)
        self._low, self._high = self.y.low or 0.0, self.y.high or 0.0

    @property
    def title(self) -> str:
        values = self._actual[1]
        title = f"{shortened(printable(self._subject.name), 30)}: {self._trend.title}"
        if not len(off := values[(values < self._low) | (values > self._high)]):
            return title
        furthest = format_number(float(off[np.argmax(np.abs(off - self._low))]))
        title = shortened(printable(title), 80)
        return f"{title} (faulty readings run off the scale, to {furthest})"

    def _without_faulty(self) -> Floats:
        times, values = self._actual
        faulty = np.zeros(len(times), bool)
        for span in self._trend.faulty:
            faulty |= (times >= np.datetime64(span.start)) & (times <= np.datetime64(span.end))
        return values[~faulty]

    def readings(self, colour: str, width: float) -> Iterator[Line]:
        times, values = self._actual
        alone = np.isfinite(values).sum() < 2
        marker = "circle" if alone else "none"
        yield self._line(self._trend.name, day_numbers(times), values, colour, width, marker=marker)
        if self._expected and np.isfinite(self._expected[1]).any():
            times, values = self._expected
            yield self._line("Expected", day_numbers(times), values, INK, 0.75, dash="sysDash")

    def levels(self) -> Iterator[Line]:
        for (name, level), dash in zip((self._trend.levels or {}).items(), _DASHES, strict=False):
            ends = [self._first, self._last]
            yield self._line(name, ends, [level, level], state_colour("BROKEN"), 1, dash=dash)

    def spans(self) -> Iterator[Line]:
        """Alarms along the top, and the time out of service along the bottom."""
        outages, inset = self._subject.outages, (self._high - self._low) * 0.03
        top, bottom = self._high - inset, self._low + inset
        bands: list[tuple[str, Sequence[Interval], float, str]] = [
            ("Alarm", self._subject.alarms, top, "Alarm"),
            ("Stop", [o for o in outages if o.kind == "stop"], bottom, "STOPPED"),
            ("Recovery", [o for o in outages if o.kind != "stop"], bottom, "RECOVERING"),
        ]
        for name, spans, level, state in bands:
            days = (day_numbers([span.start, span.end]).tolist() for span in spans)
            inside = [
                (max(start, self._first), min(end, self._last + self._least))
                for start, end in days
                if start < self._last + self._least and end >= self._first
            ]
            visible = merged((start, max(end, start + self._least)) for start, end in inside)
            if x := [day for span in visible for day in (*span, span[1])]:
                y = [level, level, np.nan] * (len(x) // 3)
                yield self._line(name, x, y, state_colour(state), _BAND_WIDTH)

    def onsets(self) -> Iterator[Line]:
        days: dict[str | None, list[float]] = {}
        for outage in self._subject.outages:
            day = float(day_numbers([outage.start])[0])
            if outage.kind != "stop" and self._first <= day <= self._last:
                mode = (outage.mode or UNSPECIFIED) if outage.kind == "logged" else None
                days.setdefault(mode, []).append(day)
        for rare in sorted(filter(None, days), key=lambda mode: -len(days[mode]))[MOST_MODES:]:
            days.setdefault("Other modes", []).extend(days.pop(rare))
        modes, stem = self._book.modes, (self._high - self._low) * 0.97
        for mode, x in days.items():
            colour = mode_colour(mode, modes) if mode else state_colour("BROKEN")
            marker = mode_marker(mode, modes) if mode else "x"
            y = [self._low + stem] * len(x)
            yield self._line(mode or "Detected outage", x, y, colour, 0, marker=marker, stem=stem)

    @property
    def _least(self) -> float:
        return (self._last - self._first) * _VISIBLE_SHARE

    def _line(self, name: str, x: Any, y: Any, colour: str, width: float, **look: Any) -> Line:
        data, chart = self._book.data, f"{self._subject.name}: {self._trend.title}"
        times = data.add(chart, f"{name}, time", np.asarray(x).tolist(), TIME_FORMAT)
        values = data.add(chart, name, (float(f"{value:.7g}") for value in np.asarray(y).tolist()))
        return Line(name, times, values, colour, width, **look)
