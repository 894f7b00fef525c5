import json

import pandas as pd
import pytest
from openpyxl import load_workbook

from pumpdiag import api
from pumpdiag.cli import main
from tests.benchmarks.work_orders import work_orders
from tests.reports.excel_rules import assert_excel_accepts
from tests.reports.sheets import main_table, text_of
from tests.shared_data import shared
from tests.small_plant import contents, pumpdiag, read_only, write

ORDERS = work_orders(orders=600, pumps=30)
FAILED = ORDERS[ORDERS["Work type"] == "Corrective"]


@pytest.fixture
def run(capsys):
    def run(*arguments):
        assert main([str(argument) for argument in arguments]) == 0
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in arguments else out

    return run


@pytest.fixture
def log(tmp_path):
    return write(ORDERS, tmp_path / "orders.csv")


def first_page(path):
    return text_of(load_workbook(path).worksheets[0])


def test_work_orders_alone_rank_every_pump_by_its_cost(run, log, tmp_path):
    found = run("reliability", tmp_path / "p", "--failures", log, "--json")
    costs = FAILED.groupby("Equipment")["Total cost"].sum().sort_values(ascending=False)
    ranking = found["ranking"]
    assert {each["pump"] for each in ranking} == set(ORDERS["Equipment"])
    assert [each["pump"] for each in ranking if each["cost"]] == list(costs.index)
    assert [each["cost"] for each in ranking if each["cost"]] == pytest.approx(list(costs))
    worst = FAILED[FAILED["Equipment"] == costs.index[0]]
    assert ranking[0]["failures"] == len(worst)
    spans = zip(worst["Start"], worst["End"], strict=True)
    down = {minute for span in spans for minute in pd.date_range(*span, freq="min")[1:]}
    assert ranking[0]["downtime"] == 60 * len(down)
    assert found["period"]["start"] == ORDERS["Start"].min().isoformat()
    assert 100 < found["fleet"]["weibull"]["scale"] / 86_400 < 400
    assert found["basis"] == "calendar"


def test_a_period_holds_for_one_run_and_the_price_of_downtime_is_kept(run, log, tmp_path):
    project = tmp_path / "p"
    plain = run("reliability", project, "--failures", log, "--json")["fleet"]
    year = ("--from", "2020-01-01", "--to", "2020-12-31")
    found = run("reliability", project, *year, "--downtime-price", 100, "--json")
    assert found["fleet"]["failures"] == sum(FAILED["Start"].dt.year == 2020)
    priced = run("reliability", project, "--json")["fleet"]
    assert priced["cost"] == pytest.approx(plain["cost"] + plain["downtime"] / 36)
    assert run("reliability", project, "--downtime-price", 0, "--json")["fleet"] == plain


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--downtime-price", "-1"), "cannot cost"),
        (("--downtime-price", "nan"), "cannot cost"),
        (("--from", "2021-01-01", "--to", "2020-01-01"), "ends before it starts"),
        (("--report", "out.csv"), "Excel workbook"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_project(arguments, cause, log, tmp_path, capsys):
    assert main(["reliability", str(tmp_path / "p"), "--failures", str(log), *arguments]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "p").exists()


def test_logged_pumps_live_beside_one_with_readings(
    run, learned_project, small_plant, log, tmp_path
):
    found = run("reliability", learned_project, "--failures", log, "--json")
    bases = {each["pump"]: each["basis"] for each in found["ranking"]}
    assert len(bases) == 31 and bases.pop("P-101") != "calendar" and found["basis"] == "mixed"
    diagnosed = run("diagnose", learned_project, "--sensors", small_plant / "future.csv", "--json")
    assert [pump["name"] for pump in diagnosed["pumps"]] == ["P-101"]
    assert [pump["name"] for pump in run("learn", learned_project, "--json")["pumps"]] == ["P-101"]
    assert len(run("status", learned_project, "--json")["pumps"]) == 31
    status = run("status", learned_project)
    assert "Cannot tell how P-10" not in status.replace("P-101 ", "") and "and 27 more" in status
    run("report", learned_project, tmp_path / "r.xlsx", "--sections", "all")
    assert_excel_accepts(tmp_path / "r.xlsx")
    assert "30 with a log and no sensors" in first_page(tmp_path / "r.xlsx")
    worst = load_workbook(tmp_path / "r.xlsx")[found["ranking"][0]["pump"]]
    assert "Find the root cause" in text_of(worst)


def test_an_import_of_work_orders_is_undone_with_its_pumps(run, learned_project, log):
    run("reliability", learned_project, "--failures", log)
    run("undo", learned_project)
    assert api.open_project(learned_project).pumps == ("P-101",)


def test_learning_from_a_log_alone_points_to_the_ranking(log, tmp_path, capsys):
    assert main(["learn", str(tmp_path / "p"), "--failures", str(log)]) == 2
    assert "pumpdiag reliability" in capsys.readouterr().err


def test_a_report_says_what_changed_since_the_last_even_if_written_twice(run, tmp_path):
    project, report, last = tmp_path / "p", tmp_path / "r.xlsx", FAILED.iloc[-1]
    earlier = write(ORDERS.drop(last.name), tmp_path / "earlier.csv")
    run("reliability", project, "--failures", earlier, "--report", report)
    assert "first fleet report" in first_page(report)
    run("report", project, report)
    assert "Nothing: no new failure" in first_page(report)

    api.rename_pump(project, last["Equipment"], "Feed")
    project = api.unpack_project(api.pack_project(project, tmp_path / "p.zip"), tmp_path / "moved")
    run("reliability", project, "--failures", write(ORDERS, tmp_path / "later.csv"))
    for _ in range(2):
        run("report", project, report)
        assert f"Feed: 1 more failure on record ({last['Failure mode']})." in first_page(report)


def test_a_read_only_project_is_ranked_and_reported(run, log, tmp_path):
    run("reliability", project := tmp_path / "p", "--failures", log)
    before = contents(project)
    done = pumpdiag("reliability", project, "--report", tmp_path / "r.xlsx", **read_only(project))
    assert (done.returncode, contents(project)) == (0, before)
    assert "Fleet report" in first_page(tmp_path / "r.xlsx")


def test_the_real_chiller_orders_give_a_ranked_report_with_no_sensor_file(run, tmp_path):
    orders, report = shared("data/exports/cmms_chiller_work_orders.csv"), tmp_path / "r.xlsx"
    found = run("reliability", tmp_path / "p", "--failures", orders, "--report", report, "--json")
    assert_excel_accepts(report)
    table = main_table(load_workbook(report)["Bad actors"])
    assert table["Pump"] == [each["pump"] for each in found["ranking"]]
    assert (len(table["Pump"]), table["Pump"][0]) == (11, "CWC04014")
    assert table["Failures"] == sorted(table["Failures"], reverse=True)
