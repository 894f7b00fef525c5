"""What the engineer chose for a pump. `None` means: let the method and the data decide."""

from datetime import date
from enum import IntEnum
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from pumpdiag.domain.durations import Duration
from pumpdiag.domain.value import Value


class Step(IntEnum):
    PREPROCESS = 0
    CLUSTER = 1
    REVIEW = 2
    TRAIN = 3
    RESULTS = 4


def _split_names(names: Any) -> Any:
    if isinstance(names, str):
        return tuple(name.strip() for name in names.split(",") if name.strip())
    return names


Names = Annotated[tuple[str, ...], BeforeValidator(_split_names)]
MethodName = Literal["default", "published"]
ClassifierKind = Literal["svm", "neural_network", "logistic_regression"]


class Settings(Value):
    """Each field is annotated with the first step that it changes."""

    method: Annotated[MethodName, Step.PREPROCESS] = Field(
        "default", description="The default method, or the PF-IFF paper as published."
    )
    window: Annotated[Duration | None, Step.PREPROCESS] = Field(
        None, description="The stretch of time summarised as one point: 6 h if the history allows."
    )
    ignore: Annotated[Names, Step.PREPROCESS] = Field((), description="Tags to leave out.")
    convert_units: Annotated[bool, Step.PREPROCESS] = Field(
        True, description="Whether a step that looks like a change of unit is converted."
    )
    units_confirmed: Annotated[date | None, Step.PREPROCESS] = Field(
        None, description="Steps up to this day, as in 2024-03-18, are new units and no faults."
    )
    running_tag: Annotated[str | None, Step.PREPROCESS] = Field(
        None, description="The tag that shows whether the pump runs."
    )
    running_threshold: Annotated[float | None, Step.PREPROCESS] = Field(
        None, allow_inf_nan=False, description="The pump runs while that tag is above this value."
    )
    run_up: Annotated[Duration | None, Step.PREPROCESS] = Field(
        None, description="How long before a failure its signs can show."
    )
    sister_group: Annotated[str | None, Step.CLUSTER] = Field(
        None,
        description="Pumps in one group share what is learned about modes. Unless a group is "
        "named, pumps that measure the same things form one; `alone` shares nothing.",
    )
    patterns: Annotated[int | None, Step.CLUSTER] = Field(
        None, ge=2, le=200, description="The number of patterns, k."
    )
    seed: Annotated[int, Step.CLUSTER] = Field(
        0, ge=0, lt=2**31, description="Fixes every random choice, so that results repeat."
    )
    top_patterns: Annotated[int, Step.REVIEW] = Field(
        3, ge=1, le=10, description="The most patterns that the published method gives one mode."
    )
    classifier: Annotated[ClassifierKind, Step.TRAIN] = Field(
        "svm", description="What learns to tell the states apart."
    )
    horizon: Annotated[Duration | None, Step.TRAIN] = Field(
        None, description="The time before a failure that counts as its mode in AUC: 4 days."
    )
    false_alarms_per_year: Annotated[float, Step.TRAIN] = Field(
        0.5, gt=0, le=1000, description="Sensitivity: the false alarms a year that you accept."
    )
    context: Annotated[int | None, Step.TRAIN] = Field(
        None, ge=1, le=1000, description="How many past samples the health state weighs."
    )
    onset_threshold: Annotated[float | None, Step.TRAIN] = Field(
        None, gt=0, allow_inf_nan=False, description="The fault magnitude that marks an onset."
    )
    severe_threshold: Annotated[float | None, Step.TRAIN] = Field(
        None, gt=0, allow_inf_nan=False, description="Above it, an outage is worse than any seen."
    )
    unlogged_stops: Annotated[Literal["broken", "stopped"] | None, Step.RESULTS] = Field(
        None, description="What a stop that is not in the log counts as."
    )

    @classmethod
    def step_of(cls, key: str) -> Step:
        return next(mark for mark in cls.model_fields[key].metadata if isinstance(mark, Step))

    def first_changed_step(self, other: "Settings") -> Step | None:
        changed = (key for key, value in self if value != getattr(other, key))
        return min(map(self.step_of, changed), default=None)
