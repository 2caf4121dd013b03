package dev.divvy.table;

import static dev.divvy.table.ParquetJava.list;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.crypto.FileEncryptionProperties;
import org.apache.parquet.format.ColumnMetaData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that cannot be read are refused by name. */
class ParquetDamageTest extends ParquetFixture {
  private static final String FIELDS = "required int32 a; required binary b (STRING);";
  private static final List<List<Object>> ROWS = numbered(100, i -> list(i, "word " + i % 2));

  @ParameterizedTest
  @CsvSource({"0, is empty", "4, truncated", "300, truncated"})
  void aFileThatIsCutShort(int length, String cause) throws IOException {
    Path file = Path.of(ParquetJava.write(in(1), FIELDS, ROWS, writer -> writer));
    Files.write(Path.of(in(2)), Arrays.copyOf(Files.readAllBytes(file), length));

    assertRefused(() -> merged(input()), "2.parquet", cause);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anEncryptedFile(boolean plainFooter) throws IOException {
    FileEncryptionProperties.Builder encryption =
        FileEncryptionProperties.builder("sixteen letters.".getBytes(UTF_8));
    ParquetJava.write(
        in(1),
        FIELDS,
        ROWS,
        writer ->
            writer.withEncryption(
                (plainFooter ? encryption.withPlaintextFooter() : encryption).build()));

    assertRefused(() -> merged(input()), "1.parquet", "encrypted");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aWrongChecksumIsFoundOnEveryPath(boolean inDictionary) throws IOException {
    damageSecondColumn(inDictionary);

    for (Table table : List.of(input(), input().rebalance(2), input().repartition(2))) {
      String output = out();
      assertRefused(() -> table.write().parquet(output), "1.parquet", "'b'", "checksum");
      assertThat(Path.of(output)).doesNotExist();
    }
    assertRefused(() -> values(input()), "1.parquet", "checksum");
  }

  @Test
  void pagesThatAreNotNeededAreNotOpened() throws IOException {
    damageSecondColumn(true);

    assertThat(input().inspect().files().rows()).isEqualTo(100);
    assertThat(values(input().select("a"))).isEqualTo(numbered(100, i -> list(i)));
    assertThat(ParquetJava.rows(merged(input().drop("b")))).hasSize(100);
  }

  @ParameterizedTest
  @CsvSource({"99, more rows", "101, fewer rows"})
  void aRowGroupWithAWrongCount(int stated, String cause) throws IOException {
    ParquetJava.write(in(1), FIELDS, ROWS, writer -> writer);
    ParquetJava.editFooter(in(1), footer -> footer.getRow_groups().get(0).setNum_rows(stated));

    assertRefused(() -> input().rebalance(2).write().parquet(out()), "1.parquet", cause);
    assertRefused(() -> merged(input()), "1.parquet", cause);
  }

  private void damageSecondColumn(boolean inDictionary) throws IOException {
    Path file = Path.of(ParquetJava.write(in(1), FIELDS, ROWS, writer -> writer));
    ColumnMetaData chunk =
        ParquetJava.footer(in(1)).getRow_groups().get(0).getColumns().get(1).getMeta_data();
    long end =
        inDictionary
            ? chunk.getData_page_offset()
            : chunk.getDictionary_page_offset() + chunk.getTotal_compressed_size();
    byte[] bytes = Files.readAllBytes(file);
    bytes[(int) end - 1] ^= 1;
    Files.write(file, bytes);
  }
}
