package dev.divvy.table.internal.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.Divvy;
import dev.divvy.internal.plan.Origin;
import dev.divvy.report.Report;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.compute.KeyProjection;
import dev.divvy.table.internal.compute.SortKey;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.sort.OrderSpec;
import dev.divvy.table.internal.sort.Ordering;
import dev.divvy.table.internal.sort.Term;
import dev.divvy.table.internal.spi.ColumnChoice;
import dev.divvy.table.internal.spi.CommitSpec;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.FormatOptions;
import dev.divvy.table.internal.spi.NamePattern;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.RejectLimit;
import dev.divvy.table.internal.spi.SplitSpec;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.TableFormat;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.option.Overwrite;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plans are values, and making one reads nothing. */
class WritePlannerTest {
  private static final ReadSpec READING =
      new ReadSpec(
          null,
          false,
          FormatOptions.NONE,
          null,
          null,
          null,
          null,
          null,
          RejectLimit.DEFAULT,
          false,
          null,
          true,
          ColumnChoice.ALL,
          null);
  private static final Verb BY_DEFAULT = Verb.Rebalance.byDefault(Origin.of("write"));

  @AutoClose final Divvy divvy = Divvy.builder().threads(2).build();
  @TempDir Path root;

  private Relation rows(String file, String text) throws IOException {
    Path path = root.resolve("in").resolve(file);
    Files.createDirectories(path.getParent());
    Files.writeString(path, text);
    String in = root.resolve("in").toString();
    return Relation.scan(
        divvy, TableFormat.at(in).open(List.of(in), READING), READING, Long.MAX_VALUE);
  }

  private static WriteSpec partitionedBy(String... keys) {
    return new WriteSpec(
        Overwrite.NEVER,
        null,
        null,
        FormatOptions.NONE,
        List.of(keys),
        ZoneOffset.UTC,
        null,
        SplitSpec.NONE,
        false,
        false,
        false,
        false,
        CommitSpec.SAFE,
        null);
  }

  private static Destination folderOf(String suffix) {
    return new Destination("out", Destination.Kind.FOLDER, Suffix.of(suffix).orElseThrow());
  }

  /** Every job leaves a report, so the same one shows that none has run. */
  private WritePlan.Group plan(Relation rows, Destination destination, WriteSpec spec) {
    WriteKeys keys = WriteKeys.find(rows, destination, spec);
    Report before = divvy.findLastReport().orElse(null);
    WritePlan.Group group = WritePlanner.group(rows, keys, destination, spec, null);
    assertThat(divvy.findLastReport().orElse(null)).isSameAs(before);
    return group;
  }

  private static void assertSamePlan(WritePlan.Group actual, WritePlan.Group expected) {
    assertThat(actual)
        .usingRecursiveComparison()
        .withEqualsForType(Relation::equals, Relation.class)
        .withEqualsForType(TableScan::equals, TableScan.class)
        .ignoringFieldsOfTypes(Origin.class)
        .isEqualTo(expected);
  }

  @Test
  void aKeyLeavesTheRowsAndTheFilesGetTheUsualSize() throws IOException {
    Relation rows = rows("1.csv", "k,v\na,1\n");
    Destination out = folderOf(".csv");
    List<Column> columns = List.of(new Column("k", Type.STRING), new Column("v", Type.LONG));
    List<KeyExpression> keys = List.of(KeyExpression.of(columns, 0));

    assertSamePlan(
        plan(rows, out, partitionedBy("k")),
        new WritePlan.Group(
            rows,
            out,
            new Partitioning(
                rows,
                out.suffix(),
                new NamePattern("part-{n}.csv"),
                new KeyProjection(keys),
                keys,
                null,
                null,
                Projection.keeping(columns, 1)),
            null,
            BY_DEFAULT,
            true,
            null));
  }

  @Test
  void rowsThatLieInTheirFoldersAreSortedWithoutTheirKeys() throws IOException {
    Relation rows = rows("k=a/1.csv", "v\n1\n").orderedBy(new OrderSpec.Sorted(List.of("k", "v")));
    Destination out = folderOf(".csv");
    List<Column> columns = List.of(new Column("v", Type.LONG), new Column("k", Type.STRING));
    List<KeyExpression> keys = List.of(KeyExpression.of(columns, 1));
    Term byValue = new Term(KeyExpression.of(columns, 0), SortKey.ASCENDING);

    assertSamePlan(
        plan(rows, out, partitionedBy()),
        new WritePlan.Group(
            rows,
            out,
            new Partitioning(
                rows,
                out.suffix(),
                new NamePattern("part-{n}.csv"),
                new KeyProjection(keys),
                keys,
                null,
                rows.onlyScan(),
                Projection.keeping(columns, 0)),
            new Ordering(List.of(byValue), false, null),
            BY_DEFAULT,
            true,
            null));
  }

  @ParameterizedTest
  @CsvSource({
    "1.jsonl,.parquet,k",
    "1.jsonl,.csv,k",
    "1.jsonl,.jsonl,late",
    "k=a/1.jsonl,.jsonl,k",
    "k=a/1.jsonl,.parquet,k",
    "1.csv,.csv,'bucket(2, k)'"
  })
  void whatTakesAPassIsFoundBeforePlanning(String file, String output, String key)
      throws IOException {
    Relation rows =
        rows(
                file,
                file.endsWith(".csv")
                    ? "k,late\na,1\n"
                    : "{\"k\":\"a\"}\n{\"k\":\"a\",\"late\":1}\n")
            .orderedBy(new OrderSpec.Sorted(List.of("late")));

    WritePlan.Group group = plan(rows, folderOf(output), partitionedBy(key));

    assertThat(divvy.findLastReport()).as("finding the keys has taken a pass").isPresent();
    assertThat(group.order().terms()).map(term -> term.key().toString()).containsExactly("late");
  }
}
