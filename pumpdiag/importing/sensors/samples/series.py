"""The rows of one series, gathered batch by batch into arrays that need no joining afterwards."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pumpdiag.importing.sensors.samples.batches import Arrays, Rows
from pumpdiag.importing.time_columns import SAME_DAY
from pumpdiag.importing.times.stamps import NO_OFFSET


class Series:
    def __init__(self) -> None:
        self.length = 0
        self._capacity = 0
        self._arrays: Arrays = {}

    def append(self, piece: Arrays, growth: float) -> None:
        """`growth` is how many times its present length the series is expected to reach."""
        start, self.length = self.length, self.length + len(piece["dates"])
        grows = self.length > self._capacity
        self._capacity = int(self.length * growth) if grows else self._capacity
        for name, array in (piece | self._arrays).items():
            absent = NO_OFFSET if name == "offsets" else 0
            if grows or name not in self._arrays:
                earlier = array[:start] if name in self._arrays else absent
                self._arrays[name] = np.empty(self._capacity, array.dtype)
                self._arrays[name][:start] = earlier
            self._arrays[name][start : self.length] = piece.get(name, absent)

    def fill_dates(self) -> None:
        """Where the date is written only on a day's first row."""
        dates = self.column("dates")
        if (carried := dates == SAME_DAY).any():
            written = np.maximum.accumulate(np.where(carried, 0, np.arange(len(dates))))
            dates[:] = dates[written].clip(0)

    def column(self, name: object) -> NDArray[Any]:
        return self._arrays[name][: self.length]

    def pop(self, name: object, rows: Rows = slice(None)) -> Any:
        """None if no row has it."""
        return self._arrays.pop(name)[: self.length][rows] if name in self._arrays else None
