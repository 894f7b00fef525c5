"""tag_names.csv is model-written and model-labelled, with `?` where the name does not tell."""

import csv
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pumpdiag.domain.records.tags import Tag
from pumpdiag.domain.units import same_unit
from pumpdiag.importing.lists.tag_list import read_tag_list
from pumpdiag.plant.guessing import GUESSABLE, corrected, with_guesses
from pumpdiag.plant.ownership import with_owners
from tests.shared_data import shared


def guess(name, description="", unit=""):
    return with_guesses(Tag(name=name, description=description, unit=unit, guessed=GUESSABLE))


def score(path):
    """The shares of the tags that can be told which are right, and of all which are wrong."""
    with path.open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    counts = Counter()
    for row in rows:
        quantity = guess(row["Tag"], row["Description"], row["Unit"]).quantity
        counts["told"] += row["Right quantity"] != "?"
        counts["right"] += quantity == row["Right quantity"]
        counts["wrong"] += quantity not in (None, row["Right quantity"])
    return counts["right"] / counts["told"], counts["wrong"] / len(rows)


def test_real_names():
    right, wrong = score(shared("data/tag-names.csv"))
    assert right >= 0.85 and wrong <= 0.04


def test_names_as_plants_write_them():
    right, wrong = score(Path(__file__).with_name("tag_names.csv"))
    assert right >= 0.95 and wrong == 0


@pytest.mark.parametrize(
    ("description", "unit", "label", "role"),
    [
        ("PMP INBD BRG VIB", "mm/s", "drive-end vibration", "symptom"),
        (
            "Motor non-drive end bearing",
            "degF",
            "motor non-drive-end bearing temperature",
            "symptom",
        ),
        ("Seal reservoir level", "%", "seal-pot level", "symptom"),
        ("Wet well level", "m", "level", "condition"),
        ("Common header pressure", "bar", "header pressure", "condition"),
        ("Vibración de la bomba", "", "vibration", "symptom"),
        ("Flow totaliser", "m3", "Flow totaliser", "ignored"),
        ("Speed set point", "rpm", "Speed set point", "condition"),
        ("Analyser 4", "", "Analyser 4", None),
    ],
)
def test_labels_and_roles(description, unit, label, role):
    tag = guess("X1019", description, unit)
    assert (tag.label, tag.role) == (f"{label} (X1019)", role)


def test_a_name_in_words_is_its_own_label():
    assert [guess(name).label for name in ("Motor current", "Flow", "s7")] == [
        "Motor current",
        "Flow",
        "s7",
    ]


@pytest.mark.parametrize(
    ("quantity", "unit", "reading", "standard"),
    [
        ("vibration", "in/s", 1, 25.4),
        ("vibration", "ips pk", 1, 17.96),
        ("vibration", "mm/s RMS", 2, 2),
        ("displacement", "mils p-p", 1, 25.4),
        ("bearing_temperature", "°F", 212, 100),
        ("bearing_temperature", "K", 273.15, 0),
        ("suction_pressure", "psig", 14.504, 1),
        ("suction_pressure", "bar(a)", 2.01325, 1),
        ("discharge_pressure", "kPa", 100, 1),
        ("discharge_pressure", "MPa", 1, 10),
        ("discharge_pressure", "kg/cm²", 1, 0.9807),
        ("differential_pressure", "psia", 14.504, 1),
        ("flow", "gpm", 100, 22.71),
        ("flow", "l/s", 1, 3.6),
        ("flow", "m³/h", 5, 5),
        ("flow", "MGD", 1, 157.7),
        ("speed", "1/min", 1485, 1485),
        ("power", "hp", 100, 74.57),
    ],
)
def test_units_convert(quantity, unit, reading, standard):
    factor, offset = Tag(name="x", quantity=quantity, unit=unit).to_standard
    assert reading * factor + offset == pytest.approx(standard, rel=1e-3, abs=1e-9)


@pytest.mark.parametrize(
    ("quantity", "unit"),
    [("vibration", "g"), ("speed", "Hz"), ("speed", "%"), ("flow", "t/h"), ("flow", "9**9**9")],
)
def test_units_that_do_not_convert(quantity, unit):
    assert Tag(name="x", quantity=quantity, unit=unit).to_standard is None


def test_spellings_of_one_unit():
    assert same_unit("degC", "°C") and not same_unit("barg", "bara")


