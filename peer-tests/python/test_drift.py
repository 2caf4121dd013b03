"""pyarrow and pandas find the same values in files whose types were widened to be joined."""

import decimal
import subprocess
import tempfile
import unittest
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

DIVVY = Path(__file__).resolve().parents[2] / "divvy"
D = decimal.Decimal


class DriftTest(unittest.TestCase):
    def join(self, *tables, status=0):
        with tempfile.TemporaryDirectory() as folder:
            names = [f"{folder}/{number}.parquet" for number in range(len(tables))]
            for name, table in zip(names, tables):
                pq.write_table(table, name)
            out = f"{folder}/out.parquet"
            command = [DIVVY, "coalesce", *names, "-o", out, "--union-by-name"]
            done = subprocess.run(command, capture_output=True, text=True)
            self.assertEqual(done.returncode, status, done.stderr)
            return done.stderr if status else pq.read_table(out)

    def test_a_column_of_nulls_joins_any_type(self):
        kinds = [pa.float64(), pa.list_(pa.string()), pa.timestamp("us", "Asia/Tokyo")]
        values = [
            pa.array(["late"]),
            pa.array([2**60 + 1]),
            pa.array([5], pa.timestamp("us", "CET")),
            pa.array([{"a": 1, "b": "x"}]),
        ]

        def table(column):
            inside = pa.StructArray.from_arrays([column, pa.array([7])], ["v", "n"])
            return pa.table({"v": column, "s": inside, "l": pa.array([[1]])})

        for number, value in enumerate(values):
            for kind in kinds:
                with self.subTest(f"{kind} and {value.type}"):
                    tables = [table(pa.nulls(1, kind)), table(value)][:: 1 if number % 2 else -1]
                    joined = self.join(*tables)
                    self.assertEqual(joined.schema, table(value).schema)
                    self.assertEqual(joined.to_pylist(), [t.to_pylist()[0] for t in tables])

    def test_pandas_takes_the_dtype_of_the_file_with_values(self):
        parts = [pd.DataFrame({"n": n}) for n in ([float("nan")], [2**53 + 1])]
        joined = self.join(*map(pa.Table.from_pandas, parts)).to_pandas()
        self.assertEqual((str(joined["n"].dtype), joined["n"][1]), ("Int64", 2**53 + 1))

    def test_one_value_keeps_a_column_from_giving_way(self):
        late = pa.table({"v": pa.array([None] * 9999 + [1.5])})
        self.assertIn("'v'", self.join(late, pa.table({"v": ["a"]}), status=2))
        empty = [pa.table({"v": pa.nulls(1, kind)}) for kind in (pa.date32(), pa.string())]
        self.assertEqual(self.join(*empty)["v"].type, pa.date32())

    def test_each_widening_at_the_top_and_inside_a_list(self):
        cases = [
            (pa.int8(), -128, pa.int64(), 2**62, pa.int64()),
            (pa.uint32(), 2**32 - 1, pa.int16(), -1, pa.int64()),
            (pa.uint64(), 2**64 - 1, pa.int8(), -1, pa.decimal128(20)),
            (pa.float32(), 0.1, pa.float64(), 0.1, pa.float64()),
            (pa.int64(), 2**60, pa.float32(), 0.5, pa.float64()),
            (pa.decimal128(5, 2), D("-1.25"), pa.decimal128(20), D(10**19), pa.decimal128(22, 2)),
            (pa.timestamp("ms", "CET"), -1, pa.timestamp("ns", "CET"), 1000, None),
            (pa.time32("ms"), 5, pa.time64("us"), 7, None),
            (pa.null(), None, pa.large_string(), "a", None),
        ]
        for first, x, second, y, wide in cases:
            with self.subTest(f"{first} and {second}"):
                tables = [
                    pa.table({"v": pa.array([v], t), "l": pa.array([[v, None]], pa.list_(t))})
                    for t, v in [(first, x), (second, y)]
                ]
                joined = self.join(*tables)
                self.assertEqual(joined["v"].type, wide or second)
                self.assertEqual(joined.to_pylist(), [t.to_pylist()[0] for t in tables])

    def test_a_value_that_would_change_is_named(self):
        message = self.join(pa.table({"v": [2**53 + 1]}), pa.table({"v": [0.5]}), status=2)
        self.assertIn("0.parquet", message)
        self.assertIn(str(2**53 + 1), message)

    def test_pandas_reads_the_wider_type(self):
        frames = [
            pd.DataFrame({"n": pd.array([1, None], "Int8"), "s": [None, None]}),
            pd.DataFrame({"s": ["a", "b"], "n": [0.5, 300.0]}),
        ]
        joined = self.join(*map(pa.Table.from_pandas, frames)).to_pandas()
        self.assertEqual(joined["n"].dropna().tolist(), [1, 0.5, 300])
        self.assertEqual(joined["s"].dropna().tolist(), ["a", "b"])
