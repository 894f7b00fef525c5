"""Time to failure, from how long earlier failures lasted once they had departed as far."""

from datetime import datetime, timedelta

import numpy as np

from pumpdiag.analysis.methods.default.alarm_rule import Precedents
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.records.alarms import SimilarFailure, TimeToFailure

FEWEST_FAILURES = 3
_SIZES = np.geomspace(2, 2000, 60)
_ENOUGH_TO_RANK = 6
_MOST_SIMILAR = 3
_LEAST_SIMILARITY = 0.5


def course_of(sizes: Floats, seconds_left: Floats) -> Floats:
    """The time left at each of a fixed set of sizes; NaN if the failure gave no notice."""
    before = seconds_left > 0
    if np.count_nonzero(sizes[before] > 2 * _SIZES[0]) < 2:
        return np.full(len(_SIZES), np.nan)
    # Sorting both irons out the scatter of a departure that grows.
    return np.interp(_SIZES, np.sort(sizes[before]), np.sort(seconds_left[before])[::-1], right=0)


def courses_of(precedents: Precedents, mode: str) -> list[Floats]:
    pairs = zip(precedents.cases, precedents.seconds_left, strict=True)
    return [course for case, course in pairs if case.mode == mode and np.isfinite(course).all()]


def time_to_failure(
    precedents: Precedents, mode: str, size: float, as_of: datetime, window: timedelta
) -> TimeToFailure | None:
    """The range in which 80 % of further failures would fall, allowing for how few were seen."""
    if (count := len(courses_of(precedents, mode))) < FEWEST_FAILURES:
        return None
    roots, pace = _roots_of_time_left(precedents, mode, size)
    # Three failures say little about scatter, so all modes' are pooled, each at its own pace.
    misses, degrees = [], 0
    for other in sorted({case.mode for case in precedents.cases}):
        if (theirs_count := len(courses_of(precedents, other))) >= 2:
            theirs, their_pace = _roots_of_time_left(precedents, other, size)
            scale = pace / their_pace / np.sqrt(1 - 1 / theirs_count)
            misses.append(np.abs(theirs - theirs.mean()) * scale)
            degrees += theirs_count - 1
    margin = _four_in_five(np.concatenate(misses), degrees) * np.sqrt(1 + 1 / count)
    low, high = np.maximum(roots.mean() + np.array([-margin, margin]), 0) ** 2
    return TimeToFailure(
        as_of=as_of,
        low=timedelta(seconds=round(low)),
        high=timedelta(seconds=round(max(high, low + window.total_seconds()))),
    )


def _roots_of_time_left(precedents: Precedents, mode: str, size: float) -> tuple[Floats, float]:
    """For each failure at this size, and typically at the first sign.

    Times left are skewed; their square roots are close to normal.
    """
    roots = np.sqrt(courses_of(precedents, mode))
    return np.array([np.interp(size, _SIZES, row) for row in roots]), float(roots[:, 0].mean())


def similar_failures(
    precedents: Precedents, direction: Floats, before: datetime
) -> tuple[SimilarFailure, ...]:
    likeness = precedents.directions @ direction
    found: dict[tuple[str, datetime], SimilarFailure] = {}
    for place in np.argsort(-likeness, kind="stable"):
        case, similarity = precedents.cases[place], min(float(likeness[place]), 1.0)
        if case.start < before and similarity >= _LEAST_SIMILARITY:
            found.setdefault(
                (case.pump, case.start), SimilarFailure(**dict(case), similarity=similarity)
            )
    return tuple(found.values())[:_MOST_SIMILAR]


def _four_in_five(misses: Floats, degrees: int) -> float:
    """The miss that a further failure stays within 80 % of the time."""
    if len(misses) >= _ENOUGH_TO_RANK:
        return float(np.quantile(misses, 0.8, method="weibull"))
    # Student's t at 90 %, by its series: within 1 % from two degrees of freedom on.
    student = 1.2816 + 0.8466 / degrees + 0.5709 / degrees**2 + 0.2592 / degrees**3
    return student * float(np.sqrt(np.mean(misses**2)))
