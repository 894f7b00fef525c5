"""What changed between two periods, and whether each repair worked."""

from collections.abc import Iterable, Sequence

from pumpdiag.domain.findings import Finding
from pumpdiag.domain.records.tags import TagTable, label_of
from pumpdiag.domain.results.comparison import Comparison, RepairCheck, TagChange
from pumpdiag.presentation.formats import (
    decimals_for,
    format_date,
    format_number,
    listed,
)
from pumpdiag.presentation.table import Column, Table

REPAIR_VERDICTS = {
    "worse": "Left it worse",
    "not_cured": "Did not cure it",
    "different": "Runs differently",
    "worked": "Worked",
    "as_healthy": "No fault shown",
    "not_known": "Cannot tell",
}
_SIZES = {"large": "Large", "clear": "Clear", "usual": "Usual scatter"}


def changes_table(comparison: Comparison, tags: TagTable) -> Table:
    columns = (
        Column("Tag"),
        Column("Change", "number", tip="This period less what was expected of it."),
        Column("Unit"),
        Column("Size", tip="Large is enough to matter. Clear is over three times the scatter."),
        Column("Reference", "number", tip="The median while running."),
        Column("Expected", "number", tip="The reference, at this period's operating conditions."),
        Column("This period", "number", tip="The median while running."),
    )
    rows = (
        (
            label_of(tags, c.tag),
            *(rounded(c.change, c), _unit(c, tags)),
            _SIZES[c.size] + " (a condition)" * c.is_condition,
            *(c.reference, None if c.is_condition else c.expected, c.actual),
        )
        for c in comparison.changes
    )
    keys, nothing = (c.tag for c in comparison.changes), "No tag has readings in both periods."
    return Table.of("What changed", columns, rows, method_sentence(comparison, tags), keys, nothing)


def changes_sentence(comparison: Comparison, tags: TagTable) -> str:
    moved = [change for change in comparison.changes if change.size != "usual"]
    if not moved:
        return "No tag moved by more than its usual scatter."
    large = [change for change in moved if change.size == "large"]
    clauses = listed(_moved(change, tags) for change in (large or moved)[:3])
    return f"What moved most: {clauses}."


def method_sentence(comparison: Comparison, tags: TagTable) -> str:
    def named(names: Iterable[str]) -> str:
        return listed((tags[name].meaning or name if name in tags else name for name in names), 6)

    if not comparison.conditions:
        return "The tags that did not move stand in for the operating conditions."
    sentence = f"Compared at like {named(comparison.conditions)}."
    if comparison.unlike:
        sentence += f" But {named(comparison.unlike)} was missing or outside all healthy running,"
        sentence += " which may itself explain the changes."
    return sentence


def repairs_table(checks: Sequence[RepairCheck], tags: TagTable) -> Table:
    """Latest first, each with the tag that tells most."""
    columns = (
        Column("Back in service", "time"),
        Column("Repair"),
        Column("Result"),
        Column("Tag"),
        Column("Unit"),
        Column("Healthy", "number", tip="From healthy running before the repair."),
        Column("Before", "number", tip="The last running before the repair."),
        Column("After", "number", tip="The first running after the repair."),
    )
    ordered = list(reversed(checks))
    rows = ((c.end, c.work, REPAIR_VERDICTS[c.verdict], *_figures(c, tags)) for c in ordered)
    note = "Figures are at the operating conditions after the repair."
    nothing = "No failure or maintenance job lies within the readings."
    return Table.of("Did the repair work?", columns, rows, note, ordered, nothing)


def repair_sentence(check: RepairCheck, tags: TagTable) -> str:
    repair = f"repair of {format_date(check.end)} ({check.work})"
    if not check.after:
        return f"There is too little running to judge the {repair}."
    if check.verdict == "as_healthy":
        return f"No tag showed a fault, either before or after the {repair}."
    named = listed(label_of(tags, change.tag) for change in check.after.changes)
    if check.verdict == "worked":
        return f"The {repair} worked: {named} came back to healthy running."
    if check.verdict == "not_known":
        return f"The {repair} left {named} away from earlier running: a new duty, or a fault."
    opening = {
        "worse": f"The {repair} left the pump worse",
        "not_cured": f"The {repair} did not cure the pump",
        "different": f"The pump ran differently after the {repair}",
    }
    levels = (
        f"{label_of(tags, c.tag)} was {_number(c.actual, c, tags)} against a healthy "
        f"{_number(c.expected, c, tags)}"
        for c in check.after.changes
    )
    return f"{opening[check.verdict]}: after it, {listed(levels, 3)}."


def repair_findings(checks: Sequence[RepairCheck], tags: TagTable) -> tuple[Finding, ...]:
    """Of what still shows. Later work that changed nothing is not blamed for it."""
    findings, told = [], set[str]()
    for check in checks:
        left = [change.tag for change in check.after.changes] if check.after else []
        if not check.stands or told.issuperset(left):
            continue
        told.update(left)
        harms = check.verdict != "different"
        findings.append(
            Finding(
                code=f"repair_{check.verdict}",
                level="warning" if harms else "note",
                text=f"{repair_sentence(check, tags)} It still shows: check that work.",
                tag=left[0],
                start=check.end,
            )
        )
    return tuple(findings)


def rounded(number: float, change: TagChange) -> float:
    return round(number, min(_decimals(change) + 1, decimals_for(number, 4)))


def _figures(check: RepairCheck, tags: TagTable) -> tuple[str | float | None, ...]:
    if not (check.after and check.after.changes):
        return "", "", None, None, None
    after = check.after.changes[0]
    before = [c for c in check.before.changes if c.tag == after.tag] if check.before else []
    earlier = after.expected + before[0].change if before else None
    label, unit = label_of(tags, after.tag), _unit(after, tags)
    return label, unit, after.expected, earlier, after.actual


def _moved(change: TagChange, tags: TagTable) -> str:
    way = "rose" if change.change > 0 else "fell"
    return f"{label_of(tags, change.tag)} {way} by {_number(abs(change.change), change, tags)}"


def _number(number: float, change: TagChange, tags: TagTable) -> str:
    return format_number(number, _unit(change, tags), _decimals(change))


def _decimals(change: TagChange) -> int:
    """Enough to show the change, and no more than the scatter deserves."""
    return decimals_for(max(abs(change.change), change.spread), 2)


def _unit(change: TagChange, tags: TagTable) -> str:
    return tags[change.tag].unit if change.tag in tags else ""
