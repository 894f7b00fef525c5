"""Joins the stretches of each tag that a file holds, and groups tags by their times."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, compress

import numpy as np

from pumpdiag.domain.inputs.readings import Floats, SampleBlock, Times
from pumpdiag.importing.sensors.tally import Tally
from pumpdiag.importing.sensors.units import converted
from pumpdiag.importing.vocabulary import respelled


@dataclass(frozen=True)
class Track:
    """A tag's samples from one column, or one key, of one table."""

    pump: str | None
    tag: str
    times: Times
    values: Floats
    unit: str = ""
    description: str = ""
    others: tuple[str, ...] = ()
    """What the rows say besides the pump and the tag, such as a position."""
    column: int = 0


def name_apart(tracks: Sequence[Track], always_apart: bool, tally: Tally) -> list[Track]:
    """Within one table, gives each measurement a name of its own."""
    named = []
    for same in _by_tag(tracks):
        differ = [len(set(cells)) > 1 for cells in zip(*(t.others for t in same), strict=True)]
        if not ((always_apart and any(differ)) or conflict(same, any(differ), one_table=True)):
            named += same
            continue
        tally.add("repeated_names", same[0].tag, not any(differ))
        for number, each in enumerate(same, start=1):
            suffix = [*compress(each.others, differ)] or [f"({number})"] * (number > 1)
            named.append(replace(each, tag=" ".join([each.tag, *suffix])))
    return named


def conflict(tracks: Sequence[Track], keyed_apart: bool = True, one_table: bool = False) -> bool:
    """Whether tracks of one name measure different things, and are not copies or sequels."""
    for one, other in combinations(tracks[:20], 2):
        half = min(len(one.times), len(other.times)) / 2
        side_by_side = one_table and one.column != other.column
        turns = np.diff(np.isin(np.setxor1d(one.times, other.times), one.times)).sum()
        if (keyed_apart or side_by_side) and turns > max(half, 2):
            return True  # Each has samples of its own between the other's.
        _, here, there = np.intersect1d(one.times, other.times, return_indices=True)
        mine, theirs = one.values[here], other.values[there]
        differ = ~np.isclose(mine, theirs) & ~np.isnan(mine + theirs)
        if differ.sum() > (0 if side_by_side else half):
            return True
    return False


def same_tags(tables: Iterable[Sequence[Track]]) -> list[list[Track]]:
    """The tracks of each tag, spelled as in the first table that has it."""
    tracks: list[Track] = []
    for table in tables:
        names = respelled({each.tag for each in table}, {each.tag for each in tracks})
        tracks += [replace(each, tag=names.get(each.tag, each.tag)) for each in table]
    return _by_tag(tracks)


def joined(same: Sequence[Track], tally: Tally) -> Track:
    """One track, in which a later one's good samples replace an earlier one's at the same time."""
    whole = same[0]
    for later in same[1:]:
        new = converted(later.tag, later.values, later.unit, whole.unit, tally)
        replaced = np.isin(whole.times, later.times[~np.isnan(new)])
        needless = np.isin(later.times, whole.times[~replaced])
        tally.add("overlap", count=replaced.sum() + needless.sum())
        times = np.concatenate([whole.times[~replaced], later.times[~needless]])
        values = np.concatenate([whole.values[~replaced], new[~needless]])
        order = np.argsort(times, kind="stable")
        unit = whole.unit or later.unit
        whole = replace(whole, times=times[order], values=values[order], unit=unit)
    return whole


def blocks_of(tracks: Iterable[Track]) -> tuple[SampleBlock, ...]:
    blocks: list[tuple[Times, dict[str, Floats]]] = []
    for track in tracks:
        for times, values in blocks:
            if times is track.times or np.array_equal(times, track.times):
                values[track.tag] = track.values
                break
        else:
            blocks.append((track.times, {track.tag: track.values}))
    return tuple(SampleBlock(times, values) for times, values in blocks if len(times))


def _by_tag(tracks: Iterable[Track]) -> list[list[Track]]:
    groups = defaultdict(list)
    for track in tracks:
        groups[track.pump, track.tag].append(track)
    return list(groups.values())
