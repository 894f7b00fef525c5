"""A batch pump, which runs for four hours in twelve."""

from datetime import timedelta

import numpy as np
import pytest

from pumpdiag.analysis.preparation.failure_stops import matched_in
from pumpdiag.analysis.reliability.figures import reliability
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.history import History
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.domain.results.reliability import Counting
from tests.analysis.health.small_pump import (
    day,
    described,
    failure,
    fitted,
    logged,
    pump,
    states,
)

PAUSES = [(half / 2 + 1 / 6, half / 2 + 1 / 2) for half in range(180)]
REPAIR = (20.125, 22)


@pytest.fixture(scope="module", params=[described, lambda plain: plain], ids=["table", "none"])
def batch(request):
    return fitted(request.param(pump([*PAUSES, REPAIR, (70, 73)])), logged([REPAIR]))


def test_only_the_failure_and_the_long_stop_are_listed(batch):
    health = batch.health()
    assert [(o.kind, o.end) for o in health.outages] == [("logged", day(22)), ("stop", day(73))]
    assert batch.prepared.check.unlogged_stops == ()
    assert states(health, 30, 60) == {"NORMAL", "STOPPED"}
    assert states(health, *REPAIR) == {"BROKEN", "RECOVERING"}


def test_running_hours_and_starts_are_those_of_the_readings(batch):
    running = batch.readings.values["speed"] > 700
    figures = reliability(pumps := [PumpResults("P-1", health=batch.health())]).overall
    assert figures.uptime == running.sum() * timedelta(minutes=30)
    assert figures.starts == np.sum(running[1:] & ~running[:-1])
    assert reliability(pumps, Counting(start=day(30.1), end=day(40.1))).overall.starts == 20


def test_the_stop_that_it_is_in_is_known(batch):
    health = batch.health()
    last = health.stop_at(health.period.end)
    assert (last.start, last.end_source) == (day(PAUSES[-1][0]), "ongoing")
    assert last.reason == "a routine stop"
    assert health.stop_at(day(30.3)).end == day(30.5)
    assert health.stop_at(day(30.1)) is None


def test_an_alarm_makes_a_failure_of_the_long_stop_alone(batch):
    alarm = Alarm(start=day(65), end=day(90), mode="Seal", confidence=0.9, drivers=())
    detected = [o for o in batch.health(alarms=[alarm]).outages if o.kind == "detected"]
    assert [outage.end for outage in detected] == [day(73)]


@pytest.mark.parametrize(
    "entry",
    [failure(19.8), failure(22.3), failure(20, date_only=True), failure(19.7, 22.4)],
    ids=["early", "late", "date only", "wide"],
)
def test_a_failure_finds_its_own_stop(batch, entry):
    history = History(failures=(entry,))
    (matched,) = matched_in(batch.prepared, history)
    assert [batch.prepared.stops[at].start for at in matched.stops] == [day(REPAIR[0])]
    health = batch.health(history)
    assert states(health, 20.2, 22) == {"RECOVERING"}
    assert states(health, 22, 25) == states(health, 18, 20.1) == {"NORMAL", "STOPPED"}


def test_a_quick_repair_takes_the_pause_that_it_was_made_in(batch):
    health = batch.health(logged([REPAIR, (40.2, 40.45)]))
    assert states(health, 40.2, 40.5) == {"RECOVERING"}
    assert states(health, 40.5, 42) == {"NORMAL", "STOPPED"}


def test_a_failure_that_it_worked_through_adds_no_downtime(batch):
    health = batch.health(logged([(40, 45)]))
    assert [o.downtime for o in health.outages if o.kind == "logged"] == [timedelta(0)]
