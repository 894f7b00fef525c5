"""The rows of one series, gathered batch by batch into arrays that need no joining afterwards."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pumpdiag.importing.sensors.samples.batches import Piece
from pumpdiag.importing.sensors.samples.numbers import Numbers
from pumpdiag.importing.time_columns import SAME_DAY
from pumpdiag.importing.times.stamps import NO_OFFSET, Stamps


class Series:
    def __init__(self) -> None:
        self.length = 0
        self._capacity = 0
        self._arrays: dict[object, NDArray[Any]] = {}

    def append(self, piece: Piece, growth: float) -> None:
        """`growth` is how many times its present length the series is expected to reach."""
        end = self.length + len(piece.stamps.dates)
        if end > self._capacity:
            self._capacity = int(end * growth)
            for name, array in self._arrays.items():
                self._arrays[name] = np.empty(self._capacity, array.dtype)
                self._arrays[name][: self.length] = array[: self.length]
        rows = slice(self.length, end)
        self._put("dates", rows, piece.stamps.dates)
        self._put("clocks", rows, piece.stamps.clocks)
        self._put("offsets", rows, piece.stamps.offsets, NO_OFFSET)
        for column, numbers in piece.numbers.items():
            self._put(column, rows, numbers.values)
            self._put(("units", column), rows, numbers.units)
        self.length = end

    def dates(self) -> NDArray[np.int32]:
        dates = self.column("dates")
        if (carried := dates == SAME_DAY).any():
            dates[:] = dates[
                np.maximum.accumulate(np.where(carried, 0, np.arange(len(dates))))
            ].clip(0)
        return dates

    def column(self, name: object) -> Any:
        array = self._arrays.get(name)
        return None if array is None else array[: self.length]

    def pop_stamps(self) -> Stamps:
        dates = self.dates()
        del self._arrays["dates"]
        return Stamps(dates, self._pop("clocks"), self._pop("offsets"))

    def pop_numbers(self, column: int) -> Numbers:
        return Numbers(self._pop(column), self._pop(("units", column)))

    def _pop(self, name: object) -> Any:
        array = self.column(name)
        self._arrays.pop(name, None)
        return array

    def _put(self, name: object, rows: slice, part: NDArray[Any] | None, absent: int = 0) -> None:
        if name not in self._arrays:
            if part is None:
                return
            self._arrays[name] = np.empty(self._capacity, part.dtype)
            self._arrays[name][: rows.start] = absent
        self._arrays[name][rows] = absent if part is None else part
