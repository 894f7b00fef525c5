"""From file to workbook by the command line, in turns with the stock script."""

from statistics import median_low

import numpy as np
import pandas as pd

from pumpdiag import api
from tests.benchmarks.speed.processes import learn, run_module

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
    yield _quality(api.load_pump(scratch / "published-0").learned, scratch / "stock.xlsx")
    project = scratch / "default-0"
    week = run_module("pumpdiag", "diagnose", project, "--sensors", plant / "future.csv")
    yield f"diagnose a new week: {week}"
    yield f"status: {run_module('pumpdiag', 'status', project)}"
    yield f"report: {run_module('pumpdiag', 'report', project, scratch / 'again.xlsx')}"


def _quality(learned, workbook):
    stock = pd.read_excel(workbook, ["Silhouette", "AUC"])
    silhouettes = max(learned.clustering.silhouettes.values()), stock["Silhouette"].Silhouette.max()
    aucs = _auc_of_decisions(learned.training.evaluation.confusion), stock["AUC"].Mean.max()
    return "published beside stock: silhouette {:.3f}, {:.3f}; mean AUC {:.3f}, {:.3f}".format(
        *silhouettes, *aucs
    )


def _auc_of_decisions(confusion):
    """As the stock script scores itself. An AUC from the classifier's scores would be higher."""
    counts = confusion.to_numpy()
    right, actual, called = np.diag(counts), counts.sum(axis=1), counts.sum(axis=0)
    return np.mean(1 + right / actual - (called - right) / (counts.sum() - actual)) / 2
