package dev.divvy.table;

import static dev.divvy.table.ParquetJava.list;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Inputs whose schemas differ. */
class ParquetSchemasTest extends ParquetFixture {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      required int32 x = 1;                   | 's.y' is missing
      required int32 x = 1; optional int32 y; optional int32 z; | 's.z' is new
      """)
  void otherFieldsAreRefusedWithTheirPath(String members, String cause) throws IOException {
    ParquetJava.write(in(1), "optional group s { required int32 x = 1; optional int32 y; }");
    ParquetJava.write(in(2), "optional group s { " + members + " }");

    assertRefused(
        () -> merged(input()), "1.parquet", "2.parquet", cause, "ReadOptions.unionByName");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      required int32 x;                          | required boolean x;
      required int32 x;                          | repeated int32 x;
      required int32 x = 1;                      | required int32 x = 2;
      required int32 x;                          | required int32 x (DATE);
      required int32 x (DECIMAL(5,2));           | required double x;
      required int64 x (TIMESTAMP(MILLIS,true)); | required int64 x;
      required int64 x (TIMESTAMP(MILLIS,true)); | required int64 x (TIMESTAMP(MILLIS,false));
      required group x (LIST) { repeated group list { required int32 a; } } | required group x (LIST) { repeated group array { required int32 a; } }
      """)
  void otherTypesAreNeverJoined(String first, String second) throws IOException {
    ParquetJava.write(in(1), "optional group s { " + first + " }");
    ParquetJava.write(in(2), "optional group s { " + second + " }");

    assertRefused(() -> merged(byName()), "2.parquet", "'s.x'", "write them apart");
  }

  @Test
  void orderAndNullabilityNeedNoOption() throws IOException {
    ParquetJava.write(
        in(1), "required group s { required int32 x; optional int32 y; }", list(list(1, 2)));
    ParquetJava.write(
        in(2), "optional group s { required int32 y; optional int32 x; }", list(list(4, 3)));

    assertThat(ParquetJava.rows(merged(input()))).containsExactly("{s={x=1 y=2}}", "{s={x=3 y=4}}");
  }

  @Test
  void aWiderTypeNeedsTheOption() throws IOException {
    ParquetJava.write(in(1), "required int32 x;", list(-1));
    ParquetJava.write(in(2), "required int64 x;", list(1L << 40));
    assertRefused(() -> merged(input()), "2.parquet", "'x'", "ReadOptions.unionByName");

    WriteResult result = byName().coalesce(1).write().parquet(out());

    assertThat(ParquetJava.rows(result)).containsExactly("{x=-1}", "{x=1099511627776}");
    ParquetAudit.check(result);
  }

  @Test
  void missingFieldsAreNullInNestedGroupsToo() throws IOException {
    ParquetJava.write(
        in(1),
        "required int32 id; repeated group s { repeated int32 r; required int32 x; }",
        list(1, list(list(list(8, 9), 10), list(list(), 11))),
        list(2, list()));
    ParquetJava.write(
        in(2),
        "repeated group s { required binary y (STRING); required int32 x; } required group t { required int32 u; }",
        list(list(list("a", 12)), list(13)));

    WriteResult result = byName().coalesce(1).write().parquet(out());

    assertThat(ParquetJava.schemaOf(ParquetJava.paths(result).get(0)))
        .isEqualTo(
            ParquetJava.schema(
                """
        optional int32 id;
        repeated group s { repeated int32 r; required int32 x; optional binary y (STRING); }
        optional group t { required int32 u; }
        """));
    assertThat(ParquetJava.rows(result))
        .containsExactly("{id=1 s={r=8 r=9 x=10} s={x=11}}", "{id=2}", "{s={x=12 y=a} t={u=13}}");
    ParquetAudit.check(result);
  }

  @Test
  void theWrappersOfAListMayHaveAnyNames() throws IOException {
    ParquetJava.write(
        in(1),
        "required group l (LIST) { repeated group bag { optional int32 array_element; } }",
        list(list(list(list(1)))));
    ParquetJava.write(
        in(2),
        "required group l (LIST) { repeated group list { required int32 element; } }",
        list(list(list(list(2)))));

    assertThat(values(Table.read(divvy, merged(byName()))))
        .containsExactly(list(list(1)), list(list(2)));
  }

  @Test
  void aStructCalledListIsStillMatchedByName() throws IOException {
    ParquetJava.write(
        in(1),
        "required group l (LIST) { repeated group list { required int32 a; required int32 b; } }",
        list(list(list(list(1, 2)))));
    ParquetJava.write(
        in(2),
        "required group l (LIST) { repeated group list { required int32 b; required int32 a; } }",
        list(list(list(list(2, 1)))));

    assertThat(ParquetJava.rows(merged(byName())))
        .containsExactly("{l={list={a=1 b=2}}}", "{l={list={a=1 b=2}}}");
  }

  @Test
  void listsAndMapsKeepTheirLayoutsAndIdsWhenTheirInsidesAreWidened() throws IOException {
    String layouts =
        """
        repeated %1$s bare = 1;
        optional group old (LIST) = 2 { repeated %1$s array = 3; }
        optional group m (MAP) { repeated group pairs { required %1$s k = 4; optional %1$s v; } }
        """;
    ParquetJava.write(
        in(1), layouts.formatted("int32"), list(list(1, 2), list(list(3)), list(list(list(4, 5)))));
    ParquetJava.write(
        in(2),
        layouts.formatted("int64"),
        list(list(), list(list(1L << 40)), list(list(list(6L, 7L)))));

    WriteResult result = byName().coalesce(1).write().parquet(out());

    assertThat(ParquetJava.schemaOf(ParquetJava.paths(result).get(0)))
        .isEqualTo(ParquetJava.schema(layouts.formatted("int64")));
    assertThat(ParquetJava.rows(result))
        .containsExactly(
            "{bare=1 bare=2 old={array=3} m={pairs={k=4 v=5}}}",
            "{old={array=1099511627776} m={pairs={k=6 v=7}}}");
    ParquetAudit.check(result);
  }

  private Table byName() {
    return Table.read(divvy, folder.path("in"), ReadOptions.defaults().unionByName(true));
  }
}
