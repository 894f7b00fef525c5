import numpy as np
import pytest

from pumpdiag import api


@pytest.mark.parametrize(
    ("cells", "status", "read"),
    [
        ("70,3010", "", None),
        ("2.0,3010", "", None),
        ("70,3010,NORMAL", ",NORMAL", None),
        ("2.0,70", "", [2.0, 70, np.nan]),
        ("2.0,70,3010", ",NORMAL", [2.0, 70, 3010]),
    ],
)
def test_a_short_row_is_kept_only_if_its_values_are_in_place(tmp_path, cells, status, read):
    rows = [f"{1 + hour / 10},{60 + hour},{3000 + hour}{status}" for hour in range(24)]
    rows[10] = cells
    lines = [f"2024-01-13 {hour:02}:00,{row}" for hour, row in enumerate(rows)]
    header = "Time,vib,temp,rpm" + (",status" if status else "")
    (file := tmp_path / "export.csv").write_text("\n".join([header, *lines, ""]))
    result = api.inspect_file(file)
    (block,) = result.pumps[0].blocks
    warned = "rows_misaligned" in {finding.code for finding in result.findings}
    assert (len(block.times), warned) == ((24, False) if read else (23, True))
    if read:
        np.testing.assert_equal([values[10] for values in block.values.values()], read)
