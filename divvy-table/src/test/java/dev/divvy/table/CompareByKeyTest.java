package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.Divvy;
import dev.divvy.table.type.Type;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Matching the rows of two tables by a key. */
class CompareByKeyTest extends TableFixture {
  private Comparison withDiff(Table a, Table b, String output, String... key) {
    return a.compareByKey(b, List.of(key), rows -> rows.write().save(folder.path(output)));
  }

  private Table parquet(String name, String csv, String schema) throws IOException {
    table(name + ".csv", csv, ReadOptions.defaults().schema(Schema.parse(schema)))
        .write()
        .parquet(folder.path(name + ".parquet"));
    return open(name + ".parquet");
  }

  @Test
  void changesAreCountedByColumnAndWrittenSideBySide() throws IOException {
    Table a = table("a.csv", "id,price,name\n1,1,w\n2,2,x\n3,3,y\n4,4,z\n");
    Table b = table("b.csv", "name,ID,price\nv,5,5\n,3,3.5\nx,2,2.5\nw,1,1\n");

    assertThat(withDiff(a, b, "diff.csv", "id"))
        .isEqualTo(
            new Comparison(
                4,
                4,
                1,
                1,
                Optional.of("id=\"2\" differs in 'price': \"2\" in A and \"2.5\" in B"),
                List.of("price", "name"),
                List.of(),
                List.of("id"),
                2,
                Map.of("price", 2L, "name", 1L),
                0));
    assertThat(folder.text("diff.csv"))
        .isEqualTo(
            "id,price,name,_side\n2,2,x,A\n2,2.5,x,B\n3,3,y,A\n3,3.5,,B\n4,4,z,A\n5,5,v,B\n");
  }

  @ParameterizedTest
  @CsvSource({
    "7, long, 7, string, string",
    "7.50, string, 7.5, double, double",
    "2024-03-01, date, 2024-03-01, string, date",
    "2024-03-01T10:00:00Z, timestamp, 2024-03-01 10:00:00, string, timestamp",
    "2024-03-01T10:00:00Z, timestamp, 2024-03-01T10:00:00, timestamp_ntz, timestamp"
  })
  void unlikeTypesAreNamedWithASchemaThatMakesThemEqual(
      String inA, String typeOfA, String inB, String typeOfB, String common) throws IOException {
    Table a = parquet("a", "k,v\n1," + inA + "\n", "v " + typeOfA);
    Table b = parquet("b", "k,v\n1," + inB + "\n", "v " + typeOfB);
    ReadOptions declared =
        ReadOptions.defaults().schema(Schema.parse("v " + common)).timeZone(ZoneOffset.UTC);

    for (Comparison found :
        List.of(a.compareByKey(b, "k"), a.compareByKey(b, "v"), a.compare(b, false))) {
      assertThat(found.findings().toString())
          .contains("'v' is " + typeOfA + " in A and " + typeOfB + " in B", "'v " + common + "'");
    }
    assertThat(
            Table.read(divvy, folder.path("a.parquet"), declared)
                .compareByKey(Table.read(divvy, folder.path("b.parquet"), declared), "k")
                .difference())
        .isEmpty();
  }

  @Test
  void theExampleShowsWhereLongValuesPart() throws IOException {
    String start = "x".repeat(500);
    Table a = table("a.csv", csv("k,v,w", 9000, i -> i + "," + start + "a,1"));
    Table b =
        table("b.csv", csv("k,v,w", 9000, i -> i + "," + start + (i == 8765 ? "b,2" : "a,1")));

    assertThat(a.compareByKey(b, "k").difference())
        .hasValue(
            "k=\"8765\" differs in 'v', 'w': 'v' is ...%sa\" in A and ...%<sb\" in B"
                .formatted("x".repeat(20)));
  }

  @Test
  void anEmptyStringAgainstANullOfCsvIsExplained() throws IOException {
    Table typed = parquet("a", "k,v\n1,\"\"\n2,\n", "k int");

    Comparison found = typed.compareByKey(table("b.csv", "k,v\n1,\n2,\n"), "k");

    assertThat(found.difference()).hasValue("k=1 differs in 'v': \"\" in A and null in B");
    assertThat(found.findings().toString()).contains("a word for null", "nullText");
    Table marked = table("c.csv", "k,v\n1,\n2,NULL\n", ReadOptions.defaults().nullText("NULL"));
    assertThat(typed.compareByKey(marked, "k").difference()).isEmpty();
  }

