package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.table.option.Format;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** ORC is never taken for another format, or left out in silence. */
class OrcTest extends TableFixture {
  @ParameterizedTest
  @ValueSource(strings = {"part-1.snappy.ORC", "000000_0", "export.dat"})
  void itIsRefusedByName(String name) throws IOException {
    folder.write("in/a.csv", "n\n1\n");
    String file = folder.write("in/" + name, "ORC\21\0\0stripes ORC\27");

    assertRefused(() -> open("in"), name, "is ORC");
    assertRefused(
        () -> Table.read(divvy, file, ReadOptions.defaults().format(Format.CSV)), "is ORC");
  }

  @Test
  void textMayStartWithItsLetters() throws IOException {
    assertThat(
            table("people", "ORCID,name\n1,a\n", ReadOptions.defaults().format(Format.CSV)).count())
        .isOne();
  }
}
