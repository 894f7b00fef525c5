"""A simulated pump on a known curve, imported as a user would. Best at 400 m³/h, 60 m and 80 %."""

import numpy as np
import pandas as pd

from pumpdiag import api

SHEET = {
    "Rated speed (rpm)": 1480,
    "Voltage (V)": 400,
    "Power factor": 0.85,
    "Motor efficiency (%)": 94,
    "Density (kg/m3)": 998,
}
SUCTION, DISCHARGE = "Suction pressure (barg)", "Discharge pressure (barg)"
FLOW, POWER, SPEED = "Flow (m3/h)", "Motor power (kW)", "Speed (rpm)"


def head_at(share):
    return 60 * (1.25 - 0.25 * share**2)


def efficiency_at(share):
    return 80 * (2 * share - share**2)


def steps(days, *changes):
    """A value for each hour, along straight lines between (day, value) pairs."""
    return np.interp(np.arange(24 * days) / 24, *zip(*changes, strict=True))


def export(days=60, share=1.0, loss=0.0, speed=1.0, swing=0.03, seed=0):
    """Hourly, with a stop of two hours each night. `share` is of the best flow."""
    random, hour = np.random.default_rng(seed), np.arange(24 * days)
    share = share + swing * np.sin(hour / 7)
    running = hour % 24 >= 2
    flow, head = 400 * share * speed, head_at(share) * speed**2 * (1 - loss)
    power = 998 * 9.81 * flow * head / 3.6e6 / (efficiency_at(share) / 100 * (1 - loss)) / 0.94
    columns = {
        SUCTION: 0.5 + 0 * hour,
        DISCHARGE: 0.5 + running * head * 998 * 9.81 / 1e5,
        FLOW: running * flow,
        POWER: running * power,
        SPEED: running * 1480 * speed,
    }
    noisy = {tag: v * random.normal(1, 0.002, len(hour)) for tag, v in columns.items()}
    return pd.DataFrame({"Time": pd.date_range("2024-01-01", periods=len(hour), freq="h"), **noisy})


def curve(**more):
    shares = np.arange(0.2, 1.5, 0.2)
    points = {FLOW: 400 * shares, "Head (m)": head_at(shares)}
    points |= {"Efficiency (%)": efficiency_at(shares), SPEED: 1480}
    return pd.DataFrame(points | more).round(2)


def project_of(folder, readings, sheet=SHEET, points=None, failures=None):
    """With the maker's curve, unless `points` is False."""
    folder.mkdir(exist_ok=True)
    tables = [
        ("sensors", readings),
        ("datasheets", pd.DataFrame([sheet]) if sheet else False),
        ("datasheets", curve() if points is None else points),
        ("failures", False if failures is None else failures),
    ]
    files = []
    for number, (kind, table) in enumerate(tables):
        if table is not False:
            named = table.assign(Pump="P-1") if kind == "datasheets" else table
            named.to_csv(folder / f"{number}.csv", index=False)
            files.append(api.FileToAdd(folder / f"{number}.csv", kind, "P-1"))
    api.add_files(folder / "project", files)
    return folder / "project"
