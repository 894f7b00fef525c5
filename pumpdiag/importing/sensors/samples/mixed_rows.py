"""Refuses a table in which rows of different pumps, tags or times would be averaged into one."""

import numpy as np

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.readings import Floats, Times
from pumpdiag.importing.sensors.layout.plan import Column
from pumpdiag.importing.sensors.samples.text_codes import codes_in
from pumpdiag.importing.sensors.tally import Tally


def refuse_mixed_rows(column: Column, times: Times, values: Floats) -> None:
    """For a series whose times repeat: `column` must not be what tells those rows apart."""
    if (values > np.floor(values)).any():
        return
    names = np.where(np.isnan(values), codes_in(values) + 0.5, values)
    order = np.lexsort((names, times))
    alike = (names[order[1:]] == names[order[:-1]]) & (times[1:] == times[:-1])
    if len(np.unique(names)) <= len(names) / 2 and alike.mean() < 0.05:
        raise InputError(
            f"Each time has several rows, told apart by `{column.title}`.",
            "Say whether that column names the pump, names the tag, or is to be ignored.",
            setting="pump_column",
            choices=[column.title],
            alternatives=[("tag_column", column.title), ("ignore", column.title)],
        )


def repeats_times(times: Times, tally: Tally) -> bool:
    """Whether most rows do. That must not be for afternoons lying on the mornings."""
    tally.add("repeated_times", count=(repeats := int((times[1:] == times[:-1]).sum())))
    if not repeats >= 0.4 * len(times) > 1:
        return False
    if np.unique(times.astype("datetime64[h]").view(np.int64) % 24).tolist() == [*range(1, 13)]:
        cause = "Its times repeat and run only from 1 to 12 o'clock, so AM and PM are missing."
        raise InputError(cause, "Export it again with a 24-hour clock.")
    return True


def refuse_names_given_once(column: Column, name_count: int, blank_share: float) -> None:
    """As merged cells leave them."""
    if column.is_a("pump", "tag") and name_count > 1 and blank_share > 0.5:
        cause = f"`{column.title}` has several names, but is blank in most rows."
        remedy = "Fill each name down in Excel, or ignore the column."
        raise InputError(cause, remedy, setting="ignore", choices=[column.title])
