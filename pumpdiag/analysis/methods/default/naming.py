"""Which logged mode an alarm is, and what else it may be."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np

from pumpdiag.analysis.methods.default.evidence import CLOSE_LIKENESS, by_mode
from pumpdiag.analysis.methods.default.model import Model
from pumpdiag.analysis.methods.default.parameters import PARAMETERS
from pumpdiag.analysis.methods.default.whitening import directions_of, likeness
from pumpdiag.analysis.patterns.inference import detector_scores
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.model import Detector
from pumpdiag.domain.records.history import UNKNOWN

T = TypeVar("T")

_SURE_VOTE, _LEAST_VOTE = 1.0, -0.7
"""A classifier gives 1 to what it has learned is the mode, and -1 to what is not."""
_LASTING_NOISE = 0.1
"""The share of a window's noise that is slow, and so stays in the mean of many."""


def votes_for(detectors: Mapping[str, Detector], shapes: Floats) -> Floats:
    """Windows x modes: the classifier's scores."""
    features = directions_of(shapes).astype(np.float32)
    votes = [detector_scores(detector, features) for detector in detectors.values()]
    return np.array(votes).reshape(len(detectors), len(shapes)).T


def modes_of(model: Model, shapes: Floats, departures: Floats) -> list[str]:
    """For each row of an episode, the classifier's mode, if the departure resembles it."""
    if not model.modes:
        return [UNKNOWN] * len(shapes)
    # The mean so far: steady against noise, while later, larger departures soon outweigh it.
    counts = np.arange(1, len(shapes) + 1)[:, None]
    votes = votes_for(model.detectors, np.cumsum(shapes, axis=0))
    fits = _resemblance(model, np.cumsum(departures, axis=0) / counts, 1 / counts + _LASTING_NOISE)
    best = np.arange(len(shapes)), votes.argmax(axis=1)
    least = np.interp(fits[best], PARAMETERS.resemblance, [_SURE_VOTE, _LEAST_VOTE], left=np.inf)
    return np.where(votes[best] > least, np.array(model.modes)[best[1]], UNKNOWN).tolist()


def runner_up(model: Model, mode: str, departure: Floats) -> tuple[str | None, bool]:
    """What else an alarm may be, and whether the readings leave that open."""
    # No noise is forgiven here: a departure too faint to tell is in doubt.
    fits = dict(zip(model.modes, _resemblance(model, departure[None], 0)[0].tolist(), strict=True))
    if fits.pop(mode, 1) < CLOSE_LIKENESS:
        return UNKNOWN, True
    if mode in model.look_alikes:
        return model.look_alikes[mode], True
    alike = (other for other, fit in fits.items() if fit >= PARAMETERS.likeness)
    return max(alike, key=fits.__getitem__, default=None), False


def _resemblance(model: Model, means: Floats, noise: Floats | float) -> Floats:
    """Rows x modes: the likeness of mean departures to a mode, or to the nearest of its patterns.

    The whitening is that of single windows, as that of longer means magnifies what modes share.
    """
    whitening = model.whitening[0] / model.ordinary[0]
    to_modes, to_patterns = (
        likeness(means @ whitening, each @ whitening, noise)
        for each in (model.signatures, model.pattern_signatures)
    )
    return np.maximum(to_modes, by_mode(model, to_patterns))


def settled(names: Sequence[T], offset: int) -> Iterator[tuple[int, int, T]]:
    """Each name's first row and the row after its last. A new one must hold to take over."""
    first, name = 0, names[0]
    for row in range(PARAMETERS.renaming, len(names)):
        if names[row] != name and len(set(names[row - PARAMETERS.renaming + 1 : row + 1])) == 1:
            yield offset + first, offset + row, name
            first, name = row, names[row]
    yield offset + first, offset + len(names), name
