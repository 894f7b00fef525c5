"""Logs in which it takes two columns to name a pump."""

import openpyxl
import pytest

from pumpdiag import api
from tests.importing.logs.test_row_choice import asked, dated, days, read

__all__ = ["read"]
ROWS = ("North,P-1,Leak", "South,P-1,Leak", "north,P-2,Noise", "North,P-1,Noise")
APART = {"North P-1": [1, 4], "South P-1": [2], "north P-2": [3]}


@pytest.mark.parametrize(
    "header",
    [
        *("Site,Pump", "Area,Tag", "SITEID,ASSETNUM", "Pump station,Pump", "Functional Loc.,Pump"),
        *("Unit,Equipment", "Plant name,Pump No", "Standort,Pumpe", "Location,Pump"),
    ],
)
def test_one_name_at_two_sites_is_a_question_and_then_two_pumps(read, header):
    lines, site = dated(f"{header},Fault", *ROWS), header.split(",")[0]
    assert asked(read, *lines) == ("log.site_column", (site, "none"))
    assert days(read(*lines, site_column=site)) == APART
    assert days(read(*lines, site_column="none")) == {"P-1": [1, 2, 4], "P-2": [3]}


@pytest.mark.parametrize(
    "lines",
    [
        ("Site,Pump", "North,P-1", "South,P-2", "NORTH,P-1", ",P-1"),
        ("Location,Pump", "Drive end,P-1", "NDE,P-2", "Motor,P-1", "DE bearing,P-1"),
        ("Area,Pump", "Mechanical,P-1", "Mechanical,P-2", "Electrical,P-1", "Process,P-1"),
        ("Pump name,Pump", "Feed,P-1", "Drain,P-2", "Feed pump,P-1", "Feed,P-1"),
        ("Functional Loc.,Equipment", "A,10004567", "B,10004568", "B,10004567", "A,10004567"),
    ],
)
def test_a_column_that_describes_the_same_pump_is_no_question(read, lines):
    log = read(*dated(f"{lines[0]},Fault", *(f"{row},Leak" for row in lines[1:])))
    assert list(days(log).values()) == [[1, 3, 4], [2]]


def test_a_blank_site_is_the_pumps_only_one_and_is_never_guessed(read):
    lines = dated("Site,Pump,Fault", *ROWS, ",P-2,Leak", ",P-1,Leak")
    log = read(*lines, site_column="Site")
    assert days(log) == APART | {"north P-2": [3, 5]}
    assert [(row.row, row.lost) for row in log.left_out] == [(7, True)]


def test_a_site_named_once_holds_for_the_rows_under_it_and_is_no_mode(read):
    lines = dated("Site,Pump", "North,P-1", ",P-2", "South,P-2")
    assert asked(read, *lines)[0] == "log.site_column"
    log = read(*lines, site_column="Site")
    assert days(log) == {"North P-1": [1], "North P-2": [2], "South P-2": [3]}
    assert log.mapping.mode_column is None


def test_sites_are_compared_across_sheets(tmp_path):
    book = openpyxl.Workbook()
    for sheet, site in ((book.active, "North"), (book.create_sheet(), "South")):
        for line in dated("Site,Pump,Fault", f"{site},P-1,Leak"):
            sheet.append(line.split(","))
    book.save(tmp_path / "log.xlsx")
    with pytest.raises(api.InputError, match=r"P-1 is listed under more than one Site \(North and"):
        api.inspect_file(tmp_path / "log.xlsx", "failures")


def test_the_answer_is_remembered_and_a_log_with_no_clash_gives_none(read, tmp_path):
    project, log = tmp_path / "project", tmp_path / "log.csv"
    read(*dated("Site,Pump,Fault", ROWS[0]))
    api.rank_pumps(project, failures=log)
    lines = dated("Site,Pump,Fault", *ROWS)
    assert asked(read, *lines, project=project)[0] == "log.site_column"
    api.rank_pumps(project, failures=log, settings={"log.site_column": "Site"})
    assert days(read(*dated("Site,Pump,Fault", ROWS[1]), project=project)) == {"South P-1": [1]}
