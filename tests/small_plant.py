"""A small simulated plant, and the real command line, for tests of whole jobs."""

import hashlib
import os
import subprocess
import sys

import pandas as pd
import pytest

from tests.benchmarks.plant import write_plant


def write_small_plant(folder, seed=3):
    return write_plant(folder, seed, history_days=400, future_days=200, step="1h")


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def write(frame, path):
    frame.to_csv(path, index=False)
    return path


def pumpdiag(*arguments, **options):
    command = [sys.executable, "-m", "pumpdiag", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def contents(folder):
    """Every file's hash, to show that a folder has not changed."""
    files = (p for p in folder.rglob("*") if p.is_file() and p.name != ".pumpdiag.lock")
    return {p.relative_to(folder): hashlib.sha256(p.read_bytes()).hexdigest() for p in files}


def without_the_right_to_write_anywhere():
    """Root ignores permissions, unless it starts without CAP_DAC_OVERRIDE."""
    import ctypes

    drop_from_bounding_set, dac_override = 24, 1
    if os.geteuid() == 0:
        ctypes.CDLL(None).prctl(drop_from_bounding_set, dac_override, 0, 0, 0)


def read_only(folder):
    """Makes it so, and gives the options for a process that must respect that."""
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o555)
    limited = {"preexec_fn": without_the_right_to_write_anywhere}
    if subprocess.run(["touch", folder / "probe"], **limited).returncode == 0:
        pytest.skip("this user can write to read-only folders")
    return limited
