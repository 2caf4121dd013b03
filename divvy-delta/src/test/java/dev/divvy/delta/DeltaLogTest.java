package dev.divvy.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Divvy;
import dev.divvy.error.BadInputException;
import dev.divvy.report.Finding;
import dev.divvy.table.InPlace;
import dev.divvy.table.ReadOptions;
import dev.divvy.table.Row;
import dev.divvy.table.Schema;
import dev.divvy.table.Table;
import dev.divvy.table.WriteResult;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.ZoneId;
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
import org.junit.jupiter.params.provider.ValueSource;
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

  /** Divvy writes nothing into a table's folder, so its files are made here. */
  @TempDir Path scratch;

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
        .parquet(scratch.resolve(name).toString());
    Files.move(scratch.resolve(name), file);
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

  /** A checkpoint in Parquet, for a table of one file. */
  private Path checkpoint(long version, String add) throws IOException {
    Path lines = Files.createTempFile(scratch, "actions", ".jsonl");
    String actions =
        String.join("\n", PROTOCOL, METADATA, add)
            .replaceAll("'(partitionValues|configuration)':\\{},|'partitionColumns':\\[],", "");
    Files.writeString(lines, actions.replace('\'', '"'));
    Path written = scratch.resolve(version + ".parquet");
    Table.read(divvy, lines.toString()).write().parquet(written.toString());
    return Files.move(
        written, folder.resolve("_delta_log/%020d.checkpoint.parquet".formatted(version)));
  }

  private static void cut(Path file, double share) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    Files.write(file, Arrays.copyOf(bytes, (int) (share * bytes.length)));
  }

  private void deleteCommit(long version) throws IOException {
    Files.delete(folder.resolve("_delta_log/%020d.json".formatted(version)));
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 0.001, 0.5, 0.999})
  void goesBackPastACheckpointThatIsCutShort(double share) throws IOException {
    String first = add("a.parquet", 0);
    String second = add("b.parquet", 10);
    commit(0, PROTOCOL, METADATA, first);
    commit(1, "{'remove':{'path':'a.parquet'}}", second);
    List<Long> expected = LongStream.range(10, 20).boxed().toList();
    cut(checkpoint(1, second), share);
    assertThat(numbers()).isEqualTo(expected);

    checkpoint(0, first);
    deleteCommit(0);
    assertThat(numbers()).isEqualTo(expected);

    deleteCommit(1);
    assertRefused("and the commits before it are gone");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cut", "missing"})
  void goesBackPastADamagedSidecar(String damage) throws IOException {
    String add = add("a.parquet", 0);
    commit(0, PROTOCOL, METADATA, add);
    Path sidecar =
        Files.move(
            checkpoint(0, add),
            Files.createDirectory(folder.resolve("_delta_log/_sidecars")).resolve("s.parquet"));
    String name = "%020d.checkpoint.id.json".formatted(0);
    log(
        name,
        PROTOCOL,
        METADATA,
        "{'sidecar':{'path':'s.parquet','sizeInBytes':" + Files.size(sidecar) + "}}");
    stateSize(name);
    if (damage.equals("cut")) {
      cut(sidecar, 0.5);
    } else {
      Files.delete(sidecar);
    }
    assertThat(numbers()).hasSize(10);
  }

  private void stateSize(String checkpoint) throws IOException {
    log(
        "_last_checkpoint",
        "{'v2Checkpoint':{'path':'%s','sizeInBytes':%d}}"
            .formatted(checkpoint, Files.size(folder.resolve("_delta_log").resolve(checkpoint))));
  }

  @Test
  void noticesAJsonCheckpointThatEndsAfterTooFewLines() throws IOException {
    String[] actions = {PROTOCOL, METADATA, add("a.parquet", 0), add("b.parquet", 10)};
    String name = "%020d.checkpoint.id.json".formatted(0);
    commit(0, actions);
    log(name, Arrays.copyOf(actions, 3));
    assertThat(numbers()).hasSize(20);

    log(name, actions);
    stateSize(name);
    log(name, Arrays.copyOf(actions, 3));
    assertThat(numbers()).hasSize(20);

    deleteCommit(0);
    assertRefused(name + " is cut short");
    log(name, actions);
    assertThat(numbers()).hasSize(20);
  }

  @Test
  void onlyTheNewestMetadataCounts() throws IOException {
    commit(0, PROTOCOL, "{'metaData':{'id':'t','format':{'provider':'parquet'}}}");
    assertRefused("'schemaString' is missing");
    commit(1, METADATA, add("a.parquet", 0));
    assertThat(numbers()).hasSize(10);
  }

  /** The metadata of a table that has a second column {@code k}. Its type is JSON. */
  private static String withColumn(String type) {
    return METADATA.replace(
        "}]}", "},{'name':'k','type':%s}]}".formatted(type).replace("'", "\\'"));
  }

  /** Commits a table with one file for each of some values of its key {@code k}. */
  private void partitioned(String type, String... values) throws IOException {
    commit(0, PROTOCOL, withColumn("'" + type + "'").replace("[]", "['k']"));
    for (int i = 0; i < values.length; i++) {
      commit(i + 1, add(i + ".parquet", 10L * i).replace("{}", "{'k':'" + values[i] + "'}"));
    }
  }

  private static List<String> keysOf(Table table) {
    return table.rows().map(row -> String.valueOf(row.get("k"))).collect().stream()
        .distinct()
        .sorted()
        .toList();
  }

  private Table readIn(String zone) {
    return Table.read(divvy, folder.toString(), ReadOptions.defaults().timeZone(ZoneId.of(zone)));
  }

  @Test
  void timestampPartitionsWithoutAZoneAreInTheOneThatIsGiven(@TempDir Path out) throws IOException {
    partitioned(
        "timestamp", "2024-07-01 10:00:00", "2024-01-01 10:00:00.5", "2024-03-01T10:00:00.000000Z");
    List<String> inParis =
        List.of("2024-01-01T09:00:00.500Z", "2024-03-01T10:00:00Z", "2024-07-01T08:00:00Z");
    assertThat(keysOf(readIn("Europe/Paris"))).isEqualTo(inParis);
    readIn("Europe/Paris").write().parquet(out + "/copy");
    assertThat(keysOf(Table.read(divvy, out + "/copy"))).isEqualTo(inParis);

    Table byDefault = Table.read(divvy, folder.toString());
    assertThat(keysOf(byDefault)).contains("2024-07-01T10:00:00Z");
    assertThat(
            List.of(
                byDefault.inspect().findings(),
                byDefault.write().csv(out + "/all.csv").input().findings(),
                byDefault.compare(byDefault, false).findings()))
        .allSatisfy(
            findings ->
                assertThat(findings)
                    .anyMatch(
                        found ->
                            found.kind() == Finding.Kind.ASSUMED_ZONE
                                && found.message().contains("were read in UTC")));
  }

  @Test
  void aCompactionJoinsNoPartitionsThatAreOneOnlyInSomeZone() throws IOException {
    String local = "2024-07-01 10:00:00";
    partitioned("timestamp", local, local, "2024-07-01T10:00:00.000000Z");
    assertThat(InPlace.of(divvy, folder.toString()).rebalance().output().rows()).isEqualTo(20);
    assertThat(keysOf(readIn("Asia/Tokyo")))
        .containsExactly("2024-07-01T01:00:00Z", "2024-07-01T10:00:00Z");
  }

  @Test
  void readsAKeyThatWasWidenedFromADate(@TempDir Path out) throws IOException {
    partitioned("timestamp_ntz", "2024-03-01", "2024-03-01 00:00:00", "2024-03-02 10:30:00");
    assertThat(keysOf(readIn("Asia/Tokyo")))
        .containsExactly("2024-03-01T00:00", "2024-03-02T10:30");
    readIn("UTC").write().parquet(out + "/copy");
    assertThat(out.resolve("copy").toFile().list())
        .filteredOn(name -> name.startsWith("k="))
        .hasSize(2);
  }

  @Test
  void takesAnotherTypeInACopyAndInPlace() throws IOException {
    partitioned("string", "a");
    ReadOptions text = ReadOptions.defaults().schema(Schema.parse("n string"));
    assertThat(Table.read(divvy, folder.toString(), text).rows().map(row -> row.get("n")).collect())
        .isNotEmpty()
        .isEqualTo(numbers().stream().map(String::valueOf).toList());
    InPlace.of(divvy, folder.toString()).options(text).rebalance();
    assertThat(readIn("UTC").rows().map(row -> row.get("n")).collect()).contains("0", "9");
  }

  @Test
  void refusesAFileThatLacksAPartitionValue() throws IOException {
    partitioned("string", "a");
    commit(2, add("null.parquet", 10).replace("{}", "{'k':null}"));
    assertThat(keysOf(readIn("UTC"))).containsExactly("a", "null");
    commit(3, add("none.parquet", 20));
    assertRefused("none.parquet has no value for the partition column 'k'");
    assertThatThrownBy(this::numbers).hasMessageContaining("has no value for the partition column");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "'void'|false",
        "{'type':'struct','fields':[{'name':'a','type':'void'},{'name':'b','type':'long'}]}|true"
      })
  void aVoidColumnIsNullAndIsNotStored(String type, boolean isNested, @TempDir Path out)
      throws IOException {
    commit(0, PROTOCOL, withColumn(type), add("a.parquet", 0), add("b.parquet", 10));
    String written =
        InPlace.of(divvy, folder.toString()).rebalance().output().files().get(0).path();
    assertThat(keysOf(readIn("UTC"))).containsExactly("null");
    assertThat(numbers()).hasSize(20);
    Path copy = Files.copy(Path.of(written), out.resolve("copy.parquet"));
    assertThat(Table.read(divvy, copy.toString()).schema().columns())
        .filteredOn(column -> column.name().equals("k"))
        .extracting(Column::type)
        .isEqualTo(
            isNested ? List.of(new Type.Struct(List.of(new Column("b", Type.LONG)))) : List.of());
  }

  @Test
  void readsButCannotStoreAListOfVoids() throws IOException {
    commit(0, PROTOCOL, withColumn("{'type':'array','elementType':'void'}"), add("a.parquet", 0));
    assertThat(keysOf(readIn("UTC"))).containsExactly("null");
    assertRefused("nothing but nulls, 'k'");
  }

  @ParameterizedTest
  @CsvSource({".hoodie/hoodie.properties, a Hudi", "metadata/v1.metadata.json, an Iceberg"})
  void readsButDoesNotCompactATableThatAnotherSystemHasToo(String file, String system)
      throws IOException {
    commit(0, PROTOCOL, METADATA, add("a.parquet", 0), add("b.parquet", 10));
    Files.createDirectories(folder.resolve(file).getParent());
    Files.createFile(folder.resolve(file));
    assertRefused("is also " + system + " table");
    assertThat(numbers()).hasSize(20);
  }

  @ParameterizedTest
  @CsvSource({
    "catalogManaged, false",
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
  void doesNotMakeATableTwice() throws IOException {
    commit(0, PROTOCOL, METADATA);
    assertThat(numbers()).isEmpty();
    assertThatThrownBy(
            () ->
                Table.of(divvy, Schema.parse("n long"), List.<Row>of())
                    .write()
                    .parquet(folder.toString()))
        .hasMessageContaining("is a table already");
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
