"""Reports of projects that were learned from files."""

import csv
from datetime import timedelta

import pytest
from openpyxl import load_workbook

from pumpdiag import api
from pumpdiag.domain.results.pump import ReportOptions
from tests.reports.excel_rules import assert_excel_accepts
from tests.reports.sheets import main_table, row_of, text_of, words
from tests.small_plant import read, write

SIGNS = "=+-@"


def test_names_that_look_like_formulas_stay_text_from_the_file_to_the_report(small_plant, tmp_path):
    readings, log = read(small_plant / "history.csv"), read(small_plant / "failures.csv")
    tags = [f"{SIGNS[n % 4]}T{n}&<" for n in range(4)]
    readings = readings.iloc[:, :5].set_axis(["time", *tags], axis=1)
    readings.iloc[0] = ["", *["[=mm]"] * len(tags)]
    mode = next(name for name in log if "mode" in name.lower())
    log = log.assign(**{mode: "=" + log[mode], "Note": "@SUM(A1)"})
    files = write(readings, tmp_path / "=1+1.csv"), write(log, tmp_path / "-log.csv")
    project, pumps = tmp_path / "@plant", ["=P&'1'!", "-P,2"]
    for pump in pumps:
        api.learn(project, pump=pump, sensors=files[0], failures=files[1])
    api.set_site(project, "+R&D &P")

    path = api.export_report(
        project, tmp_path / "report.xlsx", None, api.ReportOptions(sections="all")
    )
    assert_excel_accepts(path)
    book = load_workbook(path)
    assert set(main_table(book["Bad actors"])["Pump"]) == set(pumps)
    quality, failures = main_table(book["Data quality"]), main_table(book["Failures"])
    assert (set(quality["Tag"]), set(quality["Unit"])) == (set(tags), {"=mm"})
    assert set(failures["Mode"]) == set(log[mode])
    assert "@SUM(A1)" in failures["Note"][0]
    assert set(main_table(book["Provenance"])["File"]) == {file.name for file in files}
    assert "+R&D &P" in text_of(book["Fleet"])
    assert {words(chart.title).split(",")[0] for chart in book.worksheets[1]._charts} <= set(tags)
    assert words(book.worksheets[1]._charts[0].y_axis.title) == "=mm"

    api.export_readings(project, pumps[0], tmp_path / "readings.csv")
    api.export_states(project, tmp_path / "states.csv")
    with (tmp_path / "readings.csv").open(encoding="utf-8") as file:
        assert set(next(csv.reader(file))[1:]) == {f"'{tag}" for tag in tags}
    assert set(read(tmp_path / "states.csv")["pump"]) == {f"'{pump}" for pump in pumps}


def test_reliability_figures_are_those_of_the_reports_period(learned_once, tmp_path):
    failure = api.load_pump(learned_once).history.failures[1]
    start, end = failure.start - timedelta(days=5), failure.start + timedelta(days=15)
    options = ReportOptions(start=start, end=end, sections=("failures",))
    book = load_workbook(api.export_report(learned_once, tmp_path / "r.xlsx", options=options))
    failures, hours, *_, availability = row_of(book["Reliability"], "All failures")
    down = (failure.end - failure.start) / timedelta(days=1)
    uptime = hours / 24
    assert failures == 1
    assert uptime <= 20 - down + 1 / 24
    assert availability == pytest.approx(uptime / (uptime + down), abs=1e-3)
