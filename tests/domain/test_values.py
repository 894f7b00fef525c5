import re
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pumpdiag import api
from pumpdiag.domain.durations import format_duration, parse_duration
from pumpdiag.system.bundled import MANUAL
from pumpdiag.workflows.options import sort_options


@given(st.integers(1, 10**8))
def test_a_spelled_duration_reads_back(seconds):
    read = parse_duration(format_duration(timedelta(seconds=seconds)))
    assert read.total_seconds() == pytest.approx(seconds, rel=0.05)


@pytest.mark.parametrize("typed", ["6h", "6H", " 6 hours", "360min", "0,25d"])
def test_durations_as_typed(typed):
    assert api.Settings(window=typed).window == timedelta(hours=6)


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        ("window", "6", "a number and a unit"),
        ("window", "0h", "window"),
        ("window", "999999999w", "window"),
        ("windw", "6h", "Did you mean window"),
        ("method", "magic", "'default' or 'published'"),
        ("patterns", "1", "patterns"),
        ("running_threshold", "nan", "running_threshold"),
    ],
)
def test_a_wrong_setting_is_explained(key, value, said):
    with pytest.raises(api.InputError, match=said):
        sort_options({key: value}, with_sensors=True)


def test_the_manual_lists_every_setting():
    page = (MANUAL / "command-line.md").read_text(encoding="utf-8")
    assert [key for key in api.Settings.model_fields if f"`{key}`" not in page] == []


def test_every_place_that_the_architecture_gives_for_a_feature_exists():
    page = (MANUAL / "architecture.md").read_text(encoding="utf-8")
    section = page.partition("## Where a feature lives")[2].partition("\n## ")[0]
    rows = [line.split("|")[2:-1] for line in section.splitlines() if line.startswith("|")]
    package = Path(api.__file__).parents[1]
    named = [
        package / folder / name
        for cells in rows
        for folder, cell in zip(("", "presentation", "gui"), cells, strict=False)
        for name in re.findall(r"(?<!in )`([\w/]+)`", cell)
    ]
    assert len(named) > 50
    assert [path for path in named if not (path.is_dir() or path.with_suffix(".py").exists())] == []
