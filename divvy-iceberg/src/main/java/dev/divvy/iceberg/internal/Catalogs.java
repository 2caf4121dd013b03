package dev.divvy.iceberg.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import java.io.Closeable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.BaseTransaction;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.util.EnvironmentUtil;

/** Connects to a REST or a JDBC catalog. */
final class Catalogs {
  static final String VARIABLE_PREFIX = "DIVVY_CATALOG_";
  private static final String PROPERTY_PREFIX = "divvy.catalog.";

  /** The way to one table's entry in a catalog, whether that exists or not. */
  interface Connection extends Closeable {
    /**
     * Changes nothing.
     *
     * @throws org.apache.iceberg.exceptions.NoSuchTableException if there is no such table
     */
    Table load() throws IOException, SQLException;

    /** Refuses a new table that could not be made, as far as that shows without a change. */
    default void requireCreatable() throws IOException, SQLException {}

    /**
     * Makes what a new table needs, such as its namespace, and begins the table.
     *
     * @throws AlreadyExistsException if another writer was first
     */
    Creation create(TableMetadata wanted) throws IOException, SQLException;
  }

  /**
   * A new table, with the metadata that its catalog has given it.
   *
   * @param isStaged whether only its first commit makes it; if not, it exists and has no rows
   */
  record Creation(TableOperations operations, TableMetadata metadata, boolean isStaged) {
    static Creation staged(Catalog.TableBuilder builder) {
      BaseTransaction begun = (BaseTransaction) builder.createTransaction();
      return new Creation(begun.underlyingOps(), begun.currentMetadata(), true);
    }

    static Creation immediate(Catalog.TableBuilder builder) {
      TableOperations made = ((BaseTable) builder.create()).operations();
      return new Creation(made, made.current(), false);
    }
  }

  private Catalogs() {}

  /** The storage learns from the catalog how to reach the table's files. */
  static Connection connect(String uri, TableIdentifier table, StorageIO io) {
    Map<String, String> properties = properties(uri);
    if (properties.containsKey("s3.access-key-id")
        && !properties.containsKey("s3.secret-access-key")) {
      throw new BadInputException(
          "the catalog's key for S3 has no secret; give "
              + VARIABLE_PREFIX
              + "S3__SECRET_ACCESS_KEY too");
    } else if (uri.matches("jdbc:postgresql://[^?]*@.*")) {
      // The driver would take it for a host's name, and repeat it in its message.
      throw new BadInputException(
          "the catalog's URL holds a login; give that in "
              + VARIABLE_PREFIX
              + "JDBC__USER and "
              + VARIABLE_PREFIX
              + "JDBC__PASSWORD");
    } else if (isJdbc(uri)) {
      return new JdbcConnection(properties, table, io);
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
    return new RestConnection(properties, table, io);
  }

  static boolean isJdbc(String uri) {
    return uri.startsWith("jdbc:");
  }

  static Catalog.TableBuilder builder(
      Catalog catalog, TableIdentifier table, TableMetadata wanted) {
    return catalog
        .buildTable(table, wanted.schema())
        .withPartitionSpec(wanted.spec())
        .withSortOrder(wanted.sortOrder())
        .withProperties(wanted.properties());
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

  /** Makes a namespace and those above it, unless they exist. */
  static void makeNamespace(Namespace namespace, SupportsNamespaces catalog) {
    for (int depth = 1; depth <= namespace.length(); depth++) {
      Namespace level = Namespace.of(Arrays.copyOf(namespace.levels(), depth));
      try {
        if (!catalog.namespaceExists(level)) {
          catalog.createNamespace(level);
        }
      } catch (RuntimeException e) {
        if (!(e instanceof AlreadyExistsException || catalog.namespaceExists(level))) {
          throw e; // Otherwise another writer was first.
        }
      }
    }
  }

  /** A message from a catalog or its driver, without the URL and the secrets that it may repeat. */
  static String withoutSecrets(String message, String uri) {
    return withoutSecrets(message, EnvironmentUtil.resolveAll(properties(uri)));
  }

  static String withoutSecrets(String message, Map<String, String> properties) {
    String uri = properties.getOrDefault("uri", "");
    String text = isJdbc(uri) ? message.replace(uri, "the catalog's URL") : message;
    for (Map.Entry<String, String> property : properties.entrySet()) {
      if (property.getKey().matches("(?i).*(token|credential|password|secret|authorization).*")) {
        for (String part : property.getValue().split("[: ]", -1)) {
          text = part.isEmpty() ? text : text.replace(part, "***");
        }
      }
    }
    // Amazon repeats the signed headers of a request whose signature it refuses.
    return text.replaceAll("(?i)(x-amz-security-token|original-authorization):[^\\\\']*", "$1:***");
  }
}
