"""The simulated inputs. Each is written once, into a folder named after it and its seed."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from tests.benchmarks import station
from tests.benchmarks.plant import simulate, write_plant, write_readings

DAYS = 760
PUMPS = 50
_UNQUOTED = pyarrow.csv.WriteOptions(quoting_style="none")


@dataclass(frozen=True)
class Inputs:
    """Every plant has history.csv and failures.csv. The first three have a week in future.csv."""

    cache: Path
    seed: int

    def month(self):
        return self._cached("month", _month, self.seed)

    def usual(self):
        return self._cached("usual", write_plant, self.seed, DAYS, 7)

    def large(self):
        return self._cached("large", write_plant, self.seed, DAYS, 7, "1min", 37)

    def crowded(self, days):
        return self._cached(f"crowded-{days}", _crowded, self.seed, days)

    def fleet(self):
        return self._cached("fleet", _fleet, self.seed)

    def site(self, pumps):
        """One export of them all, with tags.csv, pumps.csv and a week in future.csv."""
        return self._cached(f"site-{pumps}", write_site, self.seed, pumps)

    def _cached(self, name, write, *arguments):
        folder = self.cache / f"{name}-seed-{self.seed}"
        if not folder.exists():
            draft = self.cache / "draft"
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            write(draft, *arguments)
            draft.rename(folder)
        return folder


def _write(folder, readings, log, name="history"):
    write_readings(readings, folder / f"{name}.csv")
    log.drop(columns="Degrading since").to_csv(folder / "failures.csv", index=False)


def _month(folder, seed):
    readings, log, _ = simulate(seed, 37, events=[(0, 16, 24, 25)])
    month = len(readings) * 30 // 37
    _write(folder, readings[:month], log)
    write_readings(readings[month:], folder / "future.csv")


def _crowded(folder, seed, days):
    """300 tags, and a failure every 17 days. The simulator's three faults go by ten names."""
    events = [(n % 10 % 3, day - 6, day, day + 1) for n, day in enumerate(range(17, days - 3, 17))]
    readings, log, _ = simulate(seed, days, "2min", 285, events=events)
    _write(folder, readings, log.assign(**{"Failure mode": [f"Mode {n % 10}" for n in log.index]}))


def _fleet(folder, seed):
    """Sisters, each the size of the usual plant, with a file each and one log."""
    logs = []
    for number in range(PUMPS):
        readings, log, _ = simulate(seed * 1000 + number, DAYS, design=seed)
        name = f"P-{101 + number}"
        write_readings(readings.assign(Pump=name), folder / f"{name}.csv")
        logs.append(log.drop(columns="Degrading since").assign(Pump=name))
    pd.concat(logs).to_csv(folder / "failures.csv", index=False)


def write_site(folder, seed, pumps, days=730, step="1h"):
    """Pumps from as many stations as it takes. Each has its own numbers."""
    columns, tables = [], {"tags": [], "pumps": [], "failures": []}
    while (left := pumps - sum(map(len, tables["pumps"]))) > 0:
        area = 10 + len(columns)
        readings, _, truth = station.simulate(seed * 1000 + area, days + 7, pd.Timedelta(step))
        kept, tags = set(truth["pumps"]["Pump"][:left]), truth["tags_truth"]
        tags = tags[[bool(kept & set(owners.split(";"))) for owners in tags["Pumps"]]]
        tags = tags[tags["Point"] != "ambient"] if columns else tags  # A site has one weather.
        readings = readings.set_index("Timestamp")[tags["Tag"]]
        columns.append(readings.rename(columns=lambda tag, area=area: f"{area}{tag[2:]}"))
        own = {name: truth[name][truth[name]["Pump"].isin(kept)] for name in ("pumps", "failures")}
        own["tags"] = tags[["Tag", "Description", "Unit"]].assign(Tag=columns[-1].columns)
        for name, table in own.items():
            tables[name].append(table.replace(r"\bP-(?=\d)", f"P-{area}", regex=True))
    readings, week = (
        pd.concat(columns, axis=1).reset_index(),
        pd.Timedelta("7D") // pd.Timedelta(step),
    )
    write_readings(readings[:-week], folder / "history.csv")
    write_readings(readings[-week:], folder / "future.csv")
    for name, parts in tables.items():
        table = pd.concat(parts)
        if name == "failures":
            table = table[table["End"] < readings["Timestamp"].iloc[-week]]
        table.to_csv(folder / f"{name}.csv", index=False)


def write_tenfold(large, folder, seed):
    """The large plant sampled every 6 s: each row ten times, with noise of its own."""
    folder.mkdir()
    shutil.copy(large / "failures.csv", folder)
    random, offsets = np.random.default_rng(seed), np.arange(0, 60, 6).astype("m8[s]")
    batches = pyarrow.csv.open_csv(large / "history.csv")
    with pyarrow.csv.CSVWriter(
        folder / "history.csv", batches.schema, write_options=_UNQUOTED
    ) as out:
        for batch in batches:
            times, *tags = (column.to_numpy(zero_copy_only=False) for column in batch.columns)
            noise = 1 + 0.001 * random.standard_normal((len(tags), 10 * len(times)), np.float32)
            values = (np.repeat(tags, 10, axis=1) * noise).round(4)
            columns = [pa.array(column, from_pandas=True) for column in values]
            out.write(
                pa.record_batch([(times[:, None] + offsets).ravel(), *columns], batches.schema)
            )
    return folder
