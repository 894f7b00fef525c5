"""The samples' projects, made from their exports as a user would make them."""

import shutil
import tempfile
from datetime import timedelta
from pathlib import Path

from pumpdiag import api
from pumpdiag.project.computed import CACHE, MODELS
from pumpdiag.project.folder import PARTS, editing


def three_failure_modes(project, exports):
    api.learn(
        project,
        pump="P-101",
        sensors=exports / "P-101 history.csv",
        failures=exports / "failure log.csv",
    )
    api.diagnose(project, sensors=exports / "P-101 newer data.csv")


def status_column(project, exports):
    api.learn(project, pump="P-301", sensors=exports / "P-301 history.csv.gz")


def small_fleet(project, exports):
    api.learn(
        project,
        sensors=exports / "history.csv.gz",
        failures=exports / "failure log.csv",
        tags=exports / "tag list.csv",
        datasheets=[exports / "data sheets.csv", exports / "pump curves.csv"],
    )
    api.diagnose(project, sensors=sorted((exports / "this-month").iterdir()))


def rebuild(sample, learn):
    """Made elsewhere and then moved in, so that a failed run leaves the old project standing."""
    title = (sample / "README.md").read_text(encoding="utf-8").splitlines()[0].lstrip("# ")
    with tempfile.TemporaryDirectory() as scratch:
        project = api.create_project(Path(scratch) / sample.name, title)
        api.set_site(project, "Simulated plant")
        learn(project, sample / "exports")
        with editing(project) as opened:
            files = [file for pump in opened.manifest.pumps for file in pump.sensor_files]
            as_of = max(file.period.end for file in files) + timedelta(hours=8)
            opened.manifest = opened.manifest.replace(simulated=True, as_of=as_of)
        for folder in (PARTS, MODELS, CACHE):
            shutil.rmtree(sample / folder, ignore_errors=True)
            shutil.copytree(project / folder, sample / folder)
        shutil.copyfile(project / "project.json", sample / "project.json")
