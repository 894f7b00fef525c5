"""Install the Windows build in a fresh Wine prefix, use it, and uninstall it."""

import json
import shutil
import sys
import zipfile
from pathlib import Path

from installer.runtime import SITE_PACKAGES, conda_python
from installer.same_results import JOBS, LEARN, compare_workbooks, lay_out_exports
from installer.tools import (
    HERE,
    PORTABLE_NAME,
    SETUP_NAME,
    checksums,
    emptied,
    files_in,
    folder_options,
    require,
    run,
    say,
)
from installer.wine import COMPILER, Wine, fresh_wine

_STILL_RUNNING, _WINDOWS_TOO_OLD = 3, 5  # as in setup.nsi
# Longer than NSIS can hold, and with a variable that must stay unexpanded.
_USER_PATH = ";".join(["%USERPROFILE%\\tools", *(f"C:\\some\\program\\{n}" for n in range(80))])


def main() -> None:
    parser = folder_options(__doc__)
    parser.add_argument(
        "--earlier", type=Path, metavar="SETUP.exe", help="a release to upgrade from"
    )
    options = parser.parse_args()
    require("wine", "Xvfb", "xdotool", COMPILER, "micromamba")
    built = options.out / "windows"
    if not (built / SETUP_NAME).exists():
        sys.exit(f"{built / SETUP_NAME} is missing. Build it: uv run python -m installer.build")
    if options.earlier and not options.earlier.is_file():
        sys.exit(f"{options.earlier} is missing.")
    say("Making a fresh Wine prefix")
    with fresh_wine(options.work / "wine") as wine:
        with zipfile.ZipFile(built / PORTABLE_NAME) as portable:
            qt_core = portable.read(f"pumpdiag/runtime/{SITE_PACKAGES}/PySide6/Qt6Core.dll")
        wine.mend(conda_python(options.work) / "ucrtbase.dll", qt_core)
        laptop = _Laptop(wine, built, emptied(options.out / "wine-check"))
        laptop.refuse_old_windows()
        laptop.install()
        laptop.open_from_start_menu()
        laptop.match_linux(emptied(options.work / "linux"))
        laptop.run_a_background_job()
        laptop.meet_windows_limits()
        laptop.fail_to_start()
        if options.earlier:
            laptop.use_earlier_release(options.earlier.resolve())
        laptop.upgrade()
        if options.earlier:
            laptop.carry_on_with_earlier_project()
        laptop.uninstall()
        laptop.run_portable()
    say(f"All checks passed under Wine. Look at the screenshots in {laptop.pictures}")


def _expect(condition: object, claim: str) -> None:
    if not condition:
        sys.exit(f"FAILED  {claim}")
    say(f"ok  {claim}")


