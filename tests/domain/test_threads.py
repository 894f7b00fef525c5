import threading

import pytest

from pumpdiag.domain.errors import InputError
from pumpdiag.system.threads import for_each_tag


def test_results_keep_the_order_of_the_tags_whichever_ends_first():
    second_ended = threading.Event()

    def work(tag):
        if tag == "first":
            assert second_ended.wait(30)
        second_ended.set()
        return tag.upper()

    done = for_each_tag(work, ["first", "second", "third"], rows=10**6)
    assert list(done.items()) == [("first", "FIRST"), ("second", "SECOND"), ("third", "THIRD")]


def test_progress_is_told_on_the_callers_thread():
    told = []
    for_each_tag(str, "abcd", 9, lambda done, _: told.append((done, threading.current_thread())))
    assert told == [(done, threading.current_thread()) for done in (0, 0.25, 0.5, 0.75)]


def test_an_error_reaches_the_caller():
    def work(tag):
        raise InputError(f"{tag} is damaged.", "Import it again.")

    with pytest.raises(InputError, match="a is damaged"):
        for_each_tag(work, "abc", rows=10**6)
