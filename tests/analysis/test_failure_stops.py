"""The data check, training and the outages must agree on which stop is a failure's."""

from datetime import timedelta

import pytest

from pumpdiag.analysis.health.fitting import fit_health
from pumpdiag.analysis.health.outages import judge_outages
from pumpdiag.analysis.health.tracing import trace_health
from pumpdiag.analysis.preparation.failure_stops import matched_in
from pumpdiag.analysis.steps.preprocess import preprocess
from pumpdiag.domain.records.history import Failure, History
from pumpdiag.domain.records.settings import Settings
from tests.analysis.simulated import Pump, day


@pytest.mark.parametrize("hours_late", [0, 5, 14, 30])
def test_a_late_entry_finds_its_stop_everywhere(hours_late):
    pump = Pump(120).fail("Bearing", 60, stops=2)
    late = Failure(mode="Bearing", start=day(60) + timedelta(hours=hours_late))
    history, readings = History(failures=[late]), pump.readings()
    prepared = preprocess("P", readings, history, Settings())
    (matched,) = matched_in(prepared, history)
    assert (matched.failed_at, matched.repaired_at) == (day(60), day(62))
    assert [each.stop for each in prepared.check.corrections] == [day(60)] * bool(hours_late)
    assert prepared.check.unlogged_stops == ()
    model = fit_health(readings, prepared, Settings())
    trace = trace_health(model, prepared, readings)
    (outage,) = judge_outages(model, trace, history, (), Settings()).outages
    assert outage.kind == "logged" and outage.downtime > timedelta(hours=40)
