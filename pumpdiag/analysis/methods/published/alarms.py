"""The published method's alarms: the same mode in two judged windows in a row."""

from collections.abc import Iterator, Sequence
from datetime import datetime

import numpy as np

from pumpdiag.analysis.methods.published.features import departures
from pumpdiag.analysis.methods.published.model import Model, Usual
from pumpdiag.analysis.patterns.inference import strongest_states
from pumpdiag.analysis.spans import Indices
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.prepared import Windows
from pumpdiag.domain.records.alarms import Alarm, Driver
from pumpdiag.domain.records.history import History

_WINDOWS_TO_RAISE = 2
_LATEST_WINDOWS = 4
_MOST_DRIVERS = 5


def find_alarms(
    model: Model, windows: Windows, rows: Indices, scores: Floats, history: History, last: datetime
) -> Iterator[Alarm]:
    """`scores` are those of the judged `rows`. A repair ends an alarm; time not judged does not."""
    modes, states = list(model.detectors), strongest_states(scores)
    ends = windows.ends[rows].astype("datetime64[us]")
    repairs = np.sort(np.array([f.end for f in history.failures if f.end], "datetime64[us]"))
    repairs_before = repairs.searchsorted(ends)
    for first, raised, after, state in persistent_states(states, repairs_before):
        start = ends[raised].item()
        next_repair = [r for r in repairs[repairs_before[first] :][:1].tolist() if r <= last]
        cleared = min(ends[after : after + 1].tolist() + next_repair, default=None)
        mode = modes[state - 1]
        confidence, runner_up = _confidence(scores[first:after], modes, mode)
        yield Alarm(
            start=start,
            end=cleared or max(start, last),
            active=cleared is None,
            mode=mode,
            confidence=confidence,
            runner_up=runner_up,
            drivers=_drivers(windows, rows[first:after][-_LATEST_WINDOWS:], model.usual),
        )


def persistent_states(
    states: Indices, repairs_before: Indices
) -> Iterator[tuple[int, int, int, int]]:
    """Each run of one mode: its first window, the one that raises it, the one after, its state."""
    changes = (np.flatnonzero(np.diff(states) | np.diff(repairs_before)) + 1).tolist()
    for first, after in zip([0, *changes], [*changes, len(states)], strict=True):
        if after - first >= _WINDOWS_TO_RAISE and states[first]:
            yield first, first + _WINDOWS_TO_RAISE - 1, after, int(states[first])


def _confidence(scores: Floats, modes: Sequence[str], mode: str) -> tuple[float, str | None]:
    """The mode's softmax share among all states, normal scoring 0, and the next likeliest mode."""
    shares = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares /= shares.sum(axis=1, keepdims=True) + np.exp(-scores.max(axis=1, keepdims=True))
    others = dict(zip(modes, shares.mean(axis=0).tolist(), strict=True))
    return others.pop(mode), max(others, key=others.__getitem__, default=None)


def _drivers(windows: Windows, rows: Indices, usual: Usual) -> tuple[Driver, ...]:
    """The tags furthest from usual: the first, and those at least half as far."""
    level, unsteadiness = departures(windows, rows, usual)
    strength = np.maximum(np.abs(level), unsteadiness)
    drivers = []
    for tag in np.argsort(-strength, kind="stable")[:_MOST_DRIVERS]:
        if strength[tag] < strength.max() / 2:
            break
        unsteady = unsteadiness[tag] > abs(level[tag])
        drivers.append(
            Driver(
                tag=windows.tags[tag],
                actual=float(windows.statistic("std" if unsteady else "mean")[rows, tag].mean()),
                expected=float((usual.unsteadiness if unsteady else usual.level)[tag]),
                departure=float((unsteadiness if unsteady else level)[tag]),
                aspect="unsteadiness" if unsteady else "level",
            )
        )
    return tuple(drivers)
