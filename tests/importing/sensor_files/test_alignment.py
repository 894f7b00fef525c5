from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from pumpdiag.domain.inputs.readings import SampleBlock, Sampling
from pumpdiag.importing.clock.alignment import align

START = np.datetime64("2024-03-14", "ns")
NAN = np.nan
TEN_MINUTE_MEANS = Sampling(
    step=timedelta(minutes=10), resampled=True, holds={"a": timedelta(hours=1)}
)


def block(minutes, **values):
    times = START + (np.asarray(minutes, float) * 60e9).astype("timedelta64[ns]")
    return SampleBlock(
        times, {tag: np.asarray(column, np.float32) for tag, column in values.items()}
    )


def minutes(readings):
    return ((readings.times - START) / np.timedelta64(1, "m")).tolist()


def test_a_wide_file_keeps_its_rows_gaps_jitter_and_blanks_without_a_copy():
    samples = block([0, 10, 20.25, 30, 500, 510, 520], a=[1, 2, NAN, NAN, 5, 6, 7])
    readings = align([[samples]], {"a": "bar", "gone": "m"})
    assert readings.times is samples.times
    assert readings.values["a"] is samples.values["a"]
    assert (readings.sampling.resampled, readings.units) == (False, {"a": "bar"})


def test_a_later_file_wins_but_its_blank_erases_nothing():
    readings = align(
        [[block([0, 1, 2], a=[1, 2, 3])], [block([1, 2, 3], a=[NAN, 9, 4], b=[5, 6, 7])]], {}
    )
    assert_array_equal(readings.values["a"], [1, 2, 9, 4])
    assert_array_equal(readings.values["b"], [NAN, 5, 6, 7])


def test_repeats_within_a_file_are_averaged_and_a_second_import_changes_nothing():
    file = [block([0, 1, 1, 1, 2], a=[1, 2, 4, NAN, 5])]
    assert_array_equal(align([file], {}).values["a"], [1, 3, 5])
    assert_array_equal(align([file, file], {}).values["a"], [1, 3, 5])


def test_a_slower_tag_is_held_for_about_its_own_interval():
    readings = align([[block(range(20), a=range(20)), block([1, 5, 9], b=[1, 2, 3])]], {})
    assert_array_equal(readings.values["b"], [NAN] + [1] * 4 + [2] * 4 + [3] * 6 + [NAN] * 5)


def test_an_absent_sample_of_a_regular_tag_stays_missing():
    present = [minute for minute in range(40) if minute != 7]
    readings = align([[block(range(40), a=range(40)), block(present, b=present)]], {})
    assert np.flatnonzero(np.isnan(readings.values["b"])).tolist() == [7]


def test_a_tag_scanned_evenly_but_recorded_on_change_keeps_its_value():
    scans = np.arange(2000)
    scanned = np.random.default_rng(0).normal(60, 1, len(scans)).round(1)
    changed = np.diff(scanned, prepend=0) != 0
    lossy = scans % 30 != 7
    blocks = [
        block(scans, every=scanned),
        block(scans[changed], on_change=scanned[changed]),
        block(scans[lossy], lossy=scanned[lossy]),
    ]
    values = align([blocks], {}).values
    assert_array_equal(values["on_change"], values["every"])
    assert_array_equal(np.isnan(values["lossy"]), ~lossy)


def test_on_change_samples_are_weighted_by_time():
    readings = align(
        [[block([0, 9, 9.25, 9.5, 10, 25], a=[0, 10, 10, 10, 4, 8])]], {}, TEN_MINUTE_MEANS
    )
    assert minutes(readings) == [0, 10, 20]
    assert_allclose(readings.values["a"], [0, 1, 4])


def test_nothing_is_held_across_a_bad_sample_or_past_the_limit():
    readings = align([[block([0, 10, 30, 120], a=[1, NAN, 2, 3])]], {}, TEN_MINUTE_MEANS)
    assert_array_equal(readings.values["a"], [1, 1, NAN] + [2] * 7 + [NAN] * 2 + [3])


def test_an_outage_has_no_rows_and_nothing_is_held_across_it():
    ticks = np.cumsum(np.random.default_rng(0).exponential(1, 600))
    ticks[300:] += 240
    readings = align([[block(ticks, a=ticks), block([ticks[290]], b=[5])]], {})
    rows = np.array(minutes(readings))
    assert readings.sampling.resampled
    assert not ((rows > ticks[299] + 1) & (rows < ticks[300])).any()
    assert np.isnan(readings.values["b"][rows > ticks[300]]).all()


