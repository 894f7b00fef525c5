import csv
import json
import shutil
import subprocess
import sys
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from pumpdiag import api
from pumpdiag.cli import main
from tests.shared_data import shared
from tests.small_plant import pumpdiag


@pytest.fixture
def run(capsys):
    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run


def test_learn_then_diagnose_names_the_future_failures(run, small_plant, tmp_path):
    project, states = tmp_path / "p", tmp_path / "states.csv"
    history, log = small_plant / "hist*.csv", small_plant / "failures.csv"
    assert run("learn", project, "--sensors", history, "--failures", log)[0] == 0
    future = small_plant / "future.csv"
    code, out, _ = run("diagnose", project, "--sensors", future, "--json", "--states", states)
    alarms = json.loads(out)["alarms"]
    assert code == 0
    assert all({"pump", "start", "end", "mode", "confidence", "sensors"} <= set(a) for a in alarms)
    truth = pd.read_csv(small_plant / "future_failures.csv", parse_dates=["Start"])
    assert len(truth) >= 2
    for mode, fails in truth[["Failure mode", "Start"]].itertuples(index=False):
        before = [a for a in alarms if 0 <= (fails - pd.Timestamp(a["start"])).days <= 25]
        assert (fails - pd.Timestamp(before[0]["start"])).days >= 1
        assert mode in (before[-1]["mode"], before[-1]["runner_up"])
        assert {a["mode"] for a in before} <= {mode, "Unknown"}
    assert alarms[-1]["mode"] == mode and not alarms[-1]["in_doubt"]

    written = pd.read_csv(states, parse_dates=["time"])
    assert list(written) == ["time", "pump", "state", "magnitude"]
    assert list(written["time"]) == list(pd.to_datetime(pd.read_csv(future)["Timestamp"]))
    assert {"NORMAL", "BROKEN", "RECOVERING"} <= set(written["state"])


def test_inspect_writes_each_good_sample(run, tmp_path):
    (file := tmp_path / "a.csv").write_text(
        "Time,vib,temp\n2024-01-01 00:00,1.234567891,Bad\n2024-01-01 01:00,2,61.5\n"
    )
    _, out, _ = run("inspect", file, "--csv", "-")
    header, *rows = csv.reader(out.splitlines())
    assert header == ["time", "pump", "tag", "value"]
    assert [(time, tag, float(value)) for time, _, tag, value in rows] == [
        ("2024-01-01T00:00:00", "vib", 1.234567891),
        ("2024-01-01T01:00:00", "vib", 2),
        ("2024-01-01T01:00:00", "temp", 61.5),
    ]
    tags = json.loads(run("inspect", file, "--json")[1])["tags"]
    assert [(tag["tag"], tag["samples"]) for tag in tags] == [("vib", 2), ("temp", 1)]
    assert "layout = 'wide'" in run("inspect", file)[1]
    assert run("inspect", file, "--csv", file)[0] == 2


def test_inspect_writes_each_failure(run, tmp_path):
    (file := tmp_path / "log.csv").write_text("Pump,Mode,Start,End\nP-1,Leak,2024-01-13 10:00,\n")
    out = run("inspect", file, "--as", "failures", "--csv", "-")[1]
    assert list(csv.reader(out.splitlines())) == [
        ["pump", "mode", "start", "end"],
        ["P-1", "Leak", "2024-01-13T10:00:00", ""],
    ]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("learn", "{new}", "--sensors", "nowhere.csv"), "nowhere.csv: There is no such file"),
        (("learn", "{new}"), "not a pumpdiag project"),
        (("diagnose", "{project}", "--pump", "P-9"), "--pump P-101"),
        (("diagnose", "{project}", "--set", "window=1h"), "never retrains"),
        (("report", "{project}", "r.pdf"), "Name it r.xlsx"),
        (("report", "{project}", "r.xlsx", "--from", "31/2/2024"), "2025-03-01"),
        (("restore", "{project}"), "no earlier model"),
        (("lern",), "no such project or command"),
    ],
)
def test_mendable_input_gets_one_message(run, learned_project, tmp_path, arguments, said):
    places = {"new": tmp_path / "new", "project": learned_project}
    code, out, err = run(*(argument.format(**places) for argument in arguments))
    assert (code, out, len(err.splitlines())) == (2, "", 1)
    assert said in err
    assert not (tmp_path / "new").exists()


