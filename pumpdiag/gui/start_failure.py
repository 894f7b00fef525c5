"""The Start menu runs pythonw, which has no console: a failure there would go unseen.

Nothing here may need Qt or any other library, since loading one may be what failed.
"""

import ctypes
import io
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, suppress

_ERROR_ICON, _IN_FRONT = 0x10, 0x10000


def run_without_console(program: Callable[[], int]) -> int:
    """If it fails, log and show what it would have printed."""
    with redirect_stderr(io.StringIO()) as printed:
        try:
            code = program()
        except SystemExit as ending:
            code = 2 if ending.code else 0
        except Exception:
            traceback.print_exc()
            code = 1
    if code:
        _report(printed.getvalue().strip() or f"It ended with code {code}.")
    return code


def show_message_box(text: str) -> None:
    if sys.platform == "win32":
        title = "pumpdiag could not start"
        ctypes.windll.user32.MessageBoxW(None, text, title, _ERROR_ICON | _IN_FRONT)


def _report(details: str) -> None:
    text = details.splitlines()[-1][:600]
    if "Traceback" in details:
        text += "\n\nIf this happens again, install pumpdiag again."
    with suppress(Exception):
        from pumpdiag.gui import error_log

        if error_log.write_to_log(error_log.describe(details)):
            text += f"\n\nThe details are in {error_log.log_path()}"
    show_message_box(text)
