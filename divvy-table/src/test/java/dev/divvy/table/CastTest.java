package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The kernels print and parse values as bytes. The JDK's own printing and parsing judge them. */
class CastTest extends TableFixture {
  private static final int ROWS = 3000;

  private final Random random = new Random(15);

  /** Of any number of digits, so that short and long spellings are equally common. */
  private long number(int bits) {
    return random.nextLong() >> (64 - 1 - random.nextInt(bits));
  }

  private BigInteger wide() {
    BigInteger size = new BigInteger(1 + random.nextInt(126), random);
    return random.nextBoolean() ? size : size.negate();
  }

  private Instant moment() {
    return Instant.ofEpochSecond(
        number(40), random.nextInt(1000) * List.of(0, 1000, 1_000_000).get(random.nextInt(3)));
  }

  private Object valueOf(String type) {
    return switch (type) {
      case "boolean" -> random.nextBoolean();
      case "int" -> (int) number(32);
      case "long" -> number(64);
      case "float" -> (float) (number(24) / Math.pow(10, random.nextInt(8)));
      case "double" ->
          random.nextBoolean()
              ? number(53) / Math.pow(10, random.nextInt(20))
              : Double.longBitsToDouble(random.nextLong() & ~(1L << 52));
      case "decimal(9,2)" -> BigDecimal.valueOf(number(29), 2);
      case "decimal(18,18)" -> BigDecimal.valueOf(number(59), 18);
      case "decimal(30,4)" -> BigDecimal.valueOf(number(64), 4);
      case "decimal(38,25)" -> BigDecimal.valueOf(number(64), 10 + random.nextInt(16)).setScale(25);
      case "decimal(38,0)" -> new BigDecimal(wide());
      case "decimal(38,7)" -> new BigDecimal(wide(), 7);
      case "decimal(38,38)" -> new BigDecimal(wide(), 38);
      case "uuid" -> new UUID(random.nextLong(), number(64));
      case "date" -> LocalDate.ofEpochDay(number(24));
      case "time" -> LocalTime.ofInstant(moment(), ZoneOffset.UTC);
      case "timestamp" -> moment();
      case "timestamp_ntz" -> LocalDateTime.ofInstant(moment(), ZoneOffset.UTC);
      default ->
          random
              .ints(random.nextInt(6), 0, 12)
              .mapToObj(i -> "a é\",\\\n\t/€'|".substring(i, i + 1))
              .collect(Collectors.joining());
    };
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "boolean",
        "int",
        "long",
        "float",
        "double",
        "decimal(9,2)",
        "decimal(18,18)",
        "decimal(30,4)",
        "decimal(38,25)",
        "decimal(38,0)",
        "decimal(38,7)",
        "decimal(38,38)",
        "uuid",
        "date",
        "time",
        "timestamp",
        "timestamp_ntz",
        "string"
      })
  void aValueSurvivesEveryConversion(String type) {
    Schema schema = Schema.parse("id int, v " + type);
    List<Row> rows =
        IntStream.range(0, ROWS)
            .mapToObj(i -> Row.of(i, i % 9 == 0 ? null : valueOf(type)))
            .toList();
    Table.of(divvy, schema, rows).write().parquet(folder.path("in.parquet"));

    for (String text : List.of("out.csv", "out.jsonl")) {
      open("in.parquet").write().save(folder.path(text));
      Table typed = Table.read(divvy, folder.path(text), ReadOptions.defaults().schema(schema));
      typed.write().parquet(folder.path(text + ".parquet"));

      assertThat(open(text + ".parquet").rows().collect()).isEqualTo(rows);
      assertThat(typed.compare(open("in.parquet"), true).difference()).isEmpty();
    }
    assertThat(open("out.csv").rows().map(row -> row.getString("v")).collect())
        .isEqualTo(rows.stream().map(row -> row.getString(1)).toList());
  }

  @Test
  void doublesOfEveryLengthAreInferredAndParsedExactly() throws IOException {
    List<Double> values =
        random
            .doubles(20_000)
            .map(value -> value * Math.pow(10, random.nextInt(12) - 4))
            .boxed()
            .toList();
    String records =
        values.stream()
            .map(
                value ->
                    "{\"v\":"
                        + new BigDecimal(value).round(new MathContext(17)).toPlainString()
                        + "}\n")
            .collect(Collectors.joining());

    table("in.jsonl", records).write().parquet(folder.path("out.parquet"));

    assertThat(open("out.parquet").rows().map(row -> row.get("v")).collect()).isEqualTo(values);
  }

  /** Beside powers of two and ten, with few bits or digits, and of any kind. */
  private double awkward(int i, boolean isFloat) {
    double near = i % 2 == 0 ? Math.pow(10, i % 41 - 20) : Math.scalb(1.0, i % 127 - 60);
    return switch (i % 5) {
      case 0 ->
          near + (random.nextInt(9) - 4) * (isFloat ? Math.ulp((float) near) : Math.ulp(near));
      case 1 -> number(53) / Math.pow(10, random.nextInt(18));
      case 2 -> near * number(20) / 1024;
      default -> near * random.nextGaussian();
    };
  }

  @Test
  void aNumberIsPrintedWithItsFewestDigits() throws IOException {
    List<Row> rows = new ArrayList<>();
    List<String> lines = new ArrayList<>();
    for (int i = 0; i < 30_000; i++) {
      double wide = awkward(i, false);
      float narrow = (float) awkward(i, true);
      rows.add(Row.of(wide, narrow));
      lines.add(NumberOutput.toString(wide, true) + "," + NumberOutput.toString(narrow, true));
    }

    assertThat(
            saved(Table.of(divvy, Schema.parse("d double, f float"), rows), ".csv").lines().skip(1))
        .isEqualTo(lines);
  }

  @Test
  void textNearlyHalfwayBetweenTwoNumbersGivesTheNearerOne() throws IOException {
    StringBuilder csv = new StringBuilder("d,f\n");
    List<Row> expected = new ArrayList<>();
    for (int i = 0; i < 30_000; i++) {
      double wide = random.nextGaussian() * Math.pow(10, i % 25 - 8);
      float narrow = (float) (wide / 1e10);
      MathContext digits = new MathContext(15 + random.nextInt(5));
      String d =
          new BigDecimal(wide).add(new BigDecimal(Math.ulp(wide) / 2), digits).toPlainString();
      String f =
          new BigDecimal(narrow).add(new BigDecimal(Math.ulp(narrow) / 2), digits).toString();
      csv.append(d).append(d.contains(".") ? "," : ".0,").append(f).append('\n');
      expected.add(Row.of(Double.parseDouble(d), Float.parseFloat(f)));
    }

    ReadOptions typed = ReadOptions.defaults().schema(Schema.parse("d double, f float"));
    table("in.csv", csv.toString(), typed).write().parquet(folder.path("out.parquet"));

    assertThat(open("out.parquet").rows().collect()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "0.30000000000000004 | 12.5 | double",
        "0.0012345678901234567 | 123.45678901234567 | double",
        "12.340000000000000000 | 1.5 | decimal(38,18)",
        "0.000021000000000000 | 0.050000000000000001 | decimal(18,18)",
        "12.3400000000000 | 1.5 | decimal(18,13)",
        "0.30000000000000005 | 1.5 | decimal(18,17)",
        "1234567890123.5 | 0.00000001 | decimal(38,8)"
      })
  void numbersThatWerePrintedFromDoublesAreDoubles(String one, String other, String type)
      throws IOException {
    table("in.csv", "v\n" + one + "\n" + other + "\n", ReadOptions.defaults().inferTypes(true))
        .write()
        .parquet(folder.path("out.parquet"));

    assertThat(open("out.parquet").schema()).isEqualTo(Schema.parse("v " + type));
  }

  @Test
  void mapsAndBytesArePrintedAsJson() throws IOException {
    Schema schema =
        Schema.of(
            List.of(
                new Column(
                    "m", new Type.MapOf(Type.STRING, new Type.MapOf(Type.INT, Type.BINARY)))));
    List<Row> rows = new ArrayList<>();
    List<String> lines = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      Map<String, Object> map = new LinkedHashMap<>();
      List<String> members = new ArrayList<>();
      for (int key = 0; key < i % 20; key++) {
        byte[] bytes = new byte[random.nextInt(9)];
        random.nextBytes(bytes);
        map.put("k\"" + key, key % 3 == 0 ? Map.of(-key, bytes) : key % 3 == 1 ? Map.of() : null);
        String inner = "{\"" + -key + "\":\"" + Base64.getEncoder().encodeToString(bytes) + "\"}";
        members.add("\"k\\\"" + key + "\":" + List.of(inner, "{}", "null").get(key % 3));
      }
      rows.add(Row.of(i % 7 == 0 ? null : (Object) map));
      lines.add("{\"m\":" + (i % 7 == 0 ? "null" : "{" + String.join(",", members) + "}") + "}");
    }
    Table.of(divvy, schema, rows).write().parquet(folder.path("in.parquet"));

    assertThat(saved(open("in.parquet"), ".jsonl").lines()).isEqualTo(lines);
  }

  @ParameterizedTest
  @ValueSource(strings = {"x,y\n1,2\n3,5\n", "y,x\n1,2\n3,4\n", "x;y\n1,2\n3,4\n"})
  void verifySeesThroughTextOfTheSameSize(String other) throws IOException {
    ReadOptions semicolons =
        other.contains(";") ? ReadOptions.defaults().delimiter(';') : ReadOptions.defaults();

    assertThat(
            table("a.csv", "x,y\n1,2\n3,4\n")
                .compare(table("b.csv", other, semicolons), false)
                .onlyInA())
        .isPositive();
  }

  @Test
  void verifySeesValuesThatChangePlacesBetweenRows() throws IOException {
    table("a.csv", "x,y\n1,2\n3,4\n").write().parquet(folder.path("a.parquet"));
    table("b.csv", "x,y\n1,4\n3,2\n").write().parquet(folder.path("b.parquet"));

    assertThat(open("a.parquet").compare(open("b.parquet"), false).onlyInA()).isEqualTo(2);
    assertThat(open("a.csv").compare(open("b.parquet"), false).onlyInB()).isEqualTo(2);
  }

  @Test
  void aLibraryErrorNamesTheJavaOption() {
    assertThatThrownBy(() -> table("a.csv", "x\n1\n").write().csv(folder.write("b.csv", "")))
        .hasMessageContaining("TableWriter.overwrite")
        .hasMessageNotContaining("--");
  }

  @Test
  void verifySeesAMemberWithAnotherName() throws IOException {
    table("a.jsonl", "{\"s\":{\"Aa\":1}}\n").write().parquet(folder.path("a.parquet"));
    table("b.jsonl", "{\"s\":{\"BB\":1}}\n").write().parquet(folder.path("b.parquet"));

    assertThat(open("a.parquet").compare(open("b.parquet"), false).isSame()).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "json | 1.5 | 15e-1",
        "json | 1e2 | 1E2",
        "json | \"a\" | \"\\u0061\"",
        "json | {\"a\":1,\"b\":2} | {\"b\":2, \"a\":1}",
        "double | 1.50 | 1.5",
        "timestamp | \"2024-03-01T10:00:00Z\" | \"2024-03-01T11:00:00+01:00\""
      })
  void twoSpellingsOfAKeyStayTogether(String type, String one, String other) throws IOException {
    Table table =
        table(
            "in.jsonl",
            "{\"k\":" + one + "}\n{\"k\":" + other + "}\n",
            ReadOptions.defaults().schema(Schema.parse("k " + type)));

    assertThat(table.repartition(2, "k").partitionSizes()).containsExactlyInAnyOrder(2L, 0L);
    assertThat(table.inspect("k").heaviestKeys()).hasSize(1);
  }

  @Test
  void aFileUriWithAHostIsRefused() {
    assertRefused(() -> Table.read(divvy, "file://data/in.csv"), "names the host data");
  }

  @Test
  void aFunctionsTimesKeepEveryDigit() {
    List<Row> rows =
        List.of(
            Row.of(Instant.ofEpochSecond(1, 1), LocalDate.MAX),
            Row.of(Instant.EPOCH, LocalDate.EPOCH));

    assertThat(
            Table.of(divvy, Schema.parse("at timestamp, day date"), rows)
                .repartition(1)
                .rows()
                .collect())
        .isEqualTo(rows);
  }
}
