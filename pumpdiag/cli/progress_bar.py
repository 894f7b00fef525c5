"""Progress on standard error: a bar in a terminal, and an occasional line in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pumpdiag.domain.progress import Progress

_SECONDS_BETWEEN_LINES = 3


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if sys.stderr is None or not sys.stderr.isatty():
        yield _lines()
        return
    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda fraction, doing: bar.update(task, completed=fraction, description=doing)


def _lines() -> Progress:
    last = time.monotonic()

    def report(fraction: float, doing: str) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            print(f"{fraction:4.0%} {doing}", file=sys.stderr)

    return report
