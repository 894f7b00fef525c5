"""A project with more pumps than are loaded whole: briefs, and jobs that are cut short."""

import shutil
from contextlib import nullcontext
from datetime import datetime, timedelta

import pandas as pd
import psutil
import pytest

from pumpdiag import api
from pumpdiag.analysis.methods import default
from pumpdiag.cli import commands, main, printing
from pumpdiag.domain.records.limits import Limits
from pumpdiag.presentation.assessment import pump_assessment
from pumpdiag.project.folder import Project, open_project
from pumpdiag.project.schema import Manifest, PumpRecord
from pumpdiag.workflows import briefs, exports, loading
from pumpdiag.workflows.worker_pool import WorkerPool
from tests.benchmarks.station import write_station
from tests.benchmarks.work_orders import work_orders


@pytest.fixture(autouse=True)
def six_are_many(monkeypatch):
    monkeypatch.setattr(briefs, "FEW_PUMPS", 2)
    monkeypatch.setattr("loky.cpu_count", lambda: 1)


@pytest.fixture(scope="module")
def station(tmp_path_factory):
    write_station(folder := tmp_path_factory.mktemp("station"), 1, 240, 10, "6h")
    return folder


def files_of(station):
    names = {"sensors": "history", "failures": "failures", "tags": "tags", "datasheets": "pumps"}
    return {kind: station / f"{name}.csv" for kind, name in names.items()}


@pytest.fixture(scope="module")
def learned(station):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("loky.cpu_count", lambda: 1)
        api.learn(station / "project", **files_of(station))
    return station / "project"


@pytest.fixture
def project(learned, tmp_path):
    return shutil.copytree(learned, tmp_path / "project")


@pytest.fixture
def loads(monkeypatch):
    """The pumps whose full results were loaded for a brief."""
    loaded, real = [], briefs.results_of
    monkeypatch.setattr(briefs, "results_of", lambda *a: loaded.append(a[1].name) or real(*a))
    return loaded


def set_clock(monkeypatch, time):
    class Clock(datetime):
        @classmethod
        def now(cls, tz=None):
            return time

    for module in (briefs, pump_assessment):
        monkeypatch.setattr(module, "datetime", Clock)


def checked_briefs(project):
    """Each must say what the full results do."""
    summary = api.open_project(project)
    found = list(api.each_brief(project, summary.pumps))
    for brief, results in zip(found, api.each_pump(project, summary.pumps), strict=True):
        assert repr(brief.assessment) == repr(api.assess(results, summary))
        assert brief.alarms == results.alarms
    return {brief.assessment.pump: brief.assessment for brief in found}


def test_a_brief_ages_as_the_full_results_do(project, monkeypatch, loads):
    end, stale = api.load_pump(project, "P-301").period.end, {}
    for days in (0.1, 0.12, 6.9, 7.5, 20, 21, 900, 1):
        set_clock(monkeypatch, end + timedelta(days=days))
        loads.clear()
        stale[days] = checked_briefs(project)["P-301"].stale
        assert days not in (0.12, 21) or not loads
    assert [days for days in stale if not stale[days]] == [0.1, 0.12, 6.9, 1]


def test_a_brief_follows_edits_imports_and_damage(project, station, monkeypatch, loads):
    end = api.load_pump(project, "P-301").period.end
    set_clock(monkeypatch, end + timedelta(days=1))
    assert "Its spare" not in checked_briefs(project)["P-101B"].sentence

    table = api.load_pump(project, "P-101A").tag_table.values()
    tag = next(tag.name for tag in table if tag.quantity == "vibration")
    api.set_limits(project, "P-101A", {tag: Limits(alert=0.3, trip=0.4)})
    loads.clear()
    assert checked_briefs(project)["P-101A"].condition == "Alarm"
    assert "P-301" not in loads

    set_clock(monkeypatch, end + timedelta(days=11))
    api.diagnose(project, sensors=station / "future.csv")
    loads.clear()
    found = checked_briefs(project)
    assert "Its spare" in found["P-101B"].sentence and not found["P-301"].stale and not loads

    (project / "parts" / open_project(project).pump("P-301").blocks[0]).unlink()
    assert any("missing" in text for text in checked_briefs(project)["P-301"].problems)


