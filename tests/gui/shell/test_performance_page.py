from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLabel

from pumpdiag import api
from tests.analysis.hydraulic_pump import POWER, SPEED, export, project_of
from tests.gui.shell.screens import open_dialog, rest
from tests.gui.shell.user import click, type_into


def test_the_page_shows_findings_and_costs_only_for_a_pump_with_the_tags(window, tmp_path):
    project = project_of(tmp_path, export(40, share=0.52, loss=0.15))
    export(5)[["Time", SPEED, POWER]].to_csv(tmp_path / "bare.csv", index=False)
    api.add_files(project, [api.FileToAdd(tmp_path / "bare.csv", pump="P-2")])
    window.opener.open(project)
    rest(window)
    page = window.project.show_pump("P-1", "performance")
    rest(window)
    assert "15 % less head" in page.findings.text() and "below its" in page.findings.text()
    assert page.trends.rows[0].title == "Head lost against the curve"

    chart = page.curve
    latest = chart.box.mapViewToScene(QPointF(chart.shown.flows[-1], chart.shown.values[-1]))
    drawn = chart.grab().toImage().pixelColor(latest.toPoint())
    assert abs(drawn.hue() - QColor(chart.shown.periods[-1].colour).hue()) < 15
    assert "9 Feb 2024" in chart.tip_at(latest)

    click(window, "Energy price…")
    dialog = open_dialog(window)
    type_into(dialog.field, "cheap")
    click(window, "Save", dialog)
    assert "not an energy price" in dialog.message.text
    type_into(dialog.field, "0,1 EUR")
    click(window, "Save", dialog)
    assert "560 MWh (56,000 EUR)" in [label.text() for label in page.findChildren(QLabel)]

    window.project.show_pump("P-2")
    rest(window)
    tabs = window.project.page.tabs
    assert window.project.page.current != "performance"
    assert [tabs.tabText(n) for n in range(tabs.count()) if not tabs.isTabVisible(n)] == [
        "Performance"
    ]
