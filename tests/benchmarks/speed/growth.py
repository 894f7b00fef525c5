"""Whether time and memory grow faster than the data."""

from pumpdiag import api
from tests.benchmarks.speed.inputs import write_tenfold
from tests.benchmarks.speed.processes import learn
from tests.benchmarks.speed.whole_runs import METHODS


def tenfold(inputs, scratch):
    large = inputs.large()
    plants = large, write_tenfold(large, scratch / "plant", inputs.seed)
    sizes = [(plant / "history.csv").stat().st_size / 1e9 for plant in plants]
    small, huge = (learn(plant, scratch / f"project-{n}") for n, plant in enumerate(plants))
    yield f"{sizes[0]:.2f} GB of CSV: {small}"
    yield f"{sizes[1]:.2f} GB of CSV: {huge}"
    yield f"{huge.seconds / small.seconds:.1f}x the time for {sizes[1] / sizes[0]:.1f}x the data"


def crowded(inputs, scratch):
    for method in METHODS:
        options, runs = ("--set", "window=10min", "--set", f"method={method}"), []
        for days in (175, 700):
            project = scratch / f"{method}-{days}"
            runs.append(learn(inputs.crowded(days), project, *options))
            windows, tags = api.load_pump(project).prepared.windows.samples.shape
            modes = len(api.open_project(project).modes)
            yield f"{method}, {windows:,} windows, {tags} tags kept, {modes} modes: {runs[-1]}"
        yield f"{runs[1].seconds / runs[0].seconds:.1f}x the time for 4x the history"
