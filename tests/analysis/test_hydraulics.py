import shutil
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from pumpdiag import api
from pumpdiag.analysis.hydraulics.formulas import water_vapour_pressure
from pumpdiag.domain.records.energy_price import energy_price_of
from pumpdiag.presentation import performance as wording
from pumpdiag.presentation.performance_findings import performance_findings, yearly_energy
from pumpdiag.workflows import performance as workflow
from tests.analysis.hydraulic_pump import (
    DISCHARGE,
    FLOW,
    POWER,
    SHEET,
    SPEED,
    SUCTION,
    curve,
    efficiency_at,
    export,
    head_at,
    project_of,
    steps,
)
from tests.benchmarks import hydraulics_quality, station
from tests.shared_data import shared

FOOT = 0.3048


@pytest.fixture
def performance(tmp_path):
    def of(*given, **more):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        return api.load_performance(project_of(folder, *given, **more))

    return of


def findings(found):
    return {finding.code: finding for finding in performance_findings(found, None)}


def lacks(found):
    return " ".join(wording.lack_sentences(found, None))


def test_the_worked_example_of_total_head(performance):
    """70 gpm of water from 5 to 80 psig, bores of 1.5 and 1 in, gauges at 1 and 6 ft."""
    steady = {"Flow (gpm)": 70, "Suction pressure (psig)": 5, "Discharge pressure (psig)": 80}
    readings = export(2)[["Time"]].assign(**steady)
    sheet = {"Density (kg/m3)": 998.4}
    plain = performance(readings, sheet, False)
    sheet |= {"Suction bore (in)": 1.5, "Discharge bore (in)": 1}
    sheet |= {"Suction gauge height (ft)": 1, "Discharge gauge height (ft)": 6}
    full = performance(readings, sheet, False)
    assert plain.days["head"].to_numpy() / FOOT == pytest.approx(173.3, abs=0.1)
    assert full.days["head"].to_numpy() / FOOT == pytest.approx(188.4, abs=0.1)
    assert any("one bore" in text for text in plain.assumptions)
    assert not any("one bore" in text for text in full.assumptions)


@pytest.mark.parametrize("seed", range(3))
def test_figures_hold_at_any_speed_and_flow(performance, seed):
    share, speed, loss = np.random.default_rng(seed).uniform([0.5, 0.6, 0], [1.3, 1, 0.2])
    days = performance(export(5, share, loss, speed, swing=0)).days
    assert days["hours"].to_numpy() == pytest.approx(22)
    assert days["head"].to_numpy() == pytest.approx(
        head_at(share) * speed**2 * (1 - loss), rel=0.01
    )
    assert days["efficiency"].to_numpy() == pytest.approx(
        efficiency_at(share) * (1 - loss), abs=0.5
    )
    assert days["bep_share"].to_numpy() == pytest.approx(100 * share, abs=0.7)
    assert days["head_loss"].to_numpy() == pytest.approx(100 * loss, abs=0.5)


def test_other_instruments_give_the_same_figures(performance):
    readings = export(5, speed=0.8)
    volts = 400 * 0.8
    other = readings[["Time", DISCHARGE]].assign(
        **{
            "Suction pressure (kPa abs)": 100 * readings[SUCTION] + 101.325,
            "Flow (t/h)": 0.998 * readings[FLOW],
            "Motor current (A)": 1000 * readings[POWER] / (3**0.5 * volts * 0.85),
            "Frequency (Hz)": readings[SPEED] / 1480 * 50,
        }
    )
    figures = ["flow", "head", "power", "efficiency", "bep_share"]
    expected = performance(readings).days[figures].to_numpy()
    assert performance(other).days[figures].to_numpy() == pytest.approx(expected, rel=0.003)


