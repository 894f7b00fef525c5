"""The default method on simulated stations, and on real machines with and without added faults.

The generators, the scorer and the stock monitors are those in the data folder's `bench`.
"""

import shutil
import sys
import tempfile
from functools import cache, partial
from importlib import import_module
from pathlib import Path

import pandas as pd
import platformdirs

from pumpdiag import api
from pumpdiag.project.folder import editing
from tests.benchmarks.station import write_station
from tests.shared_data import FOLDER

CACHE = platformdirs.user_cache_path("pumpdiag-benchmarks") / "field"
BACKGROUNDS = ("gas_turbine", "wind_turbines")
REAL = (*BACKGROUNDS, "compressors")


@cache
def bench(name):
    sys.path.append(str(FOLDER / "bench"))
    return import_module(name)


def _made(name, write):
    if not (folder := CACHE / name).is_dir():
        shutil.rmtree(unfinished := CACHE / f"{name}.unfinished", ignore_errors=True)
        write(unfinished)
        unfinished.rename(folder)
    return folder


def stations(seeds):
    return [_made(f"station-{n}", lambda to, n=n: write_station(to, n)) for n in seeds]


def without_tags(folder, *points):
    def write(to):
        shutil.copytree(folder, to)
        tags = pd.read_csv(folder / "tags_truth.csv")
        lost = set(tags.loc[tags["Point"].isin(points), "Tag"])
        for name in ("history.csv", "future.csv"):
            pd.read_csv(folder / name).drop(columns=lost).to_csv(to / name, index=False)

    return _made(f"{folder.name}-without-{'-'.join(points)}", write)


def ending_in_a_shock(folder):
    """Its future ends an hour into the second day, when every vibration has just grown fourfold."""

    def write(to):
        shutil.copytree(folder, to)
        tags, future = pd.read_csv(folder / "tags_truth.csv"), pd.read_csv(folder / "future.csv")
        hours = pd.to_datetime(future["Timestamp"]).diff().cumsum() / pd.Timedelta("1h")
        future.loc[hours >= 24, tags.loc[tags["Point"].str.startswith("vib"), "Tag"]] *= 4
        future[~(hours >= 25)].to_csv(to / "future.csv", index=False)

    return _made(f"{folder.name}-shock", write)


def _record(background, seed, every):
    def write(folder):
        maker = bench("make_hybrid")
        record = pd.read_parquet(maker.FIELD / f"{background}.parquet")
        maker.write(record, maker.SYMPTOMS.get(background, []), folder, seed, every)

    return _made(f"{background}-{seed}-{every}", write)


def hybrids(seeds):
    return [_record(background, seed, 70) for background in BACKGROUNDS for seed in seeds]


def untouched():
    return [_record(background, 1, 0) for background in REAL]


def learn(project, folder, *, log=True):
    files = {"failures": folder / "failures.csv"} if log else {}
    files = {name: path for name, path in files.items() if path.exists()}
    if (folder / "tags.csv").exists():
        files |= {"tags": folder / "tags.csv", "datasheets": folder / "pumps.csv"}
    api.learn(project, sensors=folder / "history.csv", **files)
    api.diagnose(project, sensors=folder / "future.csv")


def listed(by_pump):
    return [dict(alarm, pump=pump) for pump, alarms in by_pump.items() for alarm in alarms]


@cache
def diagnosed(folder, *, log=True, settings=()):
    """Alarms, limits' included, and watches: by default, and at each other sensitivity."""
    found = {}
    with tempfile.TemporaryDirectory() as scratch:
        learn(first := Path(scratch) / "first", folder, log=log)
        for setting in (None, *settings):
            project = first
            if setting:
                # A fresh record: an alarm that the first model raised would stay on it.
                project = shutil.copytree(first, Path(scratch) / str(setting))
                with editing(project) as opened:
                    for pump in opened.manifest.pumps:
                        opened.put(pump.replace(alarms=()))
                for name in api.open_project(project).pumps:
                    api.set_settings(project, name, {"false_alarms_per_year": setting})
                api.run_steps(project)
            pumps = [pump for pump in api.load_fleet(project) if pump.diagnosis]
            found[setting] = tuple(
                listed({pump.name: getattr(pump.diagnosis, kind) for pump in pumps})
                for kind in ("alarms", "watches")
            )
    found["notes"] = {note.code for pump in pumps for note in pump.learned.training.findings}
    return found


