package dev.divvy.examples;

import dev.divvy.Divvy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Iterator;
import java.util.List;

/**
 * Inserts rows in batches, over one connection a partition. Divvy closes each connection after its
 * partition's last row, and also if the job fails.
 */
final class JdbcBatches {
  private JdbcBatches() {}

  public static void main(String[] args) throws SQLException {
    // The database is in memory, and lasts as long as this first connection.
    try (Connection database = connect();
        Statement sql = database.createStatement();
        Divvy divvy = Divvy.local()) {
      sql.execute("CREATE TABLE orders (id BIGINT PRIMARY KEY, session INT DEFAULT SESSION_ID())");

      divvy
          .range(0, 10_000, 4)
          .batches(500)
          .foreachPartitionWith(JdbcBatches::connect, JdbcBatches::insert);

      show(sql, "rows inserted", "SELECT COUNT(*) FROM orders");
      show(sql, "connections used", "SELECT COUNT(DISTINCT session) FROM orders");
      show(sql, "connections left open", "SELECT COUNT(*) - 1 FROM information_schema.sessions");
    }
  }

  private static Connection connect() throws SQLException {
    return DriverManager.getConnection("jdbc:h2:mem:shop");
  }

  private static void insert(Connection connection, Iterator<List<Long>> batches)
      throws SQLException {
    connection.setAutoCommit(false);
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT INTO orders (id) VALUES (?)")) {
      while (batches.hasNext()) {
        for (long id : batches.next()) {
          insert.setLong(1, id);
          insert.addBatch();
        }
        insert.executeBatch();
      }
    }
    connection.commit();
  }

  private static void show(Statement sql, String label, String query) throws SQLException {
    try (ResultSet result = sql.executeQuery(query)) {
      result.next();
      System.out.println(label + ": " + result.getLong(1));
    }
  }
}
