"""The engineer's decisions in the review of patterns."""

from datetime import datetime, timedelta
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.value import Value


class PatternDecision(Value):
    """The engineer's decision on one pattern. With no action, it only names the pattern."""

    pattern: int
    action: Literal["accept", "veto", "reassign"] | None = None
    mode: str | None = None
    """The mode accepted, or reassigned to."""
    name: str = ""


class AnchoredDecision(Value):
    """A decision, tied to what its pattern was. Pattern numbers change with every clustering."""

    decision: PatternDecision
    periods: tuple[tuple[datetime, datetime], ...] = ()
    """When the pump showed the pattern."""
    clustered: Interval | None = None
    """The period that had been clustered when the decision was made."""
    profile: dict[str, float] = {}
    """Each tag's departure from usual. It identifies the pattern where `periods` cannot."""


def anchor_to_windows(
    decision: PatternDecision,
    starts: NDArray[np.datetime64],
    length: timedelta,
    shown: NDArray[np.bool_],
    profile: dict[str, float],
) -> AnchoredDecision:
    """`shown` says which of the windows had the decision's pattern."""
    times = starts.astype("datetime64[us]")
    runs = np.flatnonzero(np.diff(shown, prepend=False, append=False)).reshape(-1, 2)
    return AnchoredDecision(
        decision=decision,
        periods=tuple((times[a].item(), times[b - 1].item() + length) for a, b in runs),
        clustered=Interval(start=times[0].item(), end=times[-1].item() + length),
        profile=profile,
    )
