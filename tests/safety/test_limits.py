from datetime import timedelta
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pumpdiag import api
from pumpdiag.analysis.limits.breaches import check_limits
from pumpdiag.analysis.limits.joining import joined, outside
from pumpdiag.analysis.limits.standards import limits_in_force
from pumpdiag.domain.inputs.readings import Readings, Sampling
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.data_sheet import DataSheet
from pumpdiag.domain.records.tags import Tag
from tests.safety.pump import CURRENT, DAY, FLOW, HOUR, NOW, VIB, assessed, printed, running, saved

VIBRATION = Tag(name="V", quantity="vibration", unit="mm/s")


def readings_of(values, tag=VIBRATION, minutes=10):
    step = timedelta(minutes=minutes)
    times = np.datetime64("2025-01-01", "ns") + np.arange(len(values)) * np.timedelta64(step)
    column = {tag.name: np.array(values, np.float32)}
    return Readings(times, column, Sampling(step=step), tag_table={tag.name: tag})


def checked(readings, earlier=None):
    limits = limits_in_force(readings.tag_table, DataSheet())
    return check_limits(readings, next(iter(readings.values.values())) > 0.1, limits, earlier)


@pytest.mark.parametrize(
    ("tag", "sheet", "alert", "trip"),
    [
        ({}, {}, 6.4, 10.6),
        ({}, {"vibration_category": "I"}, 5.0, 8.3),
        ({}, {"rated_power": 250}, 7.6, 11.9),
        ({"position": "motor"}, {}, 5.6, 8.9),
        ({"position": "motor"}, {"mounting": "rigid", "rated_power": 400}, 5.6, 8.9),
        ({"unit": "in/s"}, {}, 6.4 / 25.4, 10.6 / 25.4),
        ({"quantity": "bearing_temperature", "unit": "degF"}, {}, 194, 212),
        ({"trip": 7.1}, {}, 6.4, 7.1),
        ({"trip": 5}, {}, None, 5),
        ({"alert": 12}, {}, 12, None),
    ],
)
def test_the_limits_follow_the_tag_the_data_sheet_and_the_engineer(tag, sheet, alert, trip):
    found = limits_in_force({"V": VIBRATION.replace(**tag)}, DataSheet(**sheet))["V"]
    levels = [limit and limit.value for limit in (found.alert, found.trip)]
    assert levels == pytest.approx([alert, trip], abs=1e-3)


def test_a_tag_of_unknown_unit_has_no_usual_limit():
    assert not limits_in_force({"V": VIBRATION.replace(unit="")}, DataSheet())


def test_spikes_and_start_ups_raise_nothing():
    assert not checked(readings_of(([2] * 20 + [40]) * 20 + [2])).alarms
    assert not checked(readings_of(([0] * 40 + [15] * 5 + [2] * 5) * 20, minutes=1)).alarms


def test_it_takes_most_of_an_hour_past_the_alert_and_two_samples_past_the_trip():
    for level, samples in ((7, 5), (12, 2)):
        readings = readings_of([2] * 50 + [level] * 20)
        (alarm,) = checked(readings).alarms
        assert np.datetime64(alarm.start) == readings.times[49 + samples]
        assert alarm.active and alarm.breaches[0].reading == level


def test_a_stop_does_not_clear_it_but_good_running_does():
    (stopped,) = checked(readings_of([2] * 50 + [12] * 20 + [0] * 200)).alarms
    (mended,) = checked(readings_of([2] * 50 + [12] * 20 + [0] * 200 + [2] * 20)).alarms
    assert stopped.active and not mended.active


@pytest.mark.parametrize("limits", [{"alert": 3, "trip": 1}, {"trip": 1}])
def test_a_pressure_can_have_a_low_limit(limits):
    tag = Tag(name="P", quantity="suction_pressure", **limits)
    assert not checked(readings_of([5] * 50, tag)).alarms
    (alarm,) = checked(readings_of([5] * 50 + [0.5] * 5, tag)).alarms
    assert alarm.breaches[0].low


STRETCHES = st.lists(st.tuples(st.sampled_from([0, 2, 6.3, 7, 12]), st.integers(1, 30)), min_size=1)


@given(STRETCHES, st.integers(1, 60))
def test_pieces_give_the_alarms_of_the_whole(stretches, size):
    readings = readings_of([2] * 5 + [level for level, count in stretches for _ in range(count)])
    check = None
    for first in range(0, len(readings.times), size):
        check = checked(readings.rows(slice(max(first - 3, 0), first + size)), check)
    whole = checked(readings)
    assert [(a.start, a.active) for a in check.alarms] == [
        (a.start, a.active) for a in whole.alarms
    ]


@given(STRETCHES, st.lists(st.integers(0, 300), unique=True, max_size=8), st.booleans())
def test_joined_alarms_come_one_at_a_time_and_cover_both(stretches, edges, standing):
    readings = readings_of([2] * 5 + [level for level, count in stretches for _ in range(count)])
    times = readings.times.astype("datetime64[us]").tolist()
    edges = [times[edge] for edge in sorted(edges) if edge < len(times) - 1]
    modelled = [
        Alarm(start=start, end=end, mode=("Leak", "Unknown")[at % 2], confidence=0.9)
        for at, (start, end) in enumerate(zip(edges[::2], edges[1::2], strict=False))
    ]
    if modelled and standing:
        modelled[-1] = modelled[-1].replace(end=times[-1], active=True)
    limits = checked(readings).alarms
    alarms = joined(modelled, limits, readings.tag_table)
    assert all(a.end <= b.start and not a.active for a, b in pairwise(alarms))
    for time in (time for each in (*modelled, *limits) for time in (each.start, each.end)):
        assert any(alarm.overlaps(time, time) for alarm in alarms)
    assert any(a.active for a in alarms) == any(a.active for a in (*modelled, *limits))
    assert [a.start for a in alarms if a.mode == "Leak"] == [a.start for a in modelled[::2]]
    watch = Alarm(start=times[0], end=times[-1], mode="Unknown", confidence=0.5, active=True)
    for part in outside([watch], alarms):
        assert all(part.end <= a.start or a.end <= part.start for a in alarms)
        assert not (part.active and alarms and alarms[-1].active)


