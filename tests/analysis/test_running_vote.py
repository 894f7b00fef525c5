"""Running or stopped, where the tag table says what the tags measure."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from pumpdiag.analysis.running.rule import is_running, learn_running_rule
from pumpdiag.domain.inputs.readings import Readings, Sampling
from pumpdiag.domain.records.settings import Settings
from pumpdiag.domain.records.tags import Tag
from tests.analysis.health.small_pump import FAILED, TAGS, described, logged, pump, rows
from tests.analysis.test_running import NOTHING, found
from tests.shared_data import shared

SOME = [(), ("speed",), ("vibration",), ("speed", "vibration"), ("speed", "current")]


@pytest.mark.parametrize("stops", [[], FAILED])
@pytest.mark.parametrize("without", SOME)
def test_no_flow_and_running_dry_are_running(stops, without):
    readings = described(pump(stops, without=without))
    readings.values["flow"][rows(70, 74)] = 0
    readings.values["flow"][rows(80, 84)] *= 0.02
    readings.values.get("current", np.zeros(0))[rows(80, 84)] *= 0.3
    assert found(readings) == found(readings, readings.rows(rows(0, 60))) == stops


def test_full_speed_outranks_a_collapse_of_current_and_flow():
    readings = described(pump(FAILED, without=["vibration"]))
    for tag in ("flow", "current"):
        readings.values[tag][rows(70, 74)] *= 0.02
    assert found(readings, readings.rows(rows(0, 60))) == FAILED


@pytest.mark.parametrize("stops", [[], FAILED])
@pytest.mark.parametrize("without", [(), ("speed",)])
@pytest.mark.parametrize("reading", [0, -9999, np.nan])
def test_a_dead_transmitter_is_no_stop(stops, without, reading):
    readings = described(pump(stops, without=without))
    readings.values["current"][rows(70, 78)] = reading
    assert found(readings) == stops


@pytest.mark.parametrize("without", SOME[:4])
def test_a_frozen_or_spiking_current_hides_no_stop(without):
    readings = described(pump(FAILED, without=without))
    readings.values["current"][rows(39, 43)] = 41
    readings.values["current"][rows(25.5, 26).start] = 240
    assert found(readings, described(pump(FAILED, without=without))) == FAILED


def test_a_header_flow_and_a_set_point_do_not_hide_a_standby_pump():
    stops = [(7, 14), (21, 28), (35, 42), (49, 56)]
    readings, partner = described(pump(stops)), pump([(10, 11)], seed=1)
    readings.values["flow"][:] = partner.values["flow"]
    readings.values["speed"][:] = 1480
    assert found(readings) == stops


def test_a_first_stop_after_training_is_found():
    readings = described(pump([(70, 72)]))
    assert found(readings, readings.rows(rows(0, 60))) == [(70, 72)]


def test_a_running_flag_alone_is_enough():
    plain = pump(FAILED)
    values = {
        "running": np.float32(plain.values["speed"] > 700),
        "ambient": plain.values["ambient"],
    }
    assert found(described(replace(plain, values=values))) == FAILED


def test_an_empty_tank_is_no_stop():
    plain = pump(without=["speed", "flow", "current", "vibration", "ambient"])
    level = pump(FAILED).values["flow"]
    readings = replace(plain, values={**plain.values, "level": level})
    assert found(readings) == FAILED
    assert found(described(readings)) == []


def test_a_tag_shared_with_another_pump_never_decides():
    plain = pump(without=["speed", "current", "vibration"])
    plain.values["flow"][rows(70, 74)] = 0
    shared_flow = {"flow": Tag(name="flow", quantity="flow", pumps=("P-1A", "P-1B"))}
    assert found(described(plain)) == [(70, 74)]
    assert found(replace(plain, tag_table=shared_flow)) == []


def test_signals_that_rest_above_zero_are_told_by_their_behaviour():
    plain = described(pump(FAILED))
    offset = {tag: column + 3 * TAGS[tag][0] for tag, column in plain.values.items()}
    assert found(replace(plain, values=offset), history=logged(FAILED[:3])) == FAILED


@pytest.mark.parametrize(
    ("name", "quantities", "turning"),
    [
        (
            "sewage_pumps",
            {"Flow": "flow", "Power": "power", "Frequency": "speed", "Station flow": "flow"},
            "Frequency",
        ),
        ("compressors", {"Flow": "flow", "Speed": "speed"}, "Speed"),
    ],
)
def test_real_machines_run_while_their_shafts_turn(name, quantities, turning):
    everyone = pd.read_parquet(shared(f"data/field/{name}.parquet"))
    full = everyone[turning].quantile(0.9)
    for machine, table in everyone.groupby("Pump"):
        readings = Readings(
            table["Time"].to_numpy("M8[ns]"),
            {tag: table[tag].to_numpy() for tag in table.select_dtypes("number")},
            Sampling(step=table["Time"].diff().median().to_pytimedelta()),
            tag_table={tag: Tag(name=tag, quantity=each) for tag, each in quantities.items()},
        )
        running = is_running(readings, learn_running_rule(readings, NOTHING, Settings()))
        assert running[table[turning] > 0.5 * full].mean() > 0.99, machine
        assert running[table[turning] < 0.02 * full].mean() < 0.01, machine
