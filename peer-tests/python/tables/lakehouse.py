"""Spark with Delta Lake and Iceberg, as the writer and the judge of tables."""

import itertools
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from pyspark.sql import SparkSession

ROOT = Path(__file__).resolve().parents[3]
DIVVY = ROOT / "divvy"
JARS = ROOT / "peer-tests/target/lakehouse"
ARTIFACTS = [
    "io.delta:delta-spark_4.1_2.13:4.4.1",
    "io.delta:delta-storage:4.4.1",
    "io.delta:delta-kernel-api:4.4.1",
    "io.delta:delta-kernel-defaults:4.4.1",
    "io.delta:delta-kernel-unitycatalog:4.4.1",
    "io.unitycatalog:unitycatalog-client:0.6.0",
    "io.unitycatalog:unitycatalog-hadoop:0.6.0",
    "org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.12.0",
]
# Each column's type, and its value in the row with the number n.
COLUMNS = {
    "n": ("INT", "n"),
    "shop": ("STRING", "array('Ås', 'a b', 'c/d=%+', NULL)[n % 4]"),
    "size": ("SMALLINT", "n % 300"),
    "ratio": ("FLOAT", "CASE n % 50 WHEN 7 THEN 'NaN' WHEN 8 THEN NULL ELSE n / 8 END"),
    "price": ("DECIMAL(9,2)", "n / 4 - 20"),
    "born": ("DATE", "date_add(DATE '1500-01-01', n % 1000 * 200)"),
    "seen": ("TIMESTAMP", "timestamp_micros(1700000000000001 + n * 600000007L)"),
    "marks": ("MAP<STRING, ARRAY<INT>>", "map('k', array(n, NULL))"),
    "place": ("STRUCT<x: INT, y: STRING>", "IF(n % 9 = 0, NULL, struct(n, repeat('y', n % 70)))"),
}


def fetch_jars():
    for artifact in ARTIFACTS:
        _, name, version = artifact.split(":")
        if not (JARS / f"{name}-{version}.jar").exists():
            options = [f"-Dartifact={artifact}", f"-DoutputDirectory={JARS}"]
            subprocess.run(["mvn", "-B", "-q", "-N", "dependency:copy", *options], check=True)


def start_spark(folder, settings):
    fetch_jars()
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable, LC_ALL="C.UTF-8")
    defaults = {
        "spark.driver.extraClassPath": f"{JARS}/*",
        "spark.driver.memory": "2g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": f"{folder}/warehouse",
        "spark.databricks.delta.snapshotPartitions": "1",
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension,"
        "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.catalog.path": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.path.type": "hadoop",
        "spark.sql.catalog.path.warehouse": str(folder),
        "spark.sql.catalog.path.cache-enabled": "false",
    }
    return SparkSession.builder.master("local[2]").config(map=defaults | settings).getOrCreate()


