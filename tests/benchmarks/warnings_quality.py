"""How good the default method's warnings are, through the API and with default settings.

python -m tests.benchmarks.warnings_quality [--only design unseen shapes real]
"""

import argparse

from tests.benchmarks import warnings_real, warnings_simulated
from tests.shared_data import FOLDER

DESIGN_SEEDS = (1, 2, 3, 4, 5)
UNSEEN_SEEDS = (731, 732, 733, 734, 735)
"""Never used to choose anything. Keep it so, or draw five new ones."""


def real_pumps():
    if (FOLDER / "data" / "skab").is_dir():
        return warnings_real.report(FOLDER / "data")
    return [("skipped", f"there is no data in {FOLDER}; set PUMPDIAG_SHARED to its folder")]


PARTS = {
    "design": ("Simulated plants 1 to 5", lambda: warnings_simulated.report(DESIGN_SEEDS)),
    "unseen": ("Simulated plants 731 to 735", lambda: warnings_simulated.report(UNSEEN_SEEDS)),
    "shapes": (
        "Simulated plants 1 to 5, in other shapes",
        lambda: warnings_simulated.report_other_shapes(DESIGN_SEEDS),
    ),
    "real": ("Real pumps", real_pumps),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    for title, report in map(PARTS.get, parser.parse_args().only):
        print(title)
        for name, line in report():
            print(f"  {name}: {line}", flush=True)


if __name__ == "__main__":
    main()
