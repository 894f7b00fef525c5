"""What the window remembers between runs, outside any project."""

import os
from pathlib import Path

from platformdirs import user_data_path, user_documents_path
from PySide6.QtCore import QByteArray, QSettings

_MOST_RECENT = 8


def home() -> Path:
    """Holds the preferences and the error log. PUMPDIAG_HOME moves it, say to a USB stick."""
    return Path(os.environ.get("PUMPDIAG_HOME") or user_data_path("pumpdiag", appauthor=False))


class Preferences:
    def __init__(self) -> None:
        self._store = QSettings(str(home() / "window.ini"), QSettings.Format.IniFormat)

    def text(self, key: str, default: str = "") -> str:
        return str(self._store.value(key, default))

    def layout(self, key: str) -> QByteArray:
        stored = self._store.value(key)
        return stored if isinstance(stored, QByteArray) else QByteArray()

    def remember(self, key: str, value: str | QByteArray) -> None:
        self._store.setValue(key, value)
        self._store.sync()

    def last_folder(self, purpose: str) -> Path:
        candidates = (self.text(f"folders/{purpose}"), user_documents_path())
        return next((Path(c) for c in candidates if c and Path(c).is_dir()), Path.home())

    def remember_folder(self, purpose: str, folder: Path) -> None:
        self.remember(f"folders/{purpose}", str(folder))

    @property
    def recent_projects(self) -> list[Path]:
        return [Path(line) for line in self.text("recent").splitlines()]

    def remember_project(self, folder: Path) -> None:
        recent = dict.fromkeys([folder.resolve(), *self.recent_projects])
        self.remember("recent", "\n".join(map(str, list(recent)[:_MOST_RECENT])))
