"""No order of edits, imports and undos may lose work."""

import threading
from datetime import timedelta

import pytest

from pumpdiag import api
from pumpdiag.domain.records.history import Mark

PUMP = "P-1"


@pytest.fixture
def workspace(tmp_path, open_workspace):
    api.add_pump(folder := api.create_project(tmp_path / "plant"), PUMP)
    api.add_files(folder, [log_of(tmp_path, "Leak")])
    return open_workspace(folder)


def log_of(folder, mode):
    path = folder / f"{mode}.csv"
    path.write_text(f"Mode,Start\n{mode},2024-{len(mode):02}-20 08:00\n")
    return api.FileToAdd(path, "failures", PUMP)


def add_note(workspace, text):
    history = workspace.results(PUMP).history
    start = history.failures[0].start + timedelta(days=len(history.marks))
    note = Mark(kind="note", start=start, end=start, text=text)
    workspace.edit_history(PUMP, history.replace(marks=(*history.marks, note)), "Add note")


def saved(workspace):
    history = api.load_pump(workspace.folder).history
    return history.modes, [mark.text for mark in history.marks]


def test_quick_edits_and_undos_are_all_kept(workspace, settle, qtbot):
    for text in "abc":
        add_note(workspace, text)
    with qtbot.waitSignal(workspace.project_changed, timeout=60_000):
        pass
    workspace.undo()
    add_note(workspace, "d")
    settle(workspace)
    assert saved(workspace) == (("Leak",), list("abd"))
    for _ in range(3):
        workspace.undo()
    workspace.redo()
    workspace.jobs.finish_saving()
    assert saved(workspace) == (("Leak",), ["a"])


def test_undo_spares_an_import_that_overtook_the_edits_reload(workspace, settle, qtbot, tmp_path):
    slow_read = threading.Event()
    workspace.read(slow_read.wait, 60)
    add_note(workspace, "a")
    log = log_of(tmp_path, "Seizure")
    workspace.run("Importing", api.add_files, workspace.folder, [log], rewrites=["history"])
    qtbot.waitUntil(lambda: not workspace.jobs.busy, timeout=60_000)
    slow_read.set()
    settle(workspace)
    workspace.undo()
    settle(workspace)
    assert saved(workspace) == (("Leak", "Seizure"), ["a"])


def test_an_edit_spares_what_a_script_imported_meanwhile(workspace, settle, tmp_path):
    said = []
    workspace.notified.connect(lambda text, _: said.append(text))
    api.add_files(workspace.folder, [log_of(tmp_path, "Seizure")])
    add_note(workspace, "a")
    settle(workspace)
    assert saved(workspace) == (("Leak", "Seizure"), [])
    assert "not made" in said[0]
    add_note(workspace, "a")
    settle(workspace)
    assert saved(workspace) == (("Leak", "Seizure"), ["a"])
