"""Which stops are failures, and what is known of each."""

from datetime import timedelta
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pumpdiag.analysis.reliability.figures import reliability
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.history import AlarmVerdict, History, Mark
from pumpdiag.domain.results.pump import PumpResults
from tests.analysis.health.small_pump import (
    FAILED,
    day,
    failure,
    fitted,
    logged,
    new_outages,
    pump,
    states,
    without_rows,
)

NEW = (70, 72)
PLANNED = [(5, 6), (18, 19), (33, 34), (47, 48)]
DOWN = {"BROKEN", "RECOVERING"}


@cache
def with_planned_stops(count):
    return fitted(pump([*FAILED, *PLANNED[:count], NEW]), logged(FAILED))


def alarm(first, last):
    return Alarm(start=day(first), end=day(last), mode="Seal", confidence=0.9)


def new_kinds(health):
    return [outage.kind for outage in new_outages(health)]


@pytest.mark.parametrize(
    ("planned", "kind", "shown"),
    [(0, "detected", DOWN), (1, "detected", DOWN), (2, "stop", {"STOPPED"})],
)
def test_a_new_stop_is_judged_by_the_pumps_own_history(planned, kind, shown):
    health = with_planned_stops(planned).health()
    assert (new_kinds(health), states(health, *NEW)) == ([kind], shown)
    assert f"4 of {4 + planned} stops" in new_outages(health)[0].reason


def test_trial_runs_after_a_repair_do_not_make_stops_routine():
    trials = [(end + 0.3, end + 0.4) for _, end in FAILED]
    own = fitted(pump([*FAILED, *trials, NEW]), logged(FAILED), context=2)
    assert new_kinds(own.health()) == ["detected"]


def test_the_tail_of_an_outage_after_a_gap_does_not_either():
    readings = without_rows(pump([*FAILED[1:], (10, 16), NEW]), 11, 15)
    health = fitted(readings, logged(FAILED[1:], failure(10))).health()
    assert "4 of 4 stops" in new_outages(health)[0].reason


def test_a_pump_that_stops_every_night_has_one_stop_a_night():
    nights = [(night + 0.25, night + 1) for night in range(89)]
    health = fitted(pump(nights), History()).health()
    assert (len(health.stops), health.outages) == (89, ())


@pytest.mark.parametrize(
    ("span", "kind"), [((65, 69.9), "detected"), ((62, 66), "stop"), ((70.5, 75), "stop")]
)
def test_only_an_alarm_that_led_up_to_a_routine_stop_makes_it_a_failure(span, kind):
    (outage,) = new_outages(with_planned_stops(4).health(alarms=[alarm(*span)]))
    assert (outage.kind, outage.mode) == (kind, "Seal" if kind == "detected" else None)


def test_a_dismissed_alarm_does_not():
    verdict = AlarmVerdict(start=day(65), end=day(70), mode="Seal", verdict="false")
    history = logged(FAILED).replace(verdicts=(verdict,))
    assert new_kinds(with_planned_stops(4).health(history, [alarm(65, 70)])) == ["stop"]


def test_the_engineer_overrules_either_way():
    mark = Mark(start=day(70.2), end=day(71.8), kind="planned_stop")
    planned = with_planned_stops(0).health(logged(FAILED).replace(marks=(mark,)), [alarm(65, 70)])
    assert (new_kinds(planned), states(planned, *NEW)) == (["stop"], {"STOPPED"})
    confirmed = with_planned_stops(4).health(logged(FAILED, failure(*NEW, source="detected")))
    assert (new_kinds(confirmed), states(confirmed, *NEW)) == (["logged"], DOWN)
    assert new_kinds(with_planned_stops(0).health(unlogged_stops="stopped")) == ["stop"]
    assert new_kinds(with_planned_stops(4).health(unlogged_stops="broken")) == ["detected"]


@pytest.mark.parametrize("span", [NEW, (80, 81), (52, 71)])
def test_a_status_column_in_new_data_is_listed_but_sets_no_state(span):
    own = with_planned_stops(4)
    blind = own.health(logged(FAILED[:3], failure(52, source="status")))
    known = [failure(52, source="status")] * (span[0] != 52)
    health = own.health(logged(FAILED[:3], *known, failure(*span, source="status")))
    np.testing.assert_array_equal(health.states, blind.states)
    assert (day(span[0]), "logged") in [(outage.start, outage.kind) for outage in health.outages]


