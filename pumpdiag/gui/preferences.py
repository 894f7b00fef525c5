"""What the window remembers between runs, outside any project."""

import os
from pathlib import Path

from platformdirs import user_documents_path
from PySide6.QtCore import QByteArray, QSettings

from pumpdiag.system.user_folder import home

_MOST_RECENT = 8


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
        # Path.is_dir would raise for a network folder that has dropped.
        return next((Path(c) for c in candidates if os.path.isdir(c)), Path.home())  # noqa: PTH112

    def remember_folder(self, purpose: str, folder: Path) -> None:
        self.remember(f"folders/{purpose}", str(folder))

    @property
    def recent_projects(self) -> list[Path]:
        return [Path(line) for line in self.text("recent").splitlines()]

    def remember_project(self, folder: Path) -> None:
        recent = dict.fromkeys([folder.resolve(), *self.recent_projects])
        self.remember("recent", "\n".join(map(str, list(recent)[:_MOST_RECENT])))
