# Each sample file is easier to read on one line.
# ruff: noqa: E501
from datetime import date, datetime, time
from itertools import permutations

import pytest

from pumpdiag.domain.errors import InputError, MissingColumnError
from tests.importing.sensor_files.views import findings, times, values

A, B = "2024-03-14 10:00:00", "2024-03-14 10:10:00"
BODY = f"{A},1.5,60\n{B},2.5,61\n"
TWO_TAGS = {"VT-101": [1.5, 2.5], "TT-201": [60, 61]}

SAME_SAMPLES = {
    "title": f"Pump report\n\nTime,VT-101,TT-201\n{BODY}",
    "padded title": f"Pump report,,\nTime,VT-101,TT-201\n{BODY}",
    "preamble with dates": f"From,{A},\n{B},Interval,600\nTime,VT-101,TT-201\n{BODY}",
    "preamble like a sample": f"{B},600,2\nTime,VT-101,TT-201\n{BODY}",
    "key and value": f"Site,North,Line 2\nTime,VT-101,TT-201\n{BODY}",
    "group names": f",Vibration,Temperature\nTime,VT-101,TT-201\n{BODY}",
    "blank under header": f"Time,VT-101,TT-201\n\n{BODY}",
    "blank time label": f",VT-101,TT-201\n{BODY}",
    "unknown time label": f"Wann,VT-101,TT-201\n{BODY}",
    "commented header": f"# logger 7\n#Time,VT-101,TT-201\n{BODY}",
    "separator hint": f"sep=,\nTime,VT-101,TT-201\n{BODY}",
    "footer": f"Time,VT-101,TT-201\n{BODY}\n(2 rows affected)\n",
    "totals": f"Time,VT-101,TT-201\n{BODY}Average,2,60.5\n",
    "repeated header": f"Time,VT-101,TT-201\n{A},1.5,60\nTime,VT-101,TT-201\n{B},2.5,61\n",
    "unnamed index": f",timestamp,VT-101,TT-201\n0,{A},1.5,60\n1,{B},2.5,61\n",
    "named index": f"Unnamed: 0,timestamp,VT-101,TT-201\n0,{A},1.5,60\n1,{B},2.5,61\n",
    "R row names": f'"time","VT-101","TT-201"\n"1",{A},1.5,60\n"2",{B},2.5,61\n',
    "no label for the time": f"VT-101,TT-201\n{BODY}",
    "time last": f"VT-101,TT-201,Time\n1.5,60,{A}\n2.5,61,{B}\n",
    "trailing separators": f"Time,VT-101,TT-201\n{A},1.5,60,\n{B},2.5,61,\n",
    "side note": f"Time,VT-101,TT-201\n{A},1.5,60,checked\n{B},2.5,61\n",
    "comment column": f"Time,VT-101,TT-201,Comment\n{A},1.5,60,\n{B},2.5,61,oil changed\n",
    "service date": f"Time,VT-101,Last service,TT-201\n{A},1.5,2023-01-20,60\n{B},2.5,2023-01-20,61\n",
    "spaces": f"Time VT-101 TT-201\n{A} 1.5 60\n{B}  2.5   61\n",
    "spaces and AM": "Date Time VT-101 TT-201\n3/14/2024 10:00:00 AM 1.5 60\n3/14/2024 10:10:00 AM 2.5 61\n",
    "aligned columns": f"Time                 VT-101  TT-201\n{A}     1.5      60\n{B}     2.5      61\n",
    "SQL console": f"Time|VT-101|TT-201\n----|---|---\n{A}|1.5|60\n{B}|2.5|61\n",
    "units in brackets": f"Time (local),VT-101 [mm/s],TT-201 (°C)\n{BODY}",
    "date and time": "Date,Time,VT-101,TT-201\n14/03/2024,10:00,1.5,60\n14/03/2024,10:10,2.5,61\n",
    "time and date": "Time,Date,VT-101,TT-201\n10:00,14/03/2024,1.5,60\n10:10,14/03/2024,2.5,61\n",
    "date once a day": "Date,Time,VT-101,TT-201\n14/03/2024,10:00,1.5,60\n,10:10,2.5,61\n",
    "date beside a timestamp": f"Date,Timestamp,VT-101,TT-201\n2024-03-14,{A},1.5,60\n2024-03-14,{B},2.5,61\n",
    "serial and fraction": "Date,Time,VT-101,TT-201\n45365,0.416666667,1.5,60\n45365,0.423611111,2.5,61\n",
    "packed date and time": "Date,Time,VT-101,TT-201\n20240314,100000,1.5,60\n20240314,101000,2.5,61\n",
    "semicolons in notes": f"Time,VT-101,TT-201,Note\n{A},1.5,60,a; b\n{B},2.5,61,c; d\n",
    "a column per part": "Year,Month,Day,Hour,Minute,VT-101,TT-201\n2024,3,14,10,0,1.5,60\n2024,3,14,10,10,2.5,61\n",
    "UTC and local": f"UTC time,Local time,VT-101,TT-201\n2024-03-14 09:00,{A},1.5,60\n2024-03-14 09:10,{B},2.5,61\n",
    "Ignition": "t_stamp,VT-101,TT-201\n1710410400000,1.5,60\n1710411000000,2.5,61\n",
    "Campbell": (
        '"TOA5","North","CR1000","7"\n"TIMESTAMP","RECORD","VT-101","TT-201"\n'
        f'"TS","RN","mm/s","Deg C"\n"","","Avg","Smp"\n"{A}",7,1.5,60\n"{B}",8,2.5,61\n'
    ),
    "recorder": (
        "Model,GX20\nStart Time,2024/03/14,10:00:00,0.000\nSampling Interval,600,s\n\n"
        ",,Ch,0001,0002\n,,Tag,VT-101,TT-201\n,,Unit,mm/s,°C\nDate,Time,sec,,\n"
        "2024/03/14,10:00:00,0.000,1.5,60\n2024/03/14,10:10:00,0.000,2.5,61\n"
    ),
    "FactoryTalk wide": (
        ";Date,Time,Millitm,Marker,VT-101,Sts_00,TT-201,Sts_01\n"
        "03/14/2024,10:00:00,000,B,1.5, ,60, \n03/14/2024,10:10:00,000,E,2.5, ,61, \n"
    ),
    "long": f"Tag,Time,Value\nVT-101,{A},1.5\nTT-201,{A},60\nVT-101,{B},2.5\nTT-201,{B},61\n",
    "long by tag": f"Time,Value,Tag\n{A},1.5,VT-101\n{B},2.5,VT-101\n{A},60,TT-201\n{B},61,tt-201 \n",
    "long without header": f"VT-101,{A},1.5,192\nTT-201,{A},60,192\nVT-101,{B},2.5,192\nTT-201,{B},61,192\n",
    "long in Finnish": f"Aika,Positio,Arvo\n{A},VT-101,1.5\n{A},TT-201,60\n{B},VT-101,2.5\n{B},TT-201,61\n",
    "long with statistics": (
        f"Tag,Time,Min,Max,Average\nVT-101,{A},0,9,1.5\nVT-101,{B},0,9,2.5\nTT-201,{A},0,99,60\nTT-201,{B},0,99,61\n"
    ),
    "long with a crew": (
        f"Tag,Time,Crew,Value\nVT-101,{A},Red,1.5\nTT-201,{A},Red,60\nVT-101,{B},Blue,2.5\nTT-201,{B},Blue,61\n"
    ),
    "AVEVA": (
        "DateTime,TagName,Value,vValue,Quality,QualityDetail,OPCQuality,wwTagKey,StartDateTime\n"
        f"{A}.0000000,VT-101,1.5,1.5,133,192,192,7,{A}\n{A}.0000000,TT-201,60,60,133,192,192,8,{A}\n"
        f"{B}.0000000,VT-101,2.5,2.5,0,192,192,7,{B}\n{B}.0000000,TT-201,61,61,0,192,192,8,{B}\n"
    ),
    "IP.21": (
        "NAME\tIP_TREND_TIME\tIP_TREND_VALUE\tIP_TREND_QSTATUS\n"
        "VT-101\t14-MAR-24 10:00:00.0\t1.5\tGood\nVT-101\t14-MAR-24 10:10:00.0\t2.5\tGood\n"
        "TT-201\t14-MAR-24 10:00:00.0\t60\tGood\nTT-201\t14-MAR-24 10:10:00.0\t61\tGood\n"
    ),
    "Proficy": (
        "[Data]\nTagname,TimeStamp,Value,DataQuality\n"
        f"VT-101,{A},1.5,Good\nVT-101,{B},2.5,Good\nTT-201,{A},60,Good\nTT-201,{B},61,Good\n"
    ),
    "FactoryTalk narrow": (
        ";Date,Time,Millitm,Tagname,Value,Status,Marker,Internal\n"
        "03/14/2024,10:00:00,000,VT-101,  1.5, ,B,-1\n03/14/2024,10:00:00,000,TT-201,  60, ,B,-1\n"
        "03/14/2024,10:10:00,000,VT-101,  2.5, ,E,0\n03/14/2024,10:10:00,000,TT-201,  61, ,E,1\n"
    ),
    "FactoryTalk with a tag table": (
        ";Tagname,TTagIndex,TagType,TagDataTyp\nVT-101,    0,2, 1,\nTT-201,    1,2, 1,\n"
        ";Date,Time,Millitm,TagIndex,Value,Status,Marker,Internal\n"
        "03/14/2024,10:00:00,000,  0,1.5, ,B,-1\n03/14/2024,10:00:00,000,  1,60, ,B,-1\n"
        "03/14/2024,10:10:00,000,  0,2.5, ,E,0\n03/14/2024,10:10:00,000,  1,61, ,E,1\n"
    ),
    "InfluxDB": (
        "#datatype,string,long,dateTime,dateTime,dateTime,double,string,string\n"
        ",result,table,_start,_stop,_time,_value,_field,_measurement\n"
        f",,0,{A},{B},{A},1.5,VT-101,pumps\n,,0,{A},{B},{B},2.5,VT-101,pumps\n\n"
        "#datatype,string,long,dateTime,dateTime,dateTime,long,string,string\n"
        ",result,table,_start,_stop,_time,_value,_field,_measurement\n"
        f",,1,{A},{B},{A},60,TT-201,pumps\n,,1,{A},{B},{B},61,TT-201,pumps\n"
    ),
    "paired": f"Time,VT-101,,Time,TT-201\n{A},1.5,,{A},60\n{B},2.5,,{B},61\n",
    "paired under tags": f"VT-101,,TT-201,\nTimestamp,Value,Timestamp,Value\n{A},1.5,{A},60\n{B},2.5,{B},61\n",
    "paired with counts": f"VT-101,,TT-201,\nNumber of Values:,2,Number of Values:,2\n{A},1.5,{A},60\n{B},2.5,{B},61\n",
    "WinCC trend": f"VT-101 Time;VT-101 ValueY;TT-201 Time;TT-201 ValueY\n{A};1,5;{A};60\n{B};2,5;{B};61\n",
    "paired serials": "VT-101 Time,VT-101,TT-201 Time,TT-201\n45365.416667,1.5,45365.416667,60\n45365.423611,2.5,45365.423611,61\n",
    "each line in quotes": f'"Time,VT-101,TT-201"\n"{A},1.5,60"\n"{B},2.5,61"\n',
}


