import gzip
import io
import random
import zipfile
from datetime import datetime
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.mapping import SensorMapping, TableMapping
from pumpdiag.importing.sensors.reader import read_sensor_file
from pumpdiag.importing.tables import delimited, workbook
from pumpdiag.importing.tables.formats import preview
from tests.importing.sensor_files.views import findings, times, values

TEXT = "Time\tKühler °C\r\n2024-03-14 10:00\t1.5\r\n2024-03-14 10:10\t2.5\r\n"
HTML = (
    "<html><table><tr><th>Time<th>K&uuml;hler °C<tr><td>2024-03-14 "
    "10:00<td><b>1.5</b><tr><td>2024-03-14 10:10<td>2.5</table>"
)
CONTENTS = {
    **{name: TEXT.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252")},
    "gzip": gzip.compress(TEXT.encode()),
    "old Mac": TEXT.replace("\n", "").encode(),
    "doubled returns": TEXT.replace("\r", "\r\r").encode(),
    "padded": TEXT.encode() + b"\0" * 9,
    "html": HTML.encode(),
}


def at(minute):
    return datetime(2024, 3, 14, 10, minute)


@pytest.mark.parametrize("kind", CONTENTS)
def test_the_content_decides_the_format(read, kind):
    assert values(read(CONTENTS[kind], "export.xls")) == {"Kühler °C": [1.5, 2.5]}


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Давление", "cp1251"),
        ("펌프 토출 압력", "cp949"),
        ("ポンプの吐出圧力", "cp932"),
        ("T °C", "cp1252"),
        ("Öl", "cp1252"),
        ("Q m³/h", "cp1252"),
        ("出口压力", "gb18030"),
        ("Fuite à l’arbre", "cp1252"),
    ],
)
def test_other_alphabets(read, name, encoding):
    content = (TEXT.replace("Kühler °C", name) + "2024-03-14 10:20\t3.5\r\n" * 500).encode(encoding)
    file = read(content)
    assert list(values(file)) == [name]
    assert f"{encoding}, as in `{name}`" in findings(file)["encoding_guessed"]
    assert "encoding_guessed" not in findings(read(content, encoding=encoding))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be"])
def test_unicode_is_no_guess(read, encoding):
    file = read(f"Report\r\n{TEXT}".encode(encoding))
    assert (list(values(file)), findings(file)) == (["Kühler °C"], {})


def test_the_laptops_own_latin_code_page_is_offered(read, monkeypatch):
    monkeypatch.setattr("locale.getencoding", lambda: "cp1250")
    assert list(values(read(TEXT.replace("Kühler °C", "Průtok").encode("cp1250")))) == ["Průtok"]


def test_a_corrected_encoding_is_remembered(read):
    content = TEXT.replace("Kühler", "Łożysko").encode("cp1250")
    taken = read(content, encoding="windows-1250").mapping
    assert list(values(read(content, remembered=taken))) == ["Łożysko °C"]
    assert list(values(read(TEXT.encode(), remembered=taken))) == ["Kühler °C"]


def test_a_workbook_of_excel_97():
    """Saved by LibreOffice, with a title row, stored dates and a bad state."""
    file = read_sensor_file(Path(__file__).with_name("excel_97.xls"), SensorMapping())
    assert values(file) == {"Kühler": [61.5, None, 62.25], "Flow": [120, 121, 122]}
    assert times(file)[2] == "2024-03-14 10:20:00"


def test_parquet_keeps_the_plants_clock(read):
    index = pd.date_range("2024-03-14 10:00", periods=2, freq="10min", tz="Europe/Berlin")
    frame = pd.DataFrame(
        {"Flow": np.float32([1.5, np.nan]), "On": [True, False], "Starts": [7, 8]}, index
    )
    file = read(frame.to_parquet(), "a.parquet")
    assert values(file) == {"Flow": [1.5, None], "On": [1, 0], "Starts": [7, 8]}
    assert times(file)[0] == "2024-03-14 10:00:00"


def test_sheets_merge_without_counting_their_overlap_twice(read):
    sheets = {
        "Notes": [["Exported by", "the night shift"], ["On", at(0)]],
        "Failures": [["Mode", "Start", "Downtime"], *[["Leak", at(n), 4] for n in range(5)]],
        "March": [["Time", "Flow"], [at(0), 1], [at(0), 1.5], [at(1), 2], [at(2), 3]],
        "April": [["Time", "Flow", "Head"], [at(1), None, 7], [at(2), 3, 8], [at(3), 4, 9]],
    }
    file = read(sheets, "a.xlsx")
    assert values(file) == {"Flow": [1, 1.5, 2, 3, 4], "Head": [7, 8, 9]}
    assert "Notes" in findings(file)["sheets_skipped"]


def test_sheets_that_disagree_are_asked_about(read):
    sheets = {
        pump: [["Time", "Flow"], [at(0), flow], [at(1), flow]]
        for pump, flow in (("P-1", 1), ("P-2", 2))
    }
    with pytest.raises(InputError) as refusal:
        read(sheets, "a.xlsx")
    assert (refusal.value.setting, refusal.value.choices) == ("sheet", ("P-1", "P-2"))
    assert values(read(sheets, "a.xlsx", sheet="p-2")) == {"Flow": [2, 2]}
    split = read(sheets, "a.xlsx", pump_column="sheet")
    assert [pump.pump for pump in split.pumps] == ["P-1", "P-2"]
    assert len(read(sheets, "a.xlsx", remembered=split.mapping).pumps) == 2


