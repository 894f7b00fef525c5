"""The tag table's row for a calculated tag."""

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.history import name_key
from pumpdiag.domain.records.tags import Tag, TagTable
from pumpdiag.plant.formulas import formulas_of, with_sources


def calculated_row(table: TagTable, pump: str, name: str, formula: str, unit: str) -> Tag:
    """Checked against the pump's other tags. A row that is changed keeps its limits and role."""
    name, unit = " ".join(name.split()), unit.strip()
    if not name or not formula.strip():
        raise InputError("A calculated tag needs a name and a formula.", "Give it both.")
    old = next((tag for tag in table.values() if name_key(tag.name) == name_key(name)), None)
    if old and not old.formula:
        raise InputError(f"{pump} already has a measured tag {old.name}.", "Choose another name.")
    row = (old or Tag(name=name, pumps=(pump,))).replace(formula=formula.strip(), unit=unit)
    sources = formulas_of(table | {row.name: row})[row.name].sources
    if unknown := [source for source in sources if source not in table]:
        raise InputError(f"{pump} has no tag {unknown[0]}.", "Check its spelling.", place=row.name)
    if old:
        return row
    # Its quantity is not guessed: "Discharge less suction" would pass for one of the two.
    set_by_the_plant = all(table[source].role == "condition" for source in sources)
    return row.replace(role="condition" if set_by_the_plant else "symptom")


def check_removal(table: TagTable, pump: str, name: str) -> None:
    if name not in table or not table[name].formula:
        raise InputError(f"{pump} has no calculated tag {name}.", "Check its name.")
    calculated = (other for other, tag in table.items() if tag.formula and other != name)
    if users := [other for other in calculated if name in with_sources([other], table)]:
        raise InputError(f"{users[0]} is calculated from {name}.", f"Remove {users[0]} first.")
