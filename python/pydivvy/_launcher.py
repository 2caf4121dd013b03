"""Starts the Divvy that the wheel holds, in a process of its own."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from ._command import Answer, Input, Option, call
from .errors import JavaNotFound

HOME = Path(__file__).parent / "home"
_NO_JAVA = "Divvy needs Java 17 or later; install it, or set JAVA_HOME"


def _command() -> list[str]:
    java_home = os.environ.get("JAVA_HOME")
    if shutil.which("java", path=os.path.join(java_home, "bin") if java_home else None) is None:
        raise JavaNotFound(_NO_JAVA)
    return (
        [str(HOME / "bin/divvy.cmd")] if os.name == "nt" else ["/bin/sh", str(HOME / "bin/divvy")]
    )


def _start(words: list[str]) -> tuple[int, str, str]:
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [*_command(), *words],
        stdin=subprocess.DEVNULL,
        stdout=pipe,
        stderr=pipe,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            out, err = process.communicate()
        except KeyboardInterrupt:
            process.terminate()  # It then removes what it has not finished.
            process.communicate()
            raise
    if process.returncode and re.search(
        "UnsupportedClassVersion|Unrecognized option: --enable", err
    ):
        raise JavaNotFound(_NO_JAVA)
    return process.returncode, out, err


def run(command: str, inputs: Sequence[Input], options: Mapping[str, Option]) -> Answer:
    return call(_start, command, inputs, options)


def main() -> None:
    """The ``divvy`` command."""
    os.environ["DIVVY_COMMAND"] = "divvy"
    try:
        words = [*_command(), *sys.argv[1:]]
    except JavaNotFound as missing:
        print(f"divvy: {missing}", file=sys.stderr)
        sys.exit(3)
    if os.name == "nt":
        sys.exit(subprocess.call(words))
    os.execv(words[0], words)
