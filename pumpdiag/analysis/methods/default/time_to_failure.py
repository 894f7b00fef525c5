"""Time to failure, from how long earlier failures lasted once they had departed as far."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np

from pumpdiag.analysis.methods.default.model import Precedent
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.records.alarms import SimilarFailure, TimeToFailure

FEWEST_FAILURES = 3
SIZES = np.geomspace(0.6, 600, 60)
_ENOUGH_TO_RANK = 6
_RANK = 0.87
"""Above four in five, since an alarm sees a departure with more scatter than hindsight does."""
_OUTLASTING = 0.4
"""Of a run-up: how long a pump may still run once it has departed further than any that failed."""
_MOST_SIMILAR = 3
_LEAST_SIMILARITY = 0.5


def course_of(sizes: Floats, seconds_left: Floats) -> Floats:
    """The time left at each of a fixed set of sizes; NaN if the failure gave no notice."""
    before = seconds_left > 0
    if np.count_nonzero(sizes[before] > 2 * SIZES[0]) < 2:
        return np.full(len(SIZES), np.nan)
    # Sorting both irons out the scatter of a departure that grows.
    return np.interp(SIZES, np.sort(sizes[before]), np.sort(seconds_left[before])[::-1], right=0)


def courses_of(precedents: Sequence[Precedent], mode: str) -> list[Floats]:
    courses = (case.seconds_left for case in precedents if case.mode == mode)
    return [course for course in courses if np.isfinite(course).all()]


def time_to_failure(
    precedents: Sequence[Precedent], mode: str, size: float, as_of: datetime, window: timedelta
) -> TimeToFailure | None:
    """The range in which 80 % of further failures would fall, allowing for how few were seen."""
    if (count := len(courses_of(precedents, mode))) < FEWEST_FAILURES:
        return None
    roots, pace = _roots_of_time_left(precedents, mode, size)
    # Three failures say little about scatter, so all modes' are pooled, each at its own pace.
    misses, degrees = [], 0
    for other in sorted({case.mode for case in precedents}):
        if (theirs_count := len(courses_of(precedents, other))) >= 2:
            theirs, their_pace = _roots_of_time_left(precedents, other, size)
            scale = pace / their_pace / np.sqrt(1 - 1 / theirs_count)
            misses.append(np.abs(theirs - theirs.mean()) * scale)
            degrees += theirs_count - 1
    margin = _four_in_five(np.concatenate(misses), degrees) * np.sqrt(1 + 1 / count)
    low, high = np.maximum(roots.mean() + np.array([-margin, margin]), 0) ** 2
    high = np.hypot(high, _OUTLASTING * pace**2)
    return TimeToFailure(
        as_of=as_of,
        low=timedelta(seconds=round(low)),
        high=timedelta(seconds=round(max(high, low + window.total_seconds()))),
    )


def _roots_of_time_left(
    precedents: Sequence[Precedent], mode: str, size: float
) -> tuple[Floats, float]:
    """For each failure at this size, and typically at the first sign.

    Times left are skewed; their square roots are close to normal.
    """
    roots = np.sqrt(courses_of(precedents, mode))
    return np.array([np.interp(size, SIZES, row) for row in roots]), float(roots[:, 0].mean())


def similar_failures(
    precedents: Sequence[Precedent], direction: Floats, before: datetime
) -> tuple[SimilarFailure, ...]:
    found: dict[tuple[str, datetime], SimilarFailure] = {}
    for case in sorted(precedents, key=lambda case: -float(case.direction @ direction)):
        similarity = min(float(case.direction @ direction), 1.0)
        if case.start < before and similarity >= _LEAST_SIMILARITY:
            similar = SimilarFailure(
                pump=case.pump, mode=case.mode, start=case.start, similarity=similarity
            )
            found.setdefault((case.pump, case.start), similar)
    return tuple(found.values())[:_MOST_SIMILAR]


def _four_in_five(misses: Floats, degrees: int) -> float:
    """The miss that a further failure stays within 80 % of the time."""
    if len(misses) >= _ENOUGH_TO_RANK:
        return float(np.quantile(misses, _RANK, method="weibull"))
    # Student's t at 90 %, by its series: within 1 % from two degrees of freedom on.
    student = 1.2816 + 0.8466 / degrees + 0.5709 / degrees**2 + 0.2592 / degrees**3
    return student * float(np.sqrt(np.mean(misses**2)))
