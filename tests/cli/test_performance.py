import io
from datetime import datetime

import pandas as pd
import pytest
from openpyxl import load_workbook

from pumpdiag import api
from pumpdiag.cli import main
from tests.analysis.hydraulic_pump import FLOW, POWER, SPEED, export, project_of, steps
from tests.reports.excel_rules import assert_excel_accepts
from tests.reports.sheets import chart_titled, text_of


@pytest.fixture
def worn(tmp_path):
    loss = steps(90, (40, 0), (80, 0.15))
    return project_of(tmp_path, export(90, share=steps(90, (40, 1), (41, 0.52)), loss=loss))


def test_the_csv_has_a_row_per_running_day_and_no_flow_in_an_unknown_unit(worn, capfd):
    export(3).rename(columns={FLOW: "Flow"}).to_csv(worn.parent / "a.csv", index=False)
    export(3)[["Time", SPEED, POWER]].to_csv(worn.parent / "b.csv", index=False)
    api.add_files(worn, [api.FileToAdd(worn.parent / f"{n}.csv", pump=n) for n in "ab"])
    assert main(["performance", str(worn), "--csv", "-"]) == 0
    rows = pd.read_csv(io.StringIO(capfd.readouterr().out))
    assert list(rows) == ["time", "pump", "flow", "head", "efficiency", "bep_share", "head_loss"]
    assert dict(rows["pump"].value_counts()) == {"P-1": 90, "a": 3}
    assert list(rows.iloc[89, 2:]) == pytest.approx([208, 60.3, 52.3, 52, 15], rel=0.06)
    assert list(rows.iloc[-1, 2:5].isna()) == [True, False, True]
    assert main(["performance", str(worn)]) == 0
    assert "b: Performance needs" in capfd.readouterr().out


@pytest.mark.parametrize("typed", ["0.12 EUR", "EUR 0,12", "120 EUR/MWh"])
def test_the_energy_price_is_kept(worn, capfd, typed):
    assert main(["performance", str(worn), "--set", f"energy_price={typed}"]) == 0
    assert "at 0.12 EUR a kWh" in capfd.readouterr().out
    for wrong in ("energy_price=-1", "energy_price=0", "energy_price=nan", "window=6h"):
        assert main(["performance", str(worn), "--set", wrong]) == 2
    assert api.load_pump(worn).energy_price.per_kwh == 0.12


def test_the_report_shows_the_pump_as_it_stood_at_the_end_of_its_period(worn, tmp_path):
    api.learn(worn, settings={"energy_price": "0.1 EUR"}, report=(path := tmp_path / "r.xlsx"))
    assert_excel_accepts(path)
    sheet = load_workbook(path)["Performance"]
    assert all(said in text_of(sheet) for said in ("15 % less head", "below its preferred", "EUR"))
    assert "below its preferred" in text_of(load_workbook(path)["Summary"])
    names = [series.tx.v for series in chart_titled(sheet, "Operating points").series]
    assert names[-2:] == ["Maker's curve", "Preferred region"]
    api.export_report(worn, path, options=api.ReportOptions(end=datetime(2024, 2, 1)))
    assert "no clear loss of head" in text_of(load_workbook(path)["Performance"])
    assert "preferred" not in text_of(load_workbook(path)["Summary"])


def test_findings_reach_the_summary_and_keep_the_pump_from_being_healthy(tmp_path):
    project = project_of(tmp_path, export(60, share=0.52, loss=0.15))
    api.learn(project)
    at_its_end = api.ReportOptions(end=datetime(2024, 3, 1))
    assessment = api.assess(api.load_pump(project), api.open_project(project), at_its_end)
    said = " ".join([assessment.sentence, *assessment.observations])
    assert "15 % less head" in said and "lately at 52 %" in said
    assert (assessment.condition, assessment.severity) == ("No alarm", "Low")
