"""The text of `project.json`, with a checksum that shows whether anything else has changed it."""

import re
import zlib
from itertools import zip_longest
from typing import Any

from pumpdiag.project.schema import LastImport, Manifest

_CHECKSUM = re.compile(rb'\s*"checksum": ?"([^"]*)",')


def text_of(manifest: Manifest) -> bytes:
    unchanged = {"last_import": {"pumps": _unchanged_fields(manifest)}}
    text = manifest.model_dump_json(indent=1, exclude=unchanged).encode()
    return b'{\n "checksum": "%s",%s' % (_checksum(text), text[1:])


def manifest_of(fields: dict[str, Any]) -> Manifest:
    """With what `text_of` left out."""
    manifest = Manifest.model_validate(fields | {"last_import": None})
    if (last := fields.get("last_import")) is None:
        return manifest
    now = {pump.name: dict(pump.replace(rows={})) for pump in manifest.pumps}
    try:
        last = last | {"pumps": [now.get(was["name"], {}) | was for was in last["pumps"]]}
    except (KeyError, TypeError) as error:
        raise ValueError("the last import is damaged") from error
    return manifest.model_copy(update={"last_import": LastImport.model_validate(last)})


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


def _unchanged_fields(manifest: Manifest) -> dict[int, set[str]]:
    """Of each pump as it was before the last import. They would double the text."""
    now = {pump.name: dict(pump) for pump in manifest.pumps}
    return {
        place: {key for key, value in was if key != "name" and value == now[was.name][key]}
        for place, was in enumerate(manifest.last_import.pumps if manifest.last_import else ())
        if was.name in now
    }


def _checksum(text: bytes) -> bytes:
    return b"%08x" % zlib.crc32(text)
