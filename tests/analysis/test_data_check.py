from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pumpdiag.analysis.quality.data_check import check_data, compare_new_data
from pumpdiag.domain.inputs.readings import Readings, Sampling
from pumpdiag.domain.records.history import Failure, History, Interval, Mark

ROWS = 3000
START = datetime(2024, 1, 1)
RUNNING = np.ones(ROWS, bool)
RAMP = np.linspace(0, 1, ROWS)


def hour(number):
    return START + timedelta(hours=number)


def noise(level=50.0, spread=1.0, seed=0):
    return np.random.default_rng(seed).normal(level, spread, ROWS)


def readings(hours=range(ROWS), units=None, **tags):
    times = np.datetime64(START, "ns") + np.array(hours) * np.timedelta64(1, "h")
    values = {tag: np.asarray(column, np.float32) for tag, column in tags.items()}
    return Readings(times, values, Sampling(step=timedelta(hours=1)), units or {})


def altered(column, rows, value):
    column = column.copy()
    column[rows] = value
    return column


def graded(column, running=RUNNING):
    return check_data(readings(tag=column), running, (), History()).tags[0]


@pytest.mark.parametrize(
    ("column", "grade", "words"),
    [
        (np.full(ROWS, np.nan), "unusable", "no values"),
        (np.full(ROWS, 7), "unusable", "always 7"),
        (altered(np.zeros(ROWS), 5, 1), "doubtful", "nearly constant"),
        (np.arange(ROWS), "unusable", "counter"),
        (np.arange(ROWS) % 500, "unusable", "resets"),
        (np.cumsum(noise(5)), "unusable", "counter"),
        (altered(noise(), slice(0, 2700), np.nan), "unusable", "missing for 90 %"),
        (altered(noise(), slice(24, 624), np.nan), "doubtful", "25 days from 2024-01-02"),
        (altered(noise(), slice(48, 348), 50), "doubtful", "frozen once, for 10 %"),
        (altered(noise(), slice(48, 72), 50), "good", "1 day from 2024-01-03"),
        (altered(noise(), 100, 400), "good", "spikes once"),
        (altered(noise(), slice(50, None, 150), 400), "doubtful", "spikes 20 times"),
        (altered(noise(), slice(0, 90), -9999), "doubtful", "-9999 90 times"),
        (altered(noise(), 3, 3.4e38), "doubtful", "3.4e+38"),
    ],
)
def test_trouble_is_graded_with_its_reason(column, grade, words):
    check = graded(column)
    assert check.grade == grade
    assert words in check.reasons[0]


