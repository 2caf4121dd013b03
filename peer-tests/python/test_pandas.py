"""pandas and pyarrow read the same from a dataset that they wrote, before and after each verb."""

import datetime
import decimal
import json
import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

DIVVY = Path(__file__).resolve().parents[2] / "divvy"
IN_PLACE = "rebalance in --in-place --min-age 0"
VERBS = ["coalesce -n 1", "repartition -n 2", "repartition -n 2 --by k", "rebalance -n 5"]
SIZES = ["S", "M", "L", "never used"]


def frame(first, rows):
    ids = range(first, first + rows)
    return pd.DataFrame(
        {
            "id": ids,
            "k": [f"k{i % 2}" for i in ids],
            "big": pd.array([2**53 + i if i % 3 else None for i in ids], "Int64"),
            "flag": pd.array([None if i % 4 else True for i in ids], "boolean"),
            "at": pd.to_datetime(ids, unit="h", utc=True).tz_convert("America/New_York"),
            "took": pd.to_timedelta(ids, unit="s"),
            "month": pd.PeriodIndex.from_ordinals([600 + i % 3 for i in ids], freq="M"),
            "span": pd.interval_range(first, first + rows),
            "size": pd.Categorical([SIZES[2 - i % 3] for i in ids], SIZES, ordered=True),
            "colour": pd.Categorical(["red"] * rows, ["blue", "red"]),
            "unknown": pd.Categorical([None] * rows, ["a", "b"], ordered=True),
        }
    )


def only_used(whole):
    """The frame as files for each key keep it."""
    return whole.assign(colour=whole["colour"].cat.remove_unused_categories())


def arrow_table(first, rows):
    ids = list(range(first, first + rows))
    waits = pa.list_(pa.struct([("wait", pa.duration("ms")), ("at", pa.timestamp("us", "+05:30"))]))
    columns = {
        "id": ids,
        "k": pa.array([f"k{i % 2}" for i in ids], pa.large_string()),
        "waits": pa.array([[{"wait": i, "at": i}] for i in ids], waits),
        "vector": pa.array([[i, 0.5] for i in ids], pa.list_(pa.float32(), 2)),
        "tags": pa.array([[("a", i)] for i in ids], pa.map_(pa.string(), pa.duration("ns"))),
        "price": pa.array([decimal.Decimal(i) for i in ids], pa.decimal256(50, 2)),
        "tensor": pa.ExtensionArray.from_storage(
            pa.fixed_shape_tensor(pa.int8(), [1, 2]),
            pa.array([[1, 2]] * rows, pa.list_(pa.int8(), 2)),
        ),
    }
    return pa.table(columns).replace_schema_metadata({"owner": "Zoë"})


def places(xs, code):
    column = {
        "encoding": "WKB",
        "geometry_types": ["Point"],
        "crs": {"name": f"spelled for {xs}", "id": {"authority": "EPSG", "code": code}},
        "bbox": [min(xs), 0, max(xs), 0],
    }
    geo = {"version": "1.1.0", "primary_column": "shape", "columns": {"shape": column}}
    table = pa.table(
        {"k": ["a"] * len(xs), "shape": [struct.pack("<BIdd", 1, 1, x, 0) for x in xs]}
    )
    return table.replace_schema_metadata({"geo": json.dumps(geo)})


class PandasTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        os.mkdir("in")

    def divvy(self, line, status=0):
        done = subprocess.run([DIVVY, *line.split()], capture_output=True, text=True)
        self.assertEqual(done.returncode, status, f"{line}: {done.stdout}{done.stderr}")
        return done.stdout + done.stderr

    def write(self, *parts, **options):
        for number, part in enumerate(parts):
            table = pa.Table.from_pandas(part) if isinstance(part, pd.DataFrame) else part
            pq.write_table(table, f"in/{number}.parquet", **options)

    def each_output(self, keys=("k",)):
        for number, verb in enumerate(VERBS):
            self.divvy(f"{verb} in -o out{number}")
            yield f"out{number}"
        for key in keys:
            self.divvy(f"rebalance in -o by-{key} --partition-by {key}")
            self.divvy(f"verify in by-{key}")
            self.divvy(f"coalesce by-{key} -o {key}.parquet")
            yield f"{key}.parquet"
        self.divvy(IN_PLACE)
        self.divvy("verify in out0")
        yield "in"

    def test_every_dtype(self):
        self.write(frame(0, 4), frame(4, 7), frame(11, 1))
        before = pd.read_parquet("in")
        for output in self.each_output(keys=("k", "at", "took", "month", "size", "big")):
            after = pd.read_parquet(output).sort_values("id", ignore_index=True)
            was_keyed = output.endswith(".parquet")
            pd.testing.assert_frame_equal(
                after, only_used(before) if was_keyed else before, obj=output
            )

    def test_every_arrow_type(self):
        self.write(arrow_table(0, 3), arrow_table(3, 5))
        before = pq.read_table("in")
        for output in self.each_output():
            after = pq.read_table(output).sort_by("id")
            self.assertEqual(after.schema, before.schema)
            self.assertTrue(after.equals(before), output)
            self.assertEqual(after.schema.metadata[b"owner"].decode(), "Zoë")

    def test_key_folders_have_the_types_of_the_other_columns(self):
        self.write(frame(0, 4), frame(4, 7))
        self.divvy("rebalance in -o out --partition-by k")
        after = pd.read_parquet("out").drop(columns="k").sort_values("id", ignore_index=True)
        pd.testing.assert_frame_equal(after, only_used(pd.read_parquet("in")).drop(columns="k"))

    def assert_no_values_of_others(self, folder):
        files = [file for file in Path(folder).rglob("*") if file.is_file()]
        self.assertEqual(sum("acme" in str(file) for file in files), 1)
        for file in files:
            for client in ("acme", "zenith", "gone"):
                self.assertEqual(f"@{client}".encode() in file.read_bytes(), client in str(file))

    def test_a_keys_file_holds_no_values_of_other_keys(self):
        contacts = ["x@gone", "bob@acme", "ann@acme", "zed@zenith"]
        for rows in (1, 50_000):
            values = pd.Categorical(["ann@acme", "bob@acme", "zed@zenith"] * rows, contacts)
            self.write(pd.DataFrame({"k": ["acme", "acme", "zenith"] * rows, "contact": values}))
            ways = ["--name {k}.parquet", "--partition-by k", "--partition-by k --sort-by contact"]
            for number, way in enumerate(ways):
                out = f"out{rows}-{number}"
                self.divvy(f"rebalance in -o {out} {way} --compression none")
                self.divvy(f"verify in {out}")
                self.assert_no_values_of_others(out)
            after = pd.read_parquet(f"out{rows}-0/acme.parquet")["contact"]
            self.assertEqual(list(after.cat.categories), ["bob@acme", "ann@acme"])

    def test_dictionary_pages_are_not_copied_into_a_keys_folder(self):
        contacts = pa.array(["ann@acme", "zed@zenith", "x@gone"]).dictionary_encode()
        for number, stores_schema in enumerate((True, False)):
            for row, client in enumerate(("acme", "zenith")):
                Path(f"in/k={client}").mkdir(exist_ok=True)
                own = contacts.slice(row, 1)
                table = pa.table({"c": own, "s": pa.StructArray.from_arrays([own], ["c"])})
                path = f"in/k={client}/a.parquet"
                pq.write_table(table, path, compression="none", store_schema=stores_schema)
            self.divvy(f"rebalance in -o out{number}")
            self.divvy(f"verify in out{number}")
            self.assert_no_values_of_others(f"out{number}")

    def test_only_ordered_categories_of_a_key_are_recorded(self):
        keys = {"k": pd.Categorical(["b", "a"], ["a", "b", "gone"]), "id": [1, 2]}
        self.write(pd.DataFrame(keys))
        self.divvy("rebalance in -o out --partition-by k")
        self.assertNotIn("categories", json.loads(Path("out/_divvy.json").read_text())["keys"][0])
        self.divvy("coalesce out -o flat.parquet")
        self.assertEqual(list(pd.read_parquet("flat.parquet")["k"].cat.categories), ["a", "b"])

    def test_ordered_categories_sort_and_are_chosen_in_their_order(self):
        risk = pd.Categorical(["mid", "high", "low"], ["low", "mid", "high"], ordered=True)
        self.write(pd.DataFrame({"risk": risk, "id": [2, 3, 1]}))
        self.divvy("rebalance in -o sorted.parquet --sort-by risk")
        self.assertEqual(list(pd.read_parquet("sorted.parquet")["id"]), [1, 2, 3])
        self.divvy("rebalance in -o out --partition-by risk")
        self.divvy("coalesce out -o risky.parquet --where risk>=mid")
        self.assertEqual(sorted(pd.read_parquet("risky.parquet")["id"]), [2, 3])

    def test_a_null_alone_on_its_line_is_a_row(self):
        self.write(pd.DataFrame({"k": list("aab"), "score": [1.5, None, None]}))
        self.divvy("rebalance in -o out --to csv --partition-by k")
        self.divvy("verify in out")
        after = pd.concat(map(pd.read_csv, sorted(Path("out").glob("*/*.csv"))))
        self.assertEqual(list(after["score"].isna()), [False, True, True])

    def test_a_key_of_pyarrows_folders_joins_the_types(self):
        frame(0, 6).to_parquet("in", partition_cols=["k"])
        frame(0, 6).to_parquet("whole.parquet")
        self.divvy("coalesce in -o out.parquet")
        after = pd.read_parquet("out.parquet").sort_values("id", ignore_index=True)
        pd.testing.assert_frame_equal(after, pd.read_parquet("whole.parquet"), check_like=True)

    def test_chunks_of_a_frame_keep_their_labels(self):
        whole = frame(0, 12)[["id", "k"]]
        self.write(whole[:4], whole[4:8], whole.iloc[[8, 9, 11]], whole[10:11])
        for output in self.each_output():
            after = pd.read_parquet(output)
            self.assertEqual(list(after.index), list(after["id"]))

    def test_in_place_gives_no_column_to_only_some_files(self):
        whole = frame(0, 6)[["id"]]
        self.write(whole[:2], whole[2:4])
        os.mkdir("in/more")
        whole[:2].to_parquet("in/more/0.parquet")
        self.assertIn("pandas index", self.divvy(IN_PLACE))
        self.assertEqual({pq.read_schema(f).names[-1] for f in Path("in").rglob("*.*")}, {"id"})

    def test_an_index_that_becomes_a_key(self):
        self.write(frame(0, 4).groupby("k").agg({"id": ["min", "max"]}))
        self.divvy("rebalance in -o out --partition-by k")
        self.assertEqual(pd.read_parquet("out").to_dict(), pd.read_parquet("in").to_dict())

    def test_attrs_that_agree_are_kept(self):
        parts = [frame(0, 2), frame(2, 2), frame(4, 2)]
        for number, part in enumerate(parts):
            part.attrs = {"unit": "m", "source": number}
            part.to_parquet(f"in/{number}.parquet")
        self.divvy(IN_PLACE)
        self.assertEqual(pd.read_parquet(next(Path("in").iterdir())).attrs, {"unit": "m"})

    def test_a_named_range_labels_large_row_groups_too(self):
        index = pd.RangeIndex(900_000, 0, -3, name="n")
        self.write(pd.DataFrame({"same": list(index)}, index), row_group_size=120_000)
        for count in (1, 2):
            self.divvy(f"rebalance in -o out{count} -n {count}")
            after = pd.read_parquet(f"out{count}")
            self.assertEqual((after.index.name, list(after.index)), ("n", list(after["same"])))

    def test_an_index_grows_only_as_far_as_it_must(self):
        parts = [[f"{letter}{i}" for i in range(100)] for letter in "aab"]
        self.write(*(pd.DataFrame({"c": pd.Categorical(part)}) for part in parts))
        self.divvy("coalesce in/0.parquet in/1.parquet -o same.parquet")
        self.divvy("coalesce in -o all.parquet")
        self.assertEqual(pq.read_schema("same.parquet").field("c").type.index_type, pa.int8())
        self.assertEqual(list(pd.read_parquet("all.parquet")["c"]), sum(parts, []))

    def test_integers_stay_exact_beside_new_nulls(self):
        big = pd.DataFrame({"a": [1], "n": [2**53 + 1]})
        self.write(big, pd.DataFrame({"a": [2], "took": pd.to_timedelta([3], unit="s")}))
        self.divvy("coalesce in -o out.parquet --union-by-name")
        after = pd.read_parquet("out.parquet")
        self.assertEqual((int(after["n"][0]), after["took"][1].seconds), (2**53 + 1, 3))

    def test_what_one_file_cannot_say_stays_apart(self):
        pairs = {
            "seconds": [pa.array([5], pa.duration(unit)) for unit in ("s", "ms")],
            "duration": [pa.array([5], pa.duration("s")), pa.array([5])],
            "Asia/Tokyo": [pa.array([5], pa.timestamp("us", z)) for z in ("Asia/Tokyo", "UTC")],
            "a < b": [pa.array(pd.Categorical(["a"], list(o), True)) for o in ("ab", "ba")],
        }
        for words, (a, b) in pairs.items():
            for file in Path("in").iterdir():
                file.unlink()
            self.write(*(pa.table({"v": values}) for values in (a, b, a, b)))
            self.assertIn(words, self.divvy("coalesce in -o out.parquet", status=2))
            self.divvy("verify in/0.parquet in/1.parquet", status=1)
            types = [pq.read_schema(f"in/{number}.parquet").types[0] for number in (0, 1)]
            self.assertIn("kept-apart", self.divvy(IN_PLACE))
            after = [pq.read_table(file)["v"] for file in sorted(Path("in").iterdir())]
            self.assertEqual([(v.type, len(v)) for v in after], [(kind, 2) for kind in types])

    def test_text_keeps_the_unit(self):
        self.write(frame(89, 2)[["took", "month"]])
        self.divvy("coalesce in -o out.csv")
        self.divvy("verify in out.csv")
        after = pd.read_csv("out.csv")
        self.assertEqual(pd.Timedelta(after["took"][1]), datetime.timedelta(seconds=90))
        self.assertEqual(list(after["month"]), [str(month) for month in frame(89, 2)["month"]])

    def test_geoparquet(self):
        self.write(places([1, 2], 27700), places([5, 6], 27700))
        for output in self.each_output():
            file = output if output.endswith(".parquet") else next(Path(output).glob("*.parquet"))
            for entries in (pq.read_metadata(file).metadata, pq.read_schema(file).metadata):
                column = json.loads(entries[b"geo"])["columns"]["shape"]
                # A key's file must not tell where the other keys' rows lie.
                box = None if output == "k.parquet" else [1, 0, 6, 0]
                self.assertEqual((column["crs"]["id"]["code"], column.get("bbox")), (27700, box))
        pq.write_table(places([1], 4326), "in/other.parquet")
        self.assertIn("EPSG:4326", self.divvy("coalesce in -o all.parquet", status=2))

    def test_hugging_face_labels(self):
        def labelled(names, fingerprint):
            features = {"k": {"_type": "Value"}, "label": {"names": names, "_type": "ClassLabel"}}
            entry = json.dumps({"info": {"features": features}, "fingerprint": fingerprint})
            return pa.table({"k": ["a"], "label": [0]}, metadata={"huggingface": entry})

        self.write(labelled(["cat", "dog"], "1"), labelled(["cat", "dog"], "2"))
        self.divvy("rebalance in -o out --partition-by k")
        entry = pq.read_schema("out/k=a/part-00000.parquet").metadata[b"huggingface"]
        label = {"names": ["cat", "dog"], "_type": "ClassLabel"}
        self.assertEqual(json.loads(entry)["info"]["features"], {"label": label})
        pq.write_table(labelled(["dog", "cat"], "3"), "in/2.parquet")
        self.assertIn("'label'", self.divvy("coalesce in -o all.parquet", status=2))

    def test_a_summary_file_goes_with_the_files_that_it_names(self):
        table, footers = pa.table({"k": ["a"], "id": [1]}), []
        for _ in range(2):
            pq.write_to_dataset(table, "in", ["k"], metadata_collector=footers)
        pq.write_metadata(table.drop_columns("k").schema, "in/_metadata", footers)
        self.assertIn("would be removed", self.divvy(IN_PLACE + " --dry-run"))
        self.assertIn("was removed", self.divvy(IN_PLACE.replace(" in ", " in/k=a ")))
        self.assertEqual(os.listdir("in"), ["k=a"])

    def test_damage_without_a_checksum_is_found_before_the_file_goes(self):
        for rows in (15_000, 120_000):
            self.write(*[pa.table({"id": range(rows)})] * 3, use_dictionary=False)
            with open("in/1.parquet", "r+b") as file:
                file.seek(4096)
                file.write(b"\xff" * 64)
            self.assertIn("1.parquet is corrupt", self.divvy(IN_PLACE, status=2))
            self.assertEqual(len(os.listdir("in")), 3)
