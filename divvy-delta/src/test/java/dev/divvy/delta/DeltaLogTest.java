package dev.divvy.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Divvy;
import dev.divvy.error.BadInputException;
import dev.divvy.table.InPlace;
import dev.divvy.table.Row;
import dev.divvy.table.Schema;
import dev.divvy.table.Table;
import dev.divvy.table.WriteResult;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Logs that Spark does not write: damaged, with unknown features, and with the protocol's rarer
 * forms. Spark judges the rest.
 */
class DeltaLogTest {
  private static final String PROTOCOL = "{'protocol':{'minReaderVersion':1,'minWriterVersion':2}}";
  private static final String METADATA =
      "{'metaData':{'id':'t','format':{'provider':'parquet'},'partitionColumns':[],'configuration':{},'schemaString':"
          + "'{\\'type\\':\\'struct\\',\\'fields\\':[{\\'name\\':\\'n\\',\\'type\\':\\'long\\',\\'nullable\\':true,\\'metadata\\':{}}]}'}}";

  @TempDir Path folder;
  private final Divvy divvy = Divvy.local();

  @AfterEach
  void close() {
    divvy.close();
  }

  /** Writes a file of ten numbers, and returns the action that adds it. */
  private String add(String name, String uri, long first, String more, Path elsewhere)
      throws IOException {
    Path file = elsewhere.resolve(name);
    Table.of(
            divvy,
            Schema.parse("n long"),
            LongStream.range(first, first + 10).mapToObj(n -> Row.of(n)).toList())
        .write()
        .parquet(file.toString());
    return "{'add':{'path':'"
        + uri
        + "','partitionValues':{},'dataChange':true,'size':"
        + Files.size(file)
        + more
        + "}}";
  }

  private String add(String name, long first) throws IOException {
    return add(name, name, first, "", folder);
  }

  private void log(String name, String... actions) throws IOException {
    Files.writeString(
        Files.createDirectories(folder.resolve("_delta_log")).resolve(name),
        String.join("\n", actions).replace('\'', '"'));
  }

  private void commit(long version, String... actions) throws IOException {
    log("%020d.json".formatted(version), actions);
  }

