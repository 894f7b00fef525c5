from datetime import datetime, time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pumpdiag import api
from pumpdiag.api import typed_times
from pumpdiag.cli import main
from pumpdiag.system.regional_format import order_in


@pytest.fixture
def region(monkeypatch):
    return lambda order: monkeypatch.setattr(typed_times, "regional_date_order", lambda: order)


@given(
    st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(
        ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y년 %m월 %d일"]
    ),
    st.sampled_from(["%H:%M", "%I:%M %p", "%H:%M:00"]),
)
def test_a_time_is_read_as_it_was_written(moment, date, clock):
    moment = moment.replace(second=0, microsecond=0)
    assert api.read_time(moment.strftime(f"{date} {clock}")) == moment


@pytest.mark.parametrize(
    "typed", ["20250314", "14/3/25", "3/14/2025", " 14. März 2025", "March 14th 2025", "14-Mar-25"]
)
def test_a_date_alone_gets_the_time_of_day_asked_for(typed):
    assert api.read_time(typed, time(23, 59)) == datetime(2025, 3, 14, 23, 59)


def test_a_typed_midnight_and_the_clock_beside_an_offset_stay():
    assert api.read_time("2025-03-14T00:00+02:00", time(23, 59)) == datetime(2025, 3, 14)


def test_the_regional_format_settles_only_what_is_open(region):
    for order, month in (("dmy", 4), ("mdy", 3)):
        region(order)
        assert api.read_time("03/04/2025").month == month
        assert api.read_time("3.4.2025").month == api.read_time("13/04/2025").month == 4
    region("ymd")
    assert api.read_time("25-03-04") == datetime(2025, 3, 4)
    for order in ("ymd", ""):
        region(order)
        with pytest.raises(api.InputError, match="could be 2025-04-03 or 2025-03-04"):
            api.read_time("03/04/2025")


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "soon",
        "2025",
        "45000",
        "14:00",
        "3 March",
        "31.2.2025",
        "31/2/24",
        "1.1.0225",
        "2025-03-01 25:00",
    ],
)
def test_what_is_no_date_is_refused(typed, region):
    region("dmy")
    with pytest.raises(api.InputError, match="not a time"):
        api.read_time(typed)


def test_the_order_is_taken_from_a_regional_pattern():
    patterns = ("dd/MM/yyyy", "M/d/yy", "ddd, yyyy-MM-dd", "d.MM.yyyy 'y.'", "%e.%m.%Y", "%F")
    assert list(map(order_in, patterns)) == ["dmy", "mdy", "ymd", "dmy", "dmy", "ymd"]


def test_the_command_line_says_how_it_read_a_date(learned_project, region, capsys):
    region("dmy")
    assert main(["reliability", str(learned_project), "--from", "03/04/2001"]) == 0
    assert "03/04/2001 is read as 3 April 2001." in capsys.readouterr().err
