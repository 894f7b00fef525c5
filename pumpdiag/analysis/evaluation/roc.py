"""The ROC curve and the area under it."""

import numpy as np

from pumpdiag.analysis.spans import Mask
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.evaluation import RocCurve


def roc_curve(state: str, actual: Mask, scores: Floats) -> RocCurve:
    """`actual` must hold both kinds of window. Tied scores share one point."""
    order = np.argsort(-scores)
    ranked = scores[order]
    last_of_ties = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
    hits = np.append(0, actual[order].cumsum()[last_of_ties])
    false = np.append(0, last_of_ties + 1) - hits
    across, up = np.diff(false), np.diff(hits)
    corners = np.r_[True, across[1:] * up[:-1] != across[:-1] * up[1:], True]
    return RocCurve(
        state=state,
        false_positive_rate=false[corners] / false[-1],
        true_positive_rate=hits[corners] / hits[-1],
        auc=float(np.trapezoid(hits, false) / (hits[-1] * false[-1])),
    )
