"""A Windows Python that holds the locked libraries, and nothing that pumpdiag cannot reach."""

import hashlib
import re
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from installer.tools import ROOT, emptied, locked_requirements, run, say

PYTHON = "3.11"
"""Later releases crash under Wine 8, so they could not be checked."""
SITE_PACKAGES = "Lib/site-packages"

_INTERPRETER = (
    *("python.exe", "pythonw.exe", "python3*.dll", "zlib.dll", "DLLs/*.pyd"),
    *("vcruntime140*.dll", "msvcp140*.dll", "vcomp140.dll", "concrt140.dll"),
)
_UNUSED_IN_PYTHON = (
    *("site-packages", "__pycache__", "test", "tests", "ensurepip", "venv", "lib2to3"),
    *("distutils", "idlelib", "tkinter", "turtle*", "pydoc_data", "sqlite3"),
)
_UNUSED_EXTENSIONS = (
    "_test*",
    "_ctypes_test.pyd",
    "_tkinter.pyd",
    "xxlimited*",
    "_msi.pyd",
    "_sqlite3.pyd",
)
_UNUSED_IN_LIBRARIES = (
    *("bin", ".lock", "*/**/tests", "pyqtgraph/examples", "pyarrow/include", "pyarrow/src"),
    *("pyarrow/*flight*", "pyarrow/*substrait*", "PIL/_avif*", "PIL/_imagingtk*"),
    *("pygments/lexers/[!_]*.py", "pygments/lexers/_*_builtins.py", "scipy/io", "scipy/odr"),
    *("numpy/distutils", "pydantic/v1", "pyqtgraph/opengl", "pyqtgraph/flowchart"),
    *("scipy/datasets", "pyarrow/includes"),
    *("sklearn/datasets/data/*.csv*", "sklearn/datasets/images/*.jpg"),
    *(f"*/**/*.{ending}" for ending in ("lib", "a", "pyi", "pyx", "pxd", "pxi", "h", "c", "cpp")),
)
# pyqtgraph imports these whether or not they are used.
_QT_MODULES = {"QtCore", "QtGui", "QtWidgets", "QtSvg", "QtOpenGL", "QtOpenGLWidgets", "QtTest"}
_QT_PLUGINS = (
    *("platforms/qwindows.dll", "platforms/qoffscreen.dll", "styles/*", "iconengines/*"),
    *(f"imageformats/q{kind}.dll" for kind in ("svg", "ico", "jpeg", "gif")),
)


def conda_python(work: Path) -> Path:
    """conda-forge's Windows Python, with the Microsoft C++ runtime."""
    prefix = work / f"conda-python-{PYTHON}"
    if not (prefix / "python.exe").exists():
        channel = ("--override-channels", "-c", "conda-forge", "--platform", "win-64")
        run("micromamba", "create", "-y", "-p", prefix, *channel, f"python={PYTHON}")
    return prefix


def windows_runtime(work: Path) -> Path:
    """Kept between builds, until the lock file or these rules change."""
    requirements, qt_modules = locked_requirements(), _qt_modules()
    recipe = requirements + " ".join(qt_modules) + Path(__file__).read_text("utf-8")
    cache = work / "runtime"
    runtime = cache / hashlib.sha256(recipe.encode()).hexdigest()[:16]
    if not runtime.exists():
        say("Assembling Python and the locked libraries")
        draft = emptied(cache) / "draft"
        _copy_python(conda_python(work), draft)
        (cache / "requirements.txt").write_text(requirements, "utf-8")
        install(draft, "--require-hashes", "-r", cache / "requirements.txt")
        _remove(_matching(draft / SITE_PACKAGES, _UNUSED_IN_LIBRARIES))
        _prune_qt(draft / SITE_PACKAGES / "PySide6", qt_modules)
        byte_compile(draft / "Lib", draft)
        draft.rename(runtime)
    return runtime


def install(runtime: Path, *what: str | Path) -> None:
    platform = ("--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON)
    flags = ("--no-deps", "--only-binary", ":all:", "--link-mode", "copy", "--no-compile-bytecode")
    run("uv", "pip", "install", *platform, *flags, "--target", runtime / SITE_PACKAGES, *what)


def byte_compile(folder: Path, runtime: Path) -> None:
    """By hash, since unpacking changes the times of files and would void every compiled one."""
    flags = ("-q", "-j", "0", "--invalidation-mode", "unchecked-hash", "-s", runtime)
    # -E, or PYTHONPYCACHEPREFIX would send the compiled files elsewhere.
    run(sys.executable, "-E", "-m", "compileall", *flags, folder)


def _copy_python(conda: Path, runtime: Path) -> None:
    # By an allow-list: the prefix holds both lib/ and Lib/, which Windows takes for one folder.
    shutil.copytree(
        conda / "Lib", runtime / "Lib", ignore=shutil.ignore_patterns(*_UNUSED_IN_PYTHON)
    )
    extensions = emptied(runtime / "DLLs")
    for file in _matching(conda, _INTERPRETER):
        shutil.copyfile(file, runtime / file.relative_to(conda))
    _remove(_matching(extensions, _UNUSED_EXTENSIONS))
    offered = _matching(conda / "Library/bin", ["lib*.dll", "ffi*.dll"])
    for library in _needed_by(extensions.iterdir(), offered):
        shutil.copyfile(library, extensions / library.name)
    # With this file, Python ignores the registry, the environment and any other installation.
    search_path = "\n".join([".", "DLLs", "Lib", SITE_PACKAGES.replace("/", "\\"), ""])
    (runtime / f"python{PYTHON.replace('.', '')}._pth").write_text(search_path, "ascii")


def _qt_modules() -> list[str]:
    source = " ".join(file.read_text("utf-8") for file in (ROOT / "pumpdiag").rglob("*.py"))
    return sorted(_QT_MODULES | set(re.findall(r"\bQt[A-Z]\w+", source)))


def _prune_qt(pyside: Path, modules: Iterable[str]) -> None:
    kept = _matching(pyside, [f"{module}.pyd" for module in modules])
    kept |= _matching(pyside / "plugins", _QT_PLUGINS)
    kept |= _needed_by(kept, pyside.glob("*.dll"))
    kept |= _matching(pyside, ["*.py", "support/**/*.py"])
    _remove(file for file in list(pyside.rglob("*")) if file.is_file() and file not in kept)
    _remove(folder for folder in sorted(pyside.rglob("*"), reverse=True) if _is_empty(folder))


def _needed_by(binaries: Iterable[Path], offered: Iterable[Path]) -> set[Path]:
    """The offered libraries that the binaries name, directly or through each other."""
    waiting, unused, needed = list(binaries), set(offered), set()
    while waiting:
        content = waiting.pop().read_bytes().lower()
        named = {library for library in unused if library.name.lower().encode() in content}
        waiting += named
        needed |= named
        unused -= named
    return needed


def _matching(folder: Path, patterns: Iterable[str]) -> set[Path]:
    return {path for pattern in patterns for path in folder.glob(pattern)}


def _is_empty(path: Path) -> bool:
    return path.is_dir() and not any(path.iterdir())


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
