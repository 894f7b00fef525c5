"""The command line: arguments, printing and exit codes."""

import errno
import io
import os
import stat
import sys
from collections.abc import Sequence

from pumpdiag.cli import commands
from pumpdiag.cli.advice import advice
from pumpdiag.cli.arguments import parse
from pumpdiag.domain.errors import InputError
from pumpdiag.system.garbage_collector import collect_seldom
from pumpdiag.system.memory import memory_errors_explained
from pumpdiag.system.paths import trouble


def main(argv: Sequence[str] | None = None) -> int:
    """0 when done, whatever the diagnosis; 2 for input that the user can mend."""
    for stream in (sys.stdout, sys.stderr):
        # A Korean pump name must not crash a console whose code page lacks it.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # The matrices are small: a second thread gains nothing, and stalls on a busy computer.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    arguments = parse(sys.argv[1:] if argv is None else argv)
    if arguments.run not in (commands.window, commands.demo):
        collect_seldom()  # Not in the window, which a rare but long collection would freeze.
    try:
        with memory_errors_explained():
            code = int(arguments.run(arguments) or 0)
        print(end="", flush=True)  # So that a closed pipe is met here, and not on exit.
        return code
    except InputError as error:
        print(f"pumpdiag: {error}{advice(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("pumpdiag: Cancelled.", file=sys.stderr)
        return 130
    except OSError as error:
        if _is_closed_pipe(error):
            # `| head` has seen enough. Python would otherwise complain as it flushes on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        if error.filename is None:
            raise
        print(f"pumpdiag: {InputError(*trouble(error), str(error.filename))}", file=sys.stderr)
        return 2


def _is_closed_pipe(error: OSError) -> bool:
    # Windows reports it as an invalid argument.
    if error.errno == errno.EINVAL and error.filename is None and sys.stdout:
        return stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)
    return isinstance(error, BrokenPipeError)
