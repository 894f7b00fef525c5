"""What is inside the Windows build, and the licences that it comes under."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import Distribution, distributions
from pathlib import Path

from installer.runtime import SITE_PACKAGES
from installer.tools import VERSION, checksums, files_in

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_COMMON_LICENCES = Path("/usr/share/common-licenses")
_QT_NOTICE = """\
Qt and Qt for Python are used unchanged, under the GNU Lesser General Public License version 3.
They are separate files, in the folders PySide6 and shiboken6, which you may replace.
Their source is at https://download.qt.io/official_releases/ and the notices of the third-party code
in them at https://doc.qt.io/qt-6/licenses-used-in-qt.html.
"""


@dataclass(frozen=True)
class Component:
    name: str
    version: str
    licence: str
    texts: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.name} {self.version} ({self.licence})"


def components(runtime: Path, conda: Path) -> list[Component]:
    """Ends the build if one of them has no licence text."""
    libraries = distributions(path=[str(runtime / SITE_PACKAGES)])
    found = [_library(library) for library in libraries if library.name != "pumpdiag"]
    found += _conda_packages(runtime, conda)
    if bare := [component.name for component in found if not component.texts]:
        sys.exit(f"No licence text was found for: {', '.join(bare)}.")
    return sorted(found, key=lambda component: component.name.lower())


def notices_text(parts: Iterable[Component]) -> str:
    sections = {f"{part}": "\n\n".join(part.texts) for part in parts}
    rule = "=" * 78
    body = "".join(f"\n\n{rule}\n{name}\n{rule}\n\n{text}" for name, text in sections.items())
    return f"pumpdiag {VERSION} is distributed with the following software.{body}\n"


def contents_text(parts: Iterable[Component], bundle: Path) -> str:
    listed = "".join(f"  {part}\n" for part in parts)
    return (
        f"pumpdiag {VERSION} for 64-bit Windows, with its samples and manual\n\n"
        f"Third-party software:\n{listed}\n"
        f"Every file, with its SHA-256 sum:\n{checksums(files_in(bundle), bundle)}"
    )


def _library(library: Distribution) -> Component:
    if re.match("pyside6|shiboken6", library.name, re.IGNORECASE):
        # These wheels carry only the commercial licence, which is not the one relied on.
        texts = _read(_COMMON_LICENCES / name for name in ("LGPL-3", "GPL-3"))
        return Component(library.name, library.version, "LGPL-3.0", texts and (_QT_NOTICE, *texts))
    named = (file for file in library.files or () if _LICENCE_FILE.search(str(file)))
    texts = _read(Path(file.locate()) for file in named if file.suffix not in (".py", ".pyc"))
    return Component(library.name, library.version, _licence_name(library), texts)


def _licence_name(library: Distribution) -> str:
    metadata = library.metadata
    classifiers = [c for c in metadata.get_all("Classifier", []) if c.startswith("License")]
    names = [
        *metadata.get_all("License-Expression", []),
        *(classifier.split(" :: ")[-1] for classifier in classifiers),
        *metadata.get_all("License", []),
    ]
    return names[0].splitlines()[0] if names else "see its notice"


def _conda_packages(runtime: Path, conda: Path) -> Iterator[Component]:
    binaries = {file.name for file in [*runtime.glob("*.dll"), *runtime.glob("DLLs/*.dll")]}
    for file in (conda / "conda-meta").glob("*.json"):
        package = json.loads(file.read_text("utf-8"))
        if binaries & {Path(name).name for name in package["files"]}:
            texts = _read(files_in(Path(package["extracted_package_dir"]) / "info/licenses"))
            yield Component(package["name"], package["version"], package["license"], texts)


def _read(files: Iterable[Path]) -> tuple[str, ...]:
    return tuple(file.read_text("utf-8", "replace").strip() for file in files if file.is_file())
