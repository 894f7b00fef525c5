"""The result of the Preprocess step."""

from datetime import timedelta
from typing import Self

import numpy as np

from pumpdiag.domain.arrays import Array
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Sampling
from pumpdiag.domain.learning.baseline import Baseline
from pumpdiag.domain.learning.data_check import DataCheck
from pumpdiag.domain.learning.instruments import InstrumentFault
from pumpdiag.domain.learning.running_rule import RunningRule
from pumpdiag.domain.records.history import History, Interval
from pumpdiag.domain.records.tags import TagTable
from pumpdiag.domain.value import Value

STATISTICS = ("mean", "std", "max", "min", "median")


class TagChoice(Value):
    tag: str
    kept: bool
    reason: str = ""


class Windows(Value):
    """Each window that holds data. Windows start at whole multiples of their length since 1970."""

    starts: Array
    length: timedelta
    tags: tuple[str, ...]
    statistics: Array
    """Windows x tags x STATISTICS, in the tags' own units. NaN where nothing was usable."""
    samples: Array
    """Windows x tags: how many samples stand behind the statistics."""
    running_share: Array
    unsteadiness: Array | None = None
    """Windows x tags, where instruments were screened: a deviation that ignores slow change."""
    slices: Array | None = None
    """With it, windows x slices x tags: the mean of each sixth of a window."""

    @property
    def ends(self) -> Array:
        return self.starts + np.timedelta64(self.length)

    def statistic(self, name: str) -> Array:
        """Windows x tags."""
        return self.statistics[:, :, STATISTICS.index(name)]

    def rows(self, rows: slice) -> Self:
        return self.replace(**{name: array[rows] for name, array in self._arrays().items()})

    def followed_by(self, later: Self) -> Self:
        own, theirs = self._arrays(), later._arrays()
        return later.replace(**{name: np.concatenate([own[name], theirs[name]]) for name in theirs})

    def is_same_as(self, other: Self) -> bool:
        """By their bytes, since NaN equals nothing."""
        own, theirs = ([a.tobytes() for a in each._arrays().values()] for each in (self, other))
        return own == theirs

    def _arrays(self) -> dict[str, Array]:
        return {name: field for name, field in self if isinstance(field, np.ndarray)}


class Prepared(Value):
    """Each method adds what it has learned of ordinary running."""

    pump: str
    period: Interval
    """The training period: first to last sample."""
    history: History
    """As it stood when this step ran."""
    tag_table: TagTable = {}
    sampling: Sampling
    check: DataCheck
    choices: tuple[TagChoice, ...]
    running: RunningRule
    stops: tuple[Interval, ...]
    baseline: Baseline
    windows: Windows
    window_reason: str
    instrument_faults: tuple[InstrumentFault, ...] = ()
    findings: tuple[Finding, ...] = ()
