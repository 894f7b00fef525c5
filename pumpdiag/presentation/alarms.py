"""Alarms in words and in tables."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta

from pumpdiag.domain.learning.instruments import InstrumentFault
from pumpdiag.domain.records.alarms import Alarm, Driver
from pumpdiag.domain.records.history import UNKNOWN, UNSPECIFIED
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.presentation.formats import (
    decimals_for,
    format_date,
    format_number,
    format_percent,
    format_range,
    format_roughly,
    format_time,
    listed,
)
from pumpdiag.presentation.table import Column, Table

VERDICT_LABELS = {
    "confirmed": "Confirmed",
    "false": "False alarm",
    "instrument": "Instrument fault",
}
_FAULT_LABELS = {
    "frozen": "Frozen",
    "missing": "Missing",
    "impossible": "Impossible value",
    "spike": "Single spike",
}
_SET_ASIDE = "These readings were set aside, and raise no alarm."
_CLEAR = 2.0
"""The least departure that counts as clear, in multiples of the scatter in healthy running."""


def signs_of(mode: str) -> str:
    """What a pump in this alarm shows, as the object of a sentence."""
    if mode == UNKNOWN:
        return "a departure from healthy running that matches no known failure mode"
    if mode == UNSPECIFIED:
        return "the signs that came before its earlier failures"
    return f"signs of {_in_sentence(mode)}"


def directions(drivers: Sequence[Driver]) -> str:
    """Such as `VT-101 and VT-102 high, and TT-201 low`."""
    groups: dict[str, list[str]] = {}
    for driver in drivers:
        groups.setdefault(direction(driver), []).append(driver.tag)
    phrases = [f"{listed(tags)} {way}" for way, tags in groups.items()]
    return listed(phrases) if len(phrases) == len(drivers) else ", and ".join(phrases)


def direction(driver: Driver) -> str:
    if driver.aspect == "unsteadiness" and driver.departure <= 0:
        return "unusually steady"
    way = "high" if driver.departure > 0 else "low"
    way = "unsteady" if driver.aspect == "unsteadiness" else way
    return way if is_clear(driver) else f"slightly {way}"


def is_clear(driver: Driver) -> bool:
    return abs(driver.departure) >= _CLEAR


def main_drivers(alarm: Alarm) -> list[Driver]:
    """Up to three to name in a finding. A slight departure is named only if none is clear."""
    return (list(filter(is_clear, alarm.drivers)) or list(alarm.drivers))[:3]


def describe_driver(driver: Driver, units: Mapping[str, str]) -> str:
    """Such as `TT-201 high (71.2 °C, expected 64.0)`."""
    places = _decimals(driver)
    sign = "±" if driver.aspect == "unsteadiness" else ""
    actual = format_number(driver.actual, units.get(driver.tag, ""), places)
    expected = format_number(driver.expected, decimals=places)
    return f"{driver.tag} {direction(driver)} ({sign}{actual}, expected {sign}{expected})"


def alarm_sentence(alarm: Alarm, results: PumpResults) -> str:
    pump, signs, start = results.name, signs_of(alarm.mode), format_time(alarm.start)
    if alarm.active:
        sentence = f"Since {start}, {pump} has shown {signs}"
    else:
        sentence = f"From {start} to {format_time(alarm.end)}, {pump} showed {signs}"
    drivers = listed(describe_driver(driver, results.units) for driver in alarm.drivers[:3])
    return f"{sentence}: {drivers}." if drivers else f"{sentence}."


def confidence_sentence(alarm: Alarm) -> str:
    """The confidence, and what else it could be."""
    # A classifier's 100 % is a rounding of its own score, and no certainty.
    share = "Over 99 %" if alarm.confidence > 0.99 else format_percent(alarm.confidence)
    claim = f"sure that it is {_in_sentence(alarm.mode)}"
    others = [_in_sentence(alarm.runner_up)] if alarm.runner_up else []
    if alarm.check_instrument:
        tag = alarm.drivers[0].tag if alarm.drivers else "one tag"
        others.append(f"an instrument fault, as {tag} alone departs: check the instrument")
    return f"{share} {claim}. " + (
        f"Alternative: {', or '.join(others)}." if others else "No other known mode fits."
    )


def time_to_failure_sentence(alarm: Alarm) -> str:
    if not (left := alarm.time_to_failure):
        return "There are too few similar failures on record to say how long is left."
    span = format_range(left.low, left.high)
    when = f"in {span} from" if left.low else f"within {format_roughly(left.high)} of"
    return (
        f"If the alarm is right, failure is expected {when} {format_date(left.as_of)} (80 % range)."
    )


def alarms_table(results: PumpResults, alarms: Iterable[Alarm] | None = None) -> Table:
    """Newest first. Without `alarms`, all of the pump's."""
    every = results.diagnosis.alarms if results.diagnosis else ()
    raised = {alarm.start: alarm for alarm in every}
    shown = sorted(every if alarms is None else alarms, key=lambda alarm: alarm.start, reverse=True)
    columns = (
        Column("Raised", "time", tip="The first moment at which the data showed it."),
        Column("Cleared", "time", tip="Empty while the alarm stands."),
        Column("Mode", "mode"),
        Column("Confidence", "percent", tip="How sure the model is of the mode."),
        Column("Alternative", tip="What else it could be."),
        Column("Evidence", tip="The tags that drive it, against what a healthy pump would show."),
        Column("What followed"),
        Column("Verdict", tip="The engineer's judgement of it."),
        Column("Note"),
    )
    rows = []
    for alarm in shown:
        verdict = results.history.verdict_on(alarm)
        others = ["Check the instrument" if alarm.check_instrument else "", alarm.runner_up]
        rows.append(
            (
                *(alarm.start, None if alarm.active else alarm.end, alarm.mode, alarm.confidence),
                "; ".join(filter(None, others)),
                "; ".join(describe_driver(driver, results.units) for driver in alarm.drivers[:3]),
                _what_followed(alarm, results, raised),
                *((VERDICT_LABELS[verdict.verdict], verdict.note) if verdict else ("", "")),
            )
        )
    note = ""
    if results.learned and any(a.start <= results.learned.prepared.period.end for a in shown):
        note = (
            f"The model learned from the data up to "
            f"{format_date(results.learned.prepared.period.end)}, so alarms before then are "
            "hindsight. Judge it by its track record."
        )
    nothing = "No alarms." if results.diagnosis else "The pump has not been diagnosed."
    return Table.of("Alarms", columns, rows, note, shown, nothing)


