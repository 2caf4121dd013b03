package dev.divvy.table.internal.load;

import static java.util.Objects.requireNonNull;

import dev.divvy.Divvy;
import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.internal.bridge.Internals;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.io.NoFilesException;
import dev.divvy.internal.io.OpenFiles;
import dev.divvy.report.Failure;
import dev.divvy.table.internal.scan.Lineage;
import dev.divvy.table.internal.spi.AppendSpec;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.LoadRecord;
import dev.divvy.table.internal.spi.Loaded;
import dev.divvy.table.internal.spi.TableFormat;
import dev.divvy.table.internal.spi.TableSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files that one append loads, and those that it leaves for a later run. */
public final class NewFiles {
  private final Divvy divvy;
  private final Lineage.@Nullable Input input;
  private final Listing listing;
  private final Arrivals arrivals;
  private final List<InputFile> unchanged;

  /** Those that have not been left out, by their names. */
  private final Map<String, InputFile> unknown = new HashMap<>();

  private final Map<String, Message> waiting = new LinkedHashMap<>();
  private final List<Failure> damaged = new ArrayList<>();

  /** Null if the unknown files hold no data. */
  private @Nullable TableSource data;

  private List<Arrivals.Load> loads = List.of();

  /**
   * Lists an input, and reads the files of it that the record does not know.
   *
   * @param input of a {@link TableFormat.Listed} format, or null if the rows come from no files
   */
  public NewFiles(Divvy divvy, Lineage.@Nullable Input input, LoadRecord record, AppendSpec spec) {
    this.divvy = divvy;
    this.input = input;
    this.listing = list(input, input == null ? List.of() : input.names());
    boolean needsRecord = !listing.files().isEmpty() || spec.batchId() != null;
    this.arrivals =
        new Arrivals(listing.files(), needsRecord ? record : new LoadRecord(List.of()), spec);
    this.unchanged = arrivals.unchanged();
    if (input != null && !arrivals.hasSeenBatch()) {
      // An empty file may have only just been made, and has nothing to load in any case.
      arrivals.unknown().stream()
          .filter(file -> file.size() != 0)
          .forEach(file -> unknown.put(file.name(), file));
      examine(input);
    }
  }

  /** A glob that matches nothing today stands for no files. */
  private static Listing list(Lineage.@Nullable Input input, List<String> names) {
    try {
      if (input != null && !names.isEmpty()) {
        return ((TableFormat.Listed) input.format()).list(names, input.options());
      }
    } catch (NoFilesException e) {
      if (names.size() > 1) {
        List<String> matching =
            names.stream().filter(name -> !list(input, List.of(name)).files().isEmpty()).toList();
        if (matching.size() == names.size()) {
          throw e;
        }
        return list(input, matching);
      }
    }
    return new Listing(List.of(), List.of());
  }

  private void examine(Lineage.Input from) {
    // A file that was loaded shows what the data is, and so which of the others only describe it.
    @Nullable InputFile model = unchanged.isEmpty() ? null : unchanged.get(unchanged.size() - 1);
    while (!unknown.isEmpty()) {
      try {
        TableSource found = dataAmongUnknown(from, model);
        List<DataFile> files =
            found.files().stream().filter(each -> unknown.containsKey(each.file().name())).toList();
        OpenFiles.among(
                files.stream().map(DataFile::file).filter(file -> !file.isStream()).toList())
            .forEach(file -> waiting.put(file.name(), Message.of("open for writing")));
        loads =
            arrivals.examine(
                files.stream().filter(each -> !waiting.containsKey(each.file().name())).toList(),
                !found.suffix().format().traits().storesTypes(),
                Internals.runner(divvy));
        data = found;
        return;
      } catch (NoFilesException e) {
        return;
      } catch (BadFileException e) {
        if (model != null && model.name().equals(e.path())) {
          model = null;
        } else if (!skip(e)) {
          throw e;
        }
      }
    }
  }

  private TableSource dataAmongUnknown(Lineage.Input from, @Nullable InputFile model) {
    Set<InputFile> wanted = new HashSet<>(unknown.values());
    if (model != null) {
      wanted.add(model);
    }
    return ((TableFormat.Listed) from.format())
        .open(
            listing.withFiles(listing.files().stream().filter(wanted::remove).toList()),
            from.names(),
            from.options());
  }

  private Stream<Arrivals.Load> loads() {
    return loads.stream().filter(load -> unknown.containsKey(load.file().name()));
  }

  /** The files that have new rows, or null if none has. */
  public @Nullable TableSource source() {
    List<DataFile> files = loads().flatMap(load -> Stream.ofNullable(load.rows())).toList();
    return data == null || files.isEmpty() ? null : data.with(files);
  }

  /** Leaves a file for a later run, if its fault allows that. */
  public boolean leaveOut(BadFileException fault) {
    boolean isSkipped = skip(fault);
    TableSource rest = source();
    // Where two are damaged, many may be, and each would cost another write of all the others.
    if (isSkipped
        && damaged.size() == 2
        && rest != null
        && fault.kind() != BadFileException.Kind.FILE_CHANGED) {
      skipUnreadable(rest);
    }
    return isSkipped;
  }

  private boolean skip(BadFileException fault) {
    boolean isWritten = fault.kind() == BadFileException.Kind.FILE_CHANGED;
    if (!(isWritten || requireNonNull(input).options().rejects() != null)
        || unknown.remove(fault.path()) == null) {
      return false;
    } else if (isWritten) {
      waiting.put(fault.path(), Message.of("changed during the run"));
    } else {
      damaged.add(Failure.of(fault, fault.path()));
    }
    return true;
  }

  /** Halves some files until each one that cannot be read is alone. */
  private void skipUnreadable(TableSource source) {
    List<DataFile> files = source.files();
    try {
      Lineage.read(divvy, requireNonNull(input).with(source)).relation().partitioned().count();
    } catch (BadInputException e) {
      if (files.size() > 1) {
        skipUnreadable(source.with(files.subList(0, files.size() / 2)));
        skipUnreadable(source.with(files.subList(files.size() / 2, files.size())));
      } else if (e instanceof BadFileException fault) {
        skip(fault);
      }
    }
  }

  /** Whether the dataset has the batch already, so that no file was looked at. */
  public boolean hasSeenBatch() {
    return arrivals.hasSeenBatch();
  }

  /** What the record gains by the files that have not been left out. */
  public List<Loaded> entries() {
    return loads().flatMap(load -> load.entries().stream()).toList();
  }

  /** How many of the listed files have no new rows. */
  public long loadedBefore() {
    return unchanged.size() + loads().filter(load -> load.rows() == null).count();
  }

  /** Whether no file is left for a later run. */
  public boolean isComplete() {
    return waiting.isEmpty() && damaged.isEmpty();
  }

  /** The files that are still being written, each with what shows that. */
  public Map<String, Message> waiting() {
    return waiting;
  }

  public List<Failure> damaged() {
    return damaged;
  }

  /** The files that lie among the data, and are none. */
  public List<String> passedOver() {
    return data != null ? data.passedOver() : listing.hidden();
  }
}
