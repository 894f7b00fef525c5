"""Whether the published method gives up any of the stock script's quality for its speed."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pumpdiag import api
from tests.benchmarks.speed.processes import learn, run_module

_PLANTS = 5


def beside_the_stock_script(inputs, scratch):
    found = []
    for seed in range(inputs.seed + 1, inputs.seed + 1 + _PLANTS):
        plant, project = replace(inputs, seed=seed).usual(), scratch / str(seed)
        run_module("tests.benchmarks.notebook_baseline", plant, scratch / "stock.xlsx")
        learn(plant, project, "--set", "method=published")
        found.append(figures_of(project, scratch / "stock.xlsx"))
        yield f"seed {seed}: {describe(found[-1])}"
    yield f"mean: {describe(np.mean(found, axis=0))}"


def figures_of(project, stock_workbook):
    stock, ours = pd.read_excel(stock_workbook, ["Silhouette", "AUC"]), api.load_pump(project)
    evaluation = ours.learned.training.evaluation
    return (
        max(ours.clustering.silhouettes.values()),
        stock["Silhouette"].Silhouette.max(),
        _auc_of_decisions(evaluation.confusion),
        stock["AUC"].Mean.max(),
        np.mean([curve.auc for curve in evaluation.curves]),
    )


def describe(figures):
    return (
        "silhouette {:.3f} (stock {:.3f}); AUC of decisions {:.3f} (stock {:.3f}), of scores {:.3f}"
    ).format(*figures)


def _auc_of_decisions(confusion):
    """As the stock script scores itself: from the states that it calls, with no ranking."""
    counts = confusion.to_numpy()
    right, actual, called = np.diag(counts), counts.sum(axis=1), counts.sum(axis=0)
    return np.mean(1 + right / actual - (called - right) / (counts.sum() - actual)) / 2
