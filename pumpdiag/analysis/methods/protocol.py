"""What a method must provide. The steps in `analysis.steps` do the rest, alike for all."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from pumpdiag.analysis.patterns.clustering import FeatureSpace
from pumpdiag.analysis.patterns.review import Documents
from pumpdiag.analysis.spans import Indices, Mask
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Floats, Readings
from pumpdiag.domain.learning.instruments import InstrumentFault
from pumpdiag.domain.learning.model import Training
from pumpdiag.domain.learning.patterns import Clustering, Review
from pumpdiag.domain.learning.prepared import Prepared, Windows
from pumpdiag.domain.progress import Progress
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.history import History
from pumpdiag.domain.records.settings import Settings
from pumpdiag.domain.results.diagnosis import Diagnosis


@dataclass(frozen=True)
class Sister:
    pump: str
    lessons: Any
    """What its method's `lend` gave; None where it uses another method."""


@dataclass(frozen=True)
class Judged:
    """What a model makes of a pump's windows."""

    rows: Indices
    """The windows that were judged."""
    states: NDArray[np.object_]
    scores: Floats
    """With `states`, one for each of `rows`."""
    patterns: Indices
    expected: Floats
    """With `patterns`, a row for every window."""
    spreads: Floats
    alarms: tuple[Alarm, ...]
    findings: tuple[Finding, ...]
    watches: tuple[Alarm, ...] = ()
    kept: int = 0
    """For so many windows the earlier diagnosis stands, with its alarms, whatever is given here."""


class Method(Protocol):
    """A package under `analysis.methods`.

    It extends Prepared and Training with its own model, and is always handed its own types.
    """

    @property
    def VERSION(self) -> int:
        """Raised when models saved before must be learned again."""

    @property
    def USES_SISTERS(self) -> bool: ...

    @property
    def PREPARED(self) -> type[Prepared]: ...

    @property
    def TRAINING(self) -> type[Training]: ...

    def unsuited_tags(self, samples: dict[str, Floats]) -> dict[str, str]:
        """From running samples: the tags that it cannot use, each with the reason."""

    def prepare(
        self, prepared: Prepared, readings: Readings, running: Mask, progress: Progress
    ) -> Prepared:
        """Fill in the windows of `prepared`, and learn what ordinary running looks like."""

    def summarise(
        self, prepared: Any, readings: Readings, running: Mask, progress: Progress
    ) -> tuple[Windows, tuple[InstrumentFault, ...]]:
        """Readings to windows, as in training."""

    def look_back(self, prepared: Any) -> timedelta:
        """How far before a window the readings that bear on it can lie."""

    def lend(self, prepared: Any) -> Any:
        """What sister pumps can learn from: little enough to keep for a whole fleet."""

    def feature_space(
        self, prepared: Any, sisters: Sequence[Sister], settings: Settings
    ) -> FeatureSpace: ...

    def documents(
        self, prepared: Any, sisters: Sequence[Sister], clustering: Clustering, settings: Settings
    ) -> Documents: ...

    def train(
        self,
        prepared: Any,
        sisters: Sequence[Sister],
        clustering: Clustering,
        review: Review,
        settings: Settings,
        progress: Progress,
    ) -> Training: ...

    def judge(
        self,
        prepared: Any,
        training: Any,
        windows: Windows,
        last: datetime,
        history: History,
        earlier: Diagnosis | None = None,
    ) -> Judged:
        """`last` is the time of the latest sample. It fits nothing, and needs numpy alone.

        `earlier` is of the first windows, by the same model and history. It only saves work.
        """
