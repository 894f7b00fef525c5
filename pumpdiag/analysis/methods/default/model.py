"""What the default method learns, as plain arrays.

"Per side" means a row for rises, then one for falls. "Per aspect" means every tag's level, then
every tag's unsteadiness.
"""

from datetime import datetime, timedelta

import numpy as np

from pumpdiag.analysis.preparation.response import Response
from pumpdiag.domain.arrays import Array
from pumpdiag.domain.inputs.readings import Floats, Times
from pumpdiag.domain.learning.instruments import Screen
from pumpdiag.domain.learning.model import Detector, Training
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.value import Value


class Reference(Value):
    """Healthy running, against which every later window is measured."""

    response: Response
    periods: tuple[Interval, ...]
    levels: Array
    """Periods x tags: the residual that is normal from the start of each period."""
    spreads: Array
    least: Array
    """Per side and tag, the least residual that matters. Infinite where that side is no symptom."""
    gross: Array
    """Per side and tag, in spreads: what alarms within one slice of a window."""
    unknown: Array
    """The tags that are neither conditions nor symptoms."""
    noise_floors: Array
    """Per aspect, in spreads: the least noise that a mode's evidence must stand out from."""
    unsteadiness: Array
    """The healthy median and spread of each tag's logarithm of unsteadiness."""
    precision: Array
    """The inverse covariance of the healthy residuals, by which missing ones are filled in."""
    routine_pause: timedelta
    """Judged windows further apart than this have a stop between them that is no daily routine."""

    def levels_at(self, times: Times) -> Floats:
        starts = np.array([period.start for period in self.periods[1:]], "datetime64[ns]")
        return self.levels[starts.searchsorted(times, "right")]


class Precedent(Value):
    """An earlier failure or confirmed alarm, of this pump or a sister."""

    pump: str
    mode: str
    start: datetime
    direction: Array
    """Its whitened departure, with length 1."""
    seconds_left: Array
    """To the failure, at each of a fixed set of sizes of departure. NaN where not known."""


class Thresholds(Value):
    symptoms: Array
    """Scales x sides x tags."""
    modes: Array
    """Scales x modes."""
    novelty: Array
    """Per scale."""
    watched_novelty: float
    """At the longest scale."""


class Model(Value):
    whitening: Array
    """Scales x aspects x aspects: turns healthy departures into uncorrelated ones of spread 1."""
    novelty_whitening: Array
    """The same among the tags of unknown role."""
    ordinary: Array
    """Per scale, the length of whitened departure that healthy running seldom passes."""
    centres: Array
    pattern_modes: dict[int, str]
    vetoed: tuple[int, ...]
    modes: tuple[str, ...]
    signatures: Array
    """Modes x aspects: the mean departure of each mode's patterns."""
    pattern_signatures: Array
    """Patterns x aspects: the sum of the same departures, pattern by pattern."""
    look_alikes: dict[str, str]
    """For a mode, another in the log whose run-ups often show its patterns."""
    detectors: dict[str, Detector]
    thresholds: Thresholds
    precedents: tuple[Precedent, ...]


class DefaultPrepared(Prepared):
    screen: Screen
    reference: Reference
    healthy: Array
    """Per window."""


class DefaultTraining(Training):
    model: Model
