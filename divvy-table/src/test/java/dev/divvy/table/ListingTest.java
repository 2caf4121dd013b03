package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which files an input stands for, and in what order. */
class ListingTest extends TableFixture {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          natural order     | p-10.csv p-2.csv p-01.csv      | ''        | p-01.csv p-2.csv p-10.csv
          huge numbers      | 100000000000000000000.csv 9.csv | ''       | 9.csv 100000000000000000000.csv
          subfolders        | d10/a.csv d9/b.csv d9/e/c.csv  | ''        | d9/b.csv d9/e/c.csv d10/a.csv
          hidden names      | a.csv _b.csv .c.csv _t/d.csv   | ''        | a.csv
          a hidden input    | _t/a.csv _t/_b.csv             | _t        | _t/a.csv
          any letter case   | a.CSV b.Csv                    | ''        | a.CSV b.Csv
          a star            | a10.csv a9.csv b.csv d/a.csv   | a*.csv    | a9.csv a10.csv
          no hidden matches | a.csv _b.csv .c.csv            | *.csv     | a.csv
          classes, choices  | a1.csv a3.csv b2.csv c1.csv    | {a,b}[12].csv | a1.csv b2.csv
          matched folders   | d1/a.csv d2/e/b.csv d10/c.csv  | d?        | d1/a.csv d2/e/b.csv
          any depth         | a.csv d/b.csv d/e/c.csv        | **/*.csv  | a.csv d/b.csv d/e/c.csv
          each file once    | d/b.csv d/e/c.csv              | **/*      | d/b.csv d/e/c.csv
          a name, not a glob | a[1].csv a1.csv               | a[1].csv  | a[1].csv
          not Iceberg       | a.csv metadata/b.csv           | ''        | a.csv metadata/b.csv
          """)
  void lists(String rule, String files, String input, String expected) throws IOException {
    create(files);

    assertThat(inspect(input).files().files())
        .extracting(file -> file.path().substring(folder.path("").length()))
        .containsExactly(expected.split(" ", -1));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          t/a.csv t/_delta_log/0.json           | t         | Delta Lake
          t/a.csv t/_delta_log/0.json           | ''        | Delta Lake
          t/k=1/a.csv t/_delta_log/0.json       | t/k=1/a.csv | Delta Lake
          s/a.csv t/a.csv t/_delta_log/0.json   | */*.csv   | Delta Lake
          t/data/a.csv t/metadata/v1.metadata.json | t/data | Iceberg
          t/a.csv t/.hoodie/hoodie.properties   | t         | Hudi
          t/a.csv t/_spark_metadata/0           | t         | Spark stream
          a.csv b.jsonl                         | ''        | one format at a time
          a.csv                                 | b.csv     | b.csv does not exist
          a.csv                                 | b*.csv    | no file matches
          _SUCCESS                              | ''        | no data files
          a.dat                                 | a.dat     | ReadOptions.format
          """)
  void refuses(String files, String input, String message) throws IOException {
    create(files);

    assertThatThrownBy(() -> inspect(input))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void otherFilesThatArePassedOverAreNamed() throws IOException {
    create("a.csv README.md _SUCCESS");

    assertThat(inspect("").passedOver()).containsExactly(folder.path("README.md"));
  }

  @Test
  void aFileOfNoBytesIsAnEmptyPartition() throws IOException {
    String input = folder.writeParts(List.of("", "a,b\nx,1\n", ""));

    assertThat(Table.read(divvy, input).partitionSizes()).containsExactly(0L, 1L, 0L);
  }

  @Test
  void severalInputsKeepTheOrderGiven() throws IOException {
    List<String> inputs =
        List.of(folder.write("b.csv", "a,b\nx,1\ny,2\n"), folder.write("a.csv", "a,b\nz,3\n"));

    assertThat(Table.read(divvy, inputs, ReadOptions.defaults()).partitionSizes())
        .containsExactly(2L, 1L);
  }

  private void create(String names) throws IOException {
    for (String name : names.split(" ", -1)) {
      folder.write(name, "a,b\nx,1\n");
    }
  }

  private Inspection inspect(String input) {
    return Table.read(divvy, folder.path(input)).inspect();
  }

  @Test
  void aMissingConnectorIsNamedWithItsCommand() {
    assertRefused(() -> Table.read(divvy, "s3://bucket/in"), "put divvy-s3 on the class path");
  }
}
