"""The wheel, as it is installed."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
import zipfile
from pathlib import Path
from unittest import mock

import pyarrow as pa
import pyarrow.parquet as pq
import pydivvy as divvy

JOB = """
import sys
from pyspark.sql import SparkSession, Window, functions as F

settings = {"spark.eventLog.enabled": "true", "spark.eventLog.dir": sys.argv[1]}
settings |= {"spark.ui.enabled": "false", "spark.password": "dummy-secret"}
with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as spark:
    rows = spark.range(0, 200_000, 1, 8).withColumn("h", F.expr("sha2(repeat(id, 600), 512)"))
    one = rows.coalesce(1)
    one.write.csv(sys.argv[1] + ".csv")
    numbers = spark.sparkContext.parallelize(range(200_000), 10)
    few = numbers.filter(lambda n: n < 20_000)
    few.map(lambda n: sum(range(14_000))).saveAsTextFile(sys.argv[1] + ".txt")
"""


class WheelTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.small = self.folder / "-small <b>"
        self.small.mkdir()
        for n in range(12):
            (self.small / f"{n}.csv").write_text(f"n,k\n{n},a\n{n},b\n")

    def test_the_commands_are_functions(self):
        self.assertIn(
            "small-partitions", [each.kind for each in divvy.inspect(self.small).findings]
        )
        out = self.folder / "out"
        result = divvy.rebalance(self.small, out, to="parquet", partition_by=["k"], n=1)
        self.assertEqual([file.rows for file in result.output.files], [12, 12])
        self.assertEqual(pq.read_table(out).num_rows, 24)
        end = result.started_at.timestamp() + result.duration_seconds
        self.assertTrue(result.started_at.timestamp() < end <= time.time())
        self.assertTrue(divvy.verify(self.small, out))
        again = divvy.rebalance(self.small, out, to="parquet", partition_by=["k"], overwrite=True)
        self.assertEqual((result.replaced_rows, again.replaced_rows), (0, 24))
        self.assertFalse(divvy.verify(self.small, self.small / "0.csv"))
        self.assertEqual(
            len(divvy.repartition([out], self.folder / "dealt", n=3, flatten=True).output.files), 3
        )
        self.assertEqual(divvy.coalesce(self.small, self.folder / "all.csv").output.rows, 24)
        self.assertEqual(len(divvy.rebalance(self.small, in_place=True, min_age=0).output.files), 1)
        self.assertIn("&lt;svg", result._repr_html_())
        self.assertNotIn("<b>", result._repr_html_())

    def test_failures_are_exceptions(self):
        (self.small / "bad.csv").write_text("n,k\n1,2,3\n")
        with self.assertRaisesRegex(divvy.BadInput, "bad.csv") as raised:
            divvy.rebalance(self.small, self.folder / "out")
        self.assertEqual(raised.exception.kind, "bad-record")
        with self.assertRaisesRegex(divvy.BadInput, "--sise"):
            divvy.rebalance(self.small, self.folder / "out", sise="1MB")

    def test_a_java_that_is_named_must_be_there(self):
        rows = pa.table({"n": range(100_000)})
        with mock.patch.dict(os.environ, DIVVY_JAVA_HOME=str(self.folder)):
            for job in (
                lambda: divvy.inspect(self.small),
                lambda: divvy.read(self.small),
                lambda: divvy.rebalance(rows, self.folder / "out"),
            ):
                self.assertRaisesRegex(divvy.JavaNotFound, "Java 17.*DIVVY_JAVA_HOME", job)

    def test_the_bundle_keeps_the_names_that_are_not_its_own_classes(self):
        with zipfile.ZipFile(divvy.spark.jar()) as jar:
            for name, text in {
                "eventlog/SparkSettings": b"org.apache.parquet.hadoop.ParquetOutputCommitter",
                "shaded/picocli/CommandLine$BuiltIn": b"picocli.converters.excludes",
            }.items():
                constant = len(text).to_bytes(2, "big") + text
                self.assertTrue(constant in jar.read(f"dev/divvy/{name}.class"), text)

    def test_a_table_is_vacuumed(self):
        table = shutil.copytree(Path(__file__).parents[3] / "samples/sales", self.folder / "sales")
        divvy.rebalance(table, in_place=True)
        self.assertEqual(divvy.vacuum(table).deleted, [])
        self.assertEqual(len(divvy.vacuum(table, older_than=0, force=True).deleted), 7)

    def test_the_command_is_installed(self):
        command = Path(sys.executable).with_name("divvy")
        self.assertIn(
            "24 rows", subprocess.check_output([command, "inspect", self.small], text=True)
        )

    def test_a_traced_job_gets_its_lines(self):
        logs, script = self.folder / "logs", self.folder / "job.py"
        logs.mkdir()
        script.write_text(JOB)
        variables = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
        subprocess.run(
            [sys.executable, "-m", "pydivvy.trace", script, logs],
            env=variables,
            check=True,
            capture_output=True,
        )
        advice = divvy.advise(logs)
        self.assertCountEqual(
            [(each.kind, each.line) for each in advice.findings],
            [("lost-parallelism", "job.py:9"), ("empty-partitions", "job.py:12")],
        )
        self.assertNotIn("dummy-secret", advice.page + str(advice.details))
