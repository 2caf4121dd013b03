package dev.divvy.internal.io;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * An {@link AppendLog} in an object store, which has no lock and no rename. A staged file is an
 * unfinished upload, and any run may complete it.
 */
final class UploadLogStore implements LogStore {
  private final Disk disk;
  private final Location dataset;
  private final StagingArea uploads;

  UploadLogStore(Disk disk, Location dataset, String name) {
    this.disk = disk;
    this.dataset = dataset;
    this.uploads =
        new StagingArea(dataset.resolve(Names.APPEND_LOG), name, StagingArea.Mode.UPLOADED);
  }

  @Override
  public Closeable guard() {
    return () -> {};
  }

  @Override
  public List<String> list() throws IOException {
    return List.copyOf(uploads.folder().children().keySet());
  }

  @Override
  public void prepare(AppendEntry intent) {
    TableFiles.requireConditionalWrites(uploads.folder());
  }

  @Override
  public void unprepare() {}

  @Override
  public boolean create(Location file, byte[] bytes) throws IOException {
    return TableFiles.createIfAbsent(file, bytes, List.of());
  }

  @Override
  public void replace(Location file, byte[] bytes) throws IOException {
    TableFiles.replace(file, bytes, List.of());
  }

  /**
   * The record's file comes last. So if it is there, the others have been too, even if another
   * engine has rewritten them since.
   */
  @Override
  public boolean publish(Map<String, String> idsByPath) throws IOException {
    List<String> record =
        idsByPath.keySet().stream().filter(path -> path.startsWith(Names.APPEND_LOG)).toList();
    List<String> data = idsByPath.keySet().stream().filter(path -> !record.contains(path)).toList();
    return (completeAll(data, idsByPath) && completeAll(record, idsByPath))
        || record.stream().map(dataset::resolve).anyMatch(Location::exists);
  }

  private boolean completeAll(List<String> paths, Map<String, String> idsByPath)
      throws IOException {
    return !Requests.all(
            dataset.io(), paths, path -> complete(path, requireNonNull(idsByPath.get(path))))
        .containsValue(false);
  }

  private boolean complete(String path, String id) throws IOException {
    try {
      uploads.publish(id, dataset.resolve(path), disk);
      return true;
    } catch (ObjectStore.RefusedException e) {
      if (!e.isNotFound()) {
        throw e;
      }
      return dataset.resolve(path).exists(); // The upload has been completed, or has expired.
    }
  }

  /** The upload goes first, so that nobody can complete it afterwards. */
  @Override
  public void drop(Map<String, String> idsByPath) throws IOException {
    Requests.all(
        dataset.io(),
        idsByPath.entrySet(),
        file -> {
          uploads.discard(file.getValue());
          if (dataset.resolve(file.getKey()).exists()) {
            disk.delete(dataset.resolve(file.getKey()));
          }
          return true;
        });
  }
}
