"""Learning healthy running from a history that may hold faults which nobody logged."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np

from pumpdiag.analysis.methods.default.departures import (
    Departures,
    depart,
    judged,
    log_unsteadiness,
)
from pumpdiag.analysis.methods.default.model import Reference
from pumpdiag.analysis.methods.default.parameters import PARAMETERS
from pumpdiag.analysis.methods.default.residuals import residuals
from pumpdiag.analysis.methods.default.whitening import whitening_of
from pumpdiag.analysis.preparation.baseline import healthy_rows
from pumpdiag.analysis.preparation.conditions import fit_response
from pumpdiag.analysis.preparation.failure_stops import matched_in
from pumpdiag.analysis.preparation.response import Response, predict, transformed
from pumpdiag.analysis.preparation.run_ups import touching
from pumpdiag.analysis.preparation.windows import middles_of
from pumpdiag.analysis.robust import held, median, quantiles, spread_of
from pumpdiag.analysis.spans import Mask, moment, runs_of
from pumpdiag.analysis.symptoms import COLLAPSED_FLOW, signs_of
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.prepared import Prepared, Windows
from pumpdiag.domain.records.history import History, Interval
from pumpdiag.domain.records.tags import Tag

FEWEST_HEALTHY = 6
_YEAR = timedelta(days=365)
_BLOCKS = 24
_CALM_SHARE = 0.7
_MOST_LEFT_OUT = 0.4


def learn_reference(
    prepared: Prepared, history: History, until: datetime
) -> tuple[Reference, Mask] | None:
    """From the windows that ended by `until`; and which were healthy. None if too few were."""
    windows, step = prepared.windows, prepared.sampling.step
    healthy, run_up = healthy_by_log(prepared, history, until), prepared.baseline.run_up
    if healthy.sum() < FEWEST_HEALTHY:
        return None
    reference, misses = _anchored(prepared, history, healthy)
    departures = depart(reference, windows, until - step, step, history)
    suspect = np.zeros(len(healthy), bool)
    rows = departures.rows
    suspect[rows] = _possible_faults(reference, departures, healthy[rows])
    mended = _mended_at(reference, departures, healthy[rows])
    suspect |= touching(windows, ((time - run_up, time) for time in mended))
    kept = healthy & (~suspect | vouched_for(windows, history))
    if FEWEST_HEALTHY <= kept.sum() < healthy.sum():
        healthy = kept
        reference, misses = _anchored(prepared, history, healthy)
    reference = _with_spreads(reference, misses)
    # The hours before a stop, or before the data ends, may hold the start of a sudden failure.
    settled = healthy.copy()
    settled[rows[np.append(departures.after_stop[1:], True)]] = False
    return reference.replace(gross=_gross_limits(reference, windows, settled)), healthy


def healthy_by_log(prepared: Prepared, history: History, until: datetime) -> Mask:
    """The judged windows, ended by `until`, against which the history has nothing."""
    windows = prepared.windows
    usable = judged(windows) & (windows.ends <= np.datetime64(until))
    # With no stop and no end on record, the pump may have run on with the fault.
    run_up, matches = prepared.baseline.run_up, matched_in(prepared, history)
    unended = (m.failure.start for m in matches if not (m.main_stop or m.failure.end))
    usable &= ~touching(windows, ((start, start + run_up / 2) for start in unended))
    return healthy_rows(middles_of(windows), usable, history, run_up)


def vouched_for(windows: Windows, history: History) -> Mask:
    """The windows that the engineer calls healthy, with those that led up to a false alarm."""
    before = PARAMETERS.scales[-1] * windows.length
    false = ((v.start - before, v.end) for v in history.verdicts if v.verdict == "false")
    return touching(windows, [*false, *((each.start, each.end) for each in history.references)])


def tags_of(prepared: Prepared) -> list[Tag]:
    return [prepared.tag_table.get(name) or Tag(name=name) for name in prepared.windows.tags]


def least_spreads(reference: Reference) -> Floats:
    """Per side and tag, the least change that matters, in spreads."""
    return reference.least / reference.spreads


def watch_levels(reference: Reference) -> Floats:
    """Per side and tag, in spreads: the lasting residual that counts as a change."""
    levels = np.maximum(PARAMETERS.watch * least_spreads(reference), 3)
    return np.where(
        reference.unknown,
        PARAMETERS.drift * np.hypot(1, reference.noise_floors[: levels.shape[1]]),
        levels,
    )


def by_side(residuals: Floats, limits: Floats) -> Floats:
    """Each residual as a share of the limit on its side."""
    shares = np.abs(residuals) / np.where(residuals > 0, *limits)
    return shares if np.isfinite(shares).all() else np.nan_to_num(shares)


def _anchored(prepared: Prepared, history: History, healthy: Mask) -> tuple[Reference, Floats]:
    """With the spreads of the first months; and the healthy windows' residuals from its levels."""
    windows, tags = prepared.windows, tags_of(prepared)
    readings, rows = windows.statistic("mean").astype(float), np.flatnonzero(healthy)
    response = fit_response(readings[rows], tags, PARAMETERS.within_block, PARAMETERS.speed_knots)
    misses = transformed(response, readings) - predict(response, readings).values
    least = PARAMETERS.least_change * _least_changes(response, tags, readings[rows])
    early = rows[: max(int(PARAMETERS.reference_share * len(rows)), FEWEST_HEALTHY)]
    early = early[: _YEAR // windows.length + 1]
    # A tag that joined later is measured from its own first readings.
    firsts = np.take_along_axis(misses[rows], np.isnan(misses[rows]).argsort(0, "stable"), 0)
    firsts, unsteadiness = firsts[: len(early)], log_unsteadiness(windows)[rows]
    period = Interval(start=moment(windows.starts[early[0]]), end=moment(windows.ends[early[-1]]))
    chosen = sorted(history.references, key=lambda each: each.start)
    reference = Reference(
        response=response,
        periods=(period, *chosen),
        levels=median(firsts)[None],
        spreads=np.ones(len(tags)),
        least=least,
        gross=np.full(least.shape, np.inf),
        unknown=np.array([tag.role != "condition" for tag in tags]) & np.isinf(least).all(axis=0),
        noise_floors=np.empty(0),
        precision=np.empty(0),
        unsteadiness=np.array([median(unsteadiness), spread_of(unsteadiness)]),
        routine_pause=_routine_pause(windows),
    )
    reference = _with_spreads(reference, firsts)
    # A symptom may have stepped at a repair within those months, and that is no spread.
    typical = 1.4826 * median(np.abs(firsts - reference.levels[0]))
    narrow = ~reference.unknown & (typical > 0)
    reference = reference.replace(spreads=np.where(narrow, typical, reference.spreads))
    # Later months that agree with the first ones refine a symptom's level. Others never can.
    alike = np.where(reference.unknown, np.nan, misses[rows])
    for block in np.array_split(alike, min(_BLOCKS, len(rows))):
        shift = (median(block) - reference.levels[0]) / reference.spreads
        block[:, by_side(shift, watch_levels(reference)) > 1] = np.nan
    own = [median(misses[touching(windows, [(p.start, p.end)]) & judged(windows)]) for p in chosen]
    reference = reference.replace(
        levels=held(np.array([reference.levels[0], median(alike), *own]))[1:]
    )
    return reference, misses[rows] - reference.levels_at(windows.starts[rows])


def _with_spreads(reference: Reference, misses: Floats) -> Reference:
    response, spreads = reference.response, np.nan_to_num(spread_of(misses), nan=1)
    levels = (PARAMETERS.wander / _independent_windows(misses)) ** 2
    levels = np.minimum(levels, PARAMETERS.wander / 2)
    unsteadiness = np.full(len(spreads), PARAMETERS.unsteadiness_floor)
    # Once flow or weather is accounted for, a small residual is drift, or a duty not yet seen.
    is_allowed_for = response.knows_flow or bool(response.proxies) or response.surroundings.any()
    explained = is_allowed_for & response.effects.any(axis=0) & ~reference.unknown
    matters = PARAMETERS.noise_floor * reference.least.min(axis=0) / spreads
    levels[explained] = np.maximum(levels, matters)[explained]
    # A condition is bound to change during some run-up, and is seldom the cause.
    varied = ~reference.unknown & ~response.effects.any(axis=0) & is_allowed_for
    levels[varied] = np.maximum(levels[varied], PARAMETERS.condition_floor)
    unsteadiness[explained | varied] = PARAMETERS.noise_floor
    floors = np.append(levels, np.nan_to_num(unsteadiness / reference.unsteadiness[1], nan=1))
    whitening = whitening_of(np.nan_to_num(misses / spreads), levels)
    return reference.replace(spreads=spreads, noise_floors=floors, precision=whitening @ whitening)


def _independent_windows(residuals: Floats) -> Floats:
    """The effective sample size. A tag that drifts all through a history has next to none."""
    steps, spreads = spread_of(np.diff(residuals, axis=0)), spread_of(residuals)
    memory = np.clip(1 - np.nan_to_num(steps / spreads, nan=2) ** 2 / 2, 0, 1)
    return np.maximum(len(residuals) * (1 - memory) / (1 + memory), 1)


def _routine_pause(windows: Windows) -> timedelta:
    pauses = np.diff(windows.starts[judged(windows)]) / np.timedelta64(windows.length)
    return windows.length * float(np.quantile(pauses, 0.9, method="higher"))


def _least_changes(response: Response, tags: Sequence[Tag], readings: Floats) -> Floats:
    """Per side and tag, by the symptom table."""
    least, usual = np.full((2, len(tags)), np.inf), median(readings)
    varied = spread_of(readings) > PARAMETERS.steady_spread * usual
    for at, tag in enumerate(tags):
        is_flow = tag.quantity == "flow" and tag.role == "condition" and usual[at] > 0
        for sign in signs_of(tag).values() if tag.role == "symptom" or is_flow else ():
            ratio = np.log1p(sign.share) if sign.rises else -np.log1p(-sign.share)
            change = ratio if response.floors[at] else sign.least_change(tag, usual[at]) or np.inf
            if response.proxies and at not in response.proxies:
                change *= PARAMETERS.by_proxy if sign.with_flow or response.floors[at] else 1
            elif sign.with_flow and (response.proxies or not response.knows_flow):
                change *= PARAMETERS.without_flow
            least[int(not sign.rises), at] = change
        if is_flow and varied[at]:
            least[1, at] = (1 - COLLAPSED_FLOW) * usual[at]
    # A drive may be slowed at any time, so the proxy of its speed counts only if it collapses.
    if response.speed_proxy is not None:
        least[1, response.speed_proxy] = -np.log(COLLAPSED_FLOW)
    return least


def _possible_faults(reference: Reference, departures: Departures, healthy: Mask) -> Mask:
    """Departures that ended in a stop, or still stand.

    One that passed by itself while the pump ran on is what healthy running is like.
    """
    by_tag = by_side(departures.lasting[0], watch_levels(reference))
    suspect = _not_self_cleared((by_tag * ~reference.unknown).max(axis=1), departures)
    if len(unknown := np.flatnonzero(reference.unknown)):
        # Faults that are fitted hide themselves, so the fit keeps to what is like the first months.
        values = departures.lasting[0][:, unknown]
        calm = early = healthy & (departures.times <= np.datetime64(reference.periods[0].end))
        for _ in range(3):
            whitening = whitening_of(values[calm], reference.noise_floors[unknown])
            sizes = np.linalg.norm(values @ whitening, axis=1)
            calm = healthy & (sizes <= (usual := np.quantile(sizes[early], _CALM_SHARE)))
        scores = sizes / (PARAMETERS.odd * max(usual, 1))
        scores = np.maximum(scores, by_tag[:, unknown].max(axis=1))
        # These may be changes of regime. With too many left out, every later one would alarm.
        oddest = scores > np.quantile(scores[healthy], 1 - _MOST_LEFT_OUT)
        suspect |= _not_self_cleared(scores, departures) & oddest
    return suspect


def _mended_at(reference: Reference, departures: Departures, healthy: Mask) -> list[datetime]:
    """The stops that a faint departure led up to, and took away."""
    slow, length, week = departures.averaged[-1], PARAMETERS.scales[-1], departures.week
    restarts = np.flatnonzero(departures.after_stop)
    restarts = restarts[(restarts > 0) & (restarts + length <= len(slow))]
    # Faults that are fitted hide themselves, so the fit keeps away from every stop.
    clear = healthy.copy()
    for row in restarts:
        clear[max(row - 2 * week, 0) : row] = False
    if clear.sum() < 4 * week:
        return []
    sizes = np.linalg.norm(slow @ whitening_of(slow[clear], reference.noise_floors), axis=1)
    ordinary = np.quantile(sizes[clear], PARAMETERS.standing_out)
    before, after = sizes[restarts - 1], sizes[restarts + length - 1]
    mended = restarts[before > np.maximum(PARAMETERS.mended * ordinary, 2 * after)]
    return [moment(time) for time in departures.times[mended - 1]]


def _not_self_cleared(scores: Floats, departures: Departures) -> Mask:
    """Each such stretch that passes 1, from where it began to stir."""
    stopped, found = np.append(departures.after_stop, True), np.zeros(len(scores), bool)
    for first, after in runs_of(scores > 0.5):
        peak = np.flatnonzero(scores[first:after] > 1)
        if len(peak) and stopped[first + peak[-1] : after + 1].any():
            found[max(first - PARAMETERS.fewest_windows, 0) : after] = True
    return found


def _gross_limits(reference: Reference, windows: Windows, healthy: Mask) -> Floats:
    """In spreads. Never so near that a healthy slice would have alarmed."""
    assert windows.slices is not None
    slices, response = windows.slices[healthy], reference.response
    times = windows.starts[healthy].repeat(slices.shape[1])
    misses = residuals(reference, slices.reshape(-1, slices.shape[2]), times).levels
    seen = np.nan_to_num(quantiles(misses, [1, 0]) * [[1], [-1]], nan=np.inf)
    width = seen.sum(axis=0) + 4 * reference.noise_floors[: seen.shape[1]]
    harmful = PARAMETERS.gross * least_spreads(reference)
    # A flow cannot fall by more than all of it.
    as_read = (response.floors == 0) & ~response.effects.any(axis=0)
    most = np.fmax(0.9 * reference.levels[0] / reference.spreads, least_spreads(reference)[1])
    harmful[1, as_read] = np.minimum(harmful[1], most)[as_read]
    beyond_range = seen + PARAMETERS.gross_range * width
    return np.where(reference.unknown, beyond_range, np.maximum(harmful, 1.25 * seen))
