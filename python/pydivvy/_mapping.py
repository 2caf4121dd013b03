"""Runs a Python function on each partition, as the program of ``divvy pipe``."""

from __future__ import annotations

import importlib
import importlib.util
import linecache
import os
import pickle
import re
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from . import _worker
from ._command import Input, Option, call
from ._launcher import start
from .errors import BadInput, DivvyError, FunctionFailed
from .results import WriteResult

if TYPE_CHECKING:
    import pyarrow as pa

_ECHO_SECONDS = 0.1


def map_partitions(
    inputs: Input,
    function: Callable[[pa.RecordBatchReader], object],
    output: Option,
    **options: Option,
) -> WriteResult:
    """Calls a function once for each even partition, and writes the rows that it gives.

    The input is a path, a list of paths or a frame.

    The function takes a stream of Arrow batches. It yields batches, Arrow tables, data frames or
    dicts of columns, or returns one of those. It may be a closure or a lambda. Each call has a
    process of its own, with the partition's number in the variable ``DIVVY_PARTITION``.

    The keywords are the options of ``divvy pipe``, such as ``n=8``, ``by="user"`` or
    ``append=True``. It needs pyarrow and cloudpickle.

    Raises ``FunctionFailed`` with the function's traceback, and writes nothing, if a call fails.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _save(function, folder / _worker.JOB)

        def run(words: list[str]) -> tuple[int, str, str]:
            """The program takes the place after ``--``, where other commands have their inputs."""
            end = words.index("--")
            names = [re.sub("^-(?=.)", "./-", word) for word in words[end + 1 :]]
            worker = [sys.executable, _worker.__file__, name]
            return start([*words[:end], *names, "--", *worker], [inputs])

        try:
            with _echo(folder / _worker.STDOUT, sys.stdout), _echo(
                folder / _worker.STDERR, sys.stderr
            ):
                answer = call(run, "pipe", [inputs], {"output": output, **options, "as": "arrow"})
        except DivvyError as problem:
            if problem.kind != FunctionFailed.kind:
                raise
            trace = folder / _worker.FAILURE
            message = trace.read_text("utf-8").rstrip() if trace.exists() else str(problem)
            raise FunctionFailed(message, problem.details) from None
    return WriteResult.of(answer)


def _cloudpickle() -> Any:
    if importlib.util.find_spec("pyarrow"):
        for package, module in ("cloudpickle", "cloudpickle"), ("pyspark", "pyspark.cloudpickle"):
            if importlib.util.find_spec(package):
                return importlib.import_module(module)
    raise ImportError("map_partitions needs two more packages; pip install pyarrow cloudpickle")


def _save(function: object, path: Path) -> None:
    if not callable(function):
        raise BadInput("the second argument must be the function, and the third the output")
    pickler = _cloudpickle()
    # The cells of a notebook are in no file, and a traceback is to show their lines.
    sources: dict[str, Any] = dict(linecache.cache)
    cells = {name: each for name, each in sources.items() if len(each) == 4 and each[1] is None}
    with path.open("wb") as file:
        pickle.dump(([os.path.abspath(folder) for folder in sys.path], cells), file)
        try:
            pickler.dump(function, file)
        except (TypeError, pickle.PicklingError) as problem:
            raise BadInput(
                f"the function cannot be sent to another process: {problem};"
                " open connections, files and locks inside the function"
            ) from problem


@contextmanager
def _echo(log: Path, stream: TextIO) -> Iterator[None]:
    """Shows what the workers print while they run, also in a notebook."""
    done = threading.Event()
    log.touch()
    with log.open(encoding="utf-8", errors="replace", newline="") as printed:

        def follow() -> None:
            while not done.wait(_ECHO_SECONDS):
                shutil.copyfileobj(printed, stream)
                stream.flush()

        thread = threading.Thread(target=follow, daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
            shutil.copyfileobj(printed, stream)
