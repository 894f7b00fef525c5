"""What either method makes of a pump's windows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pumpdiag.analysis.preparation.windows import Indices
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.results.diagnosis import Alarm


@dataclass(frozen=True)
class Judged:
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