class _Laptop:
    def __init__(self, wine: Wine, built: Path, pictures: Path) -> None:
        self.wine, self.built, self.pictures = wine, built, pictures
        self.user = next(path for path in wine.drive.glob("users/*") if path.name != "Public")
        self.program = self.user / "AppData/Local/Programs/pumpdiag"
        self.jobs = self.user / "펌프 études"
        start_menu = self.user / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs"
        self.shortcut = start_menu / "pumpdiag.lnk"

    def refuse_old_windows(self) -> None:
        self.wine.pretend("win81")
        self.wine.run(self.built / SETUP_NAME, "/S", expect=_WINDOWS_TOO_OLD)
        _expect(not self.program.exists(), "setup refuses a Windows that is too old")
        self.wine.pretend("win10")

    def install(self) -> None:
        self._set_up()
        _expect(self._is_as_listed(), "a silent install gives exactly the listed files")

    def open_from_start_menu(self) -> None:
        self.wine.start("start", self.wine.windows_path(self.shortcut))
        window = self._window("^pumpdiag$")
        self._photograph("start-page", "the Start-menu entry opens the window")
        self.wine.run(self.built / SETUP_NAME, "/S", expect=_STILL_RUNNING)
        _expect(self._is_as_listed(), "setup leaves a running pumpdiag alone")
        self._press(window, "ctrl+q")
        self.wine.settle()

    def match_linux(self, scratch: Path) -> None:
        # Linux runs the very code that was installed, whatever the checkout has become since.
        package = self.program / "runtime" / SITE_PACKAGES / "pumpdiag"
        shutil.copytree(package, scratch / "pumpdiag")
        on_linux, environment = scratch / "jobs", {"PYTHONPATH": str(scratch), "HOME": str(scratch)}
        lay_out_exports(package / "bundled/sample_projects", on_linux)
        shutil.copytree(on_linux, self.jobs)
        for words in JOBS:
            command, report = ("pumpdiag", *words), words[-1]
            run(sys.executable, "-m", *command, cwd=on_linux, env=environment)
            self.wine.run("cmd", "/c", *command, folder=self.jobs)
            numbers = compare_workbooks(on_linux / report, self.jobs / report)
            say(f"ok  pumpdiag {' '.join(words[:2])}: {numbers:,} figures match Linux")

    def run_a_background_job(self) -> None:
        project = self.jobs / "default"
        python = self.program / "runtime/pythonw.exe"
        # A changed setting leaves the model stale, so that Run all has work to do.
        stale = "from pumpdiag import api; api.set_settings('default', None, {'seed': 1})"
        self.wine.run(python, "-I", "-c", stale, folder=self.jobs)
        app = self.wine.start(python, "-I", "-m", "pumpdiag", self.wine.windows_path(project))
        window = self._window("^default .* pumpdiag$")

        def retrained() -> bool:
            (pump,) = json.loads((project / "project.json").read_bytes())["pumps"]
            return bool(pump["model"]["settings"].get("seed") == 1)

        self._press(window, "ctrl+r")
        self.wine.wait_for(retrained, "Run all to finish in the background")
        self._photograph("run-all", "Run all retrains the model in a background process")
        self._press(window, "ctrl+2")
        self._photograph("trends", "the trends are drawn")
        self._press(window, "ctrl+q")
        _expect(app.wait(120) == 0, "the window closes with exit code 0")
        self.wine.settle()
        logs = [log.read_text("utf-8") for log in self.user.rglob("errors.log")]
        _expect(not logs, "\n".join(["the window logged no error", *logs]))

    def meet_windows_limits(self) -> None:
        day_first = ("/v", "sShortDate", "/d", "dd/MM/yyyy", "/f")
        self.wine.run("reg", "add", "HKCU\\Control Panel\\International", *day_first)
        script = Path(shutil.copy(HERE / "on_windows.py", self.jobs)).name
        python = self.program / "runtime/python.exe"
        self.wine.run(python, "-I", script, "default", folder=self.jobs)
        for line in self.wine.output().splitlines():
            say(f"ok  {line}")

    def fail_to_start(self) -> None:
        library = self.program / "runtime" / SITE_PACKAGES / "PySide6/Qt6Gui.dll"
        quarantined = library.rename(self.user / library.name)
        self.wine.start("start", self.wine.windows_path(self.shortcut))
        box = self._window("^pumpdiag could not start$")
        self.wine.still_screenshot().save(self.pictures / "failed-start.png")
        self._press(box, "Return")
        self.wine.settle()
        quarantined.rename(library)
        (log,) = self.user.rglob("errors.log")
        _expect("DLL" in log.read_text("utf-8"), "a failure to start is shown and logged")

    def use_earlier_release(self, setup: Path) -> None:
        self.wine.run(setup, "/S")
        self.wine.settle()
        _expect(not self._is_as_listed(), f"{setup.name} is another build, and installs")
        self._pumpdiag("learn", "earlier", *LEARN)
        self.earlier = json.loads((self.jobs / "earlier/project.json").read_bytes())

    def carry_on_with_earlier_project(self) -> None:
        self._pumpdiag("diagnose", "earlier", "--sensors", "newer data.xlsx", "--report", "e.xlsx")
        (was,) = self.earlier["pumps"]
        (now,) = json.loads((self.jobs / "earlier/project.json").read_bytes())["pumps"]
        files, failures = (
            [[file["blocks"] for file in pump["sensor_files"]] for pump in (was, now)],
            [[(f["mode"], f["start"]) for f in p["history"]["failures"]] for p in (was, now)],
        )
        is_kept = files[0] == files[1][:-1] and failures[0] and failures[0] == failures[1]
        _expect(is_kept, "the earlier release's project keeps its files and failures")
        _expect((self.jobs / "e.xlsx").exists(), "and diagnoses new data")

    def upgrade(self) -> None:
        path = ("/v", "Path", "/t", "REG_EXPAND_SZ", "/d", _USER_PATH, "/f")
        self.wine.run("reg", "add", "HKCU\\Environment", *path)
        (self.program / "runtime" / SITE_PACKAGES / "pumpdiag/from_an_older_version.py").touch()
        projects = checksums(files_in(self.jobs), self.user)
        self._set_up()
        _expect(
            checksums(files_in(self.jobs), self.user) == projects, "setup leaves projects alone"
        )
        _expect(self._is_as_listed(), "installing over an installation leaves no stale file")
        added = f"{_USER_PATH};{self.wine.windows_path(self.program / 'bin')}"
        _expect(self._user_path() == added, "the user's PATH gained one entry and lost none")

    def uninstall(self) -> None:
        inside = shutil.copytree(self.jobs / "default", self.program / "saved in here")
        kept = files_in(self.jobs) + files_in(inside)
        before = checksums(kept, self.user)
        self.wine.run(self.program / "uninstall.exe", "/S")
        self.wine.settle()
        _expect(list(self.program.iterdir()) == [inside], "uninstalling removes the program")
        _expect(checksums(kept, self.user) == before, "and leaves projects alone")
        _expect(not self.shortcut.exists(), "and removes the Start-menu entry")
        _expect(self._user_path() == _USER_PATH, "and restores PATH")

    def run_portable(self) -> None:
        stick = self.wine.drive / "USB stick é"
        with zipfile.ZipFile(self.built / PORTABLE_NAME) as portable:
            portable.extractall(stick)
        command = ("pumpdiag\\bin\\pumpdiag.cmd", "demo", "--report", "report.xlsx")
        self.wine.run("cmd", "/c", *command, folder=stick)
        compare_workbooks(self.jobs / "sample.xlsx", stick / "report.xlsx")
        say("ok  the portable zip writes the same report")

    def _pumpdiag(self, *words: str) -> None:
        # By its full path: Wine does not pass on a PATH as long as the one that `upgrade` sets.
        launcher = self.wine.windows_path(self.program / "bin/pumpdiag.cmd")
        self.wine.run("cmd", "/c", launcher, *words, folder=self.jobs)

    def _set_up(self) -> None:
        self.wine.run(self.built / SETUP_NAME, "/S")
        self.wine.settle()

    def _is_as_listed(self) -> bool:
        unlisted = {self.program / "CONTENTS.txt", self.program / "uninstall.exe"}
        found = checksums((f for f in files_in(self.program) if f not in unlisted), self.program)
        listed = (self.built / "CONTENTS.txt").read_text("utf-8").split("SHA-256 sum:\n")[1]
        return found == listed

    def _user_path(self) -> str:
        self.wine.run("reg", "query", "HKCU\\Environment", "/v", "Path")
        return self.wine.output().split("REG_EXPAND_SZ")[-1].strip()

    def _window(self, title: str) -> str:
        search = ("search", "--onlyvisible", "--limit", "1", "--name", title)
        return self.wine.wait_for(lambda: self.wine.xdotool(*search), f"a window named {title}")

    def _press(self, window: str, keys: str) -> None:
        self.wine.xdotool("windowfocus", "--sync", window, "sleep", "1", "key", keys)

    def _photograph(self, name: str, claim: str) -> None:
        picture = self.wine.still_screenshot()
        picture.save(self.pictures / f"{name}.png")
        _expect(picture.getcolors(100) is None, claim)  # A blank window has fewer colours.


if __name__ == "__main__":
    main()
