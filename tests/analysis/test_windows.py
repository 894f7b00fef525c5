from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pumpdiag.analysis.methods.published.features import features_of, fit_scaling
from pumpdiag.analysis.preparation.window_length import choose_window
from pumpdiag.analysis.preparation.windows import complete, window_statistics
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.learning.prepared import STATISTICS
from tests.analysis.simulated import readings_of


def summarise(times, values, length, usable=None):
    everywhere = np.ones(len(times), bool)
    usable = everywhere if usable is None else usable
    return window_statistics(times, values, list(values), length, usable=usable, running=usable)


@given(
    seed=st.integers(0, 1000),
    rows=st.integers(1, 400),
    seconds=st.sampled_from([1, 7, 600, 21600]),
    level=st.sampled_from([0, -40, 1e5]),
    year=st.sampled_from(["1969", "2024"]),
)
def test_statistics_match_pandas_at_any_spacing(seed, rows, seconds, level, year):
    rng = np.random.default_rng(seed)
    steps = np.ceil(rng.exponential(seconds / 5, rows) * rng.choice([1, 1, 1, 30], rows))
    times = np.datetime64(year, "ns") + steps.cumsum().astype("timedelta64[s]")
    column = (level + rng.standard_normal(rows)).astype(np.float32)
    column[rng.random(rows) < 0.2] = np.nan
    usable, before = rng.random(rows) < 0.8, column.copy()

    windows = summarise(times, {"a": column}, timedelta(seconds=seconds), usable)

    starts = pd.DatetimeIndex(times).floor(f"{seconds}s")
    groups = pd.Series(np.where(usable, column, np.nan), starts, float).groupby(level=0)
    expected = groups.agg(list(STATISTICS))
    expected.loc[groups.count() == 1, "std"] = 0
    np.testing.assert_array_equal(windows.starts, expected.index)
    np.testing.assert_allclose(windows.statistics[:, 0], expected, rtol=1e-6, atol=1e-5)
    np.testing.assert_array_equal(windows.samples[:, 0], groups.count())
    np.testing.assert_allclose(
        windows.running_share, pd.Series(usable).groupby(starts).mean(), 1e-6
    )
    np.testing.assert_array_equal(column, before)


def test_features_are_the_statistics_of_z_scored_samples():
    readings = readings_of({"a": np.random.default_rng(0).gamma(2, 3, 100) + 500})
    windows = summarise(readings.times, readings.values, timedelta(hours=6))
    scaling = fit_scaling(windows, complete(windows))
    samples = pd.Series(readings.values["a"], readings.times, float)
    expected = ((samples - samples.mean()) / samples.std()).resample("6h").agg(list(STATISTICS))
    features = features_of(windows, scaling, np.arange(len(expected)))
    np.testing.assert_allclose(features, expected, atol=1e-4)


def test_a_historians_overflow_value_costs_only_its_window():
    readings = readings_of({"a": [1, 2, 3.4e38, 4, 5, 6]})
    windows = summarise(readings.times, readings.values, timedelta(hours=3))
    assert complete(windows).tolist() == [False, True]


@pytest.mark.parametrize(
    ("step", "rows", "window"),
    [
        ("10min", 100_000, "6h"),
        ("1h", 3672, "6h"),
        ("1h", 300, "3h"),
        ("1min", 10_080, "1h"),
        ("1s", 400, "3s"),
        ("1020ms", 400, "3s"),
        ("1s", 86_400, "10min"),
        ("4h", 2000, "12h"),
        ("1D", 300, "1D"),
        ("7D", 200, "7D"),
    ],
)
def test_the_window_suits_the_history(step, rows, window):
    readings = readings_of({"a": np.zeros(rows)}, step)
    assert choose_window(readings.times, readings.sampling.step, 1, None)[0] == pd.Timedelta(window)


def test_a_long_gap_does_not_count_as_history():
    times = readings_of({"a": np.zeros(2000)}, "1min").times.copy()
    times[1000:] += np.timedelta64(365, "D")
    assert choose_window(times, timedelta(minutes=1), 1, None)[0] <= timedelta(minutes=20)


@pytest.mark.parametrize(("minutes", "tags", "cause"), [(10, 1, "shorter"), (60, 10**6, "limit")])
def test_an_impossible_window_is_refused(minutes, tags, cause):
    times = readings_of({"a": np.zeros(500)}).times
    with pytest.raises(InputError, match=cause) as refusal:
        choose_window(times, timedelta(hours=1), tags, timedelta(minutes=minutes))
    assert refusal.value.setting == "window"
