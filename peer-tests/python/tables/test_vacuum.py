"""Spark reads tables that Divvy has vacuumed, and from Divvy's checkpoints alone."""

import os
import shutil
import time

from lakehouse import LakehouseTest, divvy

FORCED = "--older-than", "0", "--force"


def age(folder):
    then = time.time() - 30 * 86400
    for file in folder.rglob("*"):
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
        snapshot = log.forTable(self.spark._jsparkSession, str(table.folder)).unsafeVolatileSnapshot
        rows = snapshot().withStats().selectExpr("path", "to_json(stats)").collectAsList()
        return {row.getString(0): row.getString(1) for row in rows}

    def assert_checkpoint_is_whole(self, properties):
        features = {"delta.enableDeletionVectors": "true", "delta.enableRowTracking": "true"}
        table = self.delta().create(
            "PARTITIONED BY (shop)", features | properties | {"delta.checkpointInterval": "1"}
        )
        table.append(2).sql("DELETE FROM $T WHERE n % 7 = 3")
        once = self.spark.table(table.name).limit(1).write.format("delta").mode("append")
        once.options(txnAppId="stream", txnVersion=5).save(str(table.folder))
        columns = "*, _metadata.row_id"
        rows, stats = table.contents(columns), self.stats(table)
        self.assertNotIn("checkpoint-failed", table.compact("--where", "shop = 'a b'"))

        copy = self.copy_of_checkpoint(table)
        self.assertEqual(copy.contents(columns), rows)
        kept = {path: each for path, each in self.stats(copy).items() if path in stats}
        self.assertEqual(kept, {path: stats[path] for path in kept})
        self.assertGreaterEqual(len(kept), 6)
        once.save(str(copy.folder))
        self.assertEqual(copy.sql("SELECT count(*) FROM $T")[0][0], len(rows))

    def test_a_classic_checkpoint(self):
        self.assert_checkpoint_is_whole({})

    def test_a_v2_checkpoint_with_statistics_only_in_a_struct(self):
        self.assert_checkpoint_is_whole(
            {
                "delta.checkpointPolicy": "v2",
                "delta.columnMapping.mode": "name",
                "delta.checkpoint.writeStatsAsJson": "false",
                "delta.checkpoint.writeStatsAsStruct": "true",
            }
        )

    def test_delta_keeps_its_change_feed_and_a_clone_its_source(self):
        properties = {"delta.enableDeletionVectors": "true", "delta.enableChangeDataFeed": "true"}
        table = self.delta().create("PARTITIONED BY (shop)", properties).append(2)
        table.sql("UPDATE $T SET size = 0 WHERE n % 31 = 1")
        rows = table.contents()
        clone = self.delta()
        clone.sql(f"CREATE TABLE $T SHALLOW CLONE {table.name}")
        clone.compact()
        age(table.folder)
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
        age(table.folder)
        divvy("vacuum", *table.words, *FORCED)

        self.assertEqual(table.contents(), rows)
        self.assertEqual(table.sql("SELECT count(DISTINCT n) FROM $T.tag_audit")[0][0], 171)
        named = table.sql("SELECT DISTINCT file_path FROM $T.all_files")
        on_disk = [file for file in table.folder.glob("data/**/[!.]*") if file.is_file()]
        self.assertEqual(len(on_disk), len(named))
