"""Draw the first page of the main sample's report: `python -m tests.reports.first_page`.

Writes docs/images/report.png. Needs LibreOffice (`soffice`) and Poppler (`pdftoppm`).
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from pumpdiag.system.bundled import MANUAL


def main():
    (MANUAL / "images").mkdir(exist_ok=True)
    with TemporaryDirectory() as name:
        folder = Path(name)
        # A profile of its own, or a LibreOffice that is already open would take the job.
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        for command in (
            [sys.executable, "-m", "pumpdiag", "demo", "--report", "report.xlsx"],
            ["soffice", profile, "--headless", "--convert-to", "pdf", "report.xlsx"],
            [
                "pdftoppm",
                "-png",
                "-r",
                "110",
                "-singlefile",
                "report.pdf",
                MANUAL / "images/report",
            ],
        ):
            subprocess.run(command, cwd=folder, check=True)


if __name__ == "__main__":
    main()
