from datetime import datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from pumpdiag.domain.records.imported_files import StatusRun
from pumpdiag.importing.logs.status_failures import failures_from_status

START = datetime(2024, 1, 1)
STATUSES = {"N": "normal", "B": "broken", "R": "recovering", "S": "stopped"}


def hour(number):
    return START + timedelta(hours=number)


def runs(letters, first=0, mode=None):
    """A letter an hour; a dot is an hour with no data."""
    return [
        StatusRun(start=hour(n), end=hour(n + 1), status=STATUSES[letter], mode=mode)
        for n, letter in enumerate(letters, first)
        if letter != "."
    ]


def spans(status):
    return [(failure.start, failure.end) for failure in failures_from_status(status)]


def test_an_outage_runs_from_broken_until_normal():
    assert spans(runs("NNBRRNNBN")) == [(hour(2), hour(5)), (hour(7), hour(8))]


def test_no_failures_in_normal_running_and_planned_stops():
    assert spans(runs("NNSSNN")) == spans([]) == []


def test_a_recovery_that_is_not_in_the_data_has_no_end():
    assert spans(runs("NB.....NNBR")) == [(hour(1), None), (hour(9), None)]


def test_an_outage_carries_on_across_a_gap():
    assert spans(runs("NB...RRN")) == [(hour(1), hour(7))]


def test_breaking_again_during_recovery_is_another_failure():
    assert spans(runs("NBRBRN")) == [(hour(1), hour(3)), (hour(3), hour(5))]


def test_a_stop_after_the_trip_is_the_repair_but_after_the_recovery_is_standby():
    assert spans(runs("NBSSN")) == [(hour(1), hour(4))]
    assert spans(runs("NBRSSN")) == [(hour(1), hour(3))]


def test_a_recovery_without_its_broken_row_is_still_a_failure():
    (failure,) = failures_from_status(runs("NRRN"))
    assert (failure.start, failure.end) == (hour(1), hour(3))
    assert "not the moment of failure" in failure.note


def test_modes_named_by_the_status_are_kept_apart():
    status = [*runs("NB", mode="Leak"), *runs("BN", 2, mode="Bearing")]
    assert [failure.mode for failure in failures_from_status(status)] == ["Leak", "Bearing"]


@given(st.text("NBRS", min_size=2, max_size=30), st.data())
def test_overlapping_files_in_any_order_give_what_one_file_gives(letters, data):
    cut = data.draw(st.integers(0, len(letters)))
    again = data.draw(st.integers(0, cut))
    pieces = [*runs(letters[again:], again), *runs(letters[:cut])]
    assert spans(pieces) == spans(runs(letters))


def test_a_pause_too_short_for_a_gap_does_not_hide_the_recovery():
    normal = StatusRun(start=hour(2.5), end=hour(3), status="normal")
    assert spans([*runs("NB"), normal]) == [(hour(1), hour(2.5))]
