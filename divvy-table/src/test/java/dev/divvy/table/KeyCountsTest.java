package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.table.option.Format;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Close numbers are counted in an array, which must give what counting them in a map gives. */
class KeyCountsTest extends TableFixture {
  private static final int FILES = 6;

  @ParameterizedTest
  @CsvSource({
    "int, -20, 0",
    "int, 0, 1000",
    "int, 0, -1000",
    "int, -2147483648, 800000000",
    "long, 0, 100000",
    "long, -9223372036854775808, 10",
    "long, 9223372036854775768, -10",
    "long, -9223372036854775808, 3689348814741910000"
  })
  void theHeaviestKeysAreExactWhereverTheNumbersLie(String type, long first, long step)
      throws IOException {
    SplittableRandom dice = new SplittableRandom(first);
    Map<String, Long> counts = new TreeMap<>();
    for (int file = 0; file < FILES; file++) {
      StringBuilder text = new StringBuilder("k,v\n");
      for (int row = 0; row < 500; row++) {
        long number = first + (row % 3 == 0 ? 0 : file * step) + dice.nextInt(40);
        boolean isNull = row % 50 == 0;
        text.append(isNull ? "" : number).append(",x\n");
        counts.merge("k=" + (isNull ? "null" : number), 1L, Long::sum);
      }
      folder.write("in/" + file + ".csv", text.toString());
    }
    List<Inspection.Key> heaviest =
        counts.entrySet().stream()
            .map(key -> new Inspection.Key(key.getKey(), key.getValue()))
            .sorted(Comparator.comparingLong(key -> -key.rows()))
            .limit(5)
            .toList();
    Table text =
        Table.read(
            divvy,
            folder.path("in"),
            ReadOptions.defaults().schema(Schema.parse("k " + type + ", v string")));
    text.repartition(FILES).write().save(folder.path("packed"), Format.PARQUET);

    assertThat(text.inspect("k").heaviestKeys()).isEqualTo(heaviest);
    assertThat(open("packed").inspect("k").heaviestKeys()).isEqualTo(heaviest);
  }
}
