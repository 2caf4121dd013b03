"""pyarrow writes Arrow for Divvy, and reads what Divvy has made of it."""

import datetime
import decimal
import json
import os
import subprocess
import tempfile
import unittest
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.feather as feather
import pyarrow.parquet as pq

DIVVY = os.environ.get("DIVVY", Path(__file__).resolve().parents[2] / "divvy")
TEXTS = ["", None, "é", "twelve bytes", "more than twelve bytes" * 3]
LISTS = [[1, None], None, [], [2], [3, 4, 5]]
DECIMALS = [decimal.Decimal(text) if text else None for text in ("1.25", "", "-0.01", "0", "-99.5")]
POINT = pa.struct([pa.field("x", pa.int16(), False), ("tag", pa.dictionary(pa.int8(), pa.utf8()))])


def every_type():
    """Five rows. All of these come back from Parquet in pyarrow too."""
    columns = {"id": pa.array(range(5)), "nothing": pa.nulls(5)}

    def add(values, *types):
        columns.update({str(each): pa.array(values, each) for each in types})

    for bits in 8, 16, 32, 64:
        add([-(2 ** (bits - 1)), None, 0, -1, 2 ** (bits - 1) - 1], pa.type_for_alias(f"int{bits}"))
        add([2**bits - 1, None, 0, 1, 2 ** (bits - 1)], pa.type_for_alias(f"uint{bits}"))
    add([1.5, None, -0.0, float("inf"), 2], pa.float16(), pa.float32(), pa.float64())
    add([True, None, False, False, True], pa.bool_())
    add(TEXTS, pa.string(), pa.large_string(), pa.string_view())
    add(TEXTS, pa.binary(), pa.large_binary(), pa.binary_view())
    add([b"abc", None, b"\0\0\0", b"xyz", b"abc"], pa.binary(3))
    add(DECIMALS, pa.decimal32(5, 2), pa.decimal64(12, 2), pa.decimal128(5, 2))
    add(DECIMALS, pa.decimal128(30, 4), pa.decimal256(12, 2), pa.decimal256(70, 9))
    numbers = [0, None, 1, 86_399, 1000]
    add(numbers, pa.date32(), pa.time32("s"), pa.time32("ms"), pa.time64("us"), pa.time64("ns"))
    add([0, None, -86_400_000, 86_400_000, 0], pa.date64())
    for unit in "s", "ms", "us", "ns":
        add(numbers, pa.timestamp(unit), pa.timestamp(unit, "Europe/Paris"), pa.duration(unit))
    add(LISTS, pa.list_(pa.int32()), pa.large_list(pa.int8()))
    add([[0.5, 1]] * 5, pa.list_(pa.float32(), 2))
    add([[each, each] if each else each for each in LISTS], pa.list_(pa.list_(pa.int64())))
    add(
        [[("a", [1])], None, [], [("b", None), ("c", [])], []],
        pa.map_(pa.utf8(), pa.list_(pa.int8())),
    )
    points = [{"x": 1, "tag": "a"}, None, {"x": 2, "tag": None}, None, {"x": 3, "tag": "b"}]
    add(points, POINT)
    add([points, None, [], points[1:2], points[:1]], pa.list_(POINT))
    add(TEXTS, pa.dictionary(pa.int32(), pa.string()))
    add(['{"a": 1}', None, "[]", "1", "null"], pa.json_())
    add([uuid.UUID(int=n).bytes if n else None for n in range(5)], pa.uuid())
    sizes = pa.array([2, None, 0, 1, 2], pa.int8()), ["S", "M", "L", "never used"]
    columns["size"] = pa.DictionaryArray.from_arrays(*sizes, ordered=True)
    columns["tensor"] = pa.FixedShapeTensorArray.from_numpy_ndarray(np.ones((5, 2, 3), np.float32))
    table = pa.table(columns, metadata={"owner": "é"})
    return table.append_column(
        pa.field("mass", pa.int8(), False, {"unit": "kg"}), pa.array([1] * 5, "i1")
    )


