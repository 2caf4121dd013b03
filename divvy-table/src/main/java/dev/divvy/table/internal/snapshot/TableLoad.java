package dev.divvy.table.internal.snapshot;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.ObjectStore;
import dev.divvy.internal.io.StagingArea;
import dev.divvy.internal.io.TableFiles;
import dev.divvy.internal.plan.Job;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.snapshot.SnapshotDataset.Added;
import dev.divvy.table.internal.spi.ConflictException;
import dev.divvy.table.internal.spi.Conventions;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.LoadRecord;
import dev.divvy.table.internal.spi.Loaded;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.Placement;
import dev.divvy.table.internal.spi.TableDefinition;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteDefaults;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Changes a table's rows in one commit, together with its definition and its {@link LoadState}. It
 * takes no lock. If another writer was first it commits after that one, unless that has changed the
 * definition or may have loaded the same files.
 */
final class TableLoad implements Transaction.Appending {
  private final TableOutput table;
  private final LoadState start;
  private final @Nullable NewTableFolder newFolder;
  private final List<UnlistedFiles> trials = new ArrayList<>();
  private final List<Added> added = new ArrayList<>();
  private final Map<String, String> derived = new HashMap<>();
  private @Nullable TableDefinition definition;
  private Conventions conventions;
  private List<Loaded> entries = List.of();
  private boolean hasTableOrder;

  /** Whether the table is known to have a commit, of this run or of a rival. */
  private boolean hasCommits;

  TableLoad(TableOutput table) {
    this.table = table;
    this.start = table.stateAtStart();
    this.conventions = start.conventions();
    Location log = table.newLog();
    this.newFolder = log == null ? null : new NewTableFolder(table.name, log);
  }

  @Override
  public LoadRecord loaded() {
    return recordOf(start);
  }

  private LoadRecord recordOf(LoadState state) {
    return new LoadRecord(
        state.record().stream()
            .map(name -> table.root().resolve(LoadState.FOLDER).resolve(name))
            .toList());
  }

  @Override
  public void remember(List<Loaded> loaded) {
    entries = loaded;
  }

  /** Only its first write decides a table's order and size. */
  @Override
  public void describe(Conventions given, boolean hasGrown) {
    conventions = table.exists() ? given.with(start.conventions().defaults()) : given;
  }

  /**
   * A new table may be defined again, as when a guess at a type was wrong, and then lie elsewhere.
   */
  @Override
  public void define(TableDefinition wanted) {
    definition = wanted;
    table.adopt(wanted);
    trials.add(
        new UnlistedFiles(
            table.folder().orElse(table.name),
            table.root(),
            table.writing.dryRun(),
            table::folderFor));
    try {
      if (newFolder != null && !table.writing.dryRun()) {
        newFolder.mark();
      }
    } catch (IOException e) {
      throw cannotWrite(e);
    }
  }

  private UncheckedIOException cannotWrite(IOException cause) {
    return new UncheckedIOException("cannot write " + table.name, cause);
  }

  private UnlistedFiles files() {
    return trials.get(trials.size() - 1);
  }

  @Override
  public @Nullable StagingArea outputs() {
    return files().area();
  }

  @Override
  public Location locationOf(Placement place, int index) {
    return files().locationOf(place);
  }

  @Override
  public boolean replacesData() {
    return table.exists() && table.removal() != TableOutput.Removal.NONE;
  }

  @Override
  public boolean needsStatistics() {
    return true;
  }

  @Override
  public boolean keepsSchema(PartitionSpec partitioning) {
    return true;
  }

  @Override
  public List<String> add(Change change) {
    List<Added> files = files().of(change);
    added.addAll(files);
    hasTableOrder = change.hasDefaultOrder();
    TableDefinition own = requireNonNull(definition);
    for (PartitionSpec.Key key :
        own.hasHiddenKeys() ? List.<PartitionSpec.Key>of() : change.partitioning().keys()) {
      // The input's folders may know how a key was computed, but only the user sets a table's rule.
      boolean isStated = !table.writing.partitionBy().isEmpty();
      own.partitioning()
          .derivationOf(key.name())
          .or(() -> Optional.ofNullable(isStated ? key.derivedFrom() : null))
          .ifPresent(from -> derived.put(key.name(), from));
    }
    return files().namesOf(files);
  }

  @Override
  public OptionalLong prepare(FormatWriter writer, Job job) {
    files().wereWrittenBy(job);
    return OptionalLong.of(0);
  }

  @Override
  public Optional<TableSource> displaced() {
    return replacesData()
        ? Optional.of(table.displacedBy(load(0))).filter(old -> !old.files().isEmpty())
        : Optional.empty();
  }