def test_the_other_commands(run, learned_project, tmp_path):
    assert "P-101" in run("status", learned_project)[1]
    assert "running_tag" in run("settings")[1]
    assert "Context" in run("study", learned_project)[1]
    assert run("pack", learned_project, tmp_path / "p.zip")[0] == 0
    assert run("unpack", tmp_path / "p.zip", tmp_path / "copy")[0] == 0
    assert run("report", tmp_path / "copy", tmp_path / "r.xlsx", "--to", "2022-01-01")[0] == 0
    assert openpyxl.load_workbook(tmp_path / "r.xlsx").sheetnames


def test_the_real_pumps_report_lists_its_seven_failures(tmp_path):
    hourly, report = shared("data/kaggle-pump/hourly.csv"), tmp_path / "r.xlsx"
    assert (
        pumpdiag("learn", tmp_path / "p", "--sensors", hourly, "--report", report).returncode == 0
    )
    starts = {failure.start for failure in api.load_pump(tmp_path / "p").history.failures}
    assert len(starts) == 7
    cells = openpyxl.load_workbook(report)["Failures"].iter_rows(values_only=True)
    assert starts <= {cell for row in cells for cell in row if isinstance(cell, datetime)}


def test_the_main_job_opens_no_socket(small_plant, tmp_path):
    offline = (
        "import os, sys\n"
        "sys.addaudithook(lambda event, _: event.startswith('socket.') "
        "and event != 'socket.gethostname' and os._exit(99))\n"
        "from pumpdiag.cli import main\n"
        "sys.exit(main(sys.argv[1:]))"
    )
    # The hook sees only Python's sockets. A namespace with no network, where allowed, stops all.
    command = [sys.executable, "-c", offline]
    if sys.platform == "linux" and subprocess.run(["unshare", "-rn", "true"]).returncode == 0:
        command = ["unshare", "-rn", *command]
    files = ["--sensors", small_plant / "history.csv", "--failures", small_plant / "failures.csv"]
    job = ["learn", tmp_path / "p", *files, "--report", tmp_path / "r.xlsx"]
    assert subprocess.run([*command, *job]).returncode == 0
    assert (tmp_path / "r.xlsx").exists()


def test_the_demo_report_needs_no_window(tmp_path):
    assert pumpdiag("demo", "--report", tmp_path / "r.xlsx").returncode == 0
    cells = openpyxl.load_workbook(tmp_path / "r.xlsx").worksheets[0].iter_rows(values_only=True)
    assert "simulated" in " ".join(str(cell) for row in cells for cell in row).lower()


def test_the_demo_never_writes_to_the_shipped_sample(tmp_path, monkeypatch):
    shipped = api.copy_sample(parent=tmp_path / "shipped")
    shutil.rmtree(shipped / "cache")
    monkeypatch.setattr("pumpdiag.api.samples.SAMPLE_PROJECTS", shipped.parent)
    before = {path: path.stat().st_mtime_ns for path in shipped.rglob("*")}
    assert main(["demo", "--report", str(tmp_path / "r.xlsx")]) == 0
    assert {path: path.stat().st_mtime_ns for path in shipped.rglob("*")} == before


def test_the_table_of_alarms_names_tags_in_words(run, tmp_path):
    times = pd.date_range("2024-01-01", periods=200, freq="10min", name="time")
    levels = {"P101A_VT01.PV (mm/s)": [2 + n % 7 / 50 + 12 * (n > 150) for n in range(200)]}
    pd.DataFrame(levels, times).to_csv(tmp_path / "export.csv")
    run("learn", tmp_path / "p", "--sensors", tmp_path / "export.csv")
    table = run("status", tmp_path / "p")[1].partition("Alarm raised")[2]
    assert "vibration (P101A_VT01.PV)" in table
