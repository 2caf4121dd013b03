package dev.divvy.iceberg.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.Location;
import dev.divvy.table.internal.snapshot.LoadState;
import dev.divvy.table.internal.snapshot.Snapshots;
import dev.divvy.table.internal.spi.History;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * Expires snapshots by Iceberg's own rules for branches and tags, but leaves their files to the
 * caller. What is needed follows from the metadata that the table has after the commit.
 */
final class IcebergHistory implements History {
  /** How long a writer may take from writing its metadata file to telling the catalog. */
  private static final Duration COMMIT_TIME = Duration.ofSeconds(2);

  private final LoadedTable loaded;
  private final boolean isInCatalog;
  private final Location root;

  /** The snapshots that have expired, or in a dry run would have. */
  private Set<Long> givenUp = Set.of();

  IcebergHistory(LoadedTable loaded, boolean isInCatalog) {
    this.loaded = loaded;
    this.isInCatalog = isInCatalog;
    this.root = loaded.root();
    loaded.reading(this::current);
  }

  private TableMetadata current() {
    return checked(loaded.table.operations().current());
  }

  /** Refuses a table whose files may be another's too. */
  private TableMetadata checked(TableMetadata metadata) {
    String elsewhere = metadata.properties().get(TableProperties.WRITE_METADATA_LOCATION);
    Location expected = elsewhere == null ? root.resolve("metadata") : loaded.locate(elsewhere);
    if (!metadata.propertyAsBoolean(TableProperties.GC_ENABLED, true)) {
      throw Snapshots.sharesFiles(loaded.name);
    } else if (!isSame(folderOf(metadata), expected)) {
      throw new BadInputException(
          loaded.name
              + " has its metadata in "
              + folderOf(metadata)
              + " but describes the table at "
              + metadata.location()
              + ", as a copy does; vacuum the original, or rewrite the copy's paths first");
    }
    return metadata;
  }

  private Location folderOf(TableMetadata metadata) {
    return requireNonNull(loaded.locate(metadata.metadataFileLocation()).parent());
  }

  /** One store may have several schemes, such as {@code s3} and {@code s3a}. */
  private static boolean isSame(Location a, Location b) {
    return a.real()
        .toString()
        .replaceFirst("^\\w+://", "")
        .equals(b.real().toString().replaceFirst("^\\w+://", ""));
  }

  @Override
  public Location root() {
    return root;
  }

  @Override
  public String folderName() {
    return loaded.folderName();
  }

  @Override
  public Duration retention() {
    return loaded.reading(
        () ->
            Duration.ofMillis(
                Math.max(
                    0,
                    current()
                        .propertyAsLong(
                            TableProperties.MAX_SNAPSHOT_AGE_MS,
                            TableProperties.MAX_SNAPSHOT_AGE_MS_DEFAULT))));
  }

  @Override
  public Expiry expire(long cutoff, boolean dryRun) {
    // All is read before the commit, so that a damaged table stays as it is.
    Plan plan = loaded.reading(() -> new Plan(cutoff));
    givenUp = plan.expired;
    if (!dryRun && !plan.expired.isEmpty()) {
      commit(plan.expiry);
      return loaded.reading(() -> plan.keeping(loaded.table.operations().refresh()));
    }
    return plan.result();
  }

  @Override
  public List<FileStatus> spentLoads(long time) {
    TableMetadata metadata = loaded.reading(this::current);
    List<Snapshot> kept =
        metadata.snapshots().stream()
            .filter(snapshot -> !givenUp.contains(snapshot.snapshotId()))
            .toList();
    long last = IcebergLoads.lastOf(metadata);
    Set<Long> named = new HashSet<>(Set.of(last));
    LoadState.read(root, last)
        .flatMap(state -> IcebergLoads.inEffect(metadata, root, state))
        .ifPresent(state -> named.add(state.id()));
    kept.forEach(snapshot -> named.add(IcebergLoads.stateOf(snapshot)));
    return LoadState.spent(
        root, named, kept.stream().mapToLong(Snapshot::sequenceNumber).min().orElse(0), time);
  }

  /** The snapshots to expire, and the files of those and of the others. */
  private final class Plan {
    final @Nullable String sharing;
    final ExpireSnapshots expiry;
    final Set<Long> expired;
    final Set<Location> needed;
    final Reachable kept = new Reachable(loaded, null);
    final Reachable retired = new Reachable(loaded, kept);

    Plan(long cutoff) throws IOException {
      sharing = isInCatalog ? sharing() : null;
      expiry = expiryAt(cutoff);
      expired =
          expiry.apply().stream()
              .map(Snapshot::snapshotId)
              .collect(Collectors.toCollection(HashSet::new));
      TableMetadata metadata = current();
      needed = metadataFilesOf(metadata);
      kept.add(metadata, id -> !expired.contains(id));
      retired.add(metadata, expired::contains);
      // A vacuum that was killed after its commit has left the files of these.
      for (TableMetadata previous : previousOf(metadata).stream().toList()) {
        retired.add(previous, id -> metadata.snapshot(id) == null);
      }
    }

    /** Also keeps what others have committed since, and what the catalog has not expired. */
    Expiry keeping(TableMetadata after) throws IOException {
      kept.add(checked(after), id -> true);
      needed.addAll(metadataFilesOf(after));
      expired.removeIf(id -> after.snapshot(id) != null);
      return result();
    }

