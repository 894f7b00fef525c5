from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pumpdiag.analysis.running.rule import is_running, learn_running_rule, stops_of
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.readings import Readings, Sampling
from pumpdiag.domain.records.history import History, Mark
from pumpdiag.domain.records.settings import Settings
from tests.analysis.health.small_pump import FAILED, TAGS, day, logged, pump, rows
from tests.shared_data import shared

NOTHING = History()


def found(readings, training=None, history=NOTHING, **settings):
    rule = learn_running_rule(training or readings, history, Settings(**settings))
    stops = stops_of(readings.times, is_running(readings, rule))
    return [tuple((time - day(0)) / timedelta(days=1) for time in (s.start, s.end)) for s in stops]


def read(path, **options):
    table = pd.read_csv(path, index_col=0, parse_dates=True, **options)
    values = {tag: table[tag].to_numpy("float32") for tag in table.select_dtypes("number")}
    sampling = Sampling(step=(table.index[1] - table.index[0]).to_pytimedelta())
    return table, Readings(table.index.to_numpy("M8[ns]"), values, sampling)


@given(st.sets(st.sampled_from(["speed", "flow", "current", "vibration"]), max_size=3))
def test_any_one_collapsing_tag_is_enough(without):
    assert found(pump(FAILED, without=without)) == FAILED


@given(st.floats(0.6, 2.5))
def test_renamed_and_bent_tags_give_the_same_stops(power):
    plain = pump(FAILED, without=["speed"])
    bent = {f"X{n}": np.abs(column) ** power for n, column in enumerate(plain.values.values())}
    assert found(Readings(plain.times, bent, plain.sampling)) == FAILED


def test_half_speed_is_running_with_or_without_real_stops():
    for stops in ([], FAILED):
        readings = pump(stops)
        for tag, share in {"speed": 0.5, "flow": 0.5, "current": 0.125, "vibration": 0.6}.items():
            readings.values[tag][rows(60, 75)] *= share
        assert found(readings) == stops


@pytest.mark.parametrize("stops", [[], FAILED])
@pytest.mark.parametrize("reading", [0, -9999, np.nan])
def test_a_dead_transmitter_is_no_stop(stops, reading):
    readings = pump(stops)
    readings.values["speed"][rows(70, 78)] = reading
    assert found(readings) == stops


def test_a_rare_violent_fault_does_not_make_the_rest_a_stop():
    readings = pump()
    readings.values["vibration"][rows(70, 73)] *= 30
    readings.values["bearing"][rows(70, 73)] += 30
    assert found(readings) == []


def test_a_standby_pump_is_mostly_stopped():
    stops = [(0, 20), (20.5, 50), (51, 80), (80.25, 90)]
    assert found(pump(stops))[:3] == stops[:3]


def test_a_first_stop_after_training_is_found():
    readings = pump([(70, 72)], without=["speed"])
    assert found(readings, training=readings.rows(rows(0, 60))) == [(70, 72)]


def test_the_log_shows_stops_in_tags_that_never_fall_to_zero():
    plain = pump(FAILED)
    offset = {tag: column + 3 * TAGS[tag][0] for tag, column in plain.values.items()}
    readings = Readings(plain.times, offset, plain.sampling)
    assert found(readings, history=logged(FAILED[:3])) == FAILED


def test_missing_tags_and_blank_rows_do_not_split_a_stop():
    readings = pump(FAILED, without=["speed", "flow", "current", "vibration"])
    for column in readings.values.values():
        column[rows(40.5, 41)] = np.nan
    assert found(readings, training=pump(FAILED)) == FAILED


def test_excluded_time_teaches_nothing():
    history = History(marks=(Mark(start=day(9), end=day(12), kind="excluded"),))
    assert not learn_running_rule(pump([(10, 11)]), history, Settings()).stops_seen


def test_the_engineer_names_the_tag_and_the_threshold():
    readings = pump(FAILED)
    readings.values["flow"][rows(70, 71)] = 60
    assert found(readings, running_tag="flow") == FAILED
    assert found(readings, running_tag="flow", running_threshold=80) == [*FAILED, (70, 71)]


@pytest.mark.parametrize("settings", [{"running_tag": "sped"}, {"running_threshold": 3}])
def test_a_choice_that_cannot_apply_is_refused(settings):
    with pytest.raises(InputError) as caught:
        found(pump(), **settings)
    assert caught.value.setting == "running_tag"


def test_faults_on_the_skab_rig_are_no_stops():
    for path in sorted(shared("data/skab").glob("*/*.csv")):
        _, readings = read(path, sep=";", usecols=range(9))
        for training in (readings.rows(slice(0, 400)), readings):
            running = is_running(readings, learn_running_rule(training, NOTHING, Settings()))
            # One recording ends with the rig being switched off.
            assert running[:-5].all(), path


def test_the_kaggle_pump_is_told_from_the_machine_beside_it():
    table, readings = read(shared("data/kaggle-pump/hourly.csv"))
    running = is_running(readings, learn_running_rule(readings, NOTHING, Settings()))
    assert running[table["machine_status"] == "NORMAL"].mean() > 0.98
    assert running[table["machine_status"] == "RECOVERING"].mean() < 0.05
