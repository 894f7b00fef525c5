"""The system's file dialogs, each opening where it was last used."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from pumpdiag.gui.preferences import Preferences
from pumpdiag.system.windows import DEVICE_NAME, FORBIDDEN_CHARACTER

EXPORT_ENDINGS = (
    *(".csv", ".tsv", ".txt", ".dat", ".gz", ".parquet"),
    *(".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"),
)
EXPORTS = f"Exports and logs ({' '.join(f'*{ending}' for ending in EXPORT_ENDINGS)});;All files (*)"
PACKED = "Packed projects (*.zip)"
PICTURES = "Pictures (*.png *.jpg *.jpeg *.bmp *.gif)"
WORKBOOKS = "Excel workbooks (*.xlsx)"


class Pickers:
    def __init__(self, window: QWidget, preferences: Preferences) -> None:
        self._window, self.preferences = window, preferences

    def folder(self, title: str, purpose: str) -> Path | None:
        chosen = QFileDialog.getExistingDirectory(self._window, title, self._start(purpose))
        return self._remember(purpose, chosen)

    def file(self, title: str, purpose: str, kinds: str) -> Path | None:
        chosen, _ = QFileDialog.getOpenFileName(self._window, title, self._start(purpose), kinds)
        return self._remember(purpose, chosen)

    def files(self, title: str, purpose: str, kinds: str) -> list[Path]:
        chosen, _ = QFileDialog.getOpenFileNames(self._window, title, self._start(purpose), kinds)
        self._remember(purpose, chosen[0] if chosen else "")
        return list(map(Path, chosen))

    def target(self, title: str, purpose: str, kinds: str, suggested: Path) -> Path | None:
        """Ask where to save. An ending added here never replaces a file, as nobody was asked."""
        typed, _ = QFileDialog.getSaveFileName(self._window, title, str(suggested), kinds)
        chosen = self._remember(purpose, typed)
        if chosen is None or chosen.suffix.lower() == suggested.suffix:
            return chosen
        return free_path(chosen.parent, chosen.name, suggested.suffix)

    def suggestion(self, purpose: str, name: str, ending: str) -> Path:
        return free_path(self.preferences.last_folder(purpose), name, ending)

    def _start(self, purpose: str) -> str:
        return str(self.preferences.last_folder(purpose))

    def _remember(self, purpose: str, chosen: str) -> Path | None:
        if not chosen:
            return None
        self.preferences.remember_folder(purpose, Path(chosen).parent)
        return Path(chosen)


def file_name_for(name: str) -> str:
    """The name without what Windows forbids in a file name."""
    return DEVICE_NAME.sub(r"\1-", FORBIDDEN_CHARACTER.sub("-", name)[:120].strip(" ."))


def free_path(folder: Path, name: str, ending: str) -> Path:
    name, number = file_name_for(name), 1
    path = folder / f"{name}{ending}"
    while path.exists():
        number += 1
        path = folder / f"{name} ({number}){ending}"
    return path
