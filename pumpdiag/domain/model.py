"""The result of the Train step."""

from datetime import timedelta

from pumpdiag.domain.evaluation import Evaluation, TrackRecord
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.value import Value


class Model(Value):
    """What was learned, as plain arrays. Only analysis looks inside."""


class Training(Value):
    model: Model
    track_record: TrackRecord
    evaluation: Evaluation | None
    """None where there is no failure to evaluate against."""
    run_ups: dict[str, timedelta]
    """Per mode, how long before the failure its signs show."""
    sisters: tuple[str, ...] = ()
    """The other pumps whose failures it learned from."""
    findings: tuple[Finding, ...] = ()
