"""Try thresholds, Contexts and ends of an outage against the outages that are known."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np

from pumpdiag.analysis.health.belief import outage_beliefs
from pumpdiag.analysis.health.magnitude import Indicators, is_restarted
from pumpdiag.analysis.spans import Mask, latest, runs_of
from pumpdiag.domain.inputs.readings import Readings
from pumpdiag.domain.learning.running_rule import RunningRule
from pumpdiag.domain.records.settings import Settings
from pumpdiag.domain.results.health import HealthModel

CONTEXTS = range(2, 23)
_LONGEST_CONTEXT = timedelta(days=1)
_ONSET_WORTH = timedelta(hours=3)
"""The time in the wrong state that one outage too many or too few counts for."""
_MOST_ROWS = 100_000
_RESTART_HEIGHTS = (1, 0.5, 0.25, 0.125)
"""Shares of the way from a tag's level at rest to its running threshold."""
_WORTHWHILE = 0.75
"""Ending outages at the restart must leave at most this share of the errors."""


@dataclass(frozen=True)
class Examples:
    """The training samples in and just after a collapse. No choice can change the others."""

    readings: Readings
    indicators: Indicators
    down: Mask

    def errors(self, model: HealthModel) -> int:
        """Samples in the wrong state, and outages run together or cut in pieces."""
        beliefs, onsets = outage_beliefs(model, self.indicators)
        miscount = abs(np.count_nonzero(onsets) - len(runs_of(self.down)))
        worth = max(_ONSET_WORTH // model.step, 1)
        return int(np.count_nonzero((beliefs > 0.5) != self.down) + worth * miscount)

    def best(self, model: HealthModel, key: str, values: Sequence[float]) -> HealthModel:
        """The middle one of the best values, which leaves the widest margin."""
        errors = {value: self.errors(model.replace(**{key: value})) for value in set(values)}
        ties = [value for value in values if errors[value] == min(errors.values())]
        return model.replace(**{key: ties[(len(ties) - 1) // 2]})

    def resting_by(self, rest: RunningRule) -> "Examples":
        at_rest = self.indicators.stopped & ~is_restarted(self.readings, rest)
        return replace(self, indicators=replace(self.indicators, at_rest=at_rest))


def examples_of(
    readings: Readings, rule: RunningRule, indicators: Indicators, down: Mask
) -> Examples:
    rows = np.flatnonzero(~np.isnan(indicators.magnitudes))
    last_collapse = latest(indicators.collapsed[rows])
    near = (last_collapse >= 0) & (np.arange(len(rows)) - last_collapse <= CONTEXTS[-1])
    rows = rows[near][-_MOST_ROWS:]
    values = {tag: readings.values[tag][rows] for tag in rule.thresholds}
    chosen = Readings(readings.times[rows], values, readings.sampling)
    return Examples(chosen, indicators.at(rows), down[rows])


def contexts_for(step: timedelta) -> Sequence[int]:
    """With daily samples, a long Context would join stops that lie weeks apart."""
    return [context for context in CONTEXTS if context * step <= _LONGEST_CONTEXT] or CONTEXTS[:1]


def search(
    model: HealthModel,
    examples: Examples,
    rule: RunningRule,
    thresholds: Sequence[float],
    settings: Settings,
) -> HealthModel:
    """One choice at a time, twice over, as each moves the best value of the other."""

    def refined(model: HealthModel, examples: Examples) -> tuple[int, HealthModel]:
        for turn in range(2):
            before = model
            if settings.onset_threshold is None:
                model = examples.best(model, "onset_threshold", thresholds)
            if turn and model.onset_threshold == before.onset_threshold:
                break  # The Context was chosen for this same threshold.
            if settings.context is None:
                model = examples.best(model, "context", contexts_for(model.step))
        return examples.errors(model), model

    plain_errors, plain = refined(model, examples)
    if plain_errors <= len(runs_of(examples.down)):  # A sample each is the log's rounding.
        return plain
    early_errors, early = min(
        (
            refined(model.replace(rest=rest), examples.resting_by(rest))
            for rest in _rest_rules(examples, rule)
        ),
        key=lambda found: found[0],
    )
    return early if early_errors <= _WORTHWHILE * plain_errors else plain


def _rest_rules(examples: Examples, rule: RunningRule) -> Iterator[RunningRule]:
    """The running rule, then ever stricter ones that a pump just starting up already leaves."""
    tops = {}
    for tag, threshold in rule.thresholds.items():
        values = examples.readings.values[tag][examples.down & examples.indicators.stopped]
        values = values[values <= threshold]
        tops[tag] = float(np.quantile(values, 0.9)) if len(values) else threshold
    for height in _RESTART_HEIGHTS:
        thresholds = {t: top + height * (rule.thresholds[t] - top) for t, top in tops.items()}
        yield rule.replace(thresholds=thresholds, fallback={}, explanation="")
