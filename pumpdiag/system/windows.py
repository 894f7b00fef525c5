"""The limits that Windows sets, from Microsoft's "Naming Files, Paths, and Namespaces"."""

import re
import sys
from contextlib import suppress
from pathlib import PureWindowsPath

OLDEST_BUILD = 17763
"""Windows 10 version 1809, which Qt needs. The setup program checks the same."""
LONGEST_PATH = 259
FORBIDDEN_CHARACTER = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
DEVICE_NAME = re.compile(r"(?i)^(CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(COM|LPT)[1-9¹²³]) *(?=\.|$)")


def name_fault(path: PureWindowsPath) -> str:
    """Some of these raise no error: `NUL.csv` vanishes, and `12:30.csv` hides in a file `12`."""
    for name in path.parts[bool(path.anchor) :]:
        if found := FORBIDDEN_CHARACTER.search(name):
            return f"Windows does not allow {found[0]!r} in a name."
        if found := DEVICE_NAME.match(name):
            return f"Windows keeps the name {found[1]} for a device."
        if name.endswith((" ", ".")) and name != "..":
            return "Windows does not allow a name to end in a space or a dot."
    return ""


def excess_length(path: PureWindowsPath, room: int = 0) -> int:
    """By how much a full path is too long, if `room` more characters must fit after it."""
    if str(path).startswith("\\\\?\\"):
        return 0
    excess = len(str(path).encode("utf-16-le", "surrogatepass")) // 2 + room - LONGEST_PATH
    return excess if excess > 0 and not _allows_long_paths() else 0


def is_too_old() -> bool:
    if sys.platform == "win32":
        return sys.getwindowsversion().build < OLDEST_BUILD
    return False


def registry_value(key: str, name: str) -> object:
    """None where there is none, as on any other system."""
    if sys.platform == "win32":
        import winreg

        root, _, inner = key.partition("\\")
        with suppress(OSError), winreg.OpenKey(getattr(winreg, root), inner) as opened:
            return winreg.QueryValueEx(opened, name)[0]
    return None


def _allows_long_paths() -> bool:
    key = r"HKEY_LOCAL_MACHINE\SYSTEM\CurrentControlSet\Control\FileSystem"
    return registry_value(key, "LongPathsEnabled") == 1
