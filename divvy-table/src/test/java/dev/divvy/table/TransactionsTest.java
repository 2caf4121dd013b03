package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.Target;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.plan.Engine;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Runner;
import dev.divvy.table.internal.spi.CommitSpec;
import dev.divvy.table.internal.spi.Dataset;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.FileStats;
import dev.divvy.table.internal.spi.FormatOptions;
import dev.divvy.table.internal.spi.NewFile;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.Placement;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.TableFormat;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.option.Compression;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Types;
import org.junit.jupiter.api.Test;

/** What the executor and a transaction owe each other. */
class TransactionsTest extends TableFixture {
  @Test
  void aTableIsCreatedAndAppendedToByChangesThatRemoveNothing() throws IOException {
    String diary = folder.path("t.diary");

    table("1.csv", "id,k\n1,a\n2,b\n").write().partitionBy("k").parquet(diary);
    assertThat(saved(open("t.diary"), ".csv")).isEqualTo("id,k\n1,a\n2,b\n");

    table("2.csv", "id,k\n3,b\n4,c\n").write().partitionBy("k").parquet(diary);
    assertThat(saved(open("t.diary"), ".csv")).isEqualTo("id,k\n1,a\n2,b\n3,b\n4,c\n");
  }

  @Test
  void aWriteWhoseChangeIsSkippedFailsAndLeavesNoFile() throws IOException {
    TableWriter writer = table("in.csv", "id\n1\n").write();

    assertRefused(() -> writer.parquet(folder.path("busy.diary")), "other writers", "busy.diary");
    assertThat(folder.files()).containsOnlyKeys("in.csv");
  }

  @Test
  void theFileOfATaskThatAClusterRanTwiceIsRemoved() throws IOException {
    String diary = folder.path("t.diary");
    WriteSpec spec =
        WriteSpec.inPlace(null, ZoneOffset.UTC, FormatOptions.NONE, false, CommitSpec.SAFE);
    Placement place = new Placement("", PartitionValues.NONE, "");
    List<String> committed;

    try (Runner cluster = new Runner(idle(Engine.class), Path.of(diary));
        Job job = cluster.startJob("write");
        Dataset dataset =
            TableFormat.at(diary).dataset(diary, ReadOptions.defaults().toSpec(), spec);
        Transaction transaction = dataset.begin(Transaction.Mode.CREATE, Destination.Kind.FOLDER)) {
      Location location = transaction.locationOf(place, 0);
      NewFile.write(transaction.outputs(), location, sink -> sink.append(new byte[1]));
      String id =
          NewFile.write(transaction.outputs(), location, sink -> sink.append(new byte[2]))
              .stagedId();
      NewFile second =
          new NewFile(id, 0, OptionalLong.of(2), new FileStats(0, Map.of(), List.of()));
      committed =
          transaction.add(
              new Transaction.Change(
                  List.of(),
                  Map.of(place, List.of(second)),
                  PartitionSpec.NONE,
                  Suffix.of(".parquet").orElseThrow(),
                  false,
                  false));
      transaction.prepare(null, job);
      transaction.commitAll(diary);
    }

    assertThat(folder.files().keySet().stream().map(folder::path)).isEqualTo(committed);
  }

  /** An engine, or its session, that runs nothing and is not on this machine. */
  private static <T> T idle(Class<T> type) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (self, method, arguments) ->
                switch (method.getName()) {
                  case "openSession" -> idle(Engine.Session.class);
                  case "parallelism" -> 1;
                  case "runsHere" -> false;
                  case "stages" -> List.of();
                  default -> null;
                }));
  }

  /** The second group's rows compress so well that it is written again, as fewer files. */
  @Test
  void groupsThatShareAFolderOfAnObjectStoreKeepTheirNamesApart() throws IOException {
    writeVariants("in/1.parquet", PrimitiveTypeName.INT32, 10);
    writeVariants("in/2.parquet", PrimitiveTypeName.INT64, 20_000);

    WriteResult result =
        open("in")
            .rebalance(Target.size("40KB"))
            .write()
            .compression(Compression.ZSTD)
            .save("store://variants/out");

    assertThat(divvy.lastReport().stages())
        .filteredOn(stage -> stage.name().equals("write"))
        .hasSizeGreaterThan(1);
    assertThat(ParquetJava.paths(result)).doesNotHaveDuplicates().isSorted().hasSizeGreaterThan(2);
    assertThat(Table.read(divvy, "store://variants/out").count()).isEqualTo(20_010);
  }

  private void writeVariants(String name, PrimitiveTypeName shredded, int rows) throws IOException {
    MessageType schema =
        Types.buildMessage()
            .requiredGroup()
            .as(LogicalTypeAnnotation.variantType((byte) 1))
            .required(PrimitiveTypeName.BINARY)
            .named("metadata")
            .optional(PrimitiveTypeName.BINARY)
            .named("value")
            .optional(shredded)
            .named("typed_value")
            .named("v")
            .named("m");
    Random random = new Random(1);
    List<Group> all = new ArrayList<>();
    while (all.size() < rows) {
      Group row = new SimpleGroup(schema);
      Group variant =
          row.addGroup("v").append("metadata", Binary.fromConstantByteArray(new byte[] {1, 0, 0}));
      if (shredded == PrimitiveTypeName.INT32) {
        variant.add("typed_value", random.nextInt());
      } else {
        variant.add("typed_value", (long) random.nextInt(Integer.MAX_VALUE));
      }
      all.add(row);
    }
    ParquetJava.write(folder.path(name), schema, all, writer -> writer);
  }
}
