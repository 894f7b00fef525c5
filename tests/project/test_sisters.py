from datetime import datetime

import pytest

from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.records.imported_files import SensorRecord
from pumpdiag.domain.records.mapping import SensorMapping
from pumpdiag.domain.records.settings import Settings
from pumpdiag.domain.records.tags import Tag
from pumpdiag.project.schema import PumpRecord
from pumpdiag.project.sisters import sisters_among

FULL = [
    ("vibration", "drive end"),
    ("vibration", "motor, drive end"),
    ("bearing_temperature", "drive end"),
    ("discharge_pressure", ""),
    ("flow", ""),
    ("current", ""),
]
UNKNOWN = [(None, "")] * 4


def record(name, measured, prefix=None, group=None):
    tags = [
        Tag(name=f"{prefix or name}{number}", quantity=quantity, position=position)
        for number, (quantity, position) in enumerate(measured)
    ]
    rows, now = {tag.name: tag for tag in tags}, datetime(2024, 1, 1)
    file = SensorRecord(
        name="a.csv",
        sha256="",
        added=now,
        mapping=SensorMapping(),
        period=Interval(start=now, end=now),
        rows=1,
        tags=tuple(rows),
    )
    settings = Settings(sister_group=group)
    return PumpRecord(name=name, sensor_files=(file,), rows=rows, settings=settings)


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (record("A", FULL), record("B", FULL[::-1]), True),
        (record("A", FULL), record("B", FULL[:4]), True),
        (record("A", FULL[1:]), record("B", [*FULL[:5], ("speed", "")]), True),
        (record("A", UNKNOWN, "AI"), record("B", UNKNOWN, "AI"), True),
        (record("A", FULL, group="Feed"), record("B", UNKNOWN, group="feed"), True),
        (record("A", UNKNOWN), record("B", UNKNOWN), False),
        (record("A", FULL), record("B", FULL[4:]), False),
        (record("A", FULL), record("B", [(quantity, "seal pot") for quantity, _ in FULL]), False),
        (record("A", FULL), record("B", FULL, group="Feed"), False),
        (record("A", FULL, group="alone"), record("B", FULL, group="alone"), False),
    ],
)
def test_who_is_whose_sister(one, other, expected):
    assert sisters_among([one, other], one) == [other] * expected
    assert sisters_among([one, other], other) == [one] * expected
