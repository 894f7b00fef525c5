"""What `--json` prints. Scripts depend on these keys."""

import json
from collections.abc import Mapping
from typing import Any

from pumpdiag.cli.advice import advice
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.results.reliability import Reliability, Trend
from pumpdiag.presentation.fleet.brief import Brief
from pumpdiag.presentation.json_values import plain
from pumpdiag.presentation.reliability import counting_rule

_SECONDS_A_DAY = 86_400


def print_json(content: Mapping[str, Any]) -> None:
    """`pumps` come from `pump_json`, and need no converting."""
    shown = {key: each if key == "pumps" else plain(each) for key, each in content.items()}
    shown["findings"] = [plain(f.replace(text=f.text + advice(f))) for f in content["findings"]]
    print(json.dumps(shown, indent=1, allow_nan=False))


def pump_json(brief: Brief) -> dict[str, Any]:
    found = brief.assessment
    now = {"state": found.state, "severity": found.severity, "finding": found.sentence}
    return {"name": found.pump, **now, **json.loads(brief.details)}


def alarm_json(brief: Brief, alarm: Alarm) -> dict[str, Any]:
    sensors = list(dict.fromkeys(driver.tag for driver in alarm.drivers))
    return {"pump": brief.assessment.pump, **dict(alarm), "sensors": sensors}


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
