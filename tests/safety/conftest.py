import shutil

import pytest

from pumpdiag import api
from tests.safety.pump import DAY, NOW, running, saved


@pytest.fixture(scope="session")
def trained_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("safety")
    history = running()[: NOW - 10 * DAY]
    api.learn(folder / "project", pump="P-1", sensors=saved(history, folder / "history.csv"))
    return folder / "project"


@pytest.fixture
def project(trained_once, tmp_path):
    """P-1, learned from all but the last ten days of `running()`."""
    return shutil.copytree(trained_once, tmp_path / "project")


@pytest.fixture
def new():
    """Those ten days."""
    return running().iloc[-240:].copy()
