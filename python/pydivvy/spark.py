"""Divvy inside a PySpark job. It needs a classic session, and adds its own jar to that."""

from __future__ import annotations

import re
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _spark_text
from ._command import Name, Option, call
from ._launcher import HOME
from .errors import BadInput
from .results import Finding, Result, WriteResult

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, DataFrameWriter

_BUNDLE = "divvy-all"
_MODES = "error", "errorifexists", "ignore", "overwrite", "append"
_OPTIONS = (
    "size rows n tolerance sort_by cluster_by shuffle seed name compression row_group_size"
    " bloom_filter out_delimiter out_escape excel report threads memory tmp_dir"
    " union_by_name batch_id non_atomic"
).split()
_ONE_FILE = re.compile(r"(?i).*\.(csv|tsv|jsonl?|ndjson|parquet)(\.(gz|zst|bz2))?")

# Up to so many bytes, the driver is done before a cluster has begun.
_LARGEST_ON_DRIVER = 1 << 30


def jar() -> str:
    """The path of the jar, for ``--jars`` or ``spark.jars``."""
    return str(next(HOME.glob(f"lib/{_BUNDLE}-*.jar")))


def _divvy(df: DataFrame) -> Any:
    """Java's package, once the driver and the executors have the jar."""
    if type(df).__module__.startswith("pyspark.sql.connect"):
        raise BadInput("Spark Connect cannot run Divvy; write with Spark, and then call rebalance")
    context: Any = df.sparkSession.sparkContext
    if not context._jsc.sc().listJars().mkString("\n").count(_BUNDLE):
        bundle = Path(jar())
        # Every thread of the driver finds its classes through the topmost of Spark's loaders.
        loader, top = context._jvm.Thread.currentThread().getContextClassLoader(), None
        while loader is not None:
            top = loader if loader.getClass().getName().endswith("URLClassLoader") else top
            loader = loader.getParent()
        if top is None:
            raise BadInput(f"this session takes no more jars; add {bundle} to spark.jars")
        top.addURL(context._jvm.java.io.File(str(bundle)).toURI().toURL())
        context._jsc.addJar(bundle.as_uri().replace("%20", " "))
    return context._jvm.dev.divvy


def write(
    df: DataFrame,
    path: Name,
    *,
    format: str | None = None,
    mode: str = "error",
    partitionBy: str | Sequence[str] = (),
    **options: Option,
) -> WriteResult | None:
    """Writes files of a size on disk, or the one file that ``path`` names, with no shuffle.

    Spark writes to a hidden folder beside ``path``, and Divvy joins that. ``mode`` is Spark's,
    and the result is None if ``"ignore"`` has written nothing. The default format is Parquet.
    Other keywords are those of ``rebalance``, such as ``size="128MB"``, or those of ``df.write``
    for CSV and JSON, such as ``header=False``.
    """
    divvy, spark = _divvy(df), df.sparkSession
    context: Any = spark.sparkContext
    hadoop_path = context._jvm.org.apache.hadoop.fs.Path
    files = hadoop_path(str(path)).getFileSystem(context._jsc.hadoopConfiguration())
    target = files.makeQualified(hadoop_path(str(path)))
    exists = files.exists(target)
    mode = mode.lower()
    if mode not in _MODES:
        raise BadInput(f"mode is one of {', '.join(_MODES)}")
    spelling = _spark_text.take_from(options)
    for name in options.keys() - _OPTIONS:
        known = ", ".join([*_OPTIONS, *_spark_text.OPTIONS])
        raise BadInput(f"write has no option {name}; it has {known}")
    if exists and mode == "ignore":
        return None
    if exists and mode.startswith("error"):
        raise BadInput(f"{path} already exists; give mode='overwrite', or choose another path")

    work = _work_folder(hadoop_path, target)
    raw, appends = hadoop_path(work, "raw"), mode == "append"
    keys = [partitionBy] if isinstance(partitionBy, str) else list(partitionBy)
    named = _ONE_FILE.fullmatch(target.getName())
    kind = (format or (named[1] if named else "")).lower()
    kind = "jsonl" if kind in ("json", "ndjson") else kind
    is_folder = bool(
        keys
        or appends
        or (exists and files.getFileStatus(target).isDirectory())
        or options.get("name")
        or (options.get("n") or 1) != 1
    )
    by_spark = _spark_text.is_needed(df, kind, spelling, options)
    is_dynamic = (
        str(spark.conf.get("spark.sql.sources.partitionOverwriteMode")).lower() == "dynamic"
    )
    settings: dict[str, Option] = {
        "output": _name_of(target) + ("/" if is_folder else ""),
        "to": kind or None,
        "empty_as_null": bool(keys),
        "overwrite": ("partitions" if is_dynamic and keys else "all")
        if exists and not appends
        else None,
        "append": appends,
        "flatten": appends and not keys,
        "memory": "256MB",
        **({} if kind == "jsonl" else _spark_text.dialect_of(spelling)),
    }
    if options.get("compression") == "uncompressed":
        options["compression"] = "none"
    try:
        if by_spark:
            rows = df if kind == "jsonl" else _spark_text.keeping_nulls(df, keys, spelling)
            reading = _spark_text.write(_writer_of(rows), raw.toString(), kind, keys, spelling)
        # Without rows, Spark makes no file in a folder of any key.
        if by_spark and (not keys or any(each.isDirectory() for each in files.listStatus(raw))):
            settings |= reading
        else:
            rows = _with_times_as_text(df.limit(0) if by_spark else df, keys)
            _writer_of(rows).parquet(raw.toString())
            settings["partition_by"] = keys
        is_small = (
            context.master.startswith("local[")
            or files.getContentSummary(raw).getLength() <= _LARGEST_ON_DRIVER
        )

        def run(words: list[str]) -> tuple[int, str, str]:
            done = divvy.cli.Call.run(words)
            return done.exitCode(), done.out(), done.err()

        result = WriteResult.of(
            call(run, "rebalance", [_name_of(raw)], {**settings, "embedded": is_small, **options})
        )
        if keys and not result.output.rows:
            # A file at the top would not go with the partition folders of a later write.
            for file in result.output.files:
                files.delete(hadoop_path(target, file.path.rpartition("/")[2]), False)
        return result
    finally:
        files.delete(work, True)
        _forget_old_files(spark, _dataset_of(target))


