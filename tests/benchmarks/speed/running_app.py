"""An engineer's jobs in a program that is already running, on each size of plant."""

from tests.benchmarks.speed.processes import run_module


def through_the_api(inputs, scratch):
    return _on_each_plant("tests.benchmarks.speed.api_jobs", inputs, scratch)


def through_the_window(inputs, scratch):
    return _on_each_plant("tests.benchmarks.speed.window_jobs", inputs, scratch)


def _on_each_plant(module, inputs, scratch):
    for plant in (inputs.month, inputs.usual, inputs.large):
        run = run_module(module, plant(), scratch / plant.__name__)
        yield f"{plant.__name__} plant, {run.gigabytes:.2f} GB"
        yield from (f"  {line}" for line in run.output.splitlines())