@pytest.mark.parametrize("shape", SAME_SAMPLES)
def test_every_shape_gives_the_same_samples(read, shape):
    file = read(SAME_SAMPLES[shape])
    assert values(file) == TWO_TAGS
    assert times(file, "VT-101") == times(file, "TT-201") == [A, B]


@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize("labelled", range(4))
def test_header_rows_come_in_any_order(read, order, labelled):
    rows = ["VT-101,TT-201", "mm/s,°C", "Drive end vibration,Bearing temperature"]
    header = "".join(
        f"{'Time' * (place == labelled)},{rows[row]}\n" for place, row in enumerate(order)
    )
    file = read(header + BODY)
    assert values(file) == TWO_TAGS
    assert file.units == {"VT-101": "mm/s", "TT-201": "°C"}
    assert file.descriptions["TT-201"] == "Bearing temperature"


def test_a_date_among_the_header_rows_is_not_a_sample(read):
    rows = [
        ["15m", "Vibration DE"],
        [date(2024, 3, 14), "mm/s"],
        ["*", "VT_101"],
        [datetime(2024, 3, 14), 1.5],
    ]
    assert values(read({"Data": rows}, "a.xlsx")) == {"VT_101": [1.5]}


def test_numbers_can_name_tags(read):
    assert values(read(f"Time,101,102\n{BODY}")) == {"101": [1.5, 2.5], "102": [60, 61]}


