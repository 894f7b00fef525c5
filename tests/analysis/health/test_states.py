"""The model: fitting, the fault magnitude and the state of each sample."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pumpdiag.analysis.health.belief import outage_beliefs
from pumpdiag.analysis.health.fitting import fit_health
from pumpdiag.analysis.health.magnitude import Indicators
from pumpdiag.analysis.health.outages import judge_outages
from pumpdiag.analysis.spans import row_at
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.history import History
from pumpdiag.domain.records.settings import Settings
from tests.analysis.health.small_pump import (
    FAILED,
    PER_DAY,
    TAGS,
    day,
    fitted,
    logged,
    new_outages,
    pump,
    rows,
    states,
    without_rows,
)

NEW = (70, 72)
FUTURE_ROWS = st.integers(60 * PER_DAY, 80 * PER_DAY)


@cache
def untidy():
    """A new outage among blanks, a gap and a second, brief stop."""
    readings = pump([*FAILED, NEW, (72.1, 72.2)])
    readings.values["speed"][rows(69, 71)] = np.nan
    for column in readings.values.values():
        column[rows(71.2, 71.4)] = np.nan
    return fitted(without_rows(readings, 64, 66), logged(FAILED))


def judged(trace):
    return judge_outages(untidy().model, trace, logged(FAILED), (), Settings())


def test_an_outage_is_one_broken_sample_then_recovering():
    health = fitted(pump([*FAILED, NEW]), logged(FAILED)).health()
    onset = 70 + 1 / PER_DAY
    assert states(health, 53, 70) == states(health, 72, 90) == {"NORMAL"}
    assert states(health, 70, onset) == {"BROKEN"}
    assert states(health, onset, 72) == {"RECOVERING"}


@given(FUTURE_ROWS)
def test_a_state_never_depends_on_later_samples(cut):
    whole, part = untidy().trace(), untidy().trace(untidy().readings.rows(slice(0, cut)))
    np.testing.assert_array_equal(part.magnitudes, whole.magnitudes[:cut])
    np.testing.assert_array_equal(judged(part).states, judged(whole).states[:cut])


@given(st.lists(FUTURE_ROWS, min_size=1, max_size=5))
def test_pieces_give_the_same_as_the_whole(cuts):
    readings, trace = untidy().readings, None
    for cut in [*sorted(cuts), None]:
        first = row_at(readings.times, trace.resume_from) if trace else 0
        assert not trace or len(trace.times) - first < 2 * PER_DAY
        trace = untidy().trace(readings.rows(slice(first, cut)), trace)
    whole = untidy().trace()
    np.testing.assert_array_equal(trace.magnitudes, whole.magnitudes)
    np.testing.assert_array_equal(judged(trace).states, judged(whole).states)
    assert judged(trace).outages == judged(whole).outages


def test_fitting_reads_nothing_after_the_training_period():
    own = untidy()
    again = fit_health(own.readings, own.prepared, Settings())
    assert again.onset_threshold == own.model.onset_threshold
    np.testing.assert_array_equal(again.fusion.weights, own.model.fusion.weights)


@pytest.mark.parametrize("context", [2, 22])
def test_context_does_not_delay_or_lose_a_one_sample_outage(context):
    brief = (70, 70 + 1 / PER_DAY)
    health = fitted(pump([*FAILED, brief]), logged(FAILED), context=context).health()
    assert states(health, *brief) == {"BROKEN"}
    assert states(health, brief[1], 90) == {"NORMAL"}


@pytest.mark.parametrize(("context", "outages"), [(2, 2), (12, 1)])
def test_a_relapse_within_context_is_the_same_outage(context, outages):
    readings = pump([*FAILED, NEW, (72.125, 73)])
    assert len(new_outages(fitted(readings, logged(FAILED), context=context).health())) == outages


def test_the_belief_outlasts_a_hovering_magnitude_for_at_most_context_samples():
    model = untidy().model.replace(onset_threshold=5, sharpness=2, persistence=0.99, context=4)

    times = untidy().readings.times

    def believed(*magnitudes):
        flags = np.ones(len(magnitudes), bool)
        beliefs, _ = outage_beliefs(
            model, Indicators(times[: len(flags)], np.array(magnitudes), ~flags, ~flags, flags)
        )
        return (beliefs > 0.5).astype(int).tolist()

    assert believed(4.9, 6, 4.9, 4.9, 4.9, 4.9) == [0, 1, 1, 1, 1, 0]
    assert believed(4.9, 6, 1, 4.9) == [0, 1, 0, 0]


@pytest.mark.parametrize("stops", [[], FAILED])
def test_a_degrading_pump_that_runs_is_not_broken(stops):
    readings = pump(stops)
    growth = np.linspace(0, 1, 20 * PER_DAY)
    readings.values["vibration"][rows(70, 90)] += 20 * growth
    readings.values["bearing"][rows(70, 90)] += 40 * growth
    readings.values["flow"][rows(70, 90)] -= 30 * growth
    assert states(fitted(readings, logged(stops)).health(), 60, 90) == {"NORMAL"}


def test_the_expectation_follows_normal_drift_but_never_a_fault():
    own, magnitudes = fitted(pump(), History()), {}
    for rise in (0.15, 3):
        readings = pump()
        readings.values["vibration"][rows(70, 90)] += rise
        magnitudes[rise] = own.trace(readings).magnitudes
    healthy = own.trace().magnitudes[rows(75, 90)].mean()
    assert magnitudes[0.15][rows(75, 90)].mean() == pytest.approx(healthy, rel=0.05)
    assert magnitudes[3][rows(70, 90)].min() > own.model.onset_threshold


def test_a_turndown_that_training_never_saw_is_no_outage():
    readings = pump(FAILED)
    for tag, share in {"speed": 0.75, "flow": 0.75, "current": 0.45, "vibration": 0.75}.items():
        readings.values[tag][rows(*NEW)] *= share
    assert states(fitted(readings, logged(FAILED)).health(), *NEW) == {"NORMAL"}


def test_a_collapse_of_output_is_an_outage_though_the_motor_turns():
    readings = pump(FAILED)
    for tag in ("flow", "current", "speed", "vibration"):
        readings.values[tag][rows(*NEW)] *= 0.35
    readings.values["bearing"][rows(*NEW)] -= 20
    (outage,) = new_outages(fitted(readings, logged(FAILED)).health())
    assert (outage.kind, outage.start, outage.end) == ("detected", day(70), day(72))


@pytest.mark.parametrize("tag", TAGS)
@pytest.mark.parametrize("trouble", ["zero", "spike", "blank", "frozen", "absent"])
def test_one_bad_instrument_neither_makes_nor_hides_an_outage(tag, trouble):
    readings = pump([*FAILED, NEW], without=[tag] * (trouble == "absent"))
    if trouble != "absent":
        reading = {"zero": 0, "spike": 1e30, "blank": np.nan, "frozen": TAGS[tag][0]}[trouble]
        readings.values[tag][rows(65, 80)] = reading
    (outage,) = new_outages(untidy().health(readings=readings))
    assert (outage.kind, outage.start, outage.end) == ("detected", day(70), day(72))


def test_blank_rows_are_no_data_and_the_outage_goes_on():
    readings = pump([*FAILED, NEW])
    for column in readings.values.values():
        column[rows(70.5, 71.5)] = np.nan
    health = untidy().health(readings=readings)
    assert states(health, 70.5, 71.5) == {"NO DATA"}
    assert states(health, 71.5, 72) == {"RECOVERING"}
    assert len(new_outages(health)) == 1


@pytest.mark.parametrize(("logged_until", "last_state"), [(0, "NORMAL"), (0.25, "RECOVERING")])
def test_an_outage_ends_where_the_history_ends_them(logged_until, last_state):
    readings = pump([*FAILED, NEW])
    for _, end in [*FAILED, NEW]:
        for tag in ("speed", "flow", "current", "vibration"):
            readings.values[tag][rows(end, end + 0.25)] *= 0.35
    history = logged([(start, end + logged_until) for start, end in FAILED])
    assert states(fitted(readings, history).health(), 72, 72.25) == {last_state}


def test_blank_instruments_in_a_repair_are_no_sign_of_a_restart():
    readings = pump([*FAILED, NEW])
    # Start-ups too slow for the running rule, which the log already calls in service.
    for _, end in FAILED:
        for tag, level in TAGS.items():
            readings.values[tag][rows(end, end + 0.25)] = level[1] + 0.1 * (level[0] - level[1])
    for tag, reading in {"speed": np.nan, "flow": np.nan, "current": 4, "vibration": 0.3}.items():
        readings.values[tag][rows(71, 72)] = reading
    health = fitted(readings, logged(FAILED)).health()
    assert states(health, 11, 11.25) == {"STOPPED"}
    assert states(health, 71, 72) == {"RECOVERING"}


def test_with_no_history_the_thresholds_come_from_healthy_running():
    own = fitted(pump([NEW]), History())
    assert [finding.code for finding in own.model.findings] == ["no_outage_in_training"]
    assert np.mean(own.trace().magnitudes[rows(0, 60)] > own.model.onset_threshold) < 0.002
    (outage,) = own.health().outages
    assert (outage.kind, outage.start, outage.worse_than_seen) == ("detected", day(70), True)


def test_the_thresholds_can_be_edited():
    readings = pump([*FAILED, NEW])
    usual = fitted(readings, logged(FAILED))
    assert not any(outage.worse_than_seen for outage in usual.health().outages)
    touchy = fitted(readings, logged(FAILED), severe_threshold=usual.model.onset_threshold)
    assert all(outage.worse_than_seen for outage in touchy.health().outages)
    assert states(fitted(readings, logged(FAILED), onset_threshold=50).health(), *NEW) == {
        "STOPPED"
    }
    with pytest.raises(InputError, match="under the onset"):
        fitted(readings, logged(FAILED), onset_threshold=5, severe_threshold=4)
