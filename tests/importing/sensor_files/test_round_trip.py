import csv
import gzip
from itertools import zip_longest

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.mapping import SensorMapping
from pumpdiag.importing.clock.alignment import align
from pumpdiag.importing.sensors.reader import read_sensor_file

TIME_FORMATS = [
    "%Y-%m-%dT%H:%M:%S",
    "%d/%m/%Y %H:%M",
    "%m/%d/%Y %I:%M:%S %p",
    "%d.%m.%y %H:%M:%S",
    "%d-%b-%y %H:%M:%S",
    "%Y%m%d%H%M%S",
]
TAGS = ["VT-101", "Bearing temp", "Débit", "Speed; motor", "PI_7.PV"]
ODD_CELLS = [
    "",
    " ",
    "1",
    "0",
    "1,5",
    "1.234",
    "Bad",
    "Time",
    "Tag",
    "Value",
    "Quality",
    "Date",
    "Pump",
    "Year",
    "Month",
    "NORMAL",
    "ON",
    "bar",
    "2024-03-14",
    "2024-03-15 10:00",
    "01/02/03",
    "10:00",
    "45000",
    "1e999",
    '"',
    "Status",
    "5 kW",
    "Hour",
]


def wide(samples):
    stamps = [time for time, _ in next(iter(samples.values()))]
    columns = [[cell for _, cell in pairs] for pairs in samples.values()]
    return ["Time", *samples], list(zip(stamps, *columns, strict=True))


def long(samples):
    return ["Tag", "Time", "Value"], [
        (tag, *pair) for tag, pairs in samples.items() for pair in pairs
    ]


def paired(samples):
    rows = zip_longest(*samples.values(), fillvalue=("", ""))
    header = [label for tag in samples for label in ("Time", tag, "")]
    return header, [[cell for pair in row for cell in (*pair, "")] for row in rows]


@settings(max_examples=120)
@given(
    seed=st.integers(0, 10**6),
    layout=st.sampled_from([wide, long, paired]),
    time_format=st.sampled_from(TIME_FORMATS),
    separator=st.sampled_from(",;\t|"),
    mark=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    preamble=st.sampled_from(
        [[], [["Pump report"], []], [["Exported", "2024-01-20 08:00"], ["By", "PI"]]]
    ),
    newest_first=st.booleans(),
    opener=st.sampled_from([open, gzip.open]),
)
def test_readings_survive_any_layout_and_spelling(
    tmp_path_factory,
    seed,
    layout,
    time_format,
    separator,
    mark,
    encoding,
    quoting,
    preamble,
    newest_first,
    opener,
):
    random = np.random.default_rng(seed)
    start = pd.Timestamp("2023-01-01") + pd.Timedelta(hours=int(random.integers(9000)))
    truth = {}
    for n, tag in enumerate(random.permutation(TAGS)[: random.integers(1, 6)]):
        own = layout is not wide
        times = pd.date_range(
            start + pd.Timedelta(minutes=7 * n * own), periods=30 - 3 * n * own, freq="3h"
        )
        numbers = (random.normal(size=len(times)) * 10.0 ** random.integers(-1, 4)).round(2)
        truth[str(tag)] = pd.Series(
            np.where(random.random(len(times)) < 0.1, np.nan, numbers), times
        )

    def cell(value):
        return "I/O Timeout" if np.isnan(value) else str(value).replace(".", mark)

    header, rows = layout(
        {
            tag: [(time.strftime(time_format), cell(value)) for time, value in series.items()]
            for tag, series in truth.items()
        }
    )
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    with opener(path, "wt", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator, quoting=quoting).writerows(
            [*preamble, header, *(rows[::-1] if newest_first else rows)]
        )

    (pump,) = read_sensor_file(path, SensorMapping(), dtype=float).pumps
    found = {
        tag: (block.times, column) for block in pump.blocks for tag, column in block.values.items()
    }
    assert found.keys() == truth.keys()
    for tag, series in truth.items():
        np.testing.assert_array_equal(found[tag][0], series.index.to_numpy())
        np.testing.assert_array_equal(found[tag][1], series.to_numpy())


@settings(max_examples=300)
@given(
    st.lists(st.lists(st.sampled_from(ODD_CELLS), max_size=5), max_size=6), st.sampled_from(";,")
)
def test_any_table_is_read_in_order_or_refused_with_a_remedy(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "odd.csv"
    path.write_text("\n".join(map(separator.join, rows)))
    try:
        file = read_sensor_file(path, SensorMapping())
    except InputError as refusal:
        assert refusal.file and refusal.remedy
    else:
        assert any(pump.blocks or pump.status for pump in file.pumps)
        for pump in file.pumps:
            assert (np.diff(align([pump.blocks], {}).times) > np.timedelta64(0)).all()
