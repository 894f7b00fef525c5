"""Makes the manual's screenshots, or shoots every screen.

xvfb-run -a -s "-screen 0 1920x1080x24" python -m tests.screenshots
QT_SCALE_FACTOR=1.5 python -m tests.screenshots --every-screen OUT --size 1280x650 --theme dark
"""

import argparse
import os
import tempfile
from pathlib import Path

from PIL import Image
from PySide6.QtWidgets import QApplication

from pumpdiag import api
from pumpdiag.gui.window.main_window import MainWindow
from pumpdiag.system.bundled import MANUAL
from tests.gui.shell.screens import dialogs, open_dialog, pages, rest

MAIN, FLEET = "three-failure-modes", "small-fleet"
IN_THE_MANUAL = ("summary", "trends", "review", "train")


def shoot(widget, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    widget.grab().save(str(path))


def shoot_for_manual(widget, name):
    path = MANUAL / "images" / f"{name}.png"
    shoot(widget, path)
    # 256 colours look the same, and take a third of the room in the installer.
    with Image.open(path) as picture:
        picture.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(path)


def opened(window, folder):
    window.opener.open(folder)
    rest(window)
    return window.project.workspace


def for_the_manual(window, scratch):
    shoot_for_manual(window, "start")
    workspace = opened(window, api.copy_sample(FLEET, scratch))
    for name, screen in pages(window, "P-201B"):
        if name in IN_THE_MANUAL:
            shoot_for_manual(screen, name)
    exports = workspace.folder / "exports"
    window.project.importer.take(sorted((exports / "next-week").iterdir()))
    rest(window)
    shoot_for_manual(window, "fleet")
    shoot_set_up(window, exports, scratch)


def shoot_set_up(window, exports, scratch):
    opened(window, api.create_project(Path(scratch) / "plant"))
    window.project.importer.take(sorted(exports.glob("*.*")))
    open_dialog(window).confirm.click()  # How the log is read.
    shoot_for_manual(dialog := open_dialog(window), "set-up")
    dialog.reject()


def every_screen(window, project, pump, out):
    shoot(window, out / "start.png")
    workspace = opened(window, project)
    pump = pump or min(workspace.assessments.values(), key=lambda found: found.urgency).pump
    for name, screen in pages(window, pump):
        shoot(screen, out / f"{name}.png")
    for name, screen in dialogs(window, sorted(project.glob("exports/*.*"))):
        shoot(screen, out / f"{name}.png")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every-screen", type=Path, metavar="OUT")
    parser.add_argument("--project", default=MAIN, help="a sample's name or a project's folder")
    parser.add_argument("--pump")
    parser.add_argument("--size", default="1366x697", help="the window, less its title bar")
    parser.add_argument("--theme", choices=("light", "dark"), default="light")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="pumpdiag-") as scratch:
        os.environ["PUMPDIAG_HOME"] = scratch
        app = QApplication([])
        window = MainWindow()
        window.set_theme(given.theme)
        window.resize(*map(int, given.size.split("x")))
        window.show()
        try:
            rest(window)
            if given.every_screen:
                project = Path(given.project)
                project = project if project.is_dir() else api.copy_sample(given.project, scratch)
                every_screen(window, project, given.pump, given.every_screen)
            else:
                for_the_manual(window, scratch)
        finally:
            window.close()
            rest(window)
            app.quit()


if __name__ == "__main__":
    main()
