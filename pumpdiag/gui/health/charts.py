"""The charts of outages and reliability."""

import math
from collections.abc import Sequence
from datetime import timedelta

import numpy as np
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QMouseEvent

from pumpdiag.domain.records.history import UNSPECIFIED
from pumpdiag.domain.results.health import Outage
from pumpdiag.domain.results.reliability import Measure, Reliability, Trend, WeibullFit
from pumpdiag.gui.plots.chart import Chart
from pumpdiag.gui.plots.events import DETECTED
from pumpdiag.gui.plots.ink import Ink, mode_ink
from pumpdiag.presentation.colours import state_colour
from pumpdiag.presentation.formats import format_date, format_number, format_roughly, format_time
from pumpdiag.presentation.reliability import MEASURES, pump_sizes, trend_sentence

_HOUR = timedelta(hours=1)
_DATE_WIDTH, _MOST_BARS = 90, 8
_ROUND_SIZES = (
    (1.2, (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8)),
    (2, (1, 1.5, 2, 3, 5, 7)),
    (6, (1, 2, 5)),
    (math.inf, (1,)),
)
"""Pairs of the widest span of a log axis and the ticks that then fit in each decade."""
_WEIBULL_PERCENTS = (1, 2, 5, 10, 20, 40, 63, 90, 99)


