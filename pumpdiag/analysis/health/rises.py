"""What rose in the last running before a stop, which can be too brief for a window to show."""

from datetime import datetime

import numpy as np

from pumpdiag.analysis.spans import row_at
from pumpdiag.domain.learning.prepared import Windows
from pumpdiag.domain.records.tags import Tag, TagTable

_LAG, _FEWEST, _MOST = 12, 100, 3000
"""In slices of a window."""
_BEYOND_HABIT = 1.5


def risen_before(windows: Windows, table: TagTable, stop: datetime) -> list[str]:
    """The labels of the symptoms that rose further than they ordinarily move, furthest first."""
    slices = windows.statistic("mean")[:, None] if windows.slices is None else windows.slices
    slices = slices[: row_at(windows.starts, stop)][-_MOST:]
    rises = {}
    for place, name in enumerate(windows.tags):
        tag, values = table.get(name) or Tag(name=name), slices[:, :, place]
        # Closing the valve before a stop raises the pressure.
        is_normal = tag.role == "condition" or tag.quantity == "discharge_pressure"
        if is_normal or not np.isfinite(values[-2:]).any():
            continue
        known = values[np.isfinite(values)][-_MOST:]
        if len(known) > _FEWEST and known[-1] > known[-1 - _LAG]:
            changes = known[_LAG:] - known[:-_LAG]
            habit = _BEYOND_HABIT * np.quantile(np.abs(changes[:-_LAG]), 0.99)
            if changes[-1] > habit > 0:
                rises[tag.label] = changes[-1] / habit
    return sorted(rises, key=rises.__getitem__, reverse=True)
