"""What to do this week, and in which order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal, get_args

from pumpdiag.domain.records.alarm_record import AlarmRecord
from pumpdiag.presentation.alarm_tables import status_label
from pumpdiag.presentation.assessment.pump_assessment import Assessment
from pumpdiag.presentation.fleet.overview import Fleet, states_sentence
from pumpdiag.presentation.formats import capitalised, counted, format_date, listed
from pumpdiag.presentation.reliability import ranking_sentence, record_sentence
from pumpdiag.presentation.table import Column, Columns, Table

When = Literal["Now", "This week", "To plan"]
ORDER = (
    "Now: high severity, or an alarm that is overdue or on a critical pump with no spare ready. "
    "Within each group, a pump past its trip limit comes first, then the more critical pump and "
    "the one whose spare is out, then the earlier date."
)
PAPERWORK = OPEN_RECORD, UNLOGGED = "Open record", "Unlogged outage"
_CRITICALITY = {"high": 2, "medium": 1, None: 1, "low": 0}
_SPARE_READY, _NO_SPARE, _SPARE_OUT = 0, 1, 2
_PAST_TRIP_LIMIT = 10
"""These add up to a fault's priority. A passed trip limit outweighs all the others together."""


@dataclass(frozen=True)
class WorkItem:
    when: When
    pumps: tuple[str, ...]
    """Several where one job serves them all, such as importing a new export."""
    state: str
    finding: str
    action: str
    criticality: str = ""
    spare: str = ""
    owner: str = ""
    status: str = ""
    work_order: str = ""
    due: date | None = None
    """As the alarm's record has it, or else the early end of the time to failure."""
    overdue: bool = False
    priority: int = 0
    """Orders the items of one `when`. A fault that is present outranks all other work."""

    @property
    def due_text(self) -> str:
        day = format_date(self.due) if self.due else ""
        return f"{day}, overdue" if self.overdue else day

    @property
    def status_text(self) -> str:
        return " ".join(filter(None, [self.status, self.work_order]))


def work_list(fleet: Fleet) -> list[WorkItem]:
    items = [item for found in fleet.by_urgency for item in _items_of(fleet, found)]
    return sorted(_merged_across_pumps(items), key=_order)


def fleet_sentence(fleet: Fleet, items: Sequence[WorkItem]) -> str:
    parts = [states_sentence(fleet)]
    if items and items[0].when != "To plan" and items[0].priority > 0:
        parts.append(f"See to {items[0].pumps[0]} first.")
    if fleet.reliability and fleet.reliability.bad_actors:
        parts.append(ranking_sentence(fleet.reliability))
    return " ".join(parts)


def work_table(items: Sequence[WorkItem]) -> Table:
    due = "As the alarm's record has it, or else when failure could come."
    numbers = iter(range(1, len(items) + 1))
    columns: Columns[WorkItem] = {
        Column("No.", "count"): lambda _: next(numbers),
        Column("When"): lambda item: item.when,
        Column("Pump"): lambda item: listed(item.pumps, 3),
        Column("State", "state"): lambda item: item.state,
        Column("Action"): lambda item: item.action,
        Column("Criticality"): lambda item: capitalised(item.criticality),
        Column("Spare"): lambda item: item.spare,
        Column("Owner"): lambda item: item.owner,
        Column("Due", tip=due): lambda item: item.due_text,
        Column("Status"): lambda item: item.status_text,
        Column("Finding"): lambda item: item.finding,
    }
    return Table.listing("Work list", items, columns, ORDER, "There is nothing to do.")


def _order(item: WorkItem) -> tuple[int, int, date, bool]:
    when = get_args(When).index(item.when)
    return when, -item.priority, item.due or date.max, item.state in PAPERWORK


