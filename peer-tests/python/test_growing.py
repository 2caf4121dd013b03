"""Rows that are added to a dataset get its layout, and pyarrow reads old and new files together."""

import datetime
import decimal
import json
import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

DIVVY = Path(__file__).resolve().parents[2] / "divvy"
LOAD = "rebalance in -o out --append"
D = decimal.Decimal
AT = datetime.datetime(2024, 3, 1, 10)


class GrowingTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def divvy(self, line, status=0):
        done = subprocess.run([DIVVY, *shlex.split(line)], capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return " ".join(done.stderr.split())

    def put(self, path, content, **options):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            Path(path).write_text("".join(json.dumps(row) + "\n" for row in content))
        else:
            pq.write_table(content, path, **options)

    def added(self):
        return [pq.ParquetFile(path) for path in sorted(Path("out").rglob("part-*.parquet"))]

    def rows(self):
        return pq.read_table("out").sort_by("id").to_pylist()

    def widen_as_told(self, options=""):
        said = self.divvy(f"{LOAD} {options}", status=2)
        command = re.search(r"rebalance --in-place out .*?--schema '.*?'", said)
        self.assertIsNotNone(command, said)
        self.divvy(command[0])
        self.divvy(LOAD)

    def test_json_gets_the_very_types_of_the_old_files(self):
        point = pa.struct([("at", pa.timestamp("ms")), pa.field("n", pa.int16(), nullable=False)])
        schema = pa.schema(
            [
                pa.field("id", pa.int32(), nullable=False, metadata={"PARQUET:field_id": "7"}),
                ("text", pa.large_string()),
                ("price", pa.decimal128(5, 2)),
                ("p", point),
                ("tags", pa.list_(pa.int8())),
                ("m", pa.map_(pa.string(), pa.float32())),
                ("absent", pa.list_(pa.date32())),
            ]
        )
        old = {"id": 1, "text": "a", "price": D("1.00"), "p": {"at": AT, "n": 1}, "tags": [1]}
        self.put(
            "out/0.parquet",
            pa.Table.from_pylist([old], schema),
            compression="gzip",
            use_compliant_nested_type=False,
            sorting_columns=[pq.SortingColumn(0, descending=True)],
        )
        new = {"m": {"x": 0.5}, "tags": [2], "p": {"n": 2, "at": "2024-03-01T10:00:00"}}
        self.put("in/1.jsonl", [{"id": 2}, {**new, "price": 19.5, "text": "b", "id": 3}])
        self.divvy(LOAD)

        (file,) = self.added()
        self.assertTrue(file.schema.equals(pq.ParquetFile("out/0.parquet").schema))
        self.assertEqual(file.schema_arrow, schema)
        self.assertEqual(file.metadata.row_group(0).column(0).compression, "GZIP")
        self.assertEqual(file.read()["id"].to_pylist(), [3, 2])
        self.assertEqual(
            self.rows()[2],
            {
                "id": 3,
                "text": "b",
                "price": D("19.50"),
                "p": {"at": AT, "n": 2},
                "tags": [2],
                "m": [("x", 0.5)],
                "absent": None,
            },
        )

    def test_typed_files_may_differ_and_only_the_odd_one_is_left_out(self):
        moment = pa.array([AT], pa.timestamp("us", "UTC"))
        old = pa.table({"id": pa.array([1], pa.int32()), "at": moment, "zip": ["a"]})
        self.put("out/k=1/0.parquet", old, use_deprecated_int96_timestamps=True)
        self.put("in/1.parquet", pa.table({"k": [2], "zip": [10115], "id": [2], "at": moment}))
        self.put("in/2.parquet", pa.table({"k": [2], "id": [2**40]}))
        narrow = pa.array([3], pa.int8())
        self.put("in/3.parquet", pa.table({"id": narrow, "k": [2], "zip": ["01"]}))
        self.put("in/4.parquet", pa.table({"k": [2], "id": [4], "os": ["ios"]}))
        said = self.divvy(LOAD + " --rejects bad.txt", status=2)

        self.assertEqual(set(re.findall(r"in/\d", said)), {"in/2", "in/4"})
        self.assertEqual([row["zip"] for row in self.rows()], ["a", "10115", "01"])
        self.assertTrue(self.added()[0].schema.equals(pq.ParquetFile("out/k=1/0.parquet").schema))

    def test_a_wider_type_names_the_command_that_widens_the_old_files(self):
        self.put("out/0.parquet", pa.table({"id": pa.array([1], pa.int32())}))
        self.put("in/1.jsonl", [{"id": 2**40}])
        self.widen_as_told("--union-by-name")
        self.assertEqual(self.rows(), [{"id": 1}, {"id": 2**40}])

    def test_a_column_of_nulls_gets_a_type_later(self):
        self.put("out/0.parquet", pa.table({"id": [1], "a": [None], "b": pa.nulls(1, pa.string())}))
        self.put("in/1.jsonl", [{"id": 2, "a": None}])
        self.divvy(LOAD)
        self.put("in/2.jsonl", [{"id": 3, "a": "late"}])
        self.widen_as_told()
        self.put("in/3.jsonl", [{"id": 4, "b": 2.5}])
        self.widen_as_told()
        self.assertEqual(
            [(row["a"], row["b"]) for row in self.rows()],
            [(None, None), (None, None), ("late", None), (None, 2.5)],
        )

    def test_a_new_field_leaves_its_neighbours_their_types(self):
        schema = pa.schema(
            [pa.field("id", pa.int32(), nullable=False), ("p", pa.struct([("n", pa.int8())]))]
        )
        self.put("out/0.parquet", pa.Table.from_pylist([{"id": 1, "p": {"n": 1}}], schema))
        self.put("in/1.jsonl", [{"id": 2, "p": {"os": "ios", "n": 2}}])
        self.assertIn("'p.os'", self.divvy(LOAD, status=2))
        self.divvy(LOAD + " --union-by-name")
        grown = pa.struct([("n", pa.int8()), ("os", pa.string())])
        self.assertEqual(self.added()[0].schema_arrow, schema.set(1, pa.field("p", grown)))

        self.put("in/2.jsonl", [{"p": {"os": "web"}}, {"id": 3}])
        self.assertIn("2.jsonl", self.divvy(LOAD, status=2))
        self.divvy(LOAD + " --union-by-name")
        self.assertEqual([row["id"] for row in self.rows()], [1, 2, 3, None])

    def test_pandas_keeps_its_dtypes_and_keys_stay_in_files_that_have_them(self):
        at = pd.to_datetime(["2024-03-01 10:00"]).tz_localize("Asia/Tokyo")
        frame = pd.DataFrame({"id": [1], "k": ["a"], "size": pd.Categorical(["s"]), "at": at})
        self.put("out/k=a/0.parquet", pa.Table.from_pandas(frame))
        self.put("in/1.jsonl", [{"id": 2, "k": "b", "size": "xl", "at": "2024-03-01T01:00:00Z"}])
        self.divvy(LOAD)

        new = self.added()[0].read().to_pandas()
        self.assertEqual(list(map(str, new.dtypes)), list(map(str, frame.dtypes)))
        self.assertEqual(new.iloc[0].tolist(), [2, "b", "xl", at[0]])

    def test_categories_take_only_what_their_readers_can_join(self):
        def load(prefix, count):
            self.put("in/1.jsonl", [{"c": f"{prefix}{i}"} for i in range(count)])

        old = pd.DataFrame({"c": pd.Categorical([f"a{i}" for i in range(100)])})
        self.put("out/0.parquet", pa.Table.from_pandas(old))
        load("b", 100)
        self.divvy(LOAD)
        self.assertEqual(pd.read_parquet("out").c.nunique(), 200)

        load("c", 200)
        said = self.divvy(LOAD, status=2)
        self.assertEqual(len(self.added()), 1)
        for schema in re.findall(r"--schema '.*?'", said):
            self.divvy(f"rebalance --in-place out --min-age 0 {schema}")
        self.divvy(LOAD)
        self.assertEqual(pq.read_table("out").schema.types, [pa.string()])
        self.assertEqual(pd.read_parquet("out").c.nunique(), 400)

    def test_an_ordered_category_takes_no_new_value(self):
        old = pd.DataFrame({"c": pd.Categorical(["hi"], ["lo", "hi"], ordered=True)})
        self.put("out/0.parquet", pa.Table.from_pandas(old))
        self.put("in/1.jsonl", [{"c": "mid"}])
        self.assertIn("'mid' has no place", self.divvy(LOAD, status=2))
        self.put("in/1.jsonl", [{"c": "lo"}])
        self.divvy(LOAD)
        self.assertEqual(pd.read_parquet("out").c.sort_values().tolist(), ["lo", "hi"])

    def test_a_named_range_index_has_to_become_a_column(self):
        old = pd.DataFrame({"v": ["a", "b"]}, pd.RangeIndex(1, 3, name="id"))
        self.put("out/0.parquet", pa.Table.from_pandas(old))
        self.put("in/1.jsonl", [{"id": 7, "v": "c"}])
        self.assertIn("only as a range", self.divvy(LOAD + " --union-by-name", status=2))
        self.divvy("rebalance out -o copy")
        self.divvy("rebalance in -o copy --append")
        self.assertEqual(pd.read_parquet("copy").v.to_dict(), {1: "a", 2: "b", 7: "c"})

    def test_a_required_column_is_relaxed_in_every_folder(self):
        schema = pa.schema([pa.field("id", pa.int32(), nullable=False)])
        self.put("out/k=a/0.parquet", pa.table({"id": [1]}, schema))
        Path("new.csv").write_text("id,k\n,b\n")
        load = "rebalance new.csv -o out --append"
        said = self.divvy(load, status=2)
        command = re.search(r"rebalance --in-place out \S+ 0 --union-by-name", said)
        self.assertIsNotNone(command, said)
        self.divvy(load + " --union-by-name")
        self.divvy(command[0])
        self.assertTrue(pq.read_table("out").schema.field("id").nullable)
        self.assertEqual(self.rows(), [{"id": 1, "k": "a"}, {"id": None, "k": "b"}])

    def test_files_that_another_program_has_rewritten_overrule_the_record(self):
        self.put("in/1.jsonl", [{"id": 1, "ts": "2024-03-01T10:00:00Z"}])
        self.divvy(LOAD + " --to parquet --partition-by 'day=day(ts)' --compression zstd")
        (old,) = Path("out").rglob("*.parquet")
        old.unlink()
        self.put("out/shop=a/0.parquet", pa.table({"id": pa.array([1], pa.int16())}))
        self.put("in/2.jsonl", [{"id": 2, "shop": "b"}])
        self.divvy(LOAD)

        (file,) = self.added()
        self.assertEqual(file.metadata.row_group(0).column(0).compression, "SNAPPY")
        self.assertEqual(self.rows(), [{"id": 1, "shop": "a"}, {"id": 2, "shop": "b"}])


if __name__ == "__main__":
    unittest.main()
