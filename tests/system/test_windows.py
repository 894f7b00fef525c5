"""Windows' refusals, imitated. `installer.check` meets the real ones under Wine."""

import codecs
import errno
import os
import subprocess
import sys
from pathlib import Path, PureWindowsPath

import pytest

from pumpdiag import api
from pumpdiag.cli import commands, main
from pumpdiag.gui import start_failure
from pumpdiag.project import folder
from pumpdiag.system import atomic_files, paths
from pumpdiag.system.windows import excess_length, name_fault
from tests.small_plant import contents


def refuse(monkeypatch, method, times):
    usual, left = getattr(Path, method), iter(range(times))

    def refusing(*arguments):
        if next(left, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied")
        return usual(*arguments)

    monkeypatch.setattr(Path, method, refusing)


@pytest.mark.parametrize("method", ["replace", "read_bytes"])
def test_a_file_held_for_a_moment_costs_nothing(learned_project, monkeypatch, method):
    refuse(monkeypatch, method, 3)
    assert not api.load_pump(learned_project).findings
    api.set_site(learned_project, "Works")
    assert api.open_project(learned_project).site == "Works"


@pytest.mark.parametrize("method", ["replace", "read_bytes"])
def test_a_file_that_stays_held_is_named(learned_project, monkeypatch, method):
    api.set_site(learned_project, "Before")
    before = contents(learned_project)
    with monkeypatch.context() as patch:
        patch.setattr(atomic_files, "PATIENCE_SECONDS", 0.02)
        patch.setattr(folder, "_SAVE_WAIT_SECONDS", 0.02)
        refuse(patch, method, 1000)
        with pytest.raises(api.InputError, match=r"project\.json is open in .* virus scanner"):
            api.set_site(learned_project, "After")
    assert contents(learned_project) == before


def test_unpacking_waits_for_a_scanner(learned_project, monkeypatch, tmp_path):
    packed = api.pack_project(learned_project, tmp_path / "p.zip")
    refuse(monkeypatch, "rename", 3)
    assert api.open_project(api.unpack_project(packed, tmp_path / "copy")).pumps == ("P-101",)


@pytest.mark.parametrize(
    "path", ["NUL.csv", r"C:\aux\a.csv", "com1 .tar.gz", "LPT²", "at 12:30.csv", "why?", "a.", "a "]
)
def test_names_that_windows_forbids(path):
    assert name_fault(PureWindowsPath(path))


@pytest.mark.parametrize(
    "path", [r"C:\auxiliary\com10.csv", r"\\server\con\a", r"..\.a", r"\\?\C:\a", "C:a", "aux pump"]
)
def test_names_that_windows_allows(path):
    assert not name_fault(PureWindowsPath(path))


def test_a_path_is_measured_as_windows_does():
    longest = "C:\\" + "a" * 256
    assert excess_length(PureWindowsPath(longest)) == 0
    assert excess_length(PureWindowsPath(longest), room=2) == 2
    assert excess_length(PureWindowsPath(longest[:-1] + "𠮷")) == 1
    assert excess_length(PureWindowsPath(f"\\\\?\\{longest}\\more")) == 0


def test_bad_paths_are_refused_before_any_work(small_plant, tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "ON_WINDOWS", True)
    sensors = small_plant / "history.csv"
    with pytest.raises(api.InputError, match="keeps the name con"):
        api.learn(tmp_path / "p", sensors=sensors, report=tmp_path / "con.xlsx")
    with pytest.raises(api.InputError, match="keeps the name AUX"):
        api.learn(tmp_path / "AUX", sensors=sensors)
    with pytest.raises(api.InputError, match="too long"):
        api.learn(tmp_path / ("p" * (220 - len(str(tmp_path)))), sensors=sensors)
    assert not list(tmp_path.iterdir())


def test_the_room_kept_for_a_projects_files_is_enough(learned_project):
    api.study_health(learned_project)
    twins = map(atomic_files.unfinished_twin, learned_project.rglob("*.zip"))
    assert (
        max(len(str(twin)) for twin in twins) <= len(str(learned_project)) + folder._ROOM_TO_WRITE
    )


def test_a_dropped_share_is_named(monkeypatch, capsys):
    def dropped(path):
        error = OSError(errno.EINVAL, "The network name is no longer available", str(path))
        error.winerror = 64
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(Path, "is_file", dropped)
        assert main(["status", "plant"]) == 2
    assert "network folder cannot be reached" in capsys.readouterr().err


def test_an_invalid_argument_is_a_closed_pipe_only_on_a_pipe(monkeypatch, tmp_path):
    def settings(_):
        """Fails as a write to a closed pipe does."""
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(commands, "settings", settings)
    reader, writer = os.pipe()
    with os.fdopen(reader), os.fdopen(writer, "w") as pipe, (tmp_path / "out").open("w") as file:
        monkeypatch.setattr(sys, "stdout", pipe)
        assert main(["settings"]) == 0
        monkeypatch.setattr(sys, "stdout", file)
        with pytest.raises(OSError, match="Invalid"):
            main(["settings"])


def test_only_files_for_excel_have_a_byte_order_mark(learned_project, tmp_path):
    plain, marked = tmp_path / "plain.csv", tmp_path / "marked.csv"
    api.export_readings(learned_project, None, plain)
    api.export_readings(learned_project, None, marked, for_excel=True)
    assert plain.read_bytes().startswith(b"time,")
    assert marked.read_bytes() == codecs.BOM_UTF8 + plain.read_bytes()


def test_with_no_console_a_missing_library_is_logged(tmp_path):
    script = (
        "import runpy, sys; sys.stdout = sys.stderr = sys.modules['PySide6'] = None; "
        "runpy.run_module('pumpdiag', run_name='__main__')"
    )
    environment = {**os.environ, "PUMPDIAG_HOME": str(tmp_path)}
    assert subprocess.run([sys.executable, "-c", script], env=environment).returncode == 2
    assert "PySide6" in (tmp_path / "errors.log").read_text("utf-8")


def test_with_no_console_only_a_failure_shows_a_message(tmp_path, monkeypatch):
    monkeypatch.setenv("PUMPDIAG_HOME", str(tmp_path))
    monkeypatch.setattr(start_failure, "show_message_box", (shown := []).append)
    assert (start_failure.run_without_console(lambda: 0), shown) == (0, [])
    assert start_failure.run_without_console(lambda: 1 // 0) == 1
    assert "ZeroDivisionError" in shown[0] and str(tmp_path / "errors.log") in shown[0]
    assert "Traceback" in (tmp_path / "errors.log").read_text("utf-8")
