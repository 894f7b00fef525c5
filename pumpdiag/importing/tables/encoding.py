"""Which text encoding some bytes are in."""

import locale
from itertools import islice

_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODINGS = [*_UNICODE, "cp1251", "cp949", "cp932", "gb18030"]


def encoding_of(data: bytes) -> str | None:
    """None for bytes that are not text."""
    import chardet  # Most files are plain ASCII, and need not wait for it to load.

    # Western `m³` and Central European `mł` are the same bytes, so one Latin page is offered.
    own = locale.getencoding()
    offered = [*_ENCODINGS, own if own in ("cp1250", "cp1254", "cp1257") else "cp1252"]
    # Rows of digits would drown the few letters that tell encodings apart.
    worded = islice((line for line in data.splitlines() if not line.isascii()), 20)
    sample = data[:20_000] if 0 in data[:20] else b"\n".join(worded)
    found = chardet.detect(
        sample, include_encodings=offered, no_match_encoding=None, compat_names=False
    )
    return found["encoding"]


def is_code_page(encoding: str | None) -> bool:
    """Unicode shows itself in the bytes, whereas a code page can only be guessed."""
    return encoding is not None and not encoding.lower().startswith("utf")
