import pytest

from pumpdiag.analysis.symptoms import suspect_of
from pumpdiag.domain.records.alarms import Driver
from pumpdiag.domain.records.tags import Tag

TAGS = {
    "vib": ("vibration", "drive end", "mm/s", 2),
    "motor_vib": ("vibration", "motor", "mm/s", 2),
    "bearing": ("bearing_temperature", "drive end", "°C", 55),
    "winding": ("winding_temperature", "motor", "°C", 80),
    "suction": ("suction_pressure", "", "bar", 1),
    "discharge": ("discharge_pressure", "", "bar", 9),
    "pot": ("other_pressure", "seal pot", "bar", 0.2),
    "flow": ("flow", "", "m3/h", 300),
    "amps": ("current", "motor", "A", 90),
}
TABLE = {n: Tag(name=n, quantity=q, position=p, unit=u) for n, (q, p, u, _) in TAGS.items()}


@pytest.mark.parametrize(
    ("readings", "suspect"),
    [
        ({"vib": 4}, "bearing"),
        ({"vib": 7, "motor_vib": 2.4, "bearing": 73}, "bearing"),
        ({"bearing": 75, "vib": 2.4}, "lubrication"),
        ({"vib": 4, "motor_vib": 4.2, "bearing": 59}, "misalignment"),
        ({"suction": 0.4, "vib": 2.8}, "suction"),
        ({"discharge": 8}, "wear"),
        ({"discharge": 8, "amps": 88}, "wear"),
        ({"discharge": 7.5, "amps": 80}, None),
        ({"pot": 0.7}, "seal"),
        ({"winding": 110}, "motor"),
        ({"flow": 3, "discharge": 1, "amps": 30}, "dry_running"),
        ({"flow": 0, "discharge": 11, "amps": 55}, "dead_heading"),
        ({"bearing": 30, "vib": 0.5}, None),
    ],
)
def test_the_tags_that_moved_give_the_suspect(readings, suspect):
    drivers = [
        Driver(tag=tag, actual=actual, expected=TAGS[tag][3], departure=0)
        for tag, actual in readings.items()
    ]
    found, reasons = suspect_of(drivers, TABLE)
    assert (found, bool(reasons)) == (suspect, bool(suspect))


def test_lubrication_gives_way_once_the_vibration_has_risen_too():
    moved = [("bearing", 90), ("vib", 7)]
    drivers = [Driver(tag=t, actual=now, expected=TAGS[t][3], departure=0) for t, now in moved]
    assert suspect_of(drivers, TABLE, so_far="lubrication")[0] == "bearing"
