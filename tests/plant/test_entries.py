import pytest

from pumpdiag.plant.entries import sheet_entry


@pytest.mark.parametrize(
    ("typed", "bar_absolute"),
    [
        *(("0.5", 0.5), ("0.5 bara", 0.5), ("50 kPa", 0.5), ("375 mmHg", 0.5)),
        *(("0.5 barg", 1.513), ("50 kPa(g)", 1.513), ("-7.44 psig", 0.5)),
    ],
)
def test_a_vapour_pressure_is_absolute_unless_it_says_gauge(typed, bar_absolute):
    assert sheet_entry("vapour_pressure", typed) == pytest.approx(bar_absolute, abs=0.001)
