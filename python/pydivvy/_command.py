"""The way from a call to a command's words, and from its answer to a result."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Union

from ._frames import Frame, is_frame
from .errors import BadInput, DivvyError

Name = Union[str, "os.PathLike[str]"]
Input = Union[Name, Sequence[Name], Frame]
Option = Union[Name, bool, int, float, Sequence[str], Mapping[str, object], None]

# Takes a command's words, and gives its exit code, its standard output and its standard error.
Runner = Callable[[list[str]], tuple[int, str, str]]

_CHECK_FAILED, _BAD_INPUT = 1, 2
_NO_PIPES = "'-' is a pipe, which only the divvy command has; name a file"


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
        sign = " " if name.endswith("schema") else "="
        value = [f"{key}{sign}{each}" for key, each in value.items()]
    return [f"{flag}={','.join(value)}"] if value else []


def words_for(command: str, inputs: Sequence[Input], options: Mapping[str, Option]) -> list[str]:
    """A command's words. A frame is named as standard input, to which the runner must write it."""
    names = []
    for each in inputs:
        if is_frame(each):
            names.append("-")
            options = {**options, "format": "arrow"}
        else:
            names += _names_of(each)
    flags = [word for name, value in options.items() for word in _words_of(name, value)]
    return [command, *flags, "--", *names]


def _names_of(given: object) -> list[str]:
    names = []
    for name in given if isinstance(given, Iterable) and not isinstance(given, str) else [given]:
        if not isinstance(name, (str, os.PathLike)):
            raise BadInput(
                f"an input is a path, a list of paths or one frame, and not a {type(name).__name__}"
            )
        names.append(os.fspath(name))
    if "-" in names:
        raise BadInput(_NO_PIPES)
    return names


def failure(code: int, err: str, answer: dict[str, Any]) -> DivvyError:
    """What to raise for an exit code, with the command's standard error and its JSON."""
    said = answer.get("error") or err.strip().removeprefix("divvy: ")
    kind = BadInput if code == _BAD_INPUT else DivvyError
    return kind(said or f"divvy has ended with status {code}", answer)


def call(
    runner: Runner, command: str, inputs: Sequence[Input], options: Mapping[str, Option]
) -> Answer:
    """Runs a command, and raises its failure."""
    if options.get("output") == "-":
        raise BadInput(_NO_PIPES)
    with tempfile.TemporaryDirectory() as folder:
        report = Path(str(options.get("report") or Path(folder, "report.html")))
        all_options: dict[str, Option] = {**options, "report": report, "json": True}
        code, out, err = runner(words_for(command, inputs, all_options))
        answer = json.loads(out) if out.startswith("{") else {}
        if code == 0 or (
            code == _CHECK_FAILED and command == "verify" and answer and not answer["same"]
        ):
            return Answer(answer, report.read_text(encoding="utf-8"))
    if code == _CHECK_FAILED and answer:
        kinds = ", ".join(finding["kind"] for finding in answer["findings"])
        raise DivvyError(f"fail_on has found: {kinds}", {**answer, "kind": "finding"})
    raise failure(code, err, answer)