class DurationChart(Chart):
    """How long each outage lasted, in order of onset."""

    outage_clicked = Signal(object)

    def __init__(self) -> None:
        self._outages: list[Outage] = []
        super().__init__()

    def show_outages(self, outages: Sequence[Outage], modes: Sequence[str]) -> None:
        self._outages = [
            o for o in outages if o.kind != "stop" and o.end_source != "unknown" and not o.standby
        ]
        if not self._outages:
            self.show_empty("No outage has a known duration.")
            return
        self.begin("Onset", "Duration (h)")
        hours = np.array([(outage.end - outage.start) / _HOUR for outage in self._outages])
        inks = [
            DETECTED if outage.kind == "detected" else mode_ink(outage.mode or UNSPECIFIED, modes)
            for outage in self._outages
        ]
        for ink in dict.fromkeys(inks):
            places = np.flatnonzero([each == ink for each in inks])
            self.add_bars(ink, x=places, height=hours[places], width=0.7)
        self.fit((-0.7, max(len(hours), 4) - 0.3), (0, hours.max() * 1.08 or 1))
        self.set_legend(inks)

    def make_room(self) -> None:
        super().make_room()
        every = math.ceil(len(self._outages) * _DATE_WIDTH / max(self.box.width(), 1)) or 1
        dates = [(index, format_date(outage.start)) for index, outage in enumerate(self._outages)]
        self.set_ticks("bottom", dates[(every - 1) // 2 :: every])

    def _outage_at(self, point: QPointF) -> Outage | None:
        index = round(self.box.mapSceneToView(point).x())
        return self._outages[index] if 0 <= index < len(self._outages) else None

    def tip_at(self, point: QPointF) -> str:
        if outage := self._outage_at(point):
            return f"{format_time(outage.start)}: {format_roughly(outage.end - outage.start)}"
        return ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if outage := self._outage_at(event.position()):
            self.outage_clicked.emit(outage)


class ParetoChart(Chart):
    def __init__(self, by_downtime: bool) -> None:
        self._by_downtime = by_downtime
        super().__init__()

    def show_reliability(self, reliability: Reliability, modes: Sequence[str]) -> None:
        sizes = {
            mode: figures.downtime / _HOUR if self._by_downtime else figures.failures
            for mode, figures in reliability.by_mode.items()
        }
        if not (total := sum(sizes.values())):
            self.show_empty(f"No {'downtime' if self._by_downtime else 'failure'} is on record.")
            return
        ranked = sorted(sizes.items(), key=lambda item: -item[1])[:_MOST_BARS]
        self.begin("Downtime (h)" if self._by_downtime else "Failures")
        for index, (mode, size) in enumerate(ranked):
            self.add_bars(mode_ink(mode, modes), x0=[0], x1=[size], y=[-index], height=0.6)
            self.add_text(size, -index, f"{size / total * 100:.0f} %", anchor=(0, 0.5))
        self.set_ticks("left", [(-index, mode) for index, (mode, _) in enumerate(ranked)], 120)
        largest = ranked[0][1]
        if not self._by_downtime:
            counts = range(0, int(largest) + 1, _round_step(largest))
            self.set_ticks("bottom", [(count, str(count)) for count in counts])
        self.fit((0, largest * 1.4), (0.3 - max(len(ranked), 3), 0.7))


class PumpsChart(Chart):
    """The worst pumps, each with its share of the fleet's total and the share so far."""

    def show_pumps(self, reliability: Reliability | None, measure: Measure) -> None:
        sizes = pump_sizes(reliability, measure) if reliability else []
        if not sizes:
            self.show_empty(f"No {measure.removesuffix('s')} is on record.")
            return
        self.begin(MEASURES[measure])
        total, shown, so_far = sum(size for _, size in sizes), sizes[:_MOST_BARS], 0.0
        for place, (ranked, size) in enumerate(shown):
            colour = state_colour("Bad actor") if ranked.bad_actor else self.theme.accent
            self.add_bars(Ink("", colour), x0=[0], x1=[size], y=[-place], height=0.6)
            so_far += size
            label = f"{format_number(size, decimals=0)} (cumulative {so_far / total * 100:.0f} %)"
            self.add_text(size, -place, label, anchor=(0, 0.5))
        self.set_ticks(
            "left", [(-index, ranked.pump) for index, (ranked, _) in enumerate(shown)], 120
        )
        self.set_ticks("bottom", [])
        self.fit((0, shown[0][1] * 1.7), (0.4 - max(len(shown), 3), 0.6))


class TrendChart(Chart):
    """Failures that bend upward, away from the straight line, are coming faster."""

    def show_trend(self, trend: Trend | None) -> None:
        if trend is None:
            self.show_empty(trend_sentence(None))
            return
        self.begin("Days of uptime", "Failures")
        count, days = len(trend.failure_days), np.linspace(0, trend.days, 60)
        seen = Ink("Failure", self.theme.accent, "dot")
        steady = Ink("Steady rate", self.theme.muted, "dashed")
        fitted = Ink("Crow-AMSAA fit", state_colour("Alarm"), "line")
        shown = _thinned(count)
        self.add_dots(trend.failure_days[shown], np.arange(1, count + 1)[shown], seen, size=6)
        self.add_line([0, trend.days], [0, count], steady)
        self.add_line(days, list(map(trend.expected, days)), fitted)
        self.fit((0, trend.days * 1.03), (0, count * 1.08))
        self.set_legend([seen, fitted, steady])


class WeibullChart(Chart):
    """On Weibull paper, lives that follow the fit lie along its straight line."""

    def show_fit(self, fit: WeibullFit | None) -> None:
        if fit is None:
            self.show_empty("There are too few failures for a Weibull fit.")
            return
        self.begin("Uptime from repair to failure (days)", "Failed by then (%)")
        x, y = np.log(fit.lives_days), _weibull_height(fit.probabilities)
        low, high = min(y.min() - 0.4, -2.5), max(y.max() + 0.4, 1.0)
        line = np.log(fit.scale_days) + np.array([low, high]) / fit.shape
        fitted = Ink("Fit", self.theme.muted, "line")
        seen = Ink("Failure", self.theme.accent, "dot")
        self.add_line(line, [low, high], fitted)
        self.add_dots(x[_thinned(len(x))], y[_thinned(len(y))], seen, size=8)
        first, last = min(x.min(), line[0]) - 0.2, max(x.max(), line[1]) + 0.2
        self.set_ticks("bottom", _round_days(first, last))
        heights = _weibull_height(np.array(_WEIBULL_PERCENTS) / 100)
        ticks = list(zip(heights.tolist(), map(str, _WEIBULL_PERCENTS), strict=True))
        self.set_ticks("left", ticks[:: 1 + int((high - low) / 7)])
        self.fit((first, last), (low, high))
        self.set_legend([seen, fitted])


def _round_step(largest: float) -> int:
    steps = (size * 10**power for power in range(9) for size in (1, 2, 5))
    return next(step for step in steps if largest < 4 * step)


def _thinned(count: int) -> slice:
    """A large fleet has more failures than a chart has room for dots."""
    return slice(None, None, count // 500 + 1)


def _weibull_height(probabilities: np.ndarray) -> np.ndarray:
    return np.log(-np.log1p(-probabilities))


def _round_days(first: float, last: float) -> list[tuple[float, str]]:
    """Ticks for an axis that runs between these natural logarithms."""
    decades = range(math.floor(first / math.log(10)), math.ceil(last / math.log(10)))
    sizes = next(sizes for widest, sizes in _ROUND_SIZES if last - first < widest)
    days = (size * 10.0**decade for decade in decades for size in sizes)
    return [(math.log(day), f"{day:g}") for day in days]
