from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pumpdiag.analysis.comparison.changes import Comparer
from pumpdiag.analysis.comparison.repairs import CheckedRepairs, check_repairs, check_repairs_again
from pumpdiag.analysis.comparison.running_windows import RunningWindows
from pumpdiag.domain.records.history import Failure, History, MaintenanceJob
from pumpdiag.domain.records.tags import Tag
from pumpdiag.presentation.comparisons import repair_findings, repair_sentence, repairs_table

START, LENGTH = datetime(2024, 1, 1), timedelta(hours=6)
KINDS = (
    *((quantity, "condition") for quantity in ("flow", "speed", "running", None)),
    *(
        (quantity, "symptom")
        for quantity in ("vibration", "suction_pressure", "discharge_pressure")
    ),
    (None, None),
)


def windows_of(levels, kinds, history):
    starts = np.datetime64(START, "ns") + np.arange(len(levels)) * np.timedelta64(LENGTH)
    tags = [Tag(name=f"T{n}", quantity=q, role=role) for n, (q, role) in enumerate(kinds)]
    return RunningWindows(starts, LENGTH, tags, levels, np.ones(len(levels), bool), history)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(150))
def test_patchy_readings_and_a_careless_log_give_only_numbers(seed):
    """The check runs in every diagnosis, which it must never stop."""
    random = np.random.default_rng(seed)
    count, width = random.choice([0, 1, 20, 60, 200]), random.integers(7)
    levels = random.normal(
        random.choice([0, 5, -1e6], width), random.choice([0, 1], width), (count, width)
    )
    levels[count // 2 :] += random.choice([0, 0, 50], width)
    levels[random.random((count, width)) < random.choice([0, 0, 0.5, 0.97, 1], width)] = np.nan
    times = sorted(START + LENGTH * random.uniform(-5, count + 5) for _ in range(4))
    history = History(
        failures=[
            Failure(mode="M", start=t, end=random.choice([None, t + LENGTH])) for t in times[:3]
        ],
        jobs=[MaintenanceJob(start=t, end=times[0]) for t in (times[3], datetime(9024, 1, 1))],
    )
    kinds = [KINDS[n] for n in random.integers(len(KINDS), size=width)]
    checks = check_repairs(windows_of(levels, kinds, history))
    words = [repair_sentence(check, {}) for check in checks], repair_findings(checks, {})
    assert "nan" not in str([words, repairs_table(checks, {}).formatted()]).replace(
        "Maintenance", ""
    )
    assert [check.start for check in checks] == sorted(check.start for check in checks)


@given(st.integers(0, 999), st.sampled_from([1e-3, 1, 1e4]), st.booleans())
def test_a_planted_change_is_found_in_any_unit_and_at_any_duty(seed, scale, has_roles):
    random = np.random.default_rng(seed)
    duty = random.normal(size=300)
    duty[-12:] = random.uniform(-1.5, 1.5)
    levels = 50 + 4 * duty[:, None] * [1, 1, -1, 0.5, 1] + random.normal(0, 0.3, (300, 5))
    levels[-12:, (moved := random.integers(1, 5))] += 8
    levels[:, moved] *= scale
    kinds = [("flow", "condition") if has_roles else (None, None), *[(None, None)] * 4]
    comparer = Comparer(windows_of(levels, kinds, History()))
    first = comparer.compare(np.arange(100), np.arange(288, 300)).changes[0]
    assert (first.tag, first.change) == (f"T{moved}", pytest.approx(8 * scale, rel=0.2))


@given(st.integers(0, 999), st.sampled_from([1, 3]))
def test_a_repair_is_judged_the_same_week_by_week_as_in_one_piece(seed, left_by_it):
    random = np.random.default_rng(seed)
    levels = [100, 2] * random.normal(1, 0.01, (300, 2))
    at, trained = random.integers(50, 200, 2).tolist()
    levels[at:260, 1] *= left_by_it
    history = History(jobs=[MaintenanceJob(start=START + at * LENGTH)])
    kinds = [("flow", "condition"), ("vibration", "symptom")]

    def checked(count, earlier):
        windows = windows_of(levels[:count], kinds, history)
        return check_repairs_again(windows, (), START + trained * LENGTH, earlier)

    weekly = CheckedRepairs()
    for count in (at + 2, at + 5, 230, 250, 300):
        weekly, before = checked(count, weekly), weekly
        assert weekly == checked(count, CheckedRepairs())
    [check], is_sound = weekly.checks, left_by_it == 1
    assert check.verdict == ("as_healthy" if is_sound else "worse")
    assert (before.checks[0].stands, check.stands) == (not is_sound, False)
    assert (weekly is before) == is_sound
