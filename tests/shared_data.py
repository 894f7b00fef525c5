"""Other people's data lives beside the checkout, never in it."""

import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("PUMPDIAG_SHARED", Path(__file__).resolve().parents[2] / "shared"))


def shared(relative):
    path = FOLDER / relative
    if not path.exists():
        pytest.skip(f"{relative} is not in {FOLDER}; set PUMPDIAG_SHARED to the data folder")
    return path
