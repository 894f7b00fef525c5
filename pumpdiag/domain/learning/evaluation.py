"""How well a model does."""

from datetime import datetime, timedelta
from typing import Literal

from pumpdiag.domain.arrays import Array, Frame
from pumpdiag.domain.value import Value

Verdict = Literal["good", "fair", "no_better_than_chance", "too_few_failures"]


class RocCurve(Value):
    state: str
    false_positive_rate: Array
    true_positive_rate: Array
    auc: float


class LabellingScore(Value):
    """One way of labelling the training windows, and the AUC per state that it leads to."""

    name: str
    aucs: dict[str, float]
    chosen: bool = False


class Evaluation(Value):
    protocol: str
    """How windows were split into training and test, in a sentence for the reader."""
    curves: tuple[RocCurve, ...]
    confusion: Frame
    """Windows by actual state (rows) and predicted state (columns)."""
    combinations: tuple[LabellingScore, ...]
    """With PF-IFF."""
    without_pfiff: tuple[LabellingScore, ...]
    """Labelling the 1 to 4 days before each failure instead."""


class FailureOutcome(Value):
    """What a model that had not seen this failure made of it."""

    mode: str
    start: datetime
    outcome: Literal["named", "warned", "missed", "not_tested"]
    lead: timedelta | None = None
    standby: timedelta = timedelta(0)
    """How much of the lead the pump spent in stops of over a day."""
    called: str | None = None
    """The mode of the alarm that stood before it."""
    note: str = ""


class SensitivityOption(Value):
    false_alarms_per_year: float
    """The setting."""
    false_alarms: int
    """How many the back-test raised at this setting."""
    caught: tuple[datetime, ...]
    """The starts of the failures that it would have warned of."""


class TrackRecord(Value):
    """The back-test: held-out failures, forward in time."""

    verdict: Verdict
    outcomes: tuple[FailureOutcome, ...] = ()
    false_alarms: int = 0
    running_years: float = 0.0
    """Of healthy running, in which an alarm would have counted as false."""
    alarm_share: float = 0.0
    """The share of tested running time spent in alarm."""
    warned_by_chance: float = 0.0
    """How many failures alarms placed at random would be expected to warn of."""
    warned_interval: tuple[float, float] | None = None
    """The 95 % interval of the share of failures warned of."""
    named_alarms: tuple[int, int] = (0, 0)
    """Of the alarms that named a mode: those that a failure of it followed, and all."""
    unknown_alarms: tuple[int, int] = (0, 0)
    """Of those that named none: those that any failure followed, and all."""
    aucs: dict[str, float] = {}
    sensitivity: tuple[SensitivityOption, ...] = ()
