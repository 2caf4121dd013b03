"""A job with one fault. `events.log` is its log, without the machine's settings and paths."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
rows = spark.range(0, 1_000_000, 1, 8)
hashed = rows.selectExpr("id", "substring(sha2(repeat(id, 500), 512), 1, 8) AS hash")
one = hashed.coalesce(1)
one.write.csv("hashes")
spark.stop()
