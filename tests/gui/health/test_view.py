import pytest
from PySide6.QtWidgets import QPushButton

from pumpdiag.gui.health.view import HealthView
from pumpdiag.gui.theme import LIGHT
from pumpdiag.presentation.colours import mode_colour, state_colour
from tests.gui.plots.pump import PUMP, UNLOGGED_FAILURE, click, day, painted, point_at, type_in


@pytest.fixture
def view(workspace, show, settle):
    view = show(HealthView(workspace, PUMP))
    settle(workspace)
    return view


def test_outages_are_confirmed_and_overruled_either_way(view, workspace, settle):
    page = view.pages["Outages"].page

    def select(at):
        click(page.whole_button)
        click(page.chart, point_at(page.chart, day(at + 0.5), "Outages"))
        return page.table.selected_key.kind

    def press(button):
        click(button)
        settle(workspace)
        return page.table.selected_key.kind, view.results.reliability.overall.failures

    assert select(UNLOGGED_FAILURE) == "detected"
    assert page.form.mode.currentText() == "Bearing"
    assert press(page.form.confirm_button) == ("logged", 7)
    assert select(60) == "logged"
    assert press(page.form.planned_button) == ("stop", 6)
    page.form.mode.setEditText("Leak")
    assert press(page.form.confirm_button) == ("logged", 7)
    assert view.results.history.marks == ()


def test_states_durations_and_reliability_are_drawn(view, workspace):
    leak = mode_colour("Leak", workspace.summary.modes)
    plot = slice(round(view.pages["Outages"].page.chart.area().bottom()))
    for colour in (state_colour("BROKEN"), LIGHT.warning, LIGHT.danger):
        assert painted(view.pages["Outages"].page.chart, colour)[plot].sum() > 50
    assert painted(view.pages["Outages"].page.durations, leak).sum() > 1000
    view.tabs.setCurrentIndex(1)
    panel = view.pages["Reliability"].page.panel
    assert panel.figures.table.column("Failures") == [6, 3, 3]
    assert painted(panel.by_count, leak).sum() > 1000
    assert painted(panel.by_downtime, leak).sum() > 1000
    assert painted(panel.weibull, LIGHT.accent).sum() > 120
    assert "Shape" in panel.fit_text.text() and panel.rule.text()


def test_a_threshold_is_changed_and_the_study_is_run(view, workspace, settle):
    page = view.pages["Outages"].page
    click(page.thresholds_toggle)
    type_in(page.thresholds.fields["context"], "2.5")
    assert "whole number" in page.refusal.text
    type_in(page.thresholds.fields["context"], "4", enter=False)
    type_in(page.thresholds.fields["onset_threshold"], "2,5")
    settle(workspace)
    assert view.results.learned.health_model.context == 4
    assert page.chart.rows[-1].levels[0].value == 2.5

    view.tabs.setCurrentIndex(2)
    click(view.pages["Study"].page.invitation.findChild(QPushButton))
    settle(workspace)
    study = view.pages["Study"].page
    assert set(study.comparison.table.column("State")) == {"Outage"}
    for chart in (study.ranking, study.context):
        assert painted(chart, LIGHT.accent).sum() > 150
    assert painted(study.histogram, state_colour("NORMAL")).sum() > 50
