"""Like conditions where no tag is known to be one: the tags that did not move stand in."""

import numpy as np

from pumpdiag.analysis.robust import median, spread_of
from pumpdiag.domain.inputs.readings import Floats

CLEAR_SPREADS = 3.0
_WILD = 4.0
_OWN_SCATTER = 0.03
"""The share of a tag's variance that the others are never trusted to explain."""


def against_unmoved_tags(usual: Floats, shifts: Floats, floors: Floats) -> tuple[Floats, Floats]:
    """Each tag's shift less what the others explain, and its scatter about what they explain.

    `usual` is windows x tags of healthy running. The tag that is least explained is set aside
    until the rest agree, or its change would be blamed on them too.
    """
    scales = np.fmax(spread_of(usual), floors)
    scaled = np.nan_to_num((usual - median(usual)) / scales).clip(-_WILD, _WILD)
    count, width = scaled.shape
    scaled /= np.sqrt(np.maximum((scaled**2).mean(axis=0), 1))
    # With few windows for its tags, much of what they seem to share is chance.
    trust = count / (count + width) * (1 - _OWN_SCATTER)
    covariance = trust * scaled.T @ scaled / count
    np.fill_diagonal(covariance, 1)
    moves = shifts / scales
    unmoved = np.flatnonzero(np.isfinite(moves))
    precision = np.linalg.inv(covariance[np.ix_(unmoved, unmoved)])
    while len(unmoved):
        scores = np.abs(precision @ moves[unmoved]) / np.sqrt(np.diag(precision))
        if scores[worst := scores.argmax()] < CLEAR_SPREADS:
            break
        precision -= np.outer(precision[worst], precision[worst]) / precision[worst, worst]
        precision = np.delete(np.delete(precision, worst, 0), worst, 1)
        unmoved = np.delete(unmoved, worst)
    weights = covariance[:, unmoved] @ precision
    left = moves - weights @ moves[unmoved]
    variances = 1 - (weights * covariance[:, unmoved]).sum(axis=1)
    variances[unmoved] = 1 / np.diag(precision)
    left[unmoved] = precision @ moves[unmoved] * variances[unmoved]
    return left * scales, np.sqrt(variances) * scales
