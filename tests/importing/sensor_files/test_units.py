import pytest

from pumpdiag import api
from pumpdiag.importing.sensors.units import split_unit


@pytest.mark.parametrize("header", ["Vib (mm/s)", "Vib[mm/s]", "Vib （mm/s）", "Vib［mm/s］"])
def test_a_unit_in_any_brackets_is_not_part_of_the_tag(header):
    assert split_unit(header) == ("Vib", "mm/s")


def test_a_tag_in_full_width_letters_is_the_same_tag(tmp_path):
    rows = [f"2024-03-13 {hour:02}:00,Vib,2.{hour}" for hour in range(24)]
    rows[5] = rows[5].replace("Vib", "Ｖｉｂ")
    (file := tmp_path / "long.csv").write_text("\n".join(["Time,Tag,Value", *rows, ""]), "utf-8")
    (block,) = api.inspect_file(file).pumps[0].blocks
    assert (list(block.values), len(block.times)) == (["Vib"], 24)
