"""The simulated sample projects. Light enough for the start page: no pandas, no pydantic."""

import shutil
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import platformdirs

from pumpdiag.domain.errors import InputError
from pumpdiag.system.bundled import SAMPLE_PROJECTS
from pumpdiag.system.paths import AnyPath, writing

_MAIN = "three-failure-modes"


@dataclass(frozen=True)
class Sample:
    name: str
    title: str
    description: str


def list_samples() -> tuple[Sample, ...]:
    """The main sample comes first."""
    samples = []
    for readme in sorted(SAMPLE_PROJECTS.glob("*/README.md")):
        title, description, *_ = readme.read_text(encoding="utf-8").split("\n\n")
        samples.append(
            Sample(readme.parent.name, title.lstrip("# "), " ".join(description.split()))
        )
    return tuple(sorted(samples, key=lambda sample: sample.name != _MAIN))


def copy_sample(name: str = _MAIN, parent: AnyPath | None = None) -> Path:
    """A fresh copy in a new folder: inside `parent`, or else the user's own data folder."""
    names = [sample.name for sample in list_samples()]
    if name not in names:
        raise InputError(f"There is no sample '{name}'.", f"Choose from {', '.join(names)}.")
    parent = Path(parent or platformdirs.user_data_path("pumpdiag", appauthor=False) / "samples")
    folders = (parent / (name if number == 1 else f"{name}-{number}") for number in count(1))
    folder = next(folder for folder in folders if not folder.exists())
    with writing(folder):
        # Contents only: an installation's files may be read-only, and the copy must not be.
        for source in (SAMPLE_PROJECTS / name).rglob("*"):
            if source.is_file():
                target = folder / source.relative_to(SAMPLE_PROJECTS / name)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, target)
    return folder
