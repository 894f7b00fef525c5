"""Real files, against the readings recorded beside them."""

import numpy as np
import pytest

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.mapping import SensorMapping
from pumpdiag.importing.sensors.reader import read_sensor_file
from tests.importing.sensor_files.views import findings, times, values
from tests.shared_data import shared


def real(name, folder="exports", **settings):
    return read_sensor_file(shared(f"data/{folder}/{name}"), SensorMapping(**settings), dtype=float)


def counts(file):
    """All samples, and the missing ones."""
    columns = values(file).values()
    return sum(map(len, columns)), sum(column.count(None) for column in columns)


def test_pi_compressed_data_across_a_clock_change():
    file = real("pi_datalink_compressed_dst.xlsx")
    for tag, good, first, clock in (
        ("GVT-2 TSS", 27412, 222.4368, "00:07:59"),
        ("GVT-4 TSS", 27480, 258.8659, "00:02:34"),
    ):
        column = values(file)[tag]
        assert (len(column) - 78, column.count(None), round(column[0], 4)) == (good, 78, first)
        assert times(file, tag)[0].startswith(f"2018-06-09 {clock}")
    assert "2018-11-04" in findings(file)["clock_change"]


def test_pi_sampled_data_under_three_header_rows():
    name = "pi_datalink_sampled_3row_header.xlsx"
    first = real(name, sheet="North PAA Online Data")
    assert [len(column) for column in values(first).values()] == [12148] * 4
    assert (times(first)[0], first.units["FI-F2"]) == ("2018-12-06 00:00:00", "MGD")
    assert real(name, sheet="North PAA Lab Data").mapping.layout == "paired"
    assert real(name, sheet="South Lab Data").mapping.layout == "paired"
    assert values(first).items() <= values(real(name)).items()


def test_pi_af_preview_with_states():
    file = real("pi_af_preview_wide_states.csv")
    assert (len(times(file)), times(file)[0]) == (31, "2019-07-01 00:30:00")
    assert set(values(file)["NPRI 1-1 Status"]) <= {0, 1}
    assert counts(file)[1] == 3
    assert "`Configure` (3)" in findings(file)["bad_states"]


def test_pi_without_a_header():
    file = real("pi_headerless_ambiguous_dates.csv")
    (column,) = values(file).values()
    assert (len(column), column[0]) == (1501, 43.25)
    assert times(file)[::1500] == ["2013-06-06 00:04:00", "2013-06-11 07:04:00"]


def test_pi_in_french():
    file = real("pi_french_month_names.csv")
    assert counts(file) == (46416, 0)
    assert "8,238" in findings(file)["damaged_month"]
    assert "export_cut_short" in findings(file)


def test_wincc():
    file = real("wincc_long_decimal_comma.csv")
    assert (len(values(file)), counts(file), times(file)[0]) == (
        47,
        (20633, 908),
        "2025-11-10 00:00:57",
    )


def test_grafana():
    file = real("grafana_long_semicolon.csv")
    assert (len(values(file)), counts(file)) == (4, (6004, 50))
    assert np.nanmax(np.array(values(file)["Probe-1"], float)) < 200


def test_influxdb():
    file = real("influxdb_annotated.csv")
    assert [len(column) for column in values(file).values()] == [361] * 3
    assert file.mapping.time_column == "_time"


def test_korean_weather_station():
    file = real("korean_cp949_wide_qc_flags.csv")
    assert (len(values(file)["기온"]), values(file)["기온"][0], file.units["기온"]) == (
        500,
        -5.7,
        "°C",
    )
    assert not any("QC" in tag for tag in values(file))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("korean_ampm_time_only.csv", "date is missing"),
        ("pi_report_dst_error_text.txt", "a report"),
    ],
)
def test_refusals(name, cause):
    with pytest.raises(InputError, match=cause):
        real(name)


def test_the_water_pump():
    file = real("minutes_52_sensors.csv.gz", "kaggle-pump")
    assert (len(values(file)), set(values(file)["sensor_15"])) == (52, {None})
    runs = real("status_by_minute.csv.gz", "kaggle-pump").pumps[0].status
    assert sum(run.status == "broken" for run in runs) == 7
