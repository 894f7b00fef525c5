"""Reading `project.json` of any released format as today's."""

import json
import zipfile
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from pumpdiag.domain.errors import ProjectError
from pumpdiag.domain.incidents import incidents
from pumpdiag.domain.records.alarm_record import AlarmRecord
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.decisions import AnchoredDecision, PatternDecision, anchor_to_windows
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.records.tags import Tag
from pumpdiag.plant.guessing import with_guesses
from pumpdiag.project.computed import ArchivedArrays
from pumpdiag.project.manifest_text import manifest_of
from pumpdiag.project.parts import DamagedPartError, Parts
from pumpdiag.project.schema import FORMAT_VERSION, Manifest, PumpRecord, Run

_CHANGED_IN_2 = (
    *("decisions", "decision_findings", "prepared", "clustering", "review"),
    *("model", "earlier_model", "results", "study", "units", "descriptions", "limits"),
)


# A fleet is shown a pump at a time, and each look at the project finds the same text.
@lru_cache(maxsize=1)
def parse_manifest(text: bytes, file: str, parts: Parts) -> Manifest:
    """Raises ValueError if the text is damaged, and ProjectError if it is too new."""
    fields = json.loads(text)
    if not isinstance(fields, dict) or fields.get("format") != "pumpdiag project":
        raise ValueError("not a pumpdiag project")
    fields.pop("checksum", None)
    version = fields.get("version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ProjectError(
            f"This project was saved by a newer pumpdiag (format {version}; this release reads "
            f"up to {FORMAT_VERSION}), and has been left untouched.",
            "Install the newer release to open it.",
            file,
        )
    if version == 1:
        try:
            pumps = [_from_format_1(pump, parts) for pump in fields["pumps"]]
        except (KeyError, TypeError) as error:
            raise ValueError("not a project of format 1") from error
        tags = [tag for pump in pumps for tag in pump.rows.values()]
        fields |= {"version": 2, "pumps": pumps, "tags": tags}
    return manifest_of(fields)


def _from_format_1(old: dict[str, Any], parts: Parts) -> PumpRecord:
    """Format 1 kept some of the engineer's work inside results: alarms, and what a pattern was."""
    pump = PumpRecord.model_validate({k: v for k, v in old.items() if k not in _CHANGED_IN_2})
    pump = pump.replace(rows={tag: _row(tag, old) for tag in pump.tags})
    model, earlier = (
        old[key] and _run(old[key], pump, parts) for key in ("model", "earlier_model")
    )
    diagnosis = _read_result(parts, old["results"] and old["results"]["diagnosis"])
    drafted = not model or old["prepared"] != old["model"]["prepared"]
    return pump.replace(
        decisions=_anchored(old, parts),
        alarms=_alarm_records(diagnosis.get("alarms", ()), pump, model),
        model=model,
        earlier_model=earlier,
        study=old["study"] and _id_of(old["study"]),
    ).stale_from(Step.PREPROCESS if drafted else None if pump.next_step is None else Step.CLUSTER)


def _alarm_records(alarms: list[Any], pump: PumpRecord, model: Run | None) -> list[AlarmRecord]:
    """Those from the training period are kept too, as the engineer has seen them."""
    trained_until = (model and model.data.until) or datetime.min
    records = []
    for incident in incidents(map(Alarm.model_validate, alarms), pump.history):
        past = not incident[-1].active and incident[-1].end <= trained_until
        entries = tuple(alarm.replace(hindsight=past) for alarm in incident)
        records.append(AlarmRecord(alarms=entries, status="closed" if past else "new"))
    return records


def _row(tag: str, old: dict[str, Any]) -> Tag:
    row = Tag(
        name=tag,
        description=old["descriptions"].get(tag, ""),
        unit=old["units"].get(tag, ""),
        pumps=(old["name"],),
        guessed=("quantity", "position", "role"),
        **old["limits"].get(tag, {}),
    )
    return with_guesses(row)


def _run(model: dict[str, Any], pump: PumpRecord, parts: Parts) -> Run:
    trained_at = datetime.fromisoformat(model["trained_at"])
    if prepared := _read_result(parts, model["prepared"]):
        period = Interval.model_validate(prepared["period"])
        files = [f for f in pump.sensor_files if f.period.overlaps(period.start, period.end)]
        data = pump.data.replace(history=prepared["history"], until=period.end)
    else:
        files = [f for f in pump.sensor_files if f.added.replace(microsecond=0) <= trained_at]
        data = pump.data
    return Run(
        data=data.replace(files=[file.samples for file in files or pump.sensor_files]),
        settings=model["settings"],
        decisions=_anchored(model, parts),
        at=trained_at,
        ids=tuple(_id_of(model[step]) for step in ("prepared", "clustering", "review", "training")),
    )


def _anchored(owner: dict[str, Any], parts: Parts) -> tuple[AnchoredDecision, ...]:
    decisions = list(map(PatternDecision.model_validate, owner["decisions"]))
    found = _read_result(parts, decisions and owner["clustering"], "starts", "labels", "levels")
    if not found:
        return tuple(AnchoredDecision(decision=decision) for decision in decisions)
    starts, profiles = found["starts"], found["levels"].to_dict("index")
    length = np.diff(starts).min().astype("timedelta64[us]").item()
    return tuple(
        anchor_to_windows(
            made, starts, length, found["labels"] == made.pattern, profiles.get(made.pattern, {})
        )
        for made in decisions
    )


def _read_result(parts: Parts, name: Any, *arrays: str) -> dict[str, Any]:
    """A result's fields, with the named arrays read. Empty if it is absent or damaged."""
    with (
        suppress(DamagedPartError),
        parts.reading(name or "", "a result", "") as file,
        zipfile.ZipFile(file) as archive,
    ):
        fields = json.loads(archive.read("value.json"))
        return fields | {key: ArchivedArrays(archive).get(fields[key]) for key in arrays}
    return {}


def _id_of(part: str) -> str:
    return Path(part).stem.rpartition("-")[2]
