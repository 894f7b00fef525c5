"""The default method on a simulated pump whose tags' meanings are known."""

from dataclasses import replace
from datetime import timedelta
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pumpdiag.analysis.limits.time_to_limit import with_times_to_limit
from pumpdiag.analysis.methods.default import naming, patterns
from pumpdiag.analysis.methods.default.lessons import borrowed_cases, lend
from pumpdiag.analysis.methods.protocol import Sister
from pumpdiag.analysis.spans import row_at
from pumpdiag.analysis.steps import diagnose as diagnosing
from pumpdiag.analysis.steps.preprocess import preprocess
from pumpdiag.domain.records.history import UNKNOWN, Failure, History, Interval
from pumpdiag.domain.records.settings import Settings
from pumpdiag.domain.records.tags import Tag
from pumpdiag.domain.results.limit_check import Limit, LimitsInForce
from tests.analysis.simulated import day, learn, readings_of, worn_pump

TAGS = {
    "flow": ("flow", "", "condition"),
    "air": ("ambient_temperature", "", "condition"),
    "vib_de": ("vibration", "drive end", "symptom"),
    "vib_nde": ("vibration", "non-drive end", "symptom"),
    "bearing": ("bearing_temperature", "drive end", "symptom"),
    "discharge": ("discharge_pressure", "", "symptom"),
}
TABLE = {n: Tag(name=n, quantity=q, position=p, role=r) for n, (q, p, r) in TAGS.items()}
PER_DAY = 144
DAYS = np.arange(400 * PER_DAY) / PER_DAY


def healthy(duty=None, seed=0):
    rng = np.random.default_rng(seed)
    q = np.repeat(rng.uniform(0.8, 1.1, 80), 5 * PER_DAY) if duty is None else duty
    air = 15 + 10 * np.sin(DAYS / 58) + 3 * np.sin(2 * np.pi * DAYS)
    exact = {
        "flow": 200 * q,
        "air": air,
        "vib_de": 2 * (1 + 2 * (q - 1) ** 2),
        "vib_nde": 1.6 * (1 + 2 * (q - 1) ** 2),
        "bearing": air + 30 + 10 * q,
        "discharge": 10 - 2 * q**2,
    }
    noise = {
        "flow": 1,
        "air": 0.3,
        "vib_de": 0.08,
        "vib_nde": 0.08,
        "bearing": 0.4,
        "discharge": 0.04,
    }
    return {tag: exact[tag] + noise[tag] * rng.standard_normal(len(DAYS)) for tag in exact}


def readings(values, until=400):
    whole = replace(readings_of(values, "10min"), tag_table=TABLE)
    return whole.rows(slice(round(until * PER_DAY)))


def learned_from(values, until=240, history=None):
    return learn(readings(values, until), history or History(), method="default")


@cache
def model():
    return learned_from(healthy())


def diagnosed(values, learned=None, until=400):
    learned = learned or model()
    return diagnosing.diagnose(learned, readings(values, until), learned.prepared.history)


def changed(since, **changes):
    values = healthy()
    for tag, change in changes.items():
        values[tag] = np.where(since <= DAYS, change(values[tag]), values[tag])
    return values


def test_two_bearings_that_worsen_together_do_not_pass_for_load():
    (alarm,) = diagnosed(changed(300, vib_de=lambda v: 2 * v, vib_nde=lambda v: 2 * v)).alarms
    assert (alarm.mode, alarm.suspect, alarm.active) == (UNKNOWN, "bearing", True)
    assert {driver.tag for driver in alarm.drivers} == {"vib_de", "vib_nde"}
    assert all(d.actual / d.expected == pytest.approx(2, abs=0.1) for d in alarm.drivers)


@pytest.mark.parametrize(
    "change",
    [{"bearing": lambda t: t - 20}, {"bearing": lambda t: t + 4}, {"vib_de": lambda v: v / 3}],
)
def test_a_harmless_direction_or_size_raises_nothing(change):
    diagnosis = diagnosed(changed(300, **change))
    assert diagnosis.alarms == diagnosis.watches == ()


