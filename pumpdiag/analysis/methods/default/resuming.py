"""Where judging can take up an earlier diagnosis, and still give what judging it all would."""

import numpy as np

from pumpdiag.analysis.methods.default.departures import judged, week_of
from pumpdiag.analysis.methods.default.model import Reference
from pumpdiag.analysis.methods.default.parameters import PARAMETERS
from pumpdiag.analysis.spans import latest, row_at, rows_within
from pumpdiag.domain.learning.prepared import Windows
from pumpdiag.domain.records.history import NORMAL
from pumpdiag.domain.results.diagnosis import Diagnosis


def settled_windows(earlier: Diagnosis) -> int:
    """How many keep their verdicts: those before the last that had no alarm and no watch."""
    quiet = earlier.timeline["state"].to_numpy() == NORMAL
    watched = ((each.start - earlier.windows.length, each.end) for each in earlier.watches)
    quiet &= ~rows_within(earlier.windows.starts, watched)
    before = row_at(earlier.windows.starts, earlier.resume_from)
    return int(np.flatnonzero(quiet[:before]).max(initial=0))


def first_that_bears_on(window: int, reference: Reference, windows: Windows) -> int:
    """No window before this one changes the verdict on `window`, or on any later one."""
    assert windows.slices is not None
    rows, week = np.flatnonzero(judged(windows)), week_of(windows.length)
    moves = windows.slices[rows, -1] - windows.slices[rows, 0]
    # A lost or stuck reading is held for any time, but not past a window in which all were live.
    stuck = (moves == 0) & reference.response.effects.any(axis=0)
    last_live = latest(~(np.isnan(moves) | stuck).any(axis=1))
    longest, row = PARAMETERS.scales[-1], int(rows.searchsorted(window))
    trend = 3 * longest + 2 * PARAMETERS.fewest_windows
    novelty = int((PARAMETERS.novel_weeks + 1) * week) + longest
    for memory in (trend + novelty, (PARAMETERS.trailing_weeks + 2) * week):
        if row < memory or (row := int(last_live[row - memory])) < week:
            return 0
    return int(rows[row - row % week])  # The trailing baseline counts weeks from the first row.