  private TableOutput.Load load(long state) {
    return new TableOutput.Load(List.copyOf(added), table.removal(), hasTableOrder, state);
  }

  @Override
  public void rollBack() {
    added.clear();
    derived.clear();
  }

  /** An append without rows makes no table, since no row has shown the types of its columns. */
  private boolean isEmpty() {
    return added.isEmpty()
        && (table.exists()
            ? entries.isEmpty() && table.removal() != TableOutput.Removal.ALL
            : table.writing.append() != null);
  }

  @Override
  public List<Skipped> commit() {
    if (table.writing.dryRun() || isEmpty()) {
      return List.of();
    } else if (table.exists() && added.isEmpty()) {
      conventions = start.conventions();
      define(table.definition(start.derived()));
    }
    try {
      TableFiles.settleBelow(
          added.stream().map(Added::location).toList(), table.root(), table.models());
      LoadState base = start;
      for (int attempt = 1; !tryCommit(base); attempt++) {
        if (attempt == SnapshotTransaction.MAX_COMMIT_ATTEMPTS
            || !table.exists()
            || !table.refresh()) {
          throw conflict();
        }
        base = table.currentState();
        if (base.id() != start.id() && mayRepeat(base)) {
          throw conflict();
        }
      }
      return List.of();
    } catch (IOException e) {
      throw cannotWrite(e);
    }
  }

  private ConflictException conflict() {
    return new ConflictException(
        "another writer has changed "
            + table.name
            + " meanwhile, so this run changed nothing; run it again");
  }

  /** Whether a state that another run has committed may know what this one has loaded. */
  private boolean mayRepeat(LoadState other) {
    if (entries.stream().anyMatch(entry -> entry.kind() != Loaded.Kind.BATCH)) {
      return true;
    }
    Set<String> unseen = new HashSet<>(entries.stream().map(Loaded::name).toList());
    if (!unseen.isEmpty()) {
      recordOf(other).forEach(entry -> unseen.remove(entry.name()));
    }
    return unseen.size() < entries.size();
  }

  /** Writes the state that follows another, if it differs, and commits. */
  private boolean tryCommit(LoadState base) throws IOException {
    Location folder = table.root().resolve(LoadState.FOLDER);
    List<Location> written = new ArrayList<>();
    List<String> record =
        new ArrayList<>(table.removal() == TableOutput.Removal.ALL ? List.of() : base.record());
    if (!entries.isEmpty()) {
      LoadRecord.Grown grown = recordOf(base).with(entries);
      record.retainAll(grown.kept());
      record.add(grown.name());
      written.add(TableFiles.write(folder.resolve(grown.name()), grown.content()));
    }
    Map<String, String> keys = new HashMap<>(base.derived());
    keys.putAll(derived);
    LoadState content = new LoadState(0, 0, 0, record, remembered(), keys);
    LoadState next =
        content.saysTheSameAs(base) && base.id() == table.lastState()
            ? LoadState.NONE
            : content.following(table.lastState(), table.position());
    if (next.id() != 0) {
      written.add(
          TableFiles.write(
              LoadState.fileOf(table.root(), next.id()), sink -> sink.append(next.toBytes())));
    }
    TableFiles.settleBelow(written, table.root(), table.models());
    boolean isCommitted =
        files().tryCommit(List.copyOf(added), () -> table.tryCommit(load(next.id())));
    hasCommits = true;
    for (Location unused : isCommitted ? List.<Location>of() : written) {
      try {
        unused.io().delete(unused);
      } catch (ObjectStore.RefusedException e) {
        // A commit needs no right to delete, which S3 Tables gives to nobody.
      }
    }
    return isCommitted;
  }

  /** What the first write was told, less what the table states by itself. */
  private Conventions remembered() {
    if (table.exists()) {
      return conventions;
    }
    WriteDefaults asked = conventions.defaults();
    WriteDefaults stated = requireNonNull(definition).defaults(WriteDefaults.NONE);
    WriteDefaults order = stated.hasOrder() ? WriteDefaults.NONE : asked;
    return conventions.with(
        new WriteDefaults(
            Objects.equals(asked.size(), stated.size()) ? null : asked.size(),
            stated.compression() == null ? table.writing.compression() : null,
            order.sortBy(),
            order.clusterBy(),
            false));
  }

  @Override
  public List<Finding> findings() {
    return trials.isEmpty() ? List.of() : files().findings();
  }

  @Override
  public void close() {
    Set<Location> folders = new HashSet<>();
    trials.forEach(trial -> folders.addAll(trial.folders()));
    trials.forEach(UnlistedFiles::close);
    try {
      if (newFolder != null) {
        newFolder.leave(folders, hasCommits);
      }
    } catch (IOException e) {
      throw cannotWrite(e);
    }
  }
}
