package dev.divvy.table.internal.write;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.text.Amounts;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.sort.Ordering;
import dev.divvy.table.internal.sort.Term;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FileFormats;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides how rows will be written, and refuses what cannot be. It reads and writes nothing: what
 * only the rows can tell comes in the {@link WriteKeys}.
 */
final class WritePlanner {
  /** A compressed file of this size is mostly decompressed by the time that its turn comes. */
  private static final long MAX_READ_AHEAD = 512 << 10;

  private WritePlanner() {}

  /** Takes the format that was asked for, if any. */
  static Destination destinationOf(
      Relation rows, String name, @Nullable FileFormat asked, WriteSpec spec) {
    TableScan input = rows.inputs().stream().findFirst().orElse(null);
    // Only files that stay in their table are read as that declares its columns.
    Destination destination =
        Destination.of(
            name,
            asked,
            spec,
            input == null
                ? null
                : new Suffix(
                    spec.inPlace() ? input.format() : FileFormats.named(input.format().toString()),
                    input.suffix().data(),
                    input.reader().compression()));
    if (destination.kind() == Destination.Kind.STANDARD_OUTPUT && !rows.runner().runsHere()) {
      throw new BadInputException("executors cannot write to standard output; name a file");
    }
    requireRoom(destination, rows.verb() == null ? 1 : rows.verb().count().orElse(1));
    return destination;
  }

  static WritePlan.Group group(
      Relation rows,
      WriteKeys keys,
      Destination destination,
      WriteSpec spec,
      WritePlan.@Nullable Replaced replaced) {
    Partitioning partitioning = Partitioning.of(rows, keys, spec, destination.suffix());
    requireFeasible(rows, destination);
    return new WritePlan.Group(
        rows,
        destination,
        partitioning,
        keys.order() == null ? null : inside(partitioning, keys.order()),
        sizingOf(rows, destination, partitioning, spec),
        replaced == null && mayStream(rows, destination),
        replaced);
  }

  private static void requireFeasible(Relation rows, Destination destination) {
    if (destination.suffix().format().traits().storesTypes()
        && rows.scans().stream().anyMatch(scan -> scan.format().traits().namesColumnsInRows())) {
      ColumnNames.requireDistinctInAnyCase(rows.columns().all());
    }
  }

  /**
   * An order as it applies to the rows that are sorted. Those that lie in their folders already are
   * read without the folders' keys, which are the same throughout a folder anyway.
   */
  private static Ordering inside(Partitioning keys, Ordering order) {
    TableScan filed = keys.alreadyPartitioned();
    if (filed == null) {
      return order;
    }
    List<Term> terms = new ArrayList<>();
    for (Term term : order.terms()) {
      String column = term.key().source().sourceName();
      if (ColumnNames.indexOf(keys.names(), column) < 0) {
        List<Column> own =
            keys.rest() != null || keys.table().selection() != null
                ? keys.fileColumns()
                : filed.ownColumns().among(List.of(column));
        terms.add(new Term(term.key().among(own).orElseThrow(), term.encoding()));
      }
    }
    return order.with(terms);
  }

  /** The table's last verb as it applies inside each folder, or one that suits the output. */
  private static @Nullable Verb sizingOf(
      Relation rows, Destination destination, Partitioning keys, WriteSpec spec) {
    Origin origin = Origin.of("write");
    boolean isRearranged = keys.regroups() || rows.order() != null;
    boolean isOneEach = spec.names() != null && !spec.names().isNumbered();
    Verb verb =
        rows.verb() != null
            ? keys.inside(rows.verb())
            : destination.isOneFile() || isOneEach
                ? new Verb.Coalesce(origin, 1)
                : isRearranged ? Verb.Rebalance.byDefault(origin) : null;
    return verb != null && rows.order() != null ? verb.keepingOrder() : verb;
  }

  /**
   * One file needs no sizes. But only measuring runs the user's functions on every core, or
   * decompresses several files of bzip2 there, which is slower than any writing.
   */
  private static boolean mayStream(Relation rows, Destination destination) {
    return rows.properties().followsFiles()
        && rows.runner().runsHere()
        && destination.kind() != Destination.Kind.STANDARD_OUTPUT
        && rows.scans().get(0).files().stream().filter(WritePlanner::isSlowToRead).count() < 2;
  }

  private static boolean isSlowToRead(InputFile file) {
    return file.size() > MAX_READ_AHEAD && Suffix.compressionOf(file.name()) == Compression.BZIP2;
  }

  static void requireRoom(Destination destination, int files) {
    if (files > 1 && destination.isOneFile()) {
      throw new BadInputException(
          destination.name()
              + " is one file, but "
              + Amounts.number(files)
              + " are wanted; name a folder as the output, or ask for one");
    }
  }
}
