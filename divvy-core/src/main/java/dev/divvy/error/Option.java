package dev.divvy.error;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * An option that a {@link Message} names, by the method that sets it in Java.
 *
 * @param owner what the method is called on, such as {@code ReadOptions}
 * @param argument the value that the message suggests, if it does
 */
public record Option(String owner, String method, @Nullable String argument)
    implements Serializable {
  public static final Option BACKSLASHES = ofReader("backslashes");
  public static final Option CATALOG = ofReader("catalog");
  public static final Option COLUMNS = ofReader("columns");
  public static final Option DECIMAL_COMMA = ofReader("decimalComma");
  public static final Option DELIMITER = ofReader("delimiter");
  public static final Option ENCODING = ofReader("encoding");
  public static final Option ESCAPE = ofReader("escape");
  public static final Option FORMAT = ofReader("format");
  public static final Option HEADER = ofReader("header").with("true");
  public static final Option MAX_REJECTS = ofReader("maxRejects");
  public static final Option NO_HEADER = ofReader("header").with("false");
  public static final Option NO_QUOTING = ofReader("quoting").with("false");
  public static final Option NULL = ofReader("nullText");
  public static final Option QUOTING = ofReader("quoting").with("true");
  public static final Option REJECTS = ofReader("rejects");
  public static final Option SCHEMA = ofReader("schema");
  public static final Option SKIP_FOOTER = ofReader("skipFooter");
  public static final Option SKIP_LINES = ofReader("skipLines");
  public static final Option SOURCE_COLUMN = ofReader("sourceColumn");
  public static final Option TIME_ZONE = ofReader("timeZone");
  public static final Option UNION_BY_NAME = ofReader("unionByName");
  public static final Option WHERE = ofReader("where");
  public static final Option WINDOWS_ENCODING = ENCODING.with("Charset.forName(\"windows-1252\")");

  public static final Option APPEND = ofWriter("append");
  public static final Option APPEND_ALL = ofWriter("append").with("ALL");
  public static final Option BATCH_ID = ofWriter("batchId");
  public static final Option BLOOM_FILTER = ofWriter("bloomFilter");
  public static final Option CONDITIONAL_COMMITS = ofWriter("conditionalCommits");
  public static final Option EMPTY_AS_NULL = ofWriter("emptyAsNull");
  public static final Option EXCEL = ofWriter("excel");
  public static final Option FLATTEN = ofWriter("flatten");
  public static final Option NAME = ofWriter("name");
  public static final Option NON_ATOMIC = ofWriter("nonAtomic");
  public static final Option OUT_DELIMITER = ofWriter("delimiter");
  public static final Option OVERWRITE = ofWriter("overwrite");
  public static final Option OVERWRITE_ALL = ofWriter("overwrite").with("ALL");
  public static final Option OVERWRITE_PARTITIONS = ofWriter("overwrite").with("PARTITIONS");
  public static final Option PARTITION_BY = ofWriter("partitionBy");
  public static final Option ROW_GROUP_SIZE = ofWriter("rowGroupSize");
  public static final Option SPLIT = ofWriter("split");

  public static final Option SPLIT_BY = ofWriter("splitBy");
  public static final Option TO_ICEBERG = ofWriter("iceberg");
  public static final Option CLUSTER_BY = new Option("Table", "clusterBy", null);
  public static final Option COMPRESSION = new Option("InPlace", "compression", null);
  public static final Option DISTINCT = new Option("InPlace", "distinct", null);
  public static final Option DROP = new Option("Table", "drop", null);
  public static final Option FORCE = new Option("Vacuum", "force", null);
  public static final Option HEADER_AND_COLUMNS =
      new Option("ReadOptions.header(true)", "columns", null);
  public static final Option IN_PLACE = new Option("InPlace", "rebalance", null);
  public static final Option MIN_AGE = new Option("InPlace", "minAge", null);
  public static final Option OLDER_THAN = new Option("Vacuum", "olderThan", null);
  public static final Option OUTPUT = new Option("Table", "write", null);
  public static final Option REBALANCE_IN_PLACE = new Option("InPlace.of(...)", "rebalance", null);
  public static final Option REBALANCE_TO_OUTPUT =
      new Option("Table.rebalance(...)", "write", null);
  public static final Option SHUFFLE = new Option("Table", "shuffle", null);
  public static final Option SIZE = new Option("Target", "size", null);
  public static final Option SORT_BY = new Option("Table", "sortBy", null);
  public static final Option TMP_DIR = new Option("Divvy.Builder", "spillFolder", null);

  /** An option of {@code ReadOptions}, such as one that a format defines. */
  public static Option ofReader(String method) {
    return new Option("ReadOptions", method, null);
  }

  /** The same for {@code TableWriter}. */
  public static Option ofWriter(String method) {
    return new Option("TableWriter", method, null);
  }

  /** The same option with a value. */
  public Option with(Object value) {
    return new Option(owner, method, value.toString());
  }

  /** As Java spells it, such as {@code ReadOptions.skipLines(2)}. */
  @Override
  public String toString() {
    return owner + "." + method + (argument == null ? "" : "(" + argument + ")");
  }
}
