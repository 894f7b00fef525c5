"""The diagnosis over time, as a table."""

from datetime import datetime

import numpy as np

from pumpdiag.domain.durations import format_duration
from pumpdiag.domain.results.diagnosis import Diagnosis
from pumpdiag.presentation.table import Column, Table


def timeline_table(diagnosis: Diagnosis, start: datetime, end: datetime) -> Table:
    """Each run of judged windows in one state, of those between `start` and `end`."""
    starts, ends = (
        times.astype("datetime64[us]")
        for times in (diagnosis.windows.starts, diagnosis.windows.ends)
    )
    states, scores = (diagnosis.timeline[name].to_numpy() for name in ("state", "score"))
    shown = (states != "") & (ends > np.datetime64(start)) & (starts <= np.datetime64(end))
    starts, ends, states, scores = starts[shown], ends[shown], states[shown], scores[shown]
    firsts = [0, *(np.flatnonzero(states[1:] != states[:-1]) + 1)] if len(states) else []
    rows = (
        (
            starts[first],
            min(ends[after - 1].item(), diagnosis.period.end),
            states[first],
            after - first,
            np.fmax.reduce(scores[first:after]),
        )
        for first, after in zip(firsts, [*firsts[1:], len(states)], strict=False)
    )
    columns = (
        Column("From", "time"),
        Column("To", "time"),
        Column("Predicted state", "mode"),
        Column("Windows judged", "count"),
        Column("Strongest evidence", "number", "× alarm level", decimals=2),
    )
    note = (
        f"The readings are judged in windows of {format_duration(diagnosis.windows.length)}, "
        "except while the pump is stopped or settling. Evidence that stays above 1 raises an alarm."
    )
    nothing = "No window in the period could be judged."
    return Table.of("Diagnosis over time", columns, rows, note, when_empty=nothing)
