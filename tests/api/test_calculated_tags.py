import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pumpdiag import api
from pumpdiag.plant.formulas import Formula

A, B = np.array([4, 9, np.nan, 1], np.float32), np.array([2, 3, 1, 0], np.float32)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{a}-{b}", [2, 6, np.nan, 1]),
        ("{A} / { b }", [2, 3, np.nan, np.nan]),
        ("-{b}^2 × 2 − 1", [-9, -19, -3, -1]),
        ("SQRT({a}) + abs(-{b})", [4, 6, np.nan, 1]),
        ("max({a}, {b}, 5) + mean({b}, 2)", [7, 11.5, np.nan, 6]),
        ("{b} + 9^9^9^9^9", [np.nan] * 4),
        ("ln({b} - 3)", [np.nan] * 4),
    ],
)
def test_a_formula_is_arithmetic(text, expected):
    values = Formula(text, ["a", "b"]).values({"a": A, "b": B})
    np.testing.assert_allclose(values, expected)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "",
            "1 + 1",
            "a - b",
            "{a} {b}",
            "{a} +",
            "({a}",
            "{a} - {b",
            "{a} * 1,5",
            "max({a}, 1,5)",
        ),
        *("{a}.real", "{a}.tofile(1)", "{a}[0]", "{a} * 'x'", "{a}; {b}", "x = {a}", "{a} # half"),
        *("open({a})", "sqrt({a}, {b})", "sqrt(x={a})", "sqrt + {a}", "max(sqrt, {a})", "{a}({b})"),
        *("[{a}]", "(lambda: {a})()", "{a} > 1", "{a} << 99", "{a} + 1j", "{a} + _0", "{a}\0"),
        *("{a} + " + "9" * 400, "-" * 3000 + "{a}", "{a}+" * 900 + "1", "{a} + " + "1" * 5000),
    ],
    ids=lambda text: text[:20].replace("\0", ""),
)
def test_anything_else_is_refused(text):
    with pytest.raises(api.InputError, match="formula"):
        Formula(text, ["a", "b"])


@given(st.text(min_size=1, max_size=12) | st.sampled_from(["10PT1.PV", "Flow [m³/h] (A)", "a}+{b"]))
def test_a_tag_may_have_any_name(name):
    formula = Formula(f"2 * {{{name}}}", [name])
    np.testing.assert_array_equal(formula.values({name: B}), 2 * B)


@pytest.fixture
def pair(learned_project):
    return api.load_pump(learned_project).learned.prepared.windows.tags[:2]


def test_it_is_read_exported_and_learned_as_any_tag(learned_project, pair, small_plant, tmp_path):
    one, other = pair
    api.set_calculated_tag(learned_project, None, "Sum", f"{{{one}}} + {{{other}}}", "bar")
    api.set_calculated_tag(learned_project, None, "Half", "{Sum} / 2")
    results = api.load_pump(learned_project)
    assert results.tags[-2:] == ("Sum", "Half") and results.units["Sum"] == "bar"
    assert results.next_step == api.Step.PREPROCESS
    api.run_steps(learned_project)
    api.diagnose(learned_project, sensors=[small_plant / "future.csv"])
    windows = api.load_pump(learned_project).diagnosis.windows
    assert np.isfinite(windows.statistic("mean")[-50:, windows.tags.index("Half")]).any()
    api.export_readings(learned_project, None, tmp_path / "out.csv", ["Half"])
    exported, raw = pd.read_csv(tmp_path / "out.csv"), api.load_readings(learned_project).values
    assert list(exported) == ["time", "Half"]
    np.testing.assert_allclose(exported["Half"], (raw[one] + raw[other]) / 2, rtol=1e-5)


def test_a_model_keeps_the_formula_that_it_learned(learned_project, pair, small_plant, tmp_path):
    def diagnosed(name):
        project = shutil.copytree(learned_project, tmp_path / name)
        api.diagnose(project, sensors=[small_plant / "future.csv"])
        results = api.load_pump(project)
        return results.alarms, results.findings, results.diagnosis.windows.statistics.tobytes()

    api.set_calculated_tag(learned_project, None, "Twice", f"2 * {{{pair[0]}}}")
    api.run_steps(learned_project)
    as_trained = diagnosed("trained")
    api.set_calculated_tag(learned_project, None, "Twice", f"20 * {{{pair[0]}}}")
    assert diagnosed("changed") == as_trained
    api.remove_calculated_tag(learned_project, None, "Twice")
    assert diagnosed("removed") == as_trained


def test_a_wrong_definition_is_refused_and_changes_nothing(learned_project, pair):
    api.set_calculated_tag(learned_project, None, "X", f"{{{pair[0]}}} + 1")
    api.set_calculated_tag(learned_project, None, "Y", "{X} + 1")
    before = api.load_pump(learned_project).tag_table
    for name, formula, cause in (
        ("X", "{Y}", "from itself"),
        ("Z", "{Nothing}", "has no tag Nothing"),
        (pair[0].upper(), "{X}", "measured tag"),
        (" ", "{X}", "needs a name"),
    ):
        with pytest.raises(api.InputError, match=cause):
            api.set_calculated_tag(learned_project, None, name, formula)
    for name, cause in (("X", "Y is calculated from X"), (pair[0], "no calculated tag")):
        with pytest.raises(api.InputError, match=cause):
            api.remove_calculated_tag(learned_project, None, name)
    assert api.load_pump(learned_project).tag_table == before


def test_its_limits_raise_alarms_and_its_row_can_be_edited(learned_project, pair):
    api.set_calculated_tag(learned_project, None, "Fifty", f"50 + {{{pair[0]}}} / 1000")
    row = next(tag for tag in api.load_tags(learned_project) if tag.name == "Fifty")
    api.set_tags(learned_project, [row.replace(alert=20, trip=40, description="Over its limits")])
    results = api.load_pump(learned_project)
    assert results.tag_table["Fifty"].formula == row.formula
    assert "Fifty" in {breach.tag for alarm in results.alarms for breach in alarm.breaches}
