"""A fresh Wine prefix on a display of its own.

Wine 8 lacks parts of Windows 10. They are mended in the prefix, never in what is shipped.
"""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread
from typing import TypeVar

from PIL import Image, ImageGrab

from installer.tools import emptied, run

T = TypeVar("T")
COMPILER = "x86_64-w64-mingw32-gcc"
_PATIENCE_SECONDS = 600
_RANDOM_BYTES = """
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) {
    return RtlGenRandom(data, (ULONG)size);
}
"""


class Wine:
    def __init__(self, prefix: Path, display: str) -> None:
        self._prefix, self.display, self.drive = prefix, display, prefix / "drive_c"
        self._lines: list[bytes] = []
        self._environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(emptied(prefix / "home")),
            "LANG": "C.UTF-8",
            "DISPLAY": display,
            "WINEPREFIX": str(prefix),
            "WINEDEBUG": "-all",
            # No Mono or Gecko to fetch, no entries in Linux's menus, no crash dialog to wait on.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;ucrtbase=n,b",
        }

    def start(self, *command: str | Path, folder: Path | None = None) -> subprocess.Popen[bytes]:
        # Under Wine, Python does not start if its output is a Linux file; a pipe works.
        process = subprocess.Popen(
            ["wine", *map(str, command)],
            env=self._environment,
            cwd=folder or self._prefix,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self._lines = []
        self._reader = Thread(target=self._lines.extend, args=[process.stdout], daemon=True)
        self._reader.start()
        return process

    def run(self, *command: str | Path, folder: Path | None = None, expect: int = 0) -> None:
        code = self.start(*command, folder=folder).wait(_PATIENCE_SECONDS)
        if code != expect:
            words = " ".join(map(str, command))
            sys.exit(f"{words} ended with {code}, not {expect}:\n{self.output()}")

    def output(self) -> str:
        """What the latest program printed."""
        self._reader.join(5)  # Wine's background programs can hold the pipe open.
        return b"".join(self._lines).decode(errors="replace")

    def wait_for(self, found: Callable[[], T], what: str, seconds: float = 120) -> T:
        deadline = time.monotonic() + seconds
        while not (result := found()):
            if time.monotonic() > deadline:
                screen = self._prefix / "screen.png"
                self.screenshot().save(screen)
                sys.exit(f"Gave up waiting for {what}. The screen is in {screen}\n{self.output()}")
            time.sleep(0.3)
        return result

    def screenshot(self) -> Image.Image:
        return ImageGrab.grab(xdisplay=self.display)

    def still_screenshot(self) -> Image.Image:
        """Once the screen has stopped changing."""
        picture = self.screenshot()
        for _ in range(20):
            time.sleep(3)
            earlier, picture = picture, self.screenshot()
            if picture == earlier:
                break
        return picture

    def pretend(self, version: str) -> None:
        self.run("winecfg", "-v", version)
        self.settle()

    def settle(self) -> None:
        """Wait until every program has ended. The next one sees changes to PATH."""
        run("wineserver", "--wait", env=self._environment, timeout=_PATIENCE_SECONDS)

    def stop(self) -> None:
        subprocess.run(["wineserver", "--kill"], env=self._environment)

    def xdotool(self, *words: str) -> str:
        done = subprocess.run(["xdotool", *words], env=self._environment, capture_output=True)
        return done.stdout.decode().strip()

    def windows_path(self, path: Path) -> str:
        return "C:\\" + "\\".join(path.relative_to(self.drive).parts)

    def mend(self, ucrt: Path, qt_core: bytes) -> None:
        system = self.drive / "windows/system32"
        shutil.copyfile(ucrt, system / "ucrtbase.dll")  # numpy needs crealf
        _compile(_RANDOM_BYTES, system / "bcryptprimitives.dll")  # for calamine
        # Qt links to Windows' ICU for rare text encodings, which pumpdiag leaves to Python.
        names = set(re.findall(rb"\b(?:ucnv|UCNV|ucol|ucal|uenum|u)_\w+", qt_core))
        stubs = (f"__declspec(dllexport) void *{name.decode()}() {{ return 0; }}" for name in names)
        _compile("\n".join(stubs), system / "icuuc.dll")


@contextmanager
def fresh_wine(prefix: Path) -> Iterator[Wine]:
    screen = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        "1366x768x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(screen, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout
        wine = Wine(emptied(prefix), f":{int(server.stdout.readline())}")
        try:
            wine.run("wineboot", "--init")
            wine.pretend("win10")
            yield wine
        finally:
            wine.stop()
            server.terminate()


def _compile(source: str, library: Path) -> None:
    run(COMPILER, "-shared", "-x", "c", "-", "-o", library, input=source, stdin=None)
