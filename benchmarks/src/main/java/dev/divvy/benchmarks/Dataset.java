package dev.divvy.benchmarks;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A table on disk: a form of TPC-H {@code lineitem}, or a {@link Shape}. */
enum Dataset {
  CSV_PARTS(Format.CSV, Dataset.ITEMS),
  CSV_WHOLE(Format.CSV, Dataset.ITEMS),
  CSV_QUOTED(Format.CSV, Dataset.ITEMS),
  CSV_WIDE(Format.CSV, "shipmode, c1, c499"),
  CSV_GZIP(Format.GZIP, Dataset.ITEMS),
  CSV_MIXED(Format.CSV, Dataset.MIXED),
  JSONL_PARTS(Format.JSONL, Dataset.ORDERS),
  JSONL_GZIP(Format.GZIP_JSONL, Dataset.ORDERS),
  JSONL_MIXED(Format.JSONL, Dataset.MIXED),
  PARQUET_PARTS(Format.PARQUET, Dataset.ITEMS),
  PARQUET_WHOLE(Format.PARQUET, Dataset.ITEMS),
  PARQUET_TINY(Format.PARQUET, Dataset.ITEMS),
  PARQUET_WIDE(Format.ZSTD_PARQUET, "orderkey, c1, c299"),
  PARQUET_NESTED(Format.PARQUET, Dataset.ORDERS),
  PARQUET_MIXED(Format.PARQUET, Dataset.MIXED),
  JSONL_DOCUMENTS(Format.JSONL, Dataset.DOCUMENTS, Shape.DOCUMENTS),
  JSONL_FEW_DOCUMENTS(Format.JSONL, Dataset.DOCUMENTS, Shape.FEW_DOCUMENTS),
  JSONL_CHATS(Format.JSONL, Dataset.CHATS, Shape.CHATS),
  PARQUET_DOCUMENTS(Format.ZSTD_PARQUET, Dataset.DOCUMENTS, Shape.DOCUMENTS),
  PARQUET_CHATS(Format.ZSTD_PARQUET, Dataset.CHATS, Shape.CHATS),
  PARQUET_EMBEDDINGS(Format.PARQUET, "id, vector", Shape.EMBEDDINGS),
  PARQUET_EVENTS(Format.PARQUET, "id, token", Shape.EVENTS),
  PARQUET_BLOBS(Format.PARQUET, "id, md5(image)", Shape.BLOBS),
  PARQUET_FEATURES(Format.PARQUET, "id, f0, f999", Shape.FEATURES);

  /** How many files {@code lineitem} has when it has many. */
  static final int PARTS = 1_000;

  private static final String ITEMS = "orderkey, partkey, shipdate, shipmode, comment";
  private static final String ORDERS =
      "orderkey, len(items), items[1].shipping.mode, items[-1].words[1]";
  private static final String MIXED = "id, ratio::double, weight::double, remark, city";
  private static final String DOCUMENTS = "id, source, url, body";
  private static final String CHATS = "id, source, len(turns), turns[1].role, turns[-1].content";

  /** The name of its folder in the {@link Workspace}. */
  final String folder = name().toLowerCase(Locale.ROOT).replace('_', '-');

  final Format format;

  /** Some expressions whose text is the same in every format. */
  final String comparable;

  /** Null for {@code lineitem}. */
  final @Nullable Shape shape;

  Dataset(Format format, String comparable) {
    this(format, comparable, null);
  }

  Dataset(Format format, String comparable, @Nullable Shape shape) {
    this.shape = shape;
    this.format = format;
    this.comparable = comparable;
  }

  /** Its data files, as a pattern relative to the workspace. */
  String glob() {
    return folder + "/*." + format.suffix;
  }
}
