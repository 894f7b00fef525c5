"""How good the default method's warnings are, through the API and with default settings.

python -m tests.benchmarks.warnings_quality [--only PART ...]
"""

import argparse

from tests.benchmarks import warnings_field, warnings_new_modes, warnings_real, warnings_simulated
from tests.shared_data import FOLDER

DESIGN_SEEDS = (1, 2, 3, 4, 5)
UNSEEN_SEEDS = (9501, 9502, 9503, 9504, 9505)
"""Never used to choose anything. Keep it so, or draw five new ones."""


def with_data(report):
    if (FOLDER / "bench").is_dir():
        return report
    return lambda: [("skipped", f"there is no data in {FOLDER}; set PUMPDIAG_SHARED to its folder")]


PARTS = {
    "real": ("Real machines", with_data(warnings_field.report_untouched)),
    "pumps": ("Real pumps", with_data(lambda: warnings_real.report(FOLDER / "data"))),
    "field": (
        "Stations 1 to 5, hybrids 1 to 3",
        with_data(lambda: warnings_field.report(DESIGN_SEEDS, DESIGN_SEEDS[:3])),
    ),
    "more-field": (
        "Stations and hybrids 6 to 25",
        with_data(lambda: warnings_field.report_defaults(range(6, 26))),
    ),
    "conditions": (
        "Stations 1 to 5, with a condition unmeasured",
        with_data(lambda: warnings_field.report_missing_conditions(DESIGN_SEEDS)),
    ),
    "plants": ("Simulated plants 1 to 5", lambda: warnings_simulated.report(DESIGN_SEEDS)),
    "shapes": (
        "Simulated plants 1 to 5, in other shapes",
        lambda: warnings_simulated.report_other_shapes(DESIGN_SEEDS),
    ),
    "new-modes": (
        "Plants and hybrids 1 to 20, with a mode that is in no log",
        with_data(lambda: warnings_new_modes.report(range(1, 21))),
    ),
    "unseen-field": (
        "Unseen stations and hybrids",
        with_data(lambda: warnings_field.report(UNSEEN_SEEDS, UNSEEN_SEEDS[:3])),
    ),
    "unseen-conditions": (
        "Unseen stations, with a condition unmeasured",
        with_data(lambda: warnings_field.report_missing_conditions(UNSEEN_SEEDS)),
    ),
    "unseen-new-modes": (
        "Unseen plants and hybrids, with a mode that is in no log",
        with_data(lambda: warnings_new_modes.report(UNSEEN_SEEDS)),
    ),
    "unseen-plants": (
        "Unseen simulated plants",
        lambda: warnings_simulated.report(UNSEEN_SEEDS),
    ),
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
