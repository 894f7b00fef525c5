"""Seconds to the fleet overview, from launch and from choosing it: window_opening PROJECT."""

import sys
import time
from pathlib import Path


def main(project):
    launched = time.perf_counter()
    from tests.benchmarks.window_speed import longest_stall, shown_window

    with shown_window(project.parent) as window:
        from pumpdiag.gui.jobs.calls import load_window_modules

        load_window_modules()
        opening, *_ = longest_stall(window, lambda: window.opener.open(project))
        assert len(window.project.page.table.table.rows) == len(window.project.workspace.fleet())
        print(time.perf_counter() - launched, opening)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