def test_names_repeated_under_group_names_are_told_apart(read):
    file = read(f",Drive end,,Free end,\nTime,Vib,Temp,Vib,Temp\n{A},1,2,3,4\n{B},5,6,7,8\n")
    assert values(file) == {
        "Drive end Vib": [1, 5],
        "Drive end Temp": [2, 6],
        "Free end Vib": [3, 7],
        "Free end Temp": [4, 8],
    }


def test_columns_of_one_name_stay_apart(read):
    file = read(f"Time,Temp,Temp\n{BODY}")
    assert values(file) == {"Temp": [1.5, 2.5], "Temp (2)": [60, 61]}
    assert "repeated_names" in findings(file)


def test_a_nameless_tag_is_named_after_its_file_without_the_period(read):
    assert values(read(f"{A},1.5\n{B},2.5\n", "FT-2024_2024-03.csv")) == {"FT-2024": [1.5, 2.5]}
    assert list(values(read(f"Timestamp,Site,Value\n{A},North,1.5\n", "FT-301.csv"))) == ["FT-301"]


def test_a_preamble_can_name_the_tag(read):
    file = read(
        "Point Name:,VT-101\nUnits:,mm/s\n\nTimestamp,Value,Data "
        f"Status\n{A},1.5,Valid\n{B},9,Invalid\n"
    )
    assert (values(file), file.units) == ({"VT-101": [1.5, None]}, {"VT-101": "mm/s"})