def test_faulty_readings_spoil_no_day(performance):
    readings = export(30, share=steps(30, (0, 0.8), (30, 1.1)))
    clean = performance(readings).days
    readings.loc[24 * 5 + 9, DISCHARGE] *= 6
    readings.loc[24 * 7 + 9, FLOW] = -9999
    readings.loc[24 * 9 + 6 : 24 * 9 + 12, POWER] = np.nan
    readings.loc[24 * 12 : 24 * 20 - 1, FLOW] = readings.loc[24 * 12 - 1, FLOW]
    days = performance(readings).days
    assert days["head"].to_numpy() == pytest.approx(clean["head"], rel=0.005)
    for figure in ("efficiency", "bep_share", "head_loss"):
        assert list(np.flatnonzero(days[figure].isna())) == list(range(12, 20))
        assert (days[figure] - clean[figure]).abs().max() < 1


def test_a_mean_over_a_short_stop_is_no_operating_point(performance):
    readings = export(5)
    readings.loc[[30, 60], [FLOW, POWER, SPEED]] *= 0.7
    assert np.nanmax(np.abs(performance(readings).points["head_loss"])) < 2


def test_a_header_flow_is_not_taken_for_the_pumps(performance):
    readings = export(5).rename(columns={FLOW: "Pumped flow (m3/h)"})
    readings[FLOW] = 900 + np.sin(readings.index)
    assert performance(readings).days["flow"].to_numpy() == pytest.approx(400, rel=0.03)
    alone = performance(readings.drop(columns="Pumped flow (m3/h)"))
    assert alone.has("head") and not alone.has("flow") and "a flow tag of its own" in lacks(alone)


def test_what_cannot_be_worked_out_is_empty_and_says_what_would_add_it(performance):
    readings = export(20)
    no_motor = performance(readings, {"Density (kg/m3)": 998})
    assert no_motor.has("overall_efficiency") and not no_motor.has("efficiency")
    assert "motor efficiency" in lacks(no_motor)
    no_unit = performance(readings.rename(columns={SUCTION: "Suction pressure"}))
    assert not no_unit.has("head") and "the unit of Suction pressure" in lacks(no_unit)
    wrong_unit = performance(readings.rename(columns={FLOW: "Flow (l/s)"}))
    assert not wrong_unit.has("efficiency") and "over 100 %" in lacks(wrong_unit)
    no_curve = performance(readings, points=False)
    assert not no_curve.has("bep_share") and "maker's curve" in lacks(no_curve)
    assert performance(readings[["Time", SPEED, POWER]]) is None


def test_a_pump_that_never_ran_has_no_figures(tmp_path):
    project = project_of(tmp_path, export(3))
    found = api.load_performance(project, until=datetime(2023, 1, 1))
    assert found.days.empty and wording.curve_plot(found) is None
    assert wording.performance_sentences(found, None) == ["It has not run in this record."]


@pytest.mark.parametrize("points", [None, False], ids=["the maker's curve", "its own curve"])
def test_wear_is_told_from_a_changed_system(performance, points):
    swings = {"days": 150, "swing": 0.12}
    fading = steps(150, (80, 0), (150, 0.15))
    worn = findings(performance(export(share=1 - fading, loss=fading, **swings), points=points))
    assert list(worn) == ["head_lost"] and "as wear does" in worn["head_lost"].text
    throttled = steps(150, (0, 1), (20, 1), (21, 0.8), (40, 0.8), (41, 1), (140, 1), (141, 0.8))
    changed = findings(performance(export(share=throttled, **swings), points=points))
    assert list(changed) == ["system_changed"] and changed["system_changed"].level == "note"
    slowed = steps(150, (140, 1), (141, 0.7))
    assert not findings(performance(export(speed=slowed, **swings), points=points))


def test_wear_shows_where_the_flow_has_left_its_own_curve(performance):
    fading = steps(150, (80, 0), (150, 0.15))
    found = performance(export(150, 1 - 2 * fading, fading, swing=0.01), points=False)
    (finding,) = findings(found).values()
    assert 4 < found.standing.head.now < 15 and finding.level == "warning"
    assert "the maker's curve with efficiencies would decide" in finding.text


def test_a_drive_with_no_speed_tag_is_not_taken_for_wear(performance):
    speed = steps(60, (45, 0.95), (46, 0.75)) + 0.02 * np.sin(np.arange(24 * 60) / 11)
    found = performance(export(60, speed=speed).drop(columns=SPEED))
    assert found.has("efficiency") and not found.has("head_loss") and not found.has("bep_share")
    assert not findings(found) and "a speed tag" in lacks(found)


