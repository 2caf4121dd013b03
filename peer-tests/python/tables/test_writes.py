"""Tables that Divvy makes and adds to, beside Spark."""

import datetime
import random
import subprocess
import time

import pyarrow as pa
import pyarrow.parquet as pq
from lakehouse import COLUMNS, DIVVY, LakehouseTest, Table, divvy

ALL = ", ".join(COLUMNS)


class WritesTest(LakehouseTest):
    def setUp(self):
        self.landing = self.folder / f"landing {next(self.numbers)}"
        self.landed = Table(self.spark, "", f"parquet.`{self.landing}`", self.landing)

    def land(self, first, rows=200, more=""):
        values = ", ".join(f"CAST({sql} AS {kind}) {name}" for name, (kind, sql) in COLUMNS.items())
        numbers = f"SELECT int(id) n FROM range({first}, {first + rows}, 1, 1)"
        frame = self.spark.sql(f"SELECT {values}{more} FROM ({numbers})")
        self.spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED")
        frame.write.mode("append").parquet(str(self.landing))

    def text(self, name, content):
        self.landing.mkdir(exist_ok=True)
        (self.landing / name).write_text(content)

    def load(self, table, *options, code=0):
        return divvy("rebalance", self.landing, "-o", *table.words, *options, code=code)

    def assert_has_what_landed(self, table):
        probes = ["true", "n = 201", "shop = 'c/d=%+'", "seen < timestamp_micros(1700000700000000)"]
        query = " UNION ALL ".join(
            f"SELECT string(struct({ALL})) FROM $T WHERE {p}" for p in probes
        )
        self.assertEqual(sorted(table.sql(query)), sorted(self.landed.sql(query)))

    def test_duplicates_go_in_place_and_the_other_rows_keep_their_ids(self):
        features = "enableDeletionVectors", "enableRowTracking", "enableChangeDataFeed"
        delta = self.delta().create("", {f"delta.{name}": "true" for name in features})
        vectors = {"format-version": "3", "write.delete.mode": "merge-on-read"}
        for table, row_id in (delta, "_metadata.row_id"), (
            self.iceberg().create("", vectors),
            "_row_id",
        ):
            table.append(2).rows = 150
            table.append(2).sql("DELETE FROM $T WHERE n IN (5, 160)")
            rows, with_ids = table.contents(ALL), table.contents(f"n, {row_id}")
            self.assertIn("49 rows as duplicates", table.compact("--distinct"))
            self.assertEqual(table.contents(ALL), sorted(set(rows)))
            self.assertLess(set(table.contents(f"n, {row_id}")), set(with_ids))

    def test_new_tables_take_spark_s_writes_and_later_loads(self):
        self.land(0)
        tables = [self.delta(), self.iceberg(), self.iceberg_in_catalog()]
        for table in tables:
            self.load(table, "--append", "--to", table.kind, "--partition-by", "shop, d=day(seen)")
        self.land(200)
        for table in tables:
            table.sql("UPDATE $T SET n = n WHERE n = 5")
            self.load(table, "--append")
            self.assert_has_what_landed(table)
        self.assertEqual(tables[0].sql("SELECT count(*) FROM $T WHERE d != date(seen)")[0][0], 0)

    def test_each_type_of_key_and_odd_names_in_a_new_delta_table(self):
        keys = "seen, born, price, size, ratio, flag, local"
        self.land(6, 3, ", n > 6 flag, TIMESTAMP_NTZ '2024-03-01 10:00:00.5' local, n `a (b)`")
        table = self.delta()
        self.load(table, "--to", "delta", "--partition-by", keys)
        self.spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
        self.addCleanup(self.spark.conf.set, "spark.sql.session.timeZone", "UTC")
        self.assertEqual(table.contents(), self.landed.contents())
        self.assertEqual(*(self.spark.table(each.name).dtypes for each in (table, self.landed)))

    def test_a_mapped_delta_table_takes_other_types_in_place(self):
        table = self.delta()
        self.text("1.jsonl", '{"k": "a", "n": 1, "x": 0.1, "l": [2], "no value": null}\n')
        types = "n int, x float, l list<int>"
        self.load(table, "--append", "--to", "delta", "--partition-by", "k", "--schema", types)
        table.compact("--schema", "n long, x double, l list<string>, `no value` date")
        self.text("2.jsonl", '{"k": "b", "n": 3000000000, "no value": "2024-03-01"}\n')
        self.load(table, "--append")
        self.assertEqual(
            table.contents("k, n, x, l, year(`no value`)"),
            ["{a, 1, 0.10000000149011612, [2], null}", "{b, 3000000000, null, null, 2024}"],
        )
        old = table.sql("SELECT typeof(n), n FROM $T VERSION AS OF 0 WHERE x = float(0.1)")
        self.assertEqual(old, [("int", 1)])

    def test_a_mapped_delta_table_grows_widens_and_keeps_its_row_ids_and_change_feed(self):
        features = ["RowTracking", "TypeWidening", "ChangeDataFeed", "InCommitTimestamps"]
        properties = {f"delta.enable{feature}": "true" for feature in features}
        table = self.delta()
        table.sql("CREATE TABLE $T (n INT, p STRUCT<x: INT>) USING delta COMMENT 'kept'")
        pairs = {"delta.columnMapping.mode": "name"} | properties
        table.sql(
            f"ALTER TABLE $T SET TBLPROPERTIES ({', '.join(map('%r=%r'.__mod__, pairs.items()))})"
        )
        table.sql("INSERT INTO $T VALUES (1, struct(1))")
        self.text("1.jsonl", '{"n": 3000000000, "p": {"x": 2, "y z": [true]}, "new": "a"}\n')
        self.assertIn("--union-by-name", self.load(table, "--append", code=2))
        self.load(table, "--append", "--union-by-name")
        table.sql("ALTER TABLE $T ADD COLUMN later INT")
        self.assertEqual(
            table.contents("*, _metadata.row_id"),
            ["{1, {1, null}, null, null, 0}", "{3000000000, {2, [true]}, a, null, 1}"],
        )
        self.assertEqual(table.sql("DESCRIBE DETAIL $T")[0]["description"], "kept")
        self.assertIn("2 rows", self.load(table, "--overwrite"))
        feed = self.spark.read.option("readChangeFeed", "true").option("startingVersion", 5)
        changes = feed.table(table.name).select("_change_type").collect()
        self.assertEqual(sorted(row[0] for row in changes), ["delete", "delete", "insert"])

    def test_partitions_of_a_delta_table_are_replaced_and_computed(self):
        table = self.delta()
        table.sql(
            "CREATE TABLE $T (n INT, ts TIMESTAMP, d DATE) USING delta PARTITIONED BY (d)"
            " TBLPROPERTIES ('delta.enableDeletionVectors' = 'true')"
        )
        table.sql(
            "INSERT INTO $T SELECT id, NULL, date_add('2024-03-01', int(id % 2)) FROM range(6)"
        )
        table.sql("DELETE FROM $T WHERE n = 0")
        self.text("1.csv", "n,ts\n9,2024-03-01T10:00:00Z\n")
        self.assertIn("d=day(ts)", self.load(table, "--overwrite=partitions", code=2))
        said = self.load(table, "--overwrite=partitions", "--partition-by", "d=day(ts)")
        self.assertRegex(said, "replaced +2 rows")
        self.load(table, "--append")
        self.assertEqual(
            table.contents("n, day(d)"), ["{1, 2}", "{3, 2}", "{5, 2}"] + ["{9, 1}"] * 2
        )

    def test_a_restored_delta_table_loads_the_lost_files_again(self):
        table = self.delta()
        for first in 0, 200, 400:
            self.land(first)
            self.load(table, "--append", "--to", "delta")
        table.compact()
        table.sql("RESTORE TABLE $T TO VERSION AS OF 0")
        table.sql("RESTORE TABLE $T TO VERSION AS OF 1")
        self.assertIn("2 files, loaded before", self.load(table, "--append"))
        self.assert_has_what_landed(table)

    def test_what_divvy_cannot_enforce_is_refused_by_name(self):
        self.text("1.csv", "n,k\n1,\n")
        table = self.delta()
        table.sql("CREATE TABLE $T (n INT, k STRING NOT NULL) USING delta PARTITIONED BY (k)")
        self.assertIn("'k'", self.load(table, "--append", code=2))
        table.sql("ALTER TABLE $T SET TBLPROPERTIES ('delta.appendOnly' = 'true')")
        self.assertIn("appendOnly", self.load(table, "--overwrite", code=2))
        table.sql("ALTER TABLE $T ADD CONSTRAINT positive CHECK (n > 0)")
        self.assertIn("'positive'", self.load(table, "--append", code=2))
        self.assertEqual(list(table.folder.rglob("part-*")), [])
        table = self.delta()
        table.sql("CREATE TABLE $T (n INT, k STRUCT<code: VARCHAR(2)>) USING delta")
        self.assertIn("length", self.load(table, "--append", code=2))

    def test_a_type_that_a_table_cannot_hold_is_refused_by_column(self):
        self.landing.mkdir()
        for kind, column in [
            ("delta", pa.array([datetime.time(10)])),
            ("delta", pa.array([1], pa.timestamp("ns"))),
            ("iceberg", pa.array([None])),
            ("iceberg", pa.array([1], pa.decimal256(50, 0))),
            ("iceberg", pa.array([1], pa.duration("s"))),
        ]:
            pq.write_table(pa.table({"n": [1], "odd": column}), self.landing / "1.parquet")
            table = self.delta()
            self.assertIn("'odd'", self.load(table, "--to", kind, code=2))
            self.assertFalse(table.folder.exists())

    def test_a_copy_of_what_pandas_means_is_verified_by_its_values(self):
        self.landing.mkdir()
        grades = pa.DictionaryArray.from_arrays([1, 0], ["low", "high"], ordered=True)
        times = pa.array([0, 1000], pa.timestamp("ns", "Europe/Berlin"))
        waits = pa.array([1, 90], pa.duration("s"))
        rows = pa.table({"grade": grades, "at": times, "wait": waits})
        pq.write_table(rows, self.landing / "1.parquet")
        table = self.delta()
        self.load(table, "--to", "delta", "--schema", "wait string")
        divvy("verify", self.landing, table.folder)
        self.assertEqual(table.contents("grade, unix_micros(at)"), ["{high, 0}", "{low, 1}"])

    def test_killed_and_rival_loaders_add_each_row_once(self):
        moments = random.Random(1)
        self.landing.mkdir()
        for table in self.delta(), self.iceberg():
            words = [DIVVY, "rebalance", self.landing, "-o", table.folder, "--append", "--quiet"]
            words += ["--to", table.kind, "--partition-by", "k"]
            for round in range(5):
                rows = pa.table({"n": range(round * 9, round * 9 + 9), "k": list("abcabcabc")})
                pq.write_table(rows, self.landing / f"{table.kind}{round}.parquet")
                before = set(table.folder.rglob("part-*"))
                with subprocess.Popen(words) as killed, subprocess.Popen(words) as rival:
                    while set(table.folder.rglob("part-*")) == before:
                        self.assertIsNone(rival.poll())
                        time.sleep(0.005)
                    time.sleep(moments.uniform(0, 0.3))
                    killed.kill()
                    if round % 2 == 0:
                        rival.kill()
                self.assertIn(rival.returncode, (0, -9))
                subprocess.run(words, check=True)
            self.assertEqual(table.contents("n, k"), self.landed.contents("n, k"))
