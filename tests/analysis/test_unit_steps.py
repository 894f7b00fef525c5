from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from pumpdiag.analysis.quality.unit_steps import find_unit_changes
from pumpdiag.domain.inputs.readings import Readings, Sampling
from pumpdiag.domain.records.tags import Tag

ROWS = 9000


def changes_in(values, quantity):
    times = pd.date_range("2024-01-01", periods=ROWS, freq="15min").to_numpy("datetime64[ns]")
    other = np.random.default_rng(1).normal(50, 1, ROWS)
    readings = Readings(
        times,
        {"x": values.astype(np.float32), "other": other.astype(np.float32)},
        Sampling(step=timedelta(minutes=15)),
        tag_table={"x": Tag(name="x", quantity=quantity)},
    )
    return find_unit_changes(readings, np.ones(ROWS, bool), datetime(2024, 1, 1))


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
