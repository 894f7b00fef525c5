import pytest

from pumpdiag import api


@pytest.mark.parametrize(
    "text",
    [
        "Mode,Leak,Bearing\nStart,2024-01-13,2024-03-13\nEnd,2024-01-14,2024-03-14\n",
        "Order,1,2\nCreated,2024-01-13,2024-03-13\nRequired start,2024-01-14,2024-03-14\n"
        + "Plant,A,A\n" * 70,
        "Failure,1,2\nMode,Leak,Bearing\nDate,2024-01-13,2024-03-13\n",
        "Pump,P-1,P-2\nFailure mode,Leak,Bearing\nStart,2024-01-13 10:00,2024-03-13 10:00\n",
    ],
)
def test_a_log_with_a_column_per_failure_is_refused(tmp_path, text):
    (file := tmp_path / "log.csv").write_text(text)
    with pytest.raises(api.InputError, match="Transpose"):
        api.inspect_file(file, "failures")
