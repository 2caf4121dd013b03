"""``map_partitions``, as it is installed."""

import contextlib
import io
import linecache
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pydivvy as divvy

INTERRUPTED = """
import os, pathlib, time, pydivvy

def wait(batches):
    pathlib.Path("new").write_text(str(os.getpid()))
    os.rename("new", "worker")
    time.sleep(600)

pydivvy.map_partitions("./-in.parquet", wait, "out")
"""


class MapPartitionsTest(unittest.TestCase):
    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))
        at = pa.array(range(100), pa.timestamp("ns", "Europe/Paris"))
        self.table = pa.table({"n": range(100), "k": list("abcd") * 25, "at": at})
        pq.write_table(self.table, "-in.parquet")

    def test_a_closure_keeps_the_types_and_may_print(self):
        label = "seen"

        def noisy(batches):
            print(label, os.environ["DIVVY_PARTITION"])
            os.write(1, b"native\n")
            yield {"none": []}
            yield from batches

        with contextlib.redirect_stdout(io.StringIO()) as printed:
            result = divvy.map_partitions("-in.parquet", noisy, "out", n=2)
        self.assertEqual([file.rows for file in result.output.files], [50, 50])
        self.assertEqual(pq.read_table("out"), self.table)
        self.assertCountEqual(
            printed.getvalue().splitlines(), ["seen 0", "seen 1", "native", "native"]
        )

    def test_pandas_gets_whole_keys_of_a_frame(self):
        def sums(batches):
            return batches.read_pandas().groupby("k")[["n"]].sum()

        divvy.map_partitions(self.table, sums, "out.csv", n=2, by="k")
        self.assertCountEqual(
            Path("out.csv").read_text().split(), ["n,k", "1200,a", "1225,b", "1250,c", "1275,d"]
        )

    def test_nulls_take_the_type_of_other_batches_and_a_matrix_gives_lists(self):
        def score(batches):
            for error in None, "late", None:
                yield {"error": [error], "vector": np.ones((1, 2), "f4")}

        divvy.map_partitions(self.table, score, "out.parquet", n=1)
        found = pq.read_table("out.parquet")
        self.assertEqual(found["error"].to_pylist(), [None, "late", None])
        self.assertEqual(found["vector"].to_pylist(), [[1, 1]] * 3)
        self.assertEqual(found["vector"].type.list_size, 2)

    def test_a_row_is_not_taken_for_columns_and_types_must_agree(self):
        for fault, rows in {
            "'label' is one value": [{"label": "pos"}],
            "one schema": [{"n": [1]}, {"n": [1.5]}],
        }.items():
            with self.assertRaisesRegex(divvy.FunctionFailed, fault):
                divvy.map_partitions(self.table, lambda batches: rows, "out", n=1)

    def test_a_process_that_ends_early_has_failed(self):
        with self.assertRaisesRegex(divvy.FunctionFailed, "before it had returned"):
            divvy.map_partitions("-in.parquet", lambda batches: os._exit(0), "out")
        self.assertFalse(Path("out").exists())

    def test_a_failure_shows_the_lines_of_a_notebooks_cell(self):
        cell, names = "def broken(batches):\n    yield from batches\n    1 / 0\n", {}
        linecache.cache["<cell 3>"] = len(cell), None, cell.splitlines(True), "<cell 3>"
        exec(compile(cell, "<cell 3>", "exec"), names)
        with self.assertRaises(divvy.FunctionFailed) as raised:
            divvy.map_partitions("-in.parquet", names["broken"], "out")
        self.assertRegex(
            str(raised.exception),
            r'(?s)partition 0:\nTraceback[^\n]*\n  File "<cell 3>", line 3, in broken\n'
            r"    1 / 0\n.*ZeroDivisionError",
        )
        self.assertEqual(os.listdir(), ["-in.parquet"])

    def test_what_cannot_be_sent_is_refused(self):
        lock = threading.Lock()
        with self.assertRaisesRegex(divvy.BadInput, "lock.*inside the function"):
            divvy.map_partitions("-in.parquet", lambda batches: lock, "out")

    def test_an_interrupt_ends_the_workers(self):
        with subprocess.Popen(
            [sys.executable, "-c", INTERRUPTED],
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as caller:
            while caller.poll() is None and not os.path.exists("worker"):
                time.sleep(0.05)
            caller.send_signal(signal.SIGINT)
            self.assertIn("KeyboardInterrupt", caller.communicate()[1])
        with self.assertRaises(ProcessLookupError):
            os.kill(int(Path("worker").read_text()), 0)
        self.assertCountEqual(os.listdir(), ["-in.parquet", "worker"])
