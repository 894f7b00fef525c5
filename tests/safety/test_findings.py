import numpy as np
import pytest

from pumpdiag import api
from pumpdiag.domain.records.history import UNKNOWN
from pumpdiag.presentation.alarms import outlook
from pumpdiag.presentation.formats import format_date, format_time
from pumpdiag.presentation.recommended_checks import advice_for
from tests.safety.pump import (
    CURRENT,
    DAY,
    FLOW,
    HEAT,
    HOUR,
    NOW,
    PRESSURE,
    VIB,
    assessed,
    running,
    saved,
)


@pytest.mark.parametrize(
    ("start", "end", "state"),
    [(0, None, "down"), (6, None, "down"), (0, 12, "stopped"), (0, 100, "down")],
)
def test_a_logged_failure_is_never_no_sign_that_it_failed(
    project, new, tmp_path, start, end, state
):
    stop = NOW - 2 * DAY
    new.loc[stop:] *= 0.001
    new.loc[stop:, HEAT] = 20
    api.set_settings(project, None, {"unlogged_stops": "stopped"})
    api.diagnose(project, sensors=saved(new, tmp_path / "new.csv"))
    assert "no sign that it failed" in assessed(project).sentence
    for source in ("typed", "status"):
        failure = api.Failure(
            mode="Leak", start=stop + start * HOUR, end=end and stop + end * HOUR, source=source
        )
        api.set_history(project, None, api.History(failures=[failure]))
        found = assessed(project)
        assert found.state == state and "no sign" not in found.sentence


def test_a_failure_that_it_ran_through_is_not_all_clear(project, new, tmp_path):
    api.diagnose(project, sensors=saved(new, tmp_path / "new.csv"))
    failure = api.Failure(mode="Leak", start=NOW - 2 * DAY)
    api.set_history(project, None, api.History(failures=[failure]))
    assert assessed(project).severity != "None" and "failure" in assessed(project).sentence


@pytest.mark.parametrize(
    ("mode", "suspect", "entry"),
    [
        ("Clogged impeller", "wear", "Blockage"),
        ("Impeller eroded", None, "Impeller wear"),
        ("Blocked balance line", None, "Balance line"),
        ("Rotor out of balance", None, "Imbalance"),
        ("Bearing overheating", None, "Overheating"),
        ("Motor bearing", None, "Bearing damage"),
        (UNKNOWN, "dry_running", "Dry running"),
        ("Code 17", "seal", "Leakage"),
        (UNKNOWN, None, "General"),
    ],
)
def test_advice_suits_the_mode_or_else_the_suspect_and_a_stopped_pump(mode, suspect, entry):
    assert advice_for(mode, None, suspect) == advice_for(entry)
    at_rest = " ".join(advice_for(mode, None, suspect, stopped=True).checks).lower()
    assert at_rest and "spectr" not in at_rest and "listen" not in at_rest


@pytest.mark.parametrize(("hour", "factor"), [(0, 2.2), (1, 2.2), (4, 2.2), (1, 1)])
def test_a_rise_in_the_last_two_samples_before_a_stop_is_named(
    project, new, tmp_path, hour, factor
):
    stop = (NOW - DAY).replace(hour=hour)
    new.loc[stop - 2 * HOUR :, VIB] *= factor
    new.loc[stop:, [VIB, PRESSURE, FLOW, CURRENT]] = 0
    api.set_settings(project, None, {"unlogged_stops": "stopped"})
    api.diagnose(project, sensors=saved(new, tmp_path / "new.csv"))
    assert (VIB in assessed(project).sentence) == (factor > 1)


@pytest.mark.parametrize("hours_short", [1, 2, 3, 4, 5])
def test_an_export_may_end_at_any_hour(project, new, tmp_path, hours_short):
    api.diagnose(project, sensors=saved(new[:-hours_short], tmp_path / "new.csv"))
    assert assessed(project).severity == "None"


@pytest.mark.parametrize("hours_short", [0, 2, 4])
def test_a_symptom_of_the_last_hours_is_no_all_clear(project, new, tmp_path, hours_short):
    new = new[: len(new) - hours_short].copy()
    new.loc[new.index[-2] :, HEAT] += 14
    api.diagnose(project, sensors=saved(new, tmp_path / "new.csv"))
    found = assessed(project)
    assert (found.state, found.severity) == ("no_alarm", "Low")
    assert "if it lasts" in found.sentence