def test_spaces_that_pad_a_shorter_pair_are_blank(read):
    file = read(f"Time,VT-101,Time,TT-201\n{A},1.5,{A},60\n{B},2.5, , \n")
    assert (values(file)["TT-201"], findings(file)) == ([60], {})


@pytest.mark.parametrize(("first", "second"), [("3000", "93000"), ("30", "930")])
def test_times_of_day_may_have_lost_their_zeros(read, first, second):
    file = read(f"Date,Time,Flow\n20240314,{first},1\n20240314,{second},2\n")
    assert times(file) == ["2024-03-14 00:30:00", "2024-03-14 09:30:00"]


def test_tags_named_like_parts_of_a_time_stay_tags(read):
    assert list(values(read(f"Time,MS\n{A},1.5\n"))) == ["MS"]
    file = read("Date,Hour,Min,Max\n2024-03-14,10,1.5,3\n")
    assert (values(file), times(file)) == ({"Min": [1.5], "Max": [3]}, [A])


@pytest.mark.parametrize(
    "text", ["Time (s),a\n40000,1\n40010,2\n", f"Tag{f',{A}' * 12}\na{',1' * 12}\n"]
)
def test_tables_with_no_time_per_row_are_refused(read, text):
    with pytest.raises(InputError, match=r"No column holds a date|run across"):
        read(text)


def test_paired_columns_of_one_name_stay_apart(read):
    rows = "".join(f"2024-03-14 10:{n}0,1,2024-03-14 10:{n}5,2\n" for n in range(4))
    assert values(read("Time,Value,Time,Value\n" + rows)) == {
        "Value": [1] * 4,
        "Value (2)": [2] * 4,
    }


