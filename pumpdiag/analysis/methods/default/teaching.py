"""From reviewed patterns to a model: signatures, the classifier and thresholds."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from pumpdiag.analysis.methods.default.lessons import Lessons
from pumpdiag.analysis.methods.default.model import Model, Precedent
from pumpdiag.analysis.methods.default.parameters import PARAMETERS
from pumpdiag.analysis.methods.default.patterns import patterns_in
from pumpdiag.analysis.methods.default.thresholds import (
    HealthyScores,
    healthy_scores,
    thresholds_for,
)
from pumpdiag.analysis.methods.default.time_to_failure import course_of
from pumpdiag.analysis.methods.default.whitening import (
    directions_of,
    features_of_shapes,
    whitening_of,
)
from pumpdiag.analysis.patterns.classifiers import Trainer
from pumpdiag.analysis.patterns.inference import nearest_patterns
from pumpdiag.analysis.patterns.subsamples import sample_keeping_rare
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.model import Detector
from pumpdiag.domain.records.history import NORMAL, UNKNOWN
from pumpdiag.domain.records.settings import Settings

_TAUGHT_WINDOWS = 600
_ALIKE_SHARE = 0.25
"""Of a mode's abnormal windows: with so many in another's patterns, it looks like that one."""


def teach(
    lessons: Lessons,
    centres: Floats,
    assigned: Mapping[int, str],
    vetoed: Sequence[int],
    settings: Settings,
) -> tuple[Model, HealthyScores]:
    """As in the paper, a window is taught as its pattern's mode, whatever failure followed it."""
    empty = lessons.departures.averaged[:, :0]
    departures = np.concatenate([empty, *(case.departures for case in lessons.cases)], axis=1)
    shapes = lessons.shapes(departures)
    patterns = nearest_patterns(features_of_shapes(shapes), centres)
    if unseen := set(assigned) - set(patterns.tolist()):  # The engineer's own assignments.
        own = lessons.departures.averaged
        own = own[:, np.isin(patterns_in(lessons, own, centres), list(unseen))]
        departures = np.concatenate([departures, own], axis=1)
        shapes, patterns = lessons.shapes(departures), patterns_in(lessons, departures, centres)
    labels = np.array([assigned.get(pattern, NORMAL) for pattern in patterns.tolist()], str)
    modes = sorted(set(labels.tolist()) - {NORMAL, UNKNOWN})
    # Each window counts alike, or the last days of one violent failure would be the signature.
    evened = departures[0] / np.maximum(np.linalg.norm(shapes, axis=1, keepdims=True), 1)
    signatures = np.array([evened[labels == mode].mean(axis=0) for mode in modes])
    signatures = signatures.reshape(len(modes), departures.shape[2])
    scores, unknown = healthy_scores(lessons, signatures), np.flatnonzero(lessons.reference.unknown)
    healthy = lessons.departures.averaged[:, lessons.healthy]
    others = _of_no_mode(lessons, centres, [*assigned, *vetoed])
    taught = np.vstack([shapes[labels != NORMAL], others])
    taught_as = np.append(labels[labels != NORMAL], [UNKNOWN] * len(others))
    model = Model(
        whitening=lessons.whitening,
        novelty_whitening=np.array(
            [
                whitening_of(scale[:, unknown], lessons.reference.noise_floors[unknown])
                for scale in healthy
            ]
        ),
        ordinary=lessons.ordinary,
        centres=centres,
        pattern_modes={pattern: mode for pattern, mode in assigned.items() if mode in modes},
        vetoed=tuple(vetoed),
        modes=tuple(modes),
        signatures=signatures,
        pattern_signatures=np.eye(len(centres))[patterns - 1].T @ evened,
        look_alikes=_look_alikes(lessons, labels, modes),
        detectors=fit_detectors(lessons, taught, taught_as, settings),
        thresholds=thresholds_for(lessons, scores, settings.false_alarms_per_year),
        precedents=tuple(_precedents(lessons, centres, assigned)),
    )
    return model, scores


def fit_detectors(
    lessons: Lessons,
    shapes: Floats,
    labels: np.ndarray,
    settings: Settings,
    most: int = _TAUGHT_WINDOWS,
) -> dict[str, Detector]:
    """Each mode against the others and healthy running, by the direction of the departure."""
    healthy = lessons.shapes(lessons.departures.averaged[:, lessons.healthy])
    shapes, labels = np.vstack([shapes, healthy]), np.append(labels, [NORMAL] * len(healthy))
    rows = sample_keeping_rare(np.arange(len(labels)), labels, most, settings.seed)
    states, members, sizes = np.unique(labels[rows], return_inverse=True, return_counts=True)
    features = directions_of(shapes[rows]).astype(np.float32)
    trainer = Trainer(features, settings.classifier, settings.seed)
    weights = (len(rows) / len(states) / sizes)[members]
    return {
        mode: trainer.fit(labels[rows] == mode, weights)
        for mode in states.tolist()
        if mode not in (NORMAL, UNKNOWN)
    }


def _of_no_mode(lessons: Lessons, centres: Floats, decided: Sequence[int]) -> Floats:
    """The shapes of unlogged faults. One in a mode's pattern may be a failure left off the log."""
    shapes = lessons.shapes(lessons.departures.averaged[:, lessons.unlogged])
    features = features_of_shapes(shapes)
    return shapes[features.any(axis=1) & ~np.isin(nearest_patterns(features, centres), decided)]


def _look_alikes(lessons: Lessons, labels: np.ndarray, modes: Sequence[str]) -> dict[str, str]:
    """`labels` begin with those of the cases' windows."""
    labels, found = labels[: len(lessons.followed_by)], []
    for other in lessons.modes:
        shown = labels[(lessons.followed_by == other) & (labels != NORMAL)]
        # A mode that shows nothing beforehand still has a few stray windows.
        least = PARAMETERS.fewest_windows * sum(case.mode == other for case in lessons.cases)
        for mode in set(modes) - {other}:
            if (count := np.sum(shown == mode)) >= max(least, _ALIKE_SHARE * len(shown)):
                found.append((count, mode, other))
    return {mode: other for _, mode, other in sorted(found)}


def _precedents(
    lessons: Lessons, centres: Floats, assigned: Mapping[int, str]
) -> Iterator[Precedent]:
    for case in lessons.cases:
        shapes = lessons.shapes(case.departures)
        shown = np.isin(nearest_patterns(features_of_shapes(shapes), centres), list(assigned))
        if shown.any():
            direction = directions_of(shapes[shown].sum(axis=0))
            course = course_of(shapes @ direction, case.seconds_left)
            yield Precedent(
                pump=case.pump,
                mode=case.mode,
                start=case.start,
                direction=direction,
                seconds_left=course,
            )