def figures(folders, alarms_of):
    scorer = bench("score_faults")
    return scorer.summarize([scorer.score(alarms_of(folder), folder) for folder in folders])


def line(found):
    false = (
        f"{found['false_alarms_per_year']:.2f} false alarms a year, "
        f"{found['false_share_of_time']:.1%} of healthy time"
    )
    if not found["faults"]:
        return false
    return (
        f"{found['faults']} faults, {found['warned']:.0%} warned, {found['named']:.0%} named, "
        f"median lead {found['median_lead_days']:.1f} d, {false}"
    )


def _stock_alarms(monitor, folder):
    monitors = bench("stock_monitors")
    return monitors.alarms(folder, getattr(monitors, monitor), 0.01)


def compared(name, folders, *, settings=(2, 10)):
    def ours(setting, kind=0):
        return figures(folders, lambda f: diagnosed(f, settings=settings)[setting][kind])

    yield name, f"{line(ours(None))}; Watch {ours(None, 1)['false_share_of_time']:.1%}"
    for setting in settings:
        yield f"  at {setting} a year", line(ours(setting))
    for monitor in ("limits", "pca", "kernel"):
        found = figures(folders, partial(_stock_alarms, monitor))
        yield f"  stock {monitor}", line(found)


def time_to_failure_line(folders):
    """Of the ranges that true alarms gave when they were raised."""
    places = []
    for folder in folders:
        faults = pd.read_csv(folder / "faults.csv", parse_dates=["Degrading since", "Start"])
        for alarm in diagnosed(folder, settings=(2, 10))[None][0]:
            if (left := alarm["time_to_failure"]) and not alarm["hindsight"]:
                own = faults[(faults["Pump"] == alarm["pump"]) & (left.as_of < faults["Start"])]
                for true in own.loc[own["Degrading since"] <= left.as_of, "Start"] - left.as_of:
                    places.append((true > left.high) - (true < left.low))
    return f"held {places.count(0)}, failed sooner {places.count(-1)}, later {places.count(1)}"


def report(station_seeds, hybrid_seeds):
    yield from compared("stations", stations(station_seeds))
    without_log = figures(stations(station_seeds), lambda f: diagnosed(f, log=False)[None][0])
    yield "stations with no log, named by suspect", line(without_log)
    yield "stations' time to failure", time_to_failure_line(stations(station_seeds))
    yield from compared("hybrids", hybrids(hybrid_seeds))
    yield from _by_likeness(hybrids(hybrid_seeds), partial(diagnosed, settings=(2, 10)))


def report_defaults(seeds):
    for name, folders in (("stations", stations(seeds)), ("hybrids", hybrids(seeds))):
        yield name, line(figures(folders, lambda f: diagnosed(f)[None][0]))
    yield from _by_likeness(hybrids(seeds), diagnosed)


def _by_likeness(folders, results_of):
    """The hybrids' generator now and then gives both modes the same tags and directions."""
    if alike := [folder for folder in folders if "modes_alike" in results_of(folder)["notes"]]:
        others = [folder for folder in folders if folder not in alike]
        for name, own in ((", ".join(f.name for f in alike), alike), ("none", others)):
            found = figures(own, lambda f: results_of(f)[None][0])
            yield f"  modes said to look alike in {name}", line(found)


def report_missing_conditions(seeds):
    for points in (["flow"], ["speed"], ["flow", "speed"]):
        folders = [without_tags(folder, *points) for folder in stations(seeds)]
        found = figures(folders, lambda f: diagnosed(f)[None][0])
        yield f"no {' or '.join(points)} tags", line(found)


def report_untouched():
    yield from compared("three real records", untouched())
    for name, folder in zip(REAL, untouched(), strict=True):
        yield (
            f"  {name}",
            line(figures([folder], lambda f: diagnosed(f, settings=(2, 10))[None][0])),
        )
