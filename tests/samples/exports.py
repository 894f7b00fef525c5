"""The samples' raw exports. Every value is simulated."""

import gzip

import numpy as np
import pandas as pd

from tests.benchmarks import station
from tests.benchmarks.plant import simulate

START = pd.Timestamp("2024-01-01")
BEARING, LEAKAGE, MISALIGNMENT = range(3)
# The samples are for showing: in this design, the three modes stand out and differ clearly.
DESIGN = 210
UNITS = {"VT": "mm/s", "TT": "°C", "ZT": "mm", "ST": "rpm", "PV": "%"}
DECIMALS = {"VT": 2, "TT": 1, "ZT": 3, "ST": 0, "PV": 1}

STATION_SEED, STATION_DAYS = 9, 392
# Per pump, its faults as (kind, day it starts to show, day it fails, day it is back).
STATION = {
    "P-101A": [("seal", 96, 118.3, 120.1), ("bearing", 248, 283.6, 286.2)],
    "P-101B": [("misalignment", 130, 166.4, 167.5), ("sudden", 305.2, 305.2, 306.4)],
    "P-201A": [("bearing", 72, 106.7, 109.5), ("seal", 240, 262.9, 264.6)],
    "P-201B": [("suction", 160, 187.2, 188.1), ("bearing", 366, 397.5, 400)],
    "P-301": [
        ("bearing", 120, 152.5, 155.1),
        ("motor", 226, 250.8, 253),
        ("seal", 388, 399.5, 402),
    ],
    "P-401": [("seal", 190, 212.1, 213.6)],
}
STATION_DECIMALS = {"mm/s": 2, "barg": 2, "rpm": 0, "m3": 0}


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
    """A station's year in one export, then four weeks, and then one more."""
    readings, _, tables = station.simulate(
        STATION_SEED, STATION_DAYS + 7, pd.Timedelta("2h"), STATION
    )
    tags, log = tables["tags_truth"][["Tag", "Description", "Unit"]], tables["faults"]
    names = {tag: tag.removesuffix(".PV") for tag in tags["Tag"]}
    decimals = dict(
        zip(tags["Tag"], tags["Unit"].map(STATION_DECIMALS).fillna(1).astype(int), strict=True)
    )
    readings = readings.round(decimals).rename(columns=names)
    readings["Timestamp"] += (later := START - station.START)
    for path, days in {
        "history.csv.gz": (0, STATION_DAYS - 28),
        "this-month/this month.csv": (STATION_DAYS - 28, STATION_DAYS),
        "next-week/next week.csv": (STATION_DAYS, STATION_DAYS + 7),
    }.items():
        _write(_days(readings, *days), folder / path)
    log = log[["Pump", "Failure mode"]].join(log[["Start", "End"]] + later).sort_values("Start")
    _write(log[log["Start"] < day(STATION_DAYS)], folder / "failure log.csv")
    _write(tags.replace({"Tag": names}), folder / "tag list.csv")
    criticality = (
        tables["pumps"]["Service"].map({"Feed": "high", "Transfer": "low"}).fillna("medium")
    )
    _write(tables["pumps"].assign(Criticality=criticality), folder / "data sheets.csv")
    _write(tables["curves"], folder / "pump curves.csv")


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
        index=False, date_format="%Y-%m-%d %H:%M", float_format="%.10g", lineterminator="\n"
    ).encode("utf-8-sig")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)
