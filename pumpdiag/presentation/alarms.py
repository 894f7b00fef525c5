"""Alarms in words."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from pumpdiag.domain.incidents import incidents
from pumpdiag.domain.records.alarms import Alarm, Breach, Driver
from pumpdiag.domain.records.history import UNKNOWN, UNSPECIFIED
from pumpdiag.domain.records.tags import Tag, TagTable, label_of
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.presentation.colours import PERHAPS
from pumpdiag.presentation.formats import (
    capitalised,
    decimals_for,
    format_date,
    format_number,
    format_percent,
    format_range,
    format_roughly,
    format_time,
    listed,
)

VERDICT_LABELS = {
    "confirmed": "Confirmed",
    "false": "False alarm",
    "instrument": "Instrument fault",
}
STATUS_LABELS = {
    "new": "New",
    "investigating": "Investigating",
    "work_ordered": "Work ordered",
    "closed": "Closed",
}
_SUSPECTS = {
    "bearing": "a bearing fault",
    "lubrication": "poor lubrication",
    "misalignment": "misalignment or unbalance",
    "suction": "suction trouble or cavitation",
    "wear": "internal wear",
    "seal": "a seal fault",
    "motor": "a motor fault",
    "dry_running": "dry running",
    "dead_heading": "running against a closed discharge",
}
DESTRUCTIVE = ("dry_running", "dead_heading")
"""These wreck a pump within hours, so they are said first, whatever mode the model names."""
_LIKELIHOODS = ((0.8, "Likely"), (0.5, "Probable"), (0.0, "Possible"))
CLEAR = 2.0
"""The least departure that counts as clear, in multiples of the scatter in healthy running."""


def signs_of(alarm: Alarm) -> str:
    """What a pump in this alarm shows, as the object of a sentence."""
    if alarm.suspect in DESTRUCTIVE or (alarm.mode in (UNKNOWN, UNSPECIFIED) and alarm.suspect):
        return f"signs of {suspect_label(alarm.suspect)}"
    if alarm.limits_only:
        return "readings past a limit"
    if alarm.mode == UNKNOWN:
        return "a departure from healthy running that matches no known failure mode"
    if alarm.mode == UNSPECIFIED:
        return "the signs that came before its earlier failures"
    if alarm.in_doubt and alarm.runner_up:
        other = "another fault like it" if alarm.runner_up == UNKNOWN else alarm.runner_up
        return f"signs of {_in_sentence(alarm.mode)} or of {_in_sentence(other)}"
    return f"signs of {_in_sentence(alarm.mode)}"


def mode_cell(alarm: Alarm) -> str:
    return PERHAPS * alarm.in_doubt + alarm.mode


def mode_to_act_on(alarm: Alarm) -> str:
    """Whose recommended checks apply. UNKNOWN leaves the choice to the suspect."""
    return UNKNOWN if alarm.suspect in DESTRUCTIVE else alarm.mode


def suspect_label(suspect: str | None) -> str:
    return _SUSPECTS.get(suspect or "", (suspect or "").replace("_", " "))


def suspect_sentence(alarm: Alarm) -> str:
    if not alarm.suspect:
        return ""
    return " ".join([f"{capitalised(suspect_label(alarm.suspect))}.", *alarm.reasons])


def directions(drivers: Sequence[Driver], tags: TagTable) -> str:
    """Such as `VT-101 and VT-102 high, and TT-201 low`."""
    groups: dict[str, list[str]] = {}
    for driver in drivers:
        groups.setdefault(direction(driver), []).append(label_of(tags, driver.tag))
    phrases = [f"{listed(names)} {way}" for way, names in groups.items()]
    return listed(phrases) if len(phrases) == len(drivers) else ", and ".join(phrases)


def describe_breach(breach: Breach, results: PumpResults) -> str:
    """Such as `VT-101 at 11.2 mm/s, in zone D and past its trip limit of 10.6`."""
    reading = format_number(breach.reading, results.units.get(breach.tag, ""))
    zone = f"in zone {breach.zone} and " if breach.zone else ""
    limit = f"{'under' if breach.low else 'past'} its {breach.level} limit of {breach.limit:.4g}"
    return f"{label_of(results.tag_table, breach.tag)} at {reading}, {zone}{limit}"


def evidence_clause(alarm: Alarm, results: PumpResults) -> str:
    """Such as `, with VT-101 high`: the most serious limit that was passed, then the other tags."""
    breaches = alarm.breaches[:1]
    others = [d for d in main_drivers(alarm) if all(d.tag != each.tag for each in breaches)]
    parts = [_breach_in(alarm, breach, results) for breach in breaches]
    parts += [directions(others, results.tag_table)] if others else []
    return f", with {', and '.join(parts)}" if parts else ""


def limit_sentence(alarm: Alarm) -> str:
    return f"The limit is {alarm.breaches[0].basis}." if alarm.breaches else ""


def direction(driver: Driver) -> str:
    if driver.aspect == "unsteadiness" and driver.departure <= 0:
        return "unusually steady"
    way = "high" if driver.departure > 0 else "low"
    way = "unsteady" if driver.aspect == "unsteadiness" else way
    return way if is_clear(driver) else f"slightly {way}"


def is_clear(driver: Driver) -> bool:
    return abs(driver.departure) >= CLEAR


def main_drivers(alarm: Alarm) -> list[Driver]:
    """Up to three to name in a finding. A slight departure is named only if none is clear."""
    return (list(filter(is_clear, alarm.drivers)) or list(alarm.drivers))[:3]


def describe_driver(driver: Driver, tags: TagTable) -> str:
    """Such as `TT-201 high (71.2 °C, expected 64.0)`."""
    places = driver_decimals(driver)
    sign = "±" if driver.aspect == "unsteadiness" else ""
    tag = tags.get(driver.tag) or Tag(name=driver.tag)
    actual = format_number(driver.actual, tag.unit, places)
    expected = format_number(driver.expected, decimals=places)
    return f"{tag.label} {direction(driver)} ({sign}{actual}, expected {sign}{expected})"


def raised_at(alarm: Alarm, results: PumpResults) -> datetime:
    """When its incident began, under whatever name. The record outranks a retrained model."""
    if record := results.record_of(alarm):
        return record.start
    groups = incidents(results.alarms, results.history, results.watches)
    own = (group for group in groups if any(each.start == alarm.start for each in group))
    return next(own, [alarm])[0].start


def raised_clause(alarm: Alarm, results: PumpResults) -> str:
    raised = raised_at(alarm, results)
    since = (
        f" (in its present form since {format_time(alarm.start)})" if raised < alarm.start else ""
    )
    return f"Raised on {format_time(raised)}{since}"


def alarm_sentence(alarm: Alarm, results: PumpResults) -> str:
    pump, signs, start = results.name, signs_of(alarm), format_time(alarm.start)
    if alarm.active:
        sentence = f"Since {start}, {pump} has shown {signs}"
    else:
        sentence = f"From {start} to {format_time(alarm.end)}, {pump} showed {signs}"
    drivers = "; ".join(evidence_of(alarm, results))
    return f"{sentence}: {drivers}." if drivers else f"{sentence}."


def evidence_of(alarm: Alarm, results: PumpResults) -> list[str]:
    """Up to three tags with their readings, those past a limit first."""
    passed = {breach.tag: _breach_in(alarm, breach, results) for breach in alarm.breaches}
    others = (d for d in alarm.drivers if d.tag not in passed)
    return [*passed.values(), *(describe_driver(d, results.tag_table) for d in others)][:3]


def confidence_cell(alarm: Alarm) -> float | str:
    """A share where enough held-out cases stand behind it, and otherwise a word."""
    if alarm.limits_only:
        return "Past a limit"
    word = next(word for least, word in _LIKELIHOODS if alarm.confidence >= least)
    return alarm.confidence if alarm.calibrated else word


def confidence_sentence(alarm: Alarm, tags: TagTable) -> str:
    """The confidence, and what else it could be."""
    others = [_in_sentence(alarm.runner_up)] if alarm.runner_up else []
    if alarm.check_instrument:
        tag = label_of(tags, alarm.drivers[0].tag) if alarm.drivers else "one tag"
        others.append(f"an instrument fault, as {tag} alone departs: check the instrument")
    alternative = f"Alternative: {', or '.join(others)}." if others else ""
    if alarm.limits_only:
        return f"A limit raised it, and no model. {alternative}".strip()
    if isinstance(word := confidence_cell(alarm), str):
        claim = f"It is {word.lower()} that this is"
    else:
        # A classifier's 100 % is a rounding of its own score, and no certainty.
        share = "Over 99 %" if alarm.confidence > 0.99 else format_percent(alarm.confidence)
        claim = f"{share} sure that it is"
    what = "a real fault" if alarm.mode == UNKNOWN else _in_sentence(alarm.mode)
    return f"{claim} {what}. {alternative or 'No other known mode fits.'}"


def nearest_limit(alarm: Alarm) -> Driver | None:
    """The driver that will reach its limit first."""
    trending = (driver for driver in alarm.drivers if driver.time_to_limit)
    return min(trending, key=lambda driver: driver.time_to_limit or timedelta(), default=None)


def time_to_limit_sentence(alarm: Alarm, tags: TagTable) -> str:
    if not ((driver := nearest_limit(alarm)) and driver.time_to_limit):
        return ""
    left, tag = format_roughly(driver.time_to_limit), label_of(tags, driver.tag)
    limit = "next limit" if any(each.tag == driver.tag for each in alarm.breaches) else "limit"
    return f"At its present trend, {tag} reaches its {limit} in about {left}."


def time_to_failure_sentence(alarm: Alarm) -> str:
    if not (left := alarm.time_to_failure):
        return "There are too few similar failures on record to say how long is left."
    span = format_range(left.low, left.high)
    when = f"in {span} from" if left.low else f"within {format_roughly(left.high)} of"
    return (
        f"If the alarm is right, failure is expected {when} {format_date(left.as_of)} (80 % range)."
    )


def outlook(alarm: Alarm, results: PumpResults, at_rest: bool) -> str:
    """All that is said of an alarm beside its finding."""
    worsening = alarm.active and not at_rest
    renamed = not alarm.hindsight and raised_at(alarm, results) != alarm.start
    timed = worsening and (alarm.time_to_failure or not alarm.limits_only)
    sentences = (
        "Found in hindsight: this alarm was never raised." if alarm.hindsight else "",
        f"{raised_clause(alarm, results)}." if renamed else "",
        limit_sentence(alarm),
        f"Suspect: {suspect_sentence(alarm)}" if alarm.suspect else "",
        time_to_failure_sentence(alarm) if timed else "",
        time_to_limit_sentence(alarm, results.tag_table) if worsening else "",
        confidence_sentence(alarm, results.tag_table),
    )
    return " ".join(filter(None, sentences))


def _breach_in(alarm: Alarm, breach: Breach, results: PumpResults) -> str:
    until = f" until {format_date(breach.end)}" if alarm.active and not breach.active else ""
    return describe_breach(breach, results) + until


def _in_sentence(mode: str) -> str:
    words = {UNKNOWN: "a fault of a kind not seen before", UNSPECIFIED: "a fault seen before"}
    # `Bearing damage` reads better in lower case; `BRG`, or the B of `Seal B`, does not.
    lowered = re.sub(r"\b[^\W\d]{2,}\b", lambda word: word[0].lower(), mode)
    return words.get(mode) or (lowered if mode.istitle() or mode[1:].islower() else mode)


def driver_decimals(driver: Driver) -> int:
    """Enough to tell the actual value from the expected one."""
    size = max(abs(driver.actual), abs(driver.expected))
    apart = decimals_for(driver.actual - driver.expected, 1)
    return min(max(decimals_for(size), apart), decimals_for(size, 6))
