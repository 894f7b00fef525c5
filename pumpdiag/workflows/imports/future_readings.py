"""Setting aside readings dated ahead of the clock, which would pass for the pump's latest state."""

from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.file_contents import PumpSamples, SensorFile
from pumpdiag.domain.inputs.readings import SampleBlock
from pumpdiag.presentation.formats import counted, format_date
from pumpdiag.project.schema import PumpRecord

_LEEWAY = timedelta(days=2)
"""More than any difference between time zones."""
_CODE = "future_readings"
_REMEDY = "Check the file's dates, the order of day and month, and this computer's clock."


def without_future(read: SensorFile, path: Path) -> SensorFile:
    now = datetime.now()
    latest = np.datetime64(now + _LEEWAY, "ns")
    blocks = [block for samples in read.pumps for block in samples.blocks]
    ahead = [times for block in blocks if len(times := block.times[block.times > latest])]
    if not ahead:
        return read
    first = min(times[0] for times in ahead).astype("datetime64[us]").item()
    dates = f"from {format_date(first)} on, and today is {format_date(now)}"
    pumps = [_until(samples, now + _LEEWAY) for samples in read.pumps]
    if not all(samples.blocks for samples in pumps):
        whose = next((f" of {s.pump}" for s in pumps if s.pump and not s.blocks), "")
        raise InputError(f"All the readings{whose} are dated {dates}.", _REMEDY, str(path))
    rows = counted(max(map(len, ahead)), "row")
    text = f"Set aside: {rows} dated {dates}. {_REMEDY}"
    finding = Finding(code=_CODE, level="warning", text=text)
    return replace(read, pumps=tuple(pumps), findings=(*read.findings, finding))


def set_aside(pump: PumpRecord) -> list[Finding]:
    """The warning stands until a later import brings newer readings."""
    newest = max(pump.sensor_files, key=lambda f: (f.period.end, f.added), default=None)
    return [
        finding.replace(text=f"{file.name}: {finding.text}")
        for file in pump.sensor_files
        for finding in file.findings
        if finding.code == _CODE and newest and file.added >= newest.added
    ]


def _until(samples: PumpSamples, end: datetime) -> PumpSamples:
    blocks = []
    for block in samples.blocks:
        if count := int(block.times.searchsorted(np.datetime64(end, "ns"), "right")):
            values = {tag: column[:count] for tag, column in block.values.items()}
            blocks.append(SampleBlock(block.times[:count], values))
    status = (run.replace(end=min(run.end, end)) for run in samples.status if run.start <= end)
    return replace(samples, blocks=tuple(blocks), status=tuple(status))
