"""Predicting each tag from the operating conditions, by a robust quadratic regression."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pumpdiag.analysis.robust import held, quantiles, spread_of
from pumpdiag.analysis.symptoms import signs_of
from pumpdiag.domain.arrays import Array
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.records.tags import Tag
from pumpdiag.domain.value import Value

SURROUNDINGS = ("ambient_temperature", "fluid_temperature", "level")
_AFFINITY = {"flow": 1, "speed": 1, "discharge_pressure": 2, "current": 2, "power": 3}
"""The power of the speed by which each goes. On a drive, the voltage goes by the first."""
_MOST_CONDITIONS = 8
_BLOCKS = 24
_RIDGE = 1e-3
_STRAIGHTNESS = 100
"""In windows: the weight of the belief that a response to the surroundings does not curve."""
_LEAST_SCALE = 0.02
"""Of a condition's level, so that the noise of a steady one explains nothing."""
_REACH = 5.0
"""The spreads beyond a condition's range for which the response is carried on."""
_MISSING_SPREADS = 4.0
"""A condition with no reading could be anywhere in its range, which is about this wide."""
_MOST_BY_PROXY = 1.5
"""A fault can move a flow's proxy, so only this many spreads beyond its range excuse anything."""
_KNOT_HEIGHT, _NARROWEST_KNOT = 0.5, 0.1
"""In spreads. Low knots are shrunk the more, so a speed that was seldom run stays on the curve."""
_TUKEY = 4.685


class Response(Value):
    """How the tags respond to the operating conditions. Arrays follow the windows' tags."""

    floors: Array
    """Above zero where the tag is judged by its logarithm: the least value that is taken."""
    suction: Array
    """Tags x tags: what is subtracted from a discharge pressure to give the head."""
    conditions: Array
    """The places of the tags that the others are predicted from, load first."""
    surroundings: Array
    """Per condition: whether it is a temperature or a level, and no part of the load."""
    knows_flow: bool
    proxies: tuple[int, ...]
    """The places of the load or the head, where they are conditions for want of flow or speed."""
    affinities: tuple[int, ...]
    """The powers of the speed by which the first two conditions go, if they are flow and speed."""
    speed_knots: int
    ranges: Array
    """Per condition: its centre, spread, lowest and highest value."""
    coefficients: Array
    """Terms x tags."""
    effects: Array
    """Conditions x tags: how far one spread of the condition moves the tag."""

    @property
    def speed_proxy(self) -> int | None:
        at = int(self.conditions[1]) if self.affinities else None
        return at if at in self.proxies else None


class Prediction(NamedTuple):
    values: Floats
    """Each tag's transformed value, less its level."""
    extrapolated: Floats
    """The part of those that comes of going beyond the conditions that were seen."""
    outside: Floats
    """In spreads: how far each condition is out of its range."""


def response_to(
    readings: Floats, tags: Sequence[Tag], within_block: float, speed_knots: int, chosen: list[int]
) -> Response:
    """`within_block` is how far to ignore the differences between months, which repairs cause."""
    conditions = chosen[:_MOST_CONDITIONS]
    quantities = [tags[at].quantity for at in conditions]
    proxies = [at for at in conditions if tags[at].role != "condition"]
    affinities = tuple(_AFFINITY.get(kind or "", 0) for kind in quantities[:2])
    suction = _suction_matrix(tags)
    net = _with_product(readings, readings, -suction)
    low, middle = quantiles(net, [0.01, 0.5])
    by_ratio = np.array([_grows_by_factors(tag) for tag in tags]) & (low > 0)
    response = Response(
        floors=np.where(by_ratio, 0.01 * middle, 0),
        suction=suction,
        conditions=np.array(conditions, np.intp),
        surroundings=np.array([kind in SURROUNDINGS for kind in quantities], bool),
        knows_flow="flow" in quantities,
        proxies=tuple(proxies),
        affinities=affinities if sum(map(bool, affinities)) == 2 and low[conditions[1]] > 0 else (),
        speed_knots=speed_knots,
        ranges=np.empty((4, 0)),
        coefficients=np.empty(0),
        effects=np.empty(0),
    )
    values = _condition_values(response, readings)
    lowest, centre, highest = quantiles(values, [0.002, 0.5, 0.998])
    scale = np.fmax(spread_of(values), _LEAST_SCALE * np.abs(centre))
    response = response.replace(ranges=np.array([centre, scale, lowest, highest]))
    terms, _, outside = _terms(response, readings)
    coefficients = np.zeros((terms.shape[1], len(tags)))
    predicted = [at for at, tag in enumerate(tags) if tag.role != "condition"]
    if conditions and predicted:
        targets = transformed(response, readings)
        targets[outside.max(axis=1) >= _MISSING_SPREADS] = np.nan
        ridge = np.full(terms.shape[1], _RIDGE)
        ridge[len(conditions) + np.flatnonzero(response.surroundings)] += _STRAIGHTNESS / len(
            readings
        )
        coefficients[:, predicted] = _regress(terms, targets[:, predicted], within_block, ridge)
        if proxies:  # They are still symptoms, and must not be predicted from themselves.
            without = np.where(np.isin(np.arange(len(tags)), proxies), np.nan, readings)
            terms = _terms(response, without)[0]
            coefficients[:, proxies] = _regress(terms, targets[:, proxies], within_block, ridge)
    return response.replace(
        coefficients=coefficients, effects=np.abs(coefficients[: len(conditions)])
    )


