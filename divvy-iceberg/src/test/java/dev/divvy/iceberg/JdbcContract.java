package dev.divvy.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What Divvy does in every database. Each test starts without a catalog. */
abstract class JdbcContract extends CatalogContract {
  @TempDir Path folder;
  private final List<JdbcCatalog> opened = new ArrayList<>();

  /** The properties that log in to the database. */
  abstract Map<String, String> login();

  abstract boolean isUntouched() throws Exception;

  @BeforeEach
  void configure() {
    login().forEach(CatalogContract::set);
    set("warehouse", folder.resolve("warehouse").toString());
  }

  @AfterEach
  void disconnect() {
    opened.forEach(JdbcCatalog::close);
  }

  @Override
  JdbcCatalog judge() {
    return catalog("default");
  }

  JdbcCatalog catalog(String called) {
    Map<String, String> properties = new HashMap<>(login());
    properties.putAll(Map.of("uri", url(), "warehouse", folder.resolve(called).toString()));
    JdbcCatalog catalog = new JdbcCatalog();
    catalog.setConf(new Configuration());
    catalog.initialize(called, properties);
    opened.add(catalog);
    return catalog;
  }

  @Test
  void onlyANewTableMakesTheCatalog() throws Exception {
    assertThatThrownBy(() -> read(name))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("check");
    writing(0, 4).dryRun(true).iceberg(name);
    System.clearProperty("divvy.catalog.warehouse");
    for (boolean dryRun : List.of(true, false)) {
      assertThatThrownBy(() -> writing(0, 4).dryRun(dryRun).iceberg(name))
          .isInstanceOf(BadInputException.class)
          .hasMessageContaining("DIVVY_CATALOG_WAREHOUSE");
    }
    assertThat(isUntouched()).isTrue();
    assertThat(folder.resolve("warehouse")).doesNotExist();
  }

  @Test
  void aNewTableGoesToTheCatalogThatHasItsNamespace() {
    writing(0, 1).iceberg("first.events");
    catalog("spark")
        .createNamespace(
            Namespace.of(namespace), Map.of("location", folder.resolve("own").toString()));
    assertThatThrownBy(() -> writing(0, 1).iceberg("other.events"))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("default", "spark", "DIVVY_CATALOG_NAME");

    System.clearProperty("divvy.catalog.warehouse");
    writing(0, 1).iceberg(name);
    assertThat(catalog("spark").loadTable(TableIdentifier.parse(name)).location())
        .isEqualTo(folder.resolve("own/events").toString());
  }

  @Test
  void aNewTableNeverSharesTheFolderOfOneThatWasRenamed() throws IOException {
    writing(0, 4).iceberg(name);
    String taken = judged().location();
    assertThat(taken).isEqualTo(folder.resolve("warehouse/" + namespace + "/events").toString());
    judge().renameTable(TableIdentifier.parse(name), TableIdentifier.of(namespace, "old"));

    writing(4, 6).iceberg(name);

    assertThat(judged().location()).isNotEqualTo(taken);
    assertThat(judgedIds()).isEqualTo(range(4, 6));
  }
}
