"""How far the record of a failure can be trusted for its times."""

from datetime import datetime, timedelta

from pumpdiag.analysis.preparation.baseline import logged_end
from pumpdiag.domain.records.history import Failure

LOG_SLACK = timedelta(hours=12)
"""People log a failure up to a shift before or after the pump stops."""
_LONGEST_TRIALS = timedelta(days=1)


def reach(failure: Failure, step: timedelta) -> tuple[datetime, datetime]:
    """The time in which a stop can be this failure's."""
    slack = max(step, LOG_SLACK)
    early = step if failure.source in ("status", "detected") else slack
    return failure.start - early, logged_end(failure) + (step if failure.end else slack)


def trials_end(start: datetime, end: datetime) -> datetime:
    """A repaired pump is often stopped again for checks, the more so after a long repair."""
    return end + min(2 * (end - start), _LONGEST_TRIALS)
