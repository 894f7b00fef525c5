"""The base of every value that a project stores."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    """Immutable, and checked when it is made or read."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, ser_json_inf_nan="constants"
    )

    def replace(self, **changes: Any) -> Self:
        return type(self)(**{**dict(self), **changes})
