"""How strongly each window points to a fault, and the stretches in which an alarm stands."""

from dataclasses import dataclass

import numpy as np

from pumpdiag.analysis.methods.default.departures import Departures, carried_on, lasted
from pumpdiag.analysis.methods.default.model import Model, Reference, Thresholds
from pumpdiag.analysis.methods.default.parameters import PARAMETERS
from pumpdiag.analysis.methods.default.reference import by_side, watch_levels
from pumpdiag.analysis.methods.default.thresholds import matched, sustained
from pumpdiag.analysis.methods.default.whitening import (
    directions_of,
    features_of_shapes,
    likeness,
    shapes_of,
)
from pumpdiag.analysis.patterns.inference import nearest_patterns
from pumpdiag.analysis.robust import moving_mean
from pumpdiag.analysis.spans import Indices, Mask, runs_of
from pumpdiag.domain.inputs.readings import Floats

CLOSE_LIKENESS = 0.8


@dataclass(frozen=True)
class Evidence:
    """A row per judged window. Sizes come before thresholds, which the back-test varies."""

    departures: Departures
    shapes: Floats
    patterns: Indices
    modes: Floats
    novelty: Floats
    drift: Floats
    """The same as `novelty`, but from the fixed reference."""
    silenced: Mask

    def scores(self, thresholds: Thresholds) -> Floats:
        """1 raises an alarm."""
        found = np.max(
            [
                *(
                    by_side(*scale).max(axis=1)
                    for scale in zip(self.departures.heading, thresholds.symptoms, strict=True)
                ),
                (self.modes / thresholds.modes).max(axis=(1, 2), initial=0),
                (self.novelty / thresholds.novelty).max(axis=1),
            ],
            axis=0,
        )
        return np.maximum(
            _steadied(found, self.departures.since) * ~self.silenced, self.departures.gross
        )


def _steadied(scores: Floats, since: Indices) -> Floats:
    """An alarm clears only once the evidence has stayed low, or a stop has mended the pump."""
    rows, settling = np.arange(len(scores)), PARAMETERS.fewest_windows - 1
    age, before = rows - since, scores[np.maximum(since - 1, 0)]
    # A stop that took most of a departure away ends its alarm, unless the rest can raise one.
    mended = (age == settling) & (scores < np.minimum(before / 2, 1))
    # Just after a stop, too few windows stand behind a median to raise an alarm, or clear one.
    ceilings = np.select([age < settling, mended], [1, 0.99], np.inf) * PARAMETERS.clearing
    scores = np.minimum(scores, ceilings)
    settled = np.where(age < settling, 0, scores)
    lately = np.max([settled[np.maximum(rows - back, since)] for back in range(settling + 1)], 0)
    return np.maximum(scores, np.minimum(lately, PARAMETERS.clearing))


def watch_scores(evidence: Evidence, reference: Reference, thresholds: Thresholds) -> Floats:
    """1 is watched. Nothing counts that does not depart from the fixed reference."""
    symptoms = np.where(reference.unknown, 0, PARAMETERS.watch * thresholds.symptoms[-1])
    by_tag = by_side(evidence.departures.lasting[-1], np.maximum(watch_levels(reference), symptoms))
    lasting = max(PARAMETERS.watch * thresholds.novelty[-1], thresholds.watched_novelty)
    together = evidence.drift[:, -1] / lasting
    growing = evidence.novelty[:, -1] / thresholds.watched_novelty
    return np.max([by_tag.max(axis=1), together, growing], axis=0) * ~evidence.silenced


