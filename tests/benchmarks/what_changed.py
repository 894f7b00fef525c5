"""How often "What changed?" puts an affected tag first, and what the repair check finds.

On simulated stations, whose faults are known and whose repairs are all good:

    python -m tests.benchmarks.what_changed --seeds 101 102 103

Each station is tried with and without a model, and with and without its tags' descriptions.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import pandas as pd

from pumpdiag import api
from pumpdiag.presentation.comparisons import repair_findings
from tests.benchmarks.station import write_station

# The measurements that each fault moves, by the simulator's own equations.
AFFECTED = {
    "bearing": {"vib_de", "vib_nde", "vib_motor", "temp_de", "temp_nde"},
    "lubrication": {"temp_de", "temp_nde", "vib_de", "vib_nde"},
    "misalignment": {"vib_de", "vib_nde", "vib_motor", "temp_de"},
    "suction": {"suction", "discharge", "vib_de", "vib_nde", "valve"},
    "wear": {"discharge", "valve", "current"},
    "seal": {"seal_pot"},
    "motor": {"winding"},
}


def set_up(station, project, described):
    """With no descriptions, each pump gets a file of its own, of tags named AI0, AI1..."""
    truth, log = pd.read_csv(station / "tags_truth.csv"), station / "failures.csv"
    if described:
        api.learn(project, sensors=station / "history.csv", failures=log, tags=station / "tags.csv")
        return
    readings = pd.read_csv(station / "history.csv", index_col=0)
    for pump in pd.read_csv(station / "pumps.csv")["Pump"]:
        own = truth[truth["Pumps"].str.split(";").map(lambda pumps, pump=pump: pump in pumps)]
        path = project.with_name(f"{project.name} {pump}.csv")
        readings[own["Tag"]].set_axis([f"AI{n}" for n in own.index], axis=1).to_csv(path)
        api.learn(project, pump=pump, sensors=path, failures=log)


def try_station(station, project, with_model):
    """Each gradual fault's kind and first tag, logged or not, and each repair's verdict."""
    truth = pd.read_csv(station / "tags_truth.csv")
    points = dict(zip(truth["Tag"], truth["Point"], strict=True))
    points |= {f"AI{n}": point for n, point in truth["Point"].items()}
    faults = pd.read_csv(station / "faults.csv", parse_dates=["Start"])
    firsts, verdicts = [], Counter()
    for results in api.load_fleet(project):
        if not with_model:
            results = replace(results, learned=None, diagnosis=None, trace=None)
        own = faults[(faults["Pump"] == results.name) & (faults["Start"] <= results.period.end)]
        for kind, start in own.loc[own["Kind"] != "sudden", ["Kind", "Start"]].to_numpy():
            failure = api.Failure(mode=kind, start=start.to_pydatetime())
            firsts.append(
                (kind, points[api.what_changed(project, results, failure).changes[0].tag])
            )
        checks = api.repair_checks(project, results)
        verdicts.update(check.verdict for check in checks)
        verdicts.update(f"finding {f.level}" for f in repair_findings(checks, results.tag_table))
    return firsts, verdicts


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103, 104, 105])
    parser.add_argument("--folder", type=Path, help="keep the stations and projects here")
    args = parser.parse_args()
    firsts, verdicts = defaultdict(list), defaultdict(Counter)
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.folder or Path(scratch)
        for seed in args.seeds:
            if not (station := folder / f"s{seed}").exists():
                write_station(station, seed, future_days=1)
            for tags in ("described", "nameless"):
                if not (project := folder / f"{tags}-{seed}").exists():
                    set_up(station, project, tags == "described")
                for model in ("model", "no model"):
                    found, judged = try_station(station, project, model == "model")
                    firsts[tags, model] += found
                    verdicts[tags, model] += judged
    for case, found in firsts.items():
        missed = Counter(f"{kind}: {point}" for kind, point in found if point not in AFFECTED[kind])
        right = len(found) - missed.total()
        print(f"{', '.join(case)}: {right} of {len(found)} ({right / len(found):.0%})")
        print(f"  missed: {dict(missed)}\n  repairs: {dict(verdicts[case])}")


if __name__ == "__main__":
    main()
