"""Simulate one pump's historian export and failure log, with the truth known.

The shape follows the PF-IFF case study: 15 tags every 10 minutes, 25 months of
history, three failure modes. The seed draws the pump too (levels, load response,
fault signatures), so a method has to learn each plant from its own history.

Writes history.csv and failures.csv (to learn from), future.csv (to diagnose), and
future_failures.csv and future_stops.csv (the truth to score against):

    python -m tests.benchmarks.plant FOLDER --seed 1
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from scipy.signal import lfilter

START = pd.Timestamp("2021-06-01")
VIBRATION = [f"VT-10{n}" for n in range(1, 7)]
TEMPERATURE = [f"TT-20{n}" for n in range(1, 6)]
AXIAL = ["ZT-301", "ZT-302"]
SPEED = ["ST-401", "ST-402"]
CONDITION = VIBRATION + TEMPERATURE + AXIAL
MODES = ["Bearing damage", "Leakage", "Misalignment"]
# Per mode: how strongly it moves the vibration, temperature and axial groups.
GROUP_RESPONSE = np.array([[0.5, 0.5, 1.0], [0.1, 1.0, 0.1], [1.0, 0.3, 0.3]])
GROUP = np.repeat([0, 1, 2], [6, 5, 2])
TYPICAL_LEVEL = np.array([2.5, 62.0, 0.12])[GROUP]
NOISE = np.array([0.10, 0.7, 0.004])[GROUP]


def wander(rng, shape, samples):
    """Unit-variance noise that stays correlated for about `samples` rows."""
    keep = np.exp(-1 / max(samples, 1e-9))
    return lfilter([np.sqrt(1 - keep**2)], [1, -keep], rng.standard_normal(shape), axis=0)


def lag(signal, samples):
    keep = np.exp(-1 / max(samples, 1e-9))
    return lfilter([1 - keep], [1, -keep], signal - signal[0], axis=0) + signal[0]


def schedule(rng, days):
    """Failures as (mode, day it starts to show, day it fails, day it is back)."""
    events, day, deck = [], 0.0, []
    while (day := day + rng.uniform(40, 85)) < days - 6:
        deck = deck or list(rng.permutation(len(MODES)))
        repair = rng.uniform(0.4, 4)
        events.append((deck.pop(), day - rng.uniform(6, 22), day, day + repair))
        day += repair
    return events


def draw_signatures(rng):
    """How far each mode moves each tag. Some vibration is shared by all modes."""
    signatures = GROUP_RESPONSE[:, GROUP] * rng.uniform(0.1, 1, (len(MODES), len(GROUP)))
    return signatures + 0.25 * (GROUP == 0) * rng.uniform(0.3, 1, len(GROUP))


def add_instrument_trouble(rng, values, count, per_day):
    """Dropouts, frozen readings and spikes."""
    for _ in range(count):
        tag, first = rng.integers(len(GROUP)), rng.integers(len(values))
        rows = slice(first, first + int(rng.uniform(0.1, 3) * per_day))
        trouble = rng.integers(3)
        if trouble == 0:
            values[rows, tag] = np.nan
        elif trouble == 1:
            values[rows, tag] = values[first, tag]
        else:
            values[first, tag] *= 8


def simulate(
    seed, days, step="10min", extra_tags=0, *, events=None, stops=None, design=None, start=START
):
    """The readings, the failure log with its truth, and every stop.

    `events`, shaped as `schedule` gives them, replace the drawn failures. `stops` replace the
    planned stops, as (first day, last day). Pumps given one `design` seed are sisters: their
    modes look alike.
    """
    rng, step = np.random.default_rng(seed), pd.Timedelta(step)
    drawn = schedule(rng, days)
    events = drawn if events is None else events
    level = TYPICAL_LEVEL * rng.uniform(0.75, 1.25, len(GROUP))
    load_gain = rng.uniform(2, 6, len(GROUP))
    ambient_gain = np.where(GROUP == 1, rng.uniform(2, 5, len(GROUP)), 0)
    signatures = draw_signatures(rng)
    if design is not None:
        signatures = draw_signatures(np.random.default_rng(design))

    per_day = pd.Timedelta("1D") / step
    day = np.arange(int(days * per_day)) / per_day
    changes = np.cumsum(rng.exponential(5, int(days)))
    load = rng.choice([-1.0, 0.0, 1.0], len(changes) + 1)[np.searchsorted(changes, day)]
    load = load + 0.15 * wander(rng, len(day), per_day / 4)
    ambient = np.sin(2 * np.pi * day / 365) + 0.3 * np.sin(2 * np.pi * day)
    ambient += 0.25 * wander(rng, len(day), 3 * per_day)

    shape = (len(day), len(GROUP))
    signal = load[:, None] * load_gain + ambient[:, None] * ambient_gain
    signal += 0.5 * wander(rng, shape, 2 * per_day)
    noise = wander(rng, shape, per_day / 96)
    running = np.ones(len(day), bool)
    for mode, shows, fails, back in events:
        rows = slice(*np.searchsorted(day, [shows, fails]))
        growth = np.expm1(2.5 * (day[rows] - shows) / (fails - shows)) / np.expm1(2.5)
        effect = growth[:, None] * signatures[mode] * rng.uniform(0.6, 1.4, len(GROUP))
        signal[rows] += effect * rng.uniform(9, 18)
        noise[rows] *= 1 + effect
        running[slice(*np.searchsorted(day, [fails, back]))] = False
        rebuilt = slice(np.searchsorted(day, back), None)
        signal[rebuilt] += 0.25 * rng.standard_normal(len(GROUP))
    planned = [(at, at + rng.uniform(0.2, 2.5)) for at in rng.uniform(0, days, int(days / 45))]
    for stop in planned if stops is None else stops:  # not in the log
        running[slice(*np.searchsorted(day, stop))] = False

    at_rest = np.where(GROUP == 1, 18 + 8 * ambient[:, None], 0.02 * level)
    values = np.where(running[:, None], level + signal * NOISE, at_rest)
    values[:, GROUP == 1] = lag(values[:, GROUP == 1], per_day / 36)
    values += noise * NOISE * np.where(running, 1, 0.1)[:, None]
    speed = running[:, None] * (3570 + rng.standard_normal((len(day), 2)))
    process = 50 + load[:, None] * rng.uniform(-8, 8, extra_tags)
    process = (process + wander(rng, process.shape, per_day / 24)) * running[:, None]
    values = np.hstack([values, speed, process])

    add_instrument_trouble(rng, values, int(days / 20), per_day)

    tags = CONDITION + SPEED + [f"PV-{500 + n}" for n in range(extra_tags)]
    readings = pd.DataFrame(values.round(4), columns=tags)
    readings.insert(0, "Timestamp", pd.date_range(start, periods=len(day), freq=step, unit="s"))

    def at(offset):
        return (start + pd.Timedelta(days=offset)).floor("min")

    log = pd.DataFrame(
        [(MODES[mode], at(fails), at(back), at(shows)) for mode, shows, fails, back in events],
        columns=["Failure mode", "Start", "End", "Degrading since"],
    )
    edges = np.flatnonzero(np.diff(running, prepend=True, append=True)).reshape(-1, 2)
    stopped = pd.DataFrame([(at(a), at(b)) for a, b in edges / per_day], columns=["Start", "End"])
    return readings, log, stopped


def write_readings(readings, path):
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pa.Table.from_pandas(readings, preserve_index=False), path, options)


def write_plant(out, seed=1, history_days=760, future_days=730, step="10min", extra_tags=0):
    days = history_days + future_days
    readings, log, stops = simulate(seed, days, step, extra_tags)
    split = START + pd.Timedelta(days=history_days)
    past, known = readings["Timestamp"] < split, log["Start"] < split
    out.mkdir(parents=True, exist_ok=True)
    write_readings(readings[past], out / "history.csv")
    write_readings(readings[~past], out / "future.csv")
    log[known].drop(columns="Degrading since").to_csv(out / "failures.csv", index=False)
    log[~known].to_csv(out / "future_failures.csv", index=False)
    stops[stops["End"] > split].to_csv(out / "future_stops.csv", index=False)
    return out


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--history-days", type=int, default=760)
    parser.add_argument("--future-days", type=int, default=730)
    parser.add_argument("--step", default="10min")
    parser.add_argument("--extra-tags", type=int, default=0, help="process tags beyond the 15")
    write_plant(**vars(parser.parse_args()))


if __name__ == "__main__":
    main()
