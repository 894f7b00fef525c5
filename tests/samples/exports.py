"""The samples' raw exports. Every value is simulated."""

import gzip

import numpy as np
import pandas as pd

from tests.benchmarks.plant import simulate

START = pd.Timestamp("2024-01-01")
BEARING, LEAKAGE, MISALIGNMENT = range(3)
# The samples are for showing: in this design, the three modes stand out and differ clearly.
DESIGN = 210
UNITS = {"VT": "mm/s", "TT": "°C", "ZT": "mm", "ST": "rpm", "PV": "%"}
DECIMALS = {"VT": 2, "TT": 1, "ZT": 3, "ST": 0, "PV": 1}

FLEET_DAYS = 336
FLEET_TAGS = ["VT-101", "VT-102", "VT-104", "TT-201", "TT-202", "TT-204", "ZT-301", "ST-401"]
STANDBY_PUMP, STANDBY_DAYS = "P-202", (332.4, 340.3)
# Per pump, its faults as (mode, day it starts to show, day it fails, day it is back).
FLEET = {
    "P-201A": [
        (LEAKAGE, 80, 94.3, 96.1),
        (BEARING, 168, 185.6, 188.2),
        (MISALIGNMENT, 256, 271.2, 272.4),
    ],
    "P-201B": [
        (BEARING, 62, 78.7, 81.5),
        (MISALIGNMENT, 140, 153.4, 154.5),
        (LEAKAGE, 222, 239.9, 241.6),
        (BEARING, 319, 341.5, 344),
    ],
    "P-202": [
        (MISALIGNMENT, 85, 100.5, 101.4),
        (LEAKAGE, 165, 179.1, 181.3),
        (BEARING, 245, 263.8, 266.6),
    ],
    "P-203": [
        (BEARING, 72, 90.2, 92.7),
        (MISALIGNMENT, 156, 169.6, 170.6),
        (BEARING, 236, 252.4, 255),
        (LEAKAGE, 333, 346, 348),
    ],
}


def three_failure_modes(folder):
    """25 months with eleven failures, then two months that end four days before a twelfth."""
    events = [
        (LEAKAGE, 44, 58.4, 60.1),
        (BEARING, 108, 126.7, 129.9),
        (MISALIGNMENT, 172, 184.2, 185.1),
        (BEARING, 240, 255.9, 258.6),
        (LEAKAGE, 309, 326.3, 327.8),
        (MISALIGNMENT, 371, 386.6, 387.7),
        (LEAKAGE, 447, 458.1, 460.4),
        (BEARING, 503, 523.5, 526.3),
        (MISALIGNMENT, 574, 587.8, 589.2),
        (BEARING, 641, 657.3, 660.5),
        (LEAKAGE, 703, 718.6, 720.2),
        (BEARING, 805, 824, 827),
    ]
    stops = [(day, day + 1.4) for day in (21.3, 151.3, 281.3, 421.3, 551.3, 681.3, 781.3)]
    readings, log, _ = simulate(
        101, 820, "1h", events=events, stops=stops, design=DESIGN, start=START
    )
    _write_readings(_days(readings, 0, 760), folder / "P-101 history.csv")
    _write_readings(_days(readings, 760, 820), folder / "P-101 newer data.csv")
    _write_log({"P-101": log}, 760, folder / "failure log.csv")


def status_column(folder):
    """Five months, seven failures with little warning, and no log but the status."""
    failures = [
        (13.5, 0.9),
        (29.2, 2.4),
        (52.8, 0.5),
        (71.4, 1.3),
        (94.1, 4.6),
        (118.7, 0.3),
        (139.3, 1.1),
    ]
    events = [
        (number % 2 * 2, day - 3, day, day + down) for number, (day, down) in enumerate(failures)
    ]
    readings, log, _ = simulate(102, 153, "1h", 36, events=events, stops=[], start=START)
    readings["PV-536"] = np.nan
    status = np.full(len(readings), "NORMAL", object)
    for first, after in readings["Timestamp"].to_numpy().searchsorted(log[["Start", "End"]]):
        status[first:after] = "RECOVERING"
        status[first] = "BROKEN"
    _write_readings(readings.assign(machine_status=status), folder / "P-301 history.csv.gz")


def small_fleet(folder):
    logs = {}
    for seed, (pump, events) in enumerate(FLEET.items(), 201):
        stops = [STANDBY_DAYS] if pump == STANDBY_PUMP else []
        readings, logs[pump], _ = simulate(
            seed,
            FLEET_DAYS + 7,
            "1h",
            events=events,
            stops=stops,
            design=DESIGN,
            start=START,
        )
        readings = readings[["Timestamp", *FLEET_TAGS]]
        for path, days in {
            f"{pump} history.csv.gz": (0, FLEET_DAYS - 28),
            f"this-month/{pump} this month.csv": (FLEET_DAYS - 28, FLEET_DAYS),
            f"next-week/{pump} next week.csv": (FLEET_DAYS, FLEET_DAYS + 7),
        }.items():
            _write_readings(_days(readings, *days), folder / path)
    _write_log(logs, FLEET_DAYS, folder / "failure log.csv")


def day(number):
    return (START + pd.Timedelta(days=number)).round("min").to_pydatetime()


def _days(readings, first, after):
    return readings[readings["Timestamp"].between(day(first), day(after), "left")]


def _write_readings(readings, path):
    tags = [column for column in readings if column[:2] in UNITS]
    rounded = readings.round({tag: DECIMALS[tag[:2]] for tag in tags})
    _write(rounded.rename(columns={tag: f"{tag} [{UNITS[tag[:2]]}]" for tag in tags}), path)


def _write_log(logs, days, path):
    log = pd.concat(logs, names=["Pump"]).reset_index(0).sort_values("Start")
    _write(log[log["Start"] < day(days)].drop(columns="Degrading since"), path)


def _write(table, path):
    # With the byte-order mark, Excel shows the degree signs.
    data = table.to_csv(
        index=False, date_format="%Y-%m-%d %H:%M", float_format="%g", lineterminator="\n"
    ).encode("utf-8-sig")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)
