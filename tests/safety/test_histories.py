"""Every history gives its right result, before and after retraining."""

import os
import re
from itertools import product

import pytest

from pumpdiag import api
from tests.safety import histories
from tests.safety.histories import END, FLOW, PRESSURE, TAGS, VIB_AXIAL, VIB_DE
from tests.safety.pump import DAY, HOUR

BEARING_HEAT = "DE bearing temperature (degC)"
WELL = ("healthy", "no_alarm")
NAMED_OR_NOT = (
    *("slow-wear", "sudden", "trip", "step", "dry"),
    *("wrong-file", "future-file", "late-file", "sump-fault"),
)


class Result:
    def __init__(self, project, anonymous, outcome):
        self.pump, self.anonymous, self.outcome = api.load_pump(project), anonymous, outcome
        self.found = api.assess(self.pump, api.open_project(project))
        self.state, self.sentence = self.found.state, self.found.sentence
        self.raised = [alarm for alarm in self.pump.alarms if not alarm.hindsight]
        self.said = " ".join([self.sentence, self.found.basis, *self.found.problems])

    def names(self, tag):
        name = f"AI{410 + list(TAGS).index(tag)}" if self.anonymous else tag.split(" (")[0]
        return re.search(rf"\b{name}\b", self.sentence) is not None

    def alarms_with_the_instrument_as_alternative(self, tag):
        return self.state == "alarm" and self.names(tag) and "instrument" in self.sentence

    def is_quiet(self, states=WELL):
        return self.state in states and not self.raised


def is_a_sump(result):
    pump = result.pump
    days = END - 7 * (1.5 + 0.7)
    return (
        [outage.kind for outage in pump.health.outages].count("detected") == 0
        and len(pump.health.outages) <= 14
        and pump.reliability.overall.uptime / DAY == pytest.approx(days / 3, rel=0.02)
    )


RIGHT = {
    "slow-wear": lambda r: r.state in ("alarm", "watch"),
    "creep": lambda r: r.state == "alarm" and r.names(VIB_DE),
    "bad-repair": lambda r: r.state in ("alarm", "watch") and r.sentence.count("repair of") == 1,
    "always-rough": lambda r: r.state == "alarm" and "zone D" in r.sentence,
    "sudden": lambda r: r.state == "alarm",
    "trip": lambda r: r.found.severity in ("High", "Medium") and r.names(VIB_DE),
    "step": lambda r: (
        r.state in ("alarm", "watch")
        and list(map(r.names, (VIB_DE, BEARING_HEAT, FLOW, PRESSURE))) == [True, True, False, False]
    ),
    "no-flow": lambda r: r.alarms_with_the_instrument_as_alternative(FLOW),
    "pegged": lambda r: r.alarms_with_the_instrument_as_alternative(VIB_AXIAL),
    "dry": lambda r: (
        r.state == "alarm" and "unit" not in r.said and (r.anonymous or "dry running" in r.sentence)
    ),
    "unit-change": lambda r: (
        r.state in ("alarm", "watch")
        and r.names(PRESSURE)
        and "unit_converted" in [finding.code for finding in r.pump.findings]
    ),
    "wrong-file": lambda r: r.state == "alarm",
    "future-file": lambda r: r.state == "alarm",
    "late-file": lambda r: r.state == "alarm" and r.outcome.alarms[r.pump.name][-1].active,
    "sump-fault": lambda r: r.state == "alarm" and is_a_sump(r),
    "sump": lambda r: (
        r.is_quiet(["stopped"]) and is_a_sump(r) and r.pump.period.end - r.found.since < HOUR
    ),
    "finer-sampling": lambda r: r.is_quiet(),
    "new-duty": lambda r: r.is_quiet(),
    "twice-logged": lambda r: r.is_quiet() and len(r.pump.history.failures) == 7,
    "healthy": lambda r: r.is_quiet(["healthy"]),
}
SEEDS = [int(seed) for seed in os.environ.get("PUMPDIAG_SEEDS", "").split()]
"""Set it to try every history on other seeds, both named and anonymous."""


def runs():
    """Two seeds of each, the second anonymous where the result must not depend on names."""
    for case in RIGHT:
        ways = (False, True) if case in NAMED_OR_NOT else (False,)
        chosen = product(SEEDS, ways) if SEEDS else ((1, False), (2, ways[-1]))
        yield from ((case, seed, anonymous) for seed, anonymous in chosen)


@pytest.mark.parametrize(("case", "seed", "anonymous"), list(runs()))
def test_the_right_result_survives_retraining(tmp_path, case, seed, anonymous):
    histories.write(case, tmp_path, seed, anonymous)
    project, extra = tmp_path / "project", tmp_path / "extra.parquet"
    api.learn(project, sensors=tmp_path / "history.parquet", failures=tmp_path.glob("*.csv"))
    outcome = api.diagnose(project, sensors=tmp_path / "new.parquet")
    if case in ("wrong-file", "future-file"):
        with pytest.raises(api.InputError, match=r"contradicts|today is"):
            api.diagnose(project, sensors=extra)
    elif extra.exists():
        outcome = api.diagnose(project, sensors=extra)
    first = Result(project, anonymous, outcome)
    assert RIGHT[case](first), first.sentence
    api.learn(project)
    second = Result(project, anonymous, outcome)
    assert RIGHT[case](second), f"Retrained: {second.sentence}"
    assert len(second.pump.alarm_records) >= len(first.pump.alarm_records)
