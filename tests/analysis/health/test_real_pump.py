"""The M-CMBI paper's own pump, through the API."""

from tests.benchmarks.health_quality import kaggle_scores, read_kaggle, status_outages
from tests.shared_data import shared


def test_the_status_column_gives_the_papers_table_1(tmp_path):
    rows, minutes = status_outages(tmp_path, shared("data/kaggle-pump/status_by_minute.csv.gz"))
    assert rows == [17155, 24510, 69318, 77790, 128040, 141131, 166440]
    assert minutes == [945, 3111, 1313, 606, 8391, 42, 76]


def test_the_summer_outages_are_found_from_the_spring(tmp_path):
    # Laid out as the full Kaggle file is: an unnamed index first, and an empty sensor.
    table = read_kaggle(shared("data/kaggle-pump/hourly.csv")).assign(sensor_15=None)
    table.reset_index().to_csv(tmp_path / "sensor.csv")
    scores = kaggle_scores(tmp_path, tmp_path / "sensor.csv", "2018-06-01")["pumpdiag"]
    assert scores["accuracy"] >= 0.994
    assert scores["f1"] >= 0.95
    assert (scores["found"], scores["outages"]) == (3, 3)
    assert scores["false"] <= 1
