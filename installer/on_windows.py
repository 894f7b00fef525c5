"""Run by the installed Python: what only a pruned build, or only Windows, could get wrong.

It prints a line for each thing that holds, and ends at the first that does not.
"""

import importlib
import pkgutil
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

import pumpdiag
from pumpdiag import api
from pumpdiag.domain.units import conversion_of


def main(project: Path) -> None:
    for module in pkgutil.walk_packages(pumpdiag.__path__, "pumpdiag."):
        importlib.import_module(module.name)
    print("every module loads")
    _libraries()
    _held_files(project)
    _paths(project)
    _closed_pipe()
    assert api.read_time("03/04/2025").month == 4
    print("a typed date follows the regional format")


def _libraries() -> None:
    assert round(conversion_of("psi").factor, 5) == 0.06895
    tag = "펌프 베어링 온도"
    rows = (f"2025-03-01 {hour:02}:00,{hour},{hour % 5}\n" for hour in range(24))
    export = Path("korean.csv")
    export.write_text("".join([f"시간,{tag},토출 압력\n", *rows]), "cp949")
    api.add_files("korean", [api.FileToAdd(export, "sensors", "P-1", {"time_zone": "Asia/Seoul"})])
    api.set_calculated_tag("korean", None, "Twice", f"2 * {{{tag}}}")
    assert api.load_readings("korean").values["Twice"][-1] == 46
    print("units, code pages, time zones and formulas work")


def _held_files(project: Path) -> None:
    with (project / "project.json").open("rb") as held:
        threading.Timer(2, held.close).start()
        api.set_site(project, "Works")
        assert held.closed, "The save went through while the file was held."
    assert api.open_project(project).site == "Works"
    print("a save waits for a file that another program is reading")
    (target := Path("held.csv")).write_text("old")
    with target.open():
        _refused("held.csv is open in", api.export_states, project, target)
    assert target.read_text() == "old"
    print("a file that stays open is named, and kept")


def _paths(project: Path) -> None:
    _refused("for a device", api.export_states, project, "NUL.csv")
    _refused("does not allow ':'", api.export_states, project, "at 12:30.csv")
    _refused("too long", api.create_project, "p" * 220)
    print("reserved names and long paths are refused")


def _closed_pipe() -> None:
    command = [sys.executable, "-I", "-m", "pumpdiag", "inspect", "P-101 history.csv", "--csv", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as job:
        assert job.stdout and job.stderr
        assert job.stdout.read(5) == b"time,"
        job.stdout.close()
        printed = job.stderr.read()
    assert job.returncode == 0 and b"Error" not in printed, printed
    print("a closed pipe ends a command quietly")


def _refused(cause: str, job: Callable[..., object], *arguments: object) -> None:
    try:
        job(*arguments)
    except api.InputError as error:
        assert cause in str(error), error
    else:
        sys.exit(f"Nothing was refused where '{cause}' was due.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
