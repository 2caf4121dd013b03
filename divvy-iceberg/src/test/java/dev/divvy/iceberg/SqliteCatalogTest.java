package dev.divvy.iceberg;

import java.nio.file.Files;
import java.util.Map;

/** A catalog whose file, and even its folder, is not there yet. */
class SqliteCatalogTest extends JdbcContract {
  @Override
  String url() {
    return "jdbc:sqlite:" + folder.resolve("new/catalog.db");
  }

  @Override
  Map<String, String> login() {
    return Map.of();
  }

  @Override
  boolean isUntouched() {
    return Files.notExists(folder.resolve("new"));
  }
}
