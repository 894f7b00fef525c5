from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pumpdiag.analysis.methods.published.combinations import search
from pumpdiag.analysis.patterns.pfiff import pfiff_scores, rank_patterns, top_patterns

# The scores are Table 4 of the PF-IFF paper; the counts were solved for from them.
TABLE_4 = pd.read_csv(Path(__file__).with_name("pf-iff-table-4.csv"), index_col="pattern")
COUNTS = TABLE_4.filter(like="count_").rename(columns=lambda name: name.removeprefix("count_"))


def picks(counts, size):
    return top_patterns(rank_patterns(counts, pfiff_scores(counts)), dict.fromkeys(counts, size))


def test_counts_give_all_51_printed_values():
    printed = TABLE_4.filter(like="pfiff_").to_numpy()
    assert printed.size == 51
    np.testing.assert_array_equal(pfiff_scores(COUNTS).round(3), printed)


@pytest.mark.parametrize(
    ("mode", "patterns"),
    [("bearing_damage", [12, 9, 17]), ("leakage", [10, 3, 13]), ("misalignment", [14, 5, 15])],
)
def test_the_top_three_are_the_papers(mode, patterns):
    assert [pattern for pattern, given in picks(COUNTS, 3).items() if given == mode] == patterns


def test_a_pattern_that_never_came_before_a_mode_is_not_picked_though_it_scores_higher():
    ranking = rank_patterns(COUNTS, scores := pfiff_scores(COUNTS))
    assert scores["bearing_damage"][3] > scores["bearing_damage"][1]
    assert 1 in dict(ranking["bearing_damage"])
    assert 3 not in dict(ranking["bearing_damage"])


def test_a_contested_pattern_goes_to_the_higher_score_and_an_unseen_one_has_none():
    counts = pd.DataFrame({"a": [10, 4, 0], "b": [9, 10, 0]}, index=[1, 2, 3])
    assert picks(counts, 3) == {1: "a", 2: "b"}
    assert pfiff_scores(counts).loc[3].isna().all()


@pytest.mark.parametrize(("modes", "tries"), [(0, 1), (1, 3), (3, 27), (4, 81), (5, 11), (10, 21)])
def test_the_search_goes_one_mode_at_a_time_past_100_combinations(modes, tries):
    ideal = tuple(mode % 3 + 1 for mode in range(modes))
    best, tried = search([3] * modes, lambda sizes: -np.abs(np.subtract(sizes, ideal)).sum())
    assert (best, len(tried)) == (ideal, tries)
