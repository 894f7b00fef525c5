import os
import shutil

import pytest
from hypothesis import settings

from pumpdiag import api
from pumpdiag.gui.display_check import require_display

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

try:
    require_display()
    pytest_plugins = ["pytestqt.plugin"]
except api.InputError as error:
    if os.environ.get("CI"):
        raise
    collect_ignore = ["gui"]
    no_window = f"The window's tests were left out. {error}"

    def pytest_terminal_summary(terminalreporter):
        terminalreporter.write_line(no_window, yellow=True)


@pytest.fixture(scope="session")
def small_plant(tmp_path_factory):
    """A folder with history.csv, failures.csv and future.csv."""
    from tests.small_plant import write_small_plant

    return write_small_plant(tmp_path_factory.mktemp("plant"))


@pytest.fixture(scope="session")
def learned_once(small_plant, tmp_path_factory):
    folder = tmp_path_factory.mktemp("learned") / "project"
    sensors, failures = small_plant / "history.csv", small_plant / "failures.csv"
    api.learn(folder, pump="P-101", sensors=sensors, failures=failures)
    return folder


@pytest.fixture
def learned_project(learned_once, tmp_path):
    """A test's own copy of a project that has learned the small plant's history as P-101."""
    return shutil.copytree(learned_once, tmp_path / "project")