def _items_of(fleet: Fleet, found: Assessment) -> Iterator[WorkItem]:
    pump = fleet.pumps[found.pump]
    spare, risk = _spare(fleet, found.pump)
    criticality = pump.data_sheet.criticality
    item = WorkItem("To plan", (pump.name,), found.condition, found.sentence, found.action)
    item = replace(item, criticality=criticality or "", spare=spare)
    today = found.as_of.date()
    if found.condition in ("Alarm", "Down", "Watch"):
        deadline = found.deadline.date() if found.deadline else None
        fault = _with_handling(replace(item, due=deadline), found.record, today)
        tripped = found.alarm and any(b.level == "trip" and b.active for b in found.alarm.breaches)
        exposed = criticality == "high" and risk != _SPARE_READY
        when: When = "Now" if found.severity == "High" or exposed or fault.overdue else "This week"
        yield replace(
            fault,
            when="To plan" if found.condition == "Watch" else when,
            priority=1 + _CRITICALITY[criticality] + risk + _PAST_TRIP_LIMIT * bool(tripped),
        )
    elif found.severity != "None" and not pump.log_only:
        soon = found.condition == "Cannot tell" or found.severity == "Medium"
        yield replace(item, when="This week" if soon else "To plan")
    left_open = [r for r in pump.alarm_records if r.is_open and r.start <= found.as_of]
    yield from _unclosed_records(
        item, [record for record in left_open if record != found.record], today
    )
    if found.condition != "Down" and pump.reliability and (count := pump.reliability.unconfirmed):
        finding = f"The readings of {pump.name} show {counted(count, 'outage')} that the log lacks."
        action = (
            "Confirm each outage as a failure or a planned stop, so that the figures are whole."
        )
        yield replace(item, state=UNLOGGED, finding=finding, action=action)
    if fleet.reliability and fleet.is_bad_actor(pump.name):
        ranked = fleet.ranked[pump.name]
        lead = " and ".join(f"'{name}'" for name in (ranked.mode, ranked.cause) if name)
        yield replace(
            item,
            state="Bad actor",
            finding=record_sentence(ranked, fleet.reliability),
            action="Find the root cause of its failures"
            + (f", starting with {lead}." if lead else "."),
        )


def _unclosed_records(
    item: WorkItem, records: Sequence[AlarmRecord], today: date
) -> Iterator[WorkItem]:
    """Alarms that no longer stand, but whose records nobody has closed."""
    item = replace(item, state=OPEN_RECORD)
    untouched = [r for r in records if r.status == "new" and not (r.owner or r.due)]
    for record in (record for record in records if record not in untouched):
        finding = f"The alarm of {format_date(record.start)} on {item.pumps[0]} is not closed."
        action = "Finish the work, and record what was found."
        handled = _with_handling(replace(item, finding=finding, action=action), record, today)
        this_week = record.due is None or (record.due - today).days <= 7
        yield replace(handled, when="This week" if this_week else "To plan")
    if untouched:
        dates = listed(format_date(record.start) for record in reversed(untouched))
        finding = f"Nobody has taken up the past alarms of {item.pumps[0]}, raised on {dates}."
        yield replace(item, finding=finding, action="Record what was found, and close each alarm.")


def _with_handling(item: WorkItem, record: AlarmRecord | None, today: date) -> WorkItem:
    if record is None:
        return item
    return replace(
        item,
        owner=record.owner,
        status=status_label(record),
        work_order=record.work_order,
        due=record.due or item.due,
        overdue=record.is_open and record.due is not None and record.due < today,
    )


def _spare(fleet: Fleet, name: str) -> tuple[str, int]:
    """Its state in words, and what it adds to the priority."""
    pump = fleet.pumps[name]
    partner = pump.partner or pump.data_sheet.standby_partner
    if partner is None:
        return "None known", _NO_SPARE
    state = fleet.condition(partner) if partner in fleet.pumps else ""
    if state in ("Alarm", "Down"):
        return f"{partner} is {'down' if state == 'Down' else 'in alarm'}", _SPARE_OUT
    if state == "Watch":
        return f"{partner} is on watch", _NO_SPARE
    if state in ("Stopped", "No alarm") and fleet.assessments[partner].severity == "Medium":
        return f"{partner} needs a check", _NO_SPARE
    if state in ("Stopped", "No alarm", "Healthy"):
        return f"{partner} has no alarm", _SPARE_READY
    return f"{partner}, state not known", _NO_SPARE


def _merged_across_pumps(items: Sequence[WorkItem]) -> Iterator[WorkItem]:
    """Stale data on twenty pumps is one job, and so are their unread alarms."""
    shared: dict[tuple[str, str], list[WorkItem]] = defaultdict(list)
    for item in items:
        if item.state in ("Cannot tell", *PAPERWORK) and not item.status:
            shared[item.state, item.action].append(item)
        else:
            yield item
    for first, *others in shared.values():
        if others:
            pumps = tuple(item.pumps[0] for item in (first, *others))
            likewise = f"{first.finding} Likewise {listed(pumps[1:], 6)}."
            first = replace(first, pumps=pumps, finding=likewise, criticality="", spare="")
        yield first
