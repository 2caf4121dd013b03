"""Files that pyarrow writes in awkward shapes keep their rows in a heap of 256 MB."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

DIVVY = Path(__file__).resolve().parents[2] / "divvy"


class SmallHeapTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.random = np.random.default_rng(7)

    def write(self, columns, **options):
        rows = len(next(iter(columns.values())))
        self.table = pa.table({"n": np.arange(rows), **columns})
        pq.write_table(self.table, self.folder / "in.parquet", store_schema=False, **options)

    def divvy(self, line, status=0, heap="256m"):
        done = subprocess.run(
            [DIVVY, *line.split()],
            cwd=self.folder,
            env={**os.environ, "DIVVY_OPTS": f"-Xmx{heap}"},
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr

    def keeps_rows(self, options):
        self.divvy(f"rebalance in.parquet -o out --overwrite {options}")
        found = pq.read_table(self.folder / "out", partitioning=None).sort_by("n")
        wanted = self.table.select(found.column_names).cast(found.schema)
        self.assertTrue(found.equals(wanted))

    def sizes(self):
        return [file.stat().st_size for file in (self.folder / "out").rglob("*.parquet")]

    def test_pages_that_are_larger_than_the_heap(self):
        images = [self.random.bytes(300_000) for _ in range(1000)]
        images[5] = None
        for options in (
            {"compression": "snappy"},
            {"compression": "lz4", "use_dictionary": False},
            {"compression": "zstd", "use_dictionary": False, "data_page_version": "2.0"},
        ):
            with self.subTest(**options):
                self.write({"image": images}, **options)
                self.keeps_rows("-n 3 --compression none")
        self.keeps_rows("-n 1")

    def test_a_large_dictionary_is_spilled_where_the_user_says(self):
        self.write({"image": [self.random.bytes(50_000) for _ in range(1000)]})
        (self.folder / "taken").touch()
        said = self.divvy("rebalance in.parquet -o out -n 2 --tmp-dir taken/x", status=3)
        self.assertIn("taken", said)

    def test_long_texts_that_repeat_among_short_ones(self):
        words = pa.array(["prompt " * 4000, *(f"w{n}" for n in range(20_000))])
        ids = np.arange(30_000, dtype="i4") % 20_000 * (np.arange(30_000) % 2).astype("i4")
        self.write({"text": pa.DictionaryArray.from_arrays(ids, words)})
        self.keeps_rows("--sort-by text")
        self.divvy("rebalance in.parquet -o out.csv.zst")
        self.divvy("rebalance in.parquet -o keys --to jsonl --partition-by b=bucket(3,n)")

    def test_a_dictionary_that_is_larger_than_a_batch(self):
        texts = pa.array([f"{n} " * 2500 for n in range(100, 500)])
        ids = self.random.integers(0, len(texts), 40_000, "i4")
        self.write({"text": pa.DictionaryArray.from_arrays(ids, texts)})
        self.divvy("rebalance in.parquet -o out.jsonl.zst")
        self.divvy("verify in.parquet out.jsonl.zst")
        self.keeps_rows("--shuffle")
        self.keeps_rows("--partition-by b=bucket(3,n)")

    def test_long_texts_that_share_their_start(self):
        context = self.random.bytes(150_000).hex()
        encoding = {"text": "DELTA_BYTE_ARRAY"}
        texts = [f"{context} {n}?" for n in range(1000)]
        self.write({"text": texts}, use_dictionary=False, column_encoding=encoding)
        self.keeps_rows("-n 3 --shuffle")

    def test_many_columns_of_images(self):
        images = [self.random.bytes(100_000) for _ in range(110)]
        self.write({f"camera{n}": images for n in range(20)}, compression="zstd")
        self.keeps_rows("--shuffle")

    def test_files_are_even_though_large_rows_come_last(self):
        bodies = [b"."] * 300_000 + [self.random.bytes(500_000) for _ in range(200)]
        self.write({"body": bodies}, write_batch_size=2, use_dictionary=False)
        self.keeps_rows("--size 21MB")
        self.assertEqual(len(self.sizes()), 5)
        self.assertGreater(min(self.sizes()), 18 << 20)

    def test_long_lists_after_many_short_ones(self):
        lengths = np.concatenate([[0], np.ones(500_000, "i4"), np.full(300, 120_000, "i4")])
        offsets = np.cumsum(lengths).astype("i4")
        self.write({"v": pa.ListArray.from_arrays(offsets, self.random.random(offsets[-1]))})
        self.keeps_rows("-n 2")
        self.keeps_rows("--shuffle")

    def test_rows_of_many_megabytes_with_many_threads(self):
        bodies = [self.random.bytes(8 << 20) for _ in range(36)]
        self.write({"body": bodies}, write_batch_size=1, write_statistics=["n"])
        self.keeps_rows("--shuffle --threads 64")

    def test_a_large_dictionary_survives_a_shuffle(self):
        for count, options in ((40, "--shuffle"), (40, "--sort-by r"), (260, "--shuffle")):
            texts = pa.array([self.random.bytes(50_000).hex() for _ in range(count)])
            ids = self.random.integers(0, count, 1200, "i4")
            text = pa.DictionaryArray.from_arrays(ids, texts)
            with self.subTest(count=count, options=options):
                self.write({"r": self.random.random(len(ids)), "text": text})
                self.keeps_rows(f"-n 1 {options}")
                self.assertLess(sum(self.sizes()), 1.05 * texts.nbytes)

    def test_large_dictionaries_of_two_columns_on_two_threads(self):
        texts = pa.array([self.random.bytes(100_000) for _ in range(280)])
        text = pa.DictionaryArray.from_arrays(self.random.integers(0, 280, 1000, "i4"), texts)
        self.write({"a": text, "b": text})
        self.keeps_rows("--shuffle -n 2 --threads 2")

    def test_rows_near_the_limit_on_two_threads(self):
        for small, options in ((50, "-n 3"), (0, "--partition-by b=bucket(3,n)")):
            rows = [self.random.bytes(25 << 20), *[b"."] * small] * 6
            with self.subTest(small=small):
                self.write({"body": rows}, write_batch_size=1, use_dictionary=False)
                self.keeps_rows(f"{options} --threads 2")

    def test_rows_past_a_limit_are_refused(self):
        self.write({"text": ["\x01" * (15 << 20)]}, use_dictionary=False)
        said = self.divvy("rebalance in.parquet -o out.jsonl", status=2)
        self.assertIn("a record is longer than 16 MB", said)
        self.write({"text": ["a" * (40 << 20), "b"]}, use_dictionary=False)
        said = self.divvy("rebalance in.parquet -o out -n 2", status=2)
        self.assertIn("a value of column 'text' has 40 MB, more than the limit", said)
        self.assertNotIn("corrupt", said)

    def test_categories_of_many_megabytes_are_all_kept(self):
        names = pa.array([self.random.bytes(50_000).hex() for _ in range(260)])
        ids = pa.array([7, 3, 200, 3], pa.int32())
        column = pa.DictionaryArray.from_arrays(ids, names, ordered=True)
        pq.write_table(pa.table({"c": column}), self.folder / "in.parquet")
        self.divvy("rebalance in.parquet -o out -n 2")
        files = sorted((self.folder / "out").glob("*.parquet"))
        found = [pq.read_table(file)["c"].chunk(0) for file in files]
        self.assertEqual([part.indices.to_pylist() for part in found], [[7, 3], [200, 3]])
        self.assertTrue(all(part.dictionary.equals(names) for part in found))

    def test_files_are_even_though_one_page_has_tiny_and_huge_rows(self):
        bodies = [b"."] * 700 + [self.random.bytes(100_000) for _ in range(280)]
        for name, rows in (("flat", bodies), ("lists", [[body] for body in bodies])):
            with self.subTest(name):
                self.write({"body": rows}, use_dictionary=name == "lists")
                self.keeps_rows("--size 4200KB")
                self.assertEqual(len(self.sizes()), 7)
                self.assertGreater(min(self.sizes()), 3_800_000)

    def test_categories_past_the_limit_are_refused_only_where_their_order_matters(self):
        names = pa.array([f"{n} " * 25_000 for n in range(100, 500)])
        ids = pa.array([7, 3, 200, 3], pa.int16())
        column = pa.DictionaryArray.from_arrays(ids, names)
        pq.write_table(pa.table({"c": column}), self.folder / "loose.parquet", compression="zstd")
        self.divvy("rebalance loose.parquet -o loose -n 2")
        self.assertEqual(pq.read_table(self.folder / "loose")[0].to_pylist(), column.to_pylist())
        column = pa.DictionaryArray.from_arrays(ids, names, ordered=True)
        self.table = pa.table({"n": range(4), "c": column})
        pq.write_table(self.table, self.folder / "in.parquet", compression="zstd")
        self.keeps_rows("-n 2 --drop c")
        self.divvy("inspect in.parquet")
        for line in ("-o again -n 2", "-o sorted.csv --sort-by c"):
            said = self.divvy(f"rebalance in.parquet {line}", status=2)
            self.assertIn("the ordered categories of column 'c' take more than the limit", said)

    def test_the_dictionaries_of_a_large_row_group_share_a_budget(self):
        texts = pa.array([f"{n} " * 2500 for n in range(1000, 3000)])
        text = texts.take(np.arange(6000) // 3)
        self.write(
            {f"t{n}": text for n in range(10)},
            compression="zstd",
            row_group_size=300,
            dictionary_pagesize_limit=1 << 30,
        )
        written = []
        for threads in (1, 2):
            options = f"-n 1 --row-group-size 5000000 --threads {threads} --overwrite"
            self.divvy(f"rebalance in.parquet -o out {options}")
            (file,) = (self.folder / "out").glob("*.parquet")
            written.append(file.read_bytes())
        self.assertEqual(written[0], written[1])
        self.assertTrue(pq.read_table(file, columns=["t9"])[0].equals(self.table["t9"]))

    def test_each_of_many_threads_meets_one_huge_row(self):
        bodies = [b"."] * 1000 + [self.random.bytes(70 << 20)]
        self.write({"body": bodies}, compression="zstd", use_dictionary=False)
        (self.folder / "in").mkdir()
        for n in range(8):
            os.link(self.folder / "in.parquet", self.folder / f"in/{n}.parquet")
        self.divvy("rebalance in -o out --shuffle --seed 1 --threads 8", heap="1g")
        found = pq.read_table(self.folder / "out", columns=["n"])[0].to_pylist()
        self.assertEqual(sorted(found), sorted([*range(1001)] * 8))
        self.assertEqual(sum(self.sizes()) // (70 << 20), 8)

    def test_a_dropped_column_is_not_weighed(self):
        bodies = [b"."] * 700 + [self.random.bytes(100_000) for _ in range(280)]
        blobs = [self.random.bytes(5 << 20) + bytes(35 << 20), *[b"."] * 979]
        self.write({"body": bodies, "blob": blobs}, use_dictionary=False)
        self.keeps_rows("--size 4200KB --drop blob")
        self.assertEqual(len(self.sizes()), 7)
        self.assertGreater(min(self.sizes()), 3_800_000)

    def test_thousands_of_columns_go_into_folders(self):
        self.write({f"c{n}": self.random.random(1200).round(3) for n in range(4000)})
        self.keeps_rows("--partition-by b=bucket(12,n)")
