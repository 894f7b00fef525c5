"""The status column, which is a label and never a tag."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pumpdiag.domain.gaps import longest_pause
from pumpdiag.domain.inputs.readings import Floats, Times
from pumpdiag.domain.records.imported_files import StatusRun
from pumpdiag.importing.sensors.samples.tag_values import is_bad_state
from pumpdiag.importing.sensors.samples.text_codes import Codebook, codes_in
from pumpdiag.importing.sensors.tally import Tally
from pumpdiag.importing.times.cadence import intervals, is_regular, usual
from pumpdiag.importing.vocabulary import means, plain, terms

_STATUSES = ("normal", "broken", "recovering", "stopped")
Meaning = tuple[str, str | None]
"""A status, and the failure mode where one is named."""


def is_status(name: str, texts: Mapping[str, int]) -> bool:
    """Whether a column of these texts judges the pump. RUNNING and STOPPED alone are data."""
    plain_texts = set(map(plain, texts))
    if plain_texts & {"broken", "recovering"}:
        return True
    headed = means(name, "columns.status") or (
        plain(name).endswith(terms("columns.status")[:5])
        and bool(plain_texts & {"normal", "healthy"})
    )
    judged = any(means(text, "status.broken", "status.recovering") for text in texts)
    return headed and (judged or bool(plain_texts & {"normal", "healthy", "nofailure"}))


def status_runs(times: Times, values: Floats, codebook: Codebook, tally: Tally) -> list[StatusRun]:
    """Where the column holds numbers, 0 is normal and any other is broken."""
    codes = codes_in(values)
    named = _meanings(codebook.counts(codes), tally)
    meanings: list[Any] = [None, ("normal", None), ("broken", None), *named.values()]
    by_code = np.array([meanings.index(named.get(text)) for text in codebook.texts], np.int32)
    states = np.where(np.isnan(values), by_code[codes], 1 + (values != 0))
    known = states > 0
    times, states = times[known], states[known]
    if not len(times):
        return []
    steps = intervals(times)
    step = np.timedelta64(usual(steps) or 10**9, "ns")
    regular = is_regular(steps)
    pause = np.timedelta64(longest_pause(step.astype("timedelta64[us]").item()))
    breaks = (states[1:] != states[:-1]) | (regular & (np.diff(times) > pause))
    starts = np.flatnonzero(np.concatenate([[True], breaks]))
    ends = times[np.append(starts[1:], len(times)) - 1] + step
    if not regular:  # Recorded on change, so each status lasts until the next.
        ends[:-1] = times[starts[1:]]
    moments = (each.astype("datetime64[us]").tolist() for each in (times[starts], ends))
    return [
        StatusRun(start=start, end=end, status=meanings[state][0], mode=meanings[state][1])
        for start, end, state in zip(*moments, states[starts], strict=True)
    ]


def _meanings(counts: Mapping[str, int], tally: Tally) -> dict[str, Meaning]:
    """Unknown texts name failure modes, unless the column also has a term for broken."""
    meanings: dict[str, Meaning] = {t: (status, None) for t in counts if (status := _named(t))}
    statuses = {status for status, _ in meanings.values()}
    others = [text for text in counts if text not in meanings and not is_bad_state(text)]
    if others and "normal" not in statuses:
        commonest = max(counts, key=lambda text: counts[text])
        meanings.setdefault(commonest, ("normal", None))
    # Among RUNNING and STOPPED, a historian writes words of its own.
    switch = "stopped" in statuses and any(means(text, "cells.on") for text in counts)
    for text in [text for text in others if text not in meanings]:
        harmless = means(text, "cells.on", "cells.off", "status.other")
        if "broken" in statuses or harmless or (switch and not means(text, "status.damage")):
            tally.add("status_unknown", f"`{text}`", counts[text])
        else:
            meanings[text] = "broken", text
            tally.add("status_modes", text)
    return meanings


def _named(text: str) -> str | None:
    if means(text, "status.yes"):
        return "broken"
    if means(text, "status.no") or means(text.split(" ")[0], "status.normal"):
        return "normal"
    return next((status for status in _STATUSES if means(text, f"status.{status}")), None)
