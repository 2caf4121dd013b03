"""Spark reads tables that Divvy has vacuumed, and from Divvy's checkpoints alone."""

import os
import shutil
import time

from lakehouse import LakehouseTest, divvy
from pyspark.sql import DataFrame

FORCED = "--older-than", "0", "--force"


def age(table):
    """Of all but Delta's log, by whose times Spark refuses to read old changes."""
    then = time.time() - 30 * 86400
    for file in table.folder.rglob("*"):
        if "_delta_log" not in file.parts:
            os.utime(file, (then, then))


def data_files(table):
    return [file for file in table.folder.rglob("*.parquet") if "_delta_log" not in file.parts]


class VacuumTest(LakehouseTest):
    def copy_of_checkpoint(self, table):
        """A table that has the same files, and no log but the newest checkpoint."""
        copy = self.delta()
        shutil.copytree(table.folder, copy.folder)
        newest = f"{table.versions() - 1:020}.checkpoint.parquet"
        for entry in (copy.folder / "_delta_log").iterdir():
            if entry.is_dir():
                shutil.rmtree(entry)
            elif entry.name not in (newest, "_last_checkpoint"):
                entry.unlink()
        (copy.folder / "_delta_log" / f"{newest[:20]}.json").write_text('{"commitInfo":{}}')
        return copy

    def stats(self, table):
        """Of each file, as Spark's data skipping has them."""
        log = self.spark._jvm.org.apache.spark.sql.delta.DeltaLog
        known = log.forTable(self.spark._jsparkSession, str(table.folder)).unsafeVolatileSnapshot()
        files = DataFrame(known.withStats(), self.spark)
        return dict(files.selectExpr("path", "to_json(stats)").collect())

    def compact_and_copy(self, table, shop):
        self.assertNotIn("checkpoint-failed", table.compact("--where", f"shop = '{shop}'"))
        return self.copy_of_checkpoint(table)

    def test_a_classic_and_a_v2_checkpoint_are_whole(self):
        properties = {
            "delta.enableDeletionVectors": "true",
            "delta.enableRowTracking": "true",
            "delta.columnMapping.mode": "name",
            "delta.checkpointInterval": "1",
            "delta.checkpoint.writeStatsAsJson": "false",
            "delta.checkpoint.writeStatsAsStruct": "true",
        }
        table = self.delta().create("PARTITIONED BY (shop)", properties).append(2)
        table.sql("DELETE FROM $T WHERE n % 7 = 3")
        once = self.spark.table(table.name).limit(1).write.format("delta").mode("append")
        once.options(txnAppId="stream", txnVersion=5).save(str(table.folder))
        columns = "*, _metadata.row_id"
        rows, stats = table.contents(columns), self.stats(table)

        classic = self.compact_and_copy(table, "a b")
        self.assertEqual(classic.contents(columns), rows)
        self.assertEqual(len(self.stats(classic).items() & stats.items()), 7)

        table.sql("ALTER TABLE $T SET TBLPROPERTIES ('delta.checkpointPolicy' = 'v2')")
        v2 = self.compact_and_copy(table, "c/d=%+")
        once.save(str(v2.folder))
        self.assertEqual(v2.contents(columns), rows)

    def test_delta_keeps_its_change_feed_and_a_clone_its_source(self):
        properties = {"delta.enableDeletionVectors": "true", "delta.enableChangeDataFeed": "true"}
        table = self.delta().create("PARTITIONED BY (shop)", properties).append(2)
        table.sql("UPDATE $T SET size = 0 WHERE n % 31 = 1")
        rows = table.contents()
        clone = self.delta()
        clone.sql(f"CREATE TABLE $T SHALLOW CLONE {table.name}")
        clone.compact()
        age(table)
        divvy("vacuum", clone.folder, *FORCED)

        table.compact("--where", "shop = 'c/d=%+'")
        divvy("vacuum", table.folder)
        changes = table.sql("SELECT max(n), count(*) FROM table_changes('$T', 2, 2)")
        self.assertEqual(tuple(changes[0]), (187, 14))
        divvy("vacuum", table.folder, *FORCED)
        self.assertEqual(table.contents(), rows)
        self.assertEqual(len(data_files(table)), table.files())

    def test_iceberg_keeps_its_tag_and_deletion_vectors(self):
        properties = {"format-version": "3", "write.delete.mode": "merge-on-read"}
        table = self.iceberg_in_catalog().create("PARTITIONED BY (shop)", properties).append(2)
        table.sql("DELETE FROM $T WHERE n % 7 = 3")
        table.sql("ALTER TABLE $T CREATE TAG audit")
        table.append(2).sql("DELETE FROM $T WHERE n % 7 = 4")
        rows = table.contents()
        table.compact()
        age(table)
        divvy("vacuum", *table.words, *FORCED)

        self.assertEqual(table.contents(), rows)
        self.assertEqual(table.sql("SELECT count(DISTINCT n) FROM $T.tag_audit")[0][0], 171)
        named = table.sql("SELECT DISTINCT file_path FROM $T.all_files")
        on_disk = [file for file in table.folder.glob("data/**/[!.]*") if file.is_file()]
        self.assertEqual(len(on_disk), len(named))
