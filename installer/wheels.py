"""Build a folder of wheels for an air-gapped Linux computer, then install from it as a trial."""

import sys
from pathlib import Path

from installer.tools import (
    VERSION,
    build_wheel,
    checksums,
    emptied,
    files_in,
    folder_options,
    locked_requirements,
    require,
    run,
    say,
    sha256,
)


def main() -> None:
    options = folder_options(__doc__).parse_args()
    require("uv")
    folder = emptied(options.out / "linux-wheels")
    wheel = build_wheel(folder)
    trial = emptied(options.work / "wheel-trial")
    run(sys.executable, "-m", "venv", trial)
    pip = (trial / "bin/python", "-m", "pip")

    say("Downloading the locked libraries")
    requirements, libraries = folder / "requirements.txt", locked_requirements()
    requirements.write_text(libraries, "utf-8")
    run(*pip, "download", "--only-binary", ":all:", "-r", requirements, "-d", folder)
    own = f"pumpdiag=={VERSION} --hash=sha256:{sha256(wheel)}\n"
    requirements.write_text(own + libraries, "utf-8")
    (folder / "SHA256SUMS.txt").write_text(checksums(files_in(folder), folder), "utf-8")

    say("Installing from the folder alone")
    run(*pip, "install", "--isolated", "--no-index", "--find-links", folder, "-r", requirements)
    _write_sample_report(trial)
    size = sum(file.stat().st_size for file in files_in(folder))
    say(f"{size / 1e6:.0f} MB  {folder}, for Python {sys.version_info[0]}.{sys.version_info[1]}")


def _write_sample_report(trial: Path) -> None:
    report = trial / "report.xlsx"
    run(trial / "bin/pumpdiag", "demo", "--report", report, cwd=trial, env={"HOME": str(trial)})
    say(f"The trial installation wrote the sample's report: {report.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
