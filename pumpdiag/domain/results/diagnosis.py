"""What a model makes of a pump's readings."""

from datetime import datetime

from pumpdiag.domain.arrays import Frame
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.learning.instruments import InstrumentFault
from pumpdiag.domain.learning.prepared import Windows
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.value import Value


class Diagnosis(Value):
    """Covers all of the pump's data, the training period included."""

    period: Interval
    resume_from: datetime
    """To carry on with later data, readings are needed from here."""
    windows: Windows
    timeline: Frame
    """A row per window, indexed by its start.

    `state`: a mode, UNKNOWN, NORMAL, or "" where the window was not judged. `pattern`.
    `score`: the evidence of a fault, where 1 raises an alarm; NaN where not judged.
    """
    expected: Frame
    """The same rows, a column per tag: the mean that a healthy pump would have shown."""
    spreads: dict[str, float]
    """Per tag, the standard deviation of healthy samples around the expected value."""
    alarms: tuple[Alarm, ...]
    watches: tuple[Alarm, ...] = ()
    """Changes that are not yet worth a work order. None overlaps an alarm."""
    instrument_faults: tuple[InstrumentFault, ...] = ()
    findings: tuple[Finding, ...] = ()