def drivers_table(drivers: Sequence[Driver], results: PumpResults) -> Table:
    columns = (
        Column("Tag"),
        Column("Reads"),
        Column("Actual", "number"),
        Column("Expected", "number", tip="What a healthy pump would show at the same duty."),
        Column("Unit"),
        Column("Departure", "number", "× scatter", "In multiples of healthy scatter.", decimals=1),
    )
    alarms = results.diagnosis.alarms if results.diagnosis else ()
    alarming = [driver for alarm in alarms for driver in alarm.drivers]
    rows = (
        (
            " ".join(filter(None, [d.tag, results.descriptions.get(d.tag)])),
            direction(d).capitalize() if is_clear(d) or d in alarming else "As expected",
            *(d.actual, d.expected, results.units.get(d.tag, ""), d.departure),
        )
        for d in drivers
    )
    note = "Scatter is how much the tag strays in healthy running."
    if any(d in alarming and not is_clear(d) for d in drivers):
        note += f" A departure under {_CLEAR:g} is weak evidence by itself."
    if any(driver.aspect == "unsteadiness" for driver in drivers):
        note += " For an unsteady tag, the values are standard deviations."
    return Table.of("Evidence", columns, rows, note, (d.tag for d in drivers))


def similar_table(alarm: Alarm) -> Table:
    columns = (
        Column("Pump"),
        Column("Failure", "time"),
        Column("Mode", "mode"),
        Column("Similarity", "percent"),
    )
    rows = ((s.pump, s.start, s.mode, s.similarity) for s in alarm.similar)
    nothing = "No earlier failure resembles it."
    return Table.of("Most similar earlier failures", columns, rows, "", alarm.similar, nothing)


def instrument_faults_table(faults: Iterable[InstrumentFault]) -> Table:
    shown = sorted(faults, key=lambda fault: fault.start, reverse=True)
    columns = (
        Column("Tag"),
        Column("Fault"),
        Column("From", "time"),
        Column("To", "time"),
        Column("Length", "duration"),
    )
    rows = ((f.tag, _FAULT_LABELS[f.kind], f.start, f.end, f.end - f.start or None) for f in shown)
    return Table.of("Instrument faults", columns, rows, _SET_ASIDE, shown, "None was found.")


def instrument_summary_table(faults: Iterable[InstrumentFault]) -> Table:
    """A row for each tag and kind of fault."""
    groups: dict[tuple[str, str], list[InstrumentFault]] = {}
    for fault in faults:
        groups.setdefault((fault.tag, _FAULT_LABELS[fault.kind]), []).append(fault)
    columns = (
        Column("Tag"),
        Column("Fault"),
        Column("Times", "count"),
        Column("In all", "duration"),
        Column("Last seen", "time"),
    )
    rows = (
        (
            *key,
            len(own),
            sum((fault.end - fault.start for fault in own), timedelta()) or None,
            max(fault.end for fault in own),
        )
        for key, own in sorted(groups.items())
    )
    return Table.of("Instrument faults", columns, rows, _SET_ASIDE)


def _in_sentence(mode: str) -> str:
    words = {UNKNOWN: "a fault of a kind not seen before", UNSPECIFIED: "a fault seen before"}
    # `Bearing damage` reads better in lower case; a code such as `BRG` does not.
    return words.get(mode) or (mode.lower() if mode.istitle() or mode[1:].islower() else mode)


def _decimals(driver: Driver) -> int:
    """Enough to tell the actual value from the expected one."""
    size = max(abs(driver.actual), abs(driver.expected))
    apart = decimals_for(driver.actual - driver.expected, 1)
    return min(max(decimals_for(size), apart), decimals_for(size, 6))


def _what_followed(alarm: Alarm, results: PumpResults, raised: Mapping[datetime, Alarm]) -> str:
    if alarm.active:
        return "Still standing"
    until = alarm.end + 2 * results.diagnosis.windows.length if results.diagnosis else alarm.end
    for failure in results.history.failures:
        if alarm.start <= failure.start <= until:
            return f"{failure.mode} on {format_date(failure.start)}"
        if failure.end and failure.start <= alarm.start < failure.end:
            return f"Raised during the failure of {format_date(failure.start)}"
    if (later := raised.get(alarm.end, alarm)).start != alarm.start:
        return f"Became the {later.mode} alarm"
    outages = results.health.outages if results.health else ()
    following = bisect_left(outages, alarm.start, key=lambda outage: outage.start)
    if following < len(outages) and outages[following].start <= until:
        return f"Stopped on {format_date(outages[following].start)}; no failure logged"
    return "Cleared; no failure logged"
