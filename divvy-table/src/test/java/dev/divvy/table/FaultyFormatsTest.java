package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A bug in a format must not reach the user's data. */
class FaultyFormatsTest extends TableFixture {
  private void assertStops(Table table, String output, String message) throws IOException {
    Map<String, String> before = folder.files();

    assertThatThrownBy(() -> table.write().overwrite().save(folder.path(output)))
        .hasMessageContaining(message);
    assertThat(folder.files()).isEqualTo(before);
  }

  @Test
  void theRowCheckStopsAFormatThatLosesARow() throws IOException {
    Table all = table("in.csv", "id,k\n1,a\n2,b\n3,c\n");
    Table named =
        Table.read(divvy, folder.path("in.csv"), ReadOptions.defaults().sourceColumn("file"));

    for (Table table :
        List.of(
            all,
            all.select("k"),
            all.drop("k"),
            named,
            all.sortBy("k desc").select("id").coalesce(1))) {
      assertStops(table, "new.lossy", "3 rows went in but 2 came out");
    }
  }

  @Test
  void theReadBackStopsAFormatThatDamagesAFile() throws IOException {
    folder.write("old.damaging", "id int|k string\n0|\"z\"\n");

    assertStops(
        table("in.csv", "id,k\n1,a\n2,b\n3,c\n"), "old.damaging", "3 rows went in but 2 came out");
  }
}
