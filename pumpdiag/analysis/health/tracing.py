"""Follow the fault magnitude through a pump's readings."""

import numpy as np

from pumpdiag.analysis.health.magnitude import memory_rows, read_indicators
from pumpdiag.analysis.spans import moment, row_at
from pumpdiag.domain.inputs.readings import Readings
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.results.health import HealthModel, HealthTrace


def trace_health(
    model: HealthModel, prepared: Prepared, readings: Readings, earlier: HealthTrace | None = None
) -> HealthTrace:
    """With `earlier`, readings start at or before its `resume_from`; the result covers all."""
    indicators = read_indicators(
        readings, model.fusion, prepared.running, model.context, model.rest
    )
    columns = vars(indicators)
    if earlier is not None:
        # Its last block is redone, as more samples can change the mean in a last resampled row.
        _, kept = memory_rows(earlier.times, model.fusion, model.context)
        fresh = row_at(readings.times, moment(earlier.times[kept]))
        columns = {
            name: np.concatenate([getattr(earlier, name)[:kept], column[fresh:]])
            for name, column in columns.items()
        }
    needed, _ = memory_rows(columns["times"], model.fusion, model.context)
    return HealthTrace(**columns, resume_from=moment(columns["times"][needed]))
