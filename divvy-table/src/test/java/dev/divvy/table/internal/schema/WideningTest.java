package dev.divvy.table.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Scalars;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.type.Type;
import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The short way from INT96 gives what the way through objects does. */
class WideningTest {
  private static final Field INT96 = Field.leaf("t", Type.TIMESTAMP, Storage.ANY_MOMENT);
  private static final Field MICROS = Field.of("t", Type.TIMESTAMP);

  private static ValueList stored(Field leaf, String... moments) {
    ValueList values = new ValueList(leaf.storage().width(), moments.length, 0);
    for (String moment : moments) {
      Scalars.encode(leaf, Instant.parse(moment), values);
    }
    return values;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1970-01-01T00:00:00Z",
        "1969-12-31T23:59:59.999999Z",
        "1697-01-01T00:00:00.000001Z",
        "2243-01-01T23:59:59.999999Z",
        "0001-01-01T00:00:00Z",
        "9999-12-31T23:59:59.999999Z"
      })
  void momentsKeepTheirValues(String moment) {
    String[] all = {"2000-01-01T00:00:00Z", "2024-03-01T10:00:00.5Z", moment};
    ValueList expected = stored(MICROS, all);

    ValueList wide = Widening.widen(stored(INT96, all).slice(1, 3), INT96, MICROS);

    assertThat(IntStream.range(0, wide.count).mapToLong(wide::number))
        .containsExactly(expected.number(1), expected.number(2));
  }

  @Test
  void aMomentThatIsTooFineIsRefused() {
    assertThatThrownBy(
            () -> Widening.widen(stored(INT96, "2024-03-01T10:00:00.000000001Z"), INT96, MICROS))
        .isInstanceOf(ArithmeticException.class)
        .hasMessageContaining("000000001");
  }
}
