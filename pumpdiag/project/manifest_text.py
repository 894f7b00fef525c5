"""The text of `project.json`, with a checksum that shows whether anything else has changed it."""

import re
import zlib
from itertools import zip_longest

from pumpdiag.project.schema import Manifest

_CHECKSUM = re.compile(rb'\s*"checksum": ?"([^"]*)",')


def text_of(manifest: Manifest) -> bytes:
    text = manifest.model_dump_json(indent=1).encode()
    return b'{\n "checksum": "%s",%s' % (_checksum(text), text[1:])


def is_changed(text: bytes) -> bool:
    """False where there is no checksum, as in format 1."""
    found = _CHECKSUM.search(text, 0, 64)
    if found is None:
        return False
    rest = text[: found.start()] + text[found.end() :]
    # Editors and version control on Windows change the line endings.
    return found[1] != _checksum(rest.replace(b"\r\n", b"\n").rstrip() if b"\r" in rest else rest)


def first_change(text: bytes, saved: bytes) -> str:
    """A sentence, if `saved` is the text that this one was changed from."""
    if is_changed(saved) or text.splitlines()[:2] != saved.splitlines()[:2]:
        return ""
    for number, lines in enumerate(zip_longest(text.splitlines(), saved.splitlines()), 1):
        now, was = ((line or b"").strip(b" ,").decode(errors="replace") for line in lines)
        if now != was:
            return f"Line {number} reads {now[:80]}, and was saved as {was[:80]}."
    return ""


def _checksum(text: bytes) -> bytes:
    return b"%08x" % zlib.crc32(text)
