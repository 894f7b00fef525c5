"""Which mode a departure is, or that it is none of them."""

from collections.abc import Iterator, Mapping

import numpy as np

from pumpdiag.analysis.methods.default.alarm_rule import AlarmRule
from pumpdiag.analysis.methods.default.evidence import directions_of
from pumpdiag.analysis.patterns.inference import chunks, detector_scores
from pumpdiag.analysis.spans import Mask
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.model import Detector
from pumpdiag.domain.records.history import UNKNOWN

_WINDOWS_TO_RENAME = 4
_SHARPNESS = 2.0


def classifier_inputs(values: Floats) -> Floats:
    """Direction alone: a mode looks the same when faint as when plain."""
    return directions_of(values) * np.float32(3)


def classify(detectors: Mapping[str, Detector], values: Floats) -> Floats:
    """Windows x modes: the classifier's scores."""
    scores = np.empty((len(values), len(detectors)))
    for rows in chunks(np.arange(len(values))):
        inputs = classifier_inputs(values[rows])
        for place, detector in enumerate(detectors.values()):
            scores[rows, place] = detector_scores(detector, inputs)
    return scores


def beliefs_in(
    rule: AlarmRule,
    detectors: Mapping[str, Detector],
    departures: Floats,
    scores: Floats,
    word: Mapping[str | None, Mask],
) -> Floats:
    """Windows x (modes, then Unknown), adding up to 1.

    The classifier shares belief among the modes that fit, and Unknown gets it where none does.
    """
    values = np.nan_to_num(departures)
    beliefs = np.zeros((len(values), len(rule.modes) + 1))
    if rule.modes:
        fits = _fits(rule, values, np.isfinite(departures), scores)
        votes = classify(detectors, values)
        odds = (
            np.exp(np.maximum(_SHARPNESS * (votes - votes.max(axis=1, keepdims=True)), -30)) * fits
        )
        beliefs[:, :-1] = odds / odds.sum(axis=1, keepdims=True) * fits.max(axis=1, keepdims=True)
    beliefs[:, -1] = 1 - beliefs.sum(axis=1)
    for place, name in enumerate((*rule.modes, UNKNOWN)):
        if name in word:
            beliefs[word[name]] = np.eye(beliefs.shape[1])[place]
    return beliefs


def _fits(rule: AlarmRule, values: Floats, present: Mask, scores: Floats) -> Floats:
    """Windows x modes, 0 to 1: whether the mode, or one of its cases, explains the departure."""
    modes = np.array([case.mode for case in rule.precedents.cases])
    squares = np.einsum("ij,ij->i", values, values)
    noise = ((rule.usual[2] + rule.bars[2]) / 2) ** 2
    misfits = np.empty((len(values), len(rule.modes)))
    for place, (mode, scatter) in enumerate(zip(rule.modes, rule.scatters, strict=True)):
        known = np.vstack([rule.directions[place], rule.precedents.directions[modes == mode]])
        lengths = np.sqrt(np.maximum(present @ known.T**2, 0.1))
        along = np.maximum(values @ known.T / lengths, 0).max(axis=1)
        misfits[:, place] = np.maximum(squares - along**2, 0) / (noise + (scatter * along) ** 2)
    # A faint departure fits anything, so the mode must also be a good part of what raised it.
    own_scores = np.maximum(values @ rule.filters.T / rule.bars[0], 1e-3)
    misfits = np.maximum(misfits, 0.7 * np.minimum(scores, 2)[:, None] / own_scores)
    return 1 / (1 + np.minimum(misfits, 100) ** 6)


def spells(beliefs: Floats, plain: Mask) -> Iterator[tuple[int, int]]:
    """Through one alarm's windows: each row at which a name takes over, and that name's place.

    A name is kept until another has been twice as likely for several windows in a row.
    """
    leaders = beliefs.argmax(axis=1)
    current, against = int(leaders[0]), 0
    yield 0, current
    for row, leader in enumerate(leaders.tolist()):
        beaten = plain[row] and beliefs[row, leader] > 2 * beliefs[row, current]
        against = against + 1 if beaten else 0
        if against >= _WINDOWS_TO_RENAME:
            current, against = leader, 0
            yield row, current
