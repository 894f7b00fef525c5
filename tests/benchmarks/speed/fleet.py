"""Sister pumps from their files to one workbook, by the command line."""

from tests.benchmarks.speed.inputs import PUMPS
from tests.benchmarks.speed.processes import run_module


def fifty_pumps(inputs, scratch):
    folder = inputs.fleet()
    exports, one = sorted(folder.glob("P-*.csv")), None
    for pumps in (1, 10, PUMPS):
        project = scratch / f"fleet-{pumps}"
        files = ("--sensors", *exports[:pumps], "--failures", folder / "failures.csv")
        run = run_module("pumpdiag", "learn", project, *files, "--report", scratch / "fleet.xlsx")
        one = one or run
        ratio = run.seconds / one.seconds
        yield f"{pumps} pumps: {run}, {run.cores:.1f} cores busy; {ratio:.1f}x one pump's time"
    yield f"status of all: {run_module('pumpdiag', 'status', project)}"
    yield f"report on all: {run_module('pumpdiag', 'report', project, scratch / 'fleet.xlsx')}"