def _writer_of(df: DataFrame) -> DataFrameWriter:
    """The extension would join the files once more."""
    return df.write.mode("overwrite").option("spark.divvy.enabled", False)


def _forget_old_files(spark: Any, dataset: Any) -> None:
    """Spark caches rows, and the file lists of tables. Only its own writes tell it of a change."""
    spark.catalog.refreshByPath(dataset.toString())
    spark._jsparkSession.sessionState().catalog().invalidateAllCachedTables()


def _with_times_as_text(df: DataFrame, keys: list[str]) -> DataFrame:
    """Spark reads a folder's timestamp in the session's zone, so it has to spell that itself."""
    for name, kind in df.dtypes:
        if kind == "timestamp" and name.lower() in map(str.lower, keys):
            df = df.withColumn(name, df["`" + name.replace("`", "``") + "`"].cast("string"))
    return df


def _dataset_of(target: Any) -> Any:
    """The folder above all partition folders."""
    top = target
    while "=" in top.getName() and top.getParent().getParent() is not None:
        top = top.getParent()
    return top


def _work_folder(hadoop_path: Any, target: Any) -> Any:
    """It lies beside the whole dataset, so that replacing a partition does not move it."""
    top = _dataset_of(target)
    return hadoop_path(top.getParent() or top, f".divvy-spark-{uuid.uuid4().hex}")


def _name_of(path: Any) -> str:
    return re.sub("^file:", "", path.toString())


@contextmanager
def rebalance(df: DataFrame, partitions: int) -> Iterator[DataFrame]:
    """The same rows in even partitions. They stay in Spark's cache until the block ends."""
    held = _divvy(df).spark.DivvySpark.rebalance(df._jdf, partitions)
    try:
        yield type(df)(held.get(), df.sparkSession)
    finally:
        held.close()


@dataclass(frozen=True)
class Partitions(Result):
    """The rows of each partition of a DataFrame."""

    rows: list[int]


def inspect(df: DataFrame) -> Partitions:
    """Computes a DataFrame, and says how its rows are spread and what is wrong."""
    report = _divvy(df).spark.DivvySpark.inspect(df._jdf)

    def in_python(text: str) -> str:
        return text.replace("DivvySpark.rebalance(rows, ", "divvy.spark.rebalance(df, ")

    findings = [
        Finding(
            each.kind().toString(),
            each.message(),
            each.remedy() and in_python(each.remedy().inCode()),
        )
        for each in report.findings()
    ]
    rows = [task.rows() for stage in report.stages() for task in stage.partitions()]
    return Partitions(findings, {}, in_python(report.toHtml()), rows)
