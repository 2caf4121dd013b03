"""Compactions that Spark overtakes, and that are killed."""

import random
import signal
import subprocess
import time

from lakehouse import DIVVY, LakehouseTest

OPTIMIZE = {"delta": "OPTIMIZE $T", "iceberg": "CALL {}.system.rewrite_data_files('$T')"}
PROPERTIES = {
    "delta": {"delta.enableDeletionVectors": "true", "delta.enableRowTracking": "true"},
    "iceberg": {"write.delete.mode": "merge-on-read", "write.distribution-mode": "none"},
}


def own_files(table):
    return {path.name for path in table.folder.rglob("part-*-*-*-" + "?" * 16 + ".parquet")}


def start_until_it_writes(table):
    before = own_files(table)
    words = [DIVVY, "rebalance", *table.words, "--in-place"]
    run = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    while own_files(table) == before:
        assert run.poll() is None, run.stderr.read()
    return run


class OtherWritersTest(LakehouseTest):
    def filled(self, table):
        return table.create("PARTITIONED BY (shop)", PROPERTIES[table.kind]).append(6)

    def assert_survives_each_change(self, table):
        changes = [
            "INSERT INTO $T (n, shop) VALUES (-1, 'a b')",
            "DELETE FROM $T WHERE n % 8 = 1",
            "UPDATE $T SET size = -1 WHERE n % 8 = 2",
            OPTIMIZE[table.kind].format(table.name.split(".")[0]),
            "ALTER TABLE $T ADD COLUMNS (later INT)",
        ]
        for change in changes:
            with self.subTest(change), start_until_it_writes(table.append(6)) as run:
                run.send_signal(signal.SIGSTOP)
                try:
                    table.sql(change)
                    expected, versions = table.contents(), table.versions()
                finally:
                    run.send_signal(signal.SIGCONT)
                self.assertEqual(run.wait(), 0, run.stderr.read())
                self.assertEqual(table.contents(), expected)
                self.assertLessEqual(table.files(), 5)
                if "DELETE" in change:
                    self.assertEqual(table.versions(), versions + 2, "one for the others, first")
        self.assertEqual(own_files(table) - self.ever_listed(table), set())

    def ever_listed(self, table):
        if table.kind == "delta":
            log = "".join(path.read_text() for path in table.folder.glob("_delta_log/*.json"))
        else:
            log = str(table.sql("SELECT file_path FROM $T.all_data_files"))
        return {name for name in own_files(table) if name in log}

    def test_delta(self):
        self.assert_survives_each_change(self.filled(self.delta()))

    def test_iceberg_by_path(self):
        self.assert_survives_each_change(self.filled(self.iceberg()))

    def test_iceberg_in_a_catalog(self):
        self.assert_survives_each_change(self.filled(self.iceberg_in_catalog()))

    def test_a_kill_leaves_the_old_snapshot_or_the_new(self):
        moments = random.Random(1)
        for table in map(self.filled, (self.delta(), self.iceberg())):
            with start_until_it_writes(table) as run:
                start = time.monotonic()
                self.assertEqual(run.wait(), 0)
            rest = time.monotonic() - start
            for _ in range(8):
                if table.files() == 4:
                    expected = table.append(3).contents()
                files = table.files()
                with start_until_it_writes(table) as run:
                    time.sleep(moments.uniform(0, rest))
                    run.kill()
                self.assertEqual(table.contents(), expected)
                self.assertIn(table.files(), (files, 4))
            self.assert_compacts(table, 4)
