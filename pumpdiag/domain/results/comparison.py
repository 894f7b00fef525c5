"""Two periods compared at like operating conditions, and the check of each repair."""

from typing import Literal

from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.value import Value

Size = Literal["large", "clear", "usual"]
"""Enough to matter; beyond the tag's usual scatter; or within it."""
RepairVerdict = Literal["worse", "not_cured", "different", "worked", "as_healthy", "not_known"]


class TagChange(Value):
    """In the tag's own unit."""

    tag: str
    reference: float
    actual: float
    """This and `reference` are the medians of the two periods' running."""
    expected: float
    """What `actual` would be if only the operating conditions had changed."""
    spread: float
    """The tag's healthy scatter from window to window, at like conditions."""
    size: Size
    harmful: bool | None = None
    """Whether it moved the way that a fault moves it. None where that is not known."""
    is_condition: bool = False
    """The plant sets it, so that it is compared as it is."""

    @property
    def change(self) -> float:
        return self.actual - self.expected


class Comparison(Value):
    reference: Interval
    period: Interval
    changes: tuple[TagChange, ...]
    """The greatest first."""
    conditions: tuple[str, ...] = ()
    """The tags that were allowed for. With none, the tags that did not move stand in."""
    unlike: tuple[str, ...] = ()
    """The conditions that lay outside all healthy running, so that the allowance is a guess."""


class RepairCheck(Interval):
    """From the start of the work to its end."""

    work: str
    """The failure's mode, or the job's text."""
    verdict: RepairVerdict
    before: Comparison | None = None
    after: Comparison | None = None
    """Both against earlier healthy running. They keep only the tags behind the verdict."""
    stands: bool = False
    """What the repair left still shows in the latest running, and has not been accepted."""
