import tomllib
from pathlib import Path

import pytest

from pumpdiag import api
from pumpdiag.cli import main
from pumpdiag.plant.ownership import in_doubt, with_owners
from tests.plant.test_guessing import guess, owners
from tests.safety.pump import running

SCHEMES = tomllib.loads(Path(__file__).with_name("naming_schemes.toml").read_text("utf-8"))


def pumps_of(scheme):
    """Each pump's tags, with their quantities."""
    points = [point.rsplit("=", 1) for point in scheme["tags"].split(" | ")]
    return [{form.replace("{}", pump): what for form, what in points} for pump in scheme["pumps"]]


@pytest.mark.parametrize("scheme", SCHEMES.values(), ids=SCHEMES)
def test_pumps_are_told_apart_or_asked_about(scheme):
    truth = pumps_of(scheme)
    rows = with_owners([guess(name) for own in truth for name in own], {})
    found = {frozenset(t.name for t in rows if t.pumps == tag.pumps) for tag in rows}
    if scheme.get("asks"):
        assert len(found) == 1 and in_doubt(rows, {})
    else:
        assert found == set(map(frozenset, truth))
        assert len(truth) > 1 or not in_doubt(rows, {})


def test_their_quantities():
    tags = (tag for scheme in SCHEMES.values() for own in pumps_of(scheme) for tag in own.items())
    told = [(guess(n).quantity, q) for n, q in tags if q not in ("?", "temperature", "pressure")]
    assert sum(found == right for found, right in told) >= 0.97 * len(told)
    assert sum(found not in (right, None) for found, right in told) <= 0.01 * len(told)


def test_pumps_take_the_names_that_the_log_has():
    found = owners(["IT_101A", "VT_101A", "IT_101B", "VT_101B"], known=["P-101A", "P-101B"])
    assert list(found.values()) == ["P-101A", "P-101A", "P-101B", "P-101B"]


@pytest.mark.parametrize(
    "ambient",
    [
        {"North_Ambient_Temp": "P1;P2", "South_Ambient_Temp": "P3"},
        {"North_Ambient_Temp": "P1;P2;P3"},
        {"P1_Ambient_Temp": "P1", "Ambient_Temp": "P2;P3"},
        {"Ambient_Temp_Hall": "", "Ambient_Temp_Yard": ""},
        {"North_Sump_Level": "P1;P2", "South_Header_Press": "P3"},
    ],
)
def test_the_surroundings_go_to_the_pumps_at_their_site(ambient):
    pumps = ("North_P1", "North_P2", "South_P3")
    found = owners([*(f"{pump}_{what}" for pump in pumps for what in ("Amps", "Vib")), *ambient])
    assert {name: found[name] for name in ambient} == ambient


def test_an_export_that_may_hold_several_pumps_is_a_question(tmp_path, capsys):
    names = ["VT-1", "FT-2", "IT-3", "FT-4", "IT-5"]
    running(10).set_axis(names, axis=1).to_csv(export := tmp_path / "export.csv")
    assert main(["learn", str(tmp_path / "p"), "--sensors", str(export)]) == 2
    assert "several pumps" in (said := capsys.readouterr().err) and "--pump NAME" in said
    assert "`--tags FILE`" in said
    files = [api.FileToAdd(export)]
    assert [t.name for t in api.propose_tags(api.create_project(tmp_path / "p"), files)] == names

    assert api.add_files(tmp_path / "one", [api.FileToAdd(export, pump="X")]).pumps == ("X",)
    assert api.add_files(tmp_path / "one", files).pumps == ("X",)
    for pumps in ("AAABB", "CCCCC"):
        (listed := tmp_path / "tags.csv").write_text(
            "Tag,Pump\n" + "".join(f"{n},{p}\n" for n, p in zip(names, pumps, strict=True))
        )
        added = api.add_files(tmp_path / pumps, [*files, api.FileToAdd(listed, "tags")])
        assert set(added.pumps) == set(pumps)
