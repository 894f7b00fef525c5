import numpy as np
import pytest

from pumpdiag.analysis.robust import moving_median, moving_midmean


@pytest.mark.parametrize("length", [1, 3, 9])
def test_moving_statistics_agree_with_sorting_the_rows_since_a_stop(length):
    table = np.random.default_rng(0).normal(size=(40, 3))
    table[30, 1] = np.nan
    since = np.repeat([0, 20], 20)
    medians, midmeans = (each(table, length, since) for each in (moving_median, moving_midmean))
    for row, first in enumerate(since):
        ranked = np.sort(np.resize(table[first : row + 1][::-1], (length, 3)), axis=0)
        np.testing.assert_array_equal(medians[row], ranked[length // 2])
        middle = ranked[length // 4 : length - length // 4]
        np.testing.assert_allclose(midmeans[row], middle.mean(axis=0))
