"""Two pumps that swap every ten days. Both stop on day 33, and A fails on day 44."""

import json
from dataclasses import replace
from datetime import timedelta

import pandas as pd
import pytest

from pumpdiag import api
from pumpdiag.domain.records.data_sheet import DataSheet
from pumpdiag.project.folder import editing
from tests.analysis.health.small_pump import as_table, day, logged, pump, rows, states
from tests.small_plant import pumpdiag, write

A_STOPS = [(10, 20), (30, 40), (44, 60), (70, 80)]
B_STOPS = [(0, 10), (20, 30), (33, 34), (40, 44), (60, 70), (80, 90)]


def learned(folder, names, b_stops=B_STOPS):
    a, b = pump(A_STOPS), pump(b_stops, seed=1)
    a.values["vibration"][rows(66, 70)] *= 4
    a.values["bearing"][rows(66, 70)] += 25
    both = pd.concat(
        as_table(each).assign(Pump=name) for each, name in zip((a, b), names, strict=True)
    )
    project = folder / "plant"
    api.add_files(project, [api.FileToAdd(write(both[both["Time"] < day(64)], folder / "a.csv"))])
    api.set_history(project, names[0], logged([(44, 46)]))
    api.learn(project)
    api.diagnose(project, sensors=write(both[both["Time"] >= day(64)], folder / "b.csv"))
    return project


def check_swaps(project, names):
    a, b = (api.load_pump(project, name) for name in names)
    assert (b.partner, a.partner) == tuple(names)
    assert [(o.kind, o.start, o.end) for o in a.health.outages] == [("logged", day(44), day(46))]
    assert [(o.kind, o.start) for o in b.health.outages] == [("stop", day(33))]
    assert a.prepared.check.unlogged_stops == ()
    assert not any(f.code == "unlogged_stops" for f in a.learned.prepared.check.findings)
    assert [stop.start for stop in b.prepared.check.unlogged_stops] == [day(33)]
    assert any(alarm.overlaps(day(69), day(70)) for alarm in a.diagnosis.alarms)
    assert states(a.health, 70, 80) == states(a.health, 46, 60) == {"STOPPED"}
    assert a.health.stop_at(day(75)).reason == "its partner took over"


def test_a_pair_is_recognised_and_its_swaps_are_no_outages(tmp_path):
    project = learned(tmp_path, names := ["P-101A", "P-101B"])
    check_swaps(project, names)
    shown = json.loads(pumpdiag("status", project, "--pump", "P-101B", "--json").stdout)["pumps"][0]
    assert shown["partner"] == "P-101A"
    assert (shown["reliability"]["running_hours"], shown["reliability"]["starts"]) == (45 * 24, 5)
    assert api.load_pump(project, "P-101A").reliability.overall.downtime == timedelta(days=2)


def test_standby_after_a_repair_with_no_logged_end_is_no_downtime(tmp_path):
    project = learned(tmp_path, ["P-1A", "P-1B"])
    for hours in (None, 30):
        failure = api.Failure(mode="Leak", start=day(44), downtime_hours=hours)
        api.set_history(project, "P-1A", api.History(failures=[failure]))
        figures = api.load_pump(project, "P-1A").reliability.overall
        assert figures.downtime == timedelta(hours=hours or 0)
        assert (figures.availability is None) == (figures.mttr is None) == (hours is None)


def test_a_duty_pump_that_stops_with_no_takeover_is_asked_about(tmp_path):
    project = learned(tmp_path, ["P-1A", "P-1B"])
    results, summary = api.load_pump(project, "P-1B"), api.open_project(project)
    alone, relieved = (
        api.assess(results, summary, api.ReportOptions(end=day(d))) for d in (33.5, 25)
    )
    assert (alone.severity, relieved.severity) == ("Low", "None")
    assert "nothing shows that P-1A took over" in alone.sentence


def test_a_pair_is_recognised_whatever_its_names(tmp_path):
    check_swaps(learned(tmp_path, names := ["North", "Old Sulzer"]), names)


@pytest.mark.parametrize("others", [1, 5])
def test_a_pair_is_recognised_among_other_pumps(tmp_path, others):
    stops = {"Pumpe 1": A_STOPS, "Pumpe 2": B_STOPS, "Pumpe 3": [(33, 34)]}
    stops |= {f"Fan {number}": [] for number in range(1, others)}
    table = pd.concat(
        as_table(pump(each, seed=seed)).assign(Pump=name)
        for seed, (name, each) in enumerate(stops.items())
    )
    api.learn(project := tmp_path / "plant", sensors=write(table, tmp_path / "a.csv"))
    partners = [api.load_pump(project, f"Pumpe {number}").partner for number in "123"]
    assert partners == ["Pumpe 2", "Pumpe 1", None]


