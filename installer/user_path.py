"""Run by the setup program on Windows: `user_path.py add|remove FOLDER` edits the user's PATH.

NSIS cuts strings at 1,024 characters, so editing a long PATH there would destroy it.
"""

import ntpath
import sys


def edited(path: str, folder: str, *, add: bool) -> str:
    """Every other entry stays exactly as it was."""
    entries = path.split(";") if path else []
    others = [entry for entry in entries if _plain(entry) != _plain(folder)]
    return ";".join([*others, folder] if add else others)


def _plain(folder: str) -> str:
    return ntpath.normcase(folder).rstrip("\\")


if sys.platform == "win32" and __name__ == "__main__":
    import winreg

    action, folder = sys.argv[1:]
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            path, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            path, kind = "", winreg.REG_EXPAND_SZ
        winreg.SetValueEx(key, "Path", 0, kind, edited(path, folder, add=action == "add"))
