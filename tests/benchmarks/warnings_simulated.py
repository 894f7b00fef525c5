"""The default method on simulated plants: learn from 25 months, then diagnose two more years."""

import tempfile
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from pumpdiag import api
from tests.benchmarks.plant import MODES, SPEED, START, simulate
from tests.benchmarks.score import score

YEARS = 2
LONGEST_RUN_UP = pd.Timedelta("22D")


@dataclass(frozen=True)
class Plant:
    seed: int
    readings: pd.DataFrame
    log: pd.DataFrame
    """What the product is told."""
    truth: pd.DataFrame
    stops: pd.DataFrame
    split: pd.Timestamp


@lru_cache(maxsize=5)
def plant_of(seed, days=760, step="10min", extra_tags=0):
    readings, log, stops = simulate(seed, days + 365 * YEARS, step, extra_tags)
    split = START + pd.Timedelta(days=days)
    known = log["Start"] < split
    return Plant(seed, readings, log[known].iloc[:, :3], log[~known], stops, split)


def as_simulated(plant):
    return plant


def no_speed_tags(plant):
    return replace(plant, readings=plant.readings.drop(columns=SPEED))


def renamed_tags(plant):
    tags = list(np.random.default_rng(plant.seed).permutation(plant.readings.columns[1:]))
    readings = plant.readings[["Timestamp", *tags]]
    names = {tag: f"AI{number:04}" for number, tag in enumerate(tags)}
    return replace(plant, readings=readings.rename(columns=names))


def bent_sensors(plant):
    """Each tag to its own power, from 0.5 to 2.5."""
    values = plant.readings.iloc[:, 1:]
    powers = np.random.default_rng(plant.seed).uniform(0.5, 2.5, values.shape[1])
    bent = np.sign(values) * values.abs() ** powers
    return replace(plant, readings=plant.readings[["Timestamp"]].join(bent))


def late_log(plant):
    minutes = np.random.default_rng(plant.seed).integers(0, 8 * 60, (2, len(plant.log)))
    start, end = (pd.to_timedelta(late, "min") for late in minutes)
    log = plant.log.assign(Start=plant.log["Start"] + start, End=plant.log["End"] + end)
    return replace(plant, log=log)


def all_four_changes(plant):
    return late_log(renamed_tags(bent_sensors(no_speed_tags(plant))))


def withheld(plant):
    return MODES[plant.seed % len(MODES)]


def without_a_mode(plant):
    """Its failures stay in the readings, with nothing in the log to explain them."""
    return replace(plant, log=plant.log[plant.log["Failure mode"] != withheld(plant)])


def with_a_new_mode(plant):
    """Its earlier run-ups are cut from the readings too, so nothing like it has been seen."""
    earlier = plant.log.loc[plant.log["Failure mode"] == withheld(plant), "Start"]
    times = plant.readings["Timestamp"]
    cut = np.any([times.between(fails - LONGEST_RUN_UP, fails) for fails in earlier], axis=0)
    return replace(without_a_mode(plant), readings=plant.readings[~cut])


def patchy_log(plant):
    """Each mode's second failure was never logged."""
    return replace(plant, log=plant.log[plant.log.groupby("Failure mode").cumcount() != 1])


def shuffled_times(plant):
    minutes = (plant.split - START) // pd.Timedelta("1min")
    drawn = np.random.default_rng(plant.seed).integers(0, minutes, len(plant.log))
    starts = START + pd.to_timedelta(drawn, "min")
    log = plant.log.assign(Start=starts, End=starts + (plant.log["End"] - plant.log["Start"]))
    return replace(plant, log=log.sort_values("Start"))


def run(plant, cuts=()):
    """The results, the future's alarms, and those that were active after each piece of it."""
    times = plant.readings["Timestamp"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        plant.readings[times < plant.split].to_parquet(folder / "history.parquet", index=False)
        plant.log.to_csv(folder / "log.csv", index=False)
        project = folder / "project"
        api.learn(project, sensors=folder / "history.parquet", failures=folder / "log.csv")
        active = []
        for number, (first, after) in enumerate(pairwise([plant.split, *cuts, pd.Timestamp.max])):
            piece = folder / f"piece {number}.parquet"
            plant.readings[(first <= times) & (times < after)].to_parquet(piece, index=False)
            (alarms,) = api.diagnose(project, sensors=piece).alarms.values()
            active += [alarm for alarm in alarms if alarm.active]
        results = api.load_pump(project, None)
    future = [alarm for alarm in results.diagnosis.alarms if alarm.end > plant.split]
    return results, future, active


def warnings_line(plants):
    scores = [score(run(plant)[1], plant.truth, plant.stops) for plant in plants]
    failures = pd.concat([found.failures for found in scores])
    named = failures[failures["mode"] == failures["called"]]
    return (
        f"named {len(named)} of {len(failures)}, median lead {named['lead'].median():.1f} d, "
        f"{sum(s.false_alarms for s in scores) / YEARS / len(scores):.2f} false alarms a year, "
        f"{sum(s.true_alarms for s in scores) / len(failures):.2f} alarms a failure"
    )


def spans(alarms):
    return [(alarm.start, alarm.end, alarm.mode) for alarm in alarms]


def time_to_failure_line(plants):
    """The future comes in pieces, each cut at a random moment in a run-up."""
    when_raised, later, widths, same = [], [], [], 0
    for plant in plants:
        shows, fails = plant.truth["Degrading since"], plant.truth["Start"]
        cuts = fails - (fails - shows) * np.random.default_rng(plant.seed).uniform(
            0, 0.6, len(fails)
        )
        _, alarms, active = run(plant, cuts[cuts > plant.split])
        same += spans(alarms) == spans(run(plant)[1])
        for held, found in ((when_raised, alarms), (later, active)):
            for estimate in filter(None, (alarm.time_to_failure for alarm in found)):
                for left in (
                    fails[(shows <= estimate.as_of) & (estimate.as_of <= fails)] - estimate.as_of
                ):
                    held.append(estimate.low <= left <= estimate.high)
                    widths.append(
                        (held is later, (estimate.high - estimate.low) / pd.Timedelta("1D"))
                    )
    width = pd.DataFrame(widths).groupby(0)[1].median()
    return (
        f"held the truth {sum(when_raised)} of {len(when_raised)} times when raised (median width "
        f"{width[False]:.1f} d), {sum(later)} of {len(later)} later on ({width[True]:.1f} d); "
        f"pieces gave the same alarms as one piece on {same} of {len(plants)} plants"
    )


def shuffled_line(plants):
    verdicts = [
        run(shuffled_times(plant))[0].learned.training.track_record.verdict for plant in plants
    ]
    return f"{verdicts.count('no_better_than_chance')} of {len(verdicts)} no better than chance"


def report(seeds):
    plants = [plant_of(seed) for seed in seeds]
    changes = (as_simulated, no_speed_tags, renamed_tags, bent_sensors, late_log, all_four_changes)
    for change in (*changes, patchy_log):
        yield change.__name__.replace("_", " "), warnings_line(map(change, plants))
    yield "80 % time to failure", time_to_failure_line(plants)
    yield "shuffled log", shuffled_line(plants)


def report_other_shapes(seeds):
    shapes = {
        "200 days of history": {"days": 200},
        "hourly samples": {"step": "1h"},
        "daily samples": {"step": "1D"},
        "52 tags": {"extra_tags": 37},
    }
    for name, shape in shapes.items():
        yield name, warnings_line(plant_of(seed, **shape) for seed in seeds)
