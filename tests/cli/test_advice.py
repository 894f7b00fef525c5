import json
import pickle

import pytest

from pumpdiag.cli import main
from pumpdiag.cli.advice import advice
from pumpdiag.domain.errors import InputError


@pytest.mark.parametrize(
    ("remedy", "typed"),
    [
        ({}, ""),
        ({"setting": "pump", "choices": ["A", "B 2"]}, '`--pump A` or `--pump "B 2"`'),
        ({"setting": "pump", "choices": list("ABCD")}, "`--pump NAME` (one of A, B, C, D)"),
        ({"setting": "tag.NEW"}, "`--set tag.NEW=OLD`"),
        ({"setting": "tag.Flow 2", "choices": ["Flow"]}, '`--set "tag.Flow 2=Flow"`'),
        ({"command": "settings"}, "`pumpdiag settings`"),
        ({"command": "learn", "setting": "window"}, "`pumpdiag learn PROJECT --set window=VALUE`"),
        (
            {"setting": "sheet", "alternatives": [("ignore", "x")]},
            "`--set sheet=NAME` or `--set ignore=x`",
        ),
    ],
)
def test_a_remedy_says_what_to_type_even_from_a_worker_process(remedy, typed):
    error = pickle.loads(pickle.dumps(InputError("Cause.", **remedy)))
    assert advice(error) == (typed and f" Use {typed}.")


def test_errors_and_findings_name_the_option(tmp_path, capsys):
    file = tmp_path / "flow.csv"
    file.write_text("Time,Flow\n01/02/2024 10:00,1\n01/02/2024 10:01,2\n")
    assert main(["inspect", str(file)]) == 2
    assert "`--set date_order=dmy` or `--set date_order=mdy`" in capsys.readouterr().err

    file.write_text("Time,Flow\n2024-02-01T10:00:00Z,1\n2024-02-01T10:01:00Z,2\n")
    assert main(["inspect", str(file), "--json"]) == 0
    printed = capsys.readouterr()
    (finding,) = json.loads(printed.out)["findings"]
    assert finding["setting"] == "time_zone"
    assert finding["text"].endswith("Use `--set time_zone=VALUE`.")
    assert finding["text"] in printed.err
