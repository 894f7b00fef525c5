"""Whether a window can be opened at all. Qt aborts the process where it cannot."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

from pumpdiag.domain.errors import InputError
from pumpdiag.system import windows

WITHOUT_A_WINDOW = (
    "Or work without a window: `pumpdiag demo --report report.xlsx` writes a sample report, and "
    "`pumpdiag --help` lists the other commands."
)
_BASE_PACKAGES = "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon0"
_X11_PACKAGES = (
    "libxkbcommon-x11-0 libx11-xcb1 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-image0 "
    "libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-xkb1"
)
_TRIAL = "from PySide6.QtGui import QGuiApplication; QGuiApplication([])"


def require_display() -> None:
    if windows.is_too_old():
        cause = "The window needs Windows 10 version 1809 or later."
        raise InputError(cause, f"Update Windows. {WITHOUT_A_WINDOW}")
    try:
        from PySide6 import QtCore, QtWidgets  # noqa: F401
    except ImportError as error:
        raise _libraries_missing(error) from error
    if not sys.platform.startswith("linux"):
        return
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    if platform.startswith(("offscreen", "minimal")):
        return
    if not platform and not os.environ.get("DISPLAY") and not os.environ.get("WAYLAND_DISPLAY"):
        raise _no_display()
    plugins = QtCore.QLibraryInfo.path(QtCore.QLibraryInfo.LibraryPath.PluginsPath)
    if platform in ("", "xcb") and not os.environ.get("WAYLAND_DISPLAY"):
        _require_x11(Path(plugins) / "platforms" / "libqxcb.so")
    elif subprocess.run([sys.executable, "-c", _TRIAL], capture_output=True).returncode:
        raise _libraries_missing("Qt could not start on this desktop")


def _require_x11(plugin: Path) -> None:
    """Asked directly, as a trial start of Qt would add a quarter to the launch time."""
    try:
        ctypes.CDLL(str(plugin))
        xcb = ctypes.CDLL("libxcb.so.1")
    except OSError as error:
        raise _libraries_missing(error) from error
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Left open: an X server resets when its last client goes, and would turn Qt away meanwhile.
    if xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None))):
        raise _no_display()


def _no_display() -> InputError:
    return InputError(
        "There is no display to open the window on.",
        f"Start pumpdiag from a desktop session. {WITHOUT_A_WINDOW}",
    )


def _libraries_missing(cause: object) -> InputError:
    remedy = "Install pumpdiag again."
    if sys.platform.startswith("linux"):
        packages = f"{_BASE_PACKAGES} {_X11_PACKAGES} fonts-dejavu-core"
        remedy = f"On Debian or Ubuntu, run `sudo apt install {packages}`."
    return InputError(
        f"The window needs system libraries that could not be loaded ({cause}).",
        f"{remedy} {WITHOUT_A_WINDOW}",
    )
