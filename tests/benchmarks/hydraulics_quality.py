"""How near `pumpdiag performance --csv` comes to a simulated station's true daily figures.

    python -m tests.benchmarks.hydraulics_quality --seeds 101 102 103

Each station is scored as exported, and again in psi, gpm and °F. Head may be 3 % out and the
others 3 points. A running day with no value counts as a miss. The finding of wear is scored
too, as it would have stood every 21 running days. `--no-speed` drops the speed tags, and scores
only that finding, on the pumps with drives, whose motors then draw a magnetising current too. A
steady drive holds each speed for months.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from pumpdiag import api
from pumpdiag.presentation.performance_findings import performance_findings
from tests.benchmarks.plant import write_readings
from tests.benchmarks.station import POWER_FACTOR, VOLTS, process, simulate, steps

FIGURES = ["head", "efficiency", "bep_share", "head_loss"]
WEAR = {"head_lost", "under_curve", "efficiency_lost", "extra_power"}
US_UNITS = {"barg": ("psi", 14.50377, 0), "m3/h": ("gpm", 4.402868, 0), "degC": ("°F", 1.8, 32)}


def in_us_units(readings, tags):
    readings, tags = readings.copy(), tags.copy()
    for row, tag, unit in tags[["Tag", "Unit"]].itertuples():
        if unit in US_UNITS:
            tags.loc[row, "Unit"], factor, offset = US_UNITS[unit]
            readings[tag] = (readings[tag] * factor + offset).round(3)
    return readings, tags


def set_up(folder, readings, tags, tables, sheets=("pumps", "curves")):
    """A project with no model, which performance does not need."""
    folder.mkdir(exist_ok=True)
    write_readings(readings, folder / "export.csv")
    tags[["Tag", "Description", "Unit"]].to_csv(folder / "tags.csv", index=False)
    files = [api.FileToAdd(folder / "export.csv"), api.FileToAdd(folder / "tags.csv", "tags")]
    for name in ("failures", *sheets):
        if len(tables[name]):
            tables[name].to_csv(folder / f"{name}.csv", index=False)
            kind = "failures" if name == "failures" else "datasheets"
            files.append(api.FileToAdd(folder / f"{name}.csv", kind))
    api.add_files(folder / "project", files)
    return folder / "project"


def errors(project, truth):
    """For each true running day; NaN where no value was given."""
    api.export_performance(project, out := project.parent / "performance.csv")
    found = pd.read_csv(out, parse_dates=["time"]).set_index(["pump", "time"])
    truth = truth.set_index(["pump", "time"])[FIGURES]
    wrong = found.reindex(truth.index)[FIGURES] - truth
    return wrong.assign(head=100 * wrong["head"] / truth["head"])


def wear_calls(project, truth):
    """Each pump's least and most true loss of head in a week, and the findings that then stand."""
    for pump, days in truth.groupby("pump"):
        for last in range(21, len(days), 21):
            until = days["time"].iloc[last] + pd.Timedelta("23h59min")
            performance = api.load_performance(project, pump, until=until.to_pydatetime())
            codes = {finding.code for finding in performance_findings(performance, None)}
            lost = days["head_loss"].iloc[last - 6 : last + 1]
            yield lost.min(), lost.max(), codes


def steady_process(rng, day, per_day, drive):
    share, speed, *others = process(rng, day, per_day, drive)
    if drive:
        speed = steps(rng, day, 120, lambda count: rng.choice([1, 1, 0.95, 0.9, 0.8, 0.7], count))
    return share, speed, *others


def with_magnetising_current(rng, readings, tables):
    """A motor's current has a part that no load changes: 30 to 50 % of its rating."""
    readings, tags = readings.copy(), tables["tags_truth"]
    sheets = tables["pumps"].set_index("Pump")
    for tag, pump in tags.loc[tags["Point"] == "current", ["Tag", "Pumps"]].to_numpy():
        rated = 1000 * sheets.loc[pump, "Rated power (kW)"] / (3**0.5 * VOLTS * POWER_FACTOR)
        idle = rng.uniform(0.3, 0.5) * rated * (readings[tag] > 0)
        readings[tag] = np.hypot(POWER_FACTOR * readings[tag], idle).round(3)
    return readings


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103])
    parser.add_argument("--days", type=int, default=1270)
    parser.add_argument("--no-curves", action="store_true", help="leave out the maker's curves")
    parser.add_argument("--no-speed", choices=("varying", "steady"), help="how the drives run")
    args = parser.parse_args()
    sheets = ("pumps",) if args.no_curves else ("pumps", "curves")
    if not args.no_speed:
        print("Per cent of running days within 3 (and per cent with no value)")
        print(f"{'seed':<6}{'units':<7}{'days':>6}", *(f"{name:>14}" for name in FIGURES))
    calls = []
    for seed in args.seeds:
        asked = steady_process if args.no_speed == "steady" else process
        readings, _, tables = simulate(seed, args.days, pd.Timedelta("15min"), process=asked)
        metric = readings, (tags := tables["tags_truth"])
        if args.no_speed:
            speeds, truth = tags[tags["Point"] == "speed"], tables["hydraulics"]
            readings = with_magnetising_current(np.random.default_rng(seed), readings, tables)
            export = readings.drop(columns=speeds["Tag"]), tags.drop(speeds.index)
            with tempfile.TemporaryDirectory() as folder:
                project = set_up(Path(folder), *export, tables, sheets)
                calls += wear_calls(project, truth[truth["pump"].isin(speeds["Pumps"])])
            continue
        for units, export in (("metric", metric), ("US", in_us_units(*metric))):
            with tempfile.TemporaryDirectory() as folder:
                project = set_up(Path(folder), *export, tables, sheets)
                wrong = errors(project, tables["hydraulics"])
                calls += wear_calls(project, tables["hydraulics"]) if units == "metric" else ()
            near, empty = 100 * (np.abs(wrong) <= 3).mean(), 100 * wrong.isna().mean()
            cells = (f"{near[name]:7.1f} ({empty[name]:4.1f})" for name in FIGURES)
            print(f"{seed:<6}{units:<7}{len(wrong):>6}", *cells, flush=True)
    for name, called in (
        ("over 7 %", [call for least, _, call in calls if least > 7]),
        ("under 2 %", [call for _, most, call in calls if most < 2]),
    ):
        worn = sum(bool(codes & WEAR) for codes in called)
        print(f"Wear is called in {worn} of {len(called)} weeks with a true loss {name}")
        print("  All findings:", dict(Counter(code for codes in called for code in codes)))


if __name__ == "__main__":
    main()
