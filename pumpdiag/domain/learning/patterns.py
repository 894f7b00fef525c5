"""The results of the Cluster and Review steps. Patterns are numbered from 1."""

from datetime import timedelta

from pumpdiag.domain.arrays import Array, Frame
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.records.decisions import PatternDecision
from pumpdiag.domain.value import Value

NO_PATTERN = 0
"""Marks a window that was left out, such as a stopped one."""


class Clustering(Value):
    k: int
    silhouettes: dict[int, float]
    """The mean silhouette for each k tried."""
    centres: Array
    starts: Array
    """The pump's own training windows."""
    length: timedelta
    labels: Array
    """Each of those windows' pattern."""
    scatter: Array
    """Each of those windows in two dimensions; NaN where it has no pattern."""
    levels: Frame
    """Pattern by tag: how far the tag's mean lies from usual, in usual spreads."""
    unsteadiness: Frame
    """The same for the tag's standard deviation."""
    findings: tuple[Finding, ...] = ()


class PatternSummary(Value):
    pattern: int
    windows: int
    failures: int
    """How many separate failures it came before."""
    healthy_share: float
    """The share of healthy running that it makes up."""
    proposed: str | None
    """The mode that PF-IFF gives it; None for normal."""
    assigned: str | None
    """The same after the engineer's decision."""
    decision: PatternDecision | None = None
    reason: str = ""
    """Why PF-IFF gives it that mode, or none."""


class Review(Value):
    counts: Frame
    """Pattern by document: a column per mode and, in the default method, one for NORMAL."""
    scores: Frame
    """PF-IFF, in the same shape. NaN for a pattern that is not scored."""
    patterns: tuple[PatternSummary, ...]
    findings: tuple[Finding, ...] = ()
