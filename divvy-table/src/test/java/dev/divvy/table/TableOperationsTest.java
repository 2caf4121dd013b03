package dev.divvy.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.table.type.Type;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a program can do with a table's columns and rows. */
class TableOperationsTest extends TableFixture {
  private static final String ORDERS =
      "id,Country,unit_price\r\n007,\"DE\",1.50\r\n8,FR,\r\n9,DE,\"2\"\r\n";

  record Order(long id, Country country, BigDecimal unitPrice) {}

  record Priced(double unitPrice) {}

  enum Country {
    DE,
    FR
  }

  private Table orders;

  @BeforeEach
  void readOrders() throws IOException {
    orders = table("orders.csv", ORDERS);
  }

  @Test
  void aFilterKeepsTheBytesOfWhatItLookedAt() throws IOException {
    WriteResult result =
        orders
            .filter(row -> "DE".equals(row.getString("country")))
            .coalesce(1)
            .write()
            .csv(folder.path("one.csv"));

    assertThat(folder.text("one.csv"))
        .isEqualTo("id,Country,unit_price\r\n007,\"DE\",1.50\r\n9,DE,\"2\"\r\n");
    assertThat(result.input().findings()).isEmpty();
  }

  @Test
  void onlyAFieldThatIsAskedForMustBeText() throws IOException {
    Table table = table("latin.csv", "k,v\na,caf\351\nb,x\n");

    assertThat(saved(table.filter(row -> "a".equals(row.getString("k"))), ".csv"))
        .isEqualTo("k,v\na,caf\351\n");
    assertThatThrownBy(() -> table.filter(row -> row.isNull("v")).count())
        .hasMessageContainingAll("latin.csv, line 2", "ReadOptions.encoding");
  }

  @Test
  void selectAndDropMoveFieldsAsTheyAreSpelled() throws IOException {
    assertThat(saved(orders.select(" UNIT_PRICE", "id"), ".csv"))
        .isEqualTo("unit_price,id\r\n1.50,007\r\n,8\r\n\"2\",9\r\n");
    assertThat(saved(orders.drop("id", "country"), ".csv"))
        .isEqualTo("\"unit_price\"\r\n1.50\r\n\"\"\r\n\"2\"\r\n");
  }

  @Test
  void columnsMustExistAndSomeMustRemain() {
    assertRefused(() -> orders.select("price"), "'price'", "'id', 'Country', 'unit_price'");
    assertRefused(() -> orders.repartition("price"), "'price'", "'id', 'Country', 'unit_price'");
    assertRefused(() -> orders.select("id", "ID"), "twice");
    assertRefused(() -> orders.drop("id", "country", "unit_price"), "no column");
  }

  @Test
  void withColumnAddsOrReplaces() throws IOException {
    Table changed =
        orders
            .withColumn("twice", Type.LONG, row -> 2 * row.getInt("id"))
            .withColumn("COUNTRY", row -> row.isNull("unit_price") ? "" : "a,\"b\"");

    assertThat(changed.schema())
        .hasToString("id string, Country string, unit_price string, twice long");
    assertThat(saved(changed, ".csv"))
        .isEqualTo(
            "id,Country,unit_price,twice\r\n007,\"a,\"\"b\"\"\",1.50,14\r\n8,\"\",,16\r\n9,\"a,\"\"b\"\"\",2,18\r\n");
  }

  @Test
  void aValueThatItsColumnWouldChangeIsRefused() {
    assertThatThrownBy(() -> orders.withColumn("n", Type.INT, row -> 1.5).count())
        .hasMessageContaining("column 'n' is int, and cannot hold the Double 1.5");
    assertThatThrownBy(
            () -> orders.withColumn("n", Type.INT, row -> new BigDecimal("1e-2000000000")).count())
        .hasMessageContaining("column 'n' is int");
  }

  @Test
  void mapPartitionsMayChangeRowsOrColumns() throws IOException {
    Table firsts =
        orders.mapPartitions(rows -> List.of(rows.next(), rows.next().with("id", 1)).iterator());
    Table sizes =
        orders.mapPartitions(
            Schema.parse("width int"), rows -> List.of(Row.of(rows.next().size())).iterator());

    assertThat(saved(firsts, ".csv"))
        .isEqualTo("id,Country,unit_price\r\n007,\"DE\",1.50\r\n1,FR,\r\n");
    assertThat(saved(sizes, ".jsonl")).isEqualTo("{\"width\":3}\n");
  }

  @Test
  void unionAlignsByName() throws IOException {
    Table both =
        table("a.csv", "k,v\na,1\n")
            .union(table("b.csv", "V;K\n2,5;b\n"))
            .union(table("c.jsonl", "{\"v\":\"3\",\"k\":\"c\"}\n"));

    assertThat(both.partitionSizes()).containsExactly(1L, 1L, 1L);
    assertThat(saved(both, ".csv")).isEqualTo("k,v\na,1\nb,\"2,5\"\nc,3\n");
    assertRefused(() -> both.union(orders), "adds 'id'", "lacks 'k', 'v'");
    assertRefused(() -> both.union(table("d.jsonl", "{\"k\":\"d\",\"v\":4}\n")), "'v long'");
  }

  @Test
  void rowsInMemoryTakeTheTypesOfTheSchema() throws IOException {
    Schema schema = Schema.parse("n long, price decimal(4,2), day date, note string");
    Table table =
        Table.of(
            divvy,
            schema,
            List.of(
                Row.of(1, "2.5", LocalDate.of(2024, 3, 1), ""), Row.of(null, null, null, null)));

    assertThat(saved(table, ".csv")).isEqualTo("n,price,day,note\n1,2.50,2024-03-01,\"\"\n,,,\n");
    assertThatThrownBy(() -> Table.of(divvy, schema, List.of(Row.of(1))).count())
        .hasMessageContaining("a row has 1 value");
  }

