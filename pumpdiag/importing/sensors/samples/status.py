"""The status column, which is a label and never a tag."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pumpdiag.domain.inputs.file_contents import StatusRun
from pumpdiag.domain.inputs.readings import Floats, Times
from pumpdiag.importing.sensors.samples.tag_values import is_bad_state
from pumpdiag.importing.sensors.samples.text_codes import WordBook, codes_in
from pumpdiag.importing.sensors.tally import Tally
from pumpdiag.importing.times.cadence import intervals, is_regular, usual
from pumpdiag.importing.vocabulary import means, plain, ranked

_STATUSES = ("normal", "broken", "recovering", "stopped")
_GAP_STEPS = 10
Meaning = tuple[str, str | None]
"""A status, and the failure mode where one is named."""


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
    for word, meaning in _meanings(book.counts(codes), tally).items():
        if meaning not in meanings:
            meanings.append(meaning)
        by_code[book.words.index(word)] = meanings.index(meaning)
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


def _meanings(counts: Mapping[str, int], tally: Tally) -> dict[str, Meaning]:
    """Other words name failure modes, in a column that has no word of its own for broken."""
    meanings: dict[str, Meaning] = {
        word: (status, None) for word in counts if (status := _status_named(word))
    }
    statuses = {status for status, _ in meanings.values()}
    others = [word for word in counts if word not in meanings and not is_bad_state(word)]
    if others and "normal" not in statuses:
        commonest = max(counts, key=lambda word: counts[word])
        meanings.setdefault(commonest, ("normal", None))
    for word in others:
        if word in meanings:
            continue
        if "broken" in statuses or means(word, "cells.on", "cells.off", "status.other"):
            tally.add("status_unknown", f"`{word}`", counts[word])
        else:
            meanings[word] = "broken", word
            tally.add("status_modes", word)
    return meanings


def _status_named(word: str) -> str | None:
    if means(word, "status.yes"):
        return "broken"
    if means(word, "status.no") or means(word.split(" ")[0], "status.normal"):
        return "normal"
    return next((status for status in _STATUSES if means(word, f"status.{status}")), None)
