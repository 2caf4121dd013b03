package dev.divvy.benchmarks;

import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The tasks that are timed. */
@SuppressWarnings("ImmutableEnumChecker") // A recipe is immutable.
enum Job {
  MERGE(
      "1,000 CSV files into one",
      Recipe.oneFile(Dataset.CSV_PARTS, Format.CSV)
          .withSpark(
              "CREATE TABLE merged "
                  + Job.SPARK_CSV
                  + " AS SELECT /*+ COALESCE(1) */ * FROM lineitem")),
  SPLIT(
      "one CSV file into files of 95 MB",
      Recipe.of(
              Dataset.CSV_WHOLE,
              "rebalance csv-whole -o out/parts --size 95MB",
              "COPY lineitem TO 'out/parts' (FORMAT csv, FILE_SIZE_BYTES '95MiB')")
          .withSpark(
              "SET spark.sql.files.maxPartitionBytes = 95m;CREATE TABLE parts "
                  + Job.SPARK_CSV
                  + " AS SELECT * FROM lineitem")),
  QUOTED(
      "the same, fully quoted",
      Recipe.of(
          Dataset.CSV_QUOTED,
          "rebalance csv-quoted -o out/parts --size 95MB",
          "COPY lineitem TO 'out/parts' (FORMAT csv, FORCE_QUOTE *, FILE_SIZE_BYTES '95MiB')")),
  REPARTITION(
      "one CSV file round-robin into 8",
      Recipe.of(
          Dataset.CSV_WHOLE,
          "repartition csv-whole -o out/dealt -n 8",
          "COPY (SELECT *, row_number() OVER () % 8 AS turn FROM lineitem) TO 'out/dealt' (FORMAT csv, PARTITION_BY (turn))")),
  GZIP("small gzip CSV files into one", Recipe.oneFile(Dataset.CSV_GZIP, Format.GZIP)),
  JSONL("JSON Lines files into one", Recipe.oneFile(Dataset.JSONL_PARTS, Format.JSONL)),
  PARQUET(
      "1,000 Parquet files into one",
      Recipe.oneFile(Dataset.PARQUET_PARTS, Format.PARQUET)
          .withSpark(
              "CREATE TABLE parts USING parquet AS SELECT /*+ COALESCE(1) */ * FROM lineitem")),
  TINY(
      "10,000 Parquet files of 100 rows into one",
      Recipe.oneFile(Dataset.PARQUET_TINY, Format.PARQUET)),
  PARQUET_WIDE(
      "Parquet files of 300 columns into one",
      Recipe.oneFile(Dataset.PARQUET_WIDE, Format.ZSTD_PARQUET)),
  NESTED(
      "Parquet files with lists of structs into one",
      Recipe.oneFile(Dataset.PARQUET_NESTED, Format.PARQUET)),
  ZSTD("Parquet from snappy to zstd", Recipe.oneFile(Dataset.PARQUET_WHOLE, Format.ZSTD_PARQUET)),
  KEYS(
      "one CSV file into 7 partition folders",
      Recipe.folders(Dataset.CSV_WHOLE, "shipmode")
          .withSpark(
              "CREATE TABLE keys "
                  + Job.SPARK_CSV
                  + " PARTITIONED BY (shipmode) AS SELECT * FROM lineitem")),
  WIDE("the same, with 500 columns", Recipe.folders(Dataset.CSV_WIDE, "shipmode")),
  MANY_KEYS("one CSV file into 10,000 folders", Recipe.folders(Dataset.CSV_WHOLE, "suppkey")),
  JSONL_KEYS("JSON Lines into 7 folders", Recipe.folders(Dataset.JSONL_MIXED, "shipmode")),
  PARQUET_KEYS(
      "Parquet into 7 folders",
      Recipe.folders(Dataset.PARQUET_PARTS, "shipmode")
          .withSpark(
              "CREATE TABLE keys USING parquet PARTITIONED BY (shipmode) AS SELECT * FROM lineitem")),
  PARQUET_DAYS("Parquet into 2,500 folders", Recipe.folders(Dataset.PARQUET_PARTS, "shipdate")),
  PARQUET_BY("Parquet into 8 files, by a key", Recipe.byKey(Dataset.PARQUET_PARTS, "partkey")),
  CSV_PARQUET(
      "CSV to typed Parquet", Recipe.oneFile(Dataset.CSV_WHOLE, Format.TYPED_CSV, Format.PARQUET)),
  CSV_JSONL("CSV to JSON Lines", Recipe.oneFile(Dataset.CSV_WHOLE, Format.JSONL)),
  PARQUET_CSV("Parquet to CSV", Recipe.oneFile(Dataset.PARQUET_PARTS, Format.CSV)),
  JSONL_PARQUET(
      "nested JSON Lines to Parquet", Recipe.oneFile(Dataset.JSONL_PARTS, Format.PARQUET)),
  GZIP_PARQUET("the same, from gzip", Recipe.oneFile(Dataset.JSONL_GZIP, Format.PARQUET)),
  NESTED_JSONL(
      "nested Parquet to JSON Lines", Recipe.oneFile(Dataset.PARQUET_NESTED, Format.JSONL)),
  MIXED_CSV_PARQUET(
      "mixed CSV to typed Parquet",
      Recipe.oneFile(Dataset.CSV_MIXED, Format.TYPED_CSV, Format.PARQUET)),
  MIXED_CSV_JSONL("mixed CSV to JSON Lines", Recipe.oneFile(Dataset.CSV_MIXED, Format.JSONL)),
  MIXED_JSONL_PARQUET(
      "mixed JSON Lines to Parquet", Recipe.oneFile(Dataset.JSONL_MIXED, Format.PARQUET)),
  MIXED_PARQUET_CSV("mixed Parquet to CSV", Recipe.oneFile(Dataset.PARQUET_MIXED, Format.CSV)),
  MIXED_PARQUET_JSONL(
      "mixed Parquet to JSON Lines", Recipe.oneFile(Dataset.PARQUET_MIXED, Format.JSONL)),
  SORT(
      "sort Parquet by a number",
      Recipe.oneFile(Dataset.PARQUET_PARTS, Format.PARQUET).sortedBy("partkey")),
  SORT_TEXT(
      "sort Parquet by text",
      Recipe.oneFile(Dataset.PARQUET_PARTS, Format.PARQUET).sortedBy("comment")),
  SORT_CSV(
      "sort CSV into typed Parquet",
      Recipe.oneFile(Dataset.CSV_WHOLE, Format.TYPED_CSV, Format.PARQUET).sortedBy("partkey")),
  VERIFY_CSV("verify CSV", Recipe.verify(Dataset.CSV_PARTS, Dataset.CSV_WHOLE)),
  VERIFY_PARQUET("verify Parquet", Recipe.verify(Dataset.PARQUET_PARTS, Dataset.PARQUET_WHOLE)),
  COUNT_KEYS("count 200,000 keys in Parquet", Recipe.countKeys(Dataset.PARQUET_PARTS, "partkey")),
  DOCUMENTS_PARQUET(
      "documents, JSON Lines to Parquet",
      Recipe.oneFile(Dataset.JSONL_DOCUMENTS, Format.ZSTD_PARQUET)),
  DOCUMENTS_JSONL(
      "documents, Parquet to JSON Lines", Recipe.oneFile(Dataset.PARQUET_DOCUMENTS, Format.JSONL)),
  DOCUMENTS_SHUFFLE(
      "documents, shuffled",
      Recipe.oneFile(Dataset.PARQUET_DOCUMENTS, Format.ZSTD_PARQUET).shuffled()),
  DOCUMENTS_GZIP(
      "documents, JSON Lines compressed with gzip",
      Recipe.oneFile(Dataset.JSONL_FEW_DOCUMENTS, Format.GZIP_JSONL)),
  DOCUMENTS_GZIP_PAGES(
      "documents, JSON Lines to Parquet with gzip",
      Recipe.oneFile(Dataset.JSONL_FEW_DOCUMENTS, Format.GZIP_PARQUET)),
  CHATS_PARQUET(
      "chats, JSON Lines to Parquet", Recipe.oneFile(Dataset.JSONL_CHATS, Format.ZSTD_PARQUET)),
  CHATS_JSONL("chats, Parquet to JSON Lines", Recipe.oneFile(Dataset.PARQUET_CHATS, Format.JSONL)),
  CHATS_BY("chats, into 8 files by a key", Recipe.byKey(Dataset.PARQUET_CHATS, "source")),
  EMBEDDINGS_MERGE(
      "embeddings, 20 files into one", Recipe.oneFile(Dataset.PARQUET_EMBEDDINGS, Format.PARQUET)),
  EMBEDDINGS_SHUFFLE(
      "embeddings, shuffled",
      Recipe.oneFile(Dataset.PARQUET_EMBEDDINGS, Format.PARQUET).shuffled()),
  EMBEDDINGS_BY(
      "embeddings, into 8 files by a key", Recipe.byKey(Dataset.PARQUET_EMBEDDINGS, "source")),
  EVENTS_DISTINCT_BY(
      "events, one for each id",
      Recipe.oneFile(Dataset.PARQUET_EVENTS, Format.PARQUET)
          .choosing(
              "--distinct=id",
              "SELECT DISTINCT ON (id) * FROM lineitem",
              "unique({subset: ['id']})")),
  EVENTS_DISTINCT(
      "events, without duplicates",
      Recipe.oneFile(Dataset.PARQUET_EVENTS, Format.PARQUET)
          .choosing("--distinct", "SELECT DISTINCT * FROM lineitem", "unique()")),
  EVENTS_SAMPLE(
      "events, a sample of 1%",
      Recipe.oneFile(Dataset.PARQUET_EVENTS, Format.PARQUET)
          .choosing("--sample 1%", "FROM lineitem USING SAMPLE 1% (bernoulli)", "")),
  BLOBS_MERGE("blobs, 20 files into one", Recipe.oneFile(Dataset.PARQUET_BLOBS, Format.PARQUET)),
  BLOBS_SHUFFLE(
      "blobs, shuffled", Recipe.oneFile(Dataset.PARQUET_BLOBS, Format.PARQUET).shuffled()),
  FEATURES_MERGE(
      "1,000 columns, 20 files into one", Recipe.oneFile(Dataset.PARQUET_FEATURES, Format.PARQUET));

  /** Left to its defaults, Spark trims the spaces around each value that it writes. */
  private static final String SPARK_CSV =
      "USING csv OPTIONS (header true, ignoreLeadingWhiteSpace false, ignoreTrailingWhiteSpace false)";

  final String title;
  final Recipe recipe;

  Job(String title, Recipe recipe) {
    this.title = title;
    this.recipe = recipe;
  }

  /** The jobs on some inputs. */
  static List<Job> where(Predicate<Dataset> input) {
    return Stream.of(values()).filter(job -> input.test(job.recipe.input())).toList();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
