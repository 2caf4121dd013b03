"""Even out CSV, JSON Lines and Parquet files, tables and Spark's output, without changing a value.

Each function runs the command of its name. A keyword is one of that command's options, with
underscores for its hyphens: ``sort_by=["day", "user"]`` is ``--sort-by day,user``.
"""

from . import spark
from ._command import Input, Name, Option
from ._launcher import run as _run
from .errors import BadInput, DivvyError, JavaNotFound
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

__all__ = [
    "Advice",
    "BadInput",
    "Comparison",
    "DivvyError",
    "File",
    "FileSet",
    "Finding",
    "Inspection",
    "JavaNotFound",
    "VacuumResult",
    "WriteResult",
    "advise",
    "coalesce",
    "inspect",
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

    With ``append=True``, it adds to the output the files that it has not loaded yet.
    """
    return WriteResult.of(_run("rebalance", [inputs], {"output": output, **options}))


def coalesce(inputs: Input, output: Option, **options: Option) -> WriteResult:
    """Joins neighbouring files into ``n``, or into the one file that is named."""
    return WriteResult.of(_run("coalesce", [inputs], {"output": output, **options}))


def repartition(inputs: Input, output: Option, **options: Option) -> WriteResult:
    """Shuffles all rows into even files, round-robin or ``by`` some columns."""
    return WriteResult.of(_run("repartition", [inputs], {"output": output, **options}))


def verify(a: Name, b: Name, **options: Option) -> Comparison:
    """Says whether two datasets have the same rows. The result is true if they do."""
    return Comparison.of(_run("verify", [[a], [b]], options))


def vacuum(table: Name, **options: Option) -> VacuumResult:
    """Expires a table's old versions, and deletes the files that no kept version needs."""
    return VacuumResult.of(_run("vacuum", [table], options))


def advise(log: Name, **options: Option) -> Advice:
    """Says why a Spark job was slow, from its event log."""
    return Advice.of(_run("advise", [log], options))