def test_spaces_cannot_slide_a_value_under_another_tag(read):
    file = read(f"Time VT-101 TT-201\n{A} 1.5 60\n{B} 2.5 61\n2024-03-14 10:20:00     62\n")
    assert (values(file), list(findings(file))) == (TWO_TAGS, ["rows_misaligned"])
    with pytest.raises(InputError, match="Spaces separate"):
        read(f"Date Time Drive end Temp\n{A} 1.5 60\n{B} 2.5 61\n")


def test_paired_tags_keep_their_own_times(read):
    file = read(f"Time,VT-101,Time,TT-201\n{A},1.5,2024-03-14 21:00,60\n{B},2.5\n")
    assert values(file) == {"VT-101": [1.5, 2.5], "TT-201": [60]}
    assert times(file, "TT-201") == ["2024-03-14 21:00:00"]


def test_a_paired_tag_with_no_data_does_not_disturb_its_neighbours(read):
    file = read(f"Time,PT-1,Time,VT-101,Time,TT-201\n,,{A},1.5,{A},60\n,,{B},2.5,{B},61\n")
    assert {tag: found for tag, found in values(file).items() if any(found)} == TWO_TAGS


def test_an_empty_tag_stays_and_leading_bad_rows_are_samples(read):
    file = read(f"Time,VT-101,spare\n{A},Bad Input,\n{B},2.5,\n")
    assert values(file) == {"VT-101": [None, 2.5], "spare": [None, None]}


def test_a_tag_that_starts_late_is_read(read):
    rows = "".join(
        f"2024-03-14 {n // 60:02}:{n % 60:02},{'' if n < 500 else 7},{'Bad' if n < 500 else 8}\n"
        for n in range(600)
    )
    found = values(read("Time,VT-101,TT-201\n" + rows))
    assert (found["VT-101"].count(7), found["TT-201"].count(8)) == (100, 100)


@pytest.mark.parametrize("header", ["Pump", "Asset ID", "equipment"])
def test_a_pump_column_splits_the_file(read, header):
    file = read(f"Time,{header},Flow\n{A},P-1,1\n{A},P-2,2\n{B},p-1,3\n")
    assert [pump.pump for pump in file.pumps] == ["P-1", "P-2"]
    assert (values(file, 0), values(file, 1)) == ({"Flow": [1, 3]}, {"Flow": [2]})


@pytest.mark.parametrize("names", [("1A", "1B"), ("101", "102"), ("Running", "Alarm")])
def test_names_may_look_like_numbers_or_states(read, names):
    rows = "".join(f"{time},{name},{n}\n" for n, name in enumerate(names) for time in (A, B))
    assert list(values(read("Time,Tag,Value\n" + rows))) == list(names)
    with pytest.raises(InputError, match="told apart by `Line`"):
        read("Time,Line,Flow,Head\n" + rows.replace("\n", ".5,7.5\n"))


def test_pumps_may_be_called_1a_and_1b(read):
    assert [pump.pump for pump in read(f"Time,Pump,Flow\n{A},1A,1\n{B},1B,2\n").pumps] == [
        "1A",
        "1B",
    ]


def test_tags_may_be_named_like_units(read):
    file = read(f"Time,RPM,Flow\n,1/min,m³/h\n{BODY}")
    assert file.units == {"RPM": "1/min", "Flow": "m³/h"}


def test_a_column_called_pump_may_be_a_state(read):
    assert values(read(f"Time,Pump,Flow\n{A},1,5\n{B},0,0\n")) == {"Pump": [1, 0], "Flow": [5, 0]}


def test_rows_of_several_machines_are_not_mixed(read):
    text = f"Time,Skid,Flow,Head\n{A},A,1,2\n{A},B,3,4\n{B},A,5,6\n{B},B,7,8\n"
    with pytest.raises(InputError, match="told apart by `Skid`") as refusal:
        read(text)
    assert (refusal.value.setting, refusal.value.choices) == ("pump_column", ("Skid",))
    assert values(read(text, pump_column="skid"), 1) == {"Flow": [3, 7], "Head": [4, 8]}