def test_an_outage_that_nobody_explained_is_not_all_clear(project, new, tmp_path):
    new.loc[NOW - 2 * DAY : NOW - 40 * HOUR, [VIB, PRESSURE, FLOW, CURRENT]] = 0
    api.diagnose(project, sensors=saved(new, tmp_path / "new.csv"))
    assert "may have tripped" in assessed(project).sentence


@pytest.mark.parametrize("every", [4, 100])
def test_spikes_that_keep_coming_are_not_all_clear(project, new, tmp_path, every):
    new.loc[new.index[-3:-120:-every], VIB] = 14
    api.diagnose(project, sensors=saved(new, tmp_path / "new.csv"))
    assert (assessed(project).severity == "None") == (every == 100)


def test_the_finding_and_its_table_give_one_reading(project, new, tmp_path):
    new.loc[new.index[-72:], VIB] = np.linspace(3, 9, 72)
    new.loc[new.index[-72:], HEAT] += 12
    new = new.iloc[:-2]
    api.diagnose(project, sensors=saved(new, tmp_path / "new.csv"))
    found = assessed(project)
    (shown,) = (driver for driver in found.evidence if driver.tag == VIB)
    assert f"at {shown.actual:.2f} mm/s" in found.sentence


def test_a_limit_that_is_no_longer_passed_is_dated(project, new, tmp_path):
    new.loc[NOW - 5 * DAY :, VIB] *= 2
    new.loc[NOW - 4 * DAY : NOW - 3 * DAY, VIB] *= 2
    api.diagnose(project, sensors=saved(new, tmp_path / "new.csv"))
    found = assessed(project)
    assert f"limit of 6.4 until {format_date(NOW - 3 * DAY)}" in found.sentence
    assert found.evidence[0].actual < 6.4


def test_both_pages_give_the_day_on_which_a_renamed_alarm_was_raised(project, new, tmp_path):
    new.loc[NOW - 9 * DAY :, CURRENT] *= 1.3
    new.loc[NOW - 5 * DAY :, CURRENT] /= 1.3
    new.loc[NOW - 5 * DAY :, [VIB, HEAT]] *= [2.5, 1.2]
    api.diagnose(project, sensors=saved(new, tmp_path / "new.csv"))
    results = api.load_pump(project)
    first, *_, last = results.alarms
    for text in (assessed(project).basis, outlook(last, results, False)):
        assert f"Raised on {format_time(first.start)}" in text and format_time(last.start) in text


@pytest.mark.parametrize(
    ("tag", "readings", "said"),
    [
        (HEAT, 100, "past its limit"),
        (FLOW, -30, "check valve"),
        (HEAT, 20 + 75 * np.exp(-np.arange(48) / 6), None),
        (FLOW, -3, None),
    ],
)
def test_heat_or_reverse_flow_at_rest_is_not_all_clear(project, new, tmp_path, tag, readings, said):
    new.loc[new.index[-48:]] = [0, 20, 0, 0, 0]
    new.loc[new.index[-48:], tag] = readings
    api.set_settings(project, None, {"unlogged_stops": "stopped"})
    for name, part in (("a.csv", new[:-1]), ("b.csv", new[-2:])):
        api.diagnose(project, sensors=saved(part, tmp_path / name))
        found = assessed(project)
        assert (found.state, found.severity) == ("stopped", "Medium" if said else "None")
        assert not said or (said in found.sentence and tag in found.sentence)


@pytest.mark.parametrize("stopped", [False, True])
def test_repeated_readings_past_a_trip_limit_are_no_routine_day(project, new, tmp_path, stopped):
    new.loc[new.index[[-12, -18, -24]], VIB] = 14
    if stopped:
        new.loc[new.index[-4:]] = [0, 20, 0, 0, 0]
    api.set_settings(project, None, {"unlogged_stops": "stopped"})
    for name, part in (("a.csv", new[:-15]), ("b.csv", new[-15:])):
        api.diagnose(project, sensors=saved(part, tmp_path / name))
    found = assessed(project)
    assert found.severity == "Medium" and "past its trip limit" in found.sentence


def test_an_export_can_do_without_the_weather_but_not_the_flow(tmp_path):
    weather, table = "Ambient temperature", running()
    table[weather] = 15 + 5 * np.sin(np.arange(len(table)) / 3.8)
    table[HEAT] += 0.7 * (table[weather] - 15)
    for lost, state in ((weather, "no_alarm"), (FLOW, "cannot_tell")):
        api.learn(project := tmp_path / state, sensors=saved(table[:-240], tmp_path / "a.csv"))
        api.diagnose(project, sensors=saved(table[-240:].drop(columns=lost), tmp_path / "b.csv"))
        found = assessed(project)
        assert found.state == state and lost in found.sentence
