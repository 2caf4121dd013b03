"""A Python RDD is refused with the way out, and the way out works."""

import os
import unittest
from pathlib import Path

from pyspark.errors import IllegalArgumentException
from pyspark.sql import DataFrame, SparkSession

BUNDLE = Path(__file__).resolve().parents[2] / "divvy-all/target/divvy-all.jar"


class PythonRddTest(unittest.TestCase):
    def test_pickled_batches_are_not_taken_for_rows(self):
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
        builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", False)
        with builder.config("spark.jars", str(BUNDLE)).getOrCreate() as spark:
            divvy = spark._jvm.dev.divvy.spark.DivvySpark
            plain = spark.sparkContext.parallelize([(i,) for i in range(2000)], 3)
            for rdd in (plain, plain.map(list), plain.repartition(2), spark.range(9).rdd):
                with self.assertRaisesRegex(IllegalArgumentException, "Python RDD.*toDF"):
                    divvy.inspect(rdd._jrdd)
                with self.assertRaisesRegex(IllegalArgumentException, "Python RDD.*toDF"):
                    divvy.rebalance(rdd._jrdd, 4)

            held = divvy.rebalance(plain.toDF()._jdf, 4)
            even = DataFrame(held.get(), spark)
            self.assertIn("cut 3 partitions into 4", held.decision().toString())
            self.assertEqual(even.rdd.glom().map(len).collect(), [500] * 4)
            held.close()