def test_series_of_one_tag_are_told_apart(read):
    file = read(
        f"Time,Name,Place,Value\n{A},Temp,DE,1\n{A},Temp,NDE,2\n{B},Temp,DE,3\n{B},Temp,NDE,4\n"
    )
    assert values(file) == {"Temp DE": [1, 3], "Temp NDE": [2, 4]}


def test_a_sensor_with_several_values_gives_several_tags(read):
    assert values(read(f"Time,Sensor,X,Y\n{A},S1,1,2\n{A},S2,3,4\n")) == {
        "S1 X": [1],
        "S1 Y": [2],
        "S2 X": [3],
        "S2 Y": [4],
    }


def test_a_long_file_gives_units_and_descriptions(read):
    file = read(f"Tag,Description,Time,Value,Unit\nVT-101,Drive end,{A},1.5,mm/s\n")
    assert (file.units, file.descriptions) == ({"VT-101": "mm/s"}, {"VT-101": "Drive end"})


def test_a_second_table_with_other_columns_is_refused(read):
    with pytest.raises(InputError, match="row 4: A second header"):
        read(f"Time,VT-101,TT-201\n{BODY}Time,TT-201,VT-101\n2024-03-14 10:20:00,62,3.5\n")


def test_tags_stacked_under_their_names_are_not_read_as_one(read):
    with pytest.raises(InputError, match="second header"):
        read(f",VT-101\n{A},1.5\n{B},2.5\n\n,TT-201\n{A},60\n{B},61\n")


def test_commas_in_both_roles_are_refused(read):
    with pytest.raises(InputError, match="more cells than the header"):
        read(f"Time,VT-101,TT-201\n{A},1,5,60,2\n{B},2,5,61,4\n")


def test_a_row_whose_cells_slid_is_left_out(read):
    file = read(f"Time,VT-101,TT-201\n{BODY}2024-03-14 10:20:00,3,5,62\n")
    assert values(file) == TWO_TAGS
    assert "row 4" in findings(file)["rows_misaligned"]


def test_settings_override_what_would_be_worked_out(read):
    text = f"x,y,z\nRead,Logged,a,b\n{A},2024-03-15 10:00,1,2\n{B},2024-03-15 11:00,3,4\n"
    file = read(text, skip_rows=1, header_rows=1, time_column="Logged", ignore="b,absent")
    assert (values(file), times(file)[0]) == ({"a": [1, 3]}, "2024-03-15 10:00:00")


@pytest.mark.parametrize(
    "key", ["time_column", "tag_column", "value_column", "status_column", "pump_column"]
)
def test_a_named_column_must_exist(read, key):
    with pytest.raises(MissingColumnError) as refusal:
        read(f"Time,VT-101,TT-201\n{BODY}", **{key: "Absent"})
    assert (refusal.value.setting, refusal.value.file) == (key, "export.csv")


@pytest.mark.parametrize("shape", SAME_SAMPLES)
def test_the_reading_taken_can_be_given_back_as_settings(read, shape):
    taken = read(SAME_SAMPLES[shape]).mapping
    assert values(read(SAME_SAMPLES[shape], **dict(taken))) == TWO_TAGS


@pytest.mark.parametrize("earlier", ["long", "WinCC trend", "recorder", "AVEVA"])
def test_a_remembered_reading_does_not_override_another_shape(read, earlier):
    remembered = read(SAME_SAMPLES[earlier]).mapping
    for shape in ("title", "long by tag", "paired", "UTC and local"):
        assert values(read(SAME_SAMPLES[shape], remembered=remembered)) == TWO_TAGS


def test_a_workbook_may_store_the_date_and_the_time_apart(read):
    rows = [
        [None, "Date", "Time", "Flow"],
        [None, date(2024, 3, 14), time(10), 1],
        [None, date(2024, 3, 14), time(10, 10), "2,5"],
    ]
    file = read({"Data": [[], [], *rows]}, "a.xlsx")
    assert (values(file), times(file)) == ({"Flow": [1, 2.5]}, [A, B])
