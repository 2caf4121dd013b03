"""What a call returns. A notebook draws each result as Divvy's report."""

from __future__ import annotations

import html
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from ._command import Answer


@dataclass(frozen=True)
class File:
    """One file that was read or written."""

    path: str
    rows: int
    bytes: int | None


@dataclass(frozen=True)
class FileSet:
    """Some files. ``skew`` is the rows of the largest divided by the mean."""

    format: str
    rows: int
    bytes: int | None
    skew: float
    files: list[File] = field(repr=False)

    @staticmethod
    def of(json: dict[str, Any]) -> FileSet:
        files = [File(each["path"], each["rows"], each["bytes"]) for each in json["partitions"]]
        return FileSet(json["format"], json["rows"], json["bytes"], json["skew"], files)


@dataclass(frozen=True)
class Finding:
    """Something to know, and what fixes it. Only ``advise`` gives a saving, a line and evidence."""

    kind: str
    message: str
    remedy: str | None
    saving_seconds: float | None = None
    line: str | None = None
    evidence: str | None = None

    @staticmethod
    def all_of(json: dict[str, Any]) -> list[Finding]:
        keys = "kind", "message", "remedy", "savingSeconds", "line", "evidence"
        return [Finding(*map(each.get, keys)) for each in json["findings"]]


@dataclass(frozen=True)
class Result:
    """``details`` is all of the command's JSON, and ``page`` its report."""

    findings: list[Finding]
    details: dict[str, Any] = field(repr=False)
    page: str = field(repr=False)

    @property
    def started_at(self) -> datetime:
        """When the command began, in UTC."""
        return datetime.fromisoformat(self.details["startedAt"].replace("Z", "+00:00"))

    @property
    def duration_seconds(self) -> float:
        """How long the command ran, without the start of Java."""
        return float(self.details["durationSeconds"])

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 36rem; border: 0"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(self.page)}"></iframe>'


@dataclass(frozen=True)
class Inspection(Result):
    """What reading some files has shown."""

    input: FileSet

    @staticmethod
    def of(answer: Answer) -> Inspection:
        json = answer.json
        return Inspection(Finding.all_of(json), json, answer.page, FileSet.of(json["input"]))


@dataclass(frozen=True)
class WriteResult(Result):
    """What a write chose, and what it made.

    ``replaced_rows`` counts what ``overwrite`` deleted, and is None if an old file was damaged.
    ``loaded_before`` counts the input files that ``append`` had no need to load.
    ``dropped_rows`` counts what ``distinct`` and ``sample`` left out.
    """

    strategy: str
    reason: str
    input: FileSet
    output: FileSet
    replaced_rows: int | None
    loaded_before: int
    dropped_rows: int

    @staticmethod
    def of(answer: Answer) -> WriteResult:
        json = answer.json
        sets = FileSet.of(json["input"]), FileSet.of(json["output"])
        choice = json["strategy"], json["reason"]
        counts = json["replacedRows"], json.get("loadedBefore", 0), json.get("droppedRows", 0)
        return WriteResult(Finding.all_of(json), json, answer.page, *choice, *sets, *counts)


@dataclass(frozen=True)
class Comparison(Result):
    """Whether two datasets have the same rows, and else the first difference.

    With a `key`, `changed` counts the keys that both have with other values, and
    `changed_by_column` those that differ in each column. Without one, both are None.
    """

    same: bool
    difference: str | None
    only_in_a: int
    only_in_b: int
    changed: int | None
    changed_by_column: dict[str, int] | None

    def __bool__(self) -> bool:
        return self.same

    @staticmethod
    def of(answer: Answer) -> Comparison:
        json = answer.json
        return Comparison(
            Finding.all_of(json),
            json,
            answer.page,
            json["same"],
            json["difference"],
            json["onlyInA"],
            json["onlyInB"],
            json.get("changed"),
            json.get("changedByColumn"),
        )


@dataclass(frozen=True)
class VacuumResult(Result):
    """What a vacuum has deleted or, after a dry run, would delete."""

    deleted: list[str] = field(repr=False)
    deleted_bytes: int
    expired_snapshots: int

    @staticmethod
    def of(answer: Answer) -> VacuumResult:
        json = answer.json
        done = json["deleted"], json["deletedBytes"], json["expiredSnapshots"]
        return VacuumResult(Finding.all_of(json), json, answer.page, *done)


@dataclass(frozen=True)
class Advice(Result):
    """What an event log shows. The finding that would save most comes first.

    ``caveats`` say why the lack of a finding proves little, as when the job has ``failed``.
    """

    seconds: float
    cores: int
    failed: bool
    caveats: list[str]

    @staticmethod
    def of(answer: Answer) -> Advice:
        json = answer.json
        job = json["seconds"], json["cores"], json["failed"], json["caveats"]
        return Advice(Finding.all_of(json), json, answer.page, *job)
