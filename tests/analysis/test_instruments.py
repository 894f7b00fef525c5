import numpy as np
import pytest

from tests.analysis.simulated import Pump, day, worn_model, worn_pump


@pytest.mark.parametrize(
    ("kind", "until", "value"),
    [
        ("frozen", 354, 51.0),
        ("missing", 354, np.nan),
        ("impossible", 354, -9999.0),
        ("impossible", 354, 3.4e38),
        ("spike", 350.12, 120.0),
    ],
)
def test_instrument_trouble_is_reported_and_raises_no_alarm(kind, until, value):
    pump = worn_pump()
    pump.values["seal"][pump.rows(350.1, until)] = value
    diagnosis = pump.diagnose(worn_model())
    (fault,) = diagnosis.instrument_faults
    assert (fault.tag, fault.kind) == ("seal", kind)
    assert day(350.1) <= fault.start < day(350.13)
    assert day(until - 0.03) <= fault.end < day(until)
    assert diagnosis.alarms[-1].end < day(330)


def test_a_coarse_sensor_that_repeats_itself_is_not_frozen():
    pump = Pump(120)
    pump.values["seal"] = np.round(pump.values["seal"] / 6) * 6
    assert pump.diagnose(pump.learn(until=90)).instrument_faults == ()


def test_a_steady_tag_is_watched_too():
    pump = Pump(120)
    pump.values["speed"] = 3570 + np.random.default_rng(0).standard_normal(len(pump.days))
    (alarm,) = pump.shift(["speed"], 100, 120, -60).new_alarms(pump.learn(until=90))
    assert alarm.drivers[0].tag == "speed"


def test_a_slow_warm_up_after_each_start_raises_no_alarm():
    pump = Pump(200)
    for start in range(20, 200, 20):
        rows = pump.rows(start, 200)
        pump.values["bearing"][rows] -= 30 * np.exp(-(pump.days[rows] - start) / 0.2)
        pump.stop(start - 1, start)
    assert pump.diagnose(pump.learn(until=130)).alarms == ()


@pytest.mark.parametrize("dead", [np.nan, 51.0])
def test_a_dead_transmitters_stray_reading_raises_no_alarm(dead):
    pump = worn_pump()
    pump.values["seal"][pump.rows(350.1, 356)] = dead
    pump.values["seal"][354 * 48] = 120.0
    assert pump.diagnose(worn_model()).alarms[-1].end < day(330)
