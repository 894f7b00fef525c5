"""Logs in which it takes two columns to name a pump."""

import openpyxl
import pytest

from pumpdiag import api
from pumpdiag.project.folder import open_project
from tests.importing.logs.test_row_choice import asked, dated, days, read

__all__ = ["read"]
ROWS = ("North,P-1,Leak", "South,P-1,Leak", "north,P-2,Noise", "North,P-1,Noise")
APART = {"North P-1": [1, 4], "South P-1": [2], "north P-2": [3]}


@pytest.mark.parametrize(
    "header",
    [
        *("Site,Pump", "Area,Tag", "SITEID,ASSETNUM", "Pump station,Pump", "Functional Loc.,Pump"),
        *("Unit,Equipment", "Plant name,Pump No", "Standort,Pumpe", "Location,Pump"),
        *("Alue,Pump", "Wastewater works,Pump", "c8,Equipment"),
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
        ("Vuoro,Pump", "Day,P-1", "Day,P-2", "Night,P-1", "Night,P-1"),
        ("Alue,Equipment", "A,10004567", "B,10004568", "B,10004567", "A,10004567"),
        ("Tunnit,Pump", "3,P-1", "12,P-2", "4.5,P-1", "3,P-1"),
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
    assert counts(project) == {"P-1": 2, "South P-1": 1, "north P-2": 1}


def counts(project):
    return {pump.name: len(pump.history.failures) for pump in open_project(project).manifest.pumps}


def rows_of(*days, pump="P-1"):
    return [["Date", "Pump", "Fault"], *([day, pump, "Leak"] for day in days)]


def workbook(path, sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def csv_file(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(",".join(row) + "\n" for row in rows), encoding="utf-8")
    return path


def question(call, *args, **settings):
    with pytest.raises(api.InputError) as asked:
        call(*args, **settings)
    return asked.value.setting, asked.value.choices


SPRING, SUMMER = rows_of("2024-03-01", "2024-09-01"), rows_of("2024-06-01", "2024-11-01")
EARLY, LATE = (
    rows_of(*(f"2024-{month:02}-15" for month in half)) for half in ((1, 2, 3), (7, 8, 9))
)


@pytest.mark.parametrize(
    ("sheets", "pumps"),
    [
        ({"North": SPRING, "South": SUMMER}, {"North P-1": 2, "South P-1": 2}),
        ({"Sheet1": SPRING, "Sheet2": SUMMER}, {"Sheet1 P-1": 2, "Sheet2 P-1": 2}),
        ({"North": EARLY, "South": LATE}, {"North P-1": 3, "South P-1": 3}),
        ({"Site 1": rows_of("2022-05-01"), "Site 2": LATE}, {"Site 1 P-1": 1, "Site 2 P-1": 3}),
        ({"Unit A": SPRING[:2], "Unit B": SUMMER[:2]}, {"Unit A P-1": 1, "Unit B P-1": 1}),
        (
            {"North 2023": rows_of("2023-05-01"), "North 2024": SPRING, "South 2024": SUMMER},
            {"North P-1": 3, "South P-1": 2},
        ),
        (
            {"North": [r[::2] for r in SPRING], "South": [r[::2] for r in SUMMER]},
            {"North": 2, "South": 2},
        ),
    ],
)
def test_sheets_that_may_be_sites_are_a_question_that_is_asked_once(tmp_path, sheets, pumps):
    log, project = workbook(tmp_path / "log.xlsx", sheets), tmp_path / "project"
    assert question(api.inspect_file, log, "failures") == ("log.site_column", ("sheet", "none"))
    assert len(api.inspect_file(log, "failures", {"site_column": "none"}).failures) == 1
    api.rank_pumps(project, failures=log, settings={"log.site_column": "sheet"})
    assert counts(project) == pumps
    assert list(api.inspect_file(log, "failures", project=project).failures) == list(pumps)


ONE_SITE = [
    {"2023": rows_of("2023-05-01", "2024-03-05"), "2024": SPRING},
    {"Feed FY24": SPRING, "Feed FY25": SUMMER},
    {"Mar 24": SPRING[:2], "Jun 24": SUMMER[:2]},
    {"Last year": rows_of("2023-05-01"), "Nyt": SPRING},
    {"Spring": EARLY, "Autumn": LATE},
    {"North": EARLY, "North failures part 2": LATE},
    {"Export 1": EARLY, "Export 2": LATE},
    {"Failures": SPRING[:2], "New": SUMMER[:2]},
    {"Mechanical": SPRING, "Electrical": SUMMER},
    {"All": SPRING + SUMMER[1:], "Reviewed": SUMMER},
    {"North": SPRING, "South": rows_of("2024-06-01", pump="P-2")},
]


@pytest.mark.parametrize("sources", ONE_SITE)
def test_periods_trades_and_copies_are_no_sites(tmp_path, sources):
    events = {tuple(row) for rows in sources.values() for row in rows[1:]}
    log = api.inspect_file(workbook(tmp_path / "log.xlsx", sources), "failures")
    assert sum(map(len, log.failures.values())) == len(events)
    files = [csv_file(tmp_path / f"{name}.csv", rows) for name, rows in sources.items()]
    api.rank_pumps(tmp_path / "project", failures=files)
    assert sum(counts(tmp_path / "project").values()) == len(events)


def test_files_that_may_be_sites_are_a_question_within_one_import(tmp_path):
    files = [csv_file(tmp_path / "North.csv", SPRING), csv_file(tmp_path / "South.csv", SUMMER)]
    project = tmp_path / "project"
    assert question(api.rank_pumps, project, failures=files) == (
        "log.site_column",
        ("file", "none"),
    )
    api.rank_pumps(project, failures=files, settings={"log.site_column": "file"})
    api.rank_pumps(project, failures=csv_file(tmp_path / "South_2025.csv", rows_of("2025-02-01")))
    assert counts(project) == {"North P-1": 2, "South P-1": 3}


@pytest.mark.parametrize(
    ("answer", "pumps"), [("file", {"P-1": 3, "South P-1": 2}), ("none", {"P-1": 5})]
)
def test_a_later_file_is_compared_with_those_in_the_project(tmp_path, answer, pumps):
    project, south = tmp_path / "project", csv_file(tmp_path / "South.csv", SUMMER)
    api.rank_pumps(project, failures=csv_file(tmp_path / "North.csv", SPRING))
    assert question(api.inspect_file, south, "failures", project=project)[0] == "log.site_column"
    assert api.inspect_file(south, "failures", project=project, pump="P-1").failures
    api.rank_pumps(project, failures=south, settings={"log.site_column": answer})
    api.rank_pumps(project, failures=csv_file(tmp_path / "North 2025.csv", rows_of("2025-02-01")))
    assert counts(project) == pumps


def test_a_later_log_that_gives_the_pump_another_site_is_a_question(read, tmp_path):
    project = tmp_path / "project"
    read("Date,Site,Pump,Fault", "2023-01-05,North,P-1,Leak")
    api.rank_pumps(project, failures=tmp_path / "log.csv")
    assert read(*dated("Site,Pump,Fault", ROWS[0]), project=project).failures
    later = dated("Site,Pump,Fault", ROWS[1])
    assert asked(read, *later, project=project) == ("log.site_column", ("Site", "none"))


@pytest.mark.parametrize(
    "rows", [("North,P-1", "South,P-1"), ("North,P-1", "North,P-2", "South,P-3")]
)
def test_the_only_text_is_not_taken_for_the_mode_when_nothing_says_so(read, rows):
    lines = dated("Alue,Pump", *rows, rows[0])
    assert asked(read, *lines) == ("log.mode_column", ("Alue", "none"))
    assert read(*lines, site_column="Alue").mapping.mode_column is None
    assert read(*lines, mode_column="Alue").failures["P-1"][0].mode == "North"


@pytest.mark.parametrize(
    "sites",
    [("North", "South", "East", "West"), ("Ash works no 2 north", "Ash works no 1 south") * 2],
)
def test_sites_may_be_many_or_have_long_names(read, sites):
    lines = dated("Alue,Pump,Fault", *(f"{site},P-1,Leak" for site in sites))
    assert asked(read, *lines) == ("log.site_column", ("Alue", "none"))
    assert set(read(*lines, site_column="Alue").failures) == {f"{site} P-1" for site in sites}


def test_an_unknown_heading_is_not_taken_for_the_mode_however_many_values_it_has(read):
    lines = dated("Pump,Osa", *(f"P-1,{part}" for part in ("Akseli", "Pesä", "Kytkin", "Jalka")))
    assert asked(read, *lines) == ("log.mode_column", ("Osa", "none"))


def test_a_column_that_is_no_mode_may_still_be_the_site(read):
    lines = dated("Alue,Pump", "North,P-1", "South,P-1", "North,P-1")
    assert asked(read, *lines, mode_column="none") == ("log.site_column", ("Alue", "none"))


@pytest.mark.parametrize("rows", [(SPRING, SUMMER), (EARLY, LATE)])
@pytest.mark.parametrize("answer", ["folder", "none"])
def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path, rows, answer):
    north, south = (
        csv_file(tmp_path / f / "log.csv", r) for f, r in zip(("North", "South"), rows, strict=True)
    )
    project, each, expected = tmp_path / "project", len(rows[0]) - 1, ("folder", "none")
    assert question(api.rank_pumps, project, failures=[north, south])[1] == expected
    api.rank_pumps(project, failures=north)
    assert question(api.rank_pumps, project, failures=south)[1] == expected
    api.rank_pumps(project, failures=south, settings={"log.site_column": answer})
    api.rank_pumps(project, failures=csv_file(south, [*rows[1], *rows_of("2025-02-01")[1:]]))
    apart = {"P-1": each, "South P-1": each + 1}
    assert counts(project) == (apart if answer == "folder" else {"P-1": 2 * each + 1})


@pytest.mark.parametrize("folders", [("2023", "2024"), ("Downloads", "Pump logs"), ("A", "A")])
def test_a_file_that_continues_the_same_pump_is_no_question(tmp_path, folders):
    for folder, rows in zip(folders, (EARLY, LATE), strict=True):
        api.rank_pumps(tmp_path / "project", failures=csv_file(tmp_path / folder / "a.csv", rows))
    assert counts(tmp_path / "project") == {"P-1": 6}


def test_a_file_saved_over_the_last_with_other_failures_does_not_replace_it_unasked(tmp_path):
    project, log = tmp_path / "project", tmp_path / "export.csv"
    one, other = (rows_of(*(f"2024-{m:02}-{day}" for m in range(1, 6))) for day in (13, 20))
    api.rank_pumps(project, failures=csv_file(log, one))
    assert question(api.rank_pumps, project, failures=csv_file(log, other))[0] == "log.site_column"
    api.rank_pumps(project, failures=csv_file(log, [*one[:-1], other[-1]]))
    assert counts(project) == {"P-1": 5}
