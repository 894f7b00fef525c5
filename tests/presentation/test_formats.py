import subprocess
import sys
from datetime import datetime, timedelta
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from pumpdiag.domain.durations import parse_duration
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.history import Failure
from pumpdiag.domain.records.settings import Settings, Step
from pumpdiag.domain.records.tags import Tag
from pumpdiag.domain.results.health import Outage
from pumpdiag.presentation import colours
from pumpdiag.presentation.alarms import alarm_sentence, describe_driver, signs_of
from pumpdiag.presentation.formats import format_number, format_range, listed
from pumpdiag.presentation.input_tables import settings_table
from pumpdiag.presentation.outages import failure_of, outages_table
from pumpdiag.presentation.patterns import describe_pattern
from pumpdiag.presentation.recommended_checks import advice_for, load_catalogue
from pumpdiag.presentation.shades import luminance, text_colour_on
from pumpdiag.presentation.step_summaries import step_sentence
from pumpdiag.presentation.table import Column, Table
from tests.presentation.pumps import DAY, degrading, down, model

MODES = tuple("abcdefgh")


def contrast(one, other):
    darker, lighter = sorted(map(luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def test_mode_colours_show_on_light_and_dark_and_the_first_three_differ_in_greyscale():
    palette = [colours.mode_colour(mode, MODES) for mode in (*MODES, "Normal", "Unknown")]
    assert len(set(palette)) == len(palette)
    assert all(contrast(c, "#FFFFFF") > 2 and contrast(c, "#1E1E1E") > 3 for c in palette)
    assert all(contrast(*pair) > 1.3 for pair in combinations(palette[:3], 2))
    assert all(contrast(c, text_colour_on(c)) > 4.5 for c in palette)


def test_a_new_mode_recolours_no_other():
    assert colours.mode_colour("b", ("a", "b")) == colours.mode_colour("b", MODES)


def test_colours_and_tables_load_without_pandas():
    modules = "pumpdiag.presentation.colours, pumpdiag.presentation.table"
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; sys.exit('pandas' in sys.modules)"],
        check=True,
    )


def test_a_table_holds_plain_values():
    time = pd.Timestamp("2024-03-01 06:00")
    row = (np.float32(0.5), np.int64(1200), np.nan, time, np.datetime64(time, "ns"))
    kinds = ("percent", "count", "number", "time", "time")
    table = Table.of("", [Column(kind, kind) for kind in kinds], [row])
    assert list(map(type, table.rows[0])) == [float, int, type(None), datetime, datetime]
    assert table.formatted() == [["50 %", "1,200", "", "2024-03-01 06:00", "2024-03-01 06:00"]]


def test_numbers_ranges_and_lists_read_naturally():
    assert [format_number(n) for n in (3570.2, 0.14761, -0.0)] == ["3,570", "0.148", "0"]
    assert format_range(3.2 * DAY, 9 * DAY) == "3 to 9 days"
    assert format_range(timedelta(hours=7), 4 * DAY) == "7 h to 4 days"
    assert format_range(timedelta(0), 4 * DAY) == "up to 4 days"
    assert listed("abcdef") == "a, b, c and 3 more"


def test_a_driver_has_enough_digits_to_differ_from_its_expected_value():
    driver = degrading().diagnosis.alarms[-1].drivers[0]
    driver = driver.replace(tag="T", actual=100.42, expected=100.38, departure=5, aspect="level")
    assert (
        describe_driver(driver, {"T": Tag(name="T", unit="°C")})
        == "T high (100.42 °C, expected 100.38)"
    )


def test_a_pattern_is_put_in_words():
    tags = ["TT-201", "ZT-301", "VT-101"]
    levels = pd.DataFrame([[4, 0, 0.2], [0.1, 0, 0], [0, -1, 0]], [1, 2, 3], tags)
    unsteady = pd.DataFrame([[0, 3, np.nan], [0, 0, 0], [0, 0, 0]], [1, 2, 3], tags)
    clustering = model().clustering.replace(levels=levels, unsteadiness=unsteady)
    table = {"TT-201": Tag(name="TT-201", quantity="bearing_temperature")}
    assert [describe_pattern(clustering, pattern, table) for pattern in (1, 2, 3)] == [
        "bearing temperature (TT-201) high, ZT-301 unsteady",
        "All tags near usual",
        "ZT-301 slightly low",
    ]


def test_sentences_carry_the_results_figures():
    results = degrading()
    alarm = results.diagnosis.alarms[-1]
    assert f"{len(results.history.failures)} failures" in step_sentence(Step.PREPROCESS, results)
    assert f"{results.clustering.k} patterns" in step_sentence(Step.CLUSTER, results)
    assert alarm.mode in step_sentence(Step.REVIEW, results)
    assert "unseen failures" in step_sentence(Step.TRAIN, results)
    assert f"the {alarm.mode} alarm still stands" in step_sentence(Step.RESULTS, results)
    assert alarm.drivers[0].tag in alarm_sentence(alarm, results)


def test_logged_and_detected_outages_are_told_apart():
    table = outages_table(o for o in down().health.outages if o.kind != "stop")
    assert table.column("Kind")[-2:] == ["Logged", "Detected, not confirmed"]
    assert table.column("Recovery")[-1] is None


def test_fridays_outage_finds_the_entry_that_was_written_on_monday():
    friday = datetime(2024, 3, 1, 22)
    entry = Failure(mode="Seal", start=friday + 2.5 * DAY)
    outage = Outage(start=friday, end=friday + 4 * DAY, kind="logged", mode="Seal")
    assert failure_of(outage, [entry]) == entry
    assert failure_of(outage, [entry.replace(start=friday + 30 * DAY)]) is None


def test_settings_are_listed_exactly_enough_to_type_back():
    table = settings_table(Settings(window="100min", onset_threshold=1.23456))
    values = dict(zip(table.column("Setting"), table.column("Value"), strict=True))
    assert values["window"] == "100 min" and parse_duration("100 min") == timedelta(minutes=100)
    assert values["onset_threshold"] == "1.23456"


@pytest.mark.parametrize(
    ("logged", "entry"),
    [
        ("BEARING  DAMAGE", "Bearing damage"),
        ("Motor bearing failure", "Bearing damage"),
        ("Mech. seal", "Leakage"),
        ("Oil leak", "Leakage"),
        ("Rotor unbalance", "Imbalance"),
        ("Cavitating", "Cavitation"),
        ("Burnt coil", "General"),
        ("Unknown", "General"),
    ],
)
def test_a_logged_mode_finds_its_checks(logged, entry):
    assert advice_for(logged) == advice_for(entry)
    assert (advice_for(logged) == advice_for("General")) == (entry == "General")


def test_a_project_overrides_the_catalogue_entry_by_entry():
    own = '[leakage]\naction = "Call the seal shop."\n[General]\naction = "Ask."\n'
    assert advice_for("Seal leak", own).action == "Call the seal shop."
    assert advice_for("Gremlins", own).action == "Ask."
    assert advice_for("Cavitation", own) == advice_for("Cavitation")


@pytest.mark.parametrize(
    ("text", "place"), [("[Leakage\n", "line 1"), ("[Leakage]\nchecks = []", "Leakage, action")]
)
def test_a_malformed_catalogue_names_the_place(text, place):
    with pytest.raises(InputError, match=place):
        load_catalogue(text)


@pytest.mark.parametrize(
    ("mode", "shown"),
    [("Bearing Damage", "bearing damage"), ("Seal B", "seal B"), ("BRG worn", "BRG worn")],
)
def test_a_mode_in_a_sentence_keeps_its_codes(mode, shown):
    alarm = degrading().alarms[-1].replace(mode=mode, suspect=None)
    assert signs_of(alarm) == f"signs of {shown}"
