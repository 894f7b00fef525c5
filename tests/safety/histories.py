"""Simulated histories in which a sick pump can pass for healthy, or a healthy one for sick.

The pump has ten tags, 400 days of history with seven logged failures, and 90 days of new data
that end last midnight. It is sampled hourly, except where a case needs finer readings.
"""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

# Name: level, noise, and response to load in units of noise.
TAGS = {
    "DE vibration (mm/s)": (2.2, 0.1, 3),
    "NDE vibration (mm/s)": (2.0, 0.1, 2.5),
    "Axial vibration (mm/s)": (1.5, 0.06, 2),
    "DE bearing temperature (degC)": (62, 0.7, 3),
    "NDE bearing temperature (degC)": (58, 0.7, 3),
    "Seal temperature (degC)": (45, 0.6, 2),
    "Discharge pressure (bar)": (6, 0.05, -6),
    "Flow (m3/h)": (120, 1.2, 10),
    "Motor current (A)": (80, 0.6, 8),
    "Speed (rpm)": (2970, 1.5, 0),
}
VIB_DE, VIB_NDE, VIB_AXIAL, _, _, SEAL, PRESSURE, FLOW, CURRENT, _ = TAGS
LEVEL, NOISE, LOAD = np.array(list(TAGS.values())).T
BEARING = np.array([1, 0.4, 0.3, 0.8, 0.2, 0, 0, 0, 0.1, 0])
LEAK = np.array([0, 0, 0.1, 0, 0.1, 1, -0.5, -0.2, 0, 0])
BOTH_BEARINGS = np.array([1, 0.8, 0.5, 0, 0, 0, 0, 0, 0, 0])
HISTORY, END = 400, 490
FINELY_SAMPLED = ("trip", "sump", "sump-fault", "finer-sampling")


class Pump:
    def __init__(self, seed, logged=True, per_day=24):
        rng = np.random.default_rng(seed)
        self.day = np.arange(END * per_day) / per_day
        self.first = pd.Timestamp.now().normalize() - pd.Timedelta(days=END)
        self.times = pd.date_range(
            self.first, periods=len(self.day), freq=pd.Timedelta(days=1) / per_day, name="Time"
        )
        self.noise = rng.standard_normal((len(self.day), len(TAGS)))
        keep = np.exp(-1 / (2 * per_day))
        self.shift = 0.5 * lfilter(
            [np.sqrt(1 - keep**2)], [1, -keep], rng.standard_normal(self.noise.shape), axis=0
        )
        self.shift += rng.choice([-1, 0, 1], END)[(self.day // 3).astype(int), None] * LOAD
        self.shift[:, 3:6] += 3 * np.sin(2 * np.pi * self.day / 365)[:, None]
        self.running, self.log = np.ones(len(self.day), bool), []
        for n, day in enumerate(range(50, HISTORY - 40, 50) if logged else []):
            self.ramp((BEARING, LEAK)[n % 2], day - 12, day, 30, power=2)
            self.fail(("Bearing damage", "Seal leak")[n % 2], day)
            self.running &= ~self.during(day + 20, day + 20.7)

    def during(self, first, after=END):
        return (self.day >= first) & (self.day < after)

    def at(self, day):
        return self.first + pd.Timedelta(days=day)

    def ramp(self, signature, first, after, size, power=1):
        """A power of 0 is a step."""
        rows = self.during(first, after)
        self.shift[rows] += (
            size * ((self.day[rows, None] - first) / (after - first)) ** power * signature
        )

    def fail(self, mode, day):
        self.running &= ~self.during(day, day + 1.5)
        self.log.append((mode, self.at(day), self.at(day + 1.5)))

    def readings(self):
        at_rest = (
            np.where(np.arange(len(TAGS)) // 3 == 1, 20, 0.01 * LEVEL) + 0.1 * self.noise * NOISE
        )
        values = np.where(self.running[:, None], LEVEL + (self.shift + self.noise) * NOISE, at_rest)
        return pd.DataFrame(values.round(3), self.times, list(TAGS))


def _afflict(pump, case):
    match case:
        case "slow-wear":
            pump.ramp(BEARING, 310, END, 16)
        case "creep":
            pump.ramp(BOTH_BEARINGS, 60, END, 70)
        case "bad-repair":
            pump.fail("Seal leak", 120)
            pump.ramp(BOTH_BEARINGS, 121, END, 35, power=0)
        case "always-rough":
            pump.ramp(BOTH_BEARINGS, 0, END, 90, power=0)
        case "sudden":
            pump.ramp(BEARING, END - 4 / 24, END, 60, power=0)
        case "trip":
            pump.ramp(BEARING, END - 1 - 2 / 24, END - 1, 60)
            pump.running &= ~pump.during(END - 1)
        case "step":
            pump.ramp(BEARING, 470, END, 12, power=0)
        case "wrong-file" | "future-file" | "late-file":
            pump.ramp(BEARING, 481, END, 30)
        case "unit-change":
            pump.ramp(-np.eye(len(TAGS))[6], 470, END, 35)
        case "new-duty":
            pump.ramp(LOAD, 430, END, -1.6, power=0)
        case "twice-logged":
            pump.log = [
                (mode, start + pd.Timedelta(hours=h), None)
                for mode, start, _ in pump.log
                for h in (0, 2)
            ]


def build(case, seed):
    """The pump, and its files by name."""
    logged = case not in ("creep", "bad-repair", "always-rough")
    pump = Pump(seed, logged, per_day=72 if case in FINELY_SAMPLED else 24)
    _afflict(pump, case)
    if case in ("sump", "sump-fault"):
        pump.running &= pump.times.minute < 20
        pump.ramp(BEARING, 478, END, 30 * (case == "sump-fault"))
    table, lately, new = pump.readings(), pump.during(486), pump.during(HISTORY)
    match case:
        case "no-flow":
            table.loc[lately, FLOW] = 0
        case "pegged":
            table.loc[lately, VIB_AXIAL] = 25
        case "dry":
            table.loc[lately, [FLOW, PRESSURE, CURRENT]] *= [0.02, 0.02, 0.35]
            table.loc[lately, SEAL] += 40
        case "unit-change":
            table.loc[pump.during(200), PRESSURE] *= 100
    files = {"history": table[~new], "new": table[new]}
    match case:
        case "finer-sampling":
            files["history"] = files["history"].resample("h").mean()
        case "wrong-file":
            files["extra"] = Pump(seed + 1).readings()[new]
        case "future-file":
            files["extra"] = table[pump.during(440, 447)].shift(365, freq="D")
        case "late-file":
            files |= {"new": table[pump.during(480)], "extra": table[pump.during(HISTORY, 480)]}
    return pump, files


def write(case, folder, seed=1, anonymous=False):
    pump, files = build(case, seed)
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in files.items():
        names = [f"AI{410 + n}" for n in range(len(TAGS))] if anonymous else list(TAGS)
        table.set_axis(names, axis=1).to_parquet(folder / f"{name}.parquet")
    if pump.log:
        pd.DataFrame(pump.log, columns=["Failure mode", "Start", "End"]).to_csv(
            folder / "failures.csv", index=False
        )
