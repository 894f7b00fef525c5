"""The result of the Preprocess step."""

from datetime import timedelta

from pumpdiag.domain.bulk import Array
from pumpdiag.domain.data_check import DataCheck
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.history import History, Interval
from pumpdiag.domain.readings import Sampling
from pumpdiag.domain.running import RunningRule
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
    running_share: Array


class Prepared(Value):
    pump: str
    period: Interval
    """The training period: first to last sample."""
    history: History
    """As it stood when this step ran."""
    sampling: Sampling
    check: DataCheck
    choices: tuple[TagChoice, ...]
    running: RunningRule
    stops: tuple[Interval, ...]
    windows: Windows
    window_reason: str
    findings: tuple[Finding, ...] = ()
