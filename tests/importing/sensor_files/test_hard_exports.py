"""Small files made up after real exports, each of a kind that is easily misread."""

from pathlib import Path

import numpy as np
import pytest

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.mapping import LogMapping, SensorMapping
from pumpdiag.importing.logs.reader import read_failure_log
from pumpdiag.importing.sensors.reader import read_sensor_file
from tests.importing.sensor_files.views import findings, times, values

FOLDER = Path(__file__).parents[2] / "fixtures" / "exports"
CHANNELS = ["VelA", "VelB", "VelC", "Casing", "Suction"]
# The good samples of each tag, and the first and last time in March 2024.
READINGS = {
    "s_aveva_quality_detail.csv": ({"Flow": 170}, "14 00:00", "14 03:19"),
    "s_czech_am_pm_two_tags.csv": ({"Temp, °C": 6, "RH, %": 6}, "18 10:00", "18 15:00"),
    "s_date_and_bare_hour.csv": ({"Level": 5, "Flow": 5}, "18 21:00", "19 01:00"),
    "s_graphtec_spaced_sign.csv": ({"CH1": 6, "CH2": 6}, "18 09:00", "18 09:05"),
    "s_graphtec_us.csv": ({"CH1": 8, "CH2": 8}, "18 09:00", "18 09:00:01.750"),
    "s_hour_24.csv": ({"Flow": 7}, "17 23:45", "18 01:15"),
    "s_ignition_legacy_codes.csv": ({"p1/flow": 169}, "14 00:00", "14 03:19"),
    "s_last_row_cut.csv": ({"A": 3, "B": 3}, "14 10:00", "14 10:20"),
    "s_many_empty_rows_first.csv": ({"P1_Flow": 3}, "18 10:00", "18 12:00"),
    "s_niagara_bad_status_kept.csv": ({"Plant/P1_Amps": 4}, "18 13:00", "18 18:00"),
    "s_niagara_en.csv": ({"Plant/P1_Amps": 4}, "18 13:00", "18 18:00"),
    "s_opc_da_hex.csv": ({"Flow": 170}, "14 00:00", "14 03:19"),
    "s_opc_ua_info_bits.csv": ({"Flow": 200}, "14 00:00", "14 03:19"),
    "s_order_stated_in_heading.csv": ({"Temp °C": 6, "pH": 6}, "05 09:10", "05 09:15"),
    "s_pi_questionable.csv": ({"Flow": 170}, "14 00:00", "14 03:19"),
    "s_point_key_above_header.csv": ({"CW.P1.AMPS": 6, "CW.P1.DP": 6}, "18 00:00", "18 05:00"),
    "s_repeated_blocks_with_stats.csv": ({"Temp °C": 4, "pH": 4}, "18 09:10", "18 09:13"),
    "s_row_counter_as_tag.csv": ({"field1": 6, "field2": 6}, "18 00:15", "18 05:15"),
    "s_siemens_128_and_192.csv": ({"Flow": 200, "Vib": 200}, "14 00:00", "14 03:19"),
    "s_status_suffix_columns.csv": ({"FI-20": 4, "PI-21": 6}, "18 00:00", "18 05:00"),
    "s_toa5_blank_unit.csv": ({"CasingTemp_Avg": 6}, "18 09:10", "18 09:15"),
    "s_toa5_plus_7999.dat": ({"Flow_Avg": 5, "Temp_Avg": 4}, "18 09:10", "18 09:15"),
    "s_toa5_units_lost.dat": (dict.fromkeys(CHANNELS, 6), "18 09:10", "18 09:15"),
}


def export(name, **settings):
    return read_sensor_file(FOLDER / name, SensorMapping(**settings), dtype=float)


@pytest.mark.parametrize("name", READINGS)
def test_the_good_samples_and_their_times(name):
    good, first, last = READINGS[name]
    file = export(name)
    assert {tag: len(each) - each.count(None) for tag, each in values(file).items()} == good
    assert times(file)[0].startswith(f"2024-03-{first}")
    assert times(file)[-1].startswith(f"2024-03-{last}")
    assert len(set(times(file))) == len(times(file))
    assert not file.pumps[0].status