def test_a_state_recorded_on_change_is_held_through_a_long_run():
    readings = align(
        [
            [
                block(range(0, 30000, 10), a=range(3000)),
                block([0, 20, 50, 9000, 9030], on=[1, 0, 1, 0, 1]),
            ]
        ],
        {},
    )
    assert not np.isnan(readings.values["on"]).any()


def test_blanks_in_a_slower_column_mean_not_recorded(read):
    rows = "".join(f"2024-03-14 10:{n:02},{n},{'' if n % 3 else n}\n" for n in range(9))
    readings = align([read("Time,a,b\n" + rows).pumps[0].blocks], {})
    assert_array_equal(readings.values["b"], [0, 0, 0, 3, 3, 3, 6, 6, 6])


def test_tags_read_one_after_another_share_a_row():
    blocks = [block(np.arange(100) + n / 6, **{f"t{n}": np.ones(100)}) for n in range(6)]
    assert align([blocks], {}).sampling.step == timedelta(minutes=1)


def test_a_change_of_rate_within_a_wide_file_keeps_its_rows():
    samples = block([*range(100), *range(100, 1100, 10)], a=np.ones(200))
    assert_array_equal(align([[samples]], {}).times, samples.times)


@pytest.mark.parametrize("files", [[], [[]], [[block([], a=[])]]])
def test_no_samples_give_no_rows(files):
    assert len(align(files, {}).times) == 0


@given(st.integers(0, 1000), st.floats(0.2, 0.8))
def test_later_samples_change_no_earlier_row(seed, share):
    random = np.random.default_rng(seed)
    ticks = {
        tag: np.cumsum(random.exponential(mean, 200 // mean)) for tag, mean in (("a", 1), ("b", 5))
    }
    numbers = {
        tag: np.where(random.random(len(each)) < 0.1, NAN, random.random(len(each)))
        for tag, each in ticks.items()
    }

    def until(end):
        return [
            [
                block(each[each <= end], **{tag: numbers[tag][each <= end]})
                for tag, each in ticks.items()
            ]
        ]

    whole = align(until(np.inf), {})
    start = align(until(200 * share), {}, whole.sampling)
    assert_array_equal(start.times, whole.times[: len(start.times)])
    for tag, column in start.values.items():
        assert_allclose(column, whole.values[tag][: len(column)], rtol=1e-6)


def recorded_on_change(jitter, lost=range(0)):
    """Scans each minute, with a stop from minute 1,000 to 4,000. `lost` were never stored."""
    random, scans, blocks = np.random.default_rng(0), np.arange(5000), []
    stopped = (scans >= 1000) & (scans < 4000)
    for tag, running, standing in (("flow", 200, 0), ("speed", 1480, 0), ("bearing", 60, 21)):
        values = np.where(stopped, standing, random.normal(running, 1, len(scans)).round(1))
        kept = (np.diff(values, prepend=-1) != 0) & ~np.isin(scans, lost)
        blocks.append(
            block((scans + jitter * random.random(len(scans)))[kept], **{tag: values[kept]})
        )
    return blocks


@pytest.mark.parametrize("jitter", [0, 0.9])
def test_a_stop_that_silences_every_tag_is_no_gap(jitter):
    readings = align([recorded_on_change(jitter, lost=range(4300, 4700))], {})
    rows = np.array(minutes(readings))
    stop = (rows > 1002) & (rows < 3999)
    assert stop.sum() == 2996
    assert set(readings.values["flow"][stop]) == {0}
    assert set(readings.values["bearing"][stop]) == {21}
    assert not ((rows > 4301) & (rows < 4699)).any()


def test_a_historian_that_samples_a_standing_pump_and_then_fails_leaves_a_gap():
    stored = np.r_[0:1200, 4000:5000]
    blocks = [*recorded_on_change(0), block(stored, ambient=np.full(len(stored), 15))]
    rows = np.array(minutes(align([blocks], {})))
    assert not ((rows > 1200) & (rows < 4000)).any()


def test_many_tags_that_each_record_the_stop_once_do_not_pass_for_steady_sampling():
    scans = np.r_[0:101, 300:400]
    values = np.where(scans == 100, 0, 50 + scans % 7)
    blocks = [block(10 * scans + n + scans % 3 / 4, **{f"t{n}": values}) for n in range(9)]
    readings = align([blocks], {})
    assert np.diff(minutes(readings)).max() == 10
    assert (readings.values["t0"] == 0).sum() > 190
