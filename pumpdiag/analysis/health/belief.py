"""Layer 3 of M-CMBI: the belief that the pump is in an outage, from past samples only."""

from datetime import timedelta

import numpy as np
from numpy.typing import NDArray

from pumpdiag.analysis.health.magnitude import Indicators
from pumpdiag.analysis.spans import Mask, runs_of
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.results.health import HealthModel

_SUREST = 30.0
_START_UP = np.timedelta64(12, "h")
"""A pump called in service at its restart may falter for this long, however often it is sampled."""
_SURE_RESTART = timedelta(hours=1)
"""Tags flutter during a repair, so a brief sign of a restart is weak evidence of one."""


def outage_beliefs(model: HealthModel, indicators: Indicators) -> tuple[Floats, Mask]:
    """Each sample's belief, above a half in an outage, and whether it is an onset.

    A sample that is stopped or collapsed, with its magnitude over the first threshold, is an
    onset at once, as waiting would lose short outages.
    The outage lasts while the pump stays stopped, whatever its instruments do in the repair.
    Until Context samples in a row have been normal, another one belongs to the same outage.
    Every sample given must have a magnitude.
    """
    over_threshold = indicators.collapsed & (indicators.magnitudes > model.onset_threshold)
    stopped_from, stopped_until = runs_of(indicators.stopped).T
    over_threshold |= indicators.stopped & _from_first_flag(
        over_threshold, np.maximum(stopped_from - 1, 0), stopped_until
    )
    rows = np.flatnonzero(over_threshold)
    first = np.diff(rows, prepend=-np.inf) > model.context
    if model.rest:
        first[1:] &= np.diff(indicators.times[rows]) > _START_UP
    onsets = np.zeros(len(over_threshold), bool)
    onsets[rows[first]] = True
    log_odds = model.sharpness * (indicators.magnitudes - model.onset_threshold)
    log_odds = np.where(indicators.collapsed, np.clip(log_odds, -_SUREST, 0), -_SUREST)
    if model.rest:
        restarted = rows[
            _has_left(indicators.at_rest[rows], first) | _has_left(indicators.stopped[rows], first)
        ]
        over_threshold[restarted] = False
        log_odds[restarted] = -_SUREST * min(model.step / _SURE_RESTART, 1)
    return _decaying_beliefs(model, over_threshold, log_odds), onsets


def _has_left(state: Mask, onsets: Mask) -> Mask:
    """The rows that are out of `state`, where the pump was in it after the latest onset."""
    edges = np.append(np.flatnonzero(onsets), len(state))
    return ~state & _from_first_flag(state, edges[:-1], edges[1:])


def _from_first_flag(flags: Mask, firsts: NDArray[np.intp], afters: NDArray[np.intp]) -> Mask:
    """In each of these separate stretches, the rows from its first flagged one to its end."""
    runs = np.vstack([runs_of(flags), [len(flags)] * 2])
    next_run = runs[:-1, 1].searchsorted(firsts, "right")
    edges = np.column_stack([runs[next_run, 0].clip(firsts, afters), afters]).ravel()
    lengths = np.diff(edges, prepend=0, append=len(flags))
    return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)


def _decaying_beliefs(model: HealthModel, over_threshold: Mask, log_odds: Floats) -> Floats:
    """Bayes' rule from each last sample over the threshold, for at most Context samples.

    A magnitude that hovers just under the threshold does not end the outage; a clear one does.
    """
    beliefs = over_threshold.astype(np.float32)
    rows = runs_of(over_threshold)[:, 1]
    belief = np.ones(len(rows))
    for _ in range(model.context - 1):
        undecided = (rows < len(over_threshold)) & (belief > 0.5)
        undecided[undecided] = ~over_threshold[rows[undecided]]
        rows, prior = rows[undecided], belief[undecided] * model.persistence
        if not len(rows):
            break
        likelier = np.exp(log_odds[rows])
        belief = prior * likelier / (prior * likelier + 1 - prior)
        beliefs[rows] = belief
        rows = rows + 1
    return beliefs
