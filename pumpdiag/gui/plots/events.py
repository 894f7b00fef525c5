"""A pump's failures, outages, marks and alarms as spans, styled alike on every chart."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from pumpdiag.domain.learning.instruments import InstrumentFault
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.history import Failure, MaintenanceJob, Mark
from pumpdiag.domain.results.health import Outage
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.plots.ink import Ink, mode_ink
from pumpdiag.gui.plots.strips import Span
from pumpdiag.gui.plots.time_axis import seconds
from pumpdiag.presentation.alarms import VERDICT_LABELS, alarm_sentence, evidence_clause
from pumpdiag.presentation.colours import state_colour
from pumpdiag.presentation.formats import capitalised, format_roughly, format_time
from pumpdiag.presentation.outages import failure_of

DETECTED = Ink("Detected outage", state_colour("BROKEN"), "hatched")
STOP = Ink("Stop", state_colour("STOPPED"), "pale")
INSTRUMENT_FAULT = Ink("Instrument fault", state_colour("doubtful"), "crossed")
JOB = Ink("Maintenance job", state_colour("RECOVERING"), "pale")
MARK_INKS = {
    "planned_stop": Ink("Planned stop", state_colour("STOPPED")),
    "excluded": Ink("Left out of training", state_colour("STOPPED"), "crossed"),
    "note": Ink("Note", state_colour("No alarm"), "pale"),
}
_ORIGINS = {"detected": "Confirmed", "typed": "Typed"}
_ENDS = {
    "detected": "The log has no end: the readings gave it.",
    "ongoing": "Not yet recovered.",
    "unknown": "Its end is not known.",
}


def _tip(title: str, start: datetime, end: datetime, *remarks: str) -> str:
    when = format_time(start)
    if end > start:
        when = f"From {when}\nto {format_time(end)}\n({format_roughly(end - start)})"
    return "\n".join(filter(None, [title, when, *remarks]))


def failure_span(failure: Failure, modes: Sequence[str], outage: Outage | None = None) -> Span:
    """`outage` gives the times that the record leaves out."""
    filled = outage if failure.end is None or failure.date_only else None
    start = filled.start if filled and failure.date_only else failure.start
    end = max(filled.end if filled else failure.end or start, start)
    title = f"{_ORIGINS.get(failure.source, 'Logged')} failure: {failure.mode}"
    remark = _ENDS.get(filled.end_source, "") if filled else ""
    tip = _tip(title, start, end, remark, failure.note)
    ink = mode_ink(failure.mode, modes)
    return Span(seconds(start), seconds(end), ink, failure.mode, tip, failure, True, True)


def mark_span(mark: Mark) -> Span:
    ink = MARK_INKS[mark.kind]
    tip = _tip(ink.name, mark.start, mark.end, mark.text)
    label, shaded = mark.text or ink.name, mark.kind != "note"
    return Span(seconds(mark.start), seconds(mark.end), ink, label, tip, mark, shaded)


def job_span(job: MaintenanceJob) -> Span:
    end = job.end or job.start
    tip = _tip(JOB.name, job.start, end, job.text, job.order and f"Order {job.order}")
    return Span(seconds(job.start), seconds(end), JOB, job.text, tip, job)


def _unlogged_span(outage: Outage) -> Span:
    failed = outage.kind == "detected"
    ink = DETECTED if failed else STOP
    title = "Detected outage, not confirmed" if failed else "Stop, not counted as a failure"
    remarks = _ENDS["ongoing"] * (outage.end_source == "ongoing"), capitalised(outage.reason)
    tip = _tip(title, outage.start, outage.end, *remarks)
    return Span(
        seconds(outage.start), seconds(outage.end), ink, ink.name, tip, outage, True, failed
    )


def outage_spans(results: PumpResults, modes: Sequence[str]) -> list[Span]:
    """Stops, then detected outages, then the history's failures, which lie on top."""
    history, outages = results.history, results.health.outages if results.health else ()
    planned = [mark for mark in history.marks if mark.kind == "planned_stop"]
    logged = {failure_of(o, history.failures): o for o in outages if o.kind == "logged"}
    return [
        *(_unlogged_span(outage) for outage in outages if outage.kind == "stop"),
        *map(mark_span, planned),
        *(_unlogged_span(outage) for outage in outages if outage.kind == "detected"),
        *(failure_span(failure, modes, logged.get(failure)) for failure in history.failures),
    ]


def alarm_span(
    alarm: Alarm, results: PumpResults, modes: Sequence[str], onset: bool = False
) -> Span:
    verdict = results.history.verdict_on(alarm)
    judgement = VERDICT_LABELS[verdict.verdict] if verdict else ""
    ink = mode_ink(alarm.mode, modes)
    if verdict and verdict.verdict != "confirmed":
        ink = Ink("Dismissed alarm", state_colour("STOPPED"), "hatched")
    elif alarm.hindsight:
        ink, judgement = mode_ink(alarm.mode, modes, "hatched"), judgement or "Hindsight"
        ink = replace(ink, name="Found in hindsight")
    name = "Past a limit" if alarm.limits_only else alarm.mode
    label = f"{name} ({judgement.lower()})" if judgement else name
    tip = "\n".join(filter(None, [f"Alarm: {alarm_sentence(alarm, results)}", judgement]))
    return Span(seconds(alarm.start), seconds(alarm.end), ink, label, tip, alarm, onset=onset)


def watch_span(watch: Alarm, results: PumpResults) -> Span:
    tip = f"Watch: {results.name} changed{evidence_clause(watch, results)}."
    ink = Ink("Watch", state_colour("Watch"), "pale")
    return Span(seconds(watch.start), seconds(watch.end), ink, "Watch", tip, watch)


def fault_span(fault: InstrumentFault) -> Span:
    tip = _tip(f"Instrument fault: {fault.kind}", fault.start, fault.end)
    return Span(seconds(fault.start), seconds(fault.end), INSTRUMENT_FAULT, "", tip, fault, True)