def with_current(readings, magnetising=0.0):
    """In place of the power. A drive lowers the voltage with the speed."""
    amps = readings[POWER] / (3**0.5 * 0.4 * 0.85 * (readings[SPEED] / 1480).clip(lower=0.1))
    idle = magnetising * amps.max() * (amps > 0)
    amps = np.hypot(idle, amps * (1 - magnetising**2) ** 0.5)
    return readings.drop(columns=POWER).assign(**{"Motor current (A)": amps})


def costs(found):
    return [yearly_energy(found.standing, name) for name in ("wear_power", "off_design_power")]


@pytest.mark.parametrize("load", [lambda readings: readings, with_current], ids=["kW", "A"])
@pytest.mark.parametrize("sheets", [(), (None, False)], ids=["data sheet", "none"])
def test_a_slower_drive_is_told_from_wear_with_no_speed_tag(performance, load, sheets):
    def of(**change):
        return performance(load(export(60, swing=0.05, **change)).drop(columns=SPEED), *sheets)

    for speed in (steps(60, (45, 1), (45.1, 0.93)), steps(60, (25, 1), (60, 0.9))):
        slowed = of(speed=speed, share=0.75)
        (finding,) = findings(slowed).values()
        assert finding.level == "note" and "a slower drive" in finding.text
        assert costs(slowed) == [None, None] and slowed.days["head_loss"][-7:].isna().all()
    assert list(findings(of(loss=steps(60, (25, 0), (60, 0.12))))) == ["head_lost"]


def test_a_drive_that_was_always_slow_is_not_short_of_its_curve(performance):
    for load in (export(20, speed=0.85), with_current(export(20, speed=0.85), 0.4)):
        assert list(findings(performance(load.drop(columns=SPEED)))) == ["curve_changed"]


def test_a_drive_turned_up_is_no_changed_system_or_lost_efficiency(performance):
    briefly = export(120, speed=steps(120, (112, 0.85), (112.1, 1))).drop(columns=SPEED)
    again = export(90, 0.75, speed=steps(90, (40, 0.8), (40.1, 1))).drop(columns=SPEED)
    assert not findings(performance(briefly)) and not findings(performance(again))


def test_with_no_power_or_current_a_loss_of_head_is_given_no_cause(performance):
    for change in ({"speed": steps(60, (45, 1), (45.1, 0.93))}, {"loss": 0.15}):
        found = performance(export(60, **change).drop(columns=[SPEED, POWER]))
        (finding,) = findings(found).values()
        assert (finding.code, finding.level) == ("head_unexplained", "warning")
        assert "a power or motor current tag would decide" in finding.text


@pytest.mark.parametrize("load", [lambda kw: kw, lambda kw: with_current(kw, 0.4)], ids=["kW", "A"])
def test_wear_shows_in_the_load_of_a_drive_with_no_speed_tag(performance, load):
    speed = steps(90, (45, 0.95), (46, 0.85)) + 0.02 * np.sin(np.arange(24 * 90) / 11)
    sound, worn = (
        findings(performance(load(export(90, speed=speed, loss=loss)).drop(columns=SPEED)))
        for loss in (0, steps(90, (50, 0), (90, 0.12)))
    )
    assert not sound and "at like flow and head" in worn["extra_power"].text


@pytest.mark.parametrize("magnetising", [0.3, 0.55])
@pytest.mark.parametrize("slowed_to", [0.95, 0.8, 0.7])
def test_a_magnetising_current_is_not_wear_and_hides_none(performance, magnetising, slowed_to):
    def of(loss):
        readings = export(150, speed=steps(150, (55, 1), (55.1, slowed_to)), loss=loss, swing=0.1)
        return findings(performance(with_current(readings, magnetising).drop(columns=SPEED)))

    assert list(of(0)) == ["curve_changed"]
    assert list(of(steps(150, (100, 0), (150, 0.13)))) in (["head_lost"], ["extra_power"])