@pytest.mark.parametrize("as_json", [False, True])
def test_status_and_the_ranking_are_the_same_without_briefs(project, monkeypatch, capsys, as_json):
    names = api.open_project(project).pumps
    set_clock(monkeypatch, datetime(2025, 1, 1))
    checked_briefs(project)
    with monkeypatch.context() as patch:
        patch.delattr(loading, "current_results")
        printing.show_pumps(project, None, None, as_json=as_json)
    kept = capsys.readouterr()
    outlines = [results for results, *_ in api.each_outline(project, names)]
    assert not any(results.learned for results in outlines)
    monkeypatch.setattr(briefs, "FEW_PUMPS", 100)
    printing.show_pumps(project, None, None, as_json=as_json)
    assert capsys.readouterr() == kept and "P-401" in kept.out
    whole = api.load_fleet(project)
    assert repr(api.fleet_reliability(outlines)) == repr(api.fleet_reliability(whole))
    assert repr([p.reliability for p in outlines]) == repr([p.reliability for p in whole])


def test_the_pumps_before_an_import_are_saved_whole_without_doubling_the_file(project, station):
    before, size = open_project(project).manifest.pumps, (project / "project.json").stat().st_size
    api.diagnose(project, sensors=station / "future.csv")
    assert (project / "project.json").stat().st_size < 1.4 * size
    api.set_settings(project, "P-301", {"window": "12h"})
    kept = open_project(project).manifest.last_import.pumps
    assert kept == tuple(pump.replace(rows={}) for pump in before)


def test_a_model_keeps_the_tag_table_that_it_learned_from(project):
    pump = open_project(project).pump("P-301")
    assert pump.model.data.tag_table == pump.tag_table
    assert b'"tag_table"' not in (project / "project.json").read_bytes()
    api.set_tags(project, [pump.tag_table[pump.tags[0]].replace(role="ignored")])
    now = open_project(project).pump("P-301")
    assert now.model.data.tag_table == pump.tag_table != now.tag_table


def test_a_log_is_saved_once_until_its_history_is_edited(tmp_path):
    work_orders(orders=60, pumps=3).to_csv(tmp_path / "orders.csv", index=False)
    api.rank_pumps(project := tmp_path / "p", failures=tmp_path / "orders.csv")
    pump = open_project(project).manifest.pumps[0]
    first, *others = pump.history.failures
    assert (project / "project.json").read_text().count(first.order) == 1
    assert pump.logs[0].failures == (first, *others) and pump.logs[0].jobs == pump.history.jobs
    api.set_history(project, pump.name, pump.history.replace(failures=others))
    assert open_project(project).pump(pump.name).logs == pump.logs


def test_a_new_week_loads_a_pump_again_only_for_its_spares_alarm(project, station, loads):
    api.diagnose(project, sensors=station / "future.csv")
    again = {name for name in loads if loads.count(name) > 1}
    fleet = api.load_fleet(project)
    assert any(pump.partner for pump in fleet)
    assert again <= {pump.name for pump in fleet if pump.spare_alarm}


@pytest.mark.parametrize("pumps", [6, 1])
def test_workers_started_ahead_of_an_export_change_no_result(
    project, station, tmp_path, monkeypatch, pumps
):
    tags = [tag for pump in open_project(project).manifest.pumps[:pumps] for tag in pump.tags]
    week = pd.read_csv(station / "future.csv", index_col=0)
    week[[tag for tag in week if tag in tags]].to_csv(export := tmp_path / "week.csv")
    alone = api.diagnose(shutil.copytree(project, tmp_path / "alone"), sensors=export)
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    ahead = api.diagnose(project, sensors=export)
    assert (len(ahead.pumps) >= 6) == (pumps == 6)
    assert (ahead.alarms, ahead.periods) == (alone.alarms, alone.periods)
    assert not any("LokyProcess" in str(each.cmdline()) for each in psutil.Process().children())


