"""A pump as `--json` gives it. Scripts depend on these keys."""

import math
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Any

from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.domain.value import Value
from pumpdiag.presentation.assessment.pump_assessment import Assessment


def details_of(pump: PumpResults, assessment: Assessment) -> dict[str, Any]:
    """All but its finding, which changes as time passes."""
    content: dict[str, Any] = {
        "partner": pump.partner,
        "period": pump.period,
        "failures": pump.history.failures,
        "outages": pump.health.outages if pump.health else (),
        "instrument_faults": pump.diagnosis.instrument_faults if pump.diagnosis else (),
        "alarm_records": [
            {"start": record.start, "end": record.end, "active": record.active}
            | {key: value for key, value in record if key != "readings"}
            for record in pump.alarm_records
        ],
        "reliability": None,
        "model": None,
    }
    if pump.reliability:
        content["reliability"] = dict(pump.reliability.overall) | {
            "running_hours": pump.reliability.overall.uptime / timedelta(hours=1),
            "basis": pump.reliability.basis,
            "by_mode": pump.reliability.by_mode,
        }
    if learned := pump.learned:
        evaluation = learned.training.evaluation
        content["model"] = {
            "method": learned.settings.method,
            "classifier": learned.settings.classifier,
            "training_period": learned.prepared.period,
            "window": learned.prepared.windows.length,
            "tags": learned.prepared.windows.tags,
            "patterns": learned.clustering.k,
            "silhouette": learned.clustering.silhouettes.get(learned.clustering.k),
            "auc": {curve.state: curve.auc for curve in evaluation.curves} if evaluation else {},
            "run_ups": learned.training.run_ups,
            "sisters": learned.training.sisters,
            "track_record": {"sentence": assessment.track_record}
            | dict(learned.training.track_record),
        }
    return plain(content)


def plain(content: Any) -> Any:
    """Times become ISO 8601, lengths of time become seconds, and NaN becomes null."""
    match content:
        case Value() | Mapping():
            return {key: plain(value) for key, value in dict(content).items()}
        case str():
            return content
        case Sequence():
            return [plain(item) for item in content]
        case date():
            return content.isoformat()
        case timedelta():
            return content.total_seconds()
        case float():
            return content if math.isfinite(content) else None
    return content
