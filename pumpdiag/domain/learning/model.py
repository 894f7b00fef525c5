"""The result of the Train step."""

from datetime import timedelta

from pumpdiag.domain.arrays import Array
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.learning.evaluation import Evaluation, TrackRecord
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.value import Value


class Layer(Value):
    weights: Array
    bias: Array


class Kernel(Value):
    """An SVM's support vectors, and the width of its radial basis function."""

    support: Array
    gamma: float


class Detector(Value):
    """Scores windows for one mode: above zero where they show it.

    Features pass through the kernel, if there is one, and then through each layer.
    """

    layers: tuple[Layer, ...]
    kernel: Kernel | None = None


class Training(Value):
    """Each method adds its own model to this."""

    track_record: TrackRecord
    evaluation: Evaluation | None
    """None where there is no failure to evaluate against."""
    run_ups: dict[str, timedelta]
    """Per mode, how long before the failure its signs show."""
    reference: tuple[Interval, ...] = ()
    """The running that set the healthy levels."""
    pattern_modes: dict[int, str] = {}
    """The patterns that the classifier was taught as a mode."""
    sisters: tuple[str, ...] = ()
    """The other pumps whose failures it learned from."""
    findings: tuple[Finding, ...] = ()
