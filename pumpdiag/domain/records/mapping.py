"""How a file is read. `None` means: work it out from the file."""

from typing import Any, Literal

from pydantic import Field

from pumpdiag.domain.records.settings import Names
from pumpdiag.domain.value import Value


class TableMapping(Value):
    """What sensor files and failure logs have in common."""

    sheet: str | None = Field(None, description="The one sheet to read.")
    encoding: str | None = Field(None, description="The text encoding, such as cp1252.")
    separator: str | None = Field(None, description="The character between cells, or `tab`.")
    skip_rows: int | None = Field(None, ge=0, description="Title rows above the header.")
    date_order: Literal["dmy", "mdy", "ymd"] | None = Field(
        None, description="The order of day, month and year."
    )
    time_zone: str | None = Field(
        None, description="The plant's zone, for times that carry an offset or count from 1970."
    )
    pump_column: str | None = Field(None, description="The column that names the pump.")

    @property
    def given(self) -> dict[str, Any]:
        """The entries that are not left to be worked out."""
        return {key: value for key, value in self if value not in (None, ())}


class SensorMapping(TableMapping):
    layout: Literal["wide", "long", "paired"] | None = Field(
        None, description="A column per tag, a row per sample, or a time column per tag."
    )
    header_rows: int | None = Field(None, ge=0, description="Rows of tags, units, descriptions.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    time_column: str | None = Field(None, description="The column with each sample's time.")
    tag_column: str | None = Field(None, description="Long layout: the column that names the tag.")
    value_column: str | None = Field(None, description="Long layout: the column of values.")
    status_column: str | None = Field(None, description="The NORMAL / BROKEN / RECOVERING column.")
    quality: str | None = Field(None, description="The quality scheme, good codes, or `ignore`.")
    ignore: Names = Field((), description="Columns to leave out.")


class LogMapping(TableMapping):
    site_column: str | None = Field(
        None,
        description="What tells apart pumps of one name: a column, `sheet`, `file` or `folder`.",
    )
    mode_column: str | None = Field(None, description="The column that names the failure mode.")
    start_column: str | None = Field(None, description="The column with the failure's start.")
    end_column: str | None = Field(None, description="The column with the failure's end.")
    daily_rows: Literal["first", "last", "each"] | None = Field(
        None, description="Which is the failure, of the days on which one entry is repeated."
    )
    failure_rows: str | None = Field(
        None, description="The rows that are failures, as `Order type=PM01,PM02`, or `all`."
    )
    other_rows: str | None = Field(
        None, description="The rows that are no failures, as `Order type=PM03`."
    )