def test_a_pump_with_too_little_to_learn_from_still_alarms(tmp_path, capsys):
    table = running().iloc[-4:].assign(**{VIB: [11.0, 11.4, 11.2, 11.3]})
    project = tmp_path / "project"
    for command in (
        ["learn", project, "--sensors", saved(table, tmp_path / "a.csv")],
        ["diagnose", project],
        ["status", project],
    ):
        shown = printed(capsys, *command)
        assert shown["pumps"][0]["state"] == "alarm" and "zone D" in shown["pumps"][0]["finding"]
        assert [alarm["sensors"] for alarm in shown["alarms"]] == [[VIB]]
    api.export_report(project, tmp_path / "report.xlsx")


def test_no_verdict_or_retraining_hides_a_limit_but_changing_it_does(project):
    api.set_limits(project, None, {CURRENT: api.Limits(trip=60)})
    alarm = assessed(project).alarm
    verdict = api.AlarmVerdict(start=alarm.start, end=alarm.end, mode=alarm.mode, verdict="false")
    api.set_history(project, None, api.History(verdicts=[verdict]))
    api.learn(project)
    assert (assessed(project).state, assessed(project).severity) == ("alarm", "High")
    api.set_limits(project, None, {})
    assert assessed(project).state != "alarm"


def test_one_hand_held_reading_is_enough_even_after_the_last_sample(project, tmp_path):
    days = pd.DatetimeIndex([NOW - 70 * DAY, NOW - 40 * DAY, NOW - DAY], name="Time")
    route = pd.DataFrame({"NDE vibration (mm/s)": [2.0, 2.4, 9.0]}, days)
    api.diagnose(project, sensors=saved(route, tmp_path / "route.csv"))
    found = assessed(project)
    assert (found.state, found.since) == ("alarm", NOW - DAY)
    api.export_report(project, tmp_path / "report.xlsx")


@pytest.mark.parametrize(("tag", "reading", "hours"), [(VIB, 15, 1), (FLOW, 0, 2)])
def test_last_readings_too_brief_for_an_alarm_rule_out_all_clear(
    project, new, tmp_path, tag, reading, hours
):
    new.loc[NOW - (hours - 1) * HOUR :, tag] = reading
    api.diagnose(project, sensors=saved(new, tmp_path / "new.csv"))
    found = assessed(project)
    assert found.severity in ("High", "Medium") and tag in found.sentence


def test_running_in_zone_c_from_the_first_day_is_not_all_clear(tmp_path):
    table = running().assign(**{VIB: 2.55 * running()[VIB]})
    api.learn(tmp_path / "project", sensors=saved(table, tmp_path / "a.csv"))
    found = assessed(tmp_path / "project")
    assert (found.state, found.severity) == ("no_alarm", "Low") and "zone C" in found.sentence


@pytest.mark.parametrize(
    ("levels", "unit"),
    [
        ({"BrgTempDE_C": 62, "Current_A": 80}, "degC"),
        ({"BRG_TEMP_DE_F": 145}, "degF"),
        ({"BrgTempDE_C": 145}, ""),
        ({"BRG_TEMP_DE_F": 55}, ""),
        ({"WindingTemp_C": 80, "WindingTemp_A": 80, "WindingTemp_B": 80}, ""),
        ({"BrgTemp_C": 62, "Flow_C": 120}, ""),
        ({"BrgTemp_Pump_C": 62}, ""),
    ],
)
def test_a_closing_letter_is_a_unit_unless_names_or_readings_deny_it(tmp_path, levels, unit):
    table = running(3)
    table = table[[VIB]].assign(**{tag: table[FLOW] / 120 * at for tag, at in levels.items()})
    file = api.FileToAdd(saved(table, tmp_path / "a.csv"), "sensors", "P-1")
    api.add_files(tmp_path / "project", [file])
    results, tag = api.load_pump(tmp_path / "project"), next(iter(levels))
    assert results.tag_table[tag].unit == unit == api.inspect_file(file.path).units.get(tag, "")
    assert {row.name: row.unit for row in api.inspect_file(file.path, "tags").tags}[tag] == unit
    assert (tag in results.limit_check.limits) == bool(unit)


def test_the_proposed_plant_shows_a_unit_from_a_closing_letter(tmp_path):
    flow = running(3)[[FLOW]]
    levels = {"P101_BrgTemp_F": 145, "P101_Flow": 120, "P102_BrgTemp_F": 140, "P102_Flow": 110}
    table = flow.assign(**{tag: flow[FLOW] / 120 * at for tag, at in levels.items()})[list(levels)]
    api.create_project(tmp_path / "project")
    rows = api.propose_tags(tmp_path / "project", [api.FileToAdd(saved(table, tmp_path / "a.csv"))])
    assert [row.unit for row in rows] == ["degF", "", "degF", ""]