def renamed_or_refused(project, name, progress):
    if name.endswith("3"):
        raise api.InputError(f"{name} is refused.", "")
    seen = tuple(f"after {pump.name}" for pump in project.manifest.pumps if pump.aliases)
    project.put(pump := project.pump(name).replace(aliases=(f"{name} done", *seen)))
    return pump


def test_pumps_sent_to_a_worker_together_do_not_affect_each_other(tmp_path, monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    names = [f"P-{number}" for number in range(30)]
    project = Project(tmp_path, Manifest(name="", pumps=[PumpRecord(name=name) for name in names]))
    with WorkerPool(len(names)) as pool:
        errors = pool.attempt(renamed_or_refused, project, names, lambda *at: None)
    assert errors.keys() == {"P-3", "P-13", "P-23"}
    expected = [() if name in errors else (f"{name} done",) for name in names]
    assert [pump.aliases for pump in project.manifest.pumps] == expected


def test_a_cancelled_job_keeps_the_pumps_that_had_finished(station, tmp_path):
    def cancel(fraction, doing):
        if doing == "P-101B: diagnosing":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        api.learn(tmp_path / "p", **files_of(station), progress=cancel)
    first, *others = api.load_fleet(tmp_path / "p")
    assert first.learned and first.next_step is None
    assert all(pump.next_step == api.Step.CLUSTER for pump in others)
    model = open_project(tmp_path / "p").pump(first.name).model
    api.run_steps(tmp_path / "p", "P-101B")
    assert open_project(tmp_path / "p").pump(first.name).model == model
    assert api.load_pump(tmp_path / "p", "P-101B").learned


def test_a_new_method_is_learned_with_progress_and_survives_cancel(project, monkeypatch, loads):
    assert api.is_up_to_date(project)
    monkeypatch.setattr(default, "VERSION", default.VERSION + 1)

    def cancel(fraction, doing):
        if doing.endswith("P-301: diagnosing"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        api.update_results(project, progress=cancel)
    done, told = list(loads), []
    assert done and not api.is_up_to_date(project)
    monkeypatch.setattr(commands, "progress_bar", lambda: nullcontext(lambda *a: told.append(a)))
    assert main(["status", str(project)]) == 0
    assert sorted(loads) == sorted(api.open_project(project).pumps) and api.is_up_to_date(project)
    assert told == sorted(told, key=lambda each: each[0]) and "P-301" in told[0][1]
    assert not any(name in doing for name in done for _, doing in told)


def test_a_wide_export_reads_the_same_from_narrow_blocks(project, station, tmp_path, monkeypatch):
    monkeypatch.setattr(exports, "_TAGS_PER_BLOCK", 20)
    files = [api.FileToAdd(path, kind) for kind, path in files_of(station).items()]
    api.add_files(tmp_path / "narrow", files)
    opened = open_project(tmp_path / "narrow")
    assert len(opened.pump("P-401").blocks) < len(opened.manifest.exports[0].blocks)
    narrow, wide = (api.load_readings(each, "P-401") for each in (opened.folder, project))
    pd.testing.assert_frame_equal(
        pd.DataFrame(narrow.values, narrow.times),
        pd.DataFrame(wide.values, wide.times),
        check_like=True,
    )


def test_untrained_pumps_of_one_export_each_keep_their_limit_check(station, tmp_path):
    api.add_files(tmp_path / "p", [api.FileToAdd(p, kind) for kind, p in files_of(station).items()])
    assert all(pump.limit_check for pump in api.load_fleet(tmp_path / "p"))
    assert len(list((tmp_path / "p").glob("cache/limits-*"))) == 6
