"""Starts the Divvy that the wheel holds, in a process of its own."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from . import _frames
from ._command import Answer, Input, Option, call
from .errors import JavaNotFound

HOME = Path(__file__).parent / "home"
_COMMAND = (
    [str(HOME / "bin/divvy.cmd")] if os.name == "nt" else ["/bin/sh", str(HOME / "bin/divvy")]
)


def spawn(
    words: list[str], stdin: int, stdout: int | IO[bytes], stderr: IO[bytes]
) -> subprocess.Popen[bytes]:
    return subprocess.Popen([*_COMMAND, *words], stdin=stdin, stdout=stdout, stderr=stderr)


def stop(process: subprocess.Popen[bytes]) -> None:
    """Ends a command if it still runs. It then removes what it has not finished."""
    process.terminate()
    for pipe in process.stdin, process.stdout:
        with suppress(OSError):
            if pipe:
                pipe.close()
    process.wait()


def _text_of(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode("utf-8", "replace")


def text_of_errors(code: int, errors: IO[bytes]) -> str:
    """What a command that has ended wrote to its standard error. It raises if it had no Java."""
    text = _text_of(errors)
    if code and text.startswith("divvy: Java 17 or later is needed"):
        raise JavaNotFound(text.removeprefix("divvy: ").strip())
    if code and re.search("UnsupportedClassVersion|Unrecognized option: --enable", text):
        raise JavaNotFound("Divvy needs Java 17 or later; install it, or set JAVA_HOME")
    return text


class _StoppedReading(Exception):
    """The command has failed, or needs no rows, and says so itself."""


class _Feed:
    """A command's standard input, whose errors cannot be taken for those of a frame."""

    closed = False

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe

    def write(self, data: bytes) -> None:
        try:
            self._pipe.write(data)
            self._pipe.flush()
        except OSError as problem:
            raise _StoppedReading from problem


def start(words: list[str], inputs: Sequence[Input] = ()) -> tuple[int, str, str]:
    """Runs a command to its end. A frame among the inputs goes to its standard input."""
    batches = next(map(_frames.batches_of, filter(_frames.is_frame, inputs)), None)
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        stdin = subprocess.DEVNULL if batches is None else subprocess.PIPE
        process = spawn(words, stdin, out, errors)
        try:
            if process.stdin:
                with suppress(_StoppedReading):
                    _frames.write(batches, _Feed(process.stdin))
                    process.stdin.close()
            code = process.wait()
        finally:
            stop(process)
        return code, _text_of(out), text_of_errors(code, errors)


def run(command: str, inputs: Sequence[Input], options: Mapping[str, Option]) -> Answer:
    return call(lambda words: start(words, inputs), command, inputs, options)


def main() -> None:
    """The ``divvy`` command."""
    os.environ["DIVVY_COMMAND"] = "divvy"
    words = [*_COMMAND, *sys.argv[1:]]
    if os.name == "nt":
        sys.exit(subprocess.call(words))
    os.execv(words[0], words)
