import textwrap

import openpyxl
import pytest

from pumpdiag.domain.records.mapping import SensorMapping
from pumpdiag.importing.sensors.reader import read_sensor_file


@pytest.fixture
def read(tmp_path):
    """Writes text, bytes or {sheet: rows} to a file and reads it, with settings by keyword."""

    def write_and_read(content, name="export.csv", remembered=None, **settings):
        path = tmp_path / name
        if isinstance(content, dict):
            workbook = openpyxl.Workbook()
            workbook.remove(workbook.active)
            for title, rows in content.items():
                sheet = workbook.create_sheet(title)
                for row in rows:
                    sheet.append(row)
            workbook.save(path)
        elif isinstance(content, str):
            path.write_bytes(textwrap.dedent(content).removeprefix("\n").encode())
        else:
            path.write_bytes(content)
        return read_sensor_file(path, SensorMapping(**settings), remembered=remembered, dtype=float)

    return write_and_read