@pytest.mark.parametrize(
    ("entry", "start"),
    [(failure(70), 70), (failure(70.3), 70.3), (failure(69.7), 69.7)],
)
def test_a_missing_end_is_filled_from_the_recovery(entry, start):
    (outage,) = new_outages(with_planned_stops(4).health(logged(FAILED, entry)))
    assert (outage.kind, outage.end_source) == ("logged", "detected")
    assert (outage.start, outage.end) == (day(start), day(72))


def test_a_date_without_a_time_takes_the_times_of_the_stop():
    readings = pump([*FAILED, (70.75, 71.25)])
    history = logged(FAILED, failure(70, 71, date_only=True))
    (outage,) = new_outages(with_planned_stops(0).health(history, readings=readings))
    assert (outage.start, outage.end) == (day(70.75), day(71.25))


def test_a_failure_that_the_pump_ran_through_is_not_downtime():
    history = logged(FAILED, failure(64, 72), failure(80, 87))
    health = with_planned_stops(0).health(history)
    assert [o.downtime for o in new_outages(health)] == [timedelta(days=2), timedelta(0)]
    assert states(health, 64, 70) == states(health, 80, 87) == {"NORMAL"}


def test_an_outage_at_the_end_of_the_data_is_ongoing():
    (outage,) = new_outages(with_planned_stops(0).health(readings=pump([*FAILED, (88, 90)])))
    assert outage.end_source == "ongoing"


def test_a_recovery_inside_a_gap_is_unknown():
    health = with_planned_stops(0).health(readings=without_rows(pump([*FAILED, NEW]), 71, 80))
    (outage,) = new_outages(health)
    assert (outage.end, outage.end_source) == (day(71), "unknown")
    assert [(gap.start, gap.end) for gap in health.gaps] == [(day(71), day(80))]


def test_a_failure_logged_in_a_gap_keeps_its_downtime():
    readings = without_rows(pump(FAILED), *NEW)
    health = with_planned_stops(0).health(logged(FAILED, failure(*NEW)), readings=readings)
    assert new_outages(health)[0].downtime == timedelta(days=2)


def test_a_standby_pump_is_down_only_for_the_logged_part_of_its_stop():
    own, readings = with_planned_stops(4), pump([*FAILED, *PLANNED, (62, 85)])
    health = own.health(logged(FAILED, failure(*NEW)), readings=readings)
    assert [(o.kind, o.start, o.end) for o in new_outages(health)] == [
        ("stop", day(62), day(70)),
        ("logged", day(70), day(72)),
        ("stop", day(72), day(85)),
    ]
    assert states(health, 62, 70) == states(health, 72, 85) == {"STOPPED"}
    assert states(health, *NEW) == DOWN


def test_a_mistyped_year_in_the_end_adds_no_downtime():
    health = with_planned_stops(0).health(logged(FAILED, failure(70, 3720)))
    assert new_outages(health)[0].downtime == timedelta(days=2)


def test_readings_with_nothing_in_them_are_all_no_data():
    readings = pump()
    for column in readings.values.values():
        column[:] = np.nan
    health = with_planned_stops(0).health(History(), readings=readings)
    assert (states(health, 0, 90), health.outages, len(health.gaps)) == ({"NO DATA"}, (), 1)


spans = st.tuples(st.floats(-5, 95), st.none() | st.floats(0.01, 20), st.booleans())


@given(st.lists(spans, max_size=6))
def test_any_log_is_listed_whole_and_gives_sound_figures(entries):
    failures = [
        failure(start, length and start + length, date_only=date_only)
        for start, length, date_only in sorted(entries, key=lambda entry: entry[0])
    ]
    health = with_planned_stops(4).health(History(failures=failures))
    assert sum(outage.kind == "logged" for outage in health.outages) == len(failures)
    assert all(outage.downtime >= timedelta(0) for outage in health.outages)
    figures = reliability([PumpResults("P-1", health=health)]).overall
    assert timedelta(0) <= figures.uptime <= timedelta(days=90)
    assert 0 <= figures.availability <= 1
