"""What one of a pump's files shows settles what another leaves in doubt."""

import pytest

from pumpdiag import api


@pytest.fixture
def add(tmp_path):
    """Adds a file for each day, in one batch, and returns the days that the pump then has."""

    def add_days(*days):
        paths = [tmp_path / f"{day.replace('/', '')}.csv" for day in days]
        for day, path in zip(days, paths, strict=True):
            path.write_text(f"Time,Flow\n{day} 10:00,1.5\n{day} 10:10,1.6\n")
        api.add_files(tmp_path / "project", [api.FileToAdd(path, pump="P-1") for path in paths])
        times = api.load_readings(tmp_path / "project", "P-1").times
        return sorted({str(time)[:10] for time in times})

    return add_days


def test_a_later_file_of_the_batch_settles_the_date_order(add):
    assert add("01/06/2024", "20/06/2024") == ["2024-06-01", "2024-06-20"]


def test_a_batch_that_is_all_in_doubt_is_asked_about(add):
    with pytest.raises(api.InputError, match="Choose the date order"):
        add("01/06/2024", "02/06/2024")


def test_the_date_order_outlasts_a_file_that_needs_none(add):
    add("20/06/2024")
    add("2024-06-25")
    assert add("02/07/2024")[-1] == "2024-07-02"