def test_the_samples_that_are_bad_are_those_left_out():
    assert values(export("s_niagara_en.csv"))["Plant/P1_Amps"][1:5] == [21.7, None, None, 21.9]
    assert values(export("s_status_suffix_columns.csv"))["FI-20"][1:5] == [30.1, None, None, 30.4]
    assert "last_row_cut" in findings(export("s_last_row_cut.csv"))


def test_spaced_signs_and_hour_24_keep_their_values():
    assert values(export("s_graphtec_spaced_sign.csv"))["CH2"][:2] == [0.021, -0.121]
    assert values(export("s_hour_24.csv"))["Flow"] == list(np.arange(1.5, 8))


def test_a_loggers_units_are_kept_however_spelled():
    units = ["Metres/Second"] * 3 + ["Celcius", "Millibars"]
    assert export("s_toa5_units_lost.dat").units == dict(zip(CHANNELS, units, strict=True))


@pytest.mark.parametrize("kind", ["as_dates", "wrong_message"])
def test_row_numbers_and_elapsed_seconds_are_not_dates(kind):
    with pytest.raises(InputError, match="No column holds a date"):
        export(f"s_elapsed_seconds_{kind}.csv")


def test_the_first_of_each_month_is_a_question():
    with pytest.raises(InputError) as question:
        export("s_monthly.csv")
    assert (question.value.setting, question.value.choices) == ("date_order", ("dmy", "mdy"))
    months = [time[:10] for time in times(export("s_monthly.csv", date_order="dmy"))]
    assert months == [f"2024-0{month}-01" for month in range(1, 7)]


def test_central_european_text(monkeypatch):
    assert "Průtok" in values(export("s_cp1250.csv", encoding="cp1250"))
    monkeypatch.setattr("locale.getencoding", lambda: "cp1252")
    assert "cp1252" in findings(export("s_cp1250.csv"))["encoding_guessed"]
    monkeypatch.setattr("locale.getencoding", lambda: "cp1250")
    assert "Průtok" in values(export("s_cp1250.csv"))


def test_a_vibration_route_gives_each_pump_a_tag_per_point_and_measurement():
    file = export("s_vibration_route.csv")
    first = values(file)
    assert (file.pumps[0].pump, len(first), len(times(file))) == ("P-101A", 10, 6)
    assert (first["PDE-H Velocity"][0], file.units["PDE-H Velocity"]) == (2.47, "mm/s")
    assert (first["MDE-H Envelope"][0], file.units["MDE-H Envelope"]) == (0.58, "gE")


def test_a_unit_that_changes_is_converted(read):
    file = export("s_unit_changes.csv")
    assert values(file)["Press"] == pytest.approx([6.1, 6.0, 6.05, 6.1])
    assert file.units == {"Press": "bar"}
    assert "from kPa to bar" in findings(file)["unit_changes"]
    rows = ["T,2024-03-14 10:00,50,°C", "T,2024-03-14 10:10,140,degF", "T,2024-03-14 10:20,3,bar"]
    file = read("\n".join(["Tag,Time,Value,Unit", *rows, ""]))
    assert values(file)["T"] == [50, pytest.approx(60), None]
    assert "mixed_units" in findings(file)


@pytest.mark.parametrize(
    ("name", "hours"),
    [
        ("two_state_columns", [(5, 6)]),
        ("state_word_as_failure", [(5, 6)]),
        ("state_word_only_status", []),
    ],
)
def test_only_the_status_column_gives_failures(name, hours):
    log = read_failure_log(FOLDER / f"f_{name}.csv", LogMapping())
    failures = [each for own in log.failures.values() for each in own]
    assert [(each.start.hour, each.end.hour) for each in failures] == hours


def test_an_unknown_word_among_running_and_stopped_is_no_failure(read):
    words = ["RUNNING", "Link Reset", "STOPPED", "Seal leak", "RUNNING"]
    rows = "".join(f"2024-03-14 1{hour}:00,{word}\n" for hour, word in enumerate(words))
    file = read("Time,Status\n" + rows, status_column="Status")
    assert [run.mode for run in file.pumps[0].status if run.status == "broken"] == ["Seal leak"]
    assert "Link Reset" in findings(file)["status_unknown"]
