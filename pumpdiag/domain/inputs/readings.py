"""Sensor values, as a file holds them and as analysis needs them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta

import numpy as np
from numpy.typing import NDArray

from pumpdiag.domain.records.tags import TagTable
from pumpdiag.domain.value import Value

Times = NDArray[np.datetime64]
"""Always datetime64[ns], in the plant's clock."""
Floats = NDArray[np.floating]


@dataclass(frozen=True)
class SampleBlock:
    """Tags that share their sample times. Times ascend and may repeat; NaN is a bad sample."""

    times: Times
    values: Mapping[str, Floats]


class Sampling(Value):
    """How samples were put on one clock. Kept, so that later data is treated the same way."""

    step: timedelta
    """The usual time between rows."""
    resampled: bool = False
    """False where the rows are the files' own; true where they are time-weighted means."""
    holds: dict[str, timedelta] = {}
    """Per tag, the longest that a value stands in for samples not recorded."""
    silence: timedelta | None = None
    """With no sample of any tag for longer than this, the historian was out: nothing is held."""
    rest_levels: dict[str, float] = {}
    """Under these, tags show a pump at rest, whose values hold through any silence."""


@dataclass(frozen=True)
class Readings:
    """A pump's tags on one clock. Times strictly ascend, with no rows inside a gap.

    Values are float32, NaN where missing. Work a tag at a time: years of one-second data fit
    in memory once, not twice.
    """

    times: Times
    values: Mapping[str, Floats]
    sampling: Sampling
    units: Mapping[str, str] = field(default_factory=dict)
    tag_table: TagTable = field(default_factory=dict)
    """What is known of the tags. It need not hold them all."""
    slow: Mapping[str, SampleBlock] = field(default_factory=dict)
    """Every good reading of each tag that is read seldom. In `values` they are held."""

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(self.values)

    def as_read(self, tag: str) -> tuple[Times, Floats]:
        """A tag's times and values: for a slow tag, only those at which it was read."""
        own = self.slow.get(tag) or self
        return own.times, own.values[tag]

    def rows(self, rows: slice) -> "Readings":
        values = {tag: column[rows] for tag, column in self.values.items()}
        return replace(self, times=self.times[rows], values=values)
