"""One export, a tag list and data sheets set up a plant."""

import io
import shutil

import pandas as pd
import pytest

from pumpdiag import api
from pumpdiag.project.folder import open_project
from tests.benchmarks.station import POINTS, write_station
from tests.small_plant import contents, pumpdiag, read, write

QUANTITIES = {
    **dict.fromkeys(("vib_de", "vib_nde", "vib_motor"), "vibration"),
    **dict.fromkeys(("temp_de", "temp_nde"), "bearing_temperature"),
    **{point: f"{point}_temperature" for point in ("winding", "ambient", "fluid")},
    **{point: f"{point}_pressure" for point in ("suction", "discharge")},
    **{point: point for point in ("flow", "current", "speed")},
    **{"seal_pot": "other_pressure", "tank": "level", "valve": "other", "total": "other"},
}


@pytest.fixture(scope="module")
def station(tmp_path_factory):
    write_station(folder := tmp_path_factory.mktemp("station"), 1, 240, 10, "6h")
    return folder


def files_of(station, **others):
    paths = {"sensors": "history.csv", "failures": "failures.csv", "tags": "tags.csv"} | others
    return [api.FileToAdd(station / path, kind) for kind, path in paths.items() if path]


@pytest.fixture
def project(station, tmp_path):
    api.add_files(tmp_path / "project", files_of(station))
    return tmp_path / "project"


def found(project):
    pumps = (api.load_pump(project, name) for name in api.open_project(project).pumps)
    return {p.name: {name: tag.quantity for name, tag in p.tag_table.items()} for p in pumps}


def expected(truth):
    rows = truth.assign(Pumps=truth["Pumps"].str.split(";")).explode("Pumps")
    return {
        p: dict(zip(own["Tag"], own["Point"].map(QUANTITIES), strict=True))
        for p, own in rows.groupby("Pumps")
    }


def row(project, quantity):
    """The first of P-301's tags that measures it."""
    tags = (tag for tag in api.load_tags(project) if tag.pumps == ("P-301",))
    return next(tag for tag in tags if tag.quantity == quantity)


@pytest.mark.parametrize("wording", range(3))
def test_each_pump_gets_exactly_its_own_tags(station, tmp_path, wording):
    truth = read(station / "tags_truth.csv")
    own = truth["Point"].isin(POINTS)
    words = truth.loc[own, "Point"].map(lambda point: POINTS[point][2][wording])
    truth.loc[own, "Description"] = truth.loc[own, "Pumps"] + " " + words
    tags = write(truth[["Tag", "Description", "Unit"]], tmp_path / "tags.csv")
    api.add_files(tmp_path / "p", files_of(station, tags=tags))
    assert found(tmp_path / "p") == expected(truth)


def test_names_alone_are_enough(station, tmp_path):
    truth = read(station / "tags_truth.csv")
    spelled = {"seal_pot": "seal_pot_press", "fluid": "liquid_temp", "tank": "tank_level"}
    spelled |= {"ambient": "ambient_temp", "valve": "valve_pos", "total": "flow_total"}
    owners = truth["Pumps"].str.replace("-", "").str.replace(r"A;P\d+B$", "", regex=True)
    owners = owners.mask(truth["Point"] == "ambient", "SITE")
    names = (owners + "_" + truth["Point"].replace(spelled)).str.upper()
    history = read(station / "history.csv").rename(
        columns=dict(zip(truth["Tag"], names, strict=True))
    )
    export = write(history, tmp_path / "export.csv")
    api.add_files(tmp_path / "p", files_of(station, sensors=export, tags=None))
    wanted = expected(truth.assign(Tag=names))
    bare = [
        {p.replace("-", ""): tags for p, tags in each.items()}
        for each in (found(tmp_path / "p"), wanted)
    ]
    assert bare[0] == bare[1]


def test_the_export_is_stored_once_and_each_pump_reads_its_share(station, project):
    assert len(list((project / "parts").glob("samples*"))) == 1
    readings, history = api.load_readings(project, "P-301"), pd.read_csv(station / "history.csv")
    assert set(readings.tags) == set(expected(read(station / "tags_truth.csv"))["P-301"])
    flow = row(project, "flow").name
    assert readings.values[flow][:50] == pytest.approx(history[flow][:50], nan_ok=True)
    before = contents(project / "parts")
    api.add_files(project, files_of(station))
    assert contents(project / "parts") == before


