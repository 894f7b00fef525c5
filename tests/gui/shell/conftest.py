import pytest

from pumpdiag import api
from pumpdiag.gui.error_log import log_path
from pumpdiag.gui.window.main_window import MainWindow
from tests.gui.shell.screens import rest


@pytest.fixture
def window(nothing_leaks, qtbot, tmp_path):
    """Any unexpected error that it logs fails the test."""
    made = MainWindow()
    for purpose in ("projects", "reports", "packed"):
        made.preferences.remember_folder(purpose, tmp_path)
    made.resize(1280, 650)
    made.show()
    qtbot.waitExposed(made)
    yield made
    made.close()
    made.deleteLater()
    assert not log_path().exists(), log_path().read_text()


@pytest.fixture
def open_sample(window, tmp_path):
    def open_copy(name):
        window.opener.open(api.copy_sample(name, tmp_path))
        rest(window)
        return window.project.workspace

    return open_copy
