"""How well the health states match the truth, through the API and with default settings.

    python -m tests.benchmarks.health_quality [sensor.csv] [--seeds 1 2 3 4 5]

`sensor.csv` is the full file of Kaggle's pump_sensor_data, for those who have it.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier

from pumpdiag import api
from pumpdiag.analysis.spans import rows_within, runs_of
from tests.benchmarks.plant import write_plant
from tests.shared_data import FOLDER

KAGGLE = FOLDER / "data" / "kaggle-pump"
OUTAGE = ["BROKEN", "RECOVERING"]
STOCK = {
    "gradient boosting": GradientBoostingClassifier,
    "histogram boosting": HistGradientBoostingClassifier,
}


def diagnosed_states(folder, past, future, failures=None):
    project, states = folder / "project", folder / "states.csv"
    api.learn(project, pump="Pump", sensors=past, failures=failures)
    api.diagnose(project, pump="Pump", sensors=future, states=states)
    return pd.read_csv(states, parse_dates=["time"], index_col="time")["state"]


def read_kaggle(path):
    table = pd.read_csv(path, parse_dates=["timestamp"], index_col="timestamp")
    return table.loc[:, ~table.columns.str.startswith("Unnamed")]


def status_outages(folder, path):
    """Each outage's first row and its minutes, as the product reads the status column."""
    table = read_kaggle(path)[["machine_status"]]
    table.to_csv(folder / "status.csv")
    api.add_files(folder / "project", [api.FileToAdd(folder / "status.csv", "failures", "Pump")])
    failures = api.load_pump(folder / "project", "Pump").history.failures
    rows = [int(table.index.searchsorted(failure.start)) for failure in failures]
    return rows, [int((f.end - f.start).total_seconds() // 60) if f.end else None for f in failures]


def score(times, actual, called):
    """A called outage is an unbroken run of samples, and false if it touches no true one."""
    gaps = np.flatnonzero(np.diff(times) > np.median(np.diff(times))) + 1
    true, claimed = np.insert(actual, gaps, False), np.insert(called, gaps, False)
    return {
        "accuracy": np.mean(actual == called),
        "wrong": int(np.sum(actual != called)),
        "f1": 2 * np.sum(actual & called) / (actual.sum() + called.sum()),
        "outages": len(runs_of(true)),
        "found": sum(claimed[first:last].any() for first, last in runs_of(true)),
        "false": sum(not true[first:last].any() for first, last in runs_of(claimed)),
    }


def kaggle_scores(folder, path, split):
    """Learns from the rows before `split`, and diagnoses the rest without their status."""
    table = read_kaggle(path)
    sensors, actual = table.drop(columns="machine_status"), table["machine_status"].isin(OUTAGE)
    past = table.index < split
    table[past].to_csv(folder / "past.csv")
    sensors[~past].to_csv(folder / "future.csv")
    states = diagnosed_states(folder, folder / "past.csv", folder / "future.csv")
    filled = sensors.fillna(sensors[past].median()).dropna(axis="columns")
    calls = {"pumpdiag": states.reindex(table.index[~past]).isin(OUTAGE).to_numpy()}
    for name, model in STOCK.items():
        calls[name] = model(random_state=0).fit(filled[past], actual[past]).predict(filled[~past])
    calls["always NORMAL"] = np.zeros(np.sum(~past), bool)
    times, truth = table.index[~past].to_numpy(), actual[~past].to_numpy()
    return {name: score(times, truth, called) for name, called in calls.items()}


def plant_counts(folder, seed):
    write_plant(folder, seed)
    files = (folder / name for name in ("history.csv", "future.csv", "failures.csv"))
    states = diagnosed_states(folder, *files)
    failures = pd.read_csv(
        folder / "future_failures.csv", parse_dates=["Start", "End", "Degrading since"]
    )
    stops = pd.read_csv(folder / "future_stops.csv", parse_dates=["Start", "End"])
    down = states.isin(OUTAGE)
    planned = [
        (start, end)
        for start, end in stops.itertuples(index=False)
        if not ((failures["Degrading since"] <= end) & (start <= failures["End"])).any()
    ]
    # A planned stop that runs on into the failure has its onset before the log's.
    failed = [down[start:end].any() for start, end in failures[["Start", "End"]].to_numpy()]
    running = ~rows_within(states.index.to_numpy("M8[ns]"), stops.itertuples(index=False))
    return {
        "failures": len(failed),
        "failures BROKEN": sum(failed),
        "planned stops": len(planned),
        "planned BROKEN": sum(down[start:end].any() for start, end in planned),
        "running samples": int(running.sum()),
        "running in outage": int(down[running].sum()),
    }


def in_a_folder(work, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        return work(Path(folder), *arguments)


def print_status(path):
    rows, minutes = in_a_folder(status_outages, path)
    print(f"\nOutages in {path.name}\n  first rows {rows}\n  minutes    {minutes}")


def print_kaggle(path, split, target):
    print(f"\n{path.name}, learned before {split} and tested after. {target}")
    for model, s in in_a_folder(kaggle_scores, path, split).items():
        print(
            f"  {model:18} accuracy {s['accuracy']:.2%} ({s['wrong']} wrong), F1 {s['f1']:.3f}, "
            f"{s['found']} of {s['outages']} outages found, {s['false']} false"
        )


def print_plants(seeds):
    counts = pd.DataFrame({f"seed {s}": in_a_folder(plant_counts, s) for s in seeds})
    total = counts["all"] = counts.sum(axis="columns")
    print(f"\nSimulated plants, two future years each\n{counts.to_string()}")
    for part, whole, target in (
        ("failures BROKEN", "failures", "at least 90%"),
        ("planned BROKEN", "planned stops", "at most 10%"),
        ("running in outage", "running samples", "under 0.5%"),
    ):
        print(f"  {part:18} {total[part] / total[whole]:7.2%} (target: {target})")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("full", nargs="?", type=Path, help="the full Kaggle sensor.csv")
    parser.add_argument("--seeds", nargs="*", type=int, default=[1, 2, 3, 4, 5])
    arguments = parser.parse_args()
    if arguments.full:
        print_status(arguments.full)
        print_kaggle(arguments.full, "2018-06-01", "The paper gives 99.67% on an unstated split.")
    if KAGGLE.exists():
        print_status(KAGGLE / "status_by_minute.csv.gz")
        target = "Target: 99.4%, F1 0.95, all found, at most 1 false."
        print_kaggle(KAGGLE / "hourly.csv", "2018-06-01", target)
        target = "Target: F1 over 0.59, at most 10 false."
        print_kaggle(KAGGLE / "minutes_10_sensors.csv.gz", "2018-05-01", target)
    else:
        print(f"The parts of the Kaggle pump are skipped: they are not in {KAGGLE}.")
    if arguments.seeds:
        print_plants(arguments.seeds)


if __name__ == "__main__":
    main()