def predict(response: Response, readings: Floats) -> Prediction:
    terms, beyond, outside = _terms(response, readings)
    coefficients = response.coefficients
    return Prediction(terms @ coefficients, beyond @ coefficients[: beyond.shape[1]], outside)


def transformed(response: Response, readings: Floats) -> Floats:
    values = _with_product(readings, readings, -response.suction)
    logged = response.floors > 0
    values[:, logged] = np.log(np.maximum(values[:, logged], response.floors[logged]))
    return values


def in_own_units(response: Response, values: Floats, readings: Floats) -> Floats:
    """Undoes `transformed`."""
    values, logged = values.copy(), response.floors > 0
    values[:, logged] = np.exp(values[:, logged])
    return _with_product(values, readings, response.suction)


def _grows_by_factors(tag: Tag) -> bool:
    signs = signs_of(tag).values()
    return tag.role == "symptom" and bool(signs) and not any(sign.amount for sign in signs)


def _suction_matrix(tags: Sequence[Tag]) -> Floats:
    matrix = np.zeros((len(tags), len(tags)))
    inlet = next((at for at, tag in enumerate(tags) if tag.quantity == "suction_pressure"), None)
    for at, tag in enumerate(tags):
        if inlet is not None and tag.quantity == "discharge_pressure":
            if tags[inlet].to_standard and tag.to_standard:
                matrix[inlet, at] = tags[inlet].to_standard[0] / tag.to_standard[0]  # type: ignore[index]
            elif tags[inlet].unit == tag.unit:
                matrix[inlet, at] = 1
    return matrix


def _with_product(values: Floats, readings: Floats, matrix: Floats) -> Floats:
    """`values + readings @ matrix`, where a missing reading spoils only the columns that use it."""
    total = values.astype(float, order="C")
    for source, target in zip(*np.nonzero(matrix), strict=True):
        total[:, target] += readings[:, source] * matrix[source, target]
    return total


def _condition_values(response: Response, readings: Floats) -> Floats:
    """By the affinity laws, the first two become the place on the pump's curve, and the speed."""
    places = response.conditions
    values = _with_product(readings[:, places], readings, -response.suction[:, places])
    if response.affinities:
        first, second = response.affinities
        values[:, 1] = np.where(values[:, 1] > 0, values[:, 1], np.nan) ** (1 / second)
        values[:, 0] /= values[:, 1] ** first
    return values


def _terms(response: Response, readings: Floats) -> tuple[Floats, Floats, Floats]:
    """The terms; the part of the first ones that lies beyond the range seen; and how far beyond.

    There the response goes on in a straight line. A lost condition is held.
    """
    centre, scale, *limits = response.ranges
    low, high = (limits - centre) / scale
    z = (_condition_values(response, readings) - centre) / scale
    outside, reach = np.maximum(np.maximum(low - z, z - high), 0), np.full(len(centre), _REACH)
    if response.knows_flow or response.proxies:
        reach[0] = 1  # A pump's curves bend too much to be carried on to no flow.
        outside[:, 0] = np.minimum(outside[:, 0], np.inf if response.knows_flow else _MOST_BY_PROXY)
    z = np.nan_to_num(np.clip(held(z), low - reach, high + reach))
    inside = np.nan_to_num(np.clip(z, low, high))
    terms = [z, inside * (2 * z - inside)]
    beyond = np.hstack([z - inside, 2 * inside * (z - inside)])
    if response.affinities:
        flow, speed = inside[:, :1], inside[:, 1:2]
        # A resonance raises vibration in a narrow band of speeds: a linear spline follows it.
        knots = np.linspace(low[1], high[1], response.speed_knots)
        width = max((high[1] - low[1]) / max(response.speed_knots - 1, 1), _NARROWEST_KNOT)
        terms += [flow * speed, _KNOT_HEIGHT * np.maximum(1 - np.abs(speed - knots) / width, 0)]
    return np.hstack(terms), beyond, np.nan_to_num(outside, nan=_MISSING_SPREADS)


def _regress(terms: Floats, targets: Floats, within_block: float, ridge: Floats) -> Floats:
    """Random-effects least squares with Tukey's weights: each month may have a level of its own."""
    blocks = np.arange(len(terms)) * min(_BLOCKS, len(terms) // 20 + 1) // len(terms)
    firsts = np.flatnonzero(np.diff(blocks, prepend=-1))
    coefficients = np.zeros((terms.shape[1], targets.shape[1]))
    for at, target in enumerate(targets.T):
        known = np.isfinite(target)
        both, weights = np.column_stack([terms, np.nan_to_num(target)]), known.astype(float)
        for _ in range(3 * bool(known.sum() > 2 * terms.shape[1])):
            totals = np.add.reduceat(both * weights[:, None], firsts)
            means = totals / np.maximum(np.add.reduceat(weights, firsts), 1e-9)[:, None]
            overall = totals.sum(axis=0) / weights.sum()
            centred = both - (overall + within_block * (means - overall))[blocks]
            gram = centred.T @ (centred * weights[:, None]) / weights.sum()
            coefficients[:, at] = np.linalg.solve(gram[:-1, :-1] + np.diag(ridge), gram[:-1, -1])
            misses = np.abs(centred[:, -1] - centred[:, :-1] @ coefficients[:, at])
            limit = _TUKEY * 1.4826 * np.median(misses[known]) + 1e-12
            weights = known * np.maximum(1 - (misses / limit) ** 2, 0) ** 2
    return coefficients
