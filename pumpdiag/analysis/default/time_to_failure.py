"""Time to failure, from how long earlier failures lasted once they had departed as far."""

from datetime import datetime, timedelta

import numpy as np

from pumpdiag.domain.alarm_rule import Precedents
from pumpdiag.domain.diagnosis import SimilarFailure, TimeToFailure
from pumpdiag.domain.readings import Floats

FEWEST_FAILURES = 3
_SIZES = np.geomspace(2, 2000, 60)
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
    courses = courses_of(precedents, mode)
    if (count := len(courses)) < FEWEST_FAILURES:
        return None
    # Times left are skewed; their square roots are close to normal.
    roots = np.sqrt([np.interp(size, _SIZES, course) for course in courses])
    margin = _student_90(count - 1) * np.sqrt(1 + 1 / count) * roots.std(ddof=1)
    low, high = np.maximum(roots.mean() + np.array([-margin, margin]), 0) ** 2
    half_window = window.total_seconds() / 2
    return TimeToFailure(
        as_of=as_of,
        low=timedelta(seconds=round(max(low - half_window, 0))),
        high=timedelta(seconds=round(high + half_window)),
    )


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


def _student_90(degrees: int) -> float:
    """Student's t at 90 %, by its series: within 1 % from two degrees of freedom on."""
    return 1.2816 + 0.8466 / degrees + 0.5709 / degrees**2 + 0.2592 / degrees**3
