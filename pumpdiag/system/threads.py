"""The same work for each tag, on both of a laptop's cores."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from pumpdiag.domain.progress import Progress, silent

T = TypeVar("T")

# Each thread holds several copies of its tag, so more would cost too much memory.
_THREADS = 2
# On fewer, threads would mostly wait for each other.
_FEWEST_ROWS = 200_000


def for_each_tag(
    work: Callable[[str], T],
    tags: Iterable[str],
    rows: int,
    progress: Progress = silent,
    doing: str = "",
) -> dict[str, T]:
    """In the order of `tags`. It pays for long calls of NumPy or Arrow, which run side by side."""
    done: dict[str, T] = {}
    if len(tags := list(tags)) < _THREADS or rows < _FEWEST_ROWS:
        for tag in tags:
            progress(len(done) / len(tags), doing)
            done[tag] = work(tag)
        return done
    pool = ThreadPoolExecutor(_THREADS)
    try:
        futures = {tag: pool.submit(work, tag) for tag in tags}
        for tag, future in futures.items():
            progress(len(done) / len(futures), doing)
            done[tag] = future.result()
    finally:
        pool.shutdown(cancel_futures=True)
    return done
