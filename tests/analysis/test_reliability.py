import subprocess
import sys
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from scipy import stats

from pumpdiag.analysis.reliability.figures import reliability
from pumpdiag.analysis.reliability.trend import fit_trend
from pumpdiag.analysis.reliability.weibull import fit_weibull
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.results.health import Health, Outage
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.domain.results.reliability import Counting
from pumpdiag.presentation.reliability import counting_rule
from tests.analysis.health.small_pump import day
from tests.benchmarks.reliability_truth import CASES, START, PowerLaw, logged_pump, measure

DAY = timedelta(days=1)


def outage(first, last, kind="logged", mode="Seal", **more):
    return Outage(start=day(first), end=day(last), kind=kind, mode=mode, **more)


def health(*outages, days=100, gaps=()):
    known = Health(
        states=np.zeros(0, np.int8),
        outages=outages,
        period=Interval(start=day(0), end=day(days)),
        gaps=tuple(Interval(start=day(first), end=day(last)) for first, last in gaps),
    )
    return PumpResults("P-1", health=known)


def overall(*outages, **more):
    return reliability([health(*outages, **more)]).overall


def test_figures_of_a_worked_example():
    figures = overall(outage(20, 21), outage(60, 63))
    assert (figures.failures, figures.uptime, figures.downtime) == (2, 96 * DAY, 4 * DAY)
    assert (figures.mttf, figures.mttr, figures.mtbf) == (48 * DAY, 2 * DAY, 50 * DAY)
    assert figures.availability == 0.96


def test_a_period_has_the_failures_that_began_in_it_and_the_downtime_inside_it():
    pump = health(outage(5, 6), outage(18, 23, mode="Bearing"), outage(38, 44), outage(60, 63))
    found = reliability([pump], Counting(start=day(20), end=day(40)))
    figures = found.overall
    assert (figures.failures, figures.uptime, figures.downtime) == (1, 15 * DAY, 5 * DAY)
    assert (figures.mttr, figures.availability) == (6 * DAY, 0.75)
    assert (found.by_mode["Bearing"].failures, found.by_mode["Bearing"].downtime) == (0, 3 * DAY)
    assert reliability([pump], Counting(start=day(200))) is None


def test_no_failure_gives_no_mean_times():
    figures = overall()
    assert (figures.mttf, figures.mtbf, figures.mttr, figures.availability) == (None, None, None, 1)


@pytest.mark.parametrize("kind", ["stop", "detected"])
def test_planned_and_unconfirmed_stops_are_neither_uptime_nor_downtime(kind):
    figures = overall(outage(20, 21), outage(60, 70, kind))
    assert (figures.failures, figures.uptime, figures.downtime) == (1, 89 * DAY, DAY)


def test_the_rule_says_how_many_outages_await_confirmation():
    assert "confirmed: 2." in counting_rule(reliability([health(outage(60, 70, "detected"))] * 2))


def test_time_that_neither_readings_nor_a_log_cover_counts_for_nothing():
    figures = overall(outage(30, 32), gaps=[(30, 80)])
    assert (figures.failures, figures.uptime, figures.downtime) == (1, 50 * DAY, 2 * DAY)


def test_beyond_the_readings_a_log_counts_in_calendar_time():
    spans = [(-70, -68), (30, 32)]
    watched = health(*(outage(*span) for span in spans), outage(40, 90, "stop"))
    (log,) = logged_pump("P-1", [], 1).logs
    log = log.replace(period=Interval(start=day(-100), end=day(50)))
    found = reliability([replace(watched, logs=(log,))])
    assert (found.overall.failures, found.overall.uptime) == (2, (98 + 48) * DAY)
    assert (found.basis, reliability([watched]).basis) == ("mixed", "running")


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


def test_weibull_lives_run_from_a_repair_and_are_cut_short_by_a_long_gap():
    failures = [outage(start, start + 1) for start in (5, 16, 37, 68, 109, 160, 221)]
    stop = outage(20, 22, "stop")
    fit = reliability([health(*failures, stop, days=230, gaps=[(170, 210)])]).weibull
    assert (fit.lives_days.tolist(), fit.censored) == ([10, 18, 30, 40, 50], 2)
    assert reliability([health(*failures[:5], days=230)]).weibull is None


