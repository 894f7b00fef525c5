"""The commands and their options."""

import argparse
import glob
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pumpdiag import __version__
from pumpdiag.cli import commands


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="pumpdiag",
        usage="%(prog)s [PROJECT]\n       %(prog)s COMMAND ...",
        description="Pump failure diagnosis from historian exports and failure logs. "
        "With no command, opens the window.",
    )
    parser.add_argument("--version", action="version", version=f"pumpdiag {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", prog="pumpdiag")
    parser.set_defaults(run=commands.window, project=None)

    def command(run: Callable[..., Any], *shared: str) -> argparse.ArgumentParser:
        summary = (run.__doc__ or "").rstrip(".")
        added = subparsers.add_parser(run.__name__, help=summary, description=run.__doc__)
        added.set_defaults(run=run)
        for name in shared:
            added.add_argument(name, **_SHARED[name])
        return added

    command(commands.demo, "--report")
    inspect = command(commands.inspect, "--set", "--json")
    inspect.add_argument("file", type=Path, metavar="FILE")
    inspect.add_argument(
        "--as",
        dest="kind",
        choices=("sensors", "failures", "tags"),
        default="sensors",
        help="its kind",
    )
    inspect.add_argument("--csv", metavar="OUT", help="write what was read; - for standard output")
    learn = command(commands.learn, "project", "--pump", "--sensors", "--set", "--report", "--json")
    learn.add_argument("--failures", help="failure logs", **_FILES)
    learn.add_argument("--tags", help="tag lists: descriptions, units, pumps and limits", **_FILES)
    learn.add_argument("--datasheets", help="tables of ratings, and of pump curves", **_FILES)
    diagnose = command(
        commands.diagnose, "project", "--pump", "--sensors", "--set", "--report", "--json"
    )
    diagnose.add_argument(
        "--states", type=Path, metavar="OUT.csv", help="write each sample's health state"
    )
    for importing in (learn, diagnose):
        importing.add_argument(
            "--replace", action="store_true", help="take files that contradict stored readings"
        )
    command(commands.undo, "project", "--json")
    command(commands.status, "project", "--pump", "--json")
    report = command(commands.report, "project", "--pump", "--from", "--to")
    report.add_argument("target", type=Path, metavar="OUT.xlsx")
    report.add_argument("--sections", metavar="A,B", help="the supporting sheets to write, or all")
    performance = command(commands.performance, "project", "--pump", "--set")
    performance.add_argument(
        "--csv", metavar="OUT", help="write each running day's figures; - for standard output"
    )
    ranking = command(
        commands.reliability, "project", "--from", "--to", "--set", "--report", "--json"
    )
    ranking.add_argument("--failures", help="failure logs or work-order exports", **_FILES)
    ranking.add_argument("--datasheets", help="tables that give criticality", **_FILES)
    ranking.add_argument(
        "--downtime-price", type=float, metavar="COST", help="of an hour; the project keeps it"
    )
    command(commands.study, "project", "--pump", "--report")
    command(commands.restore, "project", "--pump")
    command(commands.pack, "project").add_argument("target", type=Path, metavar="OUT.zip")
    unpack = command(commands.unpack)
    unpack.add_argument("packed", type=Path, metavar="FILE")
    unpack.add_argument("project", type=Path, metavar="FOLDER")
    command(commands.settings)

    if len(argv) == 1 and argv[0] not in subparsers.choices and not argv[0].startswith("-"):
        return argparse.Namespace(run=commands.window, project=Path(argv[0]))
    return parser.parse_args(argv)


class _Files(argparse.Action):
    """Expands `*.csv`, which Windows' command prompt leaves to the program."""

    def __call__(self, parser: Any, namespace: Any, typed: Any, option: Any = None) -> None:
        for name in typed:
            matches = [] if Path(name).exists() else sorted(glob.glob(name))  # noqa: PTH207
            setattr(namespace, self.dest, [*getattr(namespace, self.dest), *(matches or [name])])


def _setting(typed: str) -> tuple[str, str]:
    key, equals, value = typed.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"'{typed}' is not KEY=VALUE, such as window=6h")
    return key, value


_FILES: dict[str, Any] = {"nargs": "+", "action": _Files, "default": (), "metavar": "FILE"}
_SHARED: dict[str, dict[str, Any]] = {
    "project": {"type": Path, "metavar": "PROJECT", "help": "the project's folder"},
    "--pump": {"metavar": "NAME", "help": "needed where the files do not say which pump"},
    "--sensors": {"help": "historian exports", **_FILES},
    "--set": {
        "type": _setting,
        "action": "append",
        "default": [],
        "metavar": "KEY=VALUE",
        "help": "change a setting; `pumpdiag settings` lists them",
    },
    "--from": {"dest": "start", "metavar": "TIME", "help": "such as 2024-03-01 or 1.3.2024"},
    "--to": {"dest": "end", "metavar": "TIME", "help": "a date includes that whole day"},
    "--report": {"type": Path, "metavar": "OUT.xlsx", "help": "write the Excel report"},
    "--json": {"action": "store_true", "help": "print the result as JSON"},
}
