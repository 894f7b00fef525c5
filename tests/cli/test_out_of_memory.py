"""Running out of memory gives a message, and leaves the project whole."""

import os
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pumpdiag import api
from pumpdiag.gui.jobs.worker import _outcome
from pumpdiag.project.folder import editing
from pumpdiag.project.parts import Parts
from pumpdiag.workflows.worker_pool import WorkerPool
from tests.small_plant import contents, pumpdiag


def parquet_of(path, rows, tags):
    """A few kilobytes: one real row group, and a footer that lists it again and again."""
    group = 100_000
    times = np.datetime64("2020-01-01", "ms") + np.arange(group).astype("m8[s]")
    values = {f"VT-{n}": np.arange(group, dtype="f4") % 7 for n in range(tags)}
    pq.write_table(pa.table({"Timestamp": times, **values}), path)
    whole, one = pq.read_metadata(path), pq.read_metadata(path)
    for _ in range(rows // group - 1):
        whole.append_row_groups(one)
    whole.write_metadata_file(footer := pa.BufferOutputStream())
    path.write_bytes(path.read_bytes() + footer.getvalue().to_pybytes()[4:])
    return path


def capped():
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
@pytest.mark.parametrize(
    ("rows", "said"), [(250_000_000, "the limit is 2,000,000,000"), (150_000_000, "out of memory")]
)
def test_a_file_too_large_for_2_gb_is_refused_in_words(tmp_path, rows, said):
    api.create_project(project := tmp_path / "p")
    before, file = contents(project), parquet_of(tmp_path / "huge.parquet", rows, 10)
    run = pumpdiag("learn", project, "--sensors", file, preexec_fn=capped)
    assert run.returncode == 2 and said in run.stderr and "Traceback" not in run.stderr
    assert contents(project) == before


def killed(project, name, progress):
    os._exit(9)


def test_a_worker_that_is_killed_gives_a_message(tmp_path, monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    api.create_project(folder := tmp_path / "p")
    with (
        pytest.raises(api.InputError, match="memory"),
        editing(folder) as project,
        WorkerPool(6) as pool,
    ):
        pool.update(killed, project, ["P-1"], print)


def test_the_windows_worker_gives_a_message():
    kind, error = _outcome(lambda: np.empty(1 << 55), (), {}, print)
    assert kind == "failed" and isinstance(error, api.InputError) and "memory" in str(error)


def test_lack_of_memory_is_not_taken_for_a_damaged_part(tmp_path):
    with Parts(tmp_path).creating("samples", "parquet") as (name, _):
        pass
    with pytest.raises(MemoryError), Parts(tmp_path).reading(name, "the samples", ""):
        pa.allocate_buffer(1 << 58)
