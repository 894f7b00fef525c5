"""Times each job in the window, until its result is on screen: window_jobs PLANT PROJECT."""

import sys
import time
from functools import partial
from pathlib import Path

from pumpdiag import api
from tests.benchmarks.window_speed import longest_stall, shown_window


def start_project(window, project):
    """Untimed: the libraries load while the user names the project and looks for files."""
    longest_stall(window, window.warm_up)
    api.create_project(project)
    longest_stall(window, lambda: window.opener.open(project))
    longest_stall(window, lambda: window.project.workspace.run("Loading", api.warm_up))


def jobs(window, plant, project):
    files = {"sensors": plant / "history.csv", "failures": plant / "failures.csv"}
    learn = partial(api.learn, **files, report=project.with_suffix(".xlsx"))
    yield (
        "First run, to the workbook",
        lambda: window.project.workspace.run("Learning", learn, project),
    )
    window.close_project()
    yield "Reopen", lambda: window.opener.open(project)
    view = window.project
    yield "Add a week and diagnose", lambda: view.importer.take([plant / "future.csv"])
    for page in ("trends", "alarms", "health"):
        yield f"Show {page}", partial(view.show_pump, view.chosen_pump, page)
    wizard = view.show_pump(view.chosen_pump, "wizard")
    yield "Show the review", lambda: wizard.show_step(api.Step.REVIEW)
    yield "Veto, to new results", wizard.page.panel.veto.click
    yield "Export the report", view.exporter.export_now


def seconds_to_cancel(window, project):
    """From pressing Cancel in the middle of training until the window is ready for more."""
    pressed = []

    def cancel(fraction, doing):
        if fraction > 0.4 and not pressed:
            pressed.append(time.perf_counter())
            window.jobs.cancel()

    window.jobs.progressed.connect(cancel)
    started = time.perf_counter()
    train = partial(window.project.workspace.run, "Training", api.learn, project)
    seconds, *_ = longest_stall(window, train)
    return started + seconds - pressed[0]


def main(plant, project):
    with shown_window(project.parent) as window:
        start_project(window, project)
        first = None
        for name, job in jobs(window, plant, project):
            seconds, stall, _ = longest_stall(window, job)
            first = first or seconds
            share = f"{seconds / first:5.0%} of the first run"
            print(f"{name:<28}{seconds:6.2f} s{share}, longest stall {1000 * stall:.0f} ms")
        print(f"{'Cancel':<28}{seconds_to_cancel(window, project):6.2f} s")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
