"""A project that release 0.1.0 saved, from simulated data. Never regenerate or edit it.

`expected.json` is what that release showed for it, and then for its next export.
"""

import json
import pickle
import shutil
import sys
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest

from pumpdiag import api
from pumpdiag.analysis.steps import learn
from pumpdiag.cli import main
from pumpdiag.project import computed
from pumpdiag.project.schema import FORMAT_VERSION
from pumpdiag.workflows import worker_pool
from tests.small_plant import contents, pumpdiag, read_only

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-1"
EXPECTED = json.loads((FIXTURE / "expected.json").read_text(encoding="utf-8"))
SAVED = json.loads((FIXTURE / "project" / "project.json").read_bytes())["pumps"][0]


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(FIXTURE / "project", tmp_path / "project")


def printed(capsys, *arguments):
    assert main([*map(str, arguments), "--json"]) == 0
    shown = json.loads(capsys.readouterr().out)
    shown["pumps"].sort(key=lambda pump: pump["name"])
    return shown


def assert_whole(project):
    summary, pump = api.open_project(project), api.load_pump(project, "펌프 1")
    assert (summary.site, summary.logo[1:4]) == ("Usine d'été", b"PNG")
    assert "Call the seal shop" in summary.checks
    assert len(api.load_readings(project, "펌프 1").times) == EXPECTED["rows"]
    assert pump.history == api.History(**SAVED["history"])
    assert pump.settings == api.Settings(**SAVED["settings"])
    assert {(d.action, d.name) for d in pump.decisions} == {("veto", "Change of duty")}
    assert any(pattern.decision for pattern in pump.learned.review.patterns)
    assert pump.limits["VT-101"].trip == 7.1
    assert pump.study.ranking and pump.earlier.settings.classifier == "neural_network"
    assert pump.learned.prepared.period == pump.sensor_files[0].period
    assert "model_relearned" in {finding.code for finding in pump.findings}
    assert pump.next_step is None
    assert_past_alarms_kept(project)


def assert_past_alarms_kept(project):
    for old in EXPECTED["saved"]["alarms"]:
        start, end = map(datetime.fromisoformat, (old["start"], old["end"]))
        alarms = api.load_pump(project, old["pump"]).diagnosis.alarms
        assert any(alarm.overlaps(start, end) for alarm in alarms)


def test_it_opens_whole_before_and_after_it_is_saved_anew(project):
    before = contents(project)
    assert_whole(project)
    assert contents(project).items() >= before.items()
    api.add_pump(project, "P-3")
    assert json.loads((project / "project.json").read_bytes())["version"] == FORMAT_VERSION
    assert not list(project.glob("parts/*.zip"))
    assert_whole(project)


def test_its_past_alarms_outlive_a_model_that_would_not_raise_them(project):
    every = api.load_pump(project, "펌프 1").review.patterns
    vetoes = [api.PatternDecision(pattern=each.pattern, action="veto") for each in every]
    api.set_decisions(project, "펌프 1", vetoes)
    api.run_steps(project)
    assert_past_alarms_kept(project)


def test_it_opens_with_all_its_old_results_damaged(project):
    for part in project.glob("parts/*.zip"):
        part.write_bytes(b"")
    pump = api.load_pump(project, "펌프 1")
    assert pump.diagnosis.alarms
    assert [decision.name for decision in pump.decisions] == ["Change of duty"]


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux capabilities")
def test_a_read_only_copy_is_relearned_in_memory(project):
    before, limited = contents(project), read_only(project)
    run = pumpdiag("diagnose", project, "--json", **limited)
    assert run.returncode == 0 and json.loads(run.stdout)["alarms"]
    assert "learned again" in run.stdout
    assert contents(project) == before


def test_relearning_in_a_folder_that_refuses_files_has_progress_and_is_done_once(
    project, monkeypatch
):
    for name in ("cache", "models"):  # A file in a folder's place refuses even an administrator.
        (project / name).touch()
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    monkeypatch.setattr(worker_pool, "_FEWEST_PUMPS_PER_WORKER", 1)
    told = []
    unsaved = api.update_results(project, progress=lambda _, doing: told.append(doing))
    assert all(any(pump in doing for doing in told) for pump in api.open_project(project).pumps)
    assert api.is_up_to_date(project)

    computed.UNSAVED.clear()  # As in the window, whose worker did that.
    assert not api.is_up_to_date(project)
    api.adopt_results(pickle.loads(pickle.dumps(unsaved)))
    monkeypatch.setattr(learn, "train", None)
    assert all(pump.diagnosis for pump in api.load_fleet(project))


def test_new_data_is_diagnosed_with_no_other_step(project, capsys):
    shown = printed(capsys, "diagnose", project, "--sensors", FIXTURE / "next.csv")
    named = {(alarm["pump"], alarm["mode"]) for alarm in shown["alarms"]}
    assert named & {(alarm["pump"], alarm["mode"]) for alarm in EXPECTED["next"]["alarms"]}


def test_it_restores_reports_and_retrains(project, tmp_path):
    api.restore_model(project, "펌프 1")
    assert api.load_pump(project, "펌프 1").learned.settings.classifier == "neural_network"
    api.learn(project, report=tmp_path / "r.xlsx")
    assert "Bad actors" in openpyxl.load_workbook(tmp_path / "r.xlsx").sheetnames
