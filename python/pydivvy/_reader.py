"""The standard output of a command, as Arrow batches. Importing this needs pyarrow."""

from __future__ import annotations

import io
import subprocess
import tempfile
import weakref
from typing import IO, cast

import pyarrow as pa

from ._command import failure
from ._launcher import spawn, stop, text_of_errors
from .errors import DivvyError


def _end(process: subprocess.Popen[bytes], errors: IO[bytes]) -> None:
    stop(process)
    errors.close()


class _Output:
    """A file for pyarrow. It gives its last bytes only once the command has succeeded."""

    closed = False

    def __init__(self, words: list[str]) -> None:
        self._errors = tempfile.TemporaryFile()
        self._process = spawn(words, subprocess.DEVNULL, subprocess.PIPE, self._errors)
        self._bytes = cast(io.BufferedReader, self._process.stdout)
        self._end = weakref.finalize(self, _end, self._process, self._errors)
        self._failure: BaseException | None = None
        self._has_ended = False

    def read(self, count: int) -> bytes:
        if self._failure:
            raise self._failure
        if self._has_ended:
            return b""
        try:
            data = self._bytes.read(count)
            if not self._bytes.peek(1):
                code = self._process.wait()
                if code:
                    raise failure(code, text_of_errors(code, self._errors), {})
                self._has_ended = True
                self._end()
            return data
        except BaseException as problem:
            # Some bytes may be gone, so no later read may look like the end of the rows.
            self._failure = problem if isinstance(problem, DivvyError) else self._closed()
            self._end()
            raise

    def close(self) -> None:
        self._failure = self._failure or (None if self._has_ended else self._closed())
        self._end()

    @staticmethod
    def _closed() -> DivvyError:
        return DivvyError("the reader was closed before its last row; call divvy.read again")


class Reader(pa.ipc.RecordBatchStreamReader):  # type: ignore[misc]
    """Closing it, or dropping it, ends the command."""

    def __init__(self, words: list[str]) -> None:
        self._output = _Output(words)
        try:
            super().__init__(self._output)
        except BaseException:
            self._output.close()
            raise

    def close(self) -> None:
        self._output.close()
