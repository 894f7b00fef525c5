"""What the default method learns, as plain arrays."""

from pumpdiag.analysis.methods.default.alarm_rule import AlarmRule
from pumpdiag.analysis.methods.default.departures import Healthy
from pumpdiag.domain.arrays import Array
from pumpdiag.domain.learning.instruments import Screen
from pumpdiag.domain.learning.model import Detector, Training
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.value import Value


class Model(Value):
    centres: Array
    detectors: dict[str, Detector]
    rule: AlarmRule


class DefaultPrepared(Prepared):
    screen: Screen
    healthy: Healthy


class DefaultTraining(Training):
    model: Model
