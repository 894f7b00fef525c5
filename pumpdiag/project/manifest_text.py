"""The text of `project.json`, with a checksum that shows whether anything else has changed it."""

import re
import zlib
from itertools import zip_longest
from typing import Any

from pumpdiag.domain.records.history import History
from pumpdiag.project.schema import LastImport, Manifest, PumpRecord

_CHECKSUM = re.compile(rb'\s*"checksum": ?"([^"]*)",')


def text_of(manifest: Manifest) -> bytes:
    """Without what would only repeat a pump's record, and so double the text."""
    repeats: dict[str, Any] = {
        "pumps": {place: _repeats_in(pump) for place, pump in enumerate(manifest.pumps)},
        "last_import": {"pumps": _unchanged_fields(manifest)},
    }
    text = manifest.model_dump_json(indent=1, exclude=repeats).encode()
    return b'{\n "checksum": "%s",%s' % (_checksum(text), text[1:])


def manifest_of(fields: dict[str, Any]) -> Manifest:
    """With what `text_of` left out."""
    try:
        pumps = [_with_logs_filled(pump) for pump in fields.get("pumps", ())]
        manifest = Manifest.model_validate(fields | {"pumps": pumps, "last_import": None})
        pumps = list(map(_with_table_filled, manifest.pumps, pumps))
        manifest = manifest.model_copy(update={"pumps": tuple(pumps)})
        if (last := fields.get("last_import")) is None:
            return manifest
        now = {pump.name: dict(pump.replace(rows={})) for pump in manifest.pumps}
        last = last | {"pumps": [now.get(was["name"], {}) | was for was in last["pumps"]]}
    except (KeyError, TypeError) as error:
        raise ValueError("a record has the wrong form") from error
    return manifest.model_copy(update={"last_import": LastImport.model_validate(last)})


def is_changed(text: bytes) -> bool:
    """False where there is no checksum, as in format 1."""
    found = _CHECKSUM.search(text, 0, 64)
    if found is None:
        return False
    if (
        b"\r" in text and b"\r\n" in text
    ):  # Editors and version control on Windows change the line endings.
        return is_changed(text.replace(b"\r\n", b"\n").rstrip())
    return found[1] != _checksum(memoryview(text)[found.end() :], text[: found.start()])


def first_change(text: bytes, saved: bytes) -> str:
    """A sentence, if `saved` is the text that this one was changed from."""
    if is_changed(saved) or text.splitlines()[:2] != saved.splitlines()[:2]:
        return ""
    for number, lines in enumerate(zip_longest(text.splitlines(), saved.splitlines()), 1):
        now, was = ((line or b"").strip(b" ,").decode(errors="replace") for line in lines)
        if now != was:
            return f"Line {number} reads {now[:80]}, and was saved as {was[:80]}."
    return ""


def _repeats_in(pump: PumpRecord) -> dict[str, Any]:
    """Logs that hold just what its history does, and its model's tags if they are still its own."""
    events = pump.history.failures, pump.history.jobs
    whole = (place for place, log in enumerate(pump.logs) if (log.failures, log.jobs) == events)
    repeats: dict[str, Any] = {"logs": {place: {"failures", "jobs"} for place in whole}}
    if pump.model and list(pump.model.data.tag_table.items()) == list(pump.tag_table.items()):
        repeats["model"] = {"data": {"tag_table"}}
    return repeats


def _with_table_filled(pump: PumpRecord, saved: Any) -> PumpRecord:
    if not (pump.model and isinstance(saved, dict)) or "tag_table" in saved["model"]["data"]:
        return pump
    data = pump.model.data.model_copy(update={"tag_table": pump.tag_table})
    return pump.model_copy(update={"model": pump.model.model_copy(update={"data": data})})


def _with_logs_filled(pump: Any) -> Any:
    if not isinstance(pump, dict) or all("failures" in log for log in pump.get("logs", ())):
        return pump
    history = History.model_validate(pump["history"])
    events = {"failures": history.failures, "jobs": history.jobs}
    logs = [log if "failures" in log else log | events for log in pump["logs"]]
    return pump | {"history": history, "logs": logs}


def _unchanged_fields(manifest: Manifest) -> dict[int, set[str]]:
    """Of each pump as it was before the last import."""
    now = {pump.name: dict(pump) for pump in manifest.pumps}
    return {
        place: {key for key, value in was if key != "name" and value == now[was.name][key]}
        for place, was in enumerate(manifest.last_import.pumps if manifest.last_import else ())
        if was.name in now
    }


def _checksum(text: bytes | memoryview, before: bytes = b"") -> bytes:
    return b"%08x" % zlib.crc32(text, zlib.crc32(before))
