"""A small pump with named tags, sampled hourly up to now, for tests that write their own faults."""

import json
from datetime import timedelta

import numpy as np
import pandas as pd

from pumpdiag import api
from pumpdiag.cli import main

VIB, HEAT, PRESSURE, FLOW, CURRENT = LEVELS = {
    "DE vibration": 2.2,
    "DE bearing temperature": 62,
    "Discharge pressure": 6,
    "Flow": 120,
    "Motor current": 80,
}
UNITS = dict(zip(LEVELS, ("mm/s", "degC", "bar", "m3/h", "A"), strict=True))
NOW = pd.Timestamp.now().floor("6h").to_pydatetime()
"""Where a window starts, so that no result depends on the time of day."""
DAY, HOUR = timedelta(days=1), timedelta(hours=1)


def running(days=60, seed=0, step="1h", end=NOW):
    times = pd.date_range(end - days * DAY, end, freq=step, name="Time")[1:]
    rng = np.random.default_rng(seed)
    load = rng.uniform(-1, 1, days + 1)[(times - times[0]).days, None] * [3, 1, -4, 8, 5]
    noise = rng.standard_normal((len(times), len(LEVELS))) * [3, 1, 1, 1, 1]
    return pd.DataFrame(np.array(list(LEVELS.values())) * (1 + (load + noise) / 100), times, LEVELS)


def saved(table, path, units=UNITS):
    table.rename(columns=lambda tag: f"{tag} ({units[tag]})" if tag in units else tag).round(
        5
    ).to_csv(path)
    return path


def assessed(project, pump=None):
    return api.assess(api.load_pump(project, pump), api.open_project(project))


def printed(capsys, *arguments):
    assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)