  @Test
  void gettersConvertWhereNothingIsLost() throws IOException {
    Row row =
        table(
                "row.csv",
                "n,x,ok,day,at,none,empty\n007,1.50,TRUE,2024-03-01,2024-03-01T10:00:00+01:00,,\"\"\n")
            .rows()
            .first();

    assertThat(row.get("n")).isEqualTo("007");
    assertThat(row.getLong("n")).isEqualTo(7);
    assertThat(row.getDouble("x")).isEqualTo(1.5);
    assertThat(row.getDecimal("x")).hasToString("1.50");
    assertThat(row.getBoolean("ok")).isTrue();
    assertThat(row.getDate("day")).isEqualTo("2024-03-01");
    assertThat(row.getInstant("at")).isEqualTo("2024-03-01T09:00:00Z");
    assertThat(row.toMap()).containsEntry("none", null).containsEntry("empty", "");
    assertRefused(() -> row.getInt("x"), "row.csv, line 2", "'1.50' in column 'x'");
    assertRefused(() -> row.getLong("none"), "row.csv, line 2", "isNull");
  }

  @Test
  void rowsAreEqualByTheirValues() throws IOException {
    Table table = table("twice.csv", "k,v\na,\n\"a\",\na,\"\"\n");

    assertThat(table.rows().distinct().collect())
        .containsExactlyInAnyOrder(Row.of("a", null), Row.of("a", ""));
  }

  @Test
  void rowsBecomeRecords() {
    assertThat(orders.as(Order.class).take(2))
        .containsExactly(
            new Order(7, Country.DE, new BigDecimal("1.50")), new Order(8, Country.FR, null));
    assertThatThrownBy(() -> orders.as(Priced.class).collect())
        .hasMessageContaining("orders.csv, line 3: column 'unit_price' is null");
    assertRefused(() -> orders.drop("id").as(Order.class), "no column 'id'");
  }

  @Test
  void showLinesUpTheFirstRows() {
    PrintStream console = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      orders.show(2);
    } finally {
      System.setOut(console);
    }

    assertThat(printed.toString(UTF_8))
        .isEqualTo(
            """
        id   Country  unit_price
        ---  -------  ----------
        007  DE       1.50
        8    FR       null
        (only the first 2 rows)
        """);
  }

  @Test
  void aSchemaIsParsedAsPeopleWriteIt() {
    Schema schema = Schema.parse("id:BIGINT, `unit price` decimal(10, 2),ok bool");

    assertThat(schema).hasToString("id long, unit price decimal(10,2), ok boolean");
    assertThat(schema.indexOf(" Unit Price")).isEqualTo(1);
    assertRefused(() -> Schema.parse("id"), "'id' is not a name and a type");
    assertRefused(() -> Schema.parse("id number"), "'number' is not a type", "long");
    assertRefused(() -> Schema.of("ab", "AB").indexOf("Ab"), "more than one column");
  }

  @Test
  void theSplitSizeCutsBetweenRecords() throws IOException {
    Table table =
        table("big.csv", "k,v\n" + "a,\"x\ny\"\n".repeat(9), ReadOptions.defaults().splitSize(30));

    assertThat(Folder.read(table.write().csv(folder.path("out"))))
        .isEqualTo(Collections.nCopies(3, "k,v\n" + "a,\"x\ny\"\n".repeat(3)));
  }

  @Test
  void repartitionPacksWholeKeysEvenly() throws IOException {
    String rows =
        IntStream.range(0, 800)
            .mapToObj(i -> (i % 3 == 0 ? "\"k%d\",%d\n" : "k%d,%d\n").formatted(i % 8, i))
            .collect(joining());

    List<List<Row>> partitions =
        table("keys.csv", "k,v\n" + rows).repartition(8, "K").rows().glom().collect();

    assertThat(partitions)
        .hasSize(8)
        .allSatisfy(
            partition -> {
              assertThat(partition).hasSize(100).extracting(row -> row.getInt("v")).isSorted();
              assertThat(partition)
                  .extracting(row -> row.get("k"))
                  .containsOnly(partition.get(0).get("k"));
            });
  }

  @Test
  void aKeyMayHaveSeveralColumnsAndNulls() throws IOException {
    Table table = table("keys.csv", "a,b,v\nx,,1\nx,\"\",2\n,x,3\nx,,4\n");

    assertThat(Folder.read(table.repartition(3, "a", "b").write().csv(folder.path("out"))))
        .containsExactlyInAnyOrder("a,b,v\nx,,1\nx,,4\n", "a,b,v\nx,\"\",2\n", "a,b,v\n,x,3\n");
    assertThat(table.repartition("a").partitionSizes()).containsExactly(4L);
  }

  @Test
  void aFailureNamesTheLineThatDeclaredItsFunction() throws IOException {
    Table table = table("in.csv", "a\nx\n");
    Table filtered = table.filter(row -> row.getInt("a") > 0);
    Table made = Table.of(divvy, Schema.parse("a int"), table.rows());

    assertThatThrownBy(filtered::count)
        .hasMessageStartingWith("filter at TableOperationsTest.java:");
    assertThatThrownBy(made::count).hasMessageStartingWith("Table.of at TableOperationsTest.java:");
  }
}
