"""What `--json` prints. Scripts depend on these keys."""

import json
import math
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Any

from pumpdiag.cli.advice import advice
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.domain.results.reliability import Reliability, Trend
from pumpdiag.domain.value import Value
from pumpdiag.presentation.assessment.pump_assessment import Assessment
from pumpdiag.presentation.reliability import counting_rule

_SECONDS_A_DAY = 86_400


def print_json(content: Mapping[str, Any]) -> None:
    print(json.dumps(_plain(content), indent=1, allow_nan=False))


def alarm_json(pump: str, alarm: Alarm) -> dict[str, Any]:
    sensors = list(dict.fromkeys(driver.tag for driver in alarm.drivers))
    return {"pump": pump, **dict(alarm), "sensors": sensors}


def pump_json(pump: PumpResults, assessment: Assessment) -> dict[str, Any]:
    content: dict[str, Any] = {
        "name": pump.name,
        "state": assessment.state,
        "severity": assessment.severity,
        "finding": assessment.sentence,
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
    return content


def reliability_json(reliability: Reliability) -> dict[str, Any]:
    fit, weibull = reliability.weibull, None
    if fit:
        weibull = {
            "shape": fit.shape,
            "shape_interval": fit.shape_interval,
            "scale": fit.scale_days * _SECONDS_A_DAY,
            "scale_interval": [days * _SECONDS_A_DAY for days in fit.scale_interval],
            "lives": len(fit.lives_days),
            "censored": fit.censored,
        }
    return {
        "period": reliability.period,
        "basis": reliability.basis,
        "counting_rule": counting_rule(reliability),
        "downtime_price": reliability.downtime_price,
        "ranked_by": reliability.ranked_by,
        "ranking": [
            {"pump": ranked.pump, **dict(ranked.figures)}
            | {key: value for key, value in ranked if key != "figures"}
            | {"trend": _trend_json(ranked.trend)}
            for ranked in reliability.ranking
        ],
        "fleet": dict(reliability.overall)
        | {
            "weibull": weibull,
            "trend": _trend_json(reliability.trend),
            "by_mode": reliability.by_mode,
        },
    }


def _trend_json(trend: Trend | None) -> dict[str, Any] | None:
    keys = ("verdict", "shape", "shape_interval", "uncorrected_shape", "laplace", "mtbf_now")
    return {key: getattr(trend, key) for key in keys} if trend else None


def _plain(content: Any) -> Any:
    """Times become ISO 8601, lengths of time become seconds, and NaN becomes null."""
    if isinstance(content, Finding):
        content = content.replace(text=content.text + advice(content))
    match content:
        case Value() | Mapping():
            return {key: _plain(value) for key, value in dict(content).items()}
        case str():
            return content
        case Sequence():
            return [_plain(item) for item in content]
        case date():
            return content.isoformat()
        case timedelta():
            return content.total_seconds()
        case float():
            return content if math.isfinite(content) else None
    return content
