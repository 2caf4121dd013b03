"""Runs an unchanged PySpark script so that ``advise`` can name its lines.

    python -m pydivvy.trace job.py ARGUMENT...

An event log has no Python line for a transformation. This notes the latest calls that shape
partitions in a property of the job, which Spark writes to the log.
"""

from __future__ import annotations

import functools
import importlib.util
import os
import runpy
import sys
from collections import deque
from collections.abc import Callable
from typing import Any

from pyspark import SparkContext

_SHAPING = (
    "coalesce repartition filter where join groupBy groupby cogroup groupByKey reduceByKey"
    " partitionBy orderBy"
)
_READING = "csv json parquet orc text textFile"
_CLASSES = [
    ("pyspark", "RDD", _SHAPING + " saveAsTextFile"),
    ("pyspark", "SparkContext", _READING),
    ("pyspark.sql", "DataFrame", _SHAPING),
    ("pyspark.sql", "Window", _SHAPING),
    ("pyspark.sql", "DataFrameReader", _READING),
    ("pyspark.sql", "DataFrameWriter", "partitionBy"),
]
_ALIASES = {"where": "filter", "groupby": "groupBy"}
_calls: deque[str] = deque(maxlen=64)


def _note(name: str, arguments: tuple[Any, ...]) -> None:
    caller = sys._getframe(2)
    context = SparkContext._active_spark_context
    if context is None or caller.f_globals.get("__name__", "").startswith("pyspark"):
        return
    # Any other argument may be a secret, as a path can.
    counts = ", ".join(str(each) for each in arguments if isinstance(each, int))
    call = f"{name}({counts})\t{os.path.basename(caller.f_code.co_filename)}:{caller.f_lineno}"
    if call in _calls:
        _calls.remove(call)
    _calls.append(call)
    context.setLocalProperty("divvy.calls", "\n".join(_calls))


def _noting(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def noting(*arguments: Any, **keywords: Any) -> Any:
        _note(_ALIASES.get(name, name), arguments)
        return method(*arguments, **keywords)

    return noting


def _wrap(owner: type, names: str) -> None:
    """Spark 4 has the methods again in a subclass."""
    for name in set(names.split()) & set(vars(owner)):
        noting = _noting(name, getattr(owner, name))
        setattr(
            owner,
            name,
            staticmethod(noting) if isinstance(vars(owner)[name], staticmethod) else noting,
        )
    for subclass in owner.__subclasses__():
        _wrap(subclass, names)


def main() -> None:
    if len(sys.argv) < 2 or not os.path.isfile(sys.argv[1]):
        sys.exit(__doc__)
    if importlib.util.find_spec("pyspark.sql.classic"):
        importlib.import_module("pyspark.sql.classic.dataframe")
    for module, owner, names in _CLASSES:
        _wrap(getattr(importlib.import_module(module), owner), names)
    del sys.argv[0]
    sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
