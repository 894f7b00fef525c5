"""The default method on real pumps: the SKAB test rig and the Kaggle water pump."""

import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from pumpdiag import api
from pumpdiag.domain.records.history import Failure, History
from pumpdiag.domain.records.settings import Step

TRAINING_ROWS = 400
OTHER_FAULTS = {
    4: "Leak",
    9: "Rotor imbalance",
    11: "Added water",
    13: "Cavitation",
    14: "Hot water",
}
"""By the last run of each, in the folder `other`."""


def skab_runs(folder):
    """Each run's name, fault, readings, and which rows are labelled as the fault."""
    for path in sorted(folder.glob("[vo]*/*.csv")):
        frame = pd.read_csv(path, sep=";", parse_dates=["datetime"])
        fault = {"valve1": "Inlet valve", "valve2": "Outlet valve"}.get(path.parent.name)
        fault = fault or next(name for last, name in OTHER_FAULTS.items() if int(path.stem) <= last)
        labels = frame["anomaly"].to_numpy() > 0
        yield f"{path.parent.name}-{path.stem}", fault, frame.iloc[:, :-2], labels


def called(project, readings, scratch):
    """For each row after the first 400, the mode of the alarm that covers it, or nothing."""
    readings[:TRAINING_ROWS].to_csv(scratch / "first.csv", index=False)
    readings[TRAINING_ROWS:].to_csv(scratch / "rest.csv", index=False)
    api.learn(project, pump="tested", sensors=scratch / "first.csv")
    alarms = api.diagnose(project, pump="tested", sensors=scratch / "rest.csv").alarms["tested"]
    api.remove_pump(project, "tested")
    times = readings["datetime"][TRAINING_ROWS:]
    modes = np.full(len(times), "", object)
    for alarm in alarms:
        modes[times.between(alarm.start, alarm.end)] = alarm.mode
    return modes


def skab_leaderboard(runs, scratch):
    flagged = np.concatenate([called(scratch / "alone", run[2], scratch) != "" for run in runs])
    faulty = np.concatenate([run[3][TRAINING_ROWS:] for run in runs])
    f1 = 2 * np.sum(flagged & faulty) / (flagged.sum() + faulty.sum())
    return (
        f"F1 {f1:.3f}, false alarms {flagged[~faulty].mean():.1%}, "
        f"missed {1 - flagged[faulty].mean():.1%}, of {len(faulty):,} rows"
    )


def skab_naming(runs, scratch):
    """The other 33 runs are sister pumps. A fault is called what stood longest during it."""
    project, named, total = scratch / "sisters", Counter(), Counter()
    for name, fault, readings, labels in runs:
        readings.to_csv(scratch / f"{name}.csv", index=False)
        api.add_files(project, [api.FileToAdd(scratch / f"{name}.csv", pump=name)])
        start, end = readings["datetime"][labels].agg(["min", "max"])
        api.set_history(
            project, name, History(failures=[Failure(mode=fault, start=start, end=end)])
        )
    api.run_steps(project, last=Step.PREPROCESS)
    for name, fault, readings, labels in runs:
        api.set_settings(project, name, {"sister_group": "alone"})
        modes = Counter(filter(None, called(project, readings, scratch)[labels[TRAINING_ROWS:]]))
        api.set_settings(project, name, {"sister_group": None})
        named[fault] += max(modes, key=modes.get, default="") == fault
        total[fault] += 1
    each = ", ".join(f"{fault} {named[fault]}/{count}" for fault, count in total.items())
    return f"{named.total()} of {total.total()} ({each})"


def kaggle_line(alarms, status):
    """`status` is that of the months after training."""
    alarmed = pd.Series(False, status.index)
    for alarm in alarms:
        alarmed[alarm.start : alarm.end] = True
    day_before = alarmed["2018-06-27 22:00":"2018-06-28 21:00"]
    return (
        f"in alarm for {alarmed[status == 'NORMAL'].mean():.1%} of NORMAL hours, and for "
        f"{day_before.sum()} of the 24 before the failure of 28 June"
    )


def kaggle(path, scratch):
    hours = pd.read_csv(path, index_col=0, parse_dates=True)
    hours[:"2018-05-31"].to_csv(scratch / "spring.csv")
    hours["2018-06-01":].drop(columns="machine_status").to_csv(scratch / "summer.csv")
    api.learn(scratch / "kaggle", sensors=scratch / "spring.csv")
    (alarms,) = api.diagnose(scratch / "kaggle", sensors=scratch / "summer.csv").alarms.values()
    return kaggle_line(alarms, hours["machine_status"]["2018-06-01":])


def report(data):
    runs = list(skab_runs(data / "skab"))
    with tempfile.TemporaryDirectory() as scratch:
        yield "SKAB leaderboard protocol", skab_leaderboard(runs, Path(scratch))
        yield "SKAB faults named", skab_naming(runs, Path(scratch))
        yield (
            "Kaggle, learned on April and May",
            kaggle(data / "kaggle-pump" / "hourly.csv", Path(scratch)),
        )
