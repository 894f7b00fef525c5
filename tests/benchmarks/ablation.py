"""What each parameter of the default method is worth: the figures with its technique switched off.

    python -m tests.benchmarks.ablation [NAME ...]

It works on windows that are summarised once, and counts the model's alarms without the limits'.
"""

import argparse
import tempfile
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from pumpdiag import api
from pumpdiag.analysis.methods import default
from pumpdiag.analysis.methods.default import naming, patterns, preparation, teaching, training
from pumpdiag.analysis.methods.default.parameters import PARAMETERS
from pumpdiag.analysis.methods.protocol import Sister
from pumpdiag.analysis.patterns.pfiff import pfiff_scores
from pumpdiag.analysis.steps import learn
from pumpdiag.domain.learning.prepared import Prepared
from tests.benchmarks import warnings_field as field
from tests.benchmarks import warnings_real, warnings_simulated
from tests.benchmarks.score import score
from tests.shared_data import FOLDER

SWITCHED_OFF = {
    **{"within_block": 0, "reference_share": 1, "extrapolation": 0, "steady_spread": 0},
    **{
        "odd": 1e9,
        "speed_knots": 0,
        "look_ahead": 0,
        "trailing_weeks": 1000,
        "scales": (1, 1),
        "fewest_windows": 1,
        "shrinkage": 0,
    },
    **{"noise_floor": 1e-9, "condition_floor": 0, "unsteadiness_floor": 100, "wander": 0},
    **{"least_change": 0.01, "without_flow": 1, "by_proxy": 1, "tail": 0.9, "histories": 1},
    **{
        "least_symptom": 0,
        "least_mode": 0.1,
        "novelty_margin": 1,
    },
    **{"novel_weeks": 1000, "gross": 1e9, "gross_range": 0, "clearing": 1, "watch": 1},
    **{"drift": 1e9, "standing_out": 0.5, "enrichment": 0, "likeness": 0, "renaming": 1},
    **{
        "surroundings": 1,
        "one_tag": 0,
        "mended": 1e9,
        "watches_per_year": 0,
        "resemblance": (-2, -1),
    },
}


def shuffled_scores(counts):
    scores = pfiff_scores(counts)
    shuffled = np.random.default_rng(0).permuted(scores.to_numpy(), axis=1)
    return pd.DataFrame(shuffled, scores.index, scores.columns)


CHANGES = {
    "as it is": patch.object(PARAMETERS, "tail", PARAMETERS.tail),
    **{name: patch.object(PARAMETERS, name, value) for name, value in SWITCHED_OFF.items()},
    "unlogged faults untaught": patch.object(
        teaching, "_of_no_mode", lambda _, centres, __: centres[:0]
    ),
    "PF-IFF shuffled": patch.object(patterns, "pfiff_scores", shuffled_scores),
    "classifier silenced": patch.object(naming, "detector_scores", lambda _, x: -np.ones(len(x))),
}


def _fleet(teach):
    with tempfile.TemporaryDirectory() as scratch:
        teach(project := Path(scratch) / "project")
        return [pump for pump in api.load_fleet(project) if pump.diagnosis]


def _in_two(table, split, failures=None):
    def teach(project):
        files = [project.with_name(f"{name}.csv") for name in ("old", "new", "log")]
        table[table.index < split].to_csv(files[0])
        table[table.index >= split].drop(columns="machine_status", errors="ignore").to_csv(files[1])
        if failures is not None:
            failures.to_csv(files[2], index=False)
        api.learn(project, sensors=files[0], failures=None if failures is None else files[2])
        api.diagnose(project, sensors=files[1])

    return _fleet(teach)


def _running_at_end(folder):
    """By pump: whether it ran all through the last three hours."""
    end = pd.Timestamp(pd.read_csv(folder / "future.csv")["Timestamp"].iloc[-1])
    return pd.read_parquet(folder / "running.parquet")[end - pd.Timedelta("3h") : end].all()


@cache
def inputs():
    folders = {
        "stations": field.stations(range(1, 6)),
        "no speed": [field.without_tags(each, "speed") for each in field.stations(range(1, 6))],
        "hybrids": field.hybrids(range(1, 4)),
        "real": field.untouched(),
    }
    fleets = {f: _fleet(lambda to, f=f: field.learn(to, f)) for fs in folders.values() for f in fs}
    plants = [
        (plant, _in_two(plant.readings.set_index("Timestamp"), plant.split, plant.log))
        for whole in map(warnings_simulated.plant_of, range(1, 6))
        for plant in (whole, warnings_simulated.without_a_mode(whole))
    ]
    hours = pd.read_csv(FOLDER / "data/kaggle-pump/hourly.csv", index_col=0, parse_dates=True)
    runs = [
        (table.index[400:], labels[400:], _in_two(table, table.index[400]))
        for _, _, readings, labels in warnings_real.skab_runs(FOLDER / "data/skab")
        for table in [readings.set_index("datetime")]
    ]
    kaggle = hours["machine_status"]["2018-06-01":], _in_two(hours, "2018-06-01")
    shocks = [
        (_running_at_end(folder), _fleet(partial(field.learn, folder=folder)))
        for folder in map(field.ending_in_a_shock, folders["stations"])
    ]
    unlogged = {f: _fleet(partial(field.learn, folder=f, log=False)) for f in folders["hybrids"]}
    return folders, fleets, plants, kaggle, runs, shocks, unlogged


