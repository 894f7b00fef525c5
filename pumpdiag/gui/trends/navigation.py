"""Moving a time chart to an event or a preset range."""

from pumpdiag.domain.results.health import Outage
from pumpdiag.gui.plots.strips import Span
from pumpdiag.gui.plots.time_axis import DAY, HOUR
from pumpdiag.gui.plots.time_chart import TimeChart

PRESETS = {"Hour": HOUR, "Day": DAY, "Week": 7 * DAY, "Month": 30 * DAY, "Year": 365 * DAY}


def show_length(chart: TimeChart, length: float) -> None:
    """Ends at the latest reading where that is on screen, and otherwise keeps the middle."""
    start, end = chart.span
    latest = chart.data_limits[1]
    last = latest + length * 0.01 if end >= latest else (start + end + length) / 2
    chart.set_span(last - length, last)


def show_around(chart: TimeChart, start: float, end: float) -> None:
    """With more before it than after, as what led up to an event is what matters."""
    first, last = chart.data_limits
    context = max((end - start) / 2, min(2 * DAY, (last - first) / 20))
    until = min(end + context, max(last, end) + context / 10)
    chart.set_span(start - 2 * context, until)


def neighbour(chart: TimeChart, selected: Span | None, forward: bool) -> Span | None:
    """The failure, detected outage, alarm or mark after or before the one in view."""
    events = [span for span in chart.spans() if not _is_routine(span)]
    events.sort(key=lambda span: span.start)
    start, end = chart.span
    if selected in events and selected.start <= end and selected.end >= start:
        place = events.index(selected) + (1 if forward else -1)
        return events[place] if 0 <= place < len(events) else None
    if forward:
        return next((span for span in events if span.start >= start), None)
    return next((span for span in reversed(events) if span.start <= end), None)


def _is_routine(span: Span) -> bool:
    return isinstance(span.source, Outage) and span.source.kind == "stop"
