"""What the default method expects of a healthy pump, and how far each window departs from it.

Arrays "per aspect" hold every tag's level and then every tag's unsteadiness.
"""

import numpy as np

from pumpdiag.domain.arrays import Array
from pumpdiag.domain.value import Value


class Conditions(Value):
    """The few influences, such as load and season, that move many tags together."""

    centres: Array
    scales: Array
    """Per tag, the part of its spread that it shares with no other tag."""
    loadings: Array
    """Tags x conditions."""
    low: Array
    high: Array
    """With `low`, the range of each condition in healthy running."""
    curved: bool
    """Whether there was history enough to learn responses that are not straight lines."""


class Expectation(Value):
    usual_samples: Array
    """Per tag, the samples in a full window."""
    floors: Array
    """Per tag, added to its unsteadiness so that a still window has a logarithm."""
    conditions: Conditions
    responses: Array
    """Terms of the conditions x aspects."""
    doubt: Array
    """How unsure the straight responses are, which tells most far from the conditions seen."""
    spreads: Array
    """Per aspect, the healthy spread of one window around what was expected."""
    persistence: Array
    """Per aspect, how much of one healthy window's departure is left in the next, 0 to 1."""
    rates: Array
    """Per aspect, the weight of the latest window in its accumulated departure."""
    noise: Array
    """Per aspect, the healthy spread of accumulated departures, in `spreads`."""
    block: int
    """The windows between adjustments of the baseline."""

    @property
    def known(self) -> Array:
        """The aspects that could be learned. A window of one sample has no unsteadiness."""
        return np.isfinite(self.spreads)


class Departures(Value):
    """A row per window that could be judged."""

    rows: Array
    """Their places among all windows."""
    values: Array
    """Accumulated departures per aspect, in healthy spreads. NaN where the tag was unusable."""
    recovered: Array
    """Where a departure vanished at once, as after a repair."""
    rebased: Array
    """Where a new baseline was adopted."""


class Healthy(Value):
    """The default method's reading of the training period."""

    expectation: Expectation
    departures: Departures
    is_healthy: Array
    """Per row of `departures`."""