def test_a_pair_with_unrelated_names_is_recognised_in_a_fleet(tmp_path):
    stops = {"P-17 feed": A_STOPS, "Old Sulzer": B_STOPS}
    stops |= {f"Sump {number}": [(33, 34)] for number in range(5)}
    table = pd.concat(
        as_table(pump(each, seed=seed)).assign(Pump=name)
        for seed, (name, each) in enumerate(stops.items())
    )
    api.learn(project := tmp_path / "plant", sensors=write(table, tmp_path / "a.csv"))
    api.rename_pump(project, "Old Sulzer", "Spare")
    partners = {each.name: each.partner for each in api.load_fleet(project) if each.partner}
    assert partners == {"P-17 feed": "Spare", "Spare": "P-17 feed"}


def test_a_pair_is_declared_on_either_side(tmp_path):
    project = learned(tmp_path, names := ["North", "South"], [(33, 34)])
    north = api.load_pump(project, "North")
    assert north.partner is None
    assert states(north.health, 70, 80) == {"BROKEN", "RECOVERING"}
    with editing(project) as opened:
        opened.put(opened.pump("South").replace(data_sheet=DataSheet(standby_partner="north")))
    north, south = (api.load_pump(project, name) for name in names)
    assert [south.partner, north.partner] == names
    assert states(north.health, 70, 80) == {"STOPPED"}


@pytest.mark.parametrize("b_stops", [A_STOPS, [(33, 34)]], ids=["together", "always"])
def test_pumps_that_do_not_take_turns_are_no_pair(tmp_path, b_stops):
    assert api.load_pump(learned(tmp_path, ["P-1A", "P-1B"], b_stops), "P-1A").partner is None


def test_a_swap_with_an_alarm_standing_is_not_down_and_the_partner_says_so(tmp_path):
    project = learned(tmp_path, names := ["P-101A", "P-101B"])
    api.undo_import(project)
    later = pd.read_csv(tmp_path / "b.csv", parse_dates=["Time"])
    api.diagnose(project, sensors=write(later[later["Time"] < day(73)], tmp_path / "c.csv"))
    summary = replace(api.open_project(project), as_of=day(73))
    a, b = (api.assess(api.load_pump(project, name), summary) for name in names)
    assert a.state == "alarm" and "P-101B took over), and showed" in a.sentence
    assert a.checks and not any("spectr" in check for check in a.checks)
    assert b.state != "alarm" and "Its spare, P-101A, cannot be relied on" in b.sentence
    for end in (None, day(71)):
        failure = api.Failure(mode="Bearing", start=day(70), end=end)
        api.set_history(project, "P-101A", api.History(failures=[failure]))
        said = api.assess(api.load_pump(project, "P-101B"), summary).sentence
        assert ("Its spare" in said) == ("has not run since it failed" in said) == (end is None)
        assert bool(api.repair_checks(project, "P-101A")) == bool(end)


def test_an_unlogged_trip_with_a_takeover_is_put_to_the_engineer(tmp_path):
    a_stops = [(7, 14), (21, 28), (35, 42), (49, 56), (59, 62)]
    b_stops = [(0, 7), (14, 21), (28, 35), (42, 49), (56, 59)]
    both = pd.concat(
        as_table(pump(stops, days=62, seed=seed)).assign(Pump=name)
        for seed, (name, stops) in enumerate({"P-1A": a_stops, "P-1B": b_stops}.items())
    )
    api.learn(project := tmp_path / "plant", sensors=write(both, tmp_path / "a.csv"))
    summary = replace(api.open_project(project), as_of=day(62))
    a, b = api.load_fleet(project)
    assert [[s.start for s in p.prepared.check.unlogged_stops] for p in (a, b)] == [[day(59)], []]
    found = api.assess(a, summary)
    assert (found.state, found.severity) == ("stopped", "Medium")
    assert "P-1B took over), and may have tripped: it had run 3" in found.sentence
    mark = api.Mark(kind="planned_stop", start=day(59), end=day(62))
    api.set_history(project, "P-1A", a.history.replace(marks=[mark]))
    assert api.assess(api.load_pump(project, "P-1A"), summary).severity == "None"
