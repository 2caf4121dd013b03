package dev.divvy.benchmarks;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** DuckDB's process: runs the SQL script that is its one argument. */
final class DuckDbMain {
  private DuckDbMain() {}

  public static void main(String[] args) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement()) {
      String threads = System.getenv(Projector.DUCKDB_THREADS);
      statement.execute((threads == null ? "" : "SET threads = " + threads + ";") + args[0]);
    }
  }
}