def test_a_light_loads_power_factor_is_no_waste_but_rubbing_is(performance):
    light = export(90, steps(90, (60, 1.15), (60.1, 0.75)), swing=0.1)
    found = performance(with_current(light, 0.55))
    assert findings(found).keys() <= {"system_changed"}
    assert costs(found)[0] < 0.01 * yearly_energy(found.standing, "power")
    light[POWER] *= steps(90, (75, 1), (75.1, 1.15))
    assert "extra_power" in findings(performance(with_current(light, 0.4)))


@pytest.mark.parametrize("points", [None, False], ids=["the maker's curve", "its own curve"])
def test_a_trimmed_impeller_or_a_lighter_liquid_is_not_wear(performance, points):
    share = steps(60, (45, 1), (45.1, 0.9))
    lighter, trimmed = export(60, swing=0.1), export(60, speed=share, swing=0.1)
    lighter[DISCHARGE] = lighter[SUCTION] + share * (lighter[DISCHARGE] - lighter[SUCTION])
    lighter[POWER] *= share
    trimmed[SPEED] /= share
    for readings in (lighter, trimmed):
        found = performance(readings, points=points)
        assert list(findings(found)) == ["curve_changed"] and costs(found) == [None, None]


def test_a_slowed_motors_current_is_not_lost_efficiency(performance):
    readings = with_current(export(60, speed=steps(60, (45, 1), (45.1, 0.7)), swing=0.1), 0.4)
    found = performance(readings)
    assert not findings(found) and costs(found)[0] == 0
    assert not findings(performance(readings.drop(columns=SUCTION), points=False))


def test_more_power_with_no_head_is_given_no_cause(performance):
    readings = export(60, swing=0.1).drop(columns=[SUCTION, SPEED])
    readings[POWER] *= steps(60, (45, 1), (45.1, 1.15))
    said = findings(performance(readings, points=False))["extra_power"].text
    assert "a faster drive" in said and "pressure tags would decide" in said


def test_a_light_liquid_of_unknown_density_is_not_taken_for_wear(performance):
    readings = export(20)
    readings[DISCHARGE] = readings[SUCTION] + 0.8 * (readings[DISCHARGE] - readings[SUCTION])
    said = findings(performance(readings, {"Rated speed (rpm)": 1480}))
    assert [(each.code, each.level) for each in said.values()] == [("density_needed", "note")]
    assert not findings(performance(readings, {"Density (kg/m3)": 798}))


def test_a_sudden_loss_is_not_called_wear_and_a_repair_ends_it(performance):
    loss = steps(60, (45, 0), (45.1, 0.1))
    assert "suddenly" in findings(performance(export(60, loss=loss)))["head_lost"].text
    log = pd.DataFrame([{"Mode": "Clog", "Start": "2024-02-28 06:00", "End": "2024-02-28 18:00"}])
    loss[-30:] = 0
    assert not findings(performance(export(60, loss=loss), failures=log))


def test_a_worn_pump_at_low_flow_gets_both_findings_and_their_costs(performance):
    found = performance(export(40, share=0.52, loss=0.15))
    said = findings(found)
    assert "15 % less head" in said["under_curve"].text
    assert "lately at 52 %" in said["below_preferred_region"].text
    assert {finding.level for finding in said.values()} == {"warning"}
    drawn = 998 * 9.81 * 208 * head_at(0.52) / 3.6e4 / efficiency_at(0.52) / 0.94 * 22 * 365.25
    expected = {"power": 1, "wear_power": 0.15, "off_design_power": 0.85 * 0.48**2}
    for figure, share in expected.items():
        assert yearly_energy(found.standing, figure) == pytest.approx(share * drawn, rel=0.02)
    rows = dict(wording.standing_table(found, energy_price_of("0.1 EUR")).rows)
    assert rows["Energy a year"] == "560 MWh (56,000 EUR)"


def test_a_loss_too_small_for_a_finding_is_still_stated(performance):
    found = performance(export(20, loss=0.04))
    assert not findings(found) and "4 % under" in wording.performance_sentences(found, None)[0]


def test_a_short_spell_off_design_is_not_chronic(performance):
    assert "above_preferred_region" in findings(performance(export(20, share=1.3)))
    brief = steps(40, (33, 1.1), (33.1, 1.25))
    assert "above_preferred_region" not in findings(performance(export(40, share=brief)))


