"""The default method on a simulated pump with no tag for its flow, its speed, or either."""

from dataclasses import replace

import numpy as np
import pytest

from pumpdiag.analysis.preparation.conditions import fit_response
from pumpdiag.analysis.steps.diagnose import diagnose
from pumpdiag.domain.records.history import History
from pumpdiag.domain.records.tags import Tag
from tests.analysis.simulated import learn, readings_of

TAGS = {
    "flow": ("flow", "condition"),
    "speed": ("speed", "condition"),
    "amps": ("current", "symptom"),
    "discharge": ("discharge_pressure", "symptom"),
    "vibration": ("vibration", "symptom"),
    "winding": ("winding_temperature", "symptom"),
}
TABLE = {name: Tag(name=name, quantity=kind, role=role) for name, (kind, role) in TAGS.items()}
DAYS = np.arange(300 * 24) / 24
LATER = DAYS >= 260
LACKING = [("flow",), ("speed",), ("flow", "speed"), ("speed", "amps"), ("flow", "amps")]


def pump(share=None, speed=None, *, on_a_drive=True, head=1.0, load=1.0, roughness=1.0):
    """Each value given holds from day 260. The motor draws a magnetising current too."""
    rng = np.random.default_rng(0)
    q, n = (np.repeat(rng.uniform(*ends, 100), 72) for ends in ((0.75, 1.1), (0.82, 0.94)))
    n = n if on_a_drive else np.ones(len(DAYS))
    q, n = np.where(LATER, share or q, q), np.where(LATER, speed or n, n)
    head, load, roughness = (np.where(LATER, each, 1) for each in (head, load, roughness))
    amps = np.hypot(0.35, load * n**2 * (0.5 + 0.5 * q))
    exact = {
        "flow": 200 * q * n,
        "speed": 1480 * n,
        "amps": 80 * amps,
        "discharge": 8 * head * n**2 * (1.25 - 0.25 * q**2),
        "vibration": 2 * roughness * n**1.5 * (1 + 2.5 * (q - 1) ** 2),
        "winding": 35 + 50 * amps**2,
    }
    return {tag: own * (1 + 0.005 * rng.standard_normal(len(DAYS))) for tag, own in exact.items()}


def results(values, lacking):
    whole = readings_of({tag: own for tag, own in values.items() if tag not in lacking}, "1h")
    whole = replace(whole, tag_table={tag: TABLE[tag] for tag in TABLE if tag not in lacking})
    learned = learn(whole.rows(slice(240 * 24)), History(), method="default")
    notes = [each.text for each in learned.prepared.findings if each.code == "duty_by_proxy"]
    return diagnose(learned, whole, learned.prepared.history).alarms, notes


@pytest.mark.parametrize("lacking", LACKING, ids="+".join)
@pytest.mark.parametrize("duty", [(0.6, 0.9), (1.0, 0.65), (1.15, 1.0)], ids=str)
def test_a_new_duty_raises_nothing(lacking, duty):
    alarms, (note,) = results(pump(*duty), lacking)
    assert alarms == ()
    assert all((name in note) == (name in lacking) for name in ("flow", "speed"))


@pytest.mark.parametrize("lacking", LACKING, ids="+".join)
def test_a_rough_bearing_still_alarms(lacking):
    (alarm,), _ = results(pump(roughness=2), lacking)
    assert (alarm.suspect, alarm.active) == ("bearing", True)


@pytest.mark.parametrize("lacking", LACKING[:2], ids="+".join)
def test_wear_shows_at_like_load(lacking):
    (alarm,), _ = results(pump(head=0.9), lacking)
    assert (alarm.suspect, alarm.active) == ("wear", True)


@pytest.mark.parametrize("lacking", LACKING[:3], ids="+".join)
@pytest.mark.parametrize("fault", [{"load": 1.5}, {"head": 0.1, "load": 0.4}], ids=str)
def test_an_overload_or_a_loss_of_prime_does_not_pass_for_a_duty(lacking, fault):
    alarms, _ = results(pump(**fault), lacking)
    assert alarms[-1].active


def test_a_pump_at_one_speed_needs_no_proxy_and_keeps_its_load_as_a_symptom():
    (alarm,), notes = results(pump(on_a_drive=False, load=1.3), ("speed",))
    assert (alarm.suspect, notes) == ("motor", [])


@pytest.mark.parametrize("windows", [30, 60, 120])
def test_a_noisy_load_is_no_proxy_however_short_the_history(windows):
    tags = [tag for name, tag in TABLE.items() if name != "speed"]
    for seed in range(20):
        noise = np.random.default_rng(seed).standard_normal((windows, len(tags)))
        readings = [200, 80, 8, 2, 70] * (1 + [0.02, 0.1, 0.01, 0.05, 0.01] * noise)
        assert fit_response(readings, tags).proxies == ()
