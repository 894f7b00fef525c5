"""The PF-IFF paper as an engineer would script it with stock pandas and scikit-learn.

    python -m tests.benchmarks.notebook_baseline PLANT OUT.xlsx

The yardstick for speed: read, drop gaps, z-score, 6 h features, K-means for k = 4 to 20 by
silhouette, PF-IFF over the run-ups, 27 SVMs on a random 3:1 split, and a workbook.
"""

import argparse
import itertools
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import roc_auc_score, silhouette_score
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

STATISTICS = ["mean", "std", "max", "min", "median"]


def features(path):
    frame = pd.read_csv(path, index_col=0, parse_dates=True)
    frame = frame.drop(columns=["ST-401", "ST-402"]).dropna()
    return ((frame - frame.mean()) / frame.std()).resample("6h").agg(STATISTICS).dropna()


def try_combinations(x, patterns, pfiff, actual):
    train, test = train_test_split(
        np.arange(len(x)), test_size=0.25, random_state=0, stratify=actual
    )
    modes = list(pfiff)
    for sizes in itertools.product([1, 2, 3], repeat=len(modes)):
        labels = np.full(len(x), "Normal", dtype=object)
        for mode, size in zip(modes, sizes, strict=True):
            labels[np.isin(patterns, pfiff[mode].nlargest(size).index)] = mode
        if len(set(labels[train])) > 1:
            model = SVC().fit(x[train], labels[train])
            predicted = model.predict(x[test])
            aucs = [roc_auc_score(actual[test] == s, predicted == s) for s in ["Normal", *modes]]
            yield np.mean(aucs), sizes, aucs, model


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("plant", type=Path, help="a folder written by tests.benchmarks.plant")
    parser.add_argument("report", type=Path)
    arguments = parser.parse_args()

    table = features(arguments.plant / "history.csv")
    log = pd.read_csv(arguments.plant / "failures.csv", parse_dates=["Start", "End"])
    x, modes = table.to_numpy(), sorted(log["Failure mode"].unique())
    upcoming = np.searchsorted(log["Start"], table.index)
    next_mode = np.append(log["Failure mode"], "Normal")[upcoming]
    days_left = (log["Start"].reindex(upcoming).to_numpy() - table.index) / pd.Timedelta("1D")

    fits = {k: KMeans(k, n_init=10, random_state=0).fit(x) for k in range(4, 21)}
    silhouettes = pd.Series({k: silhouette_score(x, fit.labels_) for k, fit in fits.items()})
    patterns = fits[silhouettes.idxmax()].labels_
    counts = pd.crosstab(patterns, next_mode)[modes]
    spread = (counts > 0).sum(axis=1).replace(0, np.inf)
    pfiff = (0.5 + 0.5 * counts / counts.max()).mul(np.log(1 + len(modes) / spread), axis=0)
    actual = np.where(days_left <= 4, next_mode, "Normal")
    results = list(try_combinations(x, patterns, pfiff, actual))
    best = max(results, key=lambda result: result[0])[-1]

    sheets = {
        "Silhouette": silhouettes.to_frame("Silhouette"),
        "PF-IFF": pfiff,
        "AUC": pd.DataFrame([{"Mean": r[0], **dict(enumerate([*r[1], *r[2]]))} for r in results]),
        "States": pd.DataFrame({"State": best.predict(x)}, index=table.index),
    }
    with pd.ExcelWriter(arguments.report, engine="openpyxl") as workbook:
        for name, sheet in sheets.items():
            sheet.to_excel(workbook, sheet_name=name)


if __name__ == "__main__":
    main()
