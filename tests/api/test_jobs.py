import ast
import inspect
import re
import shutil
from datetime import timedelta

import numpy as np
import pytest

from pumpdiag import api
from pumpdiag.api import Step
from pumpdiag.system.bundled import MANUAL
from tests.small_plant import contents, read, write


def spans(alarms):
    return [(alarm.start, alarm.end, alarm.mode) for alarm in alarms]


@pytest.mark.parametrize("overlap", [0, 30])
def test_pieces_give_what_the_whole_gives(learned_project, small_plant, tmp_path, overlap):
    whole = shutil.copytree(learned_project, tmp_path / "whole")
    api.diagnose(whole, sensors=small_plant / "future.csv")
    future = read(small_plant / "future.csv")
    for first in range(0, len(future), 613):
        piece = future[max(0, first - overlap) : first + 613]
        api.diagnose(learned_project, sensors=write(piece, tmp_path / f"{first}.csv"))
    at_once, in_pieces = api.load_pump(whole), api.load_pump(learned_project)
    assert at_once.diagnosis.alarms
    assert spans(in_pieces.diagnosis.alarms) == spans(at_once.diagnosis.alarms)
    np.testing.assert_array_equal(in_pieces.health.states, at_once.health.states)


def test_old_alarms_follow_a_log_added_with_readings(learned_project, small_plant, tmp_path):
    before = api.load_pump(learned_project)
    alarm = max(before.diagnosis.alarms, key=lambda alarm: alarm.end - alarm.start)
    start = alarm.start - timedelta(hours=8)
    log = tmp_path / "late entry.csv"
    log.write_text(f"Start,End,Failure mode\n{start},{start + timedelta(hours=1)},Coupling\n")
    files = [api.FileToAdd(small_plant / "future.csv"), api.FileToAdd(log, "failures")]
    api.add_files(learned_project, files)
    carried_on = api.load_pump(learned_project).diagnosis
    for saved in (learned_project / "cache").glob("results-*"):
        saved.unlink()
    afresh = api.load_pump(learned_project).diagnosis
    was = before.diagnosis.timeline["state"][: alarm.end]
    assert not afresh.timeline["state"][: alarm.end].equals(was)
    assert spans(carried_on.alarms) == spans(afresh.alarms)
    assert carried_on.timeline["state"].equals(afresh.timeline["state"])
    assert carried_on.windows.is_same_as(afresh.windows)


def test_a_new_week_needs_neither_old_files_nor_retraining(learned_project, small_plant, tmp_path):
    future = read(small_plant / "future.csv")
    api.diagnose(learned_project, sensors=write(future[:2000], tmp_path / "a.csv"))
    before = api.load_pump(learned_project)
    (learned_project / "parts" / before.sensor_files[0].blocks[0]).unlink()
    api.diagnose(learned_project, sensors=write(future[1976:2168], tmp_path / "b.csv"))
    after = api.load_pump(learned_project)
    assert after.diagnosis.period.end == before.diagnosis.period.end + timedelta(days=7)
    assert after.learned.trained_at == before.learned.trained_at
    assert after.next_step is None


def test_importing_twice_changes_nothing(learned_project, small_plant):
    first = api.diagnose(learned_project, sensors=small_plant / "future.csv")
    before = contents(learned_project)
    again = api.diagnose(learned_project, sensors=small_plant / "future.csv")
    assert contents(learned_project) == before
    assert again.alarms == first.alarms == api.diagnose(learned_project).alarms


def test_bad_input_leaves_the_project_as_it_was(learned_project, small_plant, tmp_path):
    before = contents(learned_project)
    (empty := tmp_path / "empty.csv").touch()
    with pytest.raises(api.InputError, match=r"empty\.csv"):
        api.learn(learned_project, sensors=[small_plant / "future.csv", empty])
    with pytest.raises(api.InputError, match="nothing"):
        api.learn(learned_project, settings={"running_tag": "nothing"})
    assert contents(learned_project) == before


def test_a_renamed_tag_is_reported_and_can_be_mended(learned_project, small_plant, tmp_path):
    week = read(small_plant / "future.csv")[:400].rename(columns={"TT-201": "TI-9"})
    api.diagnose(learned_project, sensors=write(week, tmp_path / "week.csv"))
    assert any("TT-201" in f.text for f in api.load_pump(learned_project).findings)
    api.diagnose(learned_project, settings={"tag.TI-9": "TT-201"})
    assert api.load_pump(learned_project).findings == ()


