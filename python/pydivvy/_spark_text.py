"""Has Spark write CSV or JSON with the options of `df.write`, for Divvy to join as it is."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from ._command import Option
from .errors import BadInput

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, DataFrameWriter

OPTIONS = (
    "header sep delimiter quote escape quoteAll nullValue emptyValue encoding lineSep dateFormat"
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
    return {name: value for name, value in found.items() if value is not None}


def is_needed(
    df: DataFrame, kind: str, spelling: Mapping[str, Option], options: Mapping[str, Option]
) -> bool:
    """Whether only Spark can spell the values. It reads no interval that others have spelled."""
    if kind not in ("csv", "tsv", "jsonl"):
        for name in spelling:
            raise BadInput(f"{name} is for CSV and JSON; give format='csv' or format='json'")
        return False
    if not spelling and '"interval ' not in df.schema.json():
        return False
    for name in "sort_by", "cluster_by":
        if options.get(name):
            raise BadInput(
                f"{name} cannot go with the options of df.write, nor with an interval in text;"
                " call orderBy on the DataFrame, whose order is kept"
            )
    return True


def write(
    writer: DataFrameWriter, path: str, kind: str, keys: list[str], spelling: Mapping[str, Option]
) -> dict[str, Option]:
    """Returns the options with which Divvy joins the files."""
    given = {**_DEFAULTS, **spelling}
    given.setdefault("sep", given.pop("delimiter", "\t" if kind == "tsv" else ","))
    writer = writer.partitionBy(*keys).option("compression", "none")
    for name, value in given.items():
        writer = writer.option(name, str(value))
    writer.format("json" if kind == "jsonl" else "csv").save(path)
    reading: dict[str, Option] = {"format": kind, "encoding": given.get("encoding")}
    if kind == "jsonl":
        return reading
    has_header = str(given["header"]).lower() == "true"
    return reading | {
        # Files that are there already may not show these.
        "out_no_header": not has_header,
        "out_delimiter": spelling.get("sep", spelling.get("delimiter")),
        "out_escape": spelling.get("escape"),
        "header": has_header,
        "delimiter": given["sep"],
        "quote": given.get("quote", '"'),
        "escape": given["escape"],
        "null": given.get("nullValue") or None,
    }