  @Test
  void aRenamedColumnIsNamedWithTheWayToCompareTheRest() throws IOException {
    Comparison found =
        withDiff(table("a.csv", "k,v\n1,a\n"), table("b.csv", "k,w\n1,a\n"), "diff.csv", "k");

    assertThat(found.difference().orElseThrow())
        .contains("only A has the column 'v'", "only B has the column 'w'", "no diff was written");
    assertThat(found.findings().toString()).contains("Table.drop 'v,w'");
  }

  @Test
  void keysAndValuesAreEqualAsWithoutAKey() throws IOException {
    Table typed =
        parquet(
            "a",
            "k,v,n\n1.5,2024-03-01T10:00:00Z,7\n,2024-03-02T00:00:00Z,8\n",
            "k double, v timestamp, n int");
    Table text =
        table("b.csv", "k,v,n\n15e-1,2024-03-01 11:00:00+01:00,7.0\n,2024-03-02T00:00:00Z,008\n");

    Comparison found = withDiff(typed, text, "diff.jsonl", "k");

    assertThat(typed.compare(text, false).onlyInA()).isOne();
    assertThat(found.changedByColumn()).isEqualTo(Map.of("n", 1L));
    assertThat(found.onlyInA() + found.onlyInB()).isZero();
    assertThat(folder.text("diff.jsonl").lines())
        .hasSize(2)
        .last()
        .asString()
        .contains("\"n\":\"008\"");
  }

  @Test
  void theDiffHoldsTheValuesOfBothSides() throws IOException {
    Table a = parquet("a", "id,t\n1,2024-03-01T10:00:00Z\n", "id int, t timestamp");
    Table b = parquet("b", "id,t\n1,2024-03-01T10:00:00.000000001Z\n", "id long, t timestamp(9)");

    withDiff(a, b, "diff.parquet", "id");

    assertThat(saved(open("diff.parquet"), ".csv"))
        .isEqualTo("id,t,_side\n1,2024-03-01T10:00:00Z,A\n1,2024-03-01T10:00:00.000000001Z,B\n");
    assertThat(open("diff.parquet").schema().columns().get(0).type()).isEqualTo(Type.LONG);
  }

  @Test
  void aKeyThatRepeatsIsReportedAndItsEqualRowsMatch() throws IOException {
    Table a = table("a.csv", "k,v\na,1\na,2\nb,1\n");

    Comparison same = withDiff(a, a, "none.csv", "k");
    Comparison doubled =
        withDiff(a, table("b.csv", "k,v\na,2\na,3\nb,1\nb,1\nb,1\n"), "diff.csv", "k");

    assertThat(same.isSame()).isTrue();
    assertThat(same.findings())
        .singleElement()
        .asString()
        .contains("repeated-key", "k=\"a\" is in A 2 times");
    assertThat(folder.text("none.csv")).isEqualTo("k,v,_side\n");
    assertThat(
            List.of(
                doubled.repeatedKeys(), doubled.changed(), doubled.onlyInA(), doubled.onlyInB()))
        .containsExactly(2L, 1L, 0L, 2L);
    assertThat(folder.text("diff.csv")).isEqualTo("k,v,_side\na,1,A\na,3,B\nb,1,B\nb,1,B\n");
  }

  @Test
  void valuesThatChangePlacesAreChanges() throws IOException {
    Table a = table("a.csv", "k,x,y\n1,a,p\n1,b,q\n2,c,d\n");

    assertThat(a.compareByKey(table("b.csv", "k,x,y\n1,a,q\n1,b,p\n2,c,d\n"), "k").onlyInA())
        .isEqualTo(2);
    assertThat(a.compareByKey(table("c.csv", "k,x,y\n1,a,p\n1,b,q\n2,d,c\n"), "k").changed())
        .isOne();
  }

  @Test
  void decimalsOfTwoPrecisionsAreComparedByValue() throws IOException {
    Table a = parquet("a", "k,v\n1,1.50\n2,2.50\n", "k decimal(3,0), v decimal(4,2)");
    Table b = parquet("b", "k,v\n1,1.50\n2,2.51\n", "k decimal(8,0), v decimal(30,2)");

    assertThat(a.compareByKey(b, "k").difference())
        .get()
        .asString()
        .startsWith("k=2 differs in 'v': ");
    assertThat(a.compare(b, false).onlyInA()).isOne();
  }

