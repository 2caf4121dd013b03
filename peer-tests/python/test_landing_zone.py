"""Thirty nights of compaction, over files that drift, one that is cut short, and a live writer."""

import itertools
import json
import random
import subprocess
import tempfile
import threading
import time
import unittest
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

DIVVY = Path(__file__).resolve().parents[2] / "divvy"
NIGHTS = 30
CUT_ON, REMOVED_ON = 8, 20


class Writer:
    """Delivers each file whole, by a rename, and remembers every row."""

    def __init__(self, zone):
        self.zone = zone
        self.rows = {}
        self.ids = itertools.count()
        self.random = random.Random(1)

    def hourly_table(self, day):
        ids = [next(self.ids) for _ in range(self.random.randint(1, 20))]
        odd = self.random.random() < 0.3
        columns = {
            "id": pa.array(ids, pa.int32() if day < 12 else pa.int64()),
            "price": [i + 0.25 if odd and day > 4 else i for i in ids],
            "note": [None if self.random.random() < 0.7 else f"n{i}" for i in ids],
            "at": pa.array([i * 1000 for i in ids], pa.timestamp("us")).cast(
                pa.timestamp("ms" if odd else "us")
            ),
        }
        if day > 15 and odd:
            columns["coupon"] = [f"c{i}" for i in ids]
        return pa.table(dict(self.random.sample(list(columns.items()), len(columns))))

    def deliver(self, day):
        table = self.hourly_table(day)
        draft = self.zone.parent / "draft"
        pq.write_table(table, draft)
        folder = self.zone / f"day=2024-03-{day:02}"
        folder.mkdir(parents=True, exist_ok=True)
        draft.rename(folder / f"{table['id'][0]}.parquet")
        self.rows.update({row["id"]: without_nulls(row) for row in table.to_pylist()})


def without_nulls(row):
    return {name: value for name, value in row.items() if value is not None}


class LandingZoneTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.zone = Path(folder.name) / "zone"
        self.writer = Writer(self.zone)

    def compact_while_writing(self, day, options):
        """Late files go on arriving in the folders that are being compacted."""
        done = threading.Event()

        def write():
            while not done.is_set():
                self.writer.deliver(max(1, day - self.writer.random.randint(0, 1)))
                time.sleep(0.03)

        late = threading.Thread(target=write)
        late.start()
        command = [DIVVY, "rebalance", self.zone, "--in-place", "--min-age", "0", "--json"]
        run = subprocess.run(command + options, capture_output=True, text=True)
        done.set()
        late.join()
        return run

    def test_every_row_is_there_once_after_each_night(self):
        cut = self.zone / f"day=2024-03-{CUT_ON:02}" / "cut.parquet"
        for day in range(1, NIGHTS + 1):
            for _ in range(24):
                self.writer.deliver(day)
            if day == CUT_ON:
                cut.write_bytes(next(cut.parent.iterdir()).read_bytes()[:-20])
            elif day == REMOVED_ON:
                cut.unlink()

            run = self.compact_while_writing(day, ["--union-by-name"] if day % 2 == 0 else [])

            failures = json.loads(run.stdout).get("failures", [])
            expected = [("corrupt-file", str(cut))] if cut.exists() else []
            self.assertEqual([(f["kind"], f["path"]) for f in failures], expected, run.stderr)
            self.assertEqual(run.returncode, 2 if expected else 0, run.stderr)
            files = [file for file in self.zone.rglob("*.parquet") if file != cut]
            rows = [row for file in files for row in pq.ParquetFile(file).read().to_pylist()]
            self.assertEqual(len(rows), len(self.writer.rows), f"night {day}")
            self.assertTrue({row["id"]: without_nulls(row) for row in rows} == self.writer.rows)

        for folder in sorted(self.zone.iterdir())[:-2]:
            self.assertEqual(len(list(folder.iterdir())), 1, folder)
