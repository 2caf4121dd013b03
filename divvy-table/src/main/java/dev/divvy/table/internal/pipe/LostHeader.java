package dev.divvy.table.internal.pipe;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Plan;
import dev.divvy.table.internal.scan.Lineage;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Column;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Catches a program such as {@code grep}, which has printed one of its rows where the header
 * belongs.
 */
final class LostHeader {
  private LostHeader() {}

  /**
   * Reads the rows again only if the header is as wide as theirs, and has none of their names.
   *
   * @param rows the plan that the job has fed to the programs
   * @param way the option that a refusal names
   */
  static void refuse(Relation fed, Plan<RowRef> rows, Lineage.Input printed, Option way, Job job) {
    TableSource source = printed.open();
    if (!source.suffix().format().traits().isDelimited() || !mayBeReadAgain(fed)) {
      return;
    }
    TableSource first = source.with(source.files().subList(0, 1));
    List<String> header =
        Relation.scan(fed.divvy(), first, printed.options().withSchema(null), Long.MAX_VALUE)
            .scans()
            .get(0)
            .header();
    List<Column> columns = fed.columns().all();
    if (header.size() != columns.size() || !Collections.disjoint(header, ColumnNames.of(columns))) {
      return;
    }
    Projection all = Projection.all(columns);
    Action<RowRef, Boolean> finding =
        (partition, blocks, task) ->
            all.map(blocks, task, batch -> has(batch, header)).toList().contains(true);
    if (job.run("look for the header", rows, finding).contains(true)) {
      throw new BadInputException(
          Message.of(
              first.files().get(0).file().name()
                  + " starts with a row of the input, which would be taken for its header and lost; a program that prints no header needs ",
              way));
    }
  }

  /** A user's function must not run twice, and a stream comes only once unless it has been held. */
  private static boolean mayBeReadAgain(Relation fed) {
    return fed.verb() instanceof Verb.Rebalance
        || (fed.properties().keepsRows()
            && fed.scans().get(0).files().stream().noneMatch(InputFile::isStream));
  }

  private static boolean has(ColumnBatch batch, List<String> header) {
    return IntStream.range(0, batch.rows())
        .anyMatch(
            row ->
                IntStream.range(0, header.size())
                    .allMatch(column -> spells(header.get(column), batch.value(row, column))));
  }

  /** A header gives an empty field a name of its own. */
  private static boolean spells(String name, @Nullable Object value) {
    return value == null
        ? name.isEmpty() || name.matches("_c\\d+")
        : ValueText.format(value).strip().equals(name.strip());
  }
}
