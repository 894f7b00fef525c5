"""The status column, which is a label and never a tag."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pumpdiag.domain.files import StatusRun
from pumpdiag.domain.readings import Floats, Times
from pumpdiag.importing.cadence import intervals, is_regular, usual
from pumpdiag.importing.samples.tally import Tally
from pumpdiag.importing.samples.words import WordBook, codes_in
from pumpdiag.importing.vocabulary import means, plain, ranked

_STATUSES = ("normal", "broken", "recovering", "stopped")
_GAP_STEPS = 10


def is_status(name: str, words: Mapping[str, int]) -> bool:
    """Whether a column of these words judges the pump. RUNNING and STOPPED alone are data."""
    plain_words = set(map(plain, words))
    if plain_words & {"broken", "recovering"}:
        return True
    headed = means(name, "columns.status") or (
        plain(name).endswith(ranked("columns.status")[:5])
        and bool(plain_words & {"normal", "healthy"})
    )
    judged = any(means(word, "status.broken", "status.recovering") for word in words)
    return headed and (judged or bool(plain_words & {"normal", "healthy", "nofailure"}))


def status_runs(times: Times, values: Floats, book: WordBook, tally: Tally) -> list[StatusRun]:
    """Where the column holds numbers, 0 is normal and any other is broken."""
    codes = codes_in(values)
    meanings: list[Any] = [None, ("normal", None), ("broken", None)]
    by_code = np.zeros(len(book.words), np.int32)
    for code in np.flatnonzero(np.bincount(codes)):
        meaning = _meaning(book.words[code])
        if meaning not in meanings:
            meanings.append(meaning)
        by_code[code] = meanings.index(meaning)
        if meaning and meaning[1]:
            tally.add("status_modes", meaning[1])
    states = np.where(np.isnan(values), by_code[codes], 1 + (values != 0))
    known = states > 0
    times, states = times[known], states[known]
    if not len(times):
        return []
    steps = intervals(times)
    step = np.timedelta64(usual(steps) or 10**9, "ns")
    regular = is_regular(steps)
    breaks = (states[1:] != states[:-1]) | (regular & (np.diff(times) > _GAP_STEPS * step))
    starts = np.flatnonzero(np.concatenate([[True], breaks]))
    ends = times[np.append(starts[1:], len(times)) - 1] + step
    if not regular:  # Recorded on change, so each status lasts until the next.
        ends[:-1] = times[starts[1:]]
    moments = (each.astype("datetime64[us]").tolist() for each in (times[starts], ends))
    return [
        StatusRun(start=start, end=end, status=meanings[state][0], mode=meanings[state][1])
        for start, end, state in zip(*moments, states[starts], strict=True)
    ]


def _meaning(word: str) -> tuple[str, str | None] | None:
    for status in _STATUSES:
        if means(word, f"status.{status}"):
            return status, None
    if plain(word) in ("true", "yes", "false", "no"):
        return "broken" if means(word, "cells.on") else "normal", None
    if (
        not plain(word)
        or means(word, "cells.bad", "cells.on", "cells.off", "status.other")
        or word.startswith("[")
    ):
        return None
    return "broken", word
