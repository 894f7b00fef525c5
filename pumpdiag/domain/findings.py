"""What a step noticed, worded once for the window, the terminal and the workbook."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from pumpdiag.domain.value import Value


class Finding(Value):
    code: str
    """A stable name for the kind of finding, such as `export_cut_short`."""
    text: str
    level: Literal["note", "warning"] = "note"
    """A warning weakens the diagnosis or needs the engineer to act."""
    tag: str | None = None
    start: datetime | None = None
    end: datetime | None = None
    setting: str = ""
    """This and the fields below say what would put it right, as on `InputError`."""
    choices: tuple[str, ...] = ()
    command: str = ""
    alternatives: tuple[tuple[str, str], ...] = ()

    def has_begun_by(self, time: datetime) -> bool:
        return self.start is None or self.start <= time


def warnings_first(findings: Iterable[Finding]) -> list[Finding]:
    """With each text only once."""
    distinct = {finding.text: finding for finding in findings}.values()
    return sorted(distinct, key=lambda finding: finding.level != "warning")
