"""What a call raises."""

from __future__ import annotations

from typing import Any


class DivvyError(Exception):
    """A run has failed.

    ``kind`` and ``path`` are those of the command's JSON, and ``details`` is all of that.
    """

    kind = "internal"

    def __init__(self, message: str, details: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.details = details or {}
        self.kind = self.details.get("kind", self.kind)
        self.path: str | None = self.details.get("path")


class BadInput(DivvyError):
    """The options or the data are at fault, and the message says how to fix them."""

    kind = "usage"


class JavaNotFound(DivvyError):
    """There is no Java 17 or later."""

    kind = "no-java"


class FunctionFailed(DivvyError):
    """The function of ``map_partitions`` has raised, or its process has died.

    The message has the function's own traceback.
    """

    kind = "program-failed"
