"""Running, starts and pairs on simulated stations, against the truth of their future part."""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import pandas as pd

from pumpdiag import api
from pumpdiag.analysis.health.outages import SWAP


def count_errors(station, project):
    files = {"failures": station / "failures.csv", "tags": station / "tags.csv"}
    api.learn(project, sensors=station / "history.csv", **files)
    api.diagnose(project, sensors=station / "future.csv")
    truth = pd.read_parquet(station / "running.parquet")
    partners = pd.read_csv(station / "pumps.csv", index_col="Pump")["Standby for"].dropna()
    faults = pd.read_csv(station / "faults.csv", parse_dates=["Start", "End"])
    counts = Counter()
    for pump in api.load_fleet(project):
        running = truth[pump.name].to_numpy()
        starts = pump.health.starts[pump.health.starts > truth.index[0]]
        true_starts = truth.index[1:][running[1:] & ~running[:-1]]
        counts["samples"] += len(running)
        counts["samples wrong"] += int((pump.trace.stopped[-len(running) :] == running).sum())
        counts["starts"] += len(true_starts)
        counts["starts missed or invented"] += len(true_starts.symmetric_difference(starts))
        counts["pumps"] += 1
        counts["partners wrong"] += pump.partner != partners.get(pump.name)
        if pump.partner:
            counts.update(swaps_of(pump, faults[faults["Pump"] == pump.name], truth.index[0]))
    return counts


def swaps_of(pump, faults, since):
    """No failure is logged after `since`, so each one with a takeover must be found unaided."""
    health = pump.health
    doubted = {outage.start for outage in health.outages if outage.may_be_a_trip}
    for (start, _), reason in zip(health.stops.tolist(), health.stop_reasons, strict=True):
        if start > since and (reason == SWAP or start in doubted):
            kinds = faults["Kind"][(faults["Start"] - start).abs() < pd.Timedelta("1h")].tolist()
            what = "swaps" if not kinds else "sudden trips" if "sudden" in kinds else "other trips"
            yield from [what, f"{what} asked about"][: 1 + (start in doubted)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stations", nargs="+", type=Path, help="folders from make_station.py")
    total = Counter()
    for station in parser.parse_args().stations:
        with tempfile.TemporaryDirectory() as scratch:
            total.update(count_errors(station, Path(scratch) / "project"))
    for name, count in sorted(total.items()):
        print(f"{name:28}{count:>12,}")


if __name__ == "__main__":
    main()
