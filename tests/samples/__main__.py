"""Make the sample projects again: `python -m tests.samples`.

Writes each sample's simulated exports, then learns and diagnoses them through the API.
"""

import argparse

from pumpdiag.system.bundled import SAMPLE_PROJECTS
from tests.samples import exports, projects

SAMPLES = {
    "three-failure-modes": (exports.three_failure_modes, projects.three_failure_modes),
    "status-column": (exports.status_column, projects.status_column),
    "small-fleet": (exports.small_fleet, projects.small_fleet),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sample", choices=SAMPLES, help="make this one alone")
    chosen = parser.parse_args().sample
    for name in [chosen] if chosen else SAMPLES:
        write_exports, learn = SAMPLES[name]
        write_exports(SAMPLE_PROJECTS / name / "exports")
        projects.rebuild(SAMPLE_PROJECTS / name, learn)
        print(SAMPLE_PROJECTS / name)


if __name__ == "__main__":
    main()
