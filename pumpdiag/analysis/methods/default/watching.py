"""Departures to alarms: when each is raised, what it is called, and when it clears."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from pumpdiag.analysis.methods.default.alarm_rule import AlarmRule
from pumpdiag.analysis.methods.default.evidence import CLEARING_SCORE, scores_of, sustained
from pumpdiag.analysis.methods.default.naming import beliefs_in, spells
from pumpdiag.analysis.spans import Mask, runs_of
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.model import Detector
from pumpdiag.domain.records.history import UNKNOWN


@dataclass(frozen=True)
class Watched:
    """Judged windows, in order."""

    departures: Floats
    evidence: Floats
    recovered: Mask
    restarts: Mask
    word: Mapping[str | None, Mask]

    def scores(self, usual: Floats, bars: Floats) -> Floats:
        return scores_of(self.evidence, usual, bars) * ~self.word[None]


@dataclass(frozen=True)
class Spell:
    """An alarm: raised at the end of window `first`, and over at the end of window `after`."""

    first: int
    after: int
    mode: str
    beliefs: Floats
    """Its windows x (modes, then Unknown)."""


def standing(watched: Watched, scores: Floats) -> Iterator[tuple[int, int]]:
    """The window that raises each alarm, and the one that clears it.

    Two windows above 1 raise it. Two well below clear it, or one after a stop.
    """
    just_recovered = watched.recovered | np.append(False, watched.recovered[:-1])
    quiet = (scores < CLEARING_SCORE) | (just_recovered & (scores < 1))
    clears = quiet & (watched.restarts | np.append(True, quiet[:-1]))
    raises = np.flatnonzero(sustained(scores) > 1)
    runs = runs_of(~clears)
    firsts = np.append(raises, len(scores))[raises.searchsorted(runs[:, 0])]
    return ((int(f), int(a)) for f, a in zip(firsts, runs[:, 1], strict=True) if f < a)


def watch(
    rule: AlarmRule, detectors: Mapping[str, Detector], watched: Watched, scores: Floats
) -> Iterator[Spell]:
    names = (*rule.modes, UNKNOWN)
    for first, after in standing(watched, scores):
        rows = slice(first, after)
        word = {mode: mask[rows] for mode, mask in watched.word.items()}
        beliefs = beliefs_in(rule, detectors, watched.departures[rows], scores[rows], word)
        # Windows that show little, such as those before it clears, have no say in its name.
        changes = list(spells(beliefs, scores[rows] >= 1))
        for (start, name), (end, _) in zip(
            changes, [*changes[1:], (after - first, 0)], strict=True
        ):
            yield Spell(first + start, first + end, names[name], beliefs[start:end])