  @Test
  void moreKeysThanFitInMemoryAreDividedAgain() {
    try (Divvy small = Divvy.builder().threads(2).memoryBudget(1 << 16).build()) {
      Schema schema = Schema.parse("k int, v int");
      List<Integer> keys = IntStream.range(0, 220_000).boxed().toList();
      Table a = Table.of(small, schema, small.parallelize(keys, 2).map(k -> Row.of(k, 0)));
      Table b =
          Table.of(
              small, schema, small.parallelize(keys, 3).map(k -> Row.of(k, k % 1000 == 0 ? 1 : 0)));

      Comparison found = a.compareByKey(b, "k");

      assertThat(List.of(found.rowsOfA(), found.changed(), found.onlyInB()))
          .containsExactly(220_000L, 220L, 0L);
    }
  }

  @Test
  void otherColumnsAreADifferenceAndAnUnknownKeyIsRefused() throws IOException {
    Table a = table("a.csv", "k,_side\na,1\n");

    assertThat(withDiff(a, table("b.csv", "k\na\n"), "diff.csv", "k").difference())
        .get()
        .asString()
        .contains("only A has the column '_side'", "no diff was written");
    assertThat(folder.root().resolve("diff.csv")).doesNotExist();
    assertRefused(() -> a.compareByKey(a, "id"), "no column 'id'");
    assertRefused(() -> a.compareByKey(a), "at least one");
    assertRefused(() -> withDiff(a, a, "diff.csv", "k"), "_side");
  }

  @Test
  void theDiffDoesNotReplaceAnInput() throws IOException {
    Table a = table("a.csv", "k\na\n");

    assertRefused(
        () ->
            a.compareByKey(
                a, List.of("k"), rows -> rows.write().overwrite().save(folder.path("a.csv"))),
        "input");
    assertThat(folder.text("a.csv")).isEqualTo("k\na\n");
  }

  record Item(int shop, String sku, double price, List<Integer> tags) {}

  static IntStream seeds() {
    return IntStream.range(0, 4);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void randomTablesDifferAsTheyDoWithoutAKey(int seed) throws IOException {
    Random random = new Random(seed);
    List<Item> first = new ArrayList<>();
    List<Item> second = new ArrayList<>();
    Map<String, Long> changes = new HashMap<>();
    for (int n = 0; n < 300; n++) {
      Item item = new Item(n % 7, "s" + n / 7, n / 8.0, List.of(n));
      int fate = random.nextInt(seed % 2 == 0 ? 20 : 2);
      first.addAll(fate == 2 ? List.of() : List.of(item));
      second.addAll(
          fate == 3
              ? List.of()
              : List.of(
                  new Item(
                      item.shop(),
                      item.sku(),
                      fate == 0 ? -1 : item.price(),
                      fate == 4 ? List.of() : item.tags())));
      if (fate == 0 || fate == 4) {
        changes.merge(fate == 0 ? "price" : "tags", 1L, Long::sum);
      }
    }
    Collections.shuffle(second, random);
    Table.of(divvy, Item.class, first).rebalance(3).write().parquet(folder.path("a"));
    Table.of(divvy, Item.class, second)
        .rebalance(2)
        .write()
        .save(folder.path("b"), List.of("parquet", "jsonl", "csv").get(seed % 3));

    Comparison plain = open("a").compare(open("b"), false);
    Comparison keyed = withDiff(open("a"), open("b"), "diff.parquet", "sku", "shop");

    assertThat(keyed.changedByColumn()).isEqualTo(changes);
    assertThat(open("a").compareByKey(open("b"), "sku", "shop")).isEqualTo(keyed);
    assertThat(
            List.of(
                keyed.rowsOfA(),
                keyed.rowsOfB(),
                keyed.onlyInA() + keyed.changed(),
                keyed.onlyInB() + keyed.changed()))
        .containsExactly(plain.rowsOfA(), plain.rowsOfB(), plain.onlyInA(), plain.onlyInB());
    assertThat(open("diff.parquet").count()).isEqualTo(plain.onlyInA() + plain.onlyInB());
  }
}
