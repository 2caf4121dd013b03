"""Frames as inputs, and divvy.read."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pydivvy as divvy


class OnlyCapsule:
    def __init__(self, table):
        self.table = table

    def __arrow_c_stream__(self, requested_schema=None):
        return self.table.__arrow_c_stream__(requested_schema)


class FramesTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.out = self.folder / "out"

    def test_frames_are_always_new_and_come_back(self):
        at = pd.date_range("2024-03-01", periods=3, tz="Europe/Paris", unit="ns")
        frame = pd.DataFrame({"k": list("aab"), "n": pd.array([1, None, 3], "Int64"), "at": at})
        divvy.rebalance(frame, self.out, to="parquet", partition_by="k", append=True)
        self.assertTrue(divvy.verify(frame, self.out))
        divvy.rebalance(frame.iloc[[2, 0, 1]], self.out, append=True)
        divvy.rebalance(OnlyCapsule(pa.Table.from_pandas(frame)), self.out, append=True)
        found = divvy.read(self.out, where="k = a", sort_by="at").read_pandas()
        pd.testing.assert_frame_equal(found, frame.iloc[[0, 0, 0, 1, 1, 1]].reset_index(drop=True))

    def test_a_stream_that_fails_adds_nothing(self):
        batch = pa.record_batch({"n": range(100_000)})

        def batches():
            yield batch
            raise ConnectionResetError("the source has gone")

        failing = pa.RecordBatchReader.from_batches(batch.schema, batches())
        with self.assertRaisesRegex(ConnectionResetError, "has gone"):
            divvy.rebalance(failing, self.out, append=True)
        self.assertEqual(list(self.folder.rglob("*.arrow")), [])
        with self.assertRaisesRegex(divvy.BadInput, "--no-such"):
            divvy.rebalance(pa.table(batch), self.out, no_such=1)

    def test_a_failure_never_ends_a_stream_in_silence(self):
        with self.assertRaisesRegex(divvy.BadInput, "missing"):
            divvy.read(self.folder / "missing")
        for n in range(2):
            rows = pa.table({"n": range(2_000_000)})
            pq.write_table(rows, self.folder / f"{n}.parquet", write_page_checksum=True)
        with open(self.folder / "1.parquet", "r+b") as damaged:
            damaged.seek(-100_000, os.SEEK_END)
            damaged.write(b"damage")
        reader = divvy.read(self.folder, threads=1)
        self.assertEqual(reader.read_next_batch()["n"][1].as_py(), 1)
        for _ in range(2):
            with self.assertRaisesRegex(divvy.BadInput, "1.parquet is corrupt"):
                reader.read_all()

    def test_a_reader_that_is_left_ends_its_process(self):
        pq.write_table(pa.table({"n": range(1_000_000)}), self.folder / "in.parquet")
        with divvy.read(self.folder / "in.parquet") as reader:
            closed = reader._output._process
        with self.assertRaisesRegex(divvy.DivvyError, "closed"):
            reader.read_all()
        reader = divvy.read(self.folder / "in.parquet")
        dropped = reader._output._process
        self.assertIsNone(dropped.poll())
        del reader
        self.assertNotIn(None, [closed.poll(), dropped.poll()])

    def test_pyarrow_is_optional(self):
        program = "import sys; sys.modules['pyarrow'] = None; import pydivvy; pydivvy.read('a')"
        done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
        self.assertIn("pip install pyarrow", done.stderr.splitlines()[-1])
