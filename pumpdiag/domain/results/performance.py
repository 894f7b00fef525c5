"""How well a pump pumps: its figures over time, its curve, and how it stands now."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal

import numpy as np
import pandas as pd

from pumpdiag.domain.arrays import Array
from pumpdiag.domain.value import Value

PREFERRED_REGION = (70, 120)
"""Per cent of the best-efficiency flow, as in API 610 and HI 9.6.3."""
LEAST_LOSS = 5
"""Per cent of head that counts as wear: a maker's usual tolerance, and over a gauge's drift."""
WIDEST_TOLERANCE = 7
"""Per cent of head by which a new pump may fall short of its curve: ISO 9906 grade 3B."""


class Curve(Value):
    """At one speed, in many short steps of flow. A line that is not known is NaN."""

    source: Literal["maker", "own"]
    """`own` is fitted to the pump's healthy running."""
    speed: float | None
    flow: Array
    head: Array
    efficiency: Array
    npsh_required: Array
    power: Array
    """Only of a pump whose head is not known."""
    best_flow: float | None = None
    best_efficiency: float | None = None


class Lack(Value):
    figures: str
    needs: str
    """The tag or data-sheet value that would give them."""


class Shortfall(Value):
    """How far a figure lies on the wrong side of the curve, in per cent."""

    now: float
    judged_from: datetime
    """The first of the days that give `now`."""
    least: float
    """What it was in its best weeks."""
    since: datetime | None
    """When it left that level. None unless it has grown by more than instruments explain."""
    sudden: bool


class Standing(Value):
    """The latest running days."""

    start: datetime
    end: datetime
    days: int
    figures: dict[str, float]
    """By the columns of `Performance.days`, leaving out those that are not known."""
    head: Shortfall | None = None
    cause: Literal["wear", "affinity", "unknown"] | None = None
    """Of a clear loss of head. With `affinity`, it draws less to match, as a slower pump would."""
    would_decide: str = ""
    """The tag or data-sheet value that would give an unknown cause."""
    efficiency: Shortfall | None = None
    power: Shortfall | None = None
    flow_change: float | None = None
    """At like speed, against the weeks before, in per cent."""
    hours_a_year: float
    """Of running, at the rate of the last year of data."""


class Figures(Value):
    """A table held as plain arrays, which are several times quicker to save and load."""

    times: Array
    names: tuple[str, ...]
    values: Array
    """Names x times."""

    @classmethod
    def of(cls, columns: Mapping[str, Array]) -> "Figures":
        names = [name for name in columns if name != "time"]
        values = np.array([columns[name] for name in names])
        return cls(times=columns["time"], names=names, values=values)

    def __getitem__(self, name: str) -> Array:
        return self.values[self.names.index(name)]


class Performance(Value):
    daily: Figures
    hourly: Figures | None
    """The same by the hour, of a record with too few days to chart."""
    curve: Curve | None
    standing: Standing | None
    """None where it has not run lately."""
    units: dict[str, str]
    """Of flow, power and speed. Empty where the tag's unit is not known."""
    knows_density: bool
    tags: tuple[str, ...]
    assumptions: tuple[str, ...]
    lacks: tuple[Lack, ...]

    @property
    def days(self) -> pd.DataFrame:
        """A row for each running day. The manual lists the columns."""
        days = self.daily
        return pd.DataFrame({"time": days.times, **dict(zip(days.names, days.values, strict=True))})

    @property
    def is_daily(self) -> bool:
        return self.hourly is None

    @property
    def points(self) -> Figures:
        """What charts show."""
        return self.hourly or self.daily

    def has(self, figure: str) -> bool:
        return bool(np.isfinite(self.daily[figure]).any())
