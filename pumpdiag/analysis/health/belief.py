"""Layer 3 of M-CMBI: the belief that the pump is in an outage, from past samples only."""

import numpy as np

from pumpdiag.analysis.running import Flags
from pumpdiag.analysis.spans import latest, runs_of
from pumpdiag.domain.health import HealthModel
from pumpdiag.domain.readings import Floats

_SUREST = 30.0
_WITHOUT_COLLAPSE = -1.0
"""The most log odds of an outage that a sample can give while the pump delivers."""


def outage_beliefs(
    model: HealthModel, magnitudes: Floats, collapsed: Flags
) -> tuple[Floats, Flags]:
    """Each sample's belief, above a half in an outage, and whether it is an onset.

    A collapse over the first threshold is an onset at once, as waiting would lose short outages.
    Until Context samples in a row have been normal, another one belongs to the same outage.
    Every sample given must have a magnitude.
    """
    crossed = collapsed & (magnitudes > model.onset_threshold)
    rows = np.flatnonzero(crossed)
    first = np.diff(rows, prepend=-np.inf) > model.context
    onsets = np.zeros(len(crossed), bool)
    onsets[rows[first]] = True
    if model.restart_threshold > model.onset_threshold:
        deep = magnitudes[rows] > model.restart_threshold
        crossed[rows[~deep & (latest(deep) >= latest(first))]] = False
    return _carried_on(model, crossed, magnitudes, collapsed), onsets


def _carried_on(model: HealthModel, crossed: Flags, magnitudes: Floats, collapsed: Flags) -> Floats:
    """Bayes' rule from each last sample over the threshold, for at most Context samples.

    A magnitude that hovers just under the threshold does not end the outage; a clear one does.
    """
    beliefs = crossed.astype(np.float32)
    rows = runs_of(crossed)[:, 1]
    belief = np.ones(len(rows))
    for _ in range(model.context - 1):
        undecided = (rows < len(crossed)) & (belief > 0.5)
        undecided[undecided] = ~crossed[rows[undecided]]
        rows, prior = rows[undecided], belief[undecided] * model.persistence
        if not len(rows):
            break
        likelier = np.exp(_log_odds(model, magnitudes[rows], collapsed[rows]))
        belief = prior * likelier / (prior * likelier + 1 - prior)
        beliefs[rows] = belief
        rows = rows + 1
    return beliefs


def _log_odds(model: HealthModel, magnitudes: Floats, collapsed: Flags) -> Floats:
    threshold = max(model.onset_threshold, model.restart_threshold)
    log_odds = model.sharpness * (magnitudes - threshold)
    return np.clip(log_odds, -_SUREST, np.where(collapsed, 0.0, _WITHOUT_COLLAPSE))
