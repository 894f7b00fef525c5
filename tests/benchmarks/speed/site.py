"""A whole site in one export: how learning, a new week, `status` and the window grow with it."""

from statistics import median, median_low

from tests.benchmarks.speed.processes import run_module

_TURNS = 5


def hundred_against_ten(inputs, scratch):
    projects = [scratch / str(pumps) for pumps in (10, 100)]
    few, many = (_learn(inputs.site(int(project.name)), project) for project in projects)
    yield f"learn 10 pumps: {few}; 100 pumps: {many}"
    time, memory = many.seconds / few.seconds, many.gigabytes / few.gigabytes
    yield f"{time:.1f}x the time, {memory:.2f}x the memory"
    for command in ("status", "status --json"):
        few, many = map(median_low, _in_turns(projects, "pumpdiag", *command.split()))
        yield f"{command}: {few}; {many}; {many.seconds / few.seconds:.2f}x"
    turns = _in_turns(projects, "tests.benchmarks.speed.window_opening")
    for at, what in enumerate(("launch to the overview", "opening in a running window")):
        few, many = (median(float(run.output.split()[at]) for run in runs) for runs in turns)
        yield f"{what}: {few:.2f} s; {many:.2f} s; {many / few:.2f}x"


def two_hundred(inputs, scratch):
    site, project = inputs.site(200), scratch / "site"
    learned = _learn(site, project)
    yield f"learn: {learned}, {learned.cores:.1f} cores busy"
    week = run_module("pumpdiag", "diagnose", project, "--sensors", site / "future.csv")
    yield f"a new week, ranked: {week}; {week.seconds / learned.seconds:.1%} of the time to learn"
    yield f"status: {run_module('pumpdiag', 'status', project)}"
    yield f"report: {run_module('pumpdiag', 'report', project, scratch / 'site.xlsx')}"


def _learn(site, project):
    names = {"sensors": "history", "failures": "failures", "tags": "tags", "datasheets": "pumps"}
    files = (each for kind, name in names.items() for each in (f"--{kind}", site / f"{name}.csv"))
    return run_module("pumpdiag", "learn", project, *files)


def _in_turns(projects, *command):
    turns = ([run_module(*command, project) for project in projects] for _ in range(_TURNS))
    return list(zip(*turns, strict=True))
