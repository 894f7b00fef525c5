from datetime import datetime
from itertools import groupby

from pumpdiag import api
from tests.benchmarks.speed.inputs import write_site
from tests.benchmarks.work_orders import work_orders
from tests.gui.shell.screens import open_dialog, rest
from tests.gui.shell.user import click, click_row, drop, enter
from tests.small_plant import write


def test_dropped_work_orders_are_ranked_priced_and_counted_over_a_chosen_period(window, tmp_path):
    drop(window, write(work_orders(orders=600, pumps=30), tmp_path / "orders.csv"))
    click(window, "Create")
    click(window, "Read it this way", open_dialog(window))
    click(window, "Import", open_dialog(window))
    folder, view = window.project.workspace.folder, window.project.page.view
    worst = api.rank_pumps(folder).reliability.ranking[0]
    assert view.isVisible() and view.table.table.keys[0] == worst.pump
    assert window.project.tree.topLevelItemCount() == 2

    click_row(window, view.table, worst.pump)
    assert f"{worst.trend.shape:.2f}" in view.verdict.text()

    enter(window, view.price, "100")
    view.own_period.setChecked(True)
    enter(window, view.start, "1 Jan 2022")
    expected = api.rank_pumps(folder, start=datetime(2022, 1, 1)).reliability
    assert expected.downtime_price == 100
    assert view.table.table.column("Cost") == [each.figures.cost for each in expected.ranking]


def test_the_work_list_leads_to_the_alarm(window, open_sample):
    workspace = open_sample("small-fleet")
    page = window.project.page
    page.tabs.setCurrentIndex(1)
    first = page.view.table.selected_key
    assert workspace.assessments[first.pumps[0]].condition == "Alarm"
    click(window, "Open its alarms")
    assert (window.project.pump, window.project.page.current) == (first.pumps[0], "alarms")


def test_a_tab_that_was_hidden_during_a_change_shows_it(window, open_sample):
    workspace = open_sample("small-fleet")
    page = window.project.page
    page.show_bad_actors()
    page.tabs.setCurrentIndex(0)
    api.set_downtime_price(workspace.folder, 100)
    workspace.reload()
    rest(window)
    page.show_bad_actors()
    ranking = api.rank_pumps(workspace.folder).reliability.ranking
    assert page.view.table.table.column("Cost") == [each.figures.cost for each in ranking]


def test_a_large_fleet_is_searched_grouped_and_loaded_when_looked_at(window, tmp_path):
    write_site(tmp_path, seed=1, pumps=9, days=200, step="6h")
    files = {"sensors": "history", "tags": "tags", "datasheets": "pumps", "failures": "failures"}
    api.learn(tmp_path / "p", **{kind: tmp_path / f"{name}.csv" for kind, name in files.items()})
    for lost in sorted(tmp_path.glob("p/cache/results-*"))[:2]:
        lost.unlink()
    told = []
    window.jobs.progressed.connect(lambda fraction, doing: told.append(doing))
    window.opener.open(tmp_path / "p")
    rest(window)
    assert sum(doing.endswith("diagnosing") for doing in told) == 2
    workspace, tree, page = window.project.workspace, window.project.tree, window.project.page
    assert [pump.name for pump in workspace.fleet() if pump.learned] == [page.selected_pump]

    page.by_service.click()
    services = page.table.table.column("Service")
    assert len(list(groupby(services))) == len(set(services)) == 4
    assert tree.item_of("P-10301").parent().text(0) == "Feed (1)"

    tree.search.setText("booster 201b")
    assert [p for p in workspace.summary.pumps if not tree.item_of(p).isHidden()] == ["P-10201B"]
    assert tree.item_of("P-10301").parent().isHidden()
    tree.search.returnPressed.emit()
    rest(window)
    assert window.project.pump == "P-10201B" and workspace.outline("P-10201B").learned
