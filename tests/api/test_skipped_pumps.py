import pandas as pd
import pytest

from pumpdiag import api
from pumpdiag.domain.errors import InputError
from tests.analysis.health.small_pump import as_table, pump
from tests.small_plant import write


def export(path, rows):
    table = as_table(pump(days=20))
    return write(pd.concat(table[:count].assign(Pump=name) for name, count in rows.items()), path)


@pytest.mark.parametrize("others", [1, 5], ids=["in this process", "in workers"])
def test_a_pump_with_too_little_data_is_skipped(tmp_path, others):
    rows = {"P-0": 4} | {f"P-{number + 1}": 960 for number in range(others)}
    project, report = tmp_path / "plant", tmp_path / "report.xlsx"
    outcome = api.learn(project, sensors=export(tmp_path / "all.csv", rows), report=report)
    (skipped,) = (finding for finding in outcome.findings if finding.code == "pump_skipped")
    assert skipped.level == "warning"
    assert "P-0 has too few rows" in skipped.text
    assert [name for name in rows if api.load_pump(project, name).learned is None] == ["P-0"]
    assert report.exists()
    assert "P-1" in api.diagnose(project).pumps


def test_the_job_fails_where_no_pump_can_be_learned(tmp_path):
    with pytest.raises(InputError, match="P-0 has too few rows"):
        api.learn(tmp_path / "plant", sensors=export(tmp_path / "all.csv", {"P-0": 4, "P-1": 5}))