def divvy(*words, code=0):
    done = subprocess.run([DIVVY, *map(str, words)], capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


class Table:
    """`words` name it to Divvy, and `name` to Spark."""

    def __init__(self, spark, kind, name, folder, words=None):
        self.spark, self.kind, self.name, self.folder = spark, kind, name, folder
        self.words = words or [folder]
        self.rows = 0

    def sql(self, statement):
        return self.spark.sql(statement.replace("$T", self.name)).collect()

    def create(self, layout="", properties=None, more=""):
        columns = ", ".join(f"{name} {kind}" for name, (kind, _) in COLUMNS.items())
        pairs = ", ".join(f"'{key}'='{value}'" for key, value in (properties or {}).items())
        clause = pairs and f"TBLPROPERTIES ({pairs})"
        self.sql(f"CREATE TABLE $T ({columns}{more}) USING {self.kind} {layout} {clause}")
        return self

    def append(self, files=4, more="", rows=200):
        values = ", ".join(f"CAST({value} AS {kind})" for kind, value in COLUMNS.values())
        numbers = f"SELECT int(id) n FROM range({self.rows}, {self.rows + rows}, 1, {files})"
        self.sql(f"INSERT INTO $T SELECT {values}{more} FROM ({numbers})")
        self.rows += rows
        return self

    def contents(self, columns="*"):
        """As text, in which a NaN equals itself and no time has a zone."""
        rows = self.sql(f"SELECT string(struct({columns})) FROM $T")
        return sorted(row[0] for row in rows)

    def files(self):
        if self.kind == "delta":
            return len(self.spark.table(self.name).inputFiles())
        return len(self.sql("SELECT file_path FROM $T.data_files"))

    def versions(self):
        if self.kind == "delta":
            return len(list(self.folder.glob("_delta_log/" + "[0-9]" * 20 + ".json")))
        return len(self.sql("SELECT snapshot_id FROM $T.snapshots"))

    def compact(self, *options, code=0):
        return divvy("rebalance", *self.words, "--in-place", *options, code=code)


class LakehouseTest(unittest.TestCase):
    """One Spark serves all tests, with Iceberg's REST catalog beside it on 127.0.0.1."""

    spark = None
    numbers = itertools.count()

    @classmethod
    def setUpClass(cls):
        if LakehouseTest.spark is None:
            LakehouseTest.start()

    @classmethod
    def start(cls):
        cls.temporary = tempfile.TemporaryDirectory()
        cls.folder = Path(cls.temporary.name)
        built = ROOT / "divvy-iceberg/target"
        path = f"{built}/test-classes:" + (built / "test-classpath").read_text()
        cls.server = subprocess.Popen(
            ["java", "-cp", path, "dev.divvy.iceberg.RestCatalogServer", cls.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        cls.catalog = cls.server.stdout.readline().strip()
        rest = {
            "spark.sql.catalog.rest": "org.apache.iceberg.spark.SparkCatalog",
            "spark.sql.catalog.rest.type": "rest",
            "spark.sql.catalog.rest.uri": cls.catalog,
            "spark.sql.catalog.rest.cache-enabled": "false",
        }
        # These jobs are too short to repay the optimizing compiler.
        quick = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m"
        cls.spark = start_spark(cls.folder, rest | {"spark.driver.extraJavaOptions": quick})

    def delta(self):
        folder = self.folder / f"delta {next(self.numbers)}"
        return Table(self.spark, "delta", f"delta.`{folder}`", folder)

    def iceberg(self):
        name = f"t{next(self.numbers)}"
        return Table(self.spark, "iceberg", f"path.db.{name}", self.folder / "db" / name)

    def iceberg_in_catalog(self):
        name = f"t{next(self.numbers)}"
        folder = self.folder / "warehouse/db" / name
        words = [f"db.{name}", "--catalog", self.catalog]
        return Table(self.spark, "iceberg", f"rest.db.{name}", folder, words)

    def assert_compacts(self, table, files, columns="*", options=()):
        """The rows stay, the statistics hide none, and a second run commits nothing."""
        # Only Delta's statistics take a NaN for the greatest number.
        nan = "ratio > 1e9" if table.kind == "delta" else "isnan(ratio)"
        probes = ["true", "n <= 0", nan, "seen >= timestamp_micros(1700239400002794)"]
        queries = [f"SELECT string(struct({columns})) FROM $T WHERE {probe}" for probe in probes]
        before = sorted(table.sql(" UNION ALL ".join(queries)))
        table.compact(*options)
        self.assertEqual(sorted(table.sql(" UNION ALL ".join(queries))), before)
        self.assertEqual(table.files(), files)
        versions = table.versions()
        table.compact(*options)
        self.assertEqual(table.versions(), versions)

    def assert_exports(self, table):
        """A copy has the table's rows, to Spark and to `verify`."""
        copy = self.folder / f"copy {next(self.numbers)}.parquet"
        divvy("rebalance", *table.words, "-o", copy)
        divvy("verify", *table.words, copy)
        self.assertEqual(
            Table(self.spark, "", f"parquet.`{copy}`", copy).contents(), table.contents()
        )
