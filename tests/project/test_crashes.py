"""Real processes that are killed, run out of disk, may not write, or meet each other."""

import signal
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from pumpdiag import api
from pumpdiag.project import folder as project_folder
from tests.small_plant import contents, pumpdiag, read_only

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses fork and resource limits")


def state(project):
    pump = api.load_pump(project)
    assert not [finding for finding in pump.findings if finding.code == "damaged_part"]
    rows = len(api.load_readings(project).times)
    return pump.settings, rows, pump.diagnosis.alarms, len(pump.health.states)


def killed_runs(project, tmp_path, stride, *arguments):
    script = Path(__file__).with_name("interrupted.py")
    command = [sys.executable, script, project, tmp_path / "runs", str(stride), *arguments]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    *killed, (finished, code) = (line.rsplit(" ", 1) for line in printed.splitlines())
    assert code == "0"
    return [Path(folder) for folder, _ in killed], Path(finished)


@pytest.mark.parametrize(
    ("job", "stride"),
    [(("diagnose", "{}", "--sensors"), 2), (("learn", "{}", "--set", "seed=1", "--sensors"), 3)],
)
def test_killed_at_any_point_it_reopens_as_before_or_after(
    learned_project, small_plant, tmp_path, job, stride
):
    before = state(learned_project)
    killed, finished = killed_runs(
        learned_project, tmp_path, stride, *job, small_plant / "future.csv"
    )
    after = state(finished)
    states = [state(folder) for folder in killed]
    assert len(states) >= 8
    assert all(found in (before, after) for found in states)
    assert before in states and after in states and before != after

    # Neither the lock nor the half-written parts are in the way of the next job.
    api.diagnose(unlucky := killed[len(killed) // 3], sensors=small_plant / "future.csv")
    api.add_pump(unlucky, "P-102")
    needed = project_folder.open_project(unlucky).manifest.needs()
    left = {path.name for path in contents(unlucky) if path.suffix != ".json"}
    assert all(any(name in file for name in needed) for file in left)


def test_a_killed_export_keeps_the_old_report(learned_project, tmp_path):
    (learned_project / "r.xlsx").write_bytes(b"last week's")
    killed, finished = killed_runs(learned_project, tmp_path, 1, "report", "{}", "{}/r.xlsx")
    reports = [folder / "r.xlsx" for folder in (*killed, finished)]
    replaced = [report for report in reports if report.read_bytes() != b"last week's"]
    assert 0 < len(replaced) < len(reports) - 2
    assert all(openpyxl.load_workbook(report).sheetnames for report in replaced)


def test_a_full_disk_is_named_and_nothing_is_lost(learned_project, small_plant):
    import resource

    def no_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    before = contents(learned_project)
    future = small_plant / "future.csv"
    run = pumpdiag("diagnose", learned_project, "--sensors", future, preexec_fn=no_room)
    assert run.returncode == 2
    assert "could not be saved" in run.stderr and "Traceback" not in run.stderr
    assert contents(learned_project) == before


def test_a_read_only_project_reports_and_refuses_changes(learned_project, small_plant, tmp_path):
    limited = read_only(learned_project)
    run = pumpdiag("diagnose", learned_project, "--report", tmp_path / "r.xlsx", **limited)
    assert run.returncode == 0 and (tmp_path / "r.xlsx").exists()
    run = pumpdiag("diagnose", learned_project, "--sensors", small_plant / "future.csv", **limited)
    assert run.returncode == 2 and "a folder that you can write to" in run.stderr


def test_a_second_instance_waits_its_turn_and_a_crash_frees_the_lock(learned_project, monkeypatch):
    hold = (
        "import sys, pathlib; from pumpdiag.project.folder import editing\n"
        "with editing(pathlib.Path(sys.argv[1])): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold, learned_project], **pipes) as other:
        other.stdout.readline()
        monkeypatch.setattr(project_folder, "_LOCK_WAIT_SECONDS", 0.2)
        assert api.load_pump(learned_project).learned
        with pytest.raises(api.InputError, match="Another pumpdiag"):
            api.add_pump(learned_project, "P-102")
        other.kill()
    api.add_pump(learned_project, "P-102")
    assert api.open_project(learned_project).pumps == ("P-101", "P-102")
