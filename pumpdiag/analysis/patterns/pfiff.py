"""Pattern frequency times inverse failure-mode frequency (equations 6 to 8)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

Ranking = dict[str, list[tuple[int, float]]]
"""Per mode, its patterns with their scores, best first."""


def pfiff_scores(counts: pd.DataFrame) -> pd.DataFrame:
    """From pattern by document counts. A pattern that is in no document has no score."""
    table = counts.to_numpy(float)
    frequency = 0.5 + 0.5 * table / table.max(axis=0, initial=1)
    documents = np.count_nonzero(table, axis=1, keepdims=True)
    rarity = np.log1p(table.shape[1] / np.where(documents, documents, np.nan))
    return pd.DataFrame(frequency * rarity, counts.index, counts.columns)


def rank_patterns(counts: pd.DataFrame, scores: pd.DataFrame) -> Ranking:
    """Only patterns that came before the mode: equation 6 gives the others half marks too."""
    return {
        mode: sorted(scores[mode][counts[mode] > 0].to_dict().items(), key=lambda pair: -pair[1])
        for mode in counts.columns
    }


def top_patterns(ranking: Ranking, sizes: Mapping[str, int]) -> dict[int, str]:
    """Each mode picks its best few. A pattern that two modes pick goes to the higher score."""
    picks = [
        (score, pattern, mode)
        for mode, size in sizes.items()
        for pattern, score in ranking[mode][:size]
    ]
    modes: dict[int, str] = {}
    for _, pattern, mode in sorted(picks, key=lambda pick: -pick[0]):
        modes.setdefault(pattern, mode)
    return modes
