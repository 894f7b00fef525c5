import os
import re
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QApplication

from pumpdiag import api
from pumpdiag.domain.records.history import Mark
from pumpdiag.domain.records.settings import Step
from pumpdiag.gui.error_log import log_path
from pumpdiag.gui.importing.add_files_dialog import pump_named_by
from pumpdiag.gui.manual import anchor_of
from pumpdiag.gui.theme import current_theme
from pumpdiag.gui.views import pump_page
from pumpdiag.gui.window.main_window import MainWindow
from pumpdiag.gui.wizard import wizard
from pumpdiag.gui.wording import for_the_window
from pumpdiag.system.bundled import MANUAL
from tests.gui.shell import work
from tests.gui.shell.screens import dialogs, open_dialog, pages, rest
from tests.gui.shell.user import click, drop, press, type_into

MAIN, FLEET = "three-failure-modes", "small-fleet"
# 1920x1080 at 150 %, less the title bar and the taskbar. 1366x768 leaves more.
WIDTH, HEIGHT = 1280, 650


def with_note(results, text):
    moment = results.period.end
    note = Mark(kind="note", start=moment, end=moment, text=text)
    return results.history.replace(marks=(*results.history.marks, note))


def notes_in(folder):
    return [mark.text for mark in api.load_pump(folder).history.marks if mark.kind == "note"]


def room_needed(screen):
    """The window may be made smaller than its pages want, so they are asked themselves."""
    if not isinstance(screen, MainWindow):
        return screen.minimumSizeHint().expandedTo(screen.size())
    pages = screen.centralWidget()
    return pages.minimumSizeHint() + screen.size() - pages.size()


def too_large(screens):
    sizes = {name: room_needed(screen).toTuple() for name, screen in screens}
    assert len(sizes) >= 4
    return {name: size for name, size in sizes.items() if size[0] > WIDTH or size[1] > HEIGHT}


def test_every_screen_fits_a_small_laptop(window, open_sample):
    workspace = open_sample(FLEET)
    window.messages.show_message("A message takes room too.", "good", [("Act", print)])
    urgent = window.project.chosen_pump
    assert too_large(pages(window, urgent)) == {}
    assert too_large(dialogs(window, sorted(workspace.folder.glob("exports/*.*")))) == {}


def test_a_taller_window_opens_on_more_tags(window, open_sample):
    open_sample(MAIN)
    few = window.project.show_pump("P-101", "trends").tags
    window.project.show_fleet()
    window.resize(WIDTH, HEIGHT + 150)
    rest(window)
    assert len(window.project.show_pump("P-101", "trends").tags) > len(few) >= 3


def test_the_keyboard_reaches_the_plots_tools_and_the_wizards_steps(window, open_sample):
    open_sample(MAIN)
    trends = window.project.show_pump("P-101", "trends")
    window.project.tree.setFocus()
    reached = set()
    for _ in range(25):
        press(window, "Tab")
        reached.add(window.focusWidget())
    assert {trends.chart, *trends.toolbar.tools.values()} <= reached

    wizard = window.project.show_pump("P-101", "wizard")
    wizard.steps[0].setFocus()
    press(window, "Right")
    assert wizard.step == Step.CLUSTER


def test_a_pump_with_no_data_and_a_long_name_has_every_page(window, tmp_path):
    name = "<h1>Boiler feed & condensate return " * 8
    api.add_pump(api.create_project(tmp_path / "plant"), name)
    drop(window, tmp_path / "plant")
    assert too_large(pages(window, name.strip())) == {}


