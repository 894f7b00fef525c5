from datetime import datetime, timedelta

import pytest
from PySide6.QtCore import QLocale, Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QApplication, QPushButton

from pumpdiag.domain.findings import Finding
from pumpdiag.gui.theme import DARK, LIGHT
from pumpdiag.gui.widgets.labels import PlainLabel, plain_tooltip
from pumpdiag.gui.widgets.message import MessageBar
from pumpdiag.gui.widgets.table import TableView
from pumpdiag.presentation.shades import luminance
from pumpdiag.presentation.table import Column, Table

TAGS = Table.of(
    "Tags",
    (Column("Tag"), Column("Flow", "number", "m³/h"), Column("Missing", "percent")),
    [("b", 1200.5, 0.25), ("=1+1", None, 0), ("A\t<b>x</b>", -9.0, 1)],
    keys="bea",
)


@pytest.fixture
def table(qtbot):
    view = TableView()
    qtbot.addWidget(view)
    view.set_table(TAGS)
    return view


def test_numbers_sort_by_value_with_empty_cells_last(table):
    table.view.sortByColumn(1, Qt.SortOrder.AscendingOrder)
    assert table.model.order == [2, 0, 1]
    table.view.sortByColumn(1, Qt.SortOrder.DescendingOrder)
    assert table.model.order == [0, 2, 1]


def test_a_column_of_mixed_figures_sorts(table):
    cells = [("Good",), (datetime(2024, 1, 1),), (3,), (timedelta(1),), (0.5,)]
    table.set_table(Table.of("Figures", [Column("Value", "number")], cells))
    table.view.sortByColumn(0, Qt.SortOrder.AscendingOrder)
    assert table.model.order[:2] == [4, 2]


def test_the_selection_follows_its_row_through_sorting_and_new_results(table, qtbot):
    with qtbot.waitSignal(table.row_selected) as selected:
        table.select_key("a")
    assert selected.args == [2]
    with qtbot.assertNotEmitted(table.row_selected):
        table.view.sortByColumn(1, Qt.SortOrder.AscendingOrder)
        table.set_table(Table.of("Tags", TAGS.columns, TAGS.rows[1:], keys="ea"))
    assert (table.selected_key, table.view.currentIndex().row()) == ("a", 0)


def test_the_filter_keeps_rows_with_every_word(table):
    table.filter.setText("B 25")
    assert table.model.order == [0]


def test_a_copy_pastes_into_excel_as_numbers_and_text(table):
    before = QLocale()
    QLocale.setDefault(QLocale("de_DE"))
    table.copy()
    QLocale.setDefault(before)
    assert QApplication.clipboard().text().splitlines() == [
        "Tag\tFlow (m³/h)\tMissing",
        "b\t1200,5\t25%",
        "'=1+1\t\t0%",
        '"A\t<b>x</b>"\t-9\t100%',
    ]


def test_users_text_is_never_markup():
    tooltip = QTextDocument()
    tooltip.setHtml(plain_tooltip("<img src=x> & <b>"))
    assert tooltip.toPlainText() == "<img src=x> & <b>"
    assert PlainLabel("<b>").textFormat() == Qt.TextFormat.PlainText


def test_findings_lead_with_the_warning_and_unfold(qtbot):
    bar = MessageBar()
    qtbot.addWidget(bar)
    note, warning = Finding(code="a", text="Note"), Finding(code="b", text="Gap", level="warning")
    bar.show_findings([note, warning, note])
    assert (bar.text, bar.level) == ("Gap", "warning")
    bar.findChild(QPushButton).click()
    assert bar.text == "• Gap\n• Note"
    bar.show_findings([])
    assert bar.isHidden()


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_text_has_the_contrast_that_wcag_asks_for(theme):
    inks = (theme.text, theme.muted, theme.accent, theme.good, theme.warning, theme.danger)
    pairs = [(ink, ground) for ink in inks for ground in (theme.window, theme.surface)]
    for pair in [*pairs, (theme.on_accent, theme.accent), (theme.text, theme.selection)]:
        dark, light = sorted(map(luminance, pair))
        assert (light + 0.05) / (dark + 0.05) >= 4.5, pair
