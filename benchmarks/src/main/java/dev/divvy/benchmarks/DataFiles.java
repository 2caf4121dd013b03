package dev.divvy.benchmarks;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;

/** The files of one table, and what DuckDB finds in them. */
record DataFiles(List<Path> paths) {
  /** The rows, whatever their order, their quoting and the files or key folders they are in. */
  record Fingerprint(long rows, String checksum) {}

  /** The files in a folder and its subfolders, less markers such as {@code _SUCCESS}. */
  static DataFiles under(Path folder) throws IOException {
    try (Stream<Path> tree = Files.walk(folder)) {
      return new DataFiles(
          tree.filter(Files::isRegularFile)
              .filter(file -> !file.getFileName().toString().matches("[._].*"))
              .sorted()
              .toList());
    }
  }

  long bytes() {
    return paths.stream().mapToLong(path -> path.toFile().length()).sum();
  }

  /** The names of the columns, joined by commas. */
  String columns(Format format) throws SQLException {
    return query(
        "SELECT string_agg(column_name, ',') FROM (DESCRIBE FROM "
            + format.duckDbReader(sqlList())
            + ")",
        row -> row.getString(1));
  }

  Fingerprint fingerprint(Format format, String columns) throws SQLException {
    return fingerprint(format, columns, "");
  }

  /** As if each row were there once. */
  Fingerprint distinctFingerprint(Format format, String columns) throws SQLException {
    return fingerprint(format, columns, "DISTINCT");
  }

  private Fingerprint fingerprint(Format format, String columns, String quantifier)
      throws SQLException {
    String sql =
        "SELECT count(*), sum(h) FROM (SELECT %s hash(%s) AS h FROM %s)"
            .formatted(quantifier, columns, format.duckDbReader(sqlList()));
    return query(sql, row -> new Fingerprint(row.getLong(1), row.getString(2)));
  }

  /** DuckDB's time to read every value. Hashing them keeps it from answering from statistics. */
  double secondsToScan(Format format) throws SQLException {
    String all = columns(format);
    long fastest = Long.MAX_VALUE;
    for (int run = 0; run < 2; run++) {
      long start = System.nanoTime();
      fingerprint(format, all);
      fastest = Math.min(fastest, System.nanoTime() - start);
    }
    return fastest / 1e9;
  }

  /** How many rows have a smaller value of a column than the row before. */
  long descents(Format format, String column) throws SQLException {
    return query(
        "SELECT count(*) FROM (SELECT %1$s < lag(%1$s) OVER () AS falls FROM %2$s) WHERE falls"
            .formatted(column, format.duckDbReader(sqlList())),
        row -> row.getLong(1));
  }

  String sqlList() {
    return paths.stream()
        .map(path -> "'" + path.toString().replace("'", "''") + "'")
        .collect(joining(", ", "[", "]"));
  }

  /**
   * Each query gets a database of its own, so that none is answered from an earlier one's cache.
   */
  private static <T> T query(String sql, RowReader<T> reader) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      row.next();
      return reader.read(row);
    }
  }

  /** Makes a value of a query's only row. */
  private interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }
}
