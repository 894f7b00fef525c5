"""The programs that the builds run, and what every build takes from the checkout."""

import argparse
import hashlib
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
HERE = ROOT / "installer"
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
SETUP_NAME = f"pumpdiag-{VERSION}-setup.exe"
PORTABLE_NAME = f"pumpdiag-{VERSION}-portable.zip"

_REMEDIES = {
    "uv": "pip install uv",
    "micromamba": "see https://mamba.readthedocs.io",
    "makensis": "apt install nsis",
    "zip": "apt install zip",
    "wine": "apt install wine wine64",
    "Xvfb": "apt install xvfb",
    "xdotool": "apt install xdotool",
    "x86_64-w64-mingw32-gcc": "apt install gcc-mingw-w64-x86-64-win32",
}


def folder_options(description: str | None) -> argparse.ArgumentParser:
    def folder(typed: str) -> Path:
        return Path(typed).resolve()

    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--out", type=folder, default=ROOT / "dist", help="for the results")
    parser.add_argument(
        "--work", type=folder, default=ROOT / "build", help="for files kept between runs"
    )
    return parser


def require(*programs: str) -> None:
    if missing := [program for program in programs if not shutil.which(program)]:
        lines = (f"  {program}: {_REMEDIES[program]}" for program in missing)
        sys.exit("\n".join(["These tools are missing:", *lines]))


def run(*command: str | Path, **options: Any) -> str:
    """The command's output. If it fails, the build ends with what it printed."""
    words = list(map(str, command))
    options = {"cwd": ROOT, "stdin": subprocess.DEVNULL, **options}
    done = subprocess.run(words, capture_output=True, text=True, errors="replace", **options)
    if done.returncode:
        sys.exit(f"{' '.join(words)} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def say(text: str) -> None:
    print(text, flush=True)


def emptied(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder


def locked_requirements() -> str:
    """The lock file's run-time libraries, with their hashes."""
    flags = ("--frozen", "--no-dev", "--no-emit-project", "--no-header", "--no-annotate")
    return run("uv", "export", *flags)


def build_wheel(folder: Path) -> Path:
    samples = (ROOT / "sample_projects").glob("*/README.md")
    if not all(readme.with_name("project.json").exists() for readme in samples):
        sys.exit("The sample projects are missing. Make them: uv run python -m tests.samples")
    run("uv", "build", "--wheel", "--no-create-gitignore", "--out-dir", folder)
    return folder / f"pumpdiag-{VERSION}-py3-none-any.whl"


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksums(files: Iterable[Path], folder: Path) -> str:
    """In the form that `sha256sum -c` reads."""
    return "".join(f"{sha256(file)}  {file.relative_to(folder)}\n" for file in files)