def judged(fleet):
    """By pump, learned afresh from its stored windows."""
    settings, prepared = api.Settings(), {}
    for pump in fleet:
        shared = Prepared(**{key: getattr(pump.prepared, key) for key in Prepared.model_fields})
        prepared[pump.name] = preparation.with_reference(shared, pump.prepared.screen)
    sisters = [Sister(name, default.lend(each)) for name, each in prepared.items() if fleet[1:]]
    for pump in fleet:
        own, others = prepared[pump.name], [s for s in sisters if s.pump in pump.sisters]
        clustering = learn.cluster(own, others, settings)
        review = learn.review(own, others, clustering, (), settings)
        model = learn.train(own, others, clustering, review, settings)
        windows, last = pump.diagnosis.windows, pump.diagnosis.period.end
        yield pump.name, default.judge(own, model, windows, last, own.history)


def alarms_of(fleet):
    return dict(judged(fleet))[fleet[0].name].alarms


def in_alarm(times, alarms):
    return np.any([times < times[0], *((a.start <= times) & (times <= a.end) for a in alarms)], 0)


def _listed(pumps, kind, folder):
    return field.listed({pump: getattr(each, kind) for pump, each in pumps[folder].items()})


def figures():
    folders, fleets, plants, (status, kaggle), runs, shocks, unlogged = inputs()
    for name, own in folders.items():
        pumps = {folder: dict(judged(fleets[folder])) for folder in own}
        found, watched = (
            field.figures(own, partial(_listed, pumps, kind)) for kind in ("alarms", "watches")
        )
        named = f"{found['named']:.0%} {found['median_lead_days']} d " * bool(found["faults"])
        yield f"{name} {named}{found['false_alarms_per_year']}/y"
        yield f"Watch {watched['false_share_of_time']:.1%}"
    pumps = {folder: dict(judged(fleet)) for folder, fleet in unlogged.items()}
    noticed = field.figures(
        unlogged, lambda f: _listed(pumps, "alarms", f) + _listed(pumps, "watches", f)
    )
    yield f"{noticed['warned']:.0%} of hybrids' faults in alarm or Watch with no log"
    caught = [
        any(alarm.active for alarm in found.alarms)
        for running, fleet in shocks
        for name, found in judged(fleet)
        if running[name]
    ]
    yield f"{sum(caught)} of {len(caught)} shocks within the hour"
    scores = [
        score([a for a in alarms_of(fleet) if a.end > plant.split], plant.truth, plant.stops)
        for plant, fleet in plants
    ]
    scores, without_a_mode = scores[::2], scores[1::2]
    failures = pd.concat([each.failures for each in scores])
    named = failures["mode"] == failures["called"]
    false = sum(each.false_alarms for each in scores) / warnings_simulated.YEARS / len(scores)
    yield f"plants {named.mean():.0%} {failures['lead'][named].median():.1f} d {false}/y"
    yield f"{sum(each.true_alarms for each in scores) / len(failures):.2f} alarms a failure"
    unknown = sum((each.failures["called"] == "Unknown").sum() for each in without_a_mode)
    yield f"{unknown} Unknown with a mode withheld"
    yield f"Kaggle {in_alarm(status.index, alarms_of(kaggle))[status == 'NORMAL'].mean():.0%}"
    flagged = np.concatenate([in_alarm(times, alarms_of(fleet)) for times, _, fleet in runs])
    faulty = np.concatenate([labels for _, labels, _ in runs])
    yield f"SKAB {2 * np.sum(flagged & faulty) / (flagged.sum() + faulty.sum()):.3f}"
    yield f"{flagged[~faulty].mean():.0%} of its healthy rows"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", default=list(CHANGES))
    inputs()
    for name in parser.parse_args().names:
        with ExitStack() as stack:
            stack.enter_context(patch.object(training, "back_test", lambda *_: []))
            stack.enter_context(CHANGES[name])
            print(f"{name}: {'; '.join(figures())}", flush=True)


if __name__ == "__main__":
    main()
