"""Counts limit alarms and changes of unit where there should be none.

python -m tests.benchmarks.quiet_guards [STATION...]

Simulated stations have known faults. The real records have no log, so every alarm on them counts.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import pandas as pd

from pumpdiag import api
from tests.shared_data import FOLDER


def counted(files, faults=()):
    """With no model trained, every alarm is a limit's."""
    count = Counter()
    with tempfile.TemporaryDirectory() as project:
        api.add_files(project, files)
        for pump in api.load_fleet(project):
            count["pump-years"] += (pump.period.end - pump.period.start).days / 365.25
            count["tags"] += len(pump.tags)
            count["with a limit"] += len(pump.limit_check.limits) if pump.limit_check else 0
            spans = [(start, end) for name, start, end in faults if name == pump.name]
            for alarm in pump.alarms:
                real = any(alarm.overlaps(start, end) for start, end in spans)
                count["alarms on a fault" if real else "other alarms"] += 1
            count.update(f.code for f in pump.findings if f.code.startswith(("unit_", "tag_r")))
    return count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stations", nargs="*", type=Path, help="folders from make_station.py")
    results = {}
    for station in parser.parse_args().stations:
        kinds = {"history": "sensors", "future": "sensors", "tags": "tags"}
        files = [api.FileToAdd(station / f"{name}.csv", kind) for name, kind in kinds.items()]
        span = ["Degrading since", "End"]
        faults = pd.read_csv(station / "faults.csv", parse_dates=span)[["Pump", *span]].to_numpy()
        results[f"{station.name} (simulated)"] = counted(files, faults)
    data = FOLDER / "data"
    for file in (*sorted(data.glob("field/*.parquet")), *data.glob("kaggle-pump/hourly.csv")):
        results[file.stem] = counted([api.FileToAdd(file)])
    print(pd.DataFrame(results).T.fillna(0).round(1).to_string())


if __name__ == "__main__":
    main()
