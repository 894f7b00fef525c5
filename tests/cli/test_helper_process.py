import os

import pytest

from pumpdiag.system import helper_process
from pumpdiag.system.helper_process import helper_with, import_ahead, in_helper

_NOT_LOADED = "pickletools"


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.delitem(helper_process.sys.modules, _NOT_LOADED, raising=False)


def where(dies_unless_in, progress):
    progress(0.5, "Half")
    if dies_unless_in not in (None, os.getpid()):
        os._exit(1)
    return os.getpid()


def refuse(progress):
    raise ValueError(os.getpid())


def test_work_is_done_in_the_helper_with_progress():
    told = []
    with helper_with(_NOT_LOADED):
        assert in_helper(where, None, progress=lambda *at: told.append(at)) != os.getpid()
    assert told == [(0.5, "Half")]
    assert in_helper(where, None, progress=print) == os.getpid()


def is_loaded(module, progress):
    return module in helper_process.sys.modules


def test_a_module_is_imported_ahead_where_the_work_will_be_done(monkeypatch):
    monkeypatch.delitem(helper_process.sys.modules, "tabnanny", raising=False)
    with helper_with(_NOT_LOADED):
        import_ahead("tabnanny")
        assert in_helper(is_loaded, "tabnanny", progress=print)
    assert not is_loaded("tabnanny", print)
    import_ahead("tabnanny")
    assert is_loaded("tabnanny", print)


def test_an_error_meanwhile_leaves_no_answer_for_the_next_call():
    with helper_with(_NOT_LOADED):
        with pytest.raises(ValueError):
            in_helper(where, None, progress=print, meanwhile=lambda: refuse(print))
        assert in_helper(is_loaded, "os", progress=print) is True


def test_work_is_done_here_if_the_helper_dies_or_meets_an_error(capfd):
    with helper_with(_NOT_LOADED):
        assert in_helper(where, os.getpid(), progress=lambda *at: None) == os.getpid()
    with helper_with(_NOT_LOADED), pytest.raises(ValueError, match=str(os.getpid())):
        in_helper(refuse, progress=print)
    assert not capfd.readouterr().err