  private List<Long> numbers() {
    return Table.read(divvy, folder.toString()).rows().map(row -> row.getLong("n")).collect();
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.sorted().toList();
    }
  }

  private void assertRefused(String reason) throws IOException {
    List<Path> before = files();
    assertThatThrownBy(InPlace.of(divvy, folder.toString())::rebalance)
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(reason);
    assertThat(files()).isEqualTo(before);
  }

  @Test
  void readsEscapedAndAbsolutePathsAndWritesOnlyInsideTheTable(@TempDir Path other)
      throws IOException {
    commit(
        0,
        PROTOCOL,
        METADATA,
        add("a b+%.parquet", "a%20b+%25.parquet", 0, "", folder),
        add("c.parquet", "file:" + other + "/c.parquet", 10, "", other));
    InPlace.of(divvy, folder.toString()).rebalance();
    assertThat(numbers())
        .containsExactlyInAnyOrderElementsOf(LongStream.range(0, 20).boxed().toList());
    assertThat(other.toFile().list()).containsExactly("c.parquet");
    assertThat(folder.resolve("a b+%.parquet")).exists();
  }

  @Test
  void appliesAnInlineDeletionVector() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeInt(Integer.reverseBytes(1681511377));
    Roaring64NavigableMap.bitmapOf(0, 3, 9).serializePortable(out);
    String vector =
        ",'deletionVector':{'storageType':'i','pathOrInlineDv':'"
            + z85(bytes.toByteArray())
            + "','sizeInBytes':"
            + bytes.size()
            + ",'cardinality':3}";
    commit(0, PROTOCOL, METADATA, add("a.parquet", "a.parquet", 0, vector, folder));
    assertThat(numbers()).containsExactly(1L, 2L, 4L, 5L, 6L, 7L, 8L);
  }

  private static String z85(byte[] bytes) {
    String digits =
        "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
    StringBuilder text = new StringBuilder();
    for (ByteBuffer words = ByteBuffer.wrap(Arrays.copyOf(bytes, (bytes.length + 3) / 4 * 4));
        words.hasRemaining(); ) {
      long word = Integer.toUnsignedLong(words.getInt());
      LongStream.of(85L * 85 * 85 * 85, 85 * 85 * 85, 85 * 85, 85, 1)
          .forEach(place -> text.append(digits.charAt((int) (word / place % 85))));
    }
    return text.toString();
  }

  @Test
  void aMissingDeletionVectorIsNeverTakenForAnEmptyOne() throws IOException {
    commit(
        0,
        PROTOCOL,
        METADATA,
        add(
            "a.parquet",
            "a.parquet",
            0,
            ",'deletionVector':{'storageType':'u','pathOrInlineDv':'ab"
                + "0".repeat(20)
                + "','offset':1,'sizeInBytes':34,'cardinality':1}",
            folder));
    assertRefused("ab/deletion_vector_00000000-0000-0000-0000-000000000000.bin");
  }

  @Test
  void passesOverACheckpointThatLacksAPart() throws IOException {
    commit(0, PROTOCOL, METADATA, add("a.parquet", 0));
    log("%020d.checkpoint.%010d.%010d.parquet".formatted(0, 1, 2), "half");
    assertThat(numbers()).hasSize(10);
  }

  @ParameterizedTest
  @CsvSource({
    "catalogManaged, false",
    "variantShredding, false",
    "fromTheFuture, false",
    "icebergCompatV2, true",
    "materializePartitionColumns, true"
  })
  void refusesAFeatureByName(String feature, boolean isReadable) throws IOException {
    commit(
        0,
        "{'protocol':{'minReaderVersion':3,'minWriterVersion':7,'readerFeatures':["
            + (isReadable ? "" : "'" + feature + "'")
            + "],'writerFeatures':['"
            + feature
            + "']}}",
        METADATA,
        add("a.parquet", 0),
        add("b.parquet", 10));
    assertRefused("the table feature " + feature);
    if (isReadable) {
      assertThat(numbers()).hasSize(20);
    } else {
      assertThatThrownBy(this::numbers).hasMessageContaining(feature);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "2|{}|00000000000000000001.json is missing",
        "1|{'add':{'pa|not a JSON object",
        "1|``|is empty",
        "1|{'add':{'path':'b'}}|'size' is missing"
      })
  void refusesADamagedLog(long version, String text, String reason) throws IOException {
    commit(0, PROTOCOL, METADATA, add("a.parquet", 0));
    commit(version, text);
    assertRefused(reason);
  }

  @Test
  void refusesAFileWhoseValuesTheTablesTypeCouldNotHold() throws IOException {
    commit(
        0,
        PROTOCOL,
        METADATA.replace("long", "integer"),
        add("a.parquet", 1L << 40),
        add("b.parquet", 0));
    assertRefused("and the table as int");
  }

  @Test
  void newFilesAreAsPrivateAsTheOld() throws IOException {
    commit(0, PROTOCOL, METADATA, add("a.parquet", 0), add("b.parquet", 10));
    List<Path> old = files();
    for (Path file : old.stream().filter(Files::isRegularFile).toList()) {
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
    }
    InPlace.of(divvy, folder.toString()).rebalance();
    assertThat(files())
        .filteredOn(file -> !old.contains(file))
        .hasSize(2)
        .allSatisfy(
            file ->
                assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                    .isEqualTo("rw-r-----"));
  }

  @Test
  void addsNoRowsToATable() throws IOException {
    commit(0, PROTOCOL, METADATA);
    assertThat(numbers()).isEmpty();
    assertThatThrownBy(
            () ->
                Table.of(divvy, Schema.parse("n long"), List.<Row>of())
                    .write()
                    .parquet(folder.toString()))
        .hasMessageContaining("changes no table's rows");
  }

  @Test
  void plansAHundredThousandFilesInASmallHeap() throws IOException {
    commit(0, PROTOCOL, METADATA, add("a.parquet", 0), add("b.parquet", 10));
    for (int version = 1; version <= 10; version++) {
      commit(
          version,
          Stream.generate(UUID::randomUUID)
              .limit(10_000)
              .map(
                  id ->
                      "{'add':{'path':'part-"
                          + id
                          + ".parquet','partitionValues':{},'size':100000000,'stats':'"
                          + "x".repeat(1_000)
                          + "'}}")
              .toArray(String[]::new));
    }
    WriteResult result = InPlace.of(divvy, folder.toString()).rebalance();
    assertThat(result.untouched()).hasSize(100_000);
    assertThat(result.output().rows()).isEqualTo(20);
  }
}
