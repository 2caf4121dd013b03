package dev.divvy.iceberg.internal;

import static dev.divvy.iceberg.internal.Catalogs.VARIABLE_PREFIX;
import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.iceberg.internal.Catalogs.Creation;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.io.Location;
import dev.divvy.table.internal.value.ColumnNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/**
 * A table in a JDBC catalog. One database can hold several catalogs, and each of its rows has the
 * name of one. The database's own tables, and SQLite's file, are made only with a new table.
 */
final class JdbcConnection implements Catalogs.Connection {
  private static final String TABLES = "iceberg_tables";
  private static final String NAMESPACES = "iceberg_namespace_properties";

  /** The library requires one, though every new table is given its folder. */
  private static final String NO_WAREHOUSE = "none:";

  private static final Pattern SQLITE =
      Pattern.compile("jdbc:sqlite:(?:file:(?!.*%))?([^:?]+)(\\?.*)?");

  /** The database has no catalog, so a reader has more likely mistaken its URL than the table. */
  static final class NoCatalogException extends NoSuchTableException {
    NoCatalogException(String message) {
      super("%s", message);
    }
  }

  private final Map<String, String> properties;
  private final String uri;
  private final TableIdentifier table;
  private final StorageIO io;
  private final @Nullable Path file;
  private final List<JdbcCatalog> opened = new ArrayList<>();

  JdbcConnection(Map<String, String> properties, TableIdentifier table, StorageIO io) {
    this.properties = properties;
    this.uri = requireNonNull(properties.get("uri"));
    this.table = table;
    this.io = io.using(new TableAccess(properties));
    Matcher sqlite = SQLITE.matcher(uri);
    this.file = sqlite.matches() ? Path.of(sqlite.group(1)).toAbsolutePath() : null;
  }

  /** The driver would make one for a mere look. */
  private boolean lacksFile() {
    return file != null && !Files.isRegularFile(file);
  }

  @Override
  public Table load() throws SQLException {
    if (lacksFile()) {
      throw new NoCatalogException("jdbc:sqlite:" + file + " names no file; check the path");
    }
    Set<String> names;
    try (Connection database = connect()) {
      if (!has(database, TABLES)) {
        throw new NoCatalogException("the database holds no Iceberg catalog; check its URL");
      }
      names =
          properties.containsKey("name")
              ? Set.of(properties.get("name"))
              : catalogsIn(
                  database,
                  TABLES,
                  " WHERE table_namespace = ? AND table_name = ?",
                  table.namespace().toString(),
                  table.name());
    }
    if (names.isEmpty()) {
      throw new NoSuchTableException("no catalog has %s", table);
    }
    return open(onlyOne(names, "each have a table " + table), false).loadTable(table);
  }

  @Override
  public void requireCreatable() throws SQLException {
    parentFolder(nameForNewTable());
  }

  @Override
  public Creation create(TableMetadata wanted) throws IOException, SQLException {
    String name = nameForNewTable();
    String folder = freeFolderIn(parentFolder(name));
    if (file != null && lacksFile()) {
      Files.createDirectories(file.getParent());
    }
    JdbcCatalog catalog = open(name, true);
    Catalogs.makeNamespace(table.namespace(), catalog);
    return Creation.staged(Catalogs.builder(catalog, table, wanted).withLocation(folder));
  }

  /** The catalog that has the table's namespace, or else the only one. */
  private String nameForNewTable() throws SQLException {
    if (properties.containsKey("name") || lacksFile()) {
      return properties.getOrDefault("name", "default");
    }
    try (Connection database = connect()) {
      String namespace = table.namespace().toString();
      Set<String> names = catalogsIn(database, TABLES, " WHERE table_namespace = ?", namespace);
      names.addAll(catalogsIn(database, NAMESPACES, " WHERE namespace = ?", namespace));
      if (names.isEmpty()) {
        names.addAll(catalogsIn(database, TABLES, ""));
        names.addAll(catalogsIn(database, NAMESPACES, ""));
      }
      return names.isEmpty() ? "default" : onlyOne(names, "could each take the table " + table);
    }
  }

  /** Other engines read a table's location, so it must not depend on the working folder. */
  private String parentFolder(String name) throws SQLException {
    String warehouse = properties.getOrDefault("warehouse", "");
    if (!warehouse.isBlank()) {
      return Listing.join(
          warehouse.matches("file:/.*|.*://.*")
              ? warehouse
              : io.locate(warehouse).normalize().toString(),
          String.join("/", table.namespace().levels()));
    } else if (!lacksFile()) {
      try (Connection database = connect()) {
        JdbcCatalog catalog = has(database, NAMESPACES) ? open(name, false) : null;
        if (catalog != null && catalog.namespaceExists(table.namespace())) {
          // A namespace that names no folder reports one in the stand-in for a warehouse.
          String folder = catalog.loadNamespaceMetadata(table.namespace()).get("location");
          if (folder != null && !folder.startsWith(NO_WAREHOUSE)) {
            return folder;
          }
        }
      }
    }
    throw new BadInputException(
        "the catalog does not say where a new table goes; set "
            + VARIABLE_PREFIX
            + "WAREHOUSE to the folder that is to hold "
            + table);
  }

  /**
   * A folder that is in use, as by a table that was renamed, is passed over, since a vacuum of
   * either table would delete the other's files.
   */
  private String freeFolderIn(String parent) throws IOException {
    String usual = Listing.join(parent, table.name());
    Location folder = io.locate(usual);
    return folder.isFolder() && !folder.io().list(folder).isEmpty()
        ? usual + "-" + UUID.randomUUID()
        : usual;
  }

  private JdbcCatalog open(String name, boolean makesOwnTables) {
    Map<String, String> all = new HashMap<>(properties);
    all.put("warehouse", NO_WAREHOUSE);
    JdbcCatalog catalog = new JdbcCatalog(any -> io, null, makesOwnTables);
    opened.add(catalog);
    catalog.initialize(name, all);
    return catalog;
  }

  private Connection connect() throws SQLException {
    Properties login = new Properties();
    login.putAll(PropertyUtil.propertiesWithPrefix(properties, JdbcCatalog.PROPERTY_PREFIX));
    return DriverManager.getConnection(uri, login);
  }

  /** Some databases turn all names to upper case. */
  private static boolean has(Connection database, String own) throws SQLException {
    for (String spelling : List.of(own, own.toUpperCase(Locale.ROOT))) {
      try (ResultSet found = database.getMetaData().getTables(null, null, spelling, null)) {
        if (found.next()) {
          return true;
        }
      }
    }
    return false;
  }

  private static Set<String> catalogsIn(
      Connection database, String own, String where, String... values) throws SQLException {
    Set<String> names = new TreeSet<>();
    if (has(database, own)) {
      try (PreparedStatement query =
          database.prepareStatement("SELECT DISTINCT catalog_name FROM " + own + where)) {
        for (int i = 0; i < values.length; i++) {
          query.setString(i + 1, values[i]);
        }
        try (ResultSet rows = query.executeQuery()) {
          while (rows.next()) {
            names.add(rows.getString(1));
          }
        }
      }
    }
    return names;
  }

  private static String onlyOne(Set<String> names, String doubt) {
    if (names.size() > 1) {
      throw new BadInputException(
          "the catalogs "
              + ColumnNames.list(List.copyOf(names))
              + " "
              + doubt
              + "; choose one with "
              + VARIABLE_PREFIX
              + "NAME");
    }
    return names.iterator().next();
  }

  @Override
  public void close() {
    opened.forEach(JdbcCatalog::close);
  }
}
