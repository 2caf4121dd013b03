"""`pydivvy.spark`, in a session that was started without it and has an executor of its own."""

import csv
import os
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import pyarrow.parquet as pq
import pydivvy as divvy
import pyspark
from pyspark.sql import SparkSession


class SparkTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        home = str(Path(pyspark.__file__).parent)
        os.environ.update(
            SPARK_LOCAL_IP="127.0.0.1",
            SPARK_HOME=home,
            SPARK_SCALA_VERSION="2.13",
            PYSPARK_PYTHON=sys.executable,
        )
        settings = {
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "OFF",
        }
        builder = SparkSession.builder.master("local-cluster[1,2,1024]").config(map=settings)
        cls.spark = cls.enterClassContext(builder.getOrCreate())
        cls.spark.range(9).count()

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.out = self.folder / "my out"

    def rows(self, start, end):
        return self.spark.range(start, end, 1, 20).selectExpr(
            "id", "md5(string(id)) text", "int(id % 3) day"
        )

    def ids(self):
        return sorted(pq.read_table(self.out)["id"].to_pylist())

    def test_files_have_the_size_on_the_driver_and_on_the_cluster(self):
        for largest in 1 << 30, 0:
            with mock.patch.object(divvy.spark, "_LARGEST_ON_DRIVER", largest):
                self.spark.sparkContext.setJobGroup(f"up to {largest}", "")
                divvy.spark.write(self.rows(0, 200_000), self.out, size="2MB", mode="overwrite")
            sizes = [file.stat().st_size / 2**21 for file in self.out.glob("*.parquet")]
            self.assertTrue(all(0.5 <= size <= 1.1 for size in sizes), sizes)
            self.assertEqual(self.ids(), list(range(200_000)))
            jobs = self.spark.sparkContext.statusTracker().getJobIdsForGroup(f"up to {largest}")
            self.assertEqual(len(jobs) > 1, largest == 0)
        self.assertEqual(list(self.folder.iterdir()), [self.out])

    def test_the_save_modes(self):
        def write(start, end, mode):
            return divvy.spark.write(self.rows(start, end), self.out, partitionBy="day", mode=mode)

        write(0, 30, "append")
        self.assertRaisesRegex(divvy.BadInput, "already exists", write, 0, 1, "error")
        self.assertIsNone(write(0, 1, "ignore"))
        write(30, 60, "append")
        self.assertEqual(self.ids(), list(range(60)))
        self.assertEqual(
            self.spark.read.parquet(str(self.out)).exceptAll(self.rows(0, 60)).count(), 0
        )
        self.assertEqual(len(list(self.out.rglob("*.parquet"))), 6)
        self.spark.conf.set("spark.sql.sources.partitionOverwriteMode", "dynamic")
        write(99, 100, "overwrite")
        self.assertEqual(self.ids(), [n for n in range(60) if n % 3] + [99])
        self.spark.conf.unset("spark.sql.sources.partitionOverwriteMode")
        write(7, 8, "overwrite")
        self.assertEqual(self.ids(), [7])

    def test_spark_reads_the_new_rows_and_not_its_cache(self):
        divvy.spark.write(self.rows(0, 30), self.out, partitionBy="day")
        cached = self.spark.read.parquet(str(self.out)).cache()
        self.addCleanup(cached.unpersist)
        self.assertEqual(cached.count(), 30)
        for rows, place, options, count in [
            (self.rows(30, 36), self.out, {"partitionBy": "day", "mode": "append"}, 36),
            (self.rows(0, 6), self.out, {"partitionBy": "day", "mode": "overwrite"}, 6),
            (self.rows(0, 1).drop("day"), self.out / "day=1", {"mode": "overwrite"}, 5),
        ]:
            divvy.spark.write(rows, place, **options)
            self.assertEqual(cached.count(), count)
            self.assertEqual(self.spark.read.parquet(str(self.out)).count(), count)

    def test_a_table_at_the_path_shows_the_new_rows(self):
        divvy.spark.write(self.rows(0, 30), self.out)
        self.spark.catalog.createTable("written", str(self.out))
        self.addCleanup(self.spark.sql, "DROP TABLE written")
        self.assertEqual(self.spark.table("written").count(), 30)
        divvy.spark.write(self.rows(30, 40), self.out, mode="append")
        self.assertEqual(self.spark.table("written").count(), 40)

    def test_an_append_that_fails_halfway_adds_nothing(self):
        divvy.spark.write(self.rows(0, 1), self.out, partitionBy="day")
        (self.out / "day=2").symlink_to("nowhere")
        with self.assertRaisesRegex(Exception, "day=2"):
            divvy.spark.write(self.rows(3, 9), self.out, partitionBy="day", mode="append")
        (self.out / "day=2").unlink()
        self.assertEqual(self.ids(), [0])

    def test_an_append_replaces_no_file_and_enters_no_table(self):
        def append(**options):
            divvy.spark.write(self.rows(0, 9), self.out, mode="append", **options)

        append(name="day-{n}")
        append(name="day-{n}", batch_id="second")
        append(batch_id="second")
        self.assertRaisesRegex(divvy.BadInput, "partition", append, partitionBy="day")
        self.assertRaisesRegex(divvy.BadInput, "no option colour", append, colour=False)
        self.assertRaisesRegex(divvy.BadInput, "header is for CSV", append, header=False)
        (self.out / "_delta_log").mkdir()
        self.assertRaisesRegex(divvy.BadInput, "table needs a folder", append)
        self.assertEqual(self.ids(), sorted(2 * list(range(9))))

    def test_replaces_partitions_that_spark_wrote_in_its_time_zone(self):
        settings = {
            "session.timeZone": "America/New_York",
            "sources.partitionOverwriteMode": "dynamic",
        }
        for name, value in settings.items():
            self.spark.conf.set("spark.sql." + name, value)
            self.addCleanup(self.spark.conf.unset, "spark.sql." + name)
        rows = self.rows(0, 9).selectExpr("*", "timestamp '2024-01-01 23:30:00' at")
        rows.write.partitionBy("day", "at").parquet(str(self.out))
        divvy.spark.write(
            rows.filter("day = 1"), self.out, partitionBy=["day", "at"], mode="overwrite"
        )
        self.assertCountEqual(self.spark.read.parquet(str(self.out)).collect(), rows.collect())

    def test_no_rows_make_no_file_beside_partition_folders(self):
        divvy.spark.write(self.rows(0, 0), self.out, partitionBy="day")
        self.assertEqual(list(self.out.rglob("*.parquet")), [])

    def test_one_standard_csv_file(self):
        values = [('say "hi",\nthen go', 1), ("", 2)]
        rows = self.spark.sql(
            "SELECT * FROM VALUES ('say \"hi\",\\nthen go', 1), ('', 2) AS t(text, n)"
        )
        divvy.spark.write(rows, self.folder / "one.csv")
        with open(self.folder / "one.csv", newline="") as file:
            self.assertEqual(
                list(csv.reader(file)), [["text", "n"], *([text, str(n)] for text, n in values)]
            )

    def test_spark_reads_text_back_with_the_options_that_it_was_written_with(self):
        rows = self.rows(0, 50).selectExpr(
            "day",
            "if(id % 5 = 0, null, concat(' \"', id, '\";\\\\ ')) text",
            "timestamp_micros(id * 1234567890123) at",
            "interval '1 02:03:04' day to second took",
        )
        odd = {"sep": ";", "nullValue": "NA", "timestampFormat": "dd.MM.yyyy HH:mm:ss.SSSSSS"}
        for format, options, keys in [
            ("csv", {"header": False, "escape": "\\", **odd}, []),
            ("csv", {"header": True, "escape": '"'}, ["day"]),
            ("json", {}, ["day"]),
        ]:
            with self.subTest(format=format, options=options):
                out = str(self.folder / f"{format}-{len(keys)}")
                for mode in "error", "append":
                    divvy.spark.write(
                        rows, out, format=format, mode=mode, partitionBy=keys, **options
                    )
                back = self.spark.read.schema(rows.schema).load(out, format, **options)
                self.assertCountEqual(back.select(rows.columns).collect(), 2 * rows.collect())
        none = divvy.spark.write(rows.limit(0), self.out, format="csv", partitionBy="day")
        self.assertEqual(none.output.rows, 0)
        with self.assertRaisesRegex(divvy.BadInput, "orderBy"):
            divvy.spark.write(rows, self.folder / "all.csv", sort_by="at")

    def test_a_null_that_is_alone_on_its_line_is_not_dropped(self):
        rows = self.spark.sql("VALUES ('a'), (null), ('b') t(text)")
        self.assertEqual(divvy.spark.write(rows, self.folder / "a.csv", header=True).output.rows, 3)
        with self.assertRaisesRegex(Exception, "needs a nullValue"):
            divvy.spark.write(rows, self.folder / "b.csv", dateFormat="dd.MM.yyyy")

    def test_text_is_added_in_the_dialect_that_spark_wrote(self):
        options = {"header": False, "sep": ":", "escape": "\\"}
        old, new = (self.spark.createDataFrame([row]) for row in [("a", "b"), ('"c":\\', "d")])
        old.write.csv(str(self.out), **options)
        divvy.spark.write(new, self.out, format="csv", mode="append", **options)
        back = self.spark.read.csv(str(self.out), **options).collect()
        self.assertCountEqual(map(tuple, back), [("a", "b"), ('"c":\\', "d")])

    def test_a_folder_may_be_named_like_a_file(self):
        self.out = self.folder / "people.parquet"
        divvy.spark.write(self.rows(0, 5), self.out, mode="append")
        divvy.spark.write(self.rows(5, 9), self.out, mode="overwrite")
        self.assertTrue(self.out.is_dir())
        self.assertEqual(self.ids(), [5, 6, 7, 8])

    def test_a_failed_job_leaves_nothing(self):
        with self.assertRaisesRegex(Exception, "on purpose"):
            divvy.spark.write(
                self.rows(0, 99).selectExpr("if(id = 98, raise_error('on purpose'), id) id"),
                self.out,
            )
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_rebalance_and_inspect(self):
        skewed = self.rows(0, 400_000).filter("id < 40000")
        found = divvy.spark.inspect(skewed)
        self.assertEqual(found.rows, [20_000] * 2 + [0] * 18)
        self.assertIn("divvy.spark.rebalance(df, ", found.findings[0].remedy)
        with divvy.spark.rebalance(skewed, 10) as even:
            self.assertEqual(divvy.spark.inspect(even).rows, [4_000] * 10)
            plan = self.rows(0, 10**8).join(even, "id")._jdf.queryExecution().executedPlan()
            self.assertIn("BroadcastHashJoin", plan.toString())

    def test_advice_keeps_a_grouping_by_key(self):
        found = divvy.spark.inspect(self.rows(0, 400_000).repartition(40, "day"))
        self.assertIn("grouped by a key", found.findings[0].remedy)