def evidence_in(model: Model, reference: Reference, departures: Departures) -> Evidence:
    averaged, unknown = departures.averaged, np.flatnonzero(reference.unknown)
    shapes = shapes_of(averaged, model.whitening, model.ordinary)
    patterns = nearest_patterns(features_of_shapes(shapes), model.centres)
    both = np.array([departures.recent, _without_rebounds(reference, departures)])
    modes = [
        sustained(matched(both, whitening, model.signatures).min(axis=0), n, departures.since)
        for n, whitening in zip(PARAMETERS.scales, model.whitening, strict=True)
    ]
    # A change like no mode is a novelty only while it is new, or growing, and leads away from the
    # reference. After that it is a drift, which is watched.
    week, rows = departures.week, np.arange(len(shapes))
    weekly = moving_mean(departures.fixed, week, 0 * rows)
    week_before = weekly[np.maximum(rows - int(PARAMETERS.novel_weeks * week), 0)]
    recent, fixed, latest = (
        np.column_stack(
            [
                np.linalg.norm(lasted(values[:, unknown] @ whitening, n, departures.since), axis=1)
                for n, whitening in zip(PARAMETERS.scales, model.novelty_whitening, strict=True)
            ]
        )
        for values in (departures.recent, departures.fixed, departures.fixed - week_before)
    )
    # A window within ordinary running is like nothing, whichever way it points.
    alike = np.minimum(likeness(shapes, model.centres, 1), shapes @ directions_of(model.centres).T)
    like_its_pattern = alike[np.arange(len(shapes)), patterns - 1]
    like_a_mode = by_mode(model, alike) >= PARAMETERS.likeness
    fits = like_a_mode & _beats_one_tag(model, averaged, patterns)
    return Evidence(
        departures=departures,
        shapes=shapes,
        patterns=patterns,
        modes=(carried_on(np.array(modes)) * fits).swapaxes(0, 1),
        novelty=np.min([recent, fixed, latest], axis=0),
        drift=fixed,
        silenced=np.isin(patterns, model.vetoed)
        & features_of_shapes(shapes).any(axis=1)
        & (like_its_pattern >= CLOSE_LIKENESS),
    )


def _without_rebounds(reference: Reference, departures: Departures) -> Floats:
    """Slow wear drags the trailing baseline along, so its repair would look like a departure."""
    fixed, recent = departures.fixed, departures.recent.copy()
    levels = recent[:, : fixed.shape[1]]
    # With no flow to explain it, a small move of the baseline is load, which whitening allows for.
    dragged = reference.response.knows_flow | (by_side(fixed - levels, watch_levels(reference)) > 1)
    np.copyto(levels, fixed, where=dragged & ~reference.unknown & (np.abs(fixed) < np.abs(levels)))
    return recent


def _beats_one_tag(model: Model, averaged: Floats, patterns: Indices) -> Mask:
    """Scales x windows x modes. Whitening spreads one tag's change, which then mimics a mode."""
    owners = [model.pattern_modes.get(at + 1, "") for at in range(len(model.centres))]
    owned, found = np.array(owners)[:, None] == np.array(model.modes, str), []
    for departures, whitening in zip(averaged, model.whitening, strict=True):
        alone = np.abs(matched(departures, whitening, np.eye(len(whitening)))).max(axis=1)
        along = matched(departures, whitening, model.signatures)
        # A mode of several patterns has their mean as its signature, and so fits each less well.
        fit = directions_of(model.centres) @ directions_of(model.signatures @ whitening).T
        best = np.where(owned, fit, 1)[patterns - 1]
        found.append(along >= PARAMETERS.one_tag * best * alone[:, None])
    return np.array(found)


def by_mode(model: Model, alike: Floats) -> Floats:
    """Windows x modes: the likeness to the nearest of the mode's patterns."""
    fits = np.zeros((len(alike), len(model.modes)))
    for pattern, mode in model.pattern_modes.items():
        own = fits[:, model.modes.index(mode)]
        np.maximum(own, alike[:, pattern - 1], out=own)
    return fits


def episodes(scores: Floats) -> list[tuple[int, int]]:
    """From each row that reaches 1 to the first under the clearing level."""
    found = []
    for first, after in runs_of(scores >= PARAMETERS.clearing).tolist():
        if len(raised := np.flatnonzero(scores[first:after] >= 1)):
            found.append((first + int(raised[0]), after))
    return found
