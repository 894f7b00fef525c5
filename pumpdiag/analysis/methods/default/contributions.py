"""Which tags moved by themselves, and not with the load: reconstruction-based contribution."""

import numpy as np

from pumpdiag.analysis.spans import Mask
from pumpdiag.domain.inputs.readings import Floats

MOVED = 2.5
"""Spreads: a tag nearer than this to what the others imply agrees with them."""
MOST_TAGS = 6
_PLAIN = 10.0
"""Spreads: the size at which a mode's own tags are picked out."""


def implied_by_the_rest(
    moves: Floats, precision: Floats, suspected: Mask, ways: Floats | int = 0
) -> Floats:
    """The suspected tags are taken out, and then the oddest, until the rest agree.

    None is taken out for moving against its sign in `ways`.
    """
    out, scale = suspected.copy(), np.sqrt(np.diag(precision))
    while True:
        implied, rows = np.where(out, 0, moves), precision[out]
        implied[out] = -np.linalg.solve(rows[:, out], rows @ implied)
        pull = precision @ implied / scale
        oddness = np.where(out | (pull * ways < 0), 0, np.abs(pull))
        if out.sum() >= MOST_TAGS or oddness.max() <= MOVED * out.any():
            return implied
        out[oddness.argmax()] = True


def ways_of(signature: Floats, precision: Floats) -> Floats:
    """Per tag: 1 where a mode raises it, -1 where it lowers it, and otherwise 0."""
    (levels, unsteadiness), scale = np.split(signature, 2), np.sqrt(np.diag(precision))
    levels = levels * _PLAIN / np.abs(np.append(precision @ levels / scale, unsteadiness)).max()
    # Where most tags rise together, the one that rises least must not pass for a fall.
    implied = implied_by_the_rest(levels, precision, np.zeros(len(levels), bool), levels)
    return np.sign(levels) * (np.sign(levels) * (levels - implied) * scale >= MOVED)
