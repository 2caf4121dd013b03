package dev.divvy.table.internal.write;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.io.StagingArea;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Runner;
import dev.divvy.table.internal.scan.FileSummary;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.NewFile;
import dev.divvy.table.internal.spi.Placement;
import dev.divvy.table.internal.spi.Transaction;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Gathers the files of several writes, and commits them as one. */
final class JointTransaction implements Transaction {
  private final Transaction whole;
  private final Map<Placement, List<NewFile>> added = new LinkedHashMap<>();
  private @Nullable Change last;
  private @Nullable FormatWriter writer;

  JointTransaction(Transaction whole) {
    this.whole = whole;
  }

  @Override
  public @Nullable StagingArea outputs() {
    return whole.outputs();
  }

  @Override
  public boolean replacesData() {
    return whole.replacesData();
  }

  @Override
  public boolean prepare(Change change, FormatWriter ofPart) {
    writer = ofPart;
    return true;
  }

  /** The files get their names only in {@link #commitAll}. */
  @Override
  public List<String> commit(Change change) {
    last = change;
    change
        .added()
        .forEach(
            (place, files) ->
                added.computeIfAbsent(place, first -> new ArrayList<>()).addAll(files));
    return Collections.nCopies(change.files().size(), "");
  }

  private Change all() {
    return new Change(List.of(), added, requireNonNull(last).partitioning(), last.suffix());
  }

  /** Checks the files of all writes together, and returns the rows that they will replace. */
  OptionalLong prepareAll(Runner runner) {
    whole.prepare(all(), requireNonNull(writer));
    if (!whole.replacesData()) {
      return OptionalLong.of(0);
    }
    try (Job job = runner.startJob("count old rows").withoutAdvice()) {
      return whole.countReplaced(job);
    }
  }

  List<FileSummary> commitAll() {
    Change all = all();
    return FileStager.summarize(all.files(), whole.commit(all));
  }

  @Override
  public void close() {
    whole.close();
  }
}
