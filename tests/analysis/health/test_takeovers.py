"""A pump that runs in the even weeks, and a partner that runs whenever it does not."""

import numpy as np
import pytest

from pumpdiag.analysis.health.outages import judge_outages
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.history import History, Mark
from pumpdiag.domain.records.settings import Settings
from tests.analysis.health.small_pump import day, fitted, logged, pump

WEEKLY = [(7, 14), (21, 28), (35, 42), (49, 56), (63, 70), (77, 84)]
BY_NO_RULE = [(3, 14), (19, 22), (36, 42), (44, 56), (65, 70), (77, 81)]
NO_HISTORY = History()


def doubted(stops, partner=None, history=NO_HISTORY, alarms=(), rose=None, **settings):
    fit = fitted(pump(stops), NO_HISTORY)
    runs = np.array([[day(edge) for edge in run] for run in partner or stops], "datetime64[us]")
    health = judge_outages(
        fit.model,
        fit.trace(),
        history,
        alarms,
        Settings(**settings),
        runs,
        lambda stop: ["vibration"] * (stop == rose),
    )
    assert all(outage.may_be_a_trip or outage.kind == "logged" for outage in health.outages)
    return {o.start: o.reason for o in health.outages if o.may_be_a_trip}


def alarm_until(end):
    return [Alarm(start=day(end - 2), end=day(end), mode="Unknown", confidence=1)]


def test_real_swaps_are_quiet():
    assert not doubted(WEEKLY) and not doubted(BY_NO_RULE)
    assert not doubted(WEEKLY, alarms=alarm_until(77))
    late = np.cumsum(np.random.default_rng(0).uniform(6.5, 7.5, 12)).round(1).reshape(-1, 2)
    assert not doubted(late.tolist())


def test_a_stop_far_off_the_routine_is_doubted_but_not_the_turns_that_follow():
    (reason,) = (found := doubted([*WEEKLY[:4], (58, 60), *WEEKLY[4:]])).values()
    assert list(found) == [day(58)] and "of its usual 7" in reason


def test_handing_the_duty_back_after_the_partners_repair_is_quiet():
    assert not doubted([*WEEKLY[:3], (49, 51), (53, 56), *WEEKLY[4:]])


def test_a_swap_on_its_usual_day_is_on_time_even_after_a_short_turn():
    stops = [*WEEKLY[:4], (63, 73), WEEKLY[5]]
    assert not doubted(stops, alarms=alarm_until(77))


def test_a_pump_that_misses_its_turn_is_doubted():
    assert "did not come back" in doubted([*WEEKLY[:4], (63, 84)])[day(63)]


def test_a_stop_out_of_running_together_is_doubted_unless_that_is_the_habit():
    stops = [*WEEKLY[:4], (63, 65), (67, 70), WEEKLY[5]]
    assert list(found := doubted(stops, WEEKLY)) == [day(67)] and "both had run" in found[day(67)]
    tested = [*WEEKLY[:4], (63, 65), (65.1, 70), WEEKLY[5]]
    assert not doubted(tested, WEEKLY) and not doubted(BY_NO_RULE, [(0, 90)])


def test_a_routine_shows_although_most_turns_were_cut_short():
    whole = [(start, start + 4) for start in range(4, 90, 8)]
    cuts = [(start + 5, start + 5.5) for start, _ in whole[1:8:2]]
    assert list(doubted(sorted(whole + cuts))) == [day(start) for start, _ in cuts]


def test_with_no_routine_an_alarm_a_rise_or_a_gap_raises_the_doubt():
    assert list(doubted(BY_NO_RULE, alarms=alarm_until(77))) == [day(77)]
    assert list(doubted(BY_NO_RULE, rose=day(77))) == [day(77)]
    assert list(doubted(BY_NO_RULE, [*BY_NO_RULE[:-1], (77 + 1 / 24, 81)])) == [day(77)]


@pytest.mark.parametrize(
    "answer",
    [
        {"history": logged([(58.5, 60)])},
        {"history": History(marks=[Mark(kind="planned_stop", start=day(58), end=day(60))])},
        {"unlogged_stops": "stopped"},
    ],
)
def test_the_engineers_answer_settles_it(answer):
    assert not doubted([*WEEKLY[:4], (58, 60), *WEEKLY[4:]], **answer)
