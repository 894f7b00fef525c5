from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from pumpdiag.analysis.quality.unit_changes import find_unit_changes
from pumpdiag.analysis.running.rule import is_running, learn_running_rule
from pumpdiag.domain.inputs.readings import Readings, Sampling
from pumpdiag.domain.records.history import History
from pumpdiag.domain.records.settings import Settings
from pumpdiag.domain.records.tags import Tag
from tests.shared_data import shared

ROWS = 9000


def changes_in(values, quantity=None, stopped_from=ROWS):
    times = pd.date_range("2024-01-01", periods=ROWS, freq="15min").to_numpy("datetime64[ns]")
    other = np.random.default_rng(1).normal(50, 1, ROWS)
    readings = Readings(
        times,
        {"x": values.astype(np.float32), "other": other.astype(np.float32)},
        Sampling(step=timedelta(minutes=15)),
        tag_table={"x": Tag(name="x", quantity=quantity)},
    )
    return find_unit_changes(readings, np.arange(ROWS) < stopped_from, datetime(2024, 1, 1))


@pytest.mark.parametrize(
    ("quantity", "level", "factor", "offset"),
    [("winding_temperature", 60, 1.8, 32), ("other_pressure", 0.2, 6.895, 0)],
)
def test_a_repair_is_no_change_of_unit_whatever_the_fault_had_grown_to(
    quantity, level, factor, offset
):
    healthy = level * np.random.default_rng(0).normal(1, 0.01, ROWS)
    in_other_unit, rows = healthy * factor + offset, np.arange(ROWS)
    fault = np.interp(rows, [3000, 5800], [0, 1]) * (rows < 6000)
    assert not changes_in(healthy + fault * (in_other_unit - healthy), quantity)
    (change,) = changes_in(np.where(rows < 6000, in_other_unit, healthy), quantity)
    assert change.factor == pytest.approx(1 / factor, rel=0.01)


def stepped(level, factor, offset=0, rows=slice(8000, None)):
    values = level * np.random.default_rng(0).normal(1, 0.01, ROWS)
    values[rows] = values[rows] * factor + offset
    return values


@pytest.mark.parametrize(("factor", "offset"), [(1 / 25.4, 0), (10, 0), (1.8, 32)])
def test_a_nameless_tags_new_unit_is_reported_but_not_converted(factor, offset):
    (change,) = changes_in(stepped(62, factor, offset))
    assert (change.at, change.is_plain) == (datetime(2024, 3, 24, 8), False)


def test_a_new_unit_that_makes_the_pump_look_stopped_is_reported():
    (change,) = changes_in(stepped(1480, 1 / 60), "speed", stopped_from=8000)
    assert change.factor == pytest.approx(1 / 60, rel=0.02)


def test_faults_dips_and_collapses_are_not_new_units():
    noise = np.random.default_rng(2).normal(0, 0.5, ROWS)
    assert not changes_in(stepped(2.5, 1) * (1 + 15 * np.linspace(0, 1, ROWS) ** 3))
    assert not changes_in(stepped(62, 1, 82))
    assert not changes_in(stepped(300, 0.01, rows=slice(8000, 8020)))
    assert not changes_in(stepped(300, 0.01) + noise)


def test_no_week_of_a_real_pump_ends_in_a_new_unit():
    table = pd.read_csv(shared("data/kaggle-pump/hourly.csv")).filter(like="sensor")
    times = pd.date_range("2018-04-01", periods=len(table), freq="h").to_numpy("datetime64[ns]")
    columns = {tag: table[tag].to_numpy(np.float32) for tag in table}
    data = Readings(times, columns, Sampling(step=timedelta(hours=1)))
    running = is_running(data, learn_running_rule(data.rows(slice(61 * 24)), History(), Settings()))
    for end in range(61 * 24, len(table), 168):
        assert not find_unit_changes(data.rows(slice(end)), running[:end], datetime.min)