def test_a_week_far_below_the_region_is_a_finding_at_once(performance):
    found = performance(export(40, share=steps(40, (32, 1), (32.1, 0.35))))
    assert "below_preferred_region" in findings(found)


def test_efficiency_lost_with_the_head_intact_is_a_finding(performance):
    readings = export(60)
    assert not findings(performance(readings))
    readings[POWER] *= np.linspace(1, 1.2, len(readings))
    assert list(findings(performance(readings))) == ["efficiency_lost"]


def test_npsh_counts_the_atmosphere_once(performance):
    assert water_vapour_pressure(np.array([20, 100, 150])) == pytest.approx(
        [0.02339, 1.0142, 4.762], rel=0.01
    )
    readings = export(10).assign(**{"Liquid temperature (degF)": 212})
    absolute = readings.drop(columns=SUCTION)
    absolute["Suction pressure (bara)"] = readings[SUCTION] + 1.01325
    for each in (readings, absolute):
        found = performance(each, points=curve(**{"NPSHr (m)": 4.8}))
        assert found.standing.figures["npsh_margin"] == pytest.approx(5.11 - 4.8, abs=0.05)
        assert "low_npsh_margin" in findings(found)
    oil = performance(readings, SHEET | {"Density (kg/m3)": 800})
    assert not oil.has("npsh_available") and "vapour pressure" in lacks(oil)


def test_a_new_week_is_carried_on_as_if_from_the_start(tmp_path, monkeypatch):
    readings = export(74, share=steps(74, (0, 0.8), (74, 1.1)))
    readings.loc[24 * 66 + 20 : 24 * 69, FLOW] = 420.0
    api.run_steps(project := project_of(tmp_path, readings[: 24 * 60]))
    starts, read = [], workflow.stored_readings

    def reading(*given, since=None, **more):
        starts.append(since)
        return read(*given, since=since, **more)

    monkeypatch.setattr(workflow, "stored_readings", reading)
    api.load_performance(project)
    for first, last in ((60, 67), (65, 74)):
        readings[24 * first : 24 * last].to_csv(week := tmp_path / f"{first}.csv", index=False)
        api.diagnose(project, sensors=week)
        carried = api.load_performance(project)
        api.load_performance(project)
    assert len(starts) == 3 and min(starts[1:]) > datetime(2024, 2, 20)
    shutil.rmtree(project / "cache")
    pd.testing.assert_frame_equal(carried.days, api.load_performance(project).days)
    assert len(carried.days) == 74


def test_a_station_in_us_units_is_near_its_truth(tmp_path):
    readings, _, tables = station.simulate(4, 120, pd.Timedelta("1h"))
    exported = hydraulics_quality.in_us_units(readings, tables["tags_truth"])
    project = hydraulics_quality.set_up(tmp_path, *exported, tables)
    assert (hydraulics_quality.errors(project, tables["hydraulics"]).abs() <= 3).mean().min() > 0.9


def test_real_sewage_pumps_get_energy_figures_and_no_head(tmp_path):
    real = pd.read_parquet(shared("data/field/sewage_pumps.parquet"))
    units = {"Flow": "m3/h", "Station flow": "m3/h", "Power": "kW", "Frequency": "Hz"}
    named = real.rename(columns={tag: f"{tag} ({unit})" for tag, unit in units.items()})
    named.to_csv(tmp_path / "export.csv", index=False)
    api.add_files(project := tmp_path / "project", [api.FileToAdd(tmp_path / "export.csv")])
    for pump, rows in real[real["Frequency"] > 45].groupby("Pump"):
        found = api.load_performance(project, pump)
        assert not any(map(found.has, ["head", "efficiency", "bep_share", "head_loss"]))
        assert found.tags == ("Frequency", "Flow", "Power") and "pressure tags" in lacks(found)
        if len(rows) > 100:
            energy = rows["Power"].sum() / rows["Flow"].sum()
            assert found.standing.figures["specific_energy"] == pytest.approx(energy, rel=0.03)
