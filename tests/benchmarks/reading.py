"""How fast sensor files are read, on simulated readings.

    python -m tests.benchmarks.reading [--rows 400000] [--memory FILE]

Times are CPU seconds, the best of three.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import psutil

from pumpdiag.domain.records.mapping import SensorMapping
from pumpdiag.importing.clock.alignment import align
from pumpdiag.importing.sensors.reader import read_sensor_file

TAGS = 15
EUROPEAN = {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y %H:%M:%S", "na_rep": "Bad Input"}


def simulated(rows):
    random = np.random.default_rng(0)
    numbers = random.normal(10.0 ** random.integers(0, 4, TAGS), 0.3, (rows, TAGS)).round(4)
    times = pd.date_range("2022-01-01", periods=rows, freq="min", name="Time")
    return pd.DataFrame(numbers, times, [f"VT-{101 + n}" for n in range(TAGS)])


def cpu_seconds(work, tries=3):
    def once():
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(tries))


def seconds_to_read(path):
    return cpu_seconds(lambda: read_sensor_file(path, SensorMapping()))


def compare_layouts(folder, rows):
    clean = simulated(rows)
    spoiled = clean.mask(np.random.default_rng(1).random(clean.shape) < 0.01)
    by_tag = spoiled[: rows // 4].melt(var_name="Tag", value_name="Value", ignore_index=False)
    files = {
        "clean wide": (clean, {}),
        "wide, decimal commas, bad states": (spoiled, EUROPEAN),
        "long by time, bad states": (by_tag.sort_index(kind="stable"), {"na_rep": "Bad Input"}),
        "long by tag, decimal commas, bad states": (by_tag, EUROPEAN),
    }
    reference = None
    for name, (frame, spelling) in files.items():
        path = folder / "export.csv"
        frame.to_csv(path, **spelling)
        per_byte = seconds_to_read(path) / path.stat().st_size * 1e9
        reference = reference or per_byte
        print(f"{name}: {per_byte:.1f} ns a byte, {per_byte / reference:.2f} times clean wide")


def compare_workbook(folder):
    frame, path = simulated(100_000).reset_index(), folder / "export.xlsx"
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for row in [list(frame), *frame.itertuples(index=False)]:
        sheet.append(row)
    workbook.save(path)
    ours = seconds_to_read(path)
    stock = cpu_seconds(lambda: pd.read_excel(path, engine="openpyxl"), tries=1)
    print(f"100,000-row workbook: {ours:.2f} s, {stock / ours:.1f} times as fast as read_excel")


def peak_memory():
    if peak := getattr(psutil.Process().memory_info(), "peak_wset", None):
        return peak
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def measure_memory(path):
    def read_and_align():
        file = read_sensor_file(path, SensorMapping())
        align([file.pumps[0].blocks], file.units)

    seconds = cpu_seconds(read_and_align, tries=1)
    print(f"{path.stat().st_size / 1e6:.0f} MB: {seconds:.1f} s, {peak_memory() / 1e9:.2f} GB")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=400_000)
    parser.add_argument("--memory", type=Path, help="only measure the peak memory of this file")
    arguments = parser.parse_args()
    if arguments.memory:
        measure_memory(arguments.memory)
        return
    with tempfile.TemporaryDirectory() as folder:
        compare_layouts(Path(folder), arguments.rows)
        compare_workbook(Path(folder))


if __name__ == "__main__":
    main()
