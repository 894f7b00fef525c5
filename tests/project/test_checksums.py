"""No damage to what is stored passes unnoticed."""

import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from pumpdiag import api
from pumpdiag.cli import main
from pumpdiag.domain.inputs.readings import SampleBlock
from pumpdiag.project.parts import DamagedPartError, Parts
from pumpdiag.project.samples import BlockReader, check_block, write_block
from tests.project.test_format_1 import FIXTURE


def stored(folder, rows):
    times = pd.date_range("2024-01-01", periods=rows, freq="1min", unit="ns").to_numpy()
    values = np.random.default_rng(0).random((2, rows), np.float32)
    block = SampleBlock(times, dict(zip("ab", values, strict=True)))
    return folder / write_block(Parts(folder), block), block


def read(path, since=None):
    block = BlockReader(Parts(path.parent)).read(path.name, "export.csv", str, since)
    return block.times, dict(block.values)


def flip(path, place, bit=0):
    with path.open("r+b") as file:
        file.seek(place)
        byte = file.read(1)[0]
        file.seek(place)
        file.write(bytes([byte ^ 1 << bit]))


def test_a_flipped_bit_in_any_byte_of_the_samples_is_noticed(tmp_path):
    path, _ = stored(tmp_path, 5)
    for place in range(path.stat().st_size):
        flip(path, place, place % 8)
        with pytest.raises(DamagedPartError, match=r"Import export\.csv again"):
            read(path)
        flip(path, place, place % 8)
    assert len(read(path)[0]) == 5


@pytest.mark.parametrize("kept", [0, 3, 8, 30, -1])
def test_samples_cut_short_are_noticed(tmp_path, kept):
    path, _ = stored(tmp_path, 5)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(DamagedPartError):
        read(path)


def test_only_the_samples_that_are_read_are_checked(tmp_path):
    path, block = stored(tmp_path, 70_000)
    np.testing.assert_array_equal(pd.read_parquet(path)["tag:b"], block.values["b"])
    flip(path, 100_000)
    _, latest = read(path, since=pd.Timestamp(block.times[-1]).to_pydatetime())
    np.testing.assert_array_equal(latest["a"], block.values["a"][65_536:])
    with pytest.raises(DamagedPartError):
        read(path)
    with pytest.raises(DamagedPartError):
        check_block(Parts(tmp_path), path.name, "export.csv")


@pytest.mark.parametrize("harm", [lambda part: part.unlink(), lambda part: flip(part, 5000)])
def test_packing_refuses_lost_samples_until_they_are_mended(
    learned_project, small_plant, tmp_path, harm
):
    harm(next((learned_project / "parts").glob("samples-*")))
    packed = tmp_path / "p.zip"
    with pytest.raises(api.InputError, match=r"Import history\.csv again"):
        api.pack_project(learned_project, packed)
    api.add_files(learned_project, [api.FileToAdd(small_plant / "history.csv", "sensors")])
    with pytest.raises(api.InputError, match="Learn P-101 again"):
        api.pack_project(learned_project, packed)
    assert not packed.exists()
    api.learn(learned_project)
    copy = api.unpack_project(api.pack_project(learned_project, packed), tmp_path / "copy")
    assert not api.load_pump(copy).findings


def test_packing_names_a_lost_part_that_only_the_past_needs(
    learned_project, small_plant, tmp_path, capsys
):
    assert not api.pack_warning(learned_project)
    (part := next((learned_project / "parts").glob("samples-*"))).unlink()
    api.learn(learned_project, sensors=small_plant / "history.csv")
    assert main(["pack", str(learned_project), str(tmp_path / "p.zip")]) == 0
    assert part.name in capsys.readouterr().err


def test_samples_of_format_1_pack_and_are_still_checked_by_page(tmp_path):
    project = shutil.copytree(FIXTURE / "project", tmp_path / "old")
    api.pack_project(project, tmp_path / "p.zip")
    flip(part := next((project / "parts").glob("samples-*")), part.stat().st_size // 2)
    with pytest.raises(api.InputError, match="damaged"):
        api.pack_project(project, tmp_path / "p.zip")


def test_a_damaged_logo_is_not_used(learned_project, tmp_path):
    Image.new("RGB", (40, 40), "red").save(png := io.BytesIO(), "PNG")
    api.set_site(learned_project, "Works", png.getvalue())
    assert api.open_project(learned_project).logo
    flip(next((learned_project / "parts").glob("logo-*")), 50)
    assert api.open_project(learned_project).logo is None
    with pytest.raises(api.InputError, match="Choose the logo again"):
        api.pack_project(learned_project, tmp_path / "p.zip")


def test_a_changed_digit_in_the_manifest_counts_and_is_shown(
    learned_project, small_plant, tmp_path
):
    api.set_downtime_price(learned_project, 400)
    manifest = learned_project / "project.json"
    manifest.write_bytes(manifest.read_bytes().replace(b'price": 400', b'price": 500'))
    assert api.open_project(learned_project).downtime_price == 500
    (finding,) = api.load_pump(learned_project).findings
    assert '"downtime_price": 500.0, and was saved as "downtime_price": 400.0' in finding.text
    copy = api.unpack_project(api.pack_project(learned_project, tmp_path / "p"), tmp_path / "copy")
    assert "changed outside pumpdiag" in api.load_pump(copy).findings[0].text

    assert finding in api.diagnose(learned_project, sensors=small_plant / "future.csv").findings
    assert finding not in api.load_pump(learned_project).findings
    assert api.open_project(learned_project).downtime_price == 500


def test_line_endings_are_no_change_and_a_reformatted_manifest_opens(learned_project):
    manifest = learned_project / "project.json"
    manifest.write_bytes(manifest.read_bytes().replace(b"\n", b"\r\n"))
    assert not api.load_pump(learned_project).findings
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"site": "Works"}))
    assert api.open_project(learned_project).site == "Works"
    assert "changed outside pumpdiag" in api.load_pump(learned_project).findings[0].text


def test_a_block_just_written_is_handed_to_its_first_reader_and_then_let_go(tmp_path):
    path, block = stored(tmp_path, 70_000)
    reader = BlockReader(Parts(tmp_path))
    reader.hand_over(path.name, block)
    late, first, second = (
        reader.read(path.name, "export.csv", str, since).values["b"]
        for since in (pd.Timestamp(block.times[-1]), None, None)
    )
    assert first is block.values["b"] and second is not first
    np.testing.assert_array_equal(second, first)
    np.testing.assert_array_equal(late, first[2 * 32_768 :])


def test_few_samples_are_read_from_disk_once(tmp_path):
    path, block = stored(tmp_path, 5)
    reader = BlockReader(Parts(tmp_path))
    for tag in "ab":
        reader.read(path.name, "export.csv", {tag: tag}.get, None)
    path.unlink()
    np.testing.assert_equal(
        dict(reader.read(path.name, "export.csv", str, None).values), block.values
    )
