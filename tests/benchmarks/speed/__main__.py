"""Every speed and memory target, each beside its yardstick in the same run.

    xvfb-run -a python -m tests.benchmarks.speed [--only NAME ...]

The inputs are simulated. They take 3 GB in the cache, and `tenfold` needs 8 GB more while it runs.
"""

import argparse
import os
import platform
import tempfile
import time
from pathlib import Path

import psutil

from tests.benchmarks.speed import fleet, growth, quality, running_app, site, whole_runs
from tests.benchmarks.speed.inputs import Inputs
from tests.benchmarks.speed.processes import run_module, seconds_used_by_others


def _printed_by(module):
    return lambda inputs, scratch: run_module(module).output.splitlines()


ROWS = {
    "usual": whole_runs.usual,
    "large": whole_runs.large,
    "quality": quality.beside_the_stock_script,
    "api": running_app.through_the_api,
    "window": running_app.through_the_window,
    "stalls": _printed_by("tests.benchmarks.window_speed"),
    "panning": _printed_by("tests.benchmarks.panning"),
    "reading": _printed_by("tests.benchmarks.reading"),
    "fleet": fleet.fifty_pumps,
    "hundred": site.hundred_against_ten,
    "site": site.two_hundred,
    "crowded": growth.crowded,
    "tenfold": growth.tenfold,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--seed", type=int, default=2718, help="draws the plants")
    parser.add_argument("--cache", type=Path, default=Path("build/speed"))
    arguments = parser.parse_args()
    cache = arguments.cache.resolve()
    cache.mkdir(parents=True, exist_ok=True)
    # Installed programs start from compiled modules, and so must both sides here.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(cache / "bytecode")
    run_module("tests.benchmarks.speed.compiling")
    memory = psutil.virtual_memory().total / 1e9
    print(f"{os.cpu_count()} cores, {memory:.0f} GB, {platform.system()}", end=", ")
    print(f"Python {platform.python_version()}, seed {arguments.seed}")
    for name in arguments.only:
        print(f"\n{name}")
        started, others = time.perf_counter(), seconds_used_by_others()
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            os.environ["PUMPDIAG_HOME"] = scratch
            for line in ROWS[name](Inputs(cache, arguments.seed), Path(scratch)):
                print(f"  {line}", flush=True)
        seconds, others = time.perf_counter() - started, seconds_used_by_others() - others
        print(f"  (measured in {seconds:.0f} s, while other programs used {others:.0f} s of CPU)")


if __name__ == "__main__":
    main()
