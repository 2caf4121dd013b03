package dev.divvy.iceberg.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.value.ColumnNames;
import java.io.Closeable;
import java.io.File;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SessionCatalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.rest.RESTUtil;

/** Connects to a REST or a JDBC catalog. */
final class Catalogs {
  private static final String PROPERTY_PREFIX = "divvy.catalog.";
  private static final String VARIABLE_PREFIX = "DIVVY_CATALOG_";

  /** A catalog, and what ends the connection to it. */
  record Connection(Catalog catalog, Closeable closing) {}

  private Catalogs() {}

  static Connection connect(String uri, TableIdentifier table, StorageIO io) throws SQLException {
    Map<String, String> properties = properties(uri);
    if (uri.startsWith("jdbc:")) {
      if (uri.matches("jdbc:sqlite:[^:?]+")
          && !new File(uri.substring("jdbc:sqlite:".length())).isFile()) {
        throw new BadInputException(
            uri + " names no file; check the path"); // The driver would make one.
      }
      properties.putIfAbsent("warehouse", "none"); // It is only for new tables.
      JdbcCatalog catalog = new JdbcCatalog(any -> io, null, false);
      catalog.initialize(
          properties.containsKey("name")
              ? properties.get("name")
              : nameOfJdbcCatalog(uri, properties, table),
          properties);
      return new Connection(catalog, catalog);
    } else if (!uri.matches("(?i)https?://[^@]+")) {
      throw new BadInputException(
          Message.of(
              Option.CATALOG,
              " takes a URL that starts with http://, https:// or jdbc:; give a REST catalog's secret in ",
              VARIABLE_PREFIX,
              "TOKEN or ",
              VARIABLE_PREFIX,
              "CREDENTIAL"));
    }
    properties.putIfAbsent("rest-metrics-reporting-enabled", "false");
    RESTSessionCatalog catalog =
        new RESTSessionCatalog(
            config ->
                HTTPClient.builder(config)
                    .uri(config.get("uri"))
                    .withHeaders(RESTUtil.configHeaders(config))
                    .build(),
            (session, config) -> io);
    catalog.initialize("rest", properties);
    return new Connection(catalog.asCatalog(SessionCatalog.SessionContext.createEmpty()), catalog);
  }

  /** In a variable's name, two underscores stand for a dot, and one for a hyphen. */
  private static Map<String, String> properties(String uri) {
    Map<String, String> properties = new HashMap<>();
    System.getenv()
        .forEach(
            (name, value) -> {
              if (name.startsWith(VARIABLE_PREFIX)) {
                properties.put(
                    name.substring(VARIABLE_PREFIX.length())
                        .toLowerCase(Locale.ROOT)
                        .replace("__", ".")
                        .replace('_', '-'),
                    value);
              }
            });
    for (String name : System.getProperties().stringPropertyNames()) {
      if (name.startsWith(PROPERTY_PREFIX)) {
        properties.put(name.substring(PROPERTY_PREFIX.length()), System.getProperty(name));
      }
    }
    properties.put("uri", uri);
    return properties;
  }

  /** One database can hold several catalogs, and each of its rows has the name of one. */
  private static String nameOfJdbcCatalog(
      String uri, Map<String, String> properties, TableIdentifier table) throws SQLException {
    List<String> names = new ArrayList<>();
    try (java.sql.Connection database =
            DriverManager.getConnection(
                uri, properties.get("jdbc.user"), properties.get("jdbc.password"));
        PreparedStatement query =
            database.prepareStatement(
                "SELECT catalog_name FROM iceberg_tables WHERE table_namespace = ? AND table_name = ?")) {
      query.setString(1, table.namespace().toString());
      query.setString(2, table.name());
      try (ResultSet rows = query.executeQuery()) {
        while (rows.next()) {
          names.add(rows.getString(1));
        }
      }
    }
    if (names.size() > 1) {
      throw new BadInputException(
          "the catalogs "
              + ColumnNames.list(names)
              + " each have a table "
              + table
              + "; choose one with "
              + VARIABLE_PREFIX
              + "NAME");
    }
    return names.isEmpty() ? "default" : names.get(0);
  }

  /** A message from a catalog or its driver, without the URL and the secrets that it may repeat. */
  static String withoutSecrets(String message, String uri) {
    String text = uri.startsWith("jdbc:") ? message.replace(uri, "the catalog's URL") : message;
    for (Map.Entry<String, String> property : properties(uri).entrySet()) {
      if (property.getKey().matches("(?i).*(token|credential|password|secret|authorization).*")) {
        for (String part : property.getValue().split("[: ]", -1)) {
          text = part.isEmpty() ? text : text.replace(part, "***");
        }
      }
    }
    return text;
  }
}
