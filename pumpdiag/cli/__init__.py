"""The command line: arguments, printing and exit codes."""

import io
import os
import sys
from collections.abc import Sequence

from pumpdiag.cli import commands
from pumpdiag.cli.advice import advice
from pumpdiag.cli.arguments import parse
from pumpdiag.domain.errors import InputError
from pumpdiag.system.garbage_collector import collect_seldom
from pumpdiag.system.memory import memory_errors_explained


def main(argv: Sequence[str] | None = None) -> int:
    """0 when done, whatever the diagnosis; 2 for input that the user can mend."""
    for stream in (sys.stdout, sys.stderr):
        # A Korean pump name must not crash a console whose code page lacks it.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    arguments = parse(sys.argv[1:] if argv is None else argv)
    if arguments.run not in (commands.window, commands.demo):
        collect_seldom()  # Not in the window, where a rare search would be a long stall.
    try:
        with memory_errors_explained():
            return int(arguments.run(arguments) or 0)
    except InputError as error:
        print(f"pumpdiag: {error}{advice(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("pumpdiag: Cancelled.", file=sys.stderr)
        return 130
    except BrokenPipeError:
        # `| head` has seen enough. Python would otherwise complain as it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