def test_the_command_line_learns_a_plant_and_one_file_reaches_every_pump(station, tmp_path):
    project, at = tmp_path / "p", station.joinpath
    done = pumpdiag(
        *("learn", project, "--sensors", at("history.csv"), "--failures", at("failures.csv")),
        *("--tags", at("tags.csv"), "--datasheets", at("pumps.csv"), at("curves.csv")),
    )
    assert done.returncode == 0, done.stderr
    sheet = api.load_pump(project, "P-101A").data_sheet
    assert (sheet.standby_partner, sheet.voltage, len(sheet.curve)) == ("P-101B", 690, 7)
    assert api.diagnose(project, pump="P-301", sensors=at("future.csv")).pumps == ("P-301",)
    assert len(api.diagnose(project, sensors=at("future.csv")).periods) == 6
    assert found(project) == expected(read(at("tags_truth.csv")))

    tag = row(project, "vibration")
    api.set_tags(project, [tag.replace(alert=4.5, description="P-301 pump DE vibration")])
    assert api.load_pump(project, "P-301").next_step is None
    api.set_tags(project, [row(project, "vibration").replace(role="ignored")])
    assert api.load_pump(project, "P-301").next_step == api.Step.PREPROCESS
    assert api.load_pump(project, "P-401").next_step is None
    assert open_project(project).pump("P-301").model.data.tag_table[tag.name].role == "symptom"
    api.add_files(project, [api.FileToAdd(at("tags.csv"), "tags")])
    assert (row(project, "vibration").role, row(project, "vibration").alert) == (
        "ignored",
        4.5,
    )


@pytest.mark.parametrize("file", ["tags.csv", "history.csv"])
def test_inspect_as_tags(station, file):
    done = pumpdiag("inspect", station / file, "--as", "tags", "--csv", "-")
    table = read(io.StringIO(done.stdout))
    assert list(table) == ["tag", "pump", "quantity", "position", "unit"]
    assert table["quantity"][2:4].tolist() == ["level", "vibration"]
    assert table["pump"][1] == ("P-101A;P-101B" if file == "tags.csv" else "")


def test_readings_follow_a_tag_to_another_pump(project):
    tag = row(project, "flow")
    values = api.load_readings(project, "P-301").values[tag.name]
    api.set_tags(project, [tag.replace(pumps=())])
    assert tag.name not in api.load_readings(project, "P-301").tags
    api.set_tags(project, [tag.replace(pumps=("p401", "New"))])
    for pump in ("P-401", "New"):
        assert api.load_readings(project, pump).values[tag.name] == pytest.approx(
            values, nan_ok=True
        )


def test_a_removed_pump_stays_away_and_a_renamed_one_keeps_its_tags(station, project):
    tags = api.load_pump(project, "P-301").tag_table.keys()
    api.remove_pump(project, "P-401")
    api.rename_pump(project, "P-301", "Feed pump")
    outcome = api.add_files(project, [api.FileToAdd(station / "future.csv")])
    assert set(outcome.pumps) == {"P-101A", "P-101B", "P-201A", "P-201B", "Feed pump"}
    assert found(project)["Feed pump"].keys() == tags
    assert None not in found(project)["Feed pump"].values()


def test_a_tag_with_no_pump_is_named_once_and_can_take_an_old_name(station, project, tmp_path):
    flow = row(project, "flow").name
    future = read(station / "future.csv").rename(columns={flow: "X9"})
    for rows, warned in ((future[:10], True), (future[10:20], False)):
        outcome = api.add_files(project, [api.FileToAdd(write(rows, tmp_path / "week.csv"))])
        assert any("No pump was found for X9" in f.text for f in outcome.findings) == warned
    week = write(future[20:], tmp_path / "week.csv")
    api.add_files(project, [api.FileToAdd(week, pump="P-301", settings={"tag.X9": flow})])
    assert api.load_readings(project, "P-301").values[flow][-1] == pytest.approx(
        float(future["X9"].iloc[-1])
    )