def test_a_duty_never_seen_raises_nothing_and_is_noted():
    duty = np.repeat(np.random.default_rng(0).uniform(0.8, 1.1, 80), 5 * PER_DAY)
    diagnosis = diagnosed(healthy(np.where(DAYS < 300, duty, 0.5)))
    assert diagnosis.alarms == ()
    assert [finding.code for finding in diagnosis.findings] == ["outside_training"]


def test_a_flow_that_was_always_steady_alarms_when_it_falls_away():
    values = healthy(np.where(DAYS < 300, 1, 0.9))
    (alarm,) = diagnosed(values, learned_from(values)).alarms
    assert alarm.drivers[0].tag == "flow"


def test_a_gross_change_alarms_within_the_hour_from_an_unfinished_window():
    since = 300 + 1 / 24
    (alarm,) = diagnosed(changed(since, vib_de=lambda v: 5 * v), until=since + 1 / 24).alarms
    assert alarm.start == day(300) + timedelta(hours=2)
    assert alarm.drivers[0].actual == pytest.approx(10.3, abs=0.6)


@pytest.mark.parametrize(("tag", "value"), [("vib_de", 25), ("flow", 0)])
def test_a_tag_that_sticks_at_an_alarming_value_stays_in_alarm(tag, value):
    diagnosis = diagnosed(changed(390, **{tag: lambda v: value}))
    assert (diagnosis.alarms[-1].active, diagnosis.alarms[-1].drivers[0].tag) == (True, tag)
    assert [(fault.tag, fault.kind) for fault in diagnosis.instrument_faults] == [(tag, "frozen")]


@pytest.mark.parametrize("until", [200, 300, 400])
def test_wear_over_six_months_is_watched_and_then_alarms_however_often_it_is_retrained(until):
    values = changed(220, discharge=lambda p: p * (1 - 0.1 * (DAYS - 220) / 180))
    diagnosis = diagnosed(values, learned_from(values, until))
    assert day(270) < diagnosis.watches[0].start < diagnosis.alarms[0].start < day(350)
    assert (diagnosis.alarms[-1].suspect, diagnosis.alarms[-1].active) == ("wear", True)


def test_a_watch_becomes_the_new_normal_only_by_the_engineers_word():
    values = changed(300, bearing=lambda t: t + 9)
    (watch,) = diagnosed(values, learned_from(values, 400)).watches
    accepted = History(references=[Interval(start=watch.start, end=watch.end)])
    learned = learned_from(values, 400, accepted)
    assert not any(watch.active for watch in diagnosed(values, learned).watches)
    assert learned.training.reference[-1] == accepted.references[0]


def with_rattling_failures():
    """A mode that shows mostly as unsteadiness, which a change of sampling could imitate."""
    values, failures = healthy(), []
    for at in (60, 130, 200):
        rows = (at - 8 < DAYS) & (at > DAYS)
        for tag in ("vib_de", "vib_nde", "discharge"):
            values[tag][rows] += np.random.default_rng(at).normal(0, 0.15, rows.sum())
        failures.append(Failure(mode="Cavitation", start=day(at), end=day(at + 0.1)))
    return values, History(failures=failures)