def test_the_run_before_a_pumps_first_failure_is_no_survivor():
    often = logged_pump("Often", [(day, day + 1) for day in (10, 30, 70, 80, 130, 160)], 200)
    once = [logged_pump(f"P-{n}", [(200, 200)], 200) for n in range(9)]
    assert reliability([often, *once]).weibull.scale_days == reliability([often]).weibull.scale_days


def test_the_published_censored_weibull_example():
    """NIST's Engineering Statistics Handbook, 8.4.1.3."""
    lives = np.array([54.0, 187, 216, 240, 244, 335, 361, 373, 375, 386])
    fit = fit_weibull(lives, np.full(10, 500.0))
    assert fit.shape == pytest.approx(1.7208, abs=5e-5)
    assert fit.scale_days == pytest.approx(606.528, abs=5e-3)


def test_the_published_trend_that_ends_at_a_time():
    """NIST's Engineering Statistics Handbook, 8.4.5.2."""
    trend = fit_trend([(np.array([5.0, 40, 43, 175, 389, 712, 747, 795, 1299, 1478]), 1500)])
    assert (trend.shape, trend.uncorrected_shape) == pytest.approx((0.483506, 0.53723), abs=5e-6)
    assert trend.expected(1) == pytest.approx(0.2913, abs=5e-5)
    assert (trend.mtbf_now / DAY, trend.laplace) == pytest.approx((310.234, -1.327), abs=5e-4)


def test_the_published_trend_that_ends_at_a_failure():
    """From the manual of the `reliability` library, and here read as a log."""
    gaps = [104, 131, 1597, 59, 4, 503, 157, 6, 118, 173, 114, 62, 101, 216, 106]
    gaps += [140, 1, 102, 3, 393, 96, 232, 89, 61, 37, 293, 7, 165, 87, 99]
    days = np.cumsum(gaps).tolist()
    trend = reliability([logged_pump("P-1", [(day, None) for day in days], days[-1])]).trend
    assert (trend.laplace, trend.uncorrected_shape) == pytest.approx((2.409, 1.588), abs=5e-4)
    uncorrected = trend.replace(shape=trend.uncorrected_shape)
    assert uncorrected.expected(1) == pytest.approx(3.703e-5, abs=5e-9)
    assert trend.verdict == "worsening"


def test_a_trend_needs_five_separate_failures():
    late = [(day, day + 1) for day in (90, 92, 94, 96)]
    assert reliability([logged_pump("P-1", [*late, (96, 97)], 100)]).trend is None
    assert reliability([logged_pump("P-1", [*late, (98, 99)], 100)]).trend.verdict == "worsening"


@pytest.mark.parametrize("case", [case for case in CASES if case.pumps < 40] + [CASES[0]], ids=str)
def test_simulated_fleets_get_their_true_figures_and_intervals_that_hold_them(case):
    for name, (_, ratio, held) in measure(case, fleets=150).items():
        assert ratio == pytest.approx(1, abs=0.2), name
        assert not held < 0.9, name


def test_a_steady_pump_is_seldom_said_to_change_and_a_worsening_one_mostly_is():
    def share_called(verdict, shape):
        rng = np.random.default_rng(3)
        fleets = (list(PowerLaw(1, 1826, shape, 25).fleet(rng)) for _ in range(100))
        return np.mean([reliability(fleet).trend.verdict == verdict for fleet in fleets])

    assert share_called("steady", 1) >= 0.95
    assert share_called("worsening", 2.5) >= 0.8
    assert share_called("improving", 0.4) >= 0.8


def test_a_log_alone_gives_figures_in_calendar_time():
    spans = [(20, 22), (21, 24), (40, None), (90, 91)]
    found = reliability([logged_pump("P-1", spans, 100, cost=50)], Counting(downtime_price=10))
    figures = found.overall
    assert (found.basis, figures.failures, figures.downtime) == ("calendar", 4, 5 * DAY)
    assert (figures.mtbf, figures.mttr, figures.availability) == (25 * DAY, 2.5 * DAY, 0.95)
    assert (figures.repeats, figures.open_ends, figures.cost) == (1, 1, 200 + 5 * 24 * 10)


def test_a_log_with_no_ends_claims_no_availability():
    figures = reliability(
        [logged_pump("P-1", [(20, None)], 100)], Counting(downtime_price=9)
    ).overall
    assert (figures.mtbf, figures.availability, figures.cost) == (100 * DAY, None, None)