def arrow_only():
    """pyarrow cannot take these through Parquet."""
    pairs = [[[1, 2], None], None, [None, [None, 3]], None, [[4, 5], [6, 7]]]
    overlapping = [3, 0, 0, 1, 2], [2, 5, 0, 1, 1], TEXTS
    return pa.table(
        {
            "pairs": pa.array(pairs, pa.list_(pa.list_(pa.int8(), 2), 2)),
            "lists": pa.array(
                [[[1], []], None, [None, [2, 3]]] * 2, pa.list_(pa.list_(pa.int8()), 2)
            )[1:],
            "views": pa.ListViewArray.from_arrays(*overlapping),
            "large": pa.array(LISTS, pa.large_list_view(pa.int8())),
            "codes": pa.array([7, None, 7, 8, 9]).dictionary_encode(),
        }
    )


def rows_of(table):
    """Python's times have no nanoseconds, so such columns are compared as numbers."""
    exact = (pa.time64("ns"), pa.duration("ns"))
    return [(c.cast(pa.int64()) if c.type in exact else c).to_pylist() for c in table.columns]


class ArrowTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def divvy(self, line, status=0, heap=None, given=None):
        done = subprocess.run(
            [DIVVY, *line.split()],
            cwd=self.folder,
            env=os.environ | ({"DIVVY_OPTS": f"-Xmx{heap}"} if heap else {}),
            input=given,
            capture_output=True,
        )
        self.assertEqual(done.returncode, status, done.stderr.decode())
        return done.stderr.decode() if status else done.stdout

    def write(self, name, *parts, **options):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        new = pa.ipc.new_stream if name.endswith("s") or "/data-" in name else pa.ipc.new_file
        with new(path, parts[0].schema, options=pa.ipc.IpcWriteOptions(**options)) as out:
            for part in parts:
                out.write(part)
        return path

    def read(self, name):
        path = self.folder / name
        if name.endswith(".parquet"):
            return pq.read_table(path)
        table = (pa.ipc.open_stream if name.endswith("s") else pa.ipc.open_file)(path).read_all()
        table.validate(full=True)
        return table

    def same(self, found, wanted):
        self.assertEqual(found.schema, wanted.schema)
        self.assertEqual(rows_of(found), rows_of(wanted))

    def test_every_type_goes_to_parquet_and_back(self):
        five = every_type()
        table = pa.concat_tables([five, five.slice(1), five.slice(0, 0), five.slice(3)])
        self.write("in.arrow", table, compression="lz4")
        pq.write_table(table, self.folder / "peer.parquet")
        self.divvy("coalesce in.arrow -o out.parquet")
        self.same(self.read("out.parquet"), self.read("peer.parquet"))
        self.divvy("coalesce in.arrow -o out.arrow")
        self.same(self.read("out.arrow"), table)
        for name in "time32[s]", "timestamp[s]", "timestamp[s, tz=Europe/Paris]":
            in_millis = self.read("peer.parquet")[name]
            table = table.set_column(table.column_names.index(name), name, in_millis)
        for source, back in ("out.parquet", "back.arrow"), ("peer.parquet", "back.arrows"):
            self.divvy(f"coalesce {source} -o {back} --compression zstd")
            found = self.read(back)
            self.same(found, table)
            self.assertEqual(found.schema.metadata, table.schema.metadata)
            self.assertEqual(found.field("mass").metadata, {b"unit": b"kg"})
            self.assertEqual(found["size"].chunk(0).dictionary, five["size"].chunk(0).dictionary)
        self.divvy("verify in.arrow peer.parquet --ordered")

    def test_streams_go_through_pipes(self):
        table = arrow_only()
        given = self.write("in.arrows", table, table.slice(2), compression="zstd").read_bytes()
        out = self.divvy("coalesce - --format arrow -o - --compression lz4", given=given)
        found = pa.ipc.open_stream(out).read_all()
        found.validate(full=True)
        self.same(found, pa.concat_tables([table, table.slice(2)]))
        said = self.divvy("coalesce - --format arrow -o cut.arrow", 2, given=given[:-8])
        self.assertIn("no mark at its end", said)

    def test_dictionaries_grow_and_are_replaced(self):
        def batch(indices, values):
            column = pa.DictionaryArray.from_arrays(pa.array(indices, pa.int8()), values)
            return pa.record_batch({"tag": column})

        many = [[f"{letter}{n}" for n in range(100)] for letter in "xy"]
        batches = [batch([0, None], ["a"]), batch([1, 2, 3], ["a", "b", None, "a"])]
        batches += [batch(range(100), values) for values in many]
        self.write("in/a.arrows", *batches, emit_dictionary_deltas=True)
        self.write("in/b.arrow", *batches[:2], emit_dictionary_deltas=True)
        self.divvy("coalesce in -o out.arrow")
        found = self.read("out.arrow")["tag"]
        first = ["a", None, "b", None, "a"]
        self.assertEqual(found.to_pylist(), first + many[0] + many[1] + first)
        self.assertEqual(found.type, pa.dictionary(pa.int16(), pa.string()))

    def test_a_frame_is_partitioned_sorted_appended_and_compacted(self):
        frame = pd.DataFrame(
            {
                "k": list("abab"),
                "n": pd.array([2**53 + 1, None, 3, 4], "Int64"),
                "size": pd.Categorical(list("LSSM"), list("SML"), ordered=True),
                "month": pd.period_range("2024-01", periods=4, freq="M"),
            },
            index=pd.RangeIndex(10, 14, name="row"),
        )
        feather.write_feather(frame, self.folder / "in.feather")
        self.divvy("rebalance in.feather -o out --partition-by k --sort-by size")
        self.divvy("rebalance in.feather -o out --append")
        self.divvy("rebalance out --in-place --min-age 0")
        self.assertEqual(len(list(self.folder.glob("out/*/*.feather"))), 2)
        files = ds.dataset(self.folder / "out/k=a", format="arrow")
        self.assertEqual(files.to_table()["size"].to_pylist(), list("SSLL"))
        self.divvy("rebalance out -o all.parquet --sort-by row")
        pd.testing.assert_frame_equal(
            pd.read_parquet(self.folder / "all.parquet"), frame.loc[frame.index.repeat(2)]
        )

    def test_one_record_batch_may_be_larger_than_the_heap(self):
        numbers = np.arange(60_000)
        texts = pa.array([f"{n:09}" * 100 for n in numbers])
        table = pa.table(
            {
                "text": texts,
                "again": texts,
                "vector": pa.FixedSizeListArray.from_arrays(numbers.repeat(64), 64),
            }
        )
        for codec, out in (None, "out.parquet"), ("lz4", "out.arrow"):
            self.write("in.arrow", table, compression=codec)
            self.divvy(f"coalesce in.arrow -o {out}", heap="96m")
            self.assertTrue(self.read(out).equals(table))

    def test_views_may_point_anywhere_in_a_compressed_buffer(self):
        texts = pa.array([f"{n:09}" * 10 for n in range(30_000)]).cast(pa.string_view())
        _, views, *data = texts.buffers()
        backwards = pa.py_buffer(np.frombuffer(views, np.complex128)[::-1].tobytes())
        turned = pa.Array.from_buffers(texts.type, len(texts), [None, backwards, *data])
        self.write("in.arrow", pa.table({"text": turned}), compression="zstd")
        self.divvy("coalesce in.arrow -o out.parquet")
        self.assertEqual(self.read("out.parquet")["text"].to_pylist(), texts.to_pylist()[::-1])

    def test_short_views_have_no_empty_buffer_which_polars_cannot_read(self):
        table = pa.table({"text": pa.array(["short", None], pa.string_view())})
        self.write("in.arrow", table, compression="zstd")
        self.divvy("repartition in.arrow -o out.arrow -n 1")
        self.same(self.read("out.arrow"), table)
        self.assertEqual(len(self.read("out.arrow")["text"].chunk(0).buffers()), 2)

    def test_what_a_reader_of_avro_would_lose_is_refused(self):
        for fault, column in {
            "key twice": pa.array([[("k", 1), ("k", 2)]], pa.map_(pa.utf8(), pa.int32())),
            "not UTF-8": pa.array([b"\xe9a"]).view(pa.utf8()),
        }.items():
            self.write("in.arrow", pa.table({"c": column}))
            self.assertIn(fault, self.divvy("coalesce in.arrow -o out.avro", status=2))

    def test_variants_and_old_calendars_keep_their_values(self):
        parts = pa.struct([pa.field(name, pa.binary(), False) for name in ("metadata", "value")])
        variant = pa.field("v", parts, metadata={"ARROW:extension:name": "arrow.parquet.variant"})
        seven = pa.array([{"metadata": b"\x01\0\0", "value": b"\x0c\x07"}], parts)
        self.write("in/v.arrow", pa.table([seven], pa.schema([variant])))
        self.divvy("coalesce in/v.arrow -o v.parquet")
        self.divvy("coalesce v.parquet -o v.arrow")
        self.assertEqual(self.divvy("coalesce v.arrow -o - --to jsonl"), b'{"v":7}\n')
        legacy = {"org.apache.spark.version": "2.4.8"}
        days = pa.table({"day": [datetime.date(1000, 1, 6)]}, metadata=legacy)
        pq.write_table(days, self.folder / "old.parquet")
        self.divvy("coalesce old.parquet -o old.arrow")
        self.assertEqual(self.read("old.arrow")["day"].to_pylist(), [datetime.date(1000, 1, 1)])

    def test_a_saved_dataset_of_hugging_face(self):
        label = {"names": ["no", "yes"], "_type": "ClassLabel"}
        features = json.dumps({"info": {"features": {"label": label}}})
        table = pa.table({"label": [0, 1, 1]}, metadata={"huggingface": features})
        for split in "train", "test":
            self.write(f"in/{split}/data-00000-of-00001.arrow", table)
            self.write(f"in/{split}/cache-0123456789abcdef.arrow", pa.table({"indices": [2, 0]}))
            state = {"_data_files": [{"filename": "data-00000-of-00001.arrow"}]}
            (self.folder / "in" / split / "state.json").write_text(json.dumps(state, indent=2))
            (self.folder / "in" / split / "dataset_info.json").write_text("{}")
        (self.folder / "in/dataset_dict.json").write_text('{"splits": ["train", "test"]}')
        self.divvy("coalesce in/train -o out.parquet")
        found = self.read("out.parquet")
        self.same(found, table)
        self.assertEqual(json.loads(found.schema.metadata[b"huggingface"]), json.loads(features))
        self.assertIn("such as in/train", self.divvy("coalesce in -o all.parquet", 2))
        for line in "in/train --in-place --min-age 0", "out.parquet -o in/train --append":
            self.assertIn("would not learn", self.divvy(f"rebalance {line}", 2))

    def test_fixed_size_lists_become_ordinary_ones_on_request(self):
        def write(name, rows, size):
            item = {"dtype": "float32", "_type": "Value"}
            features = {"emb": {"feature": item, "length": size, "_type": "List"}}
            table = pa.table({"emb": pa.array(rows, pa.list_(pa.float32(), size))})
            frame = table.to_pandas(types_mapper=pd.ArrowDtype)
            entries = pa.Table.from_pandas(frame, preserve_index=False).schema.metadata
            entries["huggingface"] = json.dumps({"info": {"features": features}})
            (self.folder / name).parent.mkdir(exist_ok=True)
            pq.write_table(table.replace_schema_metadata(entries), self.folder / name)

        def check(name, rows):
            found = pq.read_table(self.folder / name)
            self.assertEqual(found["emb"].type, pa.list_(pa.float32()))
            self.assertEqual(found["emb"].to_pylist(), rows)
            self.assertIn(b'"length":-1', found.schema.metadata[b"huggingface"])
            self.assertNotIn(b"fixed_size_list", found.schema.metadata[b"pandas"])

        write("in/a.parquet", [[1, 2]], 2)
        write("in/b.parquet", [[3]], 1)
        write("in/c.parquet", [[]], -1)
        refusal = self.divvy("coalesce in -o out.parquet", 2)
        self.assertRegex(refusal, "exactly 2.*--union-by-name.*--schema")
        for option in "--union-by-name", "--schema=emb:list<float>":
            self.divvy(f"coalesce in -o out.parquet --overwrite {option}")
            check("out.parquet", [[1, 2], [3], []])
        self.divvy("coalesce in/a.parquet -o same.parquet --union-by-name")
        self.assertEqual(self.read("same.parquet")["emb"].type, pa.list_(pa.float32(), 2))
        pq.write_table(pa.table({"id": [1]}), self.folder / "none.parquet")
        self.divvy("coalesce in/a.parquet none.parquet -o some.parquet --union-by-name")
        check("some.parquet", [[1, 2], None])
        write("one/a.parquet", [[1, 2]], 2)
        self.divvy("rebalance one --in-place --min-age 0 --schema=emb:list<float>")
        check("one", [[1, 2]])
        write("days/a.parquet", [[1, 2]], 2)
        write("days/b.parquet", [[3]], 1)
        self.divvy("rebalance days --in-place --min-age 0 --union-by-name")
        check("days", [[1, 2], [3]])

    def test_null_fixed_size_lists_reach_pyarrow_once_they_are_declared(self):
        rows = [{"emb": [[1, 2], None]}, {"emb": None}]
        nested = pa.struct([("emb", pa.list_(pa.list_(pa.int32(), 2), 2))])
        self.write("in.arrow", pa.table({"p": pa.array(rows, nested)}))
        self.divvy("coalesce in.arrow -o out.parquet --schema=p.emb:list<list<int>>")
        self.assertEqual(self.read("out.parquet")["p"].to_pylist(), rows)

    def test_verify_compares_the_rows_of_a_column_in_another_zone(self):
        for name, unit, zone in ("a.arrow", "us", "UTC"), ("b.arrow", "ns", "Europe/Paris"):
            moments = pa.array([1, 2], pa.timestamp("s", "UTC")).cast(pa.timestamp(unit, zone))
            self.write(name, pa.table({"id": [1, 2], "ts": moments}))
        line = [DIVVY, "verify", "a.arrow", "b.arrow", "--key=id", "--json"]
        found = json.loads(subprocess.run(line, cwd=self.folder, capture_output=True).stdout)
        self.assertEqual((found["same"], found["onlyInA"], found["changed"]), (False, 0, 0))
        self.assertRegex(found["difference"], "values are the same.*Europe/Paris")
        self.assertIn("a string with --schema", str(found["findings"]))
        self.divvy("verify a.arrow b.arrow --key=id --schema=ts:string")

    def test_what_cannot_be_kept_is_refused_by_name(self):
        union = pa.UnionArray.from_sparse(pa.array([0], pa.int8()), [pa.array([1])])
        faults = {
            "'a' is a union": union,
            "'a' is an interval": pa.array([(1, 2, 3)], pa.month_day_nano_interval()),
            "'a' has a date that is not a whole day": pa.array([1], pa.date64()),
        }
        for words, column in faults.items():
            self.write("in.arrow", pa.table({"a": column}))
            self.assertIn(words, self.divvy("coalesce in.arrow -o out.parquet", 2))
        old = pa.table({"day": [datetime.date(2024, 3, 1)]})
        feather.write_feather(old, self.folder / "old.feather", version=1)
        self.assertIn("Feather V1", self.divvy("inspect old.feather", 2))