    Expiry result() {
      List.of(kept.content, kept.manifests, kept.manifestLists).forEach(needed::addAll);
      return new Expiry(
          expired.size(),
          needed,
          List.of(retired.content, retired.manifests, retired.manifestLists),
          ownPaths().asMatchPredicate(),
          sharing);
    }
  }

  /**
   * The library goes by the time at which a snapshot was made. But one is read until the next takes
   * its place, so it stays while that is recent.
   */
  private ExpireSnapshots expiryAt(long cutoff) {
    List<Snapshot> old = loaded.table.expireSnapshots().expireOlderThan(cutoff + 1).apply();
    TableMetadata metadata = current();
    Set<Long> inUse = new HashSet<>();
    for (Snapshot snapshot : metadata.snapshots()) {
      if (snapshot.timestampMillis() > cutoff && snapshot.parentId() != null) {
        inUse.add(snapshot.parentId());
      }
    }
    List<HistoryEntry> log = metadata.snapshotLog();
    for (int i = 1; i < log.size(); i++) {
      if (log.get(i).timestampMillis() > cutoff) {
        inUse.add(log.get(i - 1).snapshotId());
      }
    }
    ExpireSnapshots expiry =
        loaded
            .table
            .expireSnapshots()
            .expireOlderThan(0)
            .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE);
    old.stream()
        .map(Snapshot::snapshotId)
        .filter(id -> !inUse.contains(id))
        .forEach(expiry::expireSnapshotId);
    return expiry;
  }

  /** Data lies in the folders of the table's keys, which may follow those of a hash. */
  private Pattern ownPaths() {
    Stream<String> keys =
        current().specs().stream()
            .flatMap(spec -> spec.fields().stream())
            .map(key -> URLEncoder.encode(key.name(), UTF_8));
    return Pattern.compile(
        "data/(?:[01]{4}/|[01]{8}/)*"
            + History.foldersOf(keys)
            + "[^/]+\\.(?:parquet|orc|avro|puffin)"
            + "|metadata/[^/]+\\.(?:avro|stats|puffin|parquet|metadata\\.json(?:\\.gz)?)");
  }

  private void commit(ExpireSnapshots expiry) {
    try {
      expiry.commit();
    } catch (RuntimeException e) {
      throw new UncheckedIOException(
          "cannot expire the snapshots of " + loaded.name + ", so no file was deleted",
          loaded.described(e));
    }
  }

  private Optional<TableMetadata> previousOf(TableMetadata metadata) {
    try {
      return metadata.previousFiles().stream()
          .reduce((first, second) -> second)
          .map(entry -> TableMetadataParser.read(loaded.table.io(), entry.file()));
    } catch (NotFoundException e) {
      return Optional.empty();
    }
  }

  private Set<Location> metadataFilesOf(TableMetadata metadata) {
    Set<Location> files = new HashSet<>(Set.of(loaded.locate(metadata.metadataFileLocation())));
    files.add(root.resolve("metadata/version-hint.text"));
    metadata.previousFiles().forEach(entry -> files.add(loaded.locate(entry.file())));
    return files;
  }

  /**
   * Says why another table may have the same folder, as a catalog allows. It refuses a table that
   * another catalog has taken further. A table by path has been checked when it was opened.
   */
  private @Nullable String sharing() throws IOException {
    Location folder = folderOf(current());
    List<Location> all =
        folder.io().list(folder).stream()
            .map(FileStatus::location)
            .filter(file -> file.name().matches("[^.].*\\.metadata\\.json(\\.gz)?"))
            .toList();
    List<MetadataHistory.Stranger> strangers = strangersAmong(all);
    if (aheadOf(strangers).isPresent()) {
      LockSupport.parkNanos(COMMIT_TIME.toNanos());
      strangers = strangersAmong(all);
    }
    Optional<Location> ahead = aheadOf(strangers);
    if (ahead.isPresent()) {
      throw new BadInputException(
          ahead.get()
              + " has a newer snapshot than "
              + loaded.name
              + ", so another catalog may share its files; if a failed commit has left that file, delete it");
    } else if (!isSame(folder, root.resolve("metadata"))) {
      return "the table keeps its metadata elsewhere, so its folder may be another table's too";
    }
    return strangers.stream()
        .map(MetadataHistory.Stranger::file)
        .findFirst()
        .or(() -> all.stream().filter(file -> !MetadataFiles.isOne(file)).findFirst())
        .map(file -> "another table may own such a file, as " + file + " shows")
        .orElse(null);
  }

  private List<MetadataHistory.Stranger> strangersAmong(List<Location> all) throws IOException {
    loaded.table.refresh();
    TableMetadata metadata = current();
    return MetadataHistory.strangersTo(
        loaded.locate(metadata.metadataFileLocation()),
        metadata,
        all.stream().filter(MetadataFiles::isOne).toList());
  }

  private Optional<Location> aheadOf(List<MetadataHistory.Stranger> strangers) {
    return strangers.stream()
        .filter(other -> other.snapshot() != -1)
        .filter(other -> current().snapshot(other.snapshot()) == null)
        .map(MetadataHistory.Stranger::file)
        .findFirst();
  }

  @Override
  public void close() {
    loaded.close();
  }
}
