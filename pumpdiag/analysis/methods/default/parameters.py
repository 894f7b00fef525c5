"""The numbers that shape the default method's results. Lengths count judged windows.

docs/default-method.md gives what each is worth, from `tests.benchmarks.ablation`.
"""

from dataclasses import dataclass


@dataclass
class Parameters:
    # The reference
    within_block: float = 0.8
    """How far the regression ignores differences between months, which wear and repairs cause."""
    reference_share: float = 1 / 3
    """The first part of healthy running, a year at most, that fixes the healthy levels."""
    extrapolation: float = 0.75
    """The residual that is forgiven for each spread that a condition lies outside its range."""
    surroundings: float = 0.3
    """The share of that for vibration, head or load, when the condition is only a surrounding."""
    speed_knots: int = 9
    """The knots of the response to speed, which follow a resonance that a quadratic cannot."""
    steady_spread: float = 0.025
    """A flow whose spread is under this share of its level is held steady."""
    odd: float = 3.0
    """History that departs this many times as far as its calm part may be an unlogged fault."""
    mended: float = 1.5
    """So may history that departs this many times as far as is ordinary, until a stop mends it."""

    # Departures
    trailing_weeks: int = 8
    """The trailing baseline comes from so many weeks, ending a week ago."""
    scales: tuple[int, ...] = (1, 9)
    """The lengths of the moving medians."""
    fewest_windows: int = 3
    """The shortest such median for anything but a logged mode, and the wait before clearing."""
    look_ahead: float = 1.0
    """How many of the longest medians ahead a symptom's trend is counted."""
    shrinkage: float = 0.03
    """Added to the correlations' diagonal, so that no near-exact relation is trusted too far."""
    noise_floor: float = 0.2
    """Of a symptom's least change: the instrument drift that a mode must stand out from."""
    unsteadiness_floor: float = 0.02
    """The same for the unsteadiness of a tag that no flow or weather explains, as a share of it."""
    condition_floor: float = 1.0
    """The same for a condition, in its spreads."""
    wander: float = 4.0
    """A tag with fewer independent windows than this in its history is expected to drift on."""

    # Alarm levels
    least_change: float = 1.0
    """Scales the least changes of the symptom table."""
    without_flow: float = 6.0
    """Scales those of pressure and load further, where no flow tag explains them."""
    by_proxy: float = 1.3
    """Scales those, and vibration's, where load or head is the proxy for a flow or speed tag."""
    tail: float = 0.25
    """The share of weeks whose highest scores are extrapolated to a threshold."""
    histories: float = 10.0
    """That extrapolation reaches so many times the length of healthy running, and no further."""
    least_symptom: float = 5.0
    least_mode: float = 4.0
    """No threshold of these two kinds is lower, in healthy spreads."""
    novelty_margin: float = 2.0
    """A departure like no mode must pass its threshold by up to this factor."""
    novel_weeks: float = 1.0
    """It counts only against the week that ended so long ago; after that it is a drift."""
    gross: float = 2.5
    """A symptom of this many least changes alarms at once."""
    gross_range: float = 1.0
    """So does a tag of unknown role that leaves its healthy range by so many times its width."""
    clearing: float = 0.8
    """An alarm stands until its score falls under this."""
    watch: float = 0.65
    """The score from which a symptom, or a drift, is watched."""
    watches_per_year: float = 6.0
    """A new or growing change in tags of unknown role is watched if healthy ones are this rare."""
    drift: float = 4.0
    """The spreads from the reference at which a tag of unknown role is watched."""

    # Naming
    standing_out: float = 0.95
    """The quantile of healthy departures beyond which a window shows a pattern."""
    enrichment: float = 5.0
    """How many times commoner before a mode than in healthy running a pattern must be."""
    likeness: float = 0.6
    """The cosine to one of a mode's patterns, noise aside, that a departure of that mode has."""
    resemblance: tuple[float, float] = (0.7, 0.86)
    """The same for an alarm to take the mode's name: with a sure classifier, and an unsure one."""
    one_tag: float = 0.95
    """A mode must explain at least this share of what the oddest tag explains alone."""
    renaming: int = 4
    """The windows for which a new name must hold before it takes over."""


PARAMETERS = Parameters()