def test_a_stored_unit_does_not_load_the_library_again():
    row = guess("Flow", unit="gpm").model_dump_json()
    code = (
        "import sys; from pumpdiag.domain.records.tags import Tag;"
        f"assert Tag.model_validate_json({row!r}).to_standard and 'pint' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_correction_stands_and_the_other_guesses_follow_it():
    tag = corrected(guess("TT-201"), {"quantity": "ambient_temperature"})
    assert tag.role == "condition"
    assert corrected(tag, {"description": "Bearing temperature"}).quantity == "ambient_temperature"


def owners(names, known=()):
    tags = with_owners(list(map(guess, names)), {name: name for name in known})
    return {tag.name: ";".join(tag.pumps) for tag in tags}


@pytest.mark.parametrize(
    ("form", "pumps"),
    [
        ("{}_{}", ("P101A", "P101B")),
        ("{}.{}.PV", ("20-P-101A", "20-P-102")),
        ("{1} {0}", ("Pump 1", "Pump 12")),
        ("{1}_{0}", ("Pump A", "Pump B")),
        ("Site/Works/{}/{}", ("North", "South")),
        ("{}_{}", ("GA-1201A", "GA-1201B")),
        ("{}_{}", ("HSP1", "HSP2")),
        ("{}{}", ("Pump1", "Pump2")),
        ("{} {}", ("Cooling water pump 1", "Booster pump 1", "Booster pump 2")),
        ("{} {}", ("Feed pump", "Cooling pump")),
        ("{} {}", ("Speisepumpe 1", "Speisepumpe 2")),
        ("{}{}", ("1号给水泵", "2号给水泵")),
    ],
)
def test_pumps_are_found_in_names(form, pumps):
    truth = {form.format(p, what): p for p in pumps for what in ("Vib_DE", "Flow", "Amps")}
    assert owners([*truth, "Ambient temp"]) == truth | {"Ambient temp": ";".join(pumps)}


def test_shared_and_strange_tags():
    own = [f"{pump}_{what}" for pump in ("P101A", "P101B", "P201") for what in ("VIB", "AMPS")]
    others = ["P101_TANK_LEVEL", "P101AB_LIQUID_TEMP", "P-101A/B suction press", "REACTOR_PH"]
    found = owners([*own, *others], known=["P-101A"])
    assert [found[name] for name in others] == [*["P-101A;P101B"] * 3, ""]


@pytest.mark.parametrize(
    "names",
    [
        ["VT-101", "VT-102", "TT-201", "TT-202", "PT-301", "PT-302"],
        ["P1_min", "P1_max", "P2_min", "P2_max", "Flow"],
        ["Motor_Temp", "Motor_Vib", "Pump_Temp", "Pump_Vib"],
        ["DE_Temp", "DE_Vib", "NDE_Temp", "NDE_Vib"],
        ["Bearing1_Temp", "Bearing1_Vib", "Bearing2_Temp", "Bearing2_Vib"],
        ["10LAC10CT001", "10LAC10CY001", "10LAB20CP001", "10LAB20CF001"],
        [
            "Pump 1st stage vibration",
            "Pump 1st stage flow",
            "Pump 2nd stage vibration",
            "Pump 2nd stage flow",
        ],
        ["Phase1_current", "Phase1_power", "Phase2_current", "Phase2_power"],
        ["P-101 A phase amps", "P-101 A phase kW", "P-101 B phase amps", "P-101 B phase kW"],
        ["Vib", "Oil pump 1 amps", "Oil pump 1 running", "Oil pump 2 amps", "Oil pump 2 running"],
        ["P101_VIB", "P101_AMPS", "M101_VIB", "M101_AMPS"],
    ],
)
def test_one_pump_is_not_taken_for_several(names):
    assert len(set(owners(names).values()) - {""}) < 2


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.text(max_size=20), min_size=3, max_size=3))
def test_any_text_gives_a_row_that_keeps_its_name(texts):
    (tag,) = with_owners([guess(*texts)], {texts[1]: texts[1]})
    assert tag.name == texts[0] and texts[0] in tag.label


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("P1/VibDE_mms", "mm/s"),
        ("P1_VIB_DE_MM_S", "mm/s"),
        ("Inboard vibration (in/s) - North booster", "in/s"),
        ("P1_DischPress_PSIG", "psig"),
        ("Bearing temp, °F (S/N: 1, channel 2)", "°F"),
        ("Давление, кПа", "кПа"),
        ("Winding temperature, C", ""),
        ("P1_WINDING_TEMP_C", ""),
        ("P1_PRESS_IN", ""),
        ("Vibration (A) north", ""),
    ],
)
def test_a_unit_inside_a_name_is_taken_only_where_it_is_plain(name, unit):
    assert with_guesses(Tag(name=name, guessed=GUESSABLE)).unit == unit


def test_a_limit_in_another_unit_is_converted_or_left_out_with_a_warning(tmp_path):
    rows = ["Tag,Unit,Alert", "V,mm/s,0.28 in/s", "T,°C,194 degF", "I,A,80 A", "P,bar,7 mm/s"]
    (path := tmp_path / "tags.csv").write_text("\n".join(rows), "utf-8")
    listed = read_tag_list(path)
    assert [tag.alert for tag in listed.tags] == [7.112, 90, 80, None]
    assert "7 mm/s" in listed.findings[0].text
