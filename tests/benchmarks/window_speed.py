"""How quickly the window opens, and the longest that each action keeps it from answering.

    xvfb-run -a python -m tests.benchmarks.window_speed [PROJECT]

Each figure is given by the clock and as processor time, which a busy computer disturbs less.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

_READY = "print(__import__('time').process_time(), flush=True); __import__('os')._exit(0)"
_BARE = f"""
import pyqtgraph
app = pyqtgraph.mkQApp()
window = pyqtgraph.PlotWidget()
window.show()
app.processEvents()
{_READY}
"""
_PUMPDIAG = f"""
from pumpdiag.cli import main
from pumpdiag.gui.window.main_window import MainWindow
def ready(window): {_READY}
MainWindow.warm_up = ready
main([])
"""
_LAUNCHES = 5


def launch(code):
    started = time.perf_counter()
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    return time.perf_counter() - started, float(ran.stdout)


def compare_launches():
    runs = [(*launch(_BARE), *launch(_PUMPDIAG)) for _ in range(_LAUNCHES)]
    bare, bare_cpu, ours, ours_cpu = map(statistics.median, zip(*runs, strict=True))
    print(f"Launch: {ours:.2f} s against {bare:.2f} s bare, {ours / bare:.2f}x", end="; ")
    print(f"processor {ours_cpu:.2f} s against {bare_cpu:.2f} s, {ours_cpu / bare_cpu:.2f}x")


def actions(window, folder):
    from pumpdiag import api
    from pumpdiag.gui.views.page_names import PUMP_PAGES

    yield "Warm up", window.warm_up
    yield "Open the project", lambda: window.opener.open(folder)
    from pumpdiag.domain.records.settings import Step

    view = window.project
    workspace, pump = view.workspace, view.chosen_pump
    yield "Fleet overview", view.show_fleet
    for page in PUMP_PAGES:
        yield f"Tab: {page}", lambda page=page: view.show_pump(pump, page)
    wizard = view.show_pump(pump, "wizard")
    for step in Step:
        yield f"Step: {step.name.lower()}", lambda step=step: wizard.show_step(step)
    yield "Retrain", lambda: workspace.run("Training", api.learn, folder, pump=pump)
    wizard.show_step(Step.REVIEW)
    yield "Veto", wizard.page.panel.veto.click
    yield "Export the report", view.exporter.export_now

    def cancel():
        window.jobs.progressed.disconnect(cancel)
        window.jobs.cancel()

    window.jobs.progressed.connect(cancel)
    yield "Start and cancel", lambda: workspace.run("Training", api.learn, folder)


def longest_stall(window, action):
    from PySide6.QtCore import QEventLoop, QTimer

    loop, timer = QEventLoop(), QTimer(interval=2)
    ticks, idle = [(time.perf_counter(), time.thread_time())], []

    def tick():
        ticks.append((time.perf_counter(), time.thread_time()))
        idle.append(not window.busy)
        if len(idle) > 20 and all(idle[-20:]):
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    QTimer.singleShot(0, action)
    loop.exec()
    timer.stop()
    clock, processor = zip(*ticks, strict=True)
    gaps = (max(b - a for a, b in pairwise(times)) for times in (clock, processor))
    return clock[-20] - clock[0], *gaps


@contextmanager
def shown_window(reports):
    from PySide6.QtWidgets import QApplication

    from pumpdiag.gui.app import shorten_thread_switch_interval
    from pumpdiag.gui.window.main_window import MainWindow

    app = QApplication([])
    shorten_thread_switch_interval()
    window = MainWindow()
    window.preferences.remember_folder("reports", reports)
    window.resize(1366, 697)
    window.show()
    app.processEvents()
    try:
        yield window
    finally:
        window.close()


def measure_stalls(scratch):
    from pumpdiag import api

    if sys.argv[1:]:
        folder = Path(shutil.copytree(sys.argv[1], scratch / "project"))
    else:
        folder = api.copy_sample(parent=scratch)
    print(f"{'Action':<20}{'Takes (s)':>10}{'Stall (ms)':>12}{'Processor (ms)':>16}")
    with shown_window(scratch) as window:
        for name, action in actions(window, folder):
            total, clock, processor = longest_stall(window, action)
            print(f"{name:<20}{total:>10.2f}{1000 * clock:>12.0f}{1000 * processor:>16.0f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["PUMPDIAG_HOME"] = home
        if not sys.argv[1:]:
            compare_launches()
        measure_stalls(Path(home))