@pytest.mark.parametrize(
    "column",
    [
        pytest.param(noise(3570, 0.5), id="steady speed"),
        pytest.param(noise(2, 0.02) + 6 * RAMP, id="steady wear"),
        pytest.param(2 + np.expm1(4 * RAMP), id="smooth run-up"),
        pytest.param(np.round(20 + 6 * np.sin(60 * RAMP)), id="coarse temperature"),
        pytest.param(np.arange(ROWS) // 100 % 2, id="switch"),
        pytest.param(np.repeat(noise()[:60], 50), id="set point"),
        pytest.param(np.minimum(noise(9900, 50).round(), 9999), id="really reads 9999"),
    ],
)
def test_sound_tags_are_left_alone(column):
    check = graded(column)
    assert (check.grade, check.reasons) == ("good", ())


@pytest.mark.parametrize("at_rest", [0, np.nan])
def test_what_a_tag_does_while_the_pump_is_stopped_does_not_count(at_rest):
    check = graded(altered(noise(), slice(1000, None), at_rest), np.arange(ROWS) < 1000)
    assert (check.grade, check.reasons) == ("good", ())
    assert 47 < check.low < check.median < check.high < 53


def test_sentinels_stay_out_of_the_usual_range():
    assert graded(altered(noise(), slice(0, 600), -9999)).low > 45


def test_the_later_of_two_copies_is_named():
    data = readings(a=noise(), b=noise(), c=noise() * 1.8 + 32, twin=noise() + noise(0, 0.05, 1))
    checks = check_data(data, RUNNING, (), History()).tags
    assert [check.grade for check in checks] == ["good", "unusable", "doubtful", "good"]
    assert checks[1].reasons == ("a duplicate of a",)


def test_gaps_and_blanks_show_in_the_coverage():
    hours = [*range(1000), *range(2000, 4000)]
    data = readings(hours, a=noise(), b=altered(noise(seed=1), slice(0, 505), np.nan))
    check = check_data(data, RUNNING, (), History())
    assert check.gaps == (Interval(start=hour(1000), end=hour(2000)),)
    assert check.coverage.loc[[hour(0), hour(500), hour(1500), hour(3990)]].values.tolist() == [
        [1, 0],
        [1, 0.5],
        [0, 0],
        [1, 1],
    ]


@given(st.lists(st.floats(width=32), min_size=1, max_size=40), st.booleans())
def test_any_values_get_a_grade_and_match_themselves(values, runs):
    data, running = readings(range(len(values)), a=values), np.full(len(values), runs)
    check = check_data(data, running, (), History())
    assert check.tags[0].grade == "good" or check.tags[0].reasons
    assert "tag_renamed" not in {f.code for f in compare_new_data(data, running, check, ["a"])}


def against_stops(*failures, marks=()):
    stops = [Interval(start=hour(at), end=hour(at + 20)) for at in (106, 500)]
    history = History(failures=failures, marks=marks)
    return check_data(readings(a=noise()), RUNNING, stops, history)


@pytest.mark.parametrize(
    "entry",
    [
        {"start": hour(114)},
        {"start": hour(100), "end": hour(126)},
        {"start": hour(128)},
        {"start": hour(96), "date_only": True},
    ],
)
def test_a_logged_time_hours_from_the_stop_is_offered_the_stop(entry):
    check = against_stops(Failure(mode="Leak", **entry))
    assert [correction.stop for correction in check.corrections] == [hour(106)]
    assert [stop.start for stop in check.unlogged_stops] == [hour(500)]


def test_a_prompt_entry_and_a_leak_that_ran_for_days_are_not_corrected():
    prompt = Failure(mode="Trip", start=hour(106.5))
    check = against_stops(prompt, Failure(mode="Leak", start=hour(340), end=hour(520)))
    assert check.corrections == check.unlogged_stops == check.findings == ()


def test_a_planned_stop_is_neither_unlogged_nor_offered():
    planned = Mark(kind="planned_stop", start=hour(500), end=hour(520))
    check = against_stops(Failure(mode="Leak", start=hour(490)), marks=(planned,))
    assert not check.corrections
    assert [stop.start for stop in check.unlogged_stops] == [hour(106)]


@pytest.mark.parametrize("year", [1024, 2023, 9024])
def test_a_failure_outside_the_data_is_named(year):
    check = against_stops(Failure(mode="Leak", start=datetime(year, 5, 1)))
    (finding,) = (f for f in check.findings if f.code == "failures_outside_data")
    assert f"Leak on {year}-05-01" in finding.text


def pump(seed):
    levels = {"vibration": (2.5, 0.1), "bearing": (62, 1), "flow": (300, 5), "axial": (0, 0.01)}
    return {tag: noise(*level, seed + n) for n, (tag, level) in enumerate(levels.items())}


def compared(new, running=RUNNING):
    old = pump(0)
    check = check_data(readings(**old), RUNNING, (), History())
    return compare_new_data(readings(**new), running, check, list(old))


def named(findings):
    return [(finding.code, finding.tag) for finding in findings]


def test_a_tag_that_is_absent_or_has_ceased_is_missing():
    new = pump(10)
    del new["flow"]
    new["bearing"][-48:] = np.nan
    new["vibration"][100:130] = np.nan
    assert named(compared(new)) == [("tag_missing", "bearing"), ("tag_missing", "flow")]
    assert named(compared(new, ~RUNNING)) == [("tag_missing", "flow")]


def test_a_renamed_tag_is_matched_with_its_new_name():
    new = pump(10)
    new["ambient"], new["FT_101"] = noise(20), new.pop("flow")
    (finding,) = compared(new)
    assert (finding.code, finding.tag) == ("tag_renamed", "flow")
    assert "FT_101" in finding.text