@pytest.mark.parametrize("compression", ["held", "interpolated", "none"])
def test_an_end_to_compression_raises_nothing(compression):
    values, history = with_rattling_failures()
    rows = np.arange(len(DAYS))
    for tag, column in values.items():
        stored = {
            "held": column[rows // 3 * 3],
            "interpolated": np.interp(rows, rows[::3], column[::3]),
        }
        values[tag] = np.where(DAYS < 300, stored.get(compression, column), column)
    alarms = diagnosed(values, learned_from(values, history=history)).alarms
    assert [alarm.mode for alarm in alarms if alarm.start < day(300)][-1:] == ["Cavitation"]
    assert alarms[-1].end < day(300)


def test_two_daily_samples_of_warning_are_learned_from_a_hundred_sisters():
    def daily(seed, fails):
        values = dict(zip("abcd", np.random.default_rng(seed).normal(50, 1, (4, 300)), strict=True))
        values["b"][fails - 2 : fails] += 5.5
        return readings_of(values, "1D"), History(failures=[Failure(mode="Belt", start=day(fails))])

    fleet = (daily(seed, 100 + seed) for seed in range(1, 101))
    sisters = [preprocess(f"S{n}", *pump, Settings()) for n, pump in enumerate(fleet)]
    own, _ = daily(0, 280)
    learned = learn(own.rows(slice(250)), History(), sisters=sisters, method="default")
    (alarm,) = diagnosing.diagnose(learned, own, History()).alarms
    assert alarm.mode == "Belt" and day(279) <= alarm.start <= day(280)


def test_a_short_history_says_what_setting_it_supports():
    findings = learned_from(healthy(), until=20).training.findings
    assert any("supports about 5" in finding.text for finding in findings)
    assert "setting_not_supported" not in {finding.code for finding in model().training.findings}


def test_pfiff_and_the_classifier_decide_the_name(monkeypatch):
    pump = worn_pump().fail("Leak", 350).fail("Bearing", 390)

    def names():
        return [alarm.mode for alarm in pump.new_alarms(pump.learn(330))]

    assert names() == ["Leak", "Bearing"]
    with monkeypatch.context() as patch:
        patch.setattr(patterns, "pfiff_scores", lambda counts: 1 / (1 + counts))
        assert names() == ["Bearing", "Leak"]
    monkeypatch.setattr(naming, "detector_scores", lambda _, rows: -np.ones(len(rows)))
    assert set(names()) == {UNKNOWN}


@settings(max_examples=12)
@given(st.sampled_from(list(TAGS)), st.sampled_from(["late", "gone", "held", "rare", "negative"]))
def test_any_one_odd_tag_leaves_finite_results(tag, oddity):
    values, history = with_rattling_failures()
    column, rows = values[tag], np.arange(len(DAYS))
    values[tag] = {
        "late": np.where(DAYS > 190, column, np.nan),
        "gone": np.where(DAYS < 70, column, np.nan),
        "held": column[rows // 6000 * 6000],
        "rare": np.where((DAYS > 55) & (DAYS < 59), column, np.nan),
        "negative": -column,
    }[oddity]
    values = {name: column[:: PER_DAY // 24] for name, column in values.items()}
    hourly = replace(readings_of(values, "1h"), tag_table=TABLE)
    learned = learn(hourly.rows(slice(240 * 24)), history, method="default")
    diagnosis = diagnosing.diagnose(learned, hourly, history)
    assert np.isfinite(diagnosis.timeline["score"][diagnosis.timeline["state"] != ""]).all()
    assert all(np.isfinite(d.expected) for alarm in diagnosis.alarms for d in alarm.drivers)


@pytest.mark.parametrize(("pace", "days_left"), [(0.05, 30), (0, None)])
def test_a_trending_symptom_gets_the_time_to_its_limit(pace, days_left):
    values = changed(360, vib_de=lambda v: v + 2 + pace * (DAYS - 400 + 20))
    diagnosis = diagnosed(values)
    limits = {"vib_de": LimitsInForce(alert=Limit(value=6.55, basis=""))}
    left = with_times_to_limit(diagnosis.alarms, diagnosis, limits)[-1].drivers[0].time_to_limit
    assert (left and left.days) == pytest.approx(days_left, abs=3)


def test_the_repair_of_slow_wear_is_not_taken_for_a_mode_that_raises_the_head():
    values, failures = healthy(), []
    for at in (80, 160):
        values["discharge"] *= 1 + 0.1 * np.interp(DAYS, [at - 10, at], [0, 1]) * (at > DAYS)
        failures.append(Failure(mode="Throttled", start=day(at), end=day(at + 0.1)))
    values["discharge"] *= 1 - 0.15 * np.interp(DAYS, [240, 330], [0, 1]) * (DAYS < 360)
    learned = learned_from(values, history=History(failures=failures))
    alarms = [a for a in diagnosed(values, learned).alarms if a.start > day(240)]
    assert learned.training.model.modes == ("Throttled",)
    assert {(alarm.mode, alarm.suspect) for alarm in alarms} == {(UNKNOWN, "wear")}
    assert alarms[-1].end < day(363)


def duty_with_a_step(at):
    """From the lowest duty that the model knows to the highest."""
    duty = np.repeat(np.random.default_rng(0).uniform(0.8, 1.1, 80), 5 * PER_DAY)
    return np.where(DAYS < 299, duty, np.where(at > DAYS, 0.8, 1.1))


@pytest.mark.parametrize("step_at", [300.05, 300.1, 300.2])
def test_a_pressure_that_freezes_as_the_duty_changes_raises_nothing(step_at):
    values = healthy(1.9 - duty_with_a_step(step_at))
    values["discharge"][300 * PER_DAY : 304 * PER_DAY] = values["discharge"][300 * PER_DAY]
    learned = model()
    limits = learned.prepared.screen.limits
    slow = limits["discharge"].replace(frozen_after=timedelta(hours=7))  # As a deadband makes it.
    screen = learned.prepared.screen.replace(limits=limits | {"discharge": slow})
    learned = replace(learned, prepared=learned.prepared.replace(screen=screen))
    assert diagnosed(values, learned).alarms == ()


def without_flow(values, since, until):
    values["flow"][since * PER_DAY : until * PER_DAY] = np.nan
    return values


def steep():
    """A head that follows the flow closely, at a duty that is mostly the same."""
    rng = np.random.default_rng(1)
    duty = np.repeat(1 + np.clip(0.06 * rng.standard_normal(400), -0.17, 0.17), PER_DAY)
    duty[300 * PER_DAY : 320 * PER_DAY] = duty[: 240 * PER_DAY].max()
    values = healthy(duty)
    values["discharge"] *= duty**-2
    return values, duty


def test_a_lost_flow_reading_raises_nothing_at_any_duty_seen():
    values, _ = steep()
    assert diagnosed(without_flow(values, 302, 310), learned_from(values)).alarms == ()


def test_a_lost_flow_reading_clears_no_alarm():
    values, _ = steep()
    learned = learned_from(values)
    values["discharge"][340 * PER_DAY :] *= 0.91
    (alarm,) = diagnosed(without_flow(values, 350, 400), learned).alarms
    assert (alarm.suspect, alarm.active) == ("wear", True)


def test_a_resonance_that_was_run_through_before_raises_nothing():
    rng = np.random.default_rng(0)
    speed = np.repeat(rng.uniform(0.6, 1, 400), PER_DAY)
    speed[300 * PER_DAY : 330 * PER_DAY] = 0.75
    values = healthy() | {"speed": 3000 * speed + rng.standard_normal(len(DAYS))}
    values["flow"] *= speed
    values["vib_de"] *= 1 + 0.5 * np.exp(-(((speed - 0.75) / 0.04) ** 2))
    values["vib_de"][260 * PER_DAY :] *= 1.2  # An overhaul leaves it a little rougher.
    table = TABLE | {"speed": Tag(name="speed", quantity="speed", role="condition")}
    whole = replace(readings(values), tag_table=table)
    learned = learn(whole.rows(slice(240 * PER_DAY)), History(), method="default")
    assert diagnosing.diagnose(learned, whole, History()).alarms == ()


@pytest.mark.parametrize(("left", "stands"), [(1.45, False), (1.7, True)])
def test_a_repair_ends_an_alarm_unless_what_it_leaves_could_raise_one(left, stands):
    values = changed(300, vib_de=lambda v: v * np.where(DAYS < 320, 3.5, left))
    for tag in ("flow", "vib_de", "vib_nde", "discharge"):
        values[tag][319 * PER_DAY : 321 * PER_DAY] *= 0.01
    repaired = History(failures=[Failure(mode="Bearing", start=day(319), end=day(321))])
    diagnosis = diagnosing.diagnose(model(), readings(values), repaired)
    assert diagnosis.alarms[-1].active is stands
    assert stands or diagnosis.watches[-1].active


def test_a_steady_climb_alarms_at_a_level_where_a_step_is_only_watched():
    step = diagnosed(changed(300, bearing=lambda t: t + 9), until=310)
    assert not step.alarms
    assert step.watches
    climb = diagnosed(changed(300, bearing=lambda t: t + DAYS - 300), until=309.5)
    assert [alarm.suspect for alarm in climb.alarms] == ["lubrication"]


@pytest.mark.parametrize(("head", "suspect"), [(0.03, "dry_running"), (1.2, "dead_heading")])
def test_a_collapse_of_the_flow_is_named_by_what_the_head_does(head, suspect):
    values = changed(300, flow=lambda q: q / 50, discharge=lambda p: head * p)
    (alarm,) = diagnosed(values, until=301).alarms
    assert alarm.suspect == suspect


def test_half_a_day_of_calm_does_not_split_an_alarm_in_two():
    calm = (DAYS >= 310) & (DAYS < 310.5)
    assert len(diagnosed(changed(300, vib_de=lambda v: np.where(calm, v, 1.7 * v))).alarms) == 1


def test_a_sisters_symptom_keeps_its_size_on_a_quieter_pump():
    noisy = healthy(seed=1)
    noisy["vib_de"] *= np.exp(0.06 * np.repeat(np.random.default_rng(1).normal(size=400), PER_DAY))
    noisy["vib_de"][195 * PER_DAY : 200 * PER_DAY] *= 2
    log = History(failures=[Failure(mode="Bearing", start=day(200), end=day(200.5))])
    sister = Sister("B", lend(preprocess("B", readings(noisy, 240), log, Settings())))
    own = model().prepared
    (case,) = borrowed_cases(own, [sister])
    at = own.windows.tags.index("vib_de")
    factor = np.exp(case.departures[0, :, at].max() * own.reference.spreads[at])
    assert factor == pytest.approx(2, rel=0.15)


def test_unheard_of_weather_clears_no_vibration_alarm():
    values = changed(320, air=lambda t: t + 60, bearing=lambda t: t + 60)
    values["vib_de"] *= np.exp(0.08 * np.repeat(np.random.default_rng(1).normal(size=400), PER_DAY))
    values["vib_de"][DAYS >= 300] *= 2
    (alarm,) = diagnosed(values, learned_from(values)).alarms
    assert alarm.active


@pytest.mark.parametrize(("rise", "alarms"), [(0, 0), (45, 1)])
def test_a_bearing_that_levels_off_in_unheard_of_cold_has_not_warmed(rise, alarms):
    values, cold = healthy(), changed(300, air=lambda t: t - 25)["air"]
    values["bearing"] += 30 - values["air"] - 0.04 * (28 - np.maximum(cold, 2)) ** 2
    values["bearing"][DAYS >= 300] += rise
    values["air"] = cold
    assert len(diagnosed(values, learned_from(values, 300)).alarms) == alarms


def test_a_symptom_that_was_lost_long_ago_is_still_held_in_a_new_week():
    values = healthy()
    values["vib_de"][DAYS >= 250] *= 1.2
    values["vib_de"][DAYS >= 260] = np.nan
    earlier, whole = diagnosed(values, until=393), diagnosed(values)
    rest = readings(values)
    rest = rest.rows(slice(row_at(rest.times, earlier.resume_from), None))
    resumed = diagnosing.diagnose(model(), rest, History(), earlier, judged_alike=True)
    assert not whole.watches and whole.timeline["score"].iloc[-2] > 0.3
    np.testing.assert_allclose(resumed.timeline["score"], whole.timeline["score"])
