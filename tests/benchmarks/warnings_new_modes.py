"""What the default method says a day before a failure, where a mode is in no log."""

import shutil
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from pumpdiag import api
from pumpdiag.analysis.methods import default
from pumpdiag.analysis.spans import moment
from tests.benchmarks import warnings_field as field
from tests.benchmarks import warnings_simulated as simulated


def said_a_day_before(pump, fails):
    ends = pump.diagnosis.windows.ends
    windows = pump.diagnosis.windows.rows(slice(ends.searchsorted(fails - np.timedelta64(1, "D"))))
    last = moment(windows.ends[-1])
    found = default.judge(pump.prepared, pump.learned.training, windows, last, pump.history)
    for alarm in found.alarms:
        if alarm.active and alarm.mode == "Unknown":
            return "Unknown"
        if alarm.active:
            return "named in doubt" if alarm.in_doubt else "named outright"
    return "watched" if any(watch.active for watch in found.watches) else "missed"


def outcomes(pump, faults):
    """Whether its mode was logged, and what was said, for each fault that began after learning."""
    logged = {failure.mode for failure in pump.history.failures}
    later = faults[faults["Degrading since"] > pump.prepared.period.end]
    for mode, fails in zip(later["Failure mode"], later["Start"].to_numpy(), strict=True):
        yield mode in logged, said_a_day_before(pump, fails)


def lines(name, found):
    for logged, title in ((False, name), (True, "  its logged modes")):
        counts = Counter(said for was_logged, said in found if was_logged == logged)
        yield title, ", ".join(f"{count} {said}" for said, count in counts.most_common())


def hybrid_outcomes(folder):
    """Its second mode is cut from the log and from the history."""
    faults = pd.read_csv(folder / "faults.csv", parse_dates=["Degrading since", "Start"])
    history = pd.read_csv(folder / "history.csv", parse_dates=["Time"])
    log, new = pd.read_csv(folder / "failures.csv"), faults["Failure mode"].max()
    for _, fault in faults[faults["Failure mode"] == new].iterrows():
        shows = history["Time"].between(fault["Degrading since"], fault["Start"])
        history = history[~shows | (history["Pump"] != fault["Pump"])]
    with tempfile.TemporaryDirectory() as scratch:
        files = shutil.copytree(folder, Path(scratch) / "files")
        history.to_csv(files / "history.csv", index=False)
        log[log["Failure mode"] != new].to_csv(files / "failures.csv", index=False)
        field.learn(project := Path(scratch) / "project", files)
        for pump in api.load_fleet(project):
            yield from outcomes(pump, faults[faults["Pump"] == pump.name])


def report(seeds):
    found = [outcome for folder in field.hybrids(seeds) for outcome in hybrid_outcomes(folder)]
    yield from lines("hybrids, a mode never seen", found)
    changes = {"not logged": simulated.without_a_mode, "never seen": simulated.with_a_new_mode}
    for name, change in changes.items():
        plants = [change(simulated.plant_of(seed)) for seed in seeds]
        found = [each for p in plants for each in outcomes(simulated.run(p)[0], p.truth)]
        yield from lines(f"plants, a mode {name}", found)
