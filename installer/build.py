"""Build the Windows setup program and portable zip from the lock file."""

import io
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from installer import notices
from installer.runtime import (
    PYTHON,
    SITE_PACKAGES,
    byte_compile,
    conda_python,
    install,
    windows_runtime,
)
from installer.tools import (
    HERE,
    PORTABLE_NAME,
    ROOT,
    SETUP_NAME,
    VERSION,
    build_wheel,
    checksums,
    emptied,
    files_in,
    folder_options,
    require,
    run,
    say,
)

_CONTENTS, _NOTICES = "CONTENTS.txt", "THIRD-PARTY-NOTICES.txt"
_LAUNCHERS = {
    "bin/pumpdiag.cmd": '@"%~dp0..\\runtime\\python.exe" -I -m pumpdiag %*\n',
    "Start pumpdiag.cmd": '@start "" "%~dp0runtime\\pythonw.exe" -I -m pumpdiag %*\n',
}


def main() -> None:
    parser = folder_options(__doc__)
    parser.add_argument("--quick", action="store_true", help="compress less, for a trial")
    options = parser.parse_args()
    require("uv", "micromamba", "makensis", "zip")
    if not sys.version.startswith(f"{PYTHON}."):
        sys.exit(f"Byte-compiling needs Python {PYTHON}: use uv run --python {PYTHON}.")
    bundle = assemble(options.work)
    out = emptied(options.out / "windows")
    say("Compressing the setup program and the zip")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda pack: pack(bundle, out, options.quick), [_pack_setup, _pack_portable]))
    for name in (_CONTENTS, _NOTICES):
        shutil.copyfile(bundle / name, out / name)
    (out / "SHA256SUMS.txt").write_text(checksums(files_in(out), out), "utf-8")
    for file in files_in(out):
        say(f"{file.stat().st_size / 1e6:7.1f} MB  {file}")
    say(f"{_size(bundle) / 1e6:7.1f} MB  once installed")


def assemble(work: Path) -> Path:
    """The folder as it will stand on the laptop."""
    staging = emptied(work / "staging")
    wheel = build_wheel(staging)
    bundle = staging / "pumpdiag"
    runtime = shutil.copytree(windows_runtime(work), bundle / "runtime", copy_function=os.link)
    say("Adding pumpdiag")
    install(runtime, wheel)
    libraries = runtime / SITE_PACKAGES
    # These hold paths on the building computer.
    shutil.rmtree(libraries / "bin")
    (libraries / f"pumpdiag-{VERSION}.dist-info/direct_url.json").unlink()
    byte_compile(libraries / "pumpdiag", runtime)
    shutil.copyfile(HERE / "user_path.py", runtime / "user_path.py")
    _draw_icon(bundle / "pumpdiag.ico")
    for name, text in _LAUNCHERS.items():
        _write_text(bundle / name, text)
    parts = notices.components(runtime, conda_python(work))
    _write_text(bundle / _NOTICES, notices.notices_text(parts))
    _write_text(bundle / _CONTENTS, notices.contents_text(parts, bundle))
    return bundle


def _write_text(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, "utf-8", newline="\r\n")


def _draw_icon(target: Path) -> None:
    from PIL import Image
    from PySide6.QtCore import QBuffer, QSize
    from PySide6.QtGui import QImageReader

    reader, png = QImageReader(str(ROOT / "resources/icons/pumpdiag.svg")), QBuffer()
    reader.setScaledSize(QSize(256, 256))
    reader.read().save(png, "PNG")  # type: ignore[call-overload]
    Image.open(io.BytesIO(png.data().data())).save(target)


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in files_in(folder))


def _pack_setup(bundle: Path, out: Path, quick: bool) -> None:
    values = {
        "VERSION": VERSION,
        "COMPRESSOR": "zlib" if quick else "lzma",
        "BUNDLE": bundle,
        "OUT": out / SETUP_NAME,
        "KILOBYTES": _size(bundle) // 1024,
    }
    defines = (f"-D{name}={value}" for name, value in values.items())
    run("makensis", "-V2", "-WX", *defines, HERE / "setup.nsi")


def _pack_portable(bundle: Path, out: Path, quick: bool) -> None:
    run("zip", "-qrX", "-1" if quick else "-9", out / PORTABLE_NAME, bundle.name, cwd=bundle.parent)


if __name__ == "__main__":
    main()
