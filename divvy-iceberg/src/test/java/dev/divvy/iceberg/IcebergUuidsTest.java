package dev.divvy.iceberg;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.Divvy;
import dev.divvy.Target;
import dev.divvy.table.InPlace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Parquet orders UUIDs by unsigned bytes, and Iceberg's Java library by two signed numbers. */
class IcebergUuidsTest {
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.UUIDType.get()), optional(2, "note", Types.StringType.get()));
  private static final List<UUID> BOTH_SIGNS =
      List.of(new UUID(1, -1), new UUID(7, -1), new UUID(Long.MIN_VALUE, -1), new UUID(-2, -1));

  @TempDir Path folder;
  private final Divvy divvy = Divvy.local();

  @AfterEach
  void close() {
    divvy.close();
  }

  private Table create(PartitionSpec spec) {
    return new HadoopTables(new Configuration()).create(SCHEMA, spec, Map.of(), folder.toString());
  }

  private static List<Record> rows(List<UUID> ids) {
    return ids.stream().map(id -> Lake.row(SCHEMA, id, "n")).toList();
  }

  private InPlace inPlace() {
    return InPlace.of(divvy, folder.toString());
  }

  private static void assertFinds(Table table, List<UUID> ids, int times) throws IOException {
    for (UUID id : ids) {
      assertThat(Lake.rows(table, Expressions.equal("id", id))).as("%s", id).hasSize(times);
    }
  }

  static Stream<List<UUID>> valuesThatTheOrdersDisagreeOn() {
    return Stream.of(
        BOTH_SIGNS,
        List.of(new UUID(5, 1), new UUID(5, -1)),
        List.of(new UUID(1, -1), new UUID(5, 1), new UUID(5, -1)));
  }

  @ParameterizedTest
  @MethodSource("valuesThatTheOrdersDisagreeOn")
  void aFilterFindsEachValueAfterACompaction(List<UUID> ids) throws IOException {
    Table table = create(PartitionSpec.unpartitioned());
    for (UUID id : ids) {
      Lake.append(table, rows(List.of(id)));
    }
    inPlace().rebalance();
    assertThat(Lake.files(table)).hasSize(1);
    assertFinds(table, ids, 1);
  }

  @Test
  void aLargeRowGroupDoesNotBringItsBoundsAlong() throws IOException {
    Table table = create(PartitionSpec.unpartitioned());
    Random random = new Random(1);
    List<UUID> ids =
        Stream.generate(() -> new UUID(random.nextLong(), random.nextLong()))
            .limit(120_000)
            .toList();
    Lake.append(table, rows(ids));
    Lake.append(table, rows(BOTH_SIGNS));
    inPlace().rebalance();
    assertFinds(table, ids.subList(0, 3), 1);
  }

  @Test
  void aBloomFilterHidesNoValue() throws IOException {
    Table table = create(PartitionSpec.unpartitioned());
    Lake.append(table, rows(BOTH_SIGNS));
    inPlace().bloomFilter("id").rebalance();
    assertThat(Lake.written(table)).hasSize(1);
    assertFinds(table, BOTH_SIGNS, 1);
  }

  @Test
  void aFilterFindsEachPartition() throws IOException {
    Table table = create(PartitionSpec.builderFor(SCHEMA).identity("id").build());
    Lake.append(table, rows(BOTH_SIGNS));
    Lake.append(table, rows(BOTH_SIGNS));
    inPlace().rebalance();
    assertThat(Lake.files(table)).hasSize(4);
    assertFinds(table, BOTH_SIGNS, 2);
  }

  @Test
  void sortedFilesKeepTheBoundsThatHoldInBothOrders() throws IOException {
    Table table = create(PartitionSpec.unpartitioned());
    List<UUID> ids = Stream.iterate(-3, n -> n + 1).limit(6).map(n -> new UUID(n, -1)).toList();
    Lake.append(table, rows(ids));
    inPlace().sortBy("id").rebalance(Target.rows(2));
    assertThat(Lake.files(table))
        .hasSize(3)
        .filteredOn(file -> file.lowerBounds().containsKey(1))
        .hasSize(2);
    assertFinds(table, ids, 1);
    long snapshot = table.currentSnapshot().snapshotId();
    inPlace().sortBy("id").rebalance(Target.rows(2));
    table.refresh();
    assertThat(table.currentSnapshot().snapshotId()).isEqualTo(snapshot);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anEqualityDeleteHoldsWhateverTheBoundsSay(boolean isPartitioned) throws IOException {
    Table table =
        create(
            isPartitioned
                ? PartitionSpec.builderFor(SCHEMA).identity("note").build()
                : PartitionSpec.unpartitioned());
    Lake.append(table, rows(BOTH_SIGNS));
    Lake.append(table, List.of(Lake.row(SCHEMA, BOTH_SIGNS.get(1), "other")));
    Lake.deleteEqual(table, List.of("id"), rows(BOTH_SIGNS.subList(1, 3)));
    Lake.append(table, rows(BOTH_SIGNS.subList(2, 3)));
    assertThat(dev.divvy.table.Table.read(divvy, folder.toString()).count())
        .isEqualTo(isPartitioned ? 4 : 3);
    inPlace().rebalance();
    assertFinds(table, List.of(BOTH_SIGNS.get(0), BOTH_SIGNS.get(2), BOTH_SIGNS.get(3)), 1);
    assertFinds(table, BOTH_SIGNS.subList(1, 2), isPartitioned ? 1 : 0);
  }
}
