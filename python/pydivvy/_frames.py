"""Rows in memory as Arrow streams. pyarrow is imported only when there are some."""

from __future__ import annotations

import importlib
import sys
from typing import Any, Protocol

# A table is sent in batches of about this size, which the command reads on all cores.
_BATCH_BYTES = 4 << 20


class Frame(Protocol):
    """A pandas or Polars frame, an Arrow table or reader, or anything else that gives Arrow."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """The rows, as a capsule of Arrow's C stream interface."""


def require_pyarrow() -> Any:
    try:
        return importlib.import_module("pyarrow")
    except ImportError as missing:
        raise ImportError("frames and divvy.read need pyarrow; pip install pyarrow") from missing


def _is_of_pandas(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def is_frame(value: object) -> bool:
    return hasattr(value, "__arrow_c_stream__") or _is_of_pandas(value)


def batches_of(frame: Any) -> Any:
    """A ``pyarrow.RecordBatchReader``. An index of pandas is kept, unless it only numbers rows."""
    pa = require_pyarrow()
    if _is_of_pandas(frame):
        only_numbers = frame.index.names == [None] and frame.index.dtype.kind in "iu"
        has_no_other = len(frame.columns) == 0 and len(frame) > 0
        frame = pa.Table.from_pandas(frame, preserve_index=has_no_other or not only_numbers)
    if isinstance(frame, pa.Table):
        return frame.to_reader(max(1, frame.num_rows * _BATCH_BYTES // max(1, frame.nbytes)))
    if isinstance(frame, pa.RecordBatchReader):
        return frame  # Its own exceptions then come through as they are.
    return pa.RecordBatchReader.from_stream(frame)


def write(batches: Any, into: object) -> None:
    """Writes a stream to a file. It gets the mark of its end only if all batches could be read."""
    writer = require_pyarrow().ipc.new_stream(into, batches.schema)
    for batch in batches:
        writer.write_batch(batch)
    writer.close()
