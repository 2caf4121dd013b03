"""Has Spark write CSV or JSON with the options of `df.write`, for Divvy to join as it is."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from ._command import Option
from .errors import BadInput

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, DataFrameWriter

OPTIONS = (
    "header sep delimiter escape quoteAll nullValue emptyValue encoding lineSep dateFormat"
    " timestampFormat timestampNTZFormat timeZone ignoreLeadingWhiteSpace ignoreTrailingWhiteSpace"
    " ignoreNullFields"
).split()

# Spark's own would drop microseconds and the spaces around a value, and quote as few others do.
_DEFAULTS: dict[str, Option] = {
    "header": True,
    "escape": '"',
    "timestampFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
    "timestampNTZFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSS",
    "ignoreLeadingWhiteSpace": False,
    "ignoreTrailingWhiteSpace": False,
}


def take_from(options: dict[str, Option]) -> dict[str, Option]:
    """Removes and returns those that are Spark's, which it takes in any letter case."""
    names = {name.lower(): name for name in OPTIONS}
    found = {names[n.lower()]: options.pop(n) for n in list(options) if n.lower() in names}
    found.setdefault("sep", found.pop("delimiter", None))
    return {name: value for name, value in found.items() if value is not None}


def dialect_of(spelling: Mapping[str, Option]) -> dict[str, Option]:
    """Those that Divvy's writer takes too, by its names for them."""
    return {
        "out_no_header": not _has_header(spelling),
        "out_delimiter": spelling.get("sep"),
        "out_escape": spelling.get("escape"),
    }


def _has_header(spelling: Mapping[str, Option]) -> bool:
    return str(spelling.get("header", True)).lower() == "true"


def is_needed(
    df: DataFrame, kind: str, spelling: Mapping[str, Option], options: Mapping[str, Option]
) -> bool:
    """Whether only Spark can spell the values. It reads no interval that others have spelled."""
    if kind not in ("csv", "tsv", "jsonl"):
        for name in spelling:
            raise BadInput(f"{name} is for CSV and JSON; give format='csv' or format='json'")
        return False
    if spelling.keys() <= {"header", "sep", "escape"} and '"interval ' not in df.schema.json():
        return False
    if spelling.get("lineSep", "\n") not in ("\n", "\r\n"):
        raise BadInput("lineSep has to be a line break; for any other, use df.write")
    for name in "sort_by", "cluster_by":
        if options.get(name):
            raise BadInput(
                f"{name} cannot go with text that Spark has to spell;"
                " call orderBy on the DataFrame, whose order is kept"
            )
    return True


def keeping_nulls(df: DataFrame, keys: list[str], spelling: Mapping[str, Option]) -> DataFrame:
    """In CSV, Spark would drop a null that is alone on its line, so the job fails on one."""
    from pyspark.sql import functions

    names = [name for name in df.columns if name.lower() not in map(str.lower, keys)]
    if len(names) != 1 or spelling.get("nullValue"):
        return df
    refusal = functions.raise_error("a null that is alone on its line needs a nullValue")
    column = df["`" + names[0].replace("`", "``") + "`"]
    return df.withColumn(names[0], functions.coalesce(column, refusal))


def write(
    writer: DataFrameWriter, path: str, kind: str, keys: list[str], spelling: Mapping[str, Option]
) -> dict[str, Option]:
    """Returns the options with which Divvy reads the files."""
    given: dict[str, Option] = {**_DEFAULTS, "sep": "\t" if kind == "tsv" else ",", **spelling}
    writer = writer.partitionBy(*keys).option("compression", "none")
    for name, value in given.items():
        writer = writer.option(name, str(value))
    writer.format("json" if kind == "jsonl" else "csv").save(path)
    reading: dict[str, Option] = {"format": kind, "encoding": given.get("encoding")}
    if kind == "jsonl":
        return reading
    return reading | {
        "header": _has_header(given),
        "delimiter": given["sep"],
        "quote": '"',
        "escape": given["escape"],
        "null": given.get("nullValue") or None,
    }
