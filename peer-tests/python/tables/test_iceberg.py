"""Iceberg tables that Spark writes, Divvy compacts, and Spark reads and changes again."""

from lakehouse import LakehouseTest

MERGE_ON_READ = {"write.delete.mode": "merge-on-read", "write.update.mode": "merge-on-read"}
UNSHUFFLED = {"write.distribution-mode": "none", "write.spark.fanout.enabled": "true"}
LINEAGE = "*, _row_id, _last_updated_sequence_number"


class IcebergTest(LakehouseTest):
    def test_an_evolved_table_with_deletes_in_a_rest_catalog(self):
        table = self.iceberg_in_catalog()
        table.create("PARTITIONED BY (shop)", MERGE_ON_READ | UNSHUFFLED).append(2)
        table.sql("DELETE FROM $T WHERE n % 7 = 3")
        table.sql("ALTER TABLE $T ALTER COLUMN place.x TYPE BIGINT")
        table.sql("ALTER TABLE $T ALTER COLUMN ratio TYPE DOUBLE")
        table.sql("ALTER TABLE $T RENAME COLUMN price TO cost")
        table.sql("ALTER TABLE $T REPLACE PARTITION FIELD shop WITH days(seen)")
        table.append(2).sql("UPDATE $T SET size = 0 WHERE n % 31 = 1")
        self.assert_exports(table)
        self.assert_compacts(table, 4)
        self.assertEqual(table.sql("SELECT * FROM $T.delete_files"), [])

    def test_rows_keep_their_lineage(self):
        table = self.iceberg().create("", MERGE_ON_READ | {"format-version": "3"}, ", doc VARIANT")
        more = ", to_variant_object(named_struct('n', n))"
        table.append(more=more).append(more=more).sql("DELETE FROM $T WHERE n % 7 = 3")
        table.sql("UPDATE $T SET size = 0 WHERE n % 31 = 1")
        self.assert_compacts(table, 1, LINEAGE)
        table.append(more=more).sql("DELETE FROM $T WHERE n % 7 = 4")
        self.assert_compacts(table, 1, LINEAGE, ["--cluster-by", "size,price"])
        self.assertEqual(table.sql("SELECT * FROM $T.delete_files"), [])

    def test_imported_files_have_no_ids_and_lack_their_partition(self):
        source = self.iceberg().create().append()
        files = self.folder / "hive"
        rows = self.spark.table(source.name).repartition(3)
        rows.write.partitionBy("size").parquet(str(files))
        table = self.iceberg().create("PARTITIONED BY (size)")
        table.sql(f"CALL path.system.add_files('$T', '`parquet`.`{files}`', map('size', '5'))")
        table.sql(f"INSERT INTO $T SELECT * FROM {source.name} WHERE n = 5")
        self.assert_exports(table)
        self.assert_compacts(table, 1)

    def test_a_filter_finds_uuids_of_both_signs(self):
        table = self.iceberg()
        table.sql("CREATE TABLE $T (n INT) USING iceberg")
        iceberg = self.spark._jvm.org.apache.iceberg
        loaded = iceberg.spark.Spark3Util.loadIcebergTable(self.spark._jsparkSession, table.name)
        loaded.updateSchema().addColumn("id", iceberg.types.Types.UUIDType.get()).commit()
        ids = [f"{digit}0000000-0000-4000-8000-000000000001" for digit in "178f"]
        for each in ids:
            table.sql(f"INSERT INTO $T VALUES (1, '{each}')")
        table.compact()
        self.assertEqual(table.files(), 1)
        for each in ids:
            self.assertEqual(len(table.sql(f"SELECT n FROM $T WHERE id = '{each}'")), 1, each)

    def test_a_stream_sees_no_change(self):
        table = self.iceberg().create().append()
        seen = []
        source = self.spark.readStream.format("iceberg").load(table.name).select("n")
        stream = source.writeStream.foreachBatch(
            lambda rows, _: seen.extend(rows.collect())
        ).start()
        stream.processAllAvailable()
        table.compact()
        table.append()
        stream.processAllAvailable()
        stream.stop()
        self.assertEqual(sorted(row["n"] for row in seen), list(range(400)))