def test_another_pumps_export_is_refused(learned_project, small_plant, tmp_path):
    week = read(small_plant / "future.csv")[:100].set_index("Timestamp").add_prefix("X")
    with pytest.raises(api.InputError, match="none of the tags"):
        api.diagnose(learned_project, sensors=write(week.reset_index(), tmp_path / "x.csv"))


@pytest.mark.parametrize(
    ("change", "stale"),
    [
        ({"window": "12h"}, Step.PREPROCESS),
        ({"patterns": "12"}, Step.CLUSTER),
        ({"classifier": "Logistic_Regression"}, Step.TRAIN),
        ({"unlogged_stops": "broken"}, None),
        ({"window": "auto"}, None),
    ],
)
def test_a_setting_makes_only_later_steps_stale(learned_project, change, stale):
    api.set_settings(learned_project, None, change)
    assert api.load_pump(learned_project).next_step == stale


def test_a_veto_changes_the_model_and_the_earlier_one_comes_back(learned_project):
    before = api.load_pump(learned_project)
    mode = before.diagnosis.alarms[0].mode
    picked = [p.pattern for p in before.review.patterns if p.assigned]
    vetoes = [api.PatternDecision(pattern=pattern, action="veto") for pattern in picked]
    api.set_decisions(learned_project, None, vetoes)
    api.run_steps(learned_project)
    vetoed = api.load_pump(learned_project)
    assert mode not in {alarm.mode for alarm in vetoed.diagnosis.alarms}
    assert vetoed.earlier.track_record == before.learned.training.track_record

    api.restore_model(learned_project)
    restored = api.load_pump(learned_project)
    assert restored.diagnosis.alarms == before.diagnosis.alarms
    assert (restored.decisions, restored.next_step) == ((), None)


def test_a_note_leaves_the_model_current_and_an_exclusion_does_not(learned_project):
    pump = api.load_pump(learned_project)
    for kind, stale in (("note", None), ("excluded", Step.PREPROCESS)):
        mark = api.Mark(start=pump.period.start, end=pump.period.start + timedelta(9), kind=kind)
        api.set_history(learned_project, None, pump.history.replace(marks=(mark,)))
        assert api.load_pump(learned_project).next_step == stale


def test_a_fleet_on_workers_matches_a_pump_alone(small_plant, tmp_path):
    history = small_plant / "history.csv"
    kinds = (("sensors", history), ("failures", small_plant / "failures.csv"))
    files = [api.FileToAdd(path, kind, f"P-{n}") for n in range(6) for kind, path in kinds]
    api.add_files(tmp_path / "fleet", files)
    api.learn(tmp_path / "fleet", settings={"sister_group": "alone"})
    api.learn(tmp_path / "one", sensors=history, failures=small_plant / "failures.csv")
    alone = spans(api.load_pump(tmp_path / "one").diagnosis.alarms)
    assert [spans(p.diagnosis.alarms) for p in api.load_fleet(tmp_path / "fleet")] == [alone] * 6


def test_the_report_may_not_overwrite_an_input(tmp_path):
    (export := tmp_path / "export.xlsx").write_bytes(b"precious")
    with pytest.raises(api.InputError, match="being read"):
        api.learn(tmp_path / "p", sensors=export, report=export)
    assert export.read_bytes() == b"precious"


def test_the_manuals_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page = (MANUAL / "python-api.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    assert (tmp_path / "fleet.xlsx").exists()
    assert capsys.readouterr().out


def test_every_name_that_the_api_lists_exists():
    assert all(getattr(api, name) for name in dir(api))
    (for_type_checkers,) = (n for n in ast.parse(inspect.getsource(api)).body if type(n) is ast.If)
    assert dir(api) == sorted(each.name for line in for_type_checkers.body for each in line.names)


def test_naming_a_pattern_needs_no_retraining(learned_project):
    api.set_decisions(learned_project, None, [api.PatternDecision(pattern=1, name="Hot seal")])
    pump = api.load_pump(learned_project)
    assert pump.learned.review.patterns[0].decision.name == "Hot seal"
    assert (pump.next_step, pump.earlier) == (None, None)
