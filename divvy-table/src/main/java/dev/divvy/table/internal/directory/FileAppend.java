package dev.divvy.table.internal.directory;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Sink;
import dev.divvy.internal.io.Staging;
import dev.divvy.internal.io.StagingArea;
import dev.divvy.table.internal.spi.NewFile;
import dev.divvy.table.internal.spi.Transaction;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts more records at the end of one text file, such as that of the rejects, by replacing it in
 * one step.
 */
final class FileAppend implements Transaction {
  private final String name;

  /** Null in a dry run. */
  private final @Nullable Staging staging;

  private final List<NewFile> parts = new ArrayList<>();

  /** Takes the lock. */
  FileAppend(String name, boolean dryRun) {
    this.name = name;
    Location file = Location.of(name);
    if (file.exists() && !file.isFile()) {
      throw new BadInputException(name + " is not a plain file; choose another name");
    } else if (dryRun) {
      Staging.rehearse(name);
    }
    this.staging = dryRun ? null : Staging.open(name);
  }

  @Override
  public @Nullable StagingArea outputs() {
    return staging == null ? null : staging.area();
  }

  @Override
  public boolean replacesData() {
    return false;
  }

  @Override
  public List<String> add(Change change) {
    parts.addAll(change.files());
    return Collections.nCopies(change.files().size(), name);
  }

  @Override
  public void rollBack() {
    parts.clear();
  }

  @Override
  public List<Skipped> commit() {
    if (staging != null) {
      StagingArea area = staging.area();
      List<String> ids = parts.stream().map(part -> requireNonNull(part.stagedId())).toList();
      List<Location> all =
          Stream.concat(
                  Stream.of(staging.target()).filter(Location::exists),
                  ids.stream().map(area::locate))
              .toList();
      NewFile joined = NewFile.write(area, null, sink -> all.forEach(file -> copy(file, sink)));
      ids.forEach(area::discard);
      staging.commitFile(requireNonNull(joined.stagedId()));
    }
    return List.of();
  }

  private static void copy(Location file, Sink sink) {
    try (InputStream in = file.io().open(file).stream(0)) {
      in.transferTo(sink.asStream());
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + file, e);
    }
  }

  @Override
  public void close() {
    if (staging != null) {
      staging.close();
    }
  }
}
