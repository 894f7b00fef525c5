"""What the published method learns, as plain arrays."""

from pumpdiag.domain.arrays import Array
from pumpdiag.domain.learning.model import Detector, Training
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.value import Value


class Scaling(Value):
    """Each tag's z-score, as fitted on the training samples."""

    means: Array
    deviations: Array


class Usual(Value):
    """Per tag, what ordinary running looks like, in the tag's own units."""

    level: Array
    spread: Array
    """The standard deviation of samples around `level`."""
    unsteadiness: Array
    """The typical standard deviation inside a window."""
    unsteadiness_spread: Array


class Model(Value):
    centres: Array
    detectors: dict[str, Detector]
    """By mode. A mode that has no pattern has no detector."""
    usual: Usual


class PublishedPrepared(Prepared):
    scaling: Scaling


class PublishedTraining(Training):
    model: Model
