package org.example.toys;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.internal.io.FileIO;
import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.ObjectStore;
import dev.divvy.internal.io.PendingFile;
import dev.divvy.internal.io.RangeInput;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * An object store for {@code watched://}, with the rules of S3: it has no folders, and any client
 * may complete an upload. All hosts show the same objects, so each stands for one process. A test
 * watches the requests of the host {@code run}.
 */
public class WatchedStore implements ObjectStore, FileIO.Provider {
  /** May fail a request, or do something else first. */
  public interface Watcher {
    void before(boolean isChange) throws IOException;

    /** Throwing here loses the answer. */
    default void after() throws IOException {}
  }

  @SuppressWarnings("ArrayRecordComponent") // Nobody changes or compares it.
  private record Stored(byte[] bytes, long version) {}

  private record Begun(String key, ByteArrayOutputStream bytes) {}

  private interface Request<R> {
    R answer() throws IOException;
  }

  private static final NavigableMap<String, Stored> OBJECTS = new TreeMap<>();
  private static final Map<String, Begun> UPLOADS = new ConcurrentHashMap<>();
  private static final Watcher NOBODY = isChange -> {};
  private static volatile Watcher watcher = NOBODY;
  private static long version;

  private boolean isWatched;

  /** Takes null to watch no longer. */
  public static void watch(Watcher next) {
    watcher = next == null ? NOBODY : next;
  }

  /** As a bucket's lifecycle rule does. */
  public static void expireUploads() {
    UPLOADS.clear();
  }

  /** The text of each object below a folder, by its path there. */
  public static Map<String, String> objectsIn(String folder) {
    Map<String, String> texts = new TreeMap<>();
    synchronized (OBJECTS) {
      below(folder)
          .forEach(
              (key, object) ->
                  texts.put(key.substring(folder.length() + 1), new String(object.bytes(), UTF_8)));
    }
    return texts;
  }

  /** Writes an object as another program would, or with null deletes it. */
  public static void put(String key, String text) {
    synchronized (OBJECTS) {
      OBJECTS.compute(key, (same, old) -> text == null ? null : stored(text.getBytes(UTF_8)));
    }
  }

  private static Stored stored(byte[] bytes) {
    return new Stored(bytes, ++version);
  }

  private static Map<String, Stored> below(String folder) {
    return folder.isEmpty() ? OBJECTS : OBJECTS.subMap(folder + "/", folder + "0");
  }

  private <R> R call(boolean isChange, Request<R> request) throws IOException {
    Watcher own = isWatched ? watcher : NOBODY;
    own.before(isChange);
    R answer;
    synchronized (OBJECTS) {
      answer = request.answer();
    }
    own.after();
    return answer;
  }

  @Override
  public boolean opens(String scheme) {
    return scheme.equals("watched");
  }

  @Override
  public FileIO open(URI root) {
    WatchedStore store = new WatchedStore();
    store.isWatched = root.getHost().equals("run");
    return store;
  }

  private static FileStatus statusOf(Location path) throws IOException {
    Stored object = OBJECTS.get(path.path());
    if (object != null) {
      return new FileStatus(path, FileStatus.Kind.FILE, object.bytes().length, object.version());
    } else if (below(path.path()).isEmpty()) {
      throw new NoSuchFileException(path.toString());
    }
    return new FileStatus(path, FileStatus.Kind.FOLDER, 0, 0);
  }

  @Override
  public FileStatus status(Location path) throws IOException {
    return call(false, () -> statusOf(path));
  }

  @Override
  public boolean isFolder(Location path) throws IOException {
    return call(false, () -> !below(path.path()).isEmpty());
  }

  @Override
  public List<FileStatus> list(Location folder) throws IOException {
    return call(
        false,
        () -> {
          Set<FileStatus> entries = new HashSet<>();
          for (String key : below(folder.path()).keySet()) {
            String inside = new Location(folder.root(), key).below(folder);
            entries.add(statusOf(folder.resolve(inside.split("/", 2)[0])));
          }
          return List.copyOf(entries);
        });
  }

  @Override
  public Optional<Set<String>> fewSubfolders(Location folder) throws IOException {
    return Optional.of(
        list(folder).stream()
            .filter(FileStatus::isFolder)
            .map(entry -> entry.location().name())
            .collect(Collectors.toSet()));
  }

  @Override
  public RangeInput open(Location file) {
    return open(file, null);
  }

  @Override
  public RangeInput open(InputFile file) {
    return open(file.path(), file.modified());
  }

  private RangeInput open(Location file, Long wanted) {
    return new RangeInput() {
      private volatile Stored fetched;

      @Override
      public int read(long position, ByteBuffer into) throws IOException {
        Stored object = fetched != null ? fetched : call(false, () -> OBJECTS.get(file.path()));
        if (object == null || (wanted != null && object.version() != wanted)) {
          throw new NoSuchFileException(file.toString());
        }
        fetched = object;
        int count = (int) Math.min(into.remaining(), object.bytes().length - position);
        into.put(object.bytes(), (int) position, count);
        return count == 0 ? -1 : count;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void expect(List<InputFile> files) {}

  @Override
  public Upload upload(Location file) {
    String ticket = UUID.randomUUID().toString();
    Begun begun = new Begun(file.path(), new ByteArrayOutputStream());
    return new Upload() {
      @Override
      public void write(long position, ByteBuffer more) throws IOException {
        Channels.newChannel(begun.bytes()).write(more);
      }

      @Override
      public String ticket() {
        return ticket;
      }

      @Override
      public void close() throws IOException {
        call(true, () -> UPLOADS.put(ticket, begun));
      }
    };
  }

  @Override
  public PendingFile create(Location file) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    return new PendingFile() {
      @Override
      public void write(long position, ByteBuffer more) throws IOException {
        Channels.newChannel(bytes).write(more);
      }

      @Override
      public void close() throws IOException {
        call(true, () -> OBJECTS.put(file.path(), stored(bytes.toByteArray())));
      }
    };
  }

  @Override
  public void complete(Location file, String ticket) throws IOException {
    complete(file, ticket, false);
  }

  @Override
  public void completeOver(Location file, String ticket) throws IOException {
    complete(file, ticket, true);
  }

  private void complete(Location file, String ticket, boolean replaces) throws IOException {
    call(
        true,
        () -> {
          if (!UPLOADS.containsKey(ticket)) {
            throw new RefusedException(404, "no such upload");
          } else if (!replaces && OBJECTS.containsKey(file.path())) {
            throw new FileAlreadyExistsException(file.toString());
          }
          return OBJECTS.put(file.path(), stored(UPLOADS.remove(ticket).bytes().toByteArray()));
        });
  }

  @Override
  public void abort(Location file, String ticket) throws IOException {
    call(true, () -> UPLOADS.remove(ticket));
  }

  @Override
  public void abortAll(Location start, Predicate<Location> wanted) throws IOException {
    call(
        true,
        () ->
            UPLOADS
                .values()
                .removeIf(begun -> wanted.test(new Location(start.root(), begun.key()))));
  }

  @Override
  public boolean obeysConditions(Location folder) {
    return true;
  }

  @Override
  public boolean putIfAbsent(Location file, byte[] bytes) throws IOException {
    return call(true, () -> OBJECTS.putIfAbsent(file.path(), stored(bytes)) == null);
  }

  @Override
  public void delete(Location path) throws IOException {
    call(true, () -> OBJECTS.remove(path.path()));
  }

  @Override
  public boolean deleteIfUnchanged(FileStatus listed) throws IOException {
    String key = listed.location().path();
    return call(
        true,
        () ->
            OBJECTS.computeIfPresent(
                    key, (same, now) -> now.version() == listed.modified() ? null : now)
                == null);
  }

  @Override
  public void rename(Location from, Location to) throws IOException {
    call(true, () -> OBJECTS.put(to.path(), OBJECTS.remove(from.path())));
  }
}
