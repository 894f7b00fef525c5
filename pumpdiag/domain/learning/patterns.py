"""The results of the Cluster and Review steps. Patterns are numbered from 1."""

from typing import Literal

from pumpdiag.domain.arrays import Array, Frame
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.value import Value

NO_PATTERN = 0
"""Marks a window that was left out, such as a stopped one."""


class Scaling(Value):
    """Each tag's z-score, as fitted on the training samples."""

    means: Array
    deviations: Array


class Clustering(Value):
    k: int
    scaling: Scaling | None = None
    """None in the default method, which clusters departures from healthy running."""
    silhouettes: dict[int, float]
    """The mean silhouette for each k tried."""
    centres: Array
    starts: Array
    """The pump's own training windows."""
    labels: Array
    """Each of those windows' pattern."""
    scatter: Array
    """Each of those windows in two dimensions; NaN where it has no pattern."""
    levels: Frame
    """Pattern by tag: how far the tag's mean lies from usual, in usual spreads."""
    unsteadiness: Frame
    """The same for the tag's standard deviation."""
    findings: tuple[Finding, ...] = ()


class PatternDecision(Value):
    """The engineer's word on one pattern. With no action, it only names the pattern."""

    pattern: int
    action: Literal["accept", "veto", "reassign"] | None = None
    mode: str | None = None
    """The mode accepted, or reassigned to."""
    name: str = ""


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


class Review(Value):
    counts: Frame
    """Pattern by document: a column per mode and, in the default method, one for NORMAL."""
    scores: Frame
    """PF-IFF, in the same shape. NaN for a pattern that is in no document."""
    patterns: tuple[PatternSummary, ...]
    findings: tuple[Finding, ...] = ()
