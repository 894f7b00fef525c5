import pytest

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.history import Failure, History, Mark
from pumpdiag.domain.results.health import Outage
from pumpdiag.gui.trends.fields import NumberField
from pumpdiag.gui.trends.forms import EntryForm
from pumpdiag.gui.trends.history_edits import confirmed_as_failure, replaced, retimed, typed_mode
from pumpdiag.gui.widgets.time_field import TimeField
from tests.gui.plots.pump import day


def test_a_typed_mode_joins_the_one_that_exists():
    assert typed_mode(" seal  LEAK", ["Seal leak"]) == "Seal leak"
    assert typed_mode("Seal", ["Seal leak"]) == "Seal"
    assert typed_mode("unknown", []) == "Unknown cause"
    for refused in ("  ", "normal"):
        with pytest.raises(InputError):
            typed_mode(refused, [])


def test_typing_replaces_the_mode_that_is_offered(qtbot):
    qtbot.addWidget(form := EntryForm())
    form.show_entry(Failure(mode="", start=day(1)), ["Failure"], new=True)
    form.focus_first_field()
    qtbot.keyClicks(form.mode, "Leak")
    assert form.mode.mode() == "Leak"


def test_a_failure_given_a_time_is_no_longer_date_only():
    failure = Failure(mode="Leak", start=day(1), date_only=True)
    assert retimed(failure, day(1), None).date_only
    assert not retimed(failure, day(1.5), None).date_only


def test_deleting_one_of_two_equal_entries_keeps_the_other():
    failure = Failure(mode="Leak", start=day(1))
    assert replaced(History(failures=(failure, failure)), failure, None).failures == (failure,)


def test_confirming_an_outage_removes_its_own_planned_mark_but_not_a_turnarounds():
    own, turnaround = (Mark(kind="planned_stop", start=day(1), end=day(end)) for end in (2, 30))
    outage = Outage(start=day(1), end=day(2), kind="stop", end_source="ongoing")
    history = confirmed_as_failure(History(marks=(own, turnaround)), outage, "Leak")
    assert history.marks == (turnaround,)
    assert history.failures == (Failure(mode="Leak", start=day(1), source="detected"),)


@pytest.mark.parametrize(("typed", "number"), [(" 7,5 ", 7.5), ("0,125", 0.125), ("1 200", 1200)])
def test_numbers_as_people_type_them(typed, number):
    field = NumberField("Limit")
    field.setText(typed)
    assert field.number() == number


@pytest.mark.parametrize("typed", ["1,200", "80 C", "nan", "inf"])
def test_an_unclear_number_is_refused(typed):
    field = NumberField("Limit")
    field.setText(typed)
    with pytest.raises(InputError, match="Limit"):
        field.number()


def test_an_untouched_time_keeps_its_fraction_of_a_second():
    field, time = TimeField("Start"), day(1).replace(microsecond=5000)
    field.set_time(time)
    assert field.time() == time
