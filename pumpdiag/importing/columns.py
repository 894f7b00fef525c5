"""A column of a sensor file or a log, judged by its header and by a sample of its cells."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import accumulate
from typing import Literal, TypeVar

from pumpdiag.importing.vocabulary import means, rank

Holds = Literal["nothing", "dates", "clocks", "numbers", "text"]
_REMARK = re.compile(r"(?s)[(\[].*")


class AnyColumn(ABC):
    index: int
    labels: tuple[str, ...]
    """Every header cell above the column."""
    filled: list[str]
    """Cells that hold something, from the first row to the last."""

    @property
    @abstractmethod
    def holds(self) -> Holds:
        """What most of its cells look like."""

    @property
    @abstractmethod
    def is_timely(self) -> bool:
        """Whether its header allows numbers to be times."""

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.filled)

    def share(self, test: Callable[[str], object]) -> float:
        return sum(n for cell, n in self.counts.items() if test(cell)) / max(len(self.filled), 1)

    def mostly(self, test: Callable[[str], object]) -> bool:
        return self.share(test) > 0.5

    def matches(self, pattern: str) -> bool:
        """In nearly all its cells."""
        return self.share(re.compile(pattern).fullmatch) > 0.9

    def is_a(self, *kinds: str) -> bool:
        return any(self.rank(f"columns.{kind}") is not None for kind in kinds)

    def rank(self, path: str) -> int | None:
        """How early the vocabulary lists this column's header."""
        of_log = path.startswith("log_")
        places = (rank(each if of_log else _REMARK.sub("", each), path) for each in self.labels)
        return min((place for place in places if place is not None), default=None)


C = TypeVar("C", bound=AnyColumn)


def headed(columns: Iterable[C], path: str) -> list[C]:
    """Those whose header the vocabulary lists under `path`, the most telling first."""
    named = (column for column in columns if column.rank(path) is not None)
    return sorted(named, key=lambda column: column.rank(path) or 0)


def filled_down(cells: Iterable[str]) -> list[str]:
    """Each blank takes the text before it, as under merged cells."""
    return list(accumulate(cells, lambda before, own: own or before, initial=""))[1:]


def names_time(cell: str) -> bool:
    return means(_REMARK.sub("", cell), "columns.time")


def mentions_time(cell: str) -> bool:
    return names_time(cell) or any(map(names_time, re.split(r"[\W_]+", cell)))
