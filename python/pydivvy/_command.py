"""The way from a call to a command's words, and from its answer to a result."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Union

from .errors import BadInput, DivvyError

Name = Union[str, "os.PathLike[str]"]
Input = Union[Name, Sequence[Name]]
Option = Union[Name, bool, int, float, Sequence[str], Mapping[str, object], None]

# Takes a command's words, and gives its exit code, its standard output and its standard error.
Runner = Callable[[list[str]], tuple[int, str, str]]

_CHECK_FAILED, _BAD_INPUT = 1, 2


@dataclass(frozen=True)
class Answer:
    """A command's JSON, and its report as a web page."""

    json: dict[str, Any]
    page: str


def _words_of(name: str, value: Option) -> list[str]:
    flag = "-n" if name == "n" else "--" + name.replace("_", "-")
    if value is None:
        return []
    if isinstance(value, bool):
        return [flag] if value else ["--no-header"] if name == "header" else []
    if isinstance(value, (str, int, float, os.PathLike)):
        return [f"{flag}={os.fspath(value) if isinstance(value, os.PathLike) else value}"]
    if isinstance(value, Mapping):
        sign = " " if name == "schema" else "="
        value = [f"{key}{sign}{each}" for key, each in value.items()]
    return [f"{flag}={','.join(value)}"] if value else []


def call(
    runner: Runner, command: str, inputs: Sequence[Input], options: Mapping[str, Option]
) -> Answer:
    """Runs a command, and raises its failure."""
    names = [
        os.fspath(name)
        for each in inputs
        for name in ([each] if isinstance(each, (str, os.PathLike)) else each)
    ]
    if "-" in [*names, options.get("output")]:
        raise BadInput("'-' is a pipe, which only the divvy command has; name a file")
    with tempfile.TemporaryDirectory() as folder:
        report = Path(str(options.get("report") or Path(folder, "report.html")))
        all_options: dict[str, Option] = {**options, "report": report, "json": True}
        flags = [word for name, value in all_options.items() for word in _words_of(name, value)]
        code, out, err = runner([command, *flags, "--", *names])
        answer = json.loads(out) if out.startswith("{") else {}
        if code == 0 or (
            code == _CHECK_FAILED and command == "verify" and answer and not answer["same"]
        ):
            return Answer(answer, report.read_text(encoding="utf-8"))
    if code == _CHECK_FAILED and answer:
        kinds = ", ".join(finding["kind"] for finding in answer["findings"])
        raise DivvyError(f"fail_on has found: {kinds}", {**answer, "kind": "finding"})
    raise (BadInput if code == _BAD_INPUT else DivvyError)(
        answer.get("error") or err.strip(), answer
    )
