package dev.divvy.table;

import static dev.divvy.table.ParquetJava.list;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Statistics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

  @Test
  void longValuesThatRepeatKeepADictionaryOfAnySize() throws IOException {
    for (int file = 0; file < 2; file++) {
      int first = 100 * file;
      ParquetJava.write(
          in(file),
          TEXT,
          numbered(2000, i -> list((first + i % 100 + " ").repeat(2000))),
          writer -> writer);
    }

    String merged = merged(input());

    assertThat(ParquetJava.firstChunk(ParquetJava.footer(merged)).getTotal_uncompressed_size())
        .isBetween(1L << 20, 2L << 20);
    assertThat(ParquetJava.rows(merged)).hasSize(4000).endsWith("{s=" + "199 ".repeat(2000) + "}");
  }

  @Test
  void theBoundsOfLongValuesStillHoldThem() throws IOException {
    byte[] ones = new byte[5000];
    Arrays.fill(ones, (byte) -1);
    ParquetJava.write(in(1), "required binary b;", list(ones), list("a".repeat(5000)));

    Statistics bounds =
        ParquetJava.firstChunk(ParquetJava.footer(merged(input().union(input())))).getStatistics();

    assertThat(bounds.getMin_value()).isEqualTo("a".repeat(1024).getBytes(UTF_8));
    assertThat(bounds.getMax_value()).isEqualTo(ones);
  }

  /** Long lists are moved whole, and short ones an entry at a time. */
  @ParameterizedTest
  @ValueSource(ints = {3, 300})
  void listsOfAnyLengthAreSorted(int longest) throws IOException {
    Random random = new Random(longest);
    String fields =
        "required int32 id; repeated group items { optional float f; optional binary s (STRING); }";
    IntFunction<List<Object>> item =
        i ->
            list(
                random.nextInt(40) == 0 ? null : random.nextFloat() - 0.5f, "s" + random.nextInt());
    ParquetJava.write(
        in(1),
        fields,
        numbered(1000, i -> list(999 - i, numbered(random.nextInt(longest), item))),
        writer -> writer);
    List<String> rows = ParquetJava.rows(in(1));
    Collections.reverse(rows);

    assertThat(ParquetJava.rows(input().sortBy("id").write().parquet(out()))).isEqualTo(rows);
  }

  /** Plain stretches of a long string are passed 32 bytes at a time. */
  @Test
  void longStringsGoToJsonAndBack() throws IOException {
    Random random = new Random(1);
    List<String> unusual =
        List.of("\"", "\\", "\n", "\0", "\037", " ", "!", "#", "]", "é", "語", "😀");
    List<String> texts = new ArrayList<>();
    while (texts.size() < 500) {
      StringBuilder text = new StringBuilder();
      for (int left = random.nextInt(6); left >= 0; left--) {
        text.append("x".repeat(random.nextInt(200)))
            .append(left == 0 ? "" : unusual.get(random.nextInt(unusual.size())));
      }
      texts.add(text.toString());
    }
    ParquetJava.write(
        in(1), TEXT, numbered(texts.size(), i -> list(texts.get(i))), writer -> writer);

    input().write().save(folder.path("texts.jsonl"));

    List<String> parsed = new ArrayList<>();
    try (JsonParser json =
        new JsonFactory().createParser(Path.of(folder.path("texts.jsonl")).toFile())) {
      for (JsonToken token; (token = json.nextToken()) != null; ) {
        if (token == JsonToken.VALUE_STRING) {
          parsed.add(json.getText());
        }
      }
    }
    assertThat(parsed).isEqualTo(texts);
    assertThat(ParquetJava.rows(merged(open("texts.jsonl")))).isEqualTo(ParquetJava.rows(in(1)));
  }
}
