"""The program that ``map_partitions`` pipes each partition through.

It is run as a script, with the folder in which the caller has left the function. It takes the
caller's module path before it imports anything but the standard library.
"""

from __future__ import annotations

import contextlib
import itertools
import linecache
import os
import pickle
import signal
import sys
import traceback
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO

JOB, FAILURE, STDOUT, STDERR = "job", "failure", "stdout", "stderr"

_PIPE_BYTES = 1 << 20

# So much of the first rows may wait for a column of nothing but nulls to show its type.
_HELD_BYTES = 64 << 20

# The exit code of a process that has written all rows. Native code may end one with 0 at any time.
_FINISHED = 93


def _take_pipes(folder: str) -> tuple[BinaryIO, BinaryIO]:
    """Keeps the rows' streams from the function, and from the native code that it calls."""
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for number, name in (1, STDOUT), (2, STDERR):
        os.dup2(os.open(os.path.join(folder, name), os.O_WRONLY | os.O_APPEND), number)
    sys.stdout = open(1, "w", buffering=1, encoding="utf-8", errors="replace", closefd=False)
    sys.stderr = open(2, "w", buffering=1, encoding="utf-8", errors="replace", closefd=False)
    if sys.platform == "linux":
        import fcntl

        for pipe in source, sink:
            with contextlib.suppress(OSError, AttributeError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    return source, sink


def _table_of(columns: Mapping[str, Any]) -> Any:
    """An array of numpy with two dimensions becomes a column of lists, such as embeddings."""
    import pyarrow as pa

    arrays = dict(columns)
    for name, column in columns.items():
        # pyarrow would take a string for a column of its letters.
        if isinstance(column, (str, bytes, Mapping)) or not hasattr(column, "__iter__"):
            raise TypeError(
                f"the function gave a dict whose {name!r} is one value, and not a column;"
                f" give all the rows of a batch together, as in {{{name!r}: [first, second]}}"
            )
        if getattr(column, "ndim", 1) == 2 and hasattr(column, "ravel"):
            values = pa.array(column.ravel())
            arrays[name] = pa.FixedSizeListArray.from_arrays(values, column.shape[1])
    return pa.table(arrays)


def _batches(result: Any) -> Iterator[Any]:
    import pyarrow as pa
    from pydivvy._frames import batches_of, is_frame

    is_one = is_frame(result) or isinstance(result, Mapping)
    for rows in [] if result is None else [result] if is_one else result:
        if isinstance(rows, pa.RecordBatch):
            yield rows
        elif is_frame(rows) or isinstance(rows, Mapping):
            reader = batches_of(rows if is_frame(rows) else _table_of(rows))
            yield reader.schema.empty_table()  # It may have no batch to show its columns.
            yield from reader
        else:
            raise TypeError(
                f"the function gave a {type(rows).__name__};"
                " yield Arrow batches or tables, data frames, or dicts of columns"
            )


def _common(known: Any, other: Any, may_change: bool) -> Any:
    """The schema of both, in which a column of nulls has taken the type that the other has."""
    import pyarrow as pa

    if known.equals(other):
        return known
    if known.names == other.names:
        with contextlib.suppress(pa.ArrowException):
            common = pa.unify_schemas([known, other])
            if may_change or common.equals(known):
                return common
    raise TypeError(
        f"the function gave a batch of\n{other.remove_metadata()}\n"
        f"after one of\n{known.remove_metadata()}\n"
        "build all of them with one schema, as in pyarrow.table(columns, schema=...)"
    )


def _write(batches: Iterator[Any], sink: BinaryIO) -> None:
    """An empty batch often has no types, so it gives the schema only if no other has rows."""
    import pyarrow as pa

    schema, size = None, 0
    held: list[Any] = []
    for batch in batches:
        if batch.num_rows:
            schema = _common(schema, batch.schema, True) if held else batch.schema
            held.append(batch)
            size += batch.nbytes
            if pa.null() not in schema.types or size > _HELD_BYTES:
                break
        elif not held:
            schema = batch.schema
    if schema is None:
        return
    with pa.ipc.new_stream(sink, schema) as writer:
        for batch in itertools.chain(held, batches):
            if batch.num_rows:
                _common(schema, batch.schema, False)
                writer.write(batch if batch.schema.equals(schema) else batch.cast(schema))


def _report(problem: BaseException, folder: str) -> None:
    """Leaves the traceback for the caller, without this program's own frames."""
    trace = traceback.TracebackException.from_exception(problem)
    trace.stack[:] = [frame for frame in trace.stack if frame.filename != __file__]
    partition = os.environ["DIVVY_PARTITION"]
    draft = os.path.join(folder, partition)
    with open(draft, "w", encoding="utf-8", errors="replace") as file:
        file.write(f"the function failed on partition {partition}:\n{''.join(trace.format())}")
    os.replace(draft, os.path.join(folder, FAILURE))


def _work(folder: str) -> int:
    source, sink = _take_pipes(folder)
    try:
        with open(os.path.join(folder, JOB), "rb") as job:
            sys.path[:], cells = pickle.load(job)
            linecache.cache.update(cells)
            function = pickle.load(job)
        import pyarrow as pa

        _write(_batches(function(pa.ipc.open_stream(source))), sink)
        sink.close()
    except BaseException as problem:  # Even sys.exit(0) leaves rows unwritten.
        _report(problem, folder)
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(1)  # It does not wait for threads that the function has started.
    return _FINISHED


def _watch(worker: int) -> int:
    """Succeeds only if the worker has finished, and outlives it so that no zombie is left."""
    os.close(0)
    os.close(1)
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda received, frame: os.kill(worker, received))
    code = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
    if code == 0:
        print("the function ended its process before it had returned", file=sys.stderr)
    return 0 if code == _FINISHED else 128 - code if code < 0 else code or 1


def main(folder: str) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # The caller shows the interrupt, once.
    if sys.platform == "win32":
        _work(folder)
        return 0
    worker = os.fork()
    return _watch(worker) if worker else _work(folder)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
