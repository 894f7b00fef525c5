"""The paper's documents: each mode's patterns over the whole runs that ended in it."""

import numpy as np
import pandas as pd

from pumpdiag.analysis.preparation.run_ups import run_ups
from pumpdiag.analysis.preparation.windows import Indices
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.records.settings import Settings


def tally(labels: Indices, k: int) -> Indices:
    return np.bincount(labels, minlength=k + 1)[1:]


def count_patterns(
    prepared: Prepared, labels: Indices, k: int, settings: Settings
) -> tuple[pd.DataFrame, Indices]:
    """Pattern by mode counts, and how many separate failures each pattern came before."""
    counts: dict[str, Indices] = {}
    failures = np.zeros(k, np.intp)
    for run_up in run_ups(prepared, settings.run_up):
        found = tally(labels[run_up.windows], k)
        if found.any():
            counts[run_up.failure.mode] = found + counts.get(run_up.failure.mode, 0)
            failures += found > 0
    patterns = pd.RangeIndex(1, k + 1, name="pattern")
    return pd.DataFrame(counts, patterns, pd.Index(sorted(counts), dtype=str)), failures
