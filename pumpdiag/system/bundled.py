"""Where the resources, samples and manual are: inside an installed package, or in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

RESOURCES = _ROOT / "resources"
SAMPLE_PROJECTS = _ROOT / "sample_projects"
MANUAL = _ROOT / "docs"
