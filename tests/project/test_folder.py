"""Damaged, foreign and travelling projects."""

import io
import json
import shutil
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pumpdiag import api
from pumpdiag.domain.inputs.readings import SampleBlock
from pumpdiag.project.parts import Parts
from pumpdiag.project.samples import BlockReader, write_block
from pumpdiag.project.schema import FORMAT_VERSION
from tests.small_plant import contents


def edit_manifest(project, change):
    manifest = json.loads((project / "project.json").read_bytes())
    change(manifest)
    (project / "project.json").write_text(json.dumps(manifest))


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 0xFF
    path.write_bytes(content)


def alarms(project):
    return api.load_pump(project).diagnosis.alarms


@given(st.dictionaries(st.text() | st.just("time"), arrays(np.float32, 5), min_size=1, max_size=4))
def test_samples_come_back_as_stored(tmp_path_factory, values):
    parts = Parts(tmp_path_factory.mktemp("parts"))
    times = pd.date_range("2024-01-01", periods=5, freq="1500ms", unit="ns").to_numpy()
    block = BlockReader(parts).read(write_block(parts, SampleBlock(times, values)), "f", str, None)
    np.testing.assert_equal((block.times, dict(block.values)), (times, values))


def test_damaged_samples_are_never_read_and_importing_mends_them(learned_project, small_plant):
    before = alarms(learned_project)
    flip_a_byte(next((learned_project / "parts").glob("samples-*")))
    with pytest.raises(api.InputError, match=r"Import history\.csv again"):
        api.learn(learned_project)
    api.learn(learned_project, sensors=small_plant / "history.csv")
    assert alarms(learned_project) == before


def test_a_damaged_manifest_opens_from_its_spare(learned_project):
    before = alarms(learned_project)
    (learned_project / "project.json").write_bytes(b'{"format": "pumpd')
    assert "project.json" in api.load_pump(learned_project).findings[0].text
    api.set_limits(learned_project, None, {})
    assert (api.load_pump(learned_project).findings, alarms(learned_project)) == ((), before)


def test_a_newer_project_is_refused_and_untouched(learned_project):
    edit_manifest(
        learned_project,
        lambda manifest: manifest.update(version=FORMAT_VERSION + 1, future="field"),
    )
    before = contents(learned_project)
    for job in (api.load_pump, api.learn, api.diagnose):
        with pytest.raises(api.InputError, match="newer pumpdiag"):
            job(learned_project)
    assert contents(learned_project) == before


def test_another_programs_project_json_is_left_alone(tmp_path, small_plant):
    (tmp_path / "project.json").write_text('{"name": "a web site"}')
    with pytest.raises(api.InputError, match="not written by pumpdiag"):
        api.learn(tmp_path, sensors=small_plant / "history.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["project.json"]


def test_a_name_in_the_manifest_cannot_reach_outside(learned_project, tmp_path):
    outside = shutil.copy(next((learned_project / "parts").glob("samples-*")), tmp_path / "s.zip")
    (learned_project / "parts" / "project.spare.json").unlink()
    edit_manifest(
        learned_project, lambda m: m["pumps"][0]["sensor_files"][0].update(blocks=["../../s.zip"])
    )
    with pytest.raises(api.InputError, match="missing"):
        api.learn(learned_project)
    edit_manifest(learned_project, lambda m: m["pumps"][0].update(study="/../../../s"))
    with pytest.raises(api.InputError, match="damaged"):
        api.load_pump(learned_project)
    assert outside.exists()


def test_a_linked_parts_folder_is_refused(learned_project, tmp_path):
    elsewhere = (learned_project / "parts").rename(tmp_path / "elsewhere")
    (learned_project / "parts").symlink_to(elsewhere)
    before = contents(elsewhere)
    with pytest.raises(api.InputError, match="link"):
        api.learn(learned_project)
    assert contents(elsewhere) == before


def test_a_pickle_inside_a_part_is_not_run(learned_project, tmp_path):
    class Touch:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    np.save(pickled := io.BytesIO(), np.array([Touch()]), allow_pickle=True)
    (part,) = (learned_project / "cache").glob("results-*")
    with zipfile.ZipFile(part) as archive:
        value, stamp = archive.read("value.json"), archive.comment
    with zipfile.ZipFile(part, "w") as archive:
        archive.writestr("0.npy.zst", pa.compress(pickled.getvalue(), "zstd", asbytes=True))
        archive.writestr("value.json", value)
        archive.comment = stamp
    assert api.load_pump(learned_project).health
    assert not (tmp_path / "ran").exists()


def test_a_project_travels_without_its_sources(small_plant, tmp_path):
    sources = shutil.copytree(small_plant, tmp_path / "sources")
    name = 'CON: 펌프/é*?"'
    first = tmp_path / "현장 A"
    api.learn(first, pump=name, sensors=sources / "history.csv", failures=sources / "failures.csv")
    expected = alarms(first)
    packed = api.pack_project(first, tmp_path / "stick" / "plant.zip")
    shutil.rmtree(sources), shutil.rmtree(first)
    moved = api.unpack_project(packed, tmp_path / "Usine d'été")
    assert all(path.name.isascii() for path in moved.rglob("*"))
    assert alarms(moved) == expected
    api.learn(moved, pump=name, report=tmp_path / "보고서.xlsx")
    assert alarms(moved) == expected


def test_unpacking_writes_only_the_project(learned_project, tmp_path):
    packed = api.pack_project(learned_project, tmp_path / "p.zip")
    with zipfile.ZipFile(packed, "a") as archive:
        archive.writestr("../stray.txt", "x")
        archive.writestr("parts/../../stray.txt", "x")
    api.unpack_project(packed, tmp_path / "inner" / "copy")
    assert not list(tmp_path.rglob("stray.txt"))
    with pytest.raises(api.InputError, match="already exists"):
        api.unpack_project(packed, learned_project)
    packed.write_bytes(packed.read_bytes()[:5000])
    with pytest.raises(api.InputError, match="damaged"):
        api.unpack_project(packed, tmp_path / "cut")
    assert not (tmp_path / "cut").exists()


def test_the_report_of_the_job_that_mends_a_manifest_does_not_call_it_damaged(
    learned_project, tmp_path
):
    (learned_project / "project.json").write_bytes(b'{"format": "pumpd')
    api.export_report(learned_project, tmp_path / "before.xlsx")
    api.learn(learned_project, report=tmp_path / "after.xlsx")

    def warns(name):
        sheets = openpyxl.load_workbook(tmp_path / name)
        return any("spare copy" in str(row) for sheet in sheets for row in sheet.values)

    assert (warns("before.xlsx"), warns("after.xlsx")) == (True, False)
