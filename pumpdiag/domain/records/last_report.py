"""What a fleet report said, so that the next one can say what has changed."""

from datetime import datetime

from pumpdiag.domain.value import Value


class ReportedPump(Value):
    condition: str
    """Empty for a pump that has only a log."""
    failures: int
    alarms: dict[datetime, bool] = {}
    """Whether each alarm's record was open, by its start."""
    bad_actor: bool = False


class PastReport(Value):
    written: datetime
    pumps: dict[str, ReportedPump]
