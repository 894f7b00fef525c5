import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRect
from PySide6.QtGui import QImage, QPainter

from pumpdiag.domain.records.tags import Tag
from pumpdiag.gui.plots.chart import Chart
from pumpdiag.gui.plots.evaluation import ComparisonChart, ConfusionChart, RocChart
from pumpdiag.gui.plots.patterns import PatternScatter, PatternTimeline
from pumpdiag.gui.plots.profile import TagProfile
from pumpdiag.gui.plots.silhouette import SilhouetteChart
from pumpdiag.gui.plots.sparkline import paint_sparkline
from pumpdiag.gui.theme import LIGHT
from pumpdiag.presentation.colours import mode_colour
from tests.gui.plots.pump import MARKUP_TAG, click, pixels

MODES = ("Bearing", "Leak")


def bearing_pattern(results):
    return next(s.pattern for s in results.review.patterns if s.assigned == "Bearing")


FILLERS = {
    SilhouetteChart: lambda chart, r: chart.show_clustering(r.clustering),
    PatternScatter: lambda chart, r: chart.show_patterns(r.clustering, {}, r.review, MODES),
    PatternTimeline: lambda chart, r: chart.show_patterns(
        r.clustering, {}, r.review, r.history, MODES
    ),
    TagProfile: lambda chart, r: chart.show_pattern(r.clustering, bearing_pattern(r), r.tag_table),
    **{
        kind: lambda chart, r: chart.show_evaluation(r.learned.training.evaluation)
        for kind in (ConfusionChart, ComparisonChart)
    },
    RocChart: lambda chart, r: chart.show_evaluation(r.learned.training.evaluation, MODES),
}


def coloured(chart):
    """The pixels of the plot itself that are no shade of grey."""
    area = chart.box.geometry().toRect()
    plot = pixels(chart)[area.top() : area.bottom(), area.left() : area.right()]
    return int((np.ptp(plot, axis=2) > 120).sum())


@pytest.mark.parametrize("kind", FILLERS)
def test_a_chart_says_what_to_do_and_then_draws(kind, results, show):
    chart = show(kind(), 300, 200)
    assert chart.empty_text and not coloured(chart)
    FILLERS[kind](chart, results)
    assert not chart.empty_text and coloured(chart) > 40
    chart.tip_at(QPointF(chart.rect().center()))
    chart.show_empty("Stale.")
    assert not coloured(chart)


def test_clicks_choose_a_number_of_patterns_and_a_pattern(results, show, qtbot):
    silhouettes = show(SilhouetteChart(), 400, 300)
    FILLERS[SilhouetteChart](silhouettes, results)
    k, score = next(iter(results.clustering.silhouettes.items()))
    with qtbot.waitSignal(silhouettes.k_clicked) as clicked:
        click(silhouettes, silhouettes.box.mapViewToScene(QPointF(k, score)).toPoint())
    assert clicked.args == [k]

    scatter, pattern = show(PatternScatter(), 600, 500), bearing_pattern(results)
    FILLERS[PatternScatter](scatter, results)
    dots = results.clustering.scatter[results.clustering.labels == pattern]
    furthest = QPointF(*dots[np.abs(dots).sum(axis=1).argmax()])
    with qtbot.waitSignal(scatter.pattern_selected) as clicked:
        click(scatter, scatter.box.mapViewToScene(furthest).toPoint())
    assert clicked.args == [pattern]


def test_a_mode_has_its_own_colour_in_the_legend(results, show):
    chart = show(RocChart())
    FILLERS[RocChart](chart, results)
    colours = {ink.name.split(":")[0]: ink.colour for ink in chart.legend.inks}
    assert colours["Leak"] == mode_colour("Leak", MODES)


def test_markup_in_an_axis_title_stays_text(show):
    chart = show(Chart())
    chart.begin(MARKUP_TAG)
    assert chart.axes["bottom"].label.toPlainText().strip() == MARKUP_TAG


@pytest.mark.parametrize("peak", [0.9, 1.5])
def test_a_sparkline_turns_red_only_past_the_alarm_level(peak):
    scores = np.full(5000, 0.2)
    scores[1234], scores[3000:3500] = peak, np.nan
    image = QImage(120, 30, QImage.Format.Format_RGBA8888)
    image.fill(LIGHT.surface)
    with QPainter(image) as painter:
        paint_sparkline(painter, QRect(0, 0, 120, 30), scores)
    drawn = np.array(image.constBits(), int).reshape(30, 120, 4)
    assert (drawn[..., 0] - drawn[..., 1] > 60).any() == (peak > 1)
    assert (drawn[..., :3].max(axis=2) < 180).any(axis=0).sum() in range(90, 110)


def test_a_patterns_profile_names_its_tags_by_what_they_measure(results, show):
    table = {**results.tag_table, "Temp": Tag(name="Temp", quantity="winding_temperature")}
    chart = show(TagProfile())
    chart.show_pattern(results.clustering, bearing_pattern(results), table)
    assert "winding temperature (Temp)" in dict(chart.axes["left"]._tickLevels[0]).values()
