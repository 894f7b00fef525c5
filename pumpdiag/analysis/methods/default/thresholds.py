"""Alarm levels from healthy running, for the false alarms a year that the engineer accepts."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from pumpdiag.analysis.methods.default.departures import carried_on, lasted
from pumpdiag.analysis.methods.default.lessons import Lessons
from pumpdiag.analysis.methods.default.model import Thresholds
from pumpdiag.analysis.methods.default.parameters import PARAMETERS
from pumpdiag.analysis.methods.default.reference import least_spreads
from pumpdiag.analysis.methods.default.whitening import directions_of, whitening_of
from pumpdiag.analysis.robust import moving_midmean
from pumpdiag.analysis.spans import Indices
from pumpdiag.domain.inputs.readings import Floats

_BEYOND_NOISE = 2.0
"""Spreads past the usual novelty, which noise alone hardly ever reaches."""
_HELD_OUT_PARTS = 4
_FEWEST_BLOCKS = 20
_SPARED_WEEKS = 2
_VOUCHED_HISTORIES = 4
_USUAL_SETTING = 0.5
_LEAST_MARGIN = 1.4
_YEAR = timedelta(days=365.25)


@dataclass(frozen=True)
class HealthyScores:
    """A row per healthy window, each scored without the quarter of the history that it lies in."""

    symptoms: Floats
    """Rows x scales x sides x tags."""
    modes: Floats
    """Rows x scales x modes."""
    novelty: Floats
    """Rows x scales."""


def healthy_scores(lessons: Lessons, signatures: Floats) -> HealthyScores:
    departures, healthy = lessons.departures, lessons.healthy
    unknown, floors = np.flatnonzero(lessons.reference.unknown), lessons.reference.noise_floors
    parts = np.maximum(healthy.cumsum() - 1, 0) * _HELD_OUT_PARTS // healthy.sum()
    modes, novelty = [], []
    for length, averaged in zip(PARAMETERS.scales, departures.averaged, strict=True):
        along, whitened = [], []
        for part in range(_HELD_OUT_PARTS):
            own, rest = departures.recent[parts == part], averaged[healthy & (parts != part)]
            along.append(matched(own, whitening_of(rest, floors), signatures))
            whitened.append(own[:, unknown] @ whitening_of(rest[:, unknown], floors[unknown]))
        modes.append(sustained(np.vstack(along), length, departures.since))
        novelty.append(
            np.linalg.norm(lasted(np.vstack(whitened), length, departures.since)[healthy], axis=1)
        )
    lasting = departures.heading[:, healthy].swapaxes(0, 1)
    return HealthyScores(
        np.stack([lasting, -lasting], 2),
        carried_on(np.array(modes)).swapaxes(0, 1)[healthy],
        np.stack(novelty, 1),
    )


def matched(departures: Floats, whitening: Floats, signatures: Floats) -> Floats:
    """Windows x modes: a matched filter, or linear discriminant, in healthy spreads."""
    return departures @ (whitening @ directions_of(signatures @ whitening).T)


def sustained(matches: Floats, length: int, since: Indices) -> Floats:
    """A fault lasts through every window, and odd weather does not.

    The few windows since a stop can show a repair, but are too few to show a lasting fault.
    """
    lately, throughout = (moving_midmean(matches, length, first) for first in (since, 0 * since))
    return np.minimum(lately, np.maximum(throughout, 0))


def thresholds_for(lessons: Lessons, scores: HealthyScores, per_year: float) -> Thresholds:
    """The setting is shared equally among the kinds of evidence, and among the modes."""
    reference, week = lessons.reference, lessons.departures.week
    kinds = (np.isfinite(reference.least).any(), scores.modes.size, reference.unknown.any())
    rarest = 1 / (PARAMETERS.histories * _healthy_years(lessons))
    each_kind = max(per_year, rarest) / max(sum(map(bool, kinds)), 1)

    def level(healthy: Floats, a_year: float = each_kind) -> Floats:
        vouched = healthy[lessons.vouched[lessons.healthy]].max(axis=0, initial=0)
        usual = return_level(healthy, a_year * (lessons.window / _YEAR), week)
        return np.maximum(usual, vouched / PARAMETERS.clearing)

    # The least levels suit the usual setting, and give way slowly to a keener one.
    easing = (_USUAL_SETTING / per_year) ** 0.1
    noise = PARAMETERS.least_symptom * scores.symptoms.std(axis=0)
    least = easing * np.maximum(least_spreads(reference), noise)
    novelty = level(scores.novelty)
    # A long tail, or a history that lacks some seasons, foretells regimes that it has not shown.
    tail = novelty / np.maximum(return_level(scores.novelty, 1, week), 1)
    unseen = PARAMETERS.novelty_margin - _healthy_years(lessons)
    novelty *= np.minimum(np.maximum(tail, max(unseen, _LEAST_MARGIN)), PARAMETERS.novelty_margin)
    modes = level(scores.modes, each_kind / max(scores.modes[0].size, 1))
    watched = level(scores.novelty, max(PARAMETERS.watches_per_year, rarest))[-1]
    return Thresholds(
        symptoms=np.maximum(level(scores.symptoms), least),
        modes=np.maximum(modes, easing * PARAMETERS.least_mode),
        novelty=np.maximum(novelty, 1),  # With no tag of unknown role, every score is zero.
        watched_novelty=max(watched, np.median(scores.novelty[:, -1]) + _BEYOND_NOISE),
    )


def return_level(scores: Floats, per_window: float, week: int) -> Floats:
    """The level passed so often, by an exponential tail fitted to the highest weekly maxima."""
    block = int(np.clip(len(scores) // _FEWEST_BLOCKS, 1, week))
    maxima = np.sort(np.maximum.reduceat(scores, np.arange(0, len(scores), block)), axis=0)
    peaks = max(int(PARAMETERS.tail * len(maxima)), 1)
    base = maxima[-peaks - 1]
    expected = per_window * len(scores)
    # Without the highest, or one fault that nobody logged would hide the next.
    excess = np.minimum(maxima[-peaks:], maxima[-min(peaks, _SPARED_WEEKS + 1)]) - base
    return base + excess.mean(axis=0) * np.log(peaks / min(expected, peaks))


def supported_setting(lessons: Lessons) -> float:
    """The fewest false alarms a year that this much healthy running can vouch for."""
    return 1 / (_VOUCHED_HISTORIES * _healthy_years(lessons))


def _healthy_years(lessons: Lessons) -> float:
    return int(lessons.healthy.sum()) * (lessons.window / _YEAR)