def test_a_sheet_per_tag_names_the_tags(read):
    sheets = {tag: [["Time", "Value"], [at(0), n]] for n, tag in enumerate(["FT-01", "Flow 12"])}
    assert values(read(sheets, "a.xlsx")) == {"FT-01": [0], "Flow 12": [1]}


def test_a_sheet_per_month_is_one_tag(read):
    sheets = {
        month: [["Time", "Value"], [at(n), n]]
        for n, month in enumerate(["March", "Apr 2024", "2024-05"])
    }
    assert values(read(sheets, "FT-01.xlsx")) == {"FT-01": [0, 1, 2]}


def test_stored_numbers_are_not_touched_by_the_decimal_mark(read):
    rows = [["Time", "Flow"], [at(0), 1.234], [at(1), "2,5"], [at(2), "#N/A"]]
    assert values(read({"Data": rows}, "a.xlsx")) == {"Flow": [1.234, 2.5, None]}


def archive(**parts):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as file:
        for name, text in parts.items():
            file.writestr(name, text)
    return stream.getvalue()


REFUSALS = {
    "is empty": b"\n\n",
    "no rows of samples": b"Time,Flow\n",
    "binary file": random.Random(1).randbytes(5000),
    "dBase": b"\x03\x18\x03\x0e\x02\0\0\0" + bytes(60),
    "PDF": b"%PDF-1.7",
    "compressed file is cut short": gzip.compress(TEXT.encode())[:-12],
    "workbook is cut short": archive(**{"xl/workbook.xml": "x" * 500})[:200],
    "Parquet file is cut short": pd.DataFrame({"a": [1]}).to_parquet()[:-20],
    "password": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
    + bytes(600)
    + "EncryptedPackage".encode("utf-16-le"),
    "ZIP archive": archive(**{"a.csv": TEXT}),
    "reaches to cell XFD1048576": archive(
        **{"xl/worksheets/a.xml": '<dimension ref="A1:XFD1048576"/><c r="XFD1048576">'}
    ),
    "limit is 5,000": b"Time" + b",x" * 6000,
    "row is longer": b"Time,Flow\n2024-03-14,1\n2024-03-15,1\n" + b"x" * 5_000_000,
    "never closed": b'Time,a,b\n2024-03-14,1,2\n2024-03-15,1,"2\n2024-03-16,1,2\n2024-03-17,1,2\n',
    "looks like a report": b"03/12/17,Summary\nHour,Wind\n1,935\n2,935\n3,930\n4,920\n",
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refusal_names_the_file_the_cause_and_a_remedy(read, tmp_path, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read(REFUSALS[cause], "export.dat")
    assert refusal.value.file == "export.dat"
    assert refusal.value.remedy
    assert len(preview(tmp_path / "export.dat", TableMapping()).rows) < 7


def test_a_workbook_past_the_size_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_UNPACKED_WORKBOOK_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to"):
        read({"Data": [["Time", "Flow"], [at(0), 1]]}, "a.xlsx")


def test_cells_that_are_only_formatted_count_for_nothing(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Time", "Flow"], [datetime(2024, 3, 14, 9, 59, 59, 998000), 1]):
        book.active.append(row)
    book.active["XFD9000"].number_format = "0.0"
    book.save(tmp_path / "a.xlsx")
    assert times(read_sensor_file(tmp_path / "a.xlsx", SensorMapping())) == ["2024-03-14 10:00:00"]


def test_an_encoding_that_cannot_apply_is_refused(read):
    for encoding in ("klingon", "utf-16"):
        with pytest.raises(InputError, match="cannot be read with the encoding"):
            read(TEXT.encode(), encoding=encoding)


def test_too_many_tags_are_refused(read):
    with pytest.raises(InputError, match="more than 5,000 tags"):
        read("Tag,Time,Value\n" + "".join(f"T{n},2024-03-14,1\n" for n in range(5001)))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv: There is no such file"):
        read_sensor_file(tmp_path / "absent.csv", SensorMapping())


def test_half_a_last_row_is_left_out(read):
    file = read("Time,a,b\n2024-03-14 10:00,61.5,1\n2024-03-14 10:10,6")
    assert values(file) == {"a": [61.5], "b": [1]}
    assert "last_row_cut" in findings(file)


def test_a_file_reads_the_same_in_many_batches(read, monkeypatch):
    stamps = pd.date_range("2024-07-10", periods=900, freq="h")
    rows = [f'{stamp:%d/%m/%Y %H:%M};{n % 3}T;{n},5;"a\nnote"\n' for n, stamp in enumerate(stamps)]
    rows[700] = rows[700].replace("700,5", "Défaut")
    rows[800] = "damaged;1T;5\n"
    content = ("Time;Tag;Value;Comment\n" + "".join(rows)).encode("cp1252")
    whole = read(content)
    monkeypatch.setattr(delimited, "CHUNK_BYTES", 1500)
    pieces = read(content)
    assert (values(pieces), times(pieces), findings(pieces)) == (
        values(whole),
        times(whole),
        findings(whole),
    )
    assert "Défaut" in findings(pieces)["bad_states"]
    assert "row 802" in findings(pieces)["rows_without_time"]


def test_the_preview_shows_a_file_that_is_not_understood(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("Title\nx;y\n1;2\n")
    assert preview(path, TableMapping()).rows == (("Title", ""), ("x", "y"), ("1", "2"))
