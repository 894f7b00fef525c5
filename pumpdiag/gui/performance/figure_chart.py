"""A pump's head, efficiency and power over time."""

from pumpdiag.domain.results.performance import LEAST_LOSS, PREFERRED_REGION, Performance
from pumpdiag.gui.plots.envelope import Pyramid
from pumpdiag.gui.plots.ink import Ink
from pumpdiag.gui.plots.lane import Lane, Level, Trace
from pumpdiag.gui.plots.time_axis import DAY, HOUR, all_seconds
from pumpdiag.gui.plots.time_chart import TimeChart
from pumpdiag.presentation import performance as wording


class FigureChart(TimeChart):
    def show_performance(self, performance: Performance) -> None:
        points = performance.points
        if not (figures := wording.trend_figures(performance)):
            self.show_empty("There is no figure to show over time.")
            return
        times = points.times.astype("datetime64[ns]")
        pause = 1.5 * (DAY if performance.is_daily else HOUR)
        theme, edges = (
            self.theme,
            zip(PREFERRED_REGION, ("Preferred from", "to"), strict=True),
        )
        levels = {
            "bep_share": tuple(Level(at, Ink(name, theme.good, "dashed")) for at, name in edges),
            "head_loss": (Level(LEAST_LOSS, Ink("Significant from", theme.warning, "dashed")),),
        }
        lanes = [
            Lane(
                figure.name,
                Trace(times, Pyramid(points[figure.key].astype("float32")), pause),
                figure.unit,
                levels=levels.get(figure.key, ()),
            )
            for figure in figures
        ]
        first, last = all_seconds(times[[0, -1]]).tolist()
        self.show_empty("")  # New data then widens the range on screen.
        self.set_rows(lanes, (first, last))
