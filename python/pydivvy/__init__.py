"""Compact, convert and load data files, tables and Spark's output, without changing a value.

Each function runs the command of its name. A keyword is one of that command's options, with
underscores for its hyphens: ``sort_by=["day", "user"]`` is ``--sort-by day,user``.

An input is a path, a list of paths, or a frame: one of pandas, or anything that has
``__arrow_c_stream__``. Frames, ``read`` and ``map_partitions`` need pyarrow.
"""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from . import _frames, spark
from ._command import Input, Name, Option
from ._command import words_for as _words_for
from ._frames import Frame
from ._launcher import run as _run
from ._mapping import map_partitions
from .errors import BadInput, DivvyError, FunctionFailed, JavaNotFound
from .results import (
    Advice,
    Comparison,
    File,
    FileSet,
    Finding,
    Inspection,
    VacuumResult,
    WriteResult,
)

if TYPE_CHECKING:
    import pyarrow

__all__ = [
    "Advice",
    "BadInput",
    "Comparison",
    "DivvyError",
    "File",
    "FileSet",
    "Finding",
    "Frame",
    "FunctionFailed",
    "Inspection",
    "JavaNotFound",
    "VacuumResult",
    "WriteResult",
    "advise",
    "coalesce",
    "inspect",
    "map_partitions",
    "read",
    "rebalance",
    "repartition",
    "spark",
    "vacuum",
    "verify",
]


def inspect(inputs: Input, **options: Option) -> Inspection:
    """Shows the sizes of files, what is wrong, and the command that fixes it."""
    return Inspection.of(_run("inspect", [inputs], options))


def rebalance(inputs: Input, output: Option = None, **options: Option) -> WriteResult:
    """Makes even files in the cheapest way. Give an output, or ``in_place=True``.

    With ``append=True``, it adds to the output the files that it has not loaded yet. A frame
    is always new, unless its ``batch_id`` has been seen before.
    """
    return WriteResult.of(_run("rebalance", [inputs], {"output": output, **options}))


def coalesce(inputs: Input, output: Option, **options: Option) -> WriteResult:
    """Joins neighbouring files into ``n``, or into the one file that is named."""
    return WriteResult.of(_run("coalesce", [inputs], {"output": output, **options}))


def repartition(inputs: Input, output: Option, **options: Option) -> WriteResult:
    """Shuffles all rows into even files, round-robin or ``by`` some columns."""
    return WriteResult.of(_run("repartition", [inputs], {"output": output, **options}))


def read(inputs: Name | Sequence[Name], **options: Option) -> pyarrow.RecordBatchReader:
    """Gives the rows of files or of a table as a stream of Arrow batches, without holding them.

    It takes the options that choose, type and order rows, such as ``where``, ``select``,
    ``schema`` and ``sort_by``. A failure raises, here or at the batch that it has prevented.
    Closing the reader, or dropping it, ends the process behind it.
    """
    _frames.require_pyarrow()
    from ._reader import Reader

    stream: dict[str, Option] = {"output": "-", "to": "arrow", "compression": "none", "quiet": True}
    if _frames.is_frame(inputs) or options.keys() & {*stream, "json", "dry_run"}:
        raise BadInput("read takes paths, and no options for an output")
    return Reader(_words_for("rebalance", [inputs], {**options, **stream}))


def verify(a: Name | Frame, b: Name | Frame, **options: Option) -> Comparison:
    """Says whether two datasets have the same rows. The result is true if they do.

    ``key="id"`` matches rows by key, and ``diff="diff.parquet"`` then writes those that differ.
    """
    with tempfile.TemporaryDirectory() as folder:
        sides = _saved(a, Path(folder, "a.arrows")), _saved(b, Path(folder, "b.arrows"))
        return Comparison.of(_run("verify", sides, options))


def _saved(side: Name | Frame, path: Path) -> Input:
    """A frame goes to a file, since ``verify`` has one standard input and one ``format``."""
    if not _frames.is_frame(side):
        return side
    with path.open("wb") as file:
        _frames.write(_frames.batches_of(side), file)
    return path


def vacuum(table: Name, **options: Option) -> VacuumResult:
    """Expires a table's old versions, and deletes the files that no kept version needs."""
    return VacuumResult.of(_run("vacuum", [table], options))


def advise(log: Name, **options: Option) -> Advice:
    """Says why a Spark job was slow, from its event log."""
    return Advice.of(_run("advise", [log], options))
