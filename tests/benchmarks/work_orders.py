"""Ranks a simulated plant's work orders, against the time that pandas needs to open them.

python -m tests.benchmarks.work_orders [--orders 40000] [--pumps 500] [--runs 3] [--keep FOLDER]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

MODES = {
    "Seal leak": "Worn faces",
    "Bearing failure": "Poor lubrication",
    "High vibration": "Misalignment",
    "Low output": "Worn impeller",
    "Motor trip": "Overload",
}


def work_orders(orders=40_000, pumps=500, corrective=0.5, seed=1):
    """Eight years of orders. A few pumps have far more than their share."""
    rng = np.random.default_rng(seed)
    weights = rng.lognormal(0, 0.6, pumps)
    pump = rng.choice(pumps, orders, p=weights / weights.sum())
    minutes = np.sort(rng.integers(0, 8 * 525_600, orders))
    start = pd.Timestamp("2017-01-01") + pd.to_timedelta(minutes, "min")
    failed, mode = rng.random(orders) < corrective, rng.choice(list(MODES), orders)
    hours = np.ceil(rng.lognormal(np.where(failed, 2.5, 1), 0.7))
    return pd.DataFrame(
        {
            "Work order": [f"WO{400_000 + number}" for number in range(orders)],
            "Equipment": [f"P-{1000 + number}" for number in pump],
            "Work type": np.where(failed, "Corrective", "Preventive"),
            "Description": np.where(failed, np.char.add(mode, " reported"), "Routine service"),
            "Failure mode": np.where(failed, mode, ""),
            "Cause": np.where(failed, [MODES[each] for each in mode], ""),
            "Start": start,
            "End": start + pd.to_timedelta(hours, "h"),
            "Labour hours": hours * 2,
            "Total cost": np.round(hours * rng.lognormal(5, 0.5, orders), 2),
        }
    )


def timed(*arguments):
    """The output, CPU seconds and elapsed seconds of a whole Python process."""
    before, began = os.times(), time.perf_counter()
    run = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, check=True)
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return run.stdout, cpu, time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--orders", type=int, default=40_000)
    parser.add_argument("--pumps", type=int, default=500)
    parser.add_argument("--corrective", type=float, default=0.5, help="the share that are failures")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the log and the projects")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="pumpdiag-") as scratch:
        folder = given.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        log, orders = (
            folder / "orders.xlsx",
            work_orders(given.orders, given.pumps, given.corrective),
        )
        orders.to_excel(log, index=False)
        costs = orders[orders["Work type"] == "Corrective"].groupby("Equipment")["Total cost"].sum()
        for run in range(given.runs):
            ranking = (
                "-m",
                "pumpdiag",
                "reliability",
                folder / f"project-{run}",
                "--failures",
                log,
                "--json",
            )
            output, *ours = timed(*ranking)
            _, *theirs = timed("-c", "import sys, pandas; pandas.read_excel(sys.argv[1])", log)
            first = json.loads(output)["ranking"][0]["pump"]
            print(
                "ranked in {:.1f} s of CPU ({:.1f} s elapsed); ".format(*ours)
                + "read_excel {:.1f} s ({:.1f} s); ".format(*theirs)
                + f"worst {first}, truly {costs.idxmax()}"
            )


if __name__ == "__main__":
    main()
