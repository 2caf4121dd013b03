package dev.divvy.table.internal.write;

import static java.util.Objects.requireNonNull;

import dev.divvy.Divvy;
import dev.divvy.report.Failure;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.NoMatchException;
import dev.divvy.table.internal.spi.TableFormat;
import dev.divvy.table.internal.spi.TableRewrite;
import dev.divvy.table.internal.spi.TableSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Chooses groups of a table's files, has a {@link GroupCompactor} replace each, and publishes the
 * result. Groups that another writer has changed meanwhile are planned again.
 */
public final class Compaction {
  private static final int MAX_ROUNDS = 5;

  private final Divvy divvy;
  private final CompactionSpec spec;
  private final CompactionReport report = new CompactionReport();

  /**
   * What a round leaves to the next.
   *
   * @param lost the first file of each group that has met a conflict
   * @param unfinished the names of new files that are to be looked at again
   */
  private record Rest(Map<Object, String> lost, Set<String> unfinished) {}

  private Compaction(Divvy divvy, CompactionSpec spec) {
    this.divvy = divvy;
    this.spec = spec;
  }

  public static CompactionReport run(Divvy divvy, List<String> tables, CompactionSpec spec) {
    Map<String, TableFormat> formats = new LinkedHashMap<>();
    tables.forEach(name -> formats.put(name, TableFormat.of(name, spec.reading())));
    formats.forEach((name, format) -> format.requireRewritable(name, spec.writing()));
    Compaction compaction = new Compaction(divvy, spec);
    formats.forEach(compaction::compact);
    return compaction.report;
  }

  private void compact(String name, TableFormat format) {
    Rest rest = null;
    for (int round = 0; round < MAX_ROUNDS; round++) {
      try (TableRewrite table = format.beginInPlace(name, spec.reading(), spec.writing())) {
        rest = compact(name, table, rest);
      } catch (NoMatchException e) {
        return; // No partition is due yet.
      }
      if (rest.lost().isEmpty() && rest.unfinished().isEmpty()) {
        return;
      }
    }
    requireNonNull(rest)
        .lost()
        .values()
        .forEach(
            file ->
                report.failures.add(
                    new Failure(
                        "conflict",
                        file,
                        "other writers kept changing the partition of "
                            + file
                            + ", so it was left as it is; run again when they are less busy")));
  }

  /** Takes what the round before has left, or null in the first. */
  private Rest compact(String name, TableRewrite table, @Nullable Rest before) {
    TableSource source = table.source(stray -> report.failures.add(Failure.of(stray, name)));
    report.format = source.suffix().format().toString();
    report.passedOver.addAll(source.passedOver());
    report.findings.addAll(source.assumed());
    GroupCompactor compactor = new GroupCompactor(divvy, spec, name, table, source, report);
    for (FileGroup group : FileGroup.choose(source.files(), table, spec, report.untouched::put)) {
      if (before == null
          || before.lost().containsKey(table.groupOf(group.files().get(0)))
          || group.names().stream().anyMatch(before.unfinished()::contains)) {
        compactor.compact(group);
      }
    }
    List<DataFile> stayed = table.publish();
    report.retract(stayed.stream().map(data -> data.file().name()).collect(Collectors.toSet()));
    report.findings.addAll(0, table.findings());
    Map<Object, String> lost = new LinkedHashMap<>();
    stayed.forEach(data -> lost.putIfAbsent(table.groupOf(data), data.file().name()));
    return new Rest(lost, compactor.unfinished());
  }
}
