"""The garbage collector's settings, for a process that is pumpdiag's own."""

import atexit
import gc


def collect_seldom() -> None:
    """Libraries and workbooks are many small objects that stay, so searching them finds nothing.

    Arrays are freed as before, when their last user lets go.
    """
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
