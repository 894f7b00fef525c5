"""Array and table fields. They are stored beside a value's JSON, which holds only their names."""

from typing import Annotated, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator, SerializationInfo, ValidationInfo


def _put(bulk: Any, info: SerializationInfo) -> Any:
    return info.context.put(bulk) if info.context else bulk


def _field_of(kind: type) -> PlainValidator:
    def get(bulk: Any, info: ValidationInfo) -> Any:
        if info.context and isinstance(bulk, str):
            bulk = info.context.get(bulk)
        if not isinstance(bulk, kind):
            raise ValueError(f"expected {kind.__name__}")
        return bulk

    return PlainValidator(get)


Array = Annotated[NDArray[Any], _field_of(np.ndarray), PlainSerializer(_put)]
"""Numbers, booleans or datetime64. Never objects, which only pickle could store."""

Frame = Annotated[pd.DataFrame, _field_of(pd.DataFrame), PlainSerializer(_put)]
"""A table whose column names are text."""
