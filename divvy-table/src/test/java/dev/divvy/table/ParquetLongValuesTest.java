package dev.divvy.table;

import static dev.divvy.table.ParquetJava.list;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.junit.jupiter.api.Test;

/** Long values make neither pages nor footers that grow without bound. */
class ParquetLongValuesTest extends ParquetFixture {
  private static final String TEXT = "required binary s (STRING);";

  @Test
  void repeatsAreNotSpelledOutWhenTheDictionaryFillsUp() throws IOException {
    String padding = "x".repeat(4000);
    ParquetJava.write(
        in(1), TEXT, numbered(5000, i -> list(padding)), writer -> writer.withPageSize(1 << 30));
    ParquetJava.write(in(2), TEXT, numbered(400, i -> list(i + padding)), writer -> writer);

    ColumnMetaData chunk = ParquetJava.firstChunk(ParquetJava.footer(merged(input())));

    assertThat(chunk.getTotal_uncompressed_size()).isLessThan(4 << 20);
  }

  @Test
  void theBoundsOfTextWithNoAsciiAreShortenedToo() throws IOException {
    ParquetJava.write(in(1), TEXT, list("語".repeat(100_000)));

    ColumnChunk chunk =
        ParquetJava.footer(merged(input().union(input())))
            .getRow_groups()
            .get(0)
            .getColumns()
            .get(0);

    assertThat(chunk.getColumn_index_length()).isLessThan(1000);
  }
}
