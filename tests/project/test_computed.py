"""Models and caches can be lost or spoiled with no loss, and no action needed."""

import json
import shutil
import zipfile

import numpy as np
import pytest

from pumpdiag import api
from pumpdiag.analysis.methods import default


def delete(path):
    path.unlink()


def garble(path):
    content = path.read_bytes()
    path.write_bytes(content[:40] + bytes(byte ^ 0xFF for byte in content[40:80]) + content[80:])


def add_a_field(path):
    with zipfile.ZipFile(path) as archive:
        members, stamp = {name: archive.read(name) for name in archive.namelist()}, archive.comment
    members["value.json"] = json.dumps(json.loads(members["value.json"]) | {"unknown": 1})
    with zipfile.ZipFile(path, "w") as archive:
        archive.comment = stamp
        for name, content in members.items():
            archive.writestr(name, content)


@pytest.fixture(scope="module")
def vetoed_once(learned_once, small_plant, tmp_path_factory):
    project = shutil.copytree(learned_once, tmp_path_factory.mktemp("vetoed") / "project")
    pattern = next(p.pattern for p in api.load_pump(project).review.patterns if p.assigned)
    api.set_decisions(project, None, [api.PatternDecision(pattern=pattern, action="veto")])
    api.run_steps(project)
    api.diagnose(project, sensors=small_plant / "future.csv")
    return project


@pytest.fixture
def vetoed(vetoed_once, tmp_path):
    return shutil.copytree(vetoed_once, tmp_path / "project")


def assert_alike(now, before):
    assert now.diagnosis.alarms == before.diagnosis.alarms
    assert (now.decisions, now.review.patterns) == (before.decisions, before.review.patterns)
    assert (now.next_step, now.earlier) == (None, before.earlier)
    assert now.prepared.period == before.prepared.period
    assert now.learned.trained_at == before.learned.trained_at
    np.testing.assert_array_equal(now.health.states, before.health.states)


@pytest.mark.parametrize("harm", [delete, garble, add_a_field])
def test_caches_come_back_without_a_word(vetoed, harm):
    before, models = api.load_pump(vetoed), {p: p.read_bytes() for p in vetoed.glob("models/*")}
    assert before.decisions[0].action == "veto"
    for path in (vetoed / "cache").iterdir():
        harm(path)
    now = api.load_pump(vetoed)
    assert_alike(now, before)
    assert now.findings == before.findings
    assert {path: path.read_bytes() for path in vetoed.glob("models/*")} == models


def test_a_lost_model_is_learned_again_from_its_own_period(vetoed):
    before = api.load_pump(vetoed)
    shutil.rmtree(vetoed / "models"), shutil.rmtree(vetoed / "cache")
    now = api.load_pump(vetoed)
    assert_alike(now, before)
    assert "model_relearned" in {finding.code for finding in now.findings}


def test_a_new_version_of_the_method_relearns_once(vetoed, monkeypatch):
    before = api.diagnose(vetoed).alarms
    monkeypatch.setattr(default, "VERSION", default.VERSION + 1)
    assert api.diagnose(vetoed).alarms == before
    assert "model_relearned" in {finding.code for finding in api.load_pump(vetoed).findings}
    monkeypatch.setattr(default, "train", None)
    assert api.load_pump(vetoed).diagnosis


def test_a_veto_survives_lost_caches_and_another_clustering(vetoed):
    before = api.load_pump(vetoed)
    shutil.rmtree(vetoed / "cache")
    api.learn(vetoed, settings={"seed": 3})
    now = api.load_pump(vetoed)
    was = before.clustering.starts[before.clustering.labels == before.decisions[0].pattern]
    vetoes = [p.pattern for p in now.review.patterns if p.decision and not p.assigned]
    assert np.isin(was, now.clustering.starts[np.isin(now.clustering.labels, vetoes)]).mean() > 0.5


def test_a_model_outlives_the_removal_of_a_file_that_it_learned_from(vetoed):
    api.remove_file(vetoed, None, "history.csv")
    before = api.load_pump(vetoed)
    shutil.rmtree(vetoed / "cache")
    assert api.load_pump(vetoed).diagnosis.alarms == before.diagnosis.alarms
