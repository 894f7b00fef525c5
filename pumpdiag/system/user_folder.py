"""Where pumpdiag keeps what belongs to no project."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    """Holds the preferences and the error log. PUMPDIAG_HOME moves it, say to a USB stick."""
    return Path(os.environ.get("PUMPDIAG_HOME") or user_data_path("pumpdiag", appauthor=False))
