"""How long a window should be."""

from datetime import timedelta

from pumpdiag.analysis.preparation.windows import window_rows
from pumpdiag.domain.durations import format_duration
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Times
from pumpdiag.domain.learning.prepared import Prepared

PAPER_WINDOW = timedelta(hours=6)
WANTED_WINDOWS = 100
"""Five windows to a pattern at the end of the sweep."""
FEWEST_WINDOWS = 8
_WANTED_SAMPLES = 3
_MOST_WINDOW_TAGS = 100_000_000  # 2 GB of statistics
_DAY = timedelta(days=1)
_ROUND_LENGTHS = (
    *(timedelta(seconds=n) for n in (1, 2, 3, 5, 10, 15, 20, 30)),
    *(timedelta(minutes=n) for n in (1, 2, 3, 5, 10, 15, 20, 30)),
    *(timedelta(hours=n) for n in (1, 2, 3, 4, 6, 8, 12, 24)),
)


def choose_window(
    times: Times, step: timedelta, tags: int, wanted: timedelta | None
) -> tuple[timedelta, str]:
    """The length, and the reason for it in a sentence."""
    if wanted is not None:
        _check_window(times, step, tags, wanted)
        return wanted, f"You set the window to {format_duration(wanted)}."
    shortest = _shortest_window(step)
    if shortest > PAPER_WINDOW:
        return shortest, (
            f"Samples come every {format_duration(step)}, too seldom for "
            f"{format_duration(PAPER_WINDOW)} windows, so a window is {format_duration(shortest)}."
        )
    lengths = (n for n in reversed(_ROUND_LENGTHS) if shortest <= n <= PAPER_WINDOW)
    length = next((n for n in lengths if _count(times, n) >= WANTED_WINDOWS), shortest)
    if length == PAPER_WINDOW:
        return length, f"A window is {format_duration(length)}, as in the PF-IFF paper."
    return length, (
        f"The history is too short for {format_duration(PAPER_WINDOW)} windows. "
        f"Windows of {format_duration(length)} give {_count(times, length):,} to learn from."
    )


def _shortest_window(step: timedelta) -> timedelta:
    """Long enough to show a spread, unless waiting for that would hold back a warning for days."""
    if step > _DAY:
        return round(step / _DAY) * _DAY
    # The allowance is for clocks that run a little slow, such as a sample every 1.02 s.
    return next((n for n in _ROUND_LENGTHS if n >= 0.95 * _WANTED_SAMPLES * step), _DAY)


def _count(times: Times, length: timedelta) -> int:
    return len(window_rows(times, length)[0])


def _check_window(times: Times, step: timedelta, tags: int, length: timedelta) -> None:
    if length < 0.95 * step:
        raise InputError(
            f"A window of {format_duration(length)} is shorter than the "
            f"{format_duration(step)} between samples.",
            f"Set a window of at least {format_duration(step)}, or leave it unset.",
            setting="window",
        )
    if (count := _count(times, length)) * tags > _MOST_WINDOW_TAGS:
        raise InputError(
            f"A window of {format_duration(length)} gives {count:,} windows; with {tags} tags the "
            f"limit is {_MOST_WINDOW_TAGS // tags:,}.",
            "Set a longer window, or leave it unset.",
            setting="window",
        )


def enough_windows(prepared: Prepared, count: int, fewest: int) -> tuple[Finding, ...]:
    """Refuses fewer than `fewest` windows to learn from, and warns of few."""
    if count < fewest:
        raise InputError(
            f"{prepared.pump} has too few windows of {format_duration(prepared.windows.length)} to "
            f"learn from: at least {fewest} must show healthy running.",
            "Add a longer export, leave less of it out of training, or set a shorter window.",
            setting="window",
        )
    text = (
        f"There are only {count} windows to learn from, so the patterns are rough. "
        "A longer history will improve them."
    )
    few = Finding(code="few_windows", level="warning", text=text)
    return (few,) if count < WANTED_WINDOWS else ()
