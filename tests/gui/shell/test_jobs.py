import gc
import multiprocessing
import os
import subprocess
import sys
import threading

import psutil
import pytest
from PySide6.QtCore import QObject
from shiboken6 import delete

from pumpdiag.gui.jobs.reader import Reader
from pumpdiag.gui.jobs.runner import Job, WorkerDiedError
from tests.gui.shell import work


@pytest.fixture
def run(jobs, settle):
    def outcome(function, *args):
        outcomes = []
        jobs.submit(Job("Testing", function, args, done=outcomes.append, failed=outcomes.append))
        settle(jobs)
        return outcomes[0]

    return outcome


def workers():
    return [each for each in multiprocessing.active_children() if each.name == "pumpdiag worker"]


def test_jobs_share_one_other_process_and_report_progress(jobs, run):
    reports = []
    jobs.progressed.connect(lambda *report: reports.append(report))
    assert run(work.count_to, 2) == run(work.count_to, 0) != os.getpid()
    assert reports == [(0, "at 0"), (0.5, "at 1")]


def test_errors_arrive_whole_and_the_worker_may_start_processes(run):
    assert run(work.refuse).setting == "sheet"
    assert "in divide_by_zero" in run(work.divide_by_zero).details
    assert run(work.start_a_child) == 0


def test_a_dead_worker_is_reported_and_replaced_and_costs_no_job_if_it_was_idle(run, qtbot):
    assert isinstance(run(work.die), WorkerDiedError)
    second = psutil.Process(run(work.count_to, 1))
    second.kill()
    qtbot.waitUntil(lambda: not multiprocessing.active_children())
    assert psutil.Process(run(work.count_to, 1)) != second


def test_cancel_kills_the_job_and_drops_the_queue_but_not_a_save(jobs, qtbot, settle, tmp_path):
    finished = []
    with qtbot.waitSignal(jobs.progressed, timeout=60_000):
        jobs.submit(
            Job("Writing", work.write_for_ever, (tmp_path / "report",), done=finished.append)
        )
    jobs.submit(Job("Counting", work.count_to, (1,), done=finished.append))
    jobs.submit(Job("Saving", work.write_slowly, (tmp_path / "edit",), must_finish=True))
    (spinner,) = (worker.pid for worker in workers())
    jobs.cancel()
    assert not psutil.pid_exists(spinner)
    settle(jobs)
    assert finished == []
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"edit": "saved"}


def test_closing_waits_for_saves(jobs, tmp_path):
    jobs.submit(Job("Saving", work.write_slowly, (tmp_path / "edit",), must_finish=True))
    jobs.close()
    assert (tmp_path / "edit").read_text() == "saved"
    assert not workers()


_CRASHING_WINDOW = """
import multiprocessing
import os
from PySide6.QtCore import QCoreApplication
from pumpdiag.gui.jobs.runner import Job, JobRunner
from tests.gui.shell import work
app, jobs = QCoreApplication([]), JobRunner()
workers = multiprocessing.active_children
jobs.progressed.connect(lambda *_: (print(workers()[0].pid, flush=True), os._exit(3)))
jobs.submit(Job("Spinning", work.spin))
app.exec()
"""


def test_the_worker_ends_when_the_window_crashes(pytestconfig):
    # The worker shares the pipe, so its output only ends once the worker has gone too.
    command = [sys.executable, "-c", _CRASHING_WINDOW]
    ran = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, timeout=120)
    assert (ran.returncode, int(ran.stdout) > 0) == (3, True)


def test_reads_arrive_in_order_on_the_windows_thread_unless_their_owner_is_gone(settle):
    reader, gone, arrived = Reader(), QObject(), []

    def note(value):
        arrived.append((value, threading.current_thread() is threading.main_thread()))

    reader.read(lambda: threading.current_thread() is threading.main_thread(), note)
    reader.read(lambda: "dropped", note, owner=gone)
    reader.read(work.divide_by_zero, failed=lambda error: note(type(error)))
    delete(gone)
    settle(reader)
    reader.close()
    assert arrived == [(False, True), (ZeroDivisionError, True)]
    assert gc.isenabled()
