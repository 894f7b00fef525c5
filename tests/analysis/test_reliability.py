import subprocess
import sys
from datetime import timedelta

import numpy as np
import pytest
from scipy import stats

from pumpdiag.analysis.reliability.figures import reliability
from pumpdiag.analysis.reliability.weibull import fit_weibull
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.results.health import Health, Outage
from tests.analysis.health.small_pump import day

DAY = timedelta(days=1)


def outage(first, last, kind="logged", mode="Seal", **more):
    return Outage(start=day(first), end=day(last), kind=kind, mode=mode, **more)


def health(*outages, days=100, gaps=()):
    return Health(
        states=np.zeros(0, np.int8),
        outages=outages,
        period=Interval(start=day(0), end=day(days)),
        gaps=tuple(Interval(start=day(first), end=day(last)) for first, last in gaps),
    )


def overall(*outages, **more):
    return reliability([health(*outages, **more)]).overall


def test_figures_of_a_worked_example():
    figures = overall(outage(20, 21), outage(60, 63))
    assert (figures.failures, figures.uptime, figures.downtime) == (2, 96 * DAY, 4 * DAY)
    assert (figures.mttf, figures.mttr, figures.mtbf) == (48 * DAY, 2 * DAY, 50 * DAY)
    assert figures.availability == 0.96


def test_a_period_has_the_failures_that_began_in_it_and_the_downtime_inside_it():
    pump = health(outage(5, 6), outage(18, 23, mode="Bearing"), outage(38, 44), outage(60, 63))
    found = reliability([pump], day(20), day(40))
    figures = found.overall
    assert (figures.failures, figures.uptime, figures.downtime) == (1, 15 * DAY, 5 * DAY)
    assert (figures.mttr, figures.availability) == (6 * DAY, 0.75)
    assert (found.by_mode["Bearing"].failures, found.by_mode["Bearing"].downtime) == (0, 3 * DAY)
    assert reliability([pump], day(200)).overall.availability is None


def test_no_failure_gives_no_mean_times():
    figures = overall()
    assert (figures.mttf, figures.mtbf, figures.mttr, figures.availability) == (None, None, None, 1)


@pytest.mark.parametrize("kind", ["stop", "detected"])
def test_planned_and_unconfirmed_stops_are_neither_uptime_nor_downtime(kind):
    figures = overall(outage(20, 21), outage(60, 70, kind))
    assert (figures.failures, figures.uptime, figures.downtime) == (1, 89 * DAY, DAY)


def test_the_rule_says_how_many_outages_await_confirmation():
    assert "confirmed: 2." in reliability([health(outage(60, 70, "detected"))] * 2).counting_rule


def test_time_without_readings_counts_for_nothing():
    unseen = [outage(-30, -28), outage(50, 52), outage(120, 121)]
    figures = overall(outage(30, 32), *unseen, gaps=[(30, 80)])
    assert (figures.failures, figures.uptime, figures.downtime) == (1, 50 * DAY, 2 * DAY)


def test_running_on_is_uptime_and_no_repair():
    figures = overall(outage(10, 20, ran_for=10 * DAY), outage(50, 60, ran_for=8 * DAY))
    assert (figures.failures, figures.uptime, figures.mttr) == (2, 98 * DAY, 2 * DAY)


def test_an_unfinished_repair_is_downtime_but_not_in_mttr():
    figures = overall(outage(10, 14), outage(99, 100, end_source="ongoing"))
    assert (figures.downtime, figures.mttr) == (5 * DAY, 4 * DAY)


def test_two_records_of_one_stop_share_its_time():
    found = reliability([health(outage(10, 14), outage(10, 14, mode="Bearing"))])
    assert (found.overall.downtime, found.by_mode["Bearing"].downtime) == (4 * DAY, 4 * DAY)


def test_a_fleet_pools_its_pumps_and_ranks_the_modes():
    one = health(outage(10, 11), outage(30, 39, mode="Bearing"))
    found = reliability([one, health(outage(10, 11), outage(40, 41, mode="Coupling"), days=50)])
    assert list(found.by_mode) == ["Seal", "Bearing", "Coupling"]
    assert (found.overall.downtime, found.by_mode["Seal"].mttf) == (12 * DAY, 69 * DAY)


def test_weibull_lives_are_whole_runs_in_running_time():
    failures = [outage(start, start + 1) for start in (5, 16, 37, 68, 109, 160, 221)]
    stop = outage(20, 22, "stop")
    fit = reliability([health(*failures, stop, days=230, gaps=[(170, 200)])]).weibull
    assert (fit.lives_days.tolist(), fit.censored) == ([10, 18, 30, 40, 50], 3)
    assert reliability([health(*failures[:5], days=230)]).weibull is None


@pytest.mark.parametrize("shape", [0.6, 1, 3, 12])
def test_the_weibull_fit_agrees_with_scipy(shape):
    rng = np.random.default_rng(1)
    lives, censored = 80 * rng.weibull(shape, 12), 60 * rng.weibull(shape, 4)
    theirs = stats.weibull_min.fit(stats.CensoredData(lives, right=censored), floc=0)
    fit = fit_weibull(lives, censored)
    assert (fit.shape, fit.scale_days) == pytest.approx((theirs[0], theirs[2]), rel=1e-3)


def test_the_weibull_intervals_hold_the_truth_about_as_often_as_they_claim():
    rng, held = np.random.default_rng(2), []
    for lives in 80 * rng.weibull(2, (300, 30)):
        fit = fit_weibull(lives[lives < 110], np.full(np.sum(lives >= 110), 110.0))
        intervals = ((2, fit.shape_interval), (80, fit.scale_interval))
        held.append([low < truth < high for truth, (low, high) in intervals])
    assert np.mean(held, axis=0) == pytest.approx([0.95, 0.95], abs=0.035)


def test_plotting_positions_allow_for_censoring():
    fit = fit_weibull(np.array([10.0, 30, 40, 50, 60]), np.array([20.0]))
    assert fit.probabilities == pytest.approx((np.array([1, 2.2, 3.4, 4.6, 5.8]) - 0.3) / 6.4)


def test_lives_all_alike_give_no_fit():
    assert fit_weibull(np.full(6, 30.0), np.zeros(0)) is None


def test_everyday_work_loads_no_heavy_library():
    modules = ["reliability", "health.fitting", "health.tracing", "health.outages"]
    code = "".join(f"import pumpdiag.analysis.{module};" for module in modules)
    code += "import sys; sys.exit('sklearn' in sys.modules or 'scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
