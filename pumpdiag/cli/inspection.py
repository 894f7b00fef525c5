"""What `inspect` prints."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from pumpdiag.cli.json_output import print_json
from pumpdiag.cli.text_table import print_rows
from pumpdiag.domain.inputs.file_contents import FailureLog, SensorFile, TagList


def show(read: SensorFile | FailureLog | TagList, file: Path, *, as_json: bool) -> None:
    if isinstance(read, TagList):
        _show_tags(read, file, as_json=as_json)
        return
    mapping = read.mapping.given
    found = _sensors(read) if isinstance(read, SensorFile) else _log(read)
    if as_json:
        print_json({"file": str(file), "mapping": mapping, **found, "findings": read.findings})
        return
    print(f"{file.name} is read with:")
    for key, value in mapping.items():
        print(f"  {key} = {value!r}")
    if isinstance(read, FailureLog):
        reasons = Counter(row.reason.split(" in row ")[0] for row in read.left_out)
        found["left_out"] = [{"rows left out": n, "reason": why} for why, n in reasons.items()]
        del found["jobs"]
        print(f"\n{len(found['failures'])} failures and {len(read.left_out)} rows left out")
    for rows in filter(None, found.values()):
        print()
        print_rows(list(rows[0]), [list(row.values()) for row in rows])


def _show_tags(read: TagList, file: Path, *, as_json: bool) -> None:
    if as_json:
        tags = [
            {"tag": tag.name, **tag.model_dump(exclude={"name", "conversion"})} for tag in read.tags
        ]
        print_json({"file": str(file), "tags": tags, "findings": read.findings})
        return
    rows = [[t.name, ";".join(t.pumps), t.quantity, t.position, t.unit, t.role] for t in read.tags]
    print_rows(["tag", "pump", "quantity", "position", "unit", "role"], rows)


def _sensors(read: SensorFile) -> dict[str, list[Any]]:
    tags: dict[tuple[str | None, str], dict[str, Any]] = {}
    for samples in read.pumps:
        for block in samples.blocks:
            for tag, values in block.values.items():
                new = {"pump": samples.pump, "tag": tag, "unit": read.units.get(tag)}
                counts = {"samples": 0, "missing": 0, "start": None, "end": None}
                _count(tags.setdefault((samples.pump, tag), new | counts), block.times, values)
    statuses = Counter((each.pump, run.status) for each in read.pumps for run in each.status)
    return {
        "tags": list(tags.values()),
        "status": [{"pump": pump, "status": s, "spans": n} for (pump, s), n in statuses.items()],
    }


def _count(row: dict[str, Any], times: np.ndarray, values: np.ndarray) -> None:
    good = times[~np.isnan(values)]
    row["samples"] += len(good)
    row["missing"] += len(times) - len(good)
    if len(good):
        first, last = good[[0, -1]].astype("datetime64[us]").tolist()
        row["start"], row["end"] = min(row["start"] or first, first), max(row["end"] or last, last)


def _log(read: FailureLog) -> dict[str, list[Any]]:
    return {
        "failures": [
            {"pump": pump, **failure.model_dump(exclude={"source", "date_only"})}
            for pump, failures in read.failures.items()
            for failure in failures
        ],
        "jobs": [{"pump": pump, **dict(job)} for pump, jobs in read.jobs.items() for job in jobs],
        "left_out": list(read.left_out),
    }
