"""Running out of memory, told as trouble that the user can mend."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from pumpdiag.domain.errors import ProjectError

# Where there is no room for a thread's stack or a library, Python raises no MemoryError.
_OTHER_SIGNS = ("can't start new thread", "failed to map segment", "paging file is too small")


def is_out_of_memory(error: BaseException) -> bool:
    if isinstance(error, ImportError | OSError | RuntimeError):
        no_room = isinstance(error, OSError) and error.errno == errno.ENOMEM
        return no_room or any(sign in str(error) for sign in _OTHER_SIGNS)
    return isinstance(error, MemoryError)


@contextmanager
def memory_errors_explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if is_out_of_memory(error):
            raise out_of_memory() from None
        raise


def out_of_memory(cause: str = "The computer ran out of memory.") -> ProjectError:
    return ProjectError(
        f"{cause} The project is whole, as it was last saved.",
        "Close other programs and try again, or export fewer tags or a longer interval.",
    )
