import pytest

from pumpdiag.importing.units import split_unit


@pytest.mark.parametrize("header", ["Vib (mm/s)", "Vib[mm/s]", "Vib （mm/s）", "Vib［mm/s］"])
def test_a_unit_in_any_brackets_is_not_part_of_the_tag(header):
    assert split_unit(header) == ("Vib", "mm/s")
