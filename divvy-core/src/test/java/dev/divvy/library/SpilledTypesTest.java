package dev.divvy.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Pair;
import dev.divvy.error.BadInputException;
import dev.divvy.function.Fn;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Period;
import java.time.ZonedDateTime;
import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What comes back from disk, with no registration. */
class SpilledTypesTest extends LibraryTest {
  public record Point(int x, Double y) {}

  private record Order<T>(String id, List<Point> points, Optional<T> note, Sign sign) {}

  private enum Sign {
    PLUS,
    MINUS {
      @Override
      public String toString() {
        return "-";
      }
    }
  }

  /** It has no constructor without arguments, is not serializable, and may be part of a cycle. */
  private static final class Node {
    final String name;
    final List<Node> neighbours = new ArrayList<>();

    Node(String name) {
      this.name = name;
    }
  }

  /** Its elements would not rebuild it, and the fields that it inherits are closed. */
  private static final class Countdown extends AbstractList<Integer> {
    private final int from;

    Countdown(int from) {
      this.from = from;
    }

    @Override
    public Integer get(int index) {
      return from - index;
    }

    @Override
    public int size() {
      return from;
    }
  }

  private static final class Restored implements Serializable {
    private static final long serialVersionUID = 1;
    private final String text;
    private transient int length;

    Restored(String text) {
      this.text = text;
      this.length = text.length();
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      length = text.length();
    }
  }

  static Stream<Arguments> values() {
    Point point = new Point(1, null);
    TreeSet<String> backwards = new TreeSet<>(Comparator.reverseOrder());
    backwards.addAll(List.of("a", "b"));
    return Stream.of(
            null,
            "gr\u00fc\u00dfe \ud83d\ude00",
            Double.NaN,
            new int[][] {{1}, null},
            point,
            new Order<>("o", List.of(point, point), Optional.of(point), Sign.MINUS),
            new Order<>(null, null, Optional.empty(), null),
            Pair.of(null, Pair.of(Sign.PLUS, Sign.MINUS)),
            List.of(Sign.MINUS, Sign.MINUS),
            List.of(),
            List.of(1, 2, 3),
            Set.of(point),
            Map.of("a", List.of(point), "b", Map.of()),
            Stream.of(1, null).toList(),
            Arrays.asList(null, point),
            new ArrayList<>(List.of(1, 2, 3)).subList(1, 2),
            Collections.nCopies(2, point),
            Collections.singletonMap(null, null),
            Collections.unmodifiableList(Arrays.asList(point, null)),
            Collections.unmodifiableMap(new HashMap<>(Map.of(1, point))),
            Collections.unmodifiableSortedSet(backwards),
            new HashMap<>(Map.of(1, point)).keySet(),
            new HashMap<>(Map.of(1, point)).entrySet(),
            Map.entry("a", point),
            new AbstractMap.SimpleEntry<>(point, null),
            EnumSet.of(Sign.MINUS),
            EnumSet.noneOf(Sign.class),
            new EnumMap<>(Map.of(DayOfWeek.MONDAY, point)),
            new CopyOnWriteArrayList<>(List.of(point, Pair.of(point, 1))),
            OptionalLong.of(3),
            LocalDate.of(2024, 2, 29),
            Instant.ofEpochSecond(-1, 1),
            ZonedDateTime.parse("2024-10-27T02:30+01:00[Europe/Berlin]"),
            ZonedDateTime.parse("2024-10-27T02:30+02:00[Europe/Berlin]"),
            Duration.ofNanos(-1),
            Period.of(1, 2, 3),
            Timestamp.from(Instant.ofEpochSecond(1, 123_456_789)),
            Timestamp.from(Instant.ofEpochSecond(-1, 1)),
            new BigDecimal("0.00"),
            new BigDecimal("-12345678901234567890.10"),
            BigInteger.TWO.pow(100),
            new UUID(1, 2),
            URI.create("urn:divvy:test"),
            Path.of("some", "file.txt"),
            Locale.forLanguageTag("sr-Latn-RS"),
            BitSet.valueOf(new long[] {5}),
            ByteBuffer.wrap(new byte[] {1, 2, 3}, 1, 2))
        .map(value -> Arguments.of(new Object[] {value}));
  }

  /** Two references to the value, through one spilled batch. */
  private <T> T spilled(T value) {
    List<T> rows = cramped.parallelize(Arrays.asList(value, value), 1).repartition(1).collect();
    assertThat(cramped.lastReport().spilledRows()).isEqualTo(2);
    return rows.get(1);
  }

  @ParameterizedTest
  @MethodSource("values")
  void aValueComesBackEqual(Object value) {
    assertThat(spilled(value)).isEqualTo(value);
  }

  @Test
  void aPlainObjectComesBackWithItsCycle() {
    Node node = new Node("a");
    node.neighbours.add(node);
    Node copy = spilled(node);
    assertThat(copy).isNotSameAs(node);
    assertThat(copy.name).isEqualTo("a");
    assertThat(copy.neighbours).containsExactly(copy);
  }

  @Test
  void aClassMayRestoreItself() {
    assertThat(spilled(new Restored("four")).length).isEqualTo(4);
  }

  @Test
  void aSortedSetKeepsItsOrder() {
    TreeSet<String> byCase = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    byCase.addAll(List.of("B", "a"));
    assertThat(spilled(Collections.unmodifiableSortedSet(byCase))).containsExactly("a", "B");
  }

  @Test
  void aSerializableLambdaComesBackWithWhatItCaptured() throws Exception {
    Point point = new Point(3, null);
    Fn<Integer, Integer> plus = x -> x + point.x();
    assertThat(spilled(plus).call(4)).isEqualTo(7);
  }

  @Test
  void summaryStatisticsServeAsAZero() {
    LongSummaryStatistics all =
        cramped
            .range(1, 5, 3)
            .aggregate(
                new LongSummaryStatistics(),
                (some, x) -> {
                  some.accept(x);
                  return some;
                },
                (some, more) -> {
                  some.combine(more);
                  return some;
                });
    assertThat(spilled(all)).hasToString(new LongSummaryStatistics(4, 1, 4, 10).toString());
  }

  @Test
  void whatCannotBeSpilledIsNamed() {
    Runnable notSerializable = () -> {};
    assertThatThrownBy(() -> spilled(Thread.currentThread()))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("cannot serialize a java.lang.Thread");
    assertThatThrownBy(() -> spilled(Pair.of(1, notSerializable)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("SpilledTypesTest$$Lambda");
    assertThatThrownBy(() -> spilled(new Countdown(3)))
        .hasMessageContaining("cannot serialize a " + Countdown.class.getName());
    assertThat(spilled(List.of(1))).as("the codec still works").containsExactly(1);
  }
}
