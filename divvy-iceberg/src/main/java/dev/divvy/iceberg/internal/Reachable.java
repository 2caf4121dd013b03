package dev.divvy.iceberg.internal;

import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Requests;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/** The files that some snapshots lead to. Each manifest and each list of them is read once. */
final class Reachable {
  /** Data, deletes and statistics. */
  final Set<Location> content = ConcurrentHashMap.newKeySet();

  final Set<Location> manifests = ConcurrentHashMap.newKeySet();
  final Set<Location> manifestLists = ConcurrentHashMap.newKeySet();

  private final LoadedTable loaded;
  private final FileIO io;
  private final @Nullable Reachable kept;

  /**
   * For snapshots that expire, it takes what the others lead to. It then reads none of that again,
   * and passes over the files that an earlier vacuum has deleted.
   */
  Reachable(LoadedTable loaded, @Nullable Reachable kept) {
    this.loaded = loaded;
    this.io = loaded.table.io();
    this.kept = kept;
  }

  /** Adds the snapshots whose ids pass a test. */
  void add(TableMetadata metadata, Predicate<Long> isWanted) throws IOException {
    metadata.statisticsFiles().stream()
        .filter(file -> isWanted.test(file.snapshotId()))
        .forEach(file -> content.add(loaded.locate(file.path())));
    metadata.partitionStatisticsFiles().stream()
        .filter(file -> isWanted.test(file.snapshotId()))
        .forEach(file -> content.add(loaded.locate(file.path())));
    Map<String, ManifestFile> unread = new ConcurrentHashMap<>();
    forEach(
        metadata,
        metadata.snapshots().stream().filter(each -> isWanted.test(each.snapshotId())).toList(),
        snapshot -> {
          String list = snapshot.manifestListLocation();
          if (list == null || manifestLists.add(loaded.locate(list))) {
            // A snapshot holds on to its list, and those of a long history do not fit in memory.
            Snapshot copy = SnapshotParser.fromJson(SnapshotParser.toJson(snapshot));
            copy.allManifests(io).forEach(each -> unread.putIfAbsent(each.path(), each));
          }
        });
    forEach(metadata, unread.values(), manifest -> add(manifest, metadata));
  }

  private void add(ManifestFile manifest, TableMetadata metadata) throws IOException {
    Location file = loaded.locate(manifest.path());
    if ((kept != null && kept.manifests.contains(file))
        || !manifests.add(file)
        || !(manifest.hasAddedFiles() || manifest.hasExistingFiles())) {
      return;
    }
    try (ManifestReader<? extends ContentFile<?>> entries =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, io, metadata.specsById())
            : ManifestFiles.readDeleteManifest(manifest, io, metadata.specsById())) {
      for (ContentFile<?> entry : entries.select(List.of("file_path"))) {
        content.add(loaded.locate(entry.location()));
      }
    }
  }

  private interface Reading<T> {
    void read(T subject) throws IOException;
  }

  private <T> void forEach(TableMetadata metadata, Collection<T> subjects, Reading<T> work)
      throws IOException {
    Requests.all(
        loaded.locate(metadata.location()).io(),
        subjects,
        subject -> {
          try {
            work.read(subject);
          } catch (NotFoundException e) {
            if (kept == null) {
              throw e;
            }
          }
          return true;
        });
  }
}
