"""From file to workbook by the command line, in turns with the stock script."""

from statistics import median_low

from tests.benchmarks.speed.processes import learn, run_module
from tests.benchmarks.speed.quality import describe, figures_of

METHODS = ("published", "default")


def usual(inputs, scratch):
    return _compare(inputs.usual(), scratch, turns=3)


def large(inputs, scratch):
    return _compare(inputs.large(), scratch, turns=3)


def _compare(plant, scratch, turns):
    """Of each program's turns, the one with the median time."""

    def take_turn(turn):
        yield run_module("tests.benchmarks.notebook_baseline", plant, scratch / "stock.xlsx")
        for method in METHODS:
            yield learn(plant, scratch / f"{method}-{turn}", "--set", f"method={method}")

    stock, *ours = map(median_low, zip(*map(take_turn, range(turns)), strict=True))
    yield f"stock script: {stock}"
    for method, run in zip(METHODS, ours, strict=True):
        speed, memory = stock.seconds / run.seconds, run.gigabytes / stock.gigabytes
        yield f"{method}: {run}; {speed:.1f}x as fast, in {memory:.0%} of the memory"
    yield describe(figures_of(scratch / "published-0", scratch / "stock.xlsx"))
    project = scratch / "default-0"
    week = run_module("pumpdiag", "diagnose", project, "--sensors", plant / "future.csv")
    yield f"diagnose a new week: {week}"
    yield f"status: {run_module('pumpdiag', 'status', project)}"
    yield f"report: {run_module('pumpdiag', 'report', project, scratch / 'again.xlsx')}"
