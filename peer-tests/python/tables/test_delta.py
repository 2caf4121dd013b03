"""Delta tables that Spark writes, Divvy compacts, and Spark reads and changes again."""

import json
import subprocess

from lakehouse import ROOT, LakehouseTest, Table, divvy

ROW_IDS = "*, _metadata.row_id, _metadata.row_commit_version"


def last_commit(table):
    lines = max(table.folder.glob("_delta_log/" + "[0-9]" * 20 + ".json")).read_text().splitlines()
    return [json.loads(line) for line in lines]


def added(table):
    return [action["add"] for action in last_commit(table) if "add" in action]


class DeltaTest(LakehouseTest):
    def test_mapped_partitioned_and_deleted_rows_keep_their_ids(self):
        properties = {
            "delta.columnMapping.mode": "id",
            "delta.enableDeletionVectors": "true",
            "delta.enableRowTracking": "true",
            "delta.enableInCommitTimestamps": "true",
            "delta.checkpointPolicy": "v2",
            "delta.checkpointInterval": "4",
        }
        table = self.delta().create("PARTITIONED BY (shop)", properties).append(2)
        table.sql("ALTER TABLE $T RENAME COLUMN place.y TO why")
        table.append(2).sql("DELETE FROM $T WHERE n % 7 = 3")
        table.sql("UPDATE $T SET size = 0 WHERE n % 31 = 1")
        self.assert_exports(table)
        self.assert_compacts(table, 4, ROW_IDS)
        table.append(1).sql("DELETE FROM $T WHERE n % 7 = 4")
        self.assert_compacts(table, 4, ROW_IDS, ["--sort-by", "price desc"])
        ids = table.contents("_metadata.row_id")
        self.assertEqual(len(set(ids)), len(ids))

    def test_widened_types_constraints_and_old_calendars(self):
        properties = {
            "delta.enableTypeWidening": "true",
            "delta.appendOnly": "true",
            "delta.feature.timestampNtz": "supported",
        }
        table = self.delta().create("", properties, ", day DATE, doc VARIANT")
        more = (
            ", DATE '2020-02-29', to_variant_object(named_struct('n', n, 'on', DATE '2020-01-01'))"
        )
        self.spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY")
        self.spark.conf.set("spark.sql.parquet.writeLegacyFormat", "true")
        table.append(more=more)
        self.spark.conf.unset("spark.sql.parquet.datetimeRebaseModeInWrite")
        self.spark.conf.unset("spark.sql.parquet.writeLegacyFormat")
        wider = {"size": "INT", "ratio": "DOUBLE", "price": "DECIMAL(25,4)", "day": "TIMESTAMP_NTZ"}
        for column, kind in wider.items():
            table.sql(f"ALTER TABLE $T ALTER COLUMN {column} TYPE {kind}")
        table.append(more=more).sql("ALTER TABLE $T ADD CONSTRAINT counted CHECK (n >= 0)")
        self.assert_compacts(table, 1, "*, schema_of_variant(doc)")

    def test_keys_keep_their_types_and_their_writers_zone(self):
        table = self.delta()
        table.sql(
            "CREATE TABLE $T (n INT, b BYTE, s SHORT, day DATE, at TIMESTAMP) USING delta"
            " PARTITIONED BY (b, s, day, at) TBLPROPERTIES ('delta.enableTypeWidening'='true',"
            " 'delta.feature.timestampNtz'='supported')"
        )
        insert = "INSERT INTO $T VALUES (1, -7, 300, '2024-03-01', TIMESTAMP '2024-07-01 10:00:00')"
        in_local_time = "spark.databricks.delta.write.utcTimestampPartitionValues"
        self.spark.conf.set("spark.sql.session.timeZone", "Europe/Paris")
        self.addCleanup(self.spark.conf.set, "spark.sql.session.timeZone", "UTC")
        self.spark.conf.set(in_local_time, "false")
        table.sql(insert.replace("'2024-03-01'", "DATE '2024-03-01'"))
        self.spark.conf.unset(in_local_time)
        table.sql("ALTER TABLE $T ALTER COLUMN day TYPE TIMESTAMP_NTZ")
        table.sql(insert.replace("'2024-03-01'", "TIMESTAMP_NTZ '2024-03-02 10:30:00'"))

        self.assertIn("assumed-zone", divvy("inspect", table.folder))
        folders, copy = self.folder / "by key", self.folder / "keys.parquet"
        zone = ["--time-zone", "Europe/Paris"]
        divvy("rebalance", table.folder, "-o", folders, *zone)
        for source in table.folder, folders:
            divvy("rebalance", source, "-o", copy, "--overwrite", *zone)
            exported = Table(self.spark, "", f"parquet.`{copy}`", copy)
            self.assertEqual(exported.contents(), table.contents())
            self.assertEqual(
                self.spark.table(exported.name).dtypes, self.spark.table(table.name).dtypes
            )
        divvy("verify", table.folder, copy, *zone)
        divvy("verify", table.folder, copy, code=1)

    def test_void_columns(self):
        table = self.delta()
        columns = "id n", "NULL nothing", "named_struct('a', NULL, 'b', id) pair"
        self.spark.range(0, 8, 1, 4).selectExpr(*columns).write.format("delta").save(
            str(table.folder)
        )
        before = table.contents()
        table.compact()
        self.assertEqual((table.contents(), table.files()), (before, 1))
        divvy("rebalance", table.folder, "-o", self.folder / "void.jsonl")
        first = json.loads((self.folder / "void.jsonl").read_text().splitlines()[0])
        self.assertEqual(first, {"n": 0, "nothing": None, "pair": {"a": None, "b": 0}})

    def test_only_the_files_that_shred_a_variant_are_refused(self):
        table = self.delta()
        table.sql(
            "CREATE TABLE $T (doc VARIANT, k INT) USING delta PARTITIONED BY (k)"
            " TBLPROPERTIES ('delta.enableVariantShredding'='true')"
        )
        shreds = "spark.sql.variant.writeShredding.enabled"
        self.addCleanup(self.spark.conf.unset, shreds)
        for k in 0, 1:
            self.spark.conf.set(shreds, k == 1)
            doc = "to_variant_object(named_struct('n', id))"
            table.sql(f"INSERT INTO $T SELECT {doc}, {k} FROM range(0, 8, 1, 2)")
        before = table.contents()
        self.assertIn("8 rows", divvy("inspect", table.folder, "--where", "k = 0"))
        self.assertRegex(table.compact(code=2), r"k=1/\S+ has 'doc' as a shredded VARIANT")
        self.assertEqual((table.contents(), table.files()), (before, 3))

    def test_checkpoints_that_are_cut_short(self):
        for policy in "classic", "v2":
            properties = {"delta.checkpointPolicy": policy, "delta.checkpointInterval": "1"}
            table = self.delta().create("PARTITIONED BY (shop)", properties).append(1).append(1)
            (newest,) = table.folder.glob("_delta_log/0*02.checkpoint*")
            newest.write_bytes(newest.read_bytes()[:-200])
            self.assertIn("400 rows", divvy("inspect", table.folder))

    def test_the_statistics_are_sparks_own(self):
        table = self.delta().create().append().append()
        table.compact()
        ours = json.loads(added(table)[0]["stats"])
        self.spark.table(table.name).coalesce(1).write.format("delta").mode("append").save(
            str(table.folder)
        )
        theirs = json.loads(added(table)[0]["stats"])
        for stats in ours, theirs:
            del stats["minValues"]["place"]["y"], stats["maxValues"]["place"]["y"]
        self.assertEqual(ours["minValues"], theirs["minValues"])
        self.assertGreater(ours["maxValues"].pop("seen"), theirs["maxValues"].pop("seen"))
        self.assertEqual(ours["maxValues"] | {"ratio": "NaN"}, theirs["maxValues"])
        self.assertEqual(ours["nullCount"] | {"marks": 0}, theirs["nullCount"])

    def test_a_clustered_table_keeps_its_layout(self):
        table = self.delta().create("CLUSTER BY (size)").append()
        table.sql("OPTIMIZE $T")
        self.assertIn("clustered by 'size'", table.append().compact("--sort-by", "n", code=2))
        self.assert_compacts(table, 2)
        table.append().compact()
        newest = self.spark.read.parquet(str(table.folder / added(table)[0]["path"])).collect()
        self.assertEqual([row["size"] for row in newest], sorted(n % 300 for n in range(200, 600)))
        table.sql("OPTIMIZE $T")
        self.assertEqual(table.files(), 1)

    def test_a_stream_sees_no_change(self):
        table = self.delta().create("", {"delta.enableChangeDataFeed": "true"}).append()
        seen = []
        source = self.spark.readStream.format("delta").load(str(table.folder)).select("n")
        stream = source.writeStream.foreachBatch(
            lambda rows, _: seen.extend(rows.collect())
        ).start()
        stream.processAllAvailable()
        table.compact()
        table.append()
        stream.processAllAvailable()
        stream.stop()
        self.assertEqual(sorted(row["n"] for row in seen), list(range(400)))
        changes = self.spark.read.format("delta").options(readChangeFeed=True, startingVersion=2)
        self.assertEqual(changes.load(str(table.folder)).count(), 200)

    def test_where_chooses_partitions(self):
        table = self.delta().create("PARTITIONED BY (shop)").append()
        self.assert_compacts(table, 1 + 3 * 4, options=["--where", "shop = 'c/d=%+'"])
        self.assertIn("50 rows", divvy("inspect", table.folder, "--where", "shop = null"))

    def test_both_formats_on_spark(self):
        deltas = {"delta.enableDeletionVectors": "true", "delta.enableRowTracking": "true"}
        icebergs = {"format-version": "3", "write.delete.mode": "merge-on-read"}
        delta, iceberg = self.delta().create("", deltas), self.iceberg().create("", icebergs)
        for table in delta, iceberg:
            table.append().sql("DELETE FROM $T WHERE n % 7 = 3")
        before = delta.contents(ROW_IDS), iceberg.contents("*, _row_id")
        bundle = ROOT / "divvy-all/target/divvy-all.jar"
        words = ["rebalance", delta.folder, iceberg.folder, "--in-place", "--sort-by", "price"]
        done = subprocess.run(
            [
                "spark-submit",
                "--master",
                "local[2]",
                "-c",
                "spark.ui.enabled=false",
                bundle,
                *words,
            ],
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 0, done.stderr[-3000:])
        self.assertEqual((delta.contents(ROW_IDS), iceberg.contents("*, _row_id")), before)
        self.assertEqual((delta.files(), iceberg.files()), (1, 1))