def test_the_list_may_come_first(station, tmp_path):
    for file in reversed(files_of(station, failures=None)):
        api.add_files(tmp_path / "p", [file])
    assert found(tmp_path / "p") == expected(read(station / "tags_truth.csv"))


def test_a_proposal_changes_nothing_and_can_be_corrected(station, tmp_path):
    project = api.create_project(tmp_path / "p")
    before = contents(project)
    tags = api.propose_tags(project, files_of(station))
    assert contents(project) == before
    kept = [t.replace(pumps=tuple(p for p in t.pumps if p != "P-401"), guessed=()) for t in tags]
    assert len(api.add_files(project, files_of(station), tags=kept).pumps) == 5


def test_pumps_of_a_pump_column_keep_their_own_limits(tmp_path):
    rows = "".join(f"2024-01-01 0{hour}:00,{pump},{hour}.5\n" for pump in "AB" for hour in range(9))
    (export := tmp_path / "e.csv").write_text(f"Time,Pump,V1\n{rows}")
    (tags := tmp_path / "t.csv").write_text(
        "Tag;Description;Unit;Alert\nV1;DE vibration;mm/s;4,5\n"
    )
    api.add_files(project := tmp_path / "p", [api.FileToAdd(export), api.FileToAdd(tags, "tags")])
    api.set_limits(project, "B", {"V1": api.Limits(trip=9)})
    a, b = (api.load_pump(project, pump) for pump in "AB")
    assert (a.limits, b.limits) == ({"V1": api.Limits(alert=4.5)}, {"V1": api.Limits(trip=9)})
    assert a.tag_table["V1"].label == b.tag_table["V1"].label == "drive-end vibration (V1)"
    assert len(api.load_tags(project)) == 2


def add_sheet(project, text):
    (path := project.parent / "sheet.csv").write_text(text, encoding="utf-8")
    assert api.kind_of_file(path) == "datasheets"
    api.add_files(project, [api.FileToAdd(path, "datasheets")])
    return api.load_pump(project, "P-301").data_sheet


def test_data_sheets_are_converted_and_merged(project):
    add_sheet(project, 'Pump,Rated power (hp),RPM,SG,Criticality\nP301,100,"3,560",0.85,A\n')
    sheet = add_sheet(project, "Pump,Flow (gpm),Head (ft)\nP-301,200,90\n,100,100\n")
    assert (sheet.rated_speed, sheet.density, sheet.criticality) == (3560, 850, "high")
    assert sheet.rated_power == pytest.approx(74.57, abs=0.01)
    assert (sheet.curve[0].flow, sheet.curve[0].head) == pytest.approx((22.71, 30.48), abs=0.01)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Pump,Power factor\nP-301,87\n", "row 2: Power factor: '87' is out of range"),
        ("Pump,Rated power (kW)\nP-301,big\n", "'big' is not a number"),
        ("Pump,Rated power (bar)\nP-301,5\n", "bar cannot be converted to kW"),
        ("Pump,Flow,Head\nP-301,1,9\nP-301,1,8\n", "two points at one flow"),
    ],
)
def test_a_bad_data_sheet_is_refused_whole(project, text, message):
    before = contents(project)
    with pytest.raises(api.InputError, match=message):
        add_sheet(project, text)
    assert contents(project) == before


def test_dropped_files_are_told_apart(station, tmp_path):
    kinds = {"history": "sensors", "failures": "failures", "tags": "tags", "pumps": "datasheets"}
    kinds["curves"] = "datasheets"
    for name, kind in kinds.items():
        assert api.kind_of_file(shutil.copy(station / f"{name}.csv", tmp_path / "x.csv")) == kind
    for text in (
        "Time,Tag,Value,Unit\n2024-01-01 00:00,A,1,bar\n2024-01-01 01:00,A,2,bar\n",
        "Time,Pump,Flow,Head\n2024-01-01 00:00,A,1,2\n2024-01-01 01:00,A,2,2\n",
        "Tag,A,B\nDescription,Flow,Head\nUnit,m3/h,m\n2024-01-01 00:00,1,2\n2024-01-01 01:00,1,2\n",
    ):
        (tmp_path / "x.csv").write_text(text)
        assert api.kind_of_file(tmp_path / "x.csv") == "sensors"
