package dev.divvy.benchmarks;

import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * One task, as each tool is told to do it. A tool whose words are empty is left out.
 *
 * <p>A tool starts in the {@link Workspace}, where the input has its {@link Dataset}'s name, and
 * may write anywhere under the empty folder {@code out}. Spark's tables go there by themselves.
 * Both SQL dialects see any input as the view {@code lineitem}.
 *
 * @param readAs the input's format, as the peers are to read it
 * @param output null if the task only reads
 * @param files how many must come out, where the task fixes that
 * @param other a second input
 * @param sortedBy a column that must ascend in the output, or ""
 * @param polars what is called on the lazy frame of the input
 */
record Recipe(
    Dataset input,
    Format readAs,
    @Nullable Format output,
    OptionalInt files,
    @Nullable Dataset other,
    String sortedBy,
    String divvy,
    String duckDb,
    String polars,
    String spark) {
  /** Writes the input's format in any number of files, which Polars for Node cannot. */
  static Recipe of(Dataset input, String divvy, String duckDb) {
    return new Recipe(
        input, input.format, input.format, OptionalInt.empty(), null, "", divvy, duckDb, "", "");
  }

  static Recipe oneFile(Dataset input, Format output) {
    return oneFile(input, input.format, output);
  }

  static Recipe oneFile(Dataset input, Format readAs, Format output) {
    String file = "out/all." + output.suffix;
    String options =
        (readAs == Format.TYPED_CSV ? " --infer-types" : "")
            + (output == Format.ZSTD_PARQUET ? " --compression zstd" : "")
            + (output == Format.GZIP_PARQUET ? " --compression gzip" : "");
    return new Recipe(
        input,
        readAs,
        output,
        OptionalInt.of(1),
        null,
        "",
        "rebalance %s -o %s%s".formatted(input.folder, file, options),
        "COPY lineitem TO '%s' (%s)".formatted(file, output.duckDbOptions),
        output.polarsWriter(file),
        "");
  }

  static Recipe folders(Dataset input, String key) {
    return of(
        input,
        "rebalance %s -o out/keys --partition-by %s".formatted(input.folder, key),
        "COPY lineitem TO 'out/keys' (%s, PARTITION_BY (%s))"
            .formatted(input.format.duckDbOptions, key));
  }

  /** Eight files, among which no key is divided. */
  static Recipe byKey(Dataset input, String key) {
    return of(
        input,
        "repartition %s -o out/parts -n 8 --by %s".formatted(input.folder, key),
        "COPY (SELECT *, hash(%s) %% 8 AS bucket FROM lineitem) TO 'out/parts' (%s, PARTITION_BY (bucket))"
            .formatted(key, input.format.duckDbOptions));
  }

  /** Divvy's exit code says whether it finds them equal. DuckDB sums a hash of each one's rows. */
  static Recipe verify(Dataset input, Dataset other) {
    String sum = "SELECT count(*), sum(hash(t)) FROM %s t;";
    return new Recipe(
        input,
        input.format,
        null,
        OptionalInt.empty(),
        other,
        "",
        "verify %s %s".formatted(input.folder, other.folder),
        sum.formatted("lineitem")
            + sum.formatted(other.format.duckDbReader("'" + other.glob() + "'")),
        "",
        "");
  }

  static Recipe countKeys(Dataset input, String key) {
    return new Recipe(
        input,
        input.format,
        null,
        OptionalInt.empty(),
        null,
        "",
        "inspect %s --by %s".formatted(input.folder, key),
        "SELECT %s, count(*) FROM lineitem GROUP BY 1 ORDER BY 2 DESC LIMIT 5".formatted(key),
        "groupBy('%s').agg(pl.len().alias('n')).sort('n', true).limit(5)".formatted(key),
        "");
  }

  Recipe withSpark(String sql) {
    return new Recipe(input, readAs, output, files, other, sortedBy, divvy, duckDb, polars, sql);
  }

  /** The same file, sorted. */
  Recipe sortedBy(String column) {
    return ordered(column, " --sort-by " + column, column, "'" + column + "'");
  }

  /** The same file in a random order. The peers get one by sorting on a hash of the ids. */
  Recipe shuffled() {
    return ordered("", " --shuffle", "hash(id)", "pl.col('id').hash()");
  }

  /** The same file, with only some rows. The peers need not keep their order. */
  Recipe choosing(String flags, String query, String call) {
    return new Recipe(
        input,
        readAs,
        output,
        files,
        other,
        "",
        divvy + " " + flags,
        duckDb.replace("COPY lineitem", "COPY (" + query + ")"),
        call.isEmpty() ? "" : call + "." + polars,
        "");
  }

  private Recipe ordered(String ascending, String flags, String sqlKey, String polarsKey) {
    return new Recipe(
        input,
        readAs,
        output,
        files,
        other,
        ascending,
        divvy + flags,
        duckDb.replace("COPY lineitem", "COPY (FROM lineitem ORDER BY " + sqlKey + ")"),
        "sort(" + polarsKey + ")." + polars,
        "");
  }

  boolean isFor(Tool tool) {
    return switch (tool) {
      case DIVVY, DUCKDB -> true;
      case POLARS -> !polars.isEmpty();
      case SPARK -> !spark.isEmpty();
      case CAT -> output == input.format;
    };
  }
}
