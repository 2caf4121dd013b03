"""The program that ``map_partitions`` pipes each partition through.

It is run as a script, with the folder in which the caller has left the function. It takes the
caller's module path before it imports anything but the standard library.
"""

from __future__ import annotations

import contextlib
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


def _batches(result: Any) -> Iterator[Any]:
    import pyarrow as pa
    from pydivvy._frames import batches_of, is_frame

    is_one = is_frame(result) or isinstance(result, Mapping)
    for rows in [] if result is None else [result] if is_one else result:
        if isinstance(rows, pa.RecordBatch):
            yield rows
        elif is_frame(rows) or isinstance(rows, Mapping):
            reader = batches_of(rows if is_frame(rows) else pa.table(rows))
            yield reader.schema.empty_table()  # It may have no batch to show its columns.
            yield from reader
        else:
            raise TypeError(
                f"the function gave a {type(rows).__name__};"
                " yield Arrow batches or tables, data frames, or dicts of columns"
            )


def _write(batches: Iterator[Any], sink: BinaryIO) -> None:
    """An empty batch often has no types, so it gives the schema only if no other has rows."""
    import pyarrow as pa

    first = None
    for first in batches:
        if first.num_rows:
            break
    if first is None:
        return
    with pa.ipc.new_stream(sink, first.schema) as writer:
        writer.write(first)
        for batch in batches:
            if batch.num_rows and not batch.schema.equals(first.schema):
                raise TypeError(
                    f"the function gave a batch of\n{batch.schema.remove_metadata()}\n"
                    f"after one of\n{first.schema.remove_metadata()}\n"
                    "build all of them with one schema"
                )
            if batch.num_rows:
                writer.write(batch)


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