def test_a_sample_opens_from_the_start_page_and_is_remembered_with_the_theme(window):
    click(window, api.list_samples()[0].title)
    folder = window.project.workspace.folder
    window.set_theme("dark")
    rest(window)
    assert window.grab().toImage().pixelColor(WIDTH - 3, HEIGHT // 2).lightness() < 64
    window.close()

    again = MainWindow()
    again.show()
    assert current_theme().dark
    click(again, folder.name)
    assert again.project.workspace.folder == folder
    again.set_theme("light")
    again.close()


def test_f1_opens_the_manual_at_the_step_in_view(window, open_sample):
    open_sample(MAIN)
    window.project.show_pump("P-101", "wizard").show_step(Step.REVIEW)
    press(window, "F1")
    browser = window.manual.browser
    assert browser.cursorForPosition(browser.rect().topLeft()).block().text() in (
        "3. Review PF-IFF",
        browser.document().find("3. Review PF-IFF").block().previous().text(),
    )
    type_into(window.manual.search, "morning round")
    assert window.manual.page == "tutorial"


def leads_somewhere(page, anchor):
    if not (anchor and page.exists()):
        return page.exists()
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return anchor in map(anchor_of, headings)


def test_every_help_topic_is_in_the_manual(window, open_sample):
    open_sample(MAIN)
    topics = [*pump_page.HELP_TOPICS.values(), *wizard.HELP_TOPICS.values()]
    fleet = window.project.show_fleet()
    for tab in range(fleet.tabs.count()):
        fleet.tabs.setCurrentIndex(tab)
        topics.append(fleet.help_topic)
    for page, _, anchor in (topic.partition("#") for topic in topics):
        assert leads_somewhere(MANUAL / f"{page}.md", anchor), (page, anchor)


def test_every_link_in_the_manual_and_the_readme_leads_somewhere():
    for page in (*MANUAL.glob("*.md"), MANUAL.parent / "README.md"):
        links = re.findall(r"\]\(([^):#]*)#?([\w-]*)\)", page.read_text(encoding="utf-8"))
        for name, anchor in links:
            assert leads_somewhere(page.parent / (name or page.name), anchor), (page, name, anchor)


def test_errors_are_shown_and_logged_and_the_window_lives_on(window, open_sample, qtbot):
    workspace = open_sample(MAIN)
    workspace.run("Dividing", work.divide_by_zero)
    rest(window)
    click(window, "Copy details")
    assert "in divide_by_zero" in QApplication.clipboard().text()
    assert "in divide_by_zero" in log_path().read_text()
    log_path().unlink()

    workspace.run("Training", work.die)
    rest(window)
    assert "stopped unexpectedly during “Training”" in window.messages.text

    with qtbot.waitSignal(window.jobs.progressed, timeout=60_000):
        workspace.run("Spinning", work.spin, rewrites=["history"])
    workspace.edit_history("P-101", with_note(workspace.results("P-101"), "early"), "Add note")
    assert "not made" in window.messages.text
    click(window, "Cancel")
    assert not window.job_strip.bar.isVisible()

    for text in ("one", "two"):
        workspace.edit_history("P-101", with_note(workspace.results("P-101"), text), "Add note")
    window.close()
    assert notes_in(workspace.folder) == ["one", "two"]


def test_missing_samples_are_named_and_the_rest_opens(window, tmp_path):
    folder = api.copy_sample(MAIN, tmp_path)
    for part in folder.glob("parts/samples*"):
        part.unlink()
    drop(window, folder)
    assert "Import it again" in window.messages.text
    assert window.project.workspace.results("P-101").learned
    assert {"train", "results"} <= dict(pages(window, "P-101")).keys()


def test_a_folder_that_is_no_project_is_refused_in_place(window, tmp_path):
    window.opener.open(tmp_path)
    rest(window)
    assert "not a pumpdiag project" in window.messages.text
    assert window.project is None


def test_a_new_project_never_lands_in_a_folder_that_is_in_use(window, tmp_path):
    (tmp_path / "Plant").mkdir()
    (tmp_path / "Plant" / "budget.xlsx").touch()
    press(window, "Ctrl+N")
    dialog = open_dialog(window)
    type_into(dialog.field, "Plant")
    click(window, "Create")
    assert "in use" in dialog.message.text
    dialog.reject()


@pytest.mark.parametrize(
    ("file", "pump"),
    [
        ("p-101 week.csv", "P-101"),
        ("P101_2024.csv", "P-101"),
        ("export P-102B.xlsx", "P-102B"),
        ("P-101 and P-102.csv", None),
        ("SAP2024.csv", None),
        ("PI_2024.csv", None),
        ("PM01 orders.csv", None),
    ],
)
def test_a_files_name_suggests_its_pump(tmp_path, file, pump):
    assert pump_named_by(tmp_path / file, ["P-101"]) == pump


def test_names_in_backticks_get_quotation_marks():
    assert for_the_window("It has `a` and `b`.") == "It has “a” and “b”."


def run_python(code, *arguments, **environment):
    inherited = {key: value for key, value in os.environ.items() if "DISPLAY" not in key}
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(
        command, env=inherited | environment, capture_output=True, text=True, timeout=180
    )


_CLOSE_IN_MID_JOB = """
import sys
from pathlib import Path
from pumpdiag.gui import app
from pumpdiag.gui.window.main_window import MainWindow

def start(window):
    def train(*_):
        from pumpdiag import api
        view = window.project
        view.show_pump("P-101", "trends")
        window.jobs.progressed.connect(lambda *_: (sys.stderr.write("mid-job"), window.close()))
        view.workspace.run("Training", api.learn, view.workspace.folder)
    window.opener.opened.connect(lambda *_: window.reader.read(lambda: None, train))

def give_up(window, error):
    sys.stderr.write(f"Traceback: {error!r}")
    window.close()

MainWindow.warm_up, MainWindow.report = start, give_up
sys.stdout = None
sys.exit(app.run(Path(sys.argv[1])))
"""


def test_closing_in_mid_job_exits_cleanly_and_changes_nothing(tmp_path):
    folder = api.copy_sample(MAIN, tmp_path)
    before = (folder / "project.json").read_bytes()
    ran = run_python(_CLOSE_IN_MID_JOB, folder)
    assert ran.returncode == 0
    assert "mid-job" in ran.stderr and "Traceback" not in ran.stderr
    assert (folder / "project.json").read_bytes() == before
    assert not log_path().exists()


_LIST_MODULES_AT_LAUNCH = """
import sys
from pumpdiag.cli import main
from pumpdiag.gui.window.main_window import MainWindow
MainWindow.warm_up = lambda window: (print(*sys.modules), window.close())
sys.exit(main([]))
"""


def test_the_start_page_waits_for_no_heavy_library():
    loaded = set(run_python(_LIST_MODULES_AT_LAUNCH).stdout.split())
    assert "PySide6" in loaded
    assert not loaded & {"pandas", "pydantic", "pyqtgraph", "sklearn", "scipy", "openpyxl"}


_LAUNCH = "import sys; from pumpdiag.cli import main; sys.exit(main([]))"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_with_no_display_it_says_how_to_work_without_one():
    ran = run_python(_LAUNCH, QT_QPA_PLATFORM="")
    assert ran.returncode == 2
    assert "no display" in ran.stderr and "--report" in ran.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack these libraries")
@pytest.mark.parametrize("library", ["libEGL.so.1", "libxcb-icccm.so.4"])
def test_with_a_library_unusable_it_says_what_to_install(tmp_path, library):
    (tmp_path / library).touch()
    display = str(tmp_path / "display:0")
    ran = run_python(_LAUNCH, QT_QPA_PLATFORM="", DISPLAY=display, LD_LIBRARY_PATH=str(tmp_path))
    assert ran.returncode == 2
    assert library in ran.stderr and "apt install" in ran.stderr