def test_the_failure_that_opens_a_log_is_counted_but_shortens_no_mean_time():
    figures = reliability([logged_pump("P-1", [(0, 1), (100, 101), (200, 201)], 201)]).overall
    assert (figures.failures, figures.mtbf, figures.availability) == (3, 100 * DAY, 0.99)
    assert reliability([logged_pump("P-1", [(0, 1)], 1)]).overall.availability is None


def test_only_the_engineer_can_lengthen_the_period_beyond_the_log():
    pumps, longer = [logged_pump("P-1", [(50, 51)], 100)], Counting(end=START + 200 * DAY)
    assert reliability(pumps, longer).overall.mtbf == 100 * DAY
    assert reliability(pumps, longer.replace(declared=True)).overall.mtbf == 200 * DAY


def test_another_units_log_does_not_lengthen_a_pumps_period():
    pump = logged_pump("P-1", [(50, 51)], 100)
    (own,), (longer,) = pump.logs, logged_pump("P-2", [], 900).logs
    own = own.replace(failures=pump.history.failures)
    mtbf = {
        kind: reliability([replace(pump, logs=(longer.replace(kind=kind), own))]).overall.mtbf
        for kind in (own.kind, "other headings")
    }
    assert list(mtbf.values()) == [900 * DAY, 100 * DAY]


def test_pumps_rank_by_cost_where_it_is_known_and_else_by_downtime():
    def fleet(**cost):
        return [
            logged_pump("Long", [(10, 30)], 400),
            logged_pump("Often", [(day, day + 1) for day in (10, 20, 200, 300)], 400, **cost),
            logged_pump("Never", [], 400),
        ]

    assert [each.pump for each in reliability(fleet()).ranking] == ["Long", "Often", "Never"]
    found = reliability(fleet(cost=5, cause="Dry running"))
    assert [each.pump for each in found.ranking] == ["Often", "Long", "Never"]
    (bad,) = found.bad_actors
    assert (bad.pump, bad.mode, bad.cause, found.ranked_by) == (
        "Often",
        "Seal",
        "Dry running",
        "cost",
    )


def test_among_equals_nobody_is_a_bad_actor():
    spans = [(day, day + 1) for day in (10, 100, 200, 300)]
    assert not reliability([logged_pump(name, spans, 400) for name in "ABC"]).bad_actors


@pytest.mark.parametrize("shape", [0.6, 1, 3, 12])
def test_the_weibull_fit_agrees_with_scipy(shape):
    rng = np.random.default_rng(1)
    lives, censored = 80 * rng.weibull(shape, 12), 60 * rng.weibull(shape, 4)
    theirs = stats.weibull_min.fit(stats.CensoredData(lives, right=censored), floc=0)
    fit = fit_weibull(lives, censored)
    assert (fit.shape, fit.scale_days) == pytest.approx((theirs[0], theirs[2]), rel=1e-3)


def test_the_weibull_intervals_are_where_the_likelihood_has_fallen_far_enough():
    rng = np.random.default_rng(2)
    lives, censored = 80 * rng.weibull(2, 8), 60 * rng.weibull(2, 20)
    fit = fit_weibull(lives, censored)

    def most_likely(shapes, scales):
        each = stats.weibull_min(np.reshape(shapes, (-1, 1)), scale=np.reshape(scales, (-1, 1)))
        return np.max(each.logpdf(lives).sum(axis=1) + each.logsf(censored).sum(axis=1))

    edges = [most_likely(shape, np.geomspace(20, 900, 4000)) for shape in fit.shape_interval]
    edges += [most_likely(np.geomspace(0.3, 9, 4000), scale) for scale in fit.scale_interval]
    fall = stats.chi2.ppf(0.95, 1) / 2 * (1 + 1.5 / len(lives))
    assert edges == pytest.approx([most_likely(fit.shape, fit.scale_days) - fall] * 4, abs=0.01)


def test_plotting_positions_allow_for_censoring():
    fit = fit_weibull(np.array([10.0, 30, 40, 50, 60]), np.array([20.0]))
    assert fit.probabilities == pytest.approx((np.array([1, 2.2, 3.4, 4.6, 5.8]) - 0.3) / 6.4)


def test_lives_all_alike_give_no_fit():
    assert fit_weibull(np.full(6, 30.0), np.zeros(0)) is None


def test_everyday_work_loads_no_heavy_library():
    modules = ["reliability.figures", "health.fitting", "health.tracing", "health.outages"]
    code = "".join(f"import pumpdiag.analysis.{module};" for module in modules)
    code += "import sys; sys.exit('sklearn' in sys.modules or 'scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
