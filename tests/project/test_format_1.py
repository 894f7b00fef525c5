"""A project that release 0.1.0 saved, from simulated data. Never regenerate or edit it.

`expected.json` is what that release showed for it, and then for its next export.
"""

import json
import shutil
from pathlib import Path

import openpyxl
import pytest

from pumpdiag import api
from pumpdiag.cli import main
from tests.small_plant import contents

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-1"
EXPECTED = json.loads((FIXTURE / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(FIXTURE / "project", tmp_path / "project")


def assert_holds(found, expected, place="top"):
    """Later releases may add keys."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value, f"{place}.{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), place
        for at, pair in enumerate(zip(found, expected, strict=True)):
            assert_holds(*pair, f"{place}[{at}]")
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-3, abs=1e-4), place
    else:
        assert found == expected, place


def printed(capsys, *arguments):
    assert main([*map(str, arguments), "--json"]) == 0
    shown = json.loads(capsys.readouterr().out)
    shown["pumps"].sort(key=lambda pump: pump["name"])
    return shown


def test_it_opens_whole_and_unchanged(project, capsys):
    before = contents(project)
    assert_holds(printed(capsys, "diagnose", project), EXPECTED["saved"])
    assert contents(project) == before

    summary, pump = api.open_project(project), api.load_pump(project, "펌프 1")
    assert (summary.site, summary.logo[1:4]) == ("Usine d'été", b"PNG")
    assert "Call the seal shop" in summary.checks
    assert pump.findings == ()
    assert [(d.action, d.name) for d in pump.decisions] == [("veto", "Change of duty")]
    assert [mark.kind for mark in pump.history.marks] == ["excluded", "planned_stop", "note"]
    assert [verdict.verdict for verdict in pump.history.verdicts] == ["confirmed"]
    assert pump.limits["VT-101"].trip == 7.1
    assert pump.study.ranking and pump.earlier.settings.classifier == "neural_network"
    assert len(api.load_readings(project, "펌프 1").times) == EXPECTED["rows"]


def test_its_saved_models_diagnose_new_data(project, capsys):
    shown = printed(capsys, "diagnose", project, "--sensors", FIXTURE / "next.csv")
    assert shown["alarms"]
    assert_holds(shown, EXPECTED["next"])


def test_it_restores_reports_and_retrains(project, tmp_path):
    api.restore_model(project, "펌프 1")
    assert api.load_pump(project, "펌프 1").learned.settings.classifier == "neural_network"
    api.learn(project, report=tmp_path / "r.xlsx")
    assert "Alarms" in openpyxl.load_workbook(tmp_path / "r.xlsx").sheetnames
