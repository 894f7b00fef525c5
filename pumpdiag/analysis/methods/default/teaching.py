"""From reviewed patterns to an alarm rule and a classifier."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from pumpdiag.analysis.methods.default.alarm_rule import AlarmRule, Overrides, Precedent, Precedents
from pumpdiag.analysis.methods.default.cases import Case, Lessons, stirring
from pumpdiag.analysis.methods.default.evidence import (
    bars_for,
    directions_of,
    evidence_in,
    place_in_patterns,
)
from pumpdiag.analysis.methods.default.naming import classifier_inputs
from pumpdiag.analysis.methods.default.time_to_failure import course_of
from pumpdiag.analysis.patterns.classifiers import Trainer
from pumpdiag.analysis.patterns.subsamples import sample_keeping_rare, sample_rows
from pumpdiag.analysis.spans import Mask
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.model import Detector
from pumpdiag.domain.records.history import NORMAL, UNKNOWN
from pumpdiag.domain.records.settings import Settings

_TAUGHT_WINDOWS = 600
_OWN_WEIGHT = 3.0
"""A pump's own failure says this many times as much about it as a sister's."""
_LEVEL_WEIGHT = 0.7
"""Levels drift after repairs in ways that history understates; unsteadiness does not."""
_SCATTER = 0.58
"""Failures of one mode differ by up to about this share of their size."""
_MOST_CALIBRATED = 20_000

Word = Mapping[str | None, Mask]
"""Per mode, the windows that the engineer gave to it; under None, those silenced."""


@dataclass(frozen=True)
class Example:
    """The windows of one case that show one mode; with no case, those that the engineer named."""

    mode: str
    values: Floats
    case: Case | None

    @property
    def borrowed(self) -> bool:
        return self.case is not None and self.case.rows is None

    @property
    def direction(self) -> Floats:
        # The square root lets clear windows count for more, but not the last few for everything.
        sizes = np.linalg.norm(self.values, axis=1, keepdims=True)
        return directions_of(np.sum(self.values / np.sqrt(np.maximum(sizes, 1e-6)), axis=0))


def overrides_from(
    lessons: Lessons, centres: Floats, decided: Mapping[int, str | None]
) -> Overrides:
    """`decided` are vetoes and reassignments. A pattern of dismissed alarms is silenced too."""
    if not decided and not lessons.dismissed.any():
        return Overrides()
    borrowed = [case.values for case in lessons.cases if case.rows is None]
    patterns, distances = place_in_patterns(np.vstack([lessons.values, *borrowed]), centres)
    own = patterns[: len(lessons.values)]
    dismissed = np.bincount(own[lessons.dismissed], minlength=len(centres) + 1)
    mostly = np.flatnonzero(2 * dismissed > np.bincount(patterns, minlength=len(centres) + 1))
    modes = {**dict.fromkeys(mostly.tolist()), **decided}
    reach = {p: 1.25 * float(distances[patterns == p].max(initial=0)) for p in modes}
    return Overrides(modes=modes, reach=reach)


def examples_in(
    lessons: Lessons, centres: Floats, abnormal: Collection[int], words: Sequence[Word]
) -> list[Example]:
    """Windows of abnormal patterns, under the mode that followed unless the engineer named one.

    `words` has one entry for each case, and then one for all of the pump's own windows.
    """
    examples: list[Example] = []
    in_no_case = lessons.usable.copy()
    for case, word in zip(lessons.cases, words, strict=False):
        shows = np.isin(place_in_patterns(case.values, centres)[0], list(abnormal))
        shows &= stirring(case.values, lessons.aspects)
        shows &= ~np.any(list(word.values()), axis=0)
        named = {**word, case.mode: shows | word.get(case.mode, False)}
        examples += _examples(case.values, named, case)
        if case.rows is not None:
            in_no_case[case.rows] = False
    unlogged = {mode: mask & in_no_case for mode, mask in words[-1].items()}
    return examples + list(_examples(lessons.values, unlogged, None))


def _examples(values: Floats, word: Word, case: Case | None) -> Iterator[Example]:
    for mode, mask in word.items():
        if mode and mode != UNKNOWN and np.count_nonzero(mask) >= 2:
            yield Example(mode, values[mask], case)


def fit_rule(
    lessons: Lessons,
    examples: Sequence[Example],
    silenced: Mask,
    overrides: Overrides,
    per_year: float,
) -> tuple[AlarmRule, Floats]:
    """The rule, and the evidence in healthy windows from which its bars were set."""
    modes, aspects = sorted({example.mode for example in examples}), lessons.values.shape[1]
    directions = np.array([_direction_of(mode, examples) for mode in modes], np.float32)
    directions = directions.reshape(len(modes), aspects)
    calm = lessons.healthy & ~silenced
    healthy = lessons.values[calm if calm.any() else lessons.healthy]
    filters = directions * np.repeat(np.array([_LEVEL_WEIGHT, 1], np.float32), aspects // 2)
    scatter = np.sqrt(np.mean((healthy[-_MOST_CALIBRATED:] @ filters.T) ** 2, axis=0))
    filters /= np.maximum(scatter, 0.7 * np.linalg.norm(filters, axis=1))[:, None]
    evidence = evidence_in(healthy, filters)
    rule = AlarmRule(
        modes=tuple(modes),
        directions=directions,
        filters=filters,
        scatters=np.array([_scatter_of(mode, examples) for mode in modes]),
        usual=np.median(evidence, axis=0),
        bars=bars_for(evidence, lessons.aspects, lessons.window, per_year),
        precedents=_precedents(examples, dict(zip(modes, directions, strict=True)), aspects),
        overrides=overrides,
    )
    return rule, evidence


def _direction_of(mode: str, examples: Sequence[Example]) -> Floats:
    """Every case counts alike, however long it lasted."""
    weighted = [
        example.direction * (1 if example.borrowed else _OWN_WEIGHT)
        for example in examples
        if example.mode == mode
    ]
    return directions_of(np.sum(weighted, axis=0))


def _scatter_of(mode: str, examples: Sequence[Example]) -> float:
    """A direction is less sure from few cases, and from sisters alone."""
    borrowed = [example.borrowed for example in examples if example.mode == mode]
    return _SCATTER * float(np.sqrt(1 + 1 / len(borrowed) + all(borrowed)))


def _precedents(
    examples: Sequence[Example], directions: Mapping[str, Floats], aspects: int
) -> Precedents:
    known = [(example, example.case) for example in examples if example.case]
    return Precedents(
        cases=tuple(Precedent(pump=c.pump, mode=e.mode, start=c.start) for e, c in known),
        directions=np.array([e.direction for e, _ in known], np.float32).reshape(-1, aspects),
        seconds_left=np.array(
            [course_of(c.values @ directions[e.mode], c.seconds_left) for e, c in known]
        ),
    )


def fit_detectors(
    taught: Sequence[tuple[str, Floats]],
    healthy: Floats,
    settings: Settings,
    most: int = _TAUGHT_WINDOWS,
) -> dict[str, Detector]:
    """One per mode, against healthy windows and the other modes, on the direction of departure."""
    if not taught:
        return {}
    healthy = healthy[sample_rows(np.arange(len(healthy)), most // 5, settings.seed)]
    labels = np.concatenate([[mode] * len(v) for mode, v in [*taught, (NORMAL, healthy)]])
    rows = sample_keeping_rare(np.arange(len(labels)), labels, most, settings.seed)
    values, labels = np.vstack([*(v for _, v in taught), healthy])[rows], labels[rows]
    # Where two modes look alike the commoner should win, not the one that lasted longer.
    cases = Counter(mode for mode, _ in taught)
    cases[NORMAL] = round(len(taught) / len(cases))
    states, groups, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    weights = (np.array([cases[state] for state in states]) / sizes)[groups]
    weights /= weights.mean()
    trainer = Trainer(classifier_inputs(values), settings.classifier, settings.seed)
    return {mode: trainer.fit(labels == mode, weights) for mode in sorted({m for m, _ in taught})}


def learned_run_ups(examples: Sequence[Example], rule: AlarmRule) -> dict[str, timedelta]:
    """Per mode, the median time for which its signs stood clear of healthy scatter."""
    seconds: dict[str, list[float]] = {}
    for example in examples:
        case = example.case
        if case and case.mode == example.mode and np.isfinite(case.seconds_left).all():
            faint = case.values @ rule.filters[rule.modes.index(case.mode)] < 2
            since = np.flatnonzero(np.append(True, faint & (case.seconds_left > 0)))[-1]
            seconds.setdefault(case.mode, []).append(case.seconds_left[since:].max(initial=0))
    return {mode: timedelta(seconds=round(np.median(s))) for mode, s in sorted(seconds.items())}
