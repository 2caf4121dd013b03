package dev.divvy.internal.io;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** How files get into a table whose log says which of them count. */
public final class TableFiles {
  /** An interrupt is heeded after so many. */
  private static final int DELETED_AT_ONCE = 2000;

  private TableFiles() {}

  /** Whether {@link #createIfAbsent} works at a place. */
  public static boolean canCommitAt(Location table) {
    return table.io().isAtomic() || table.io() instanceof ObjectStore;
  }

  /** Begins to load what {@link #settle} will need for a table, while the caller goes on. */
  public static void prepareFor(Location table) {
    if (Linux.holds(table)) {
      Linux.loadAhead();
    }
  }

  /** Refuses a table in an object store that would let one commit overwrite another. */
  public static void requireConditionalWrites(Location table) {
    try {
      if (table.io() instanceof ObjectStore store && !store.obeysConditions(table)) {
        throw new BadInputException(
            "the store of "
                + table
                + " does not obey If-None-Match, so a commit could overwrite another writer's; write to it with another engine");
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write to " + table, e);
    }
  }

  /**
   * Gives new files the owner and the permissions of some old ones, and returns once they are
   * durable.
   */
  public static void settle(List<Location> made, List<InputFile> like) throws IOException {
    if (made.isEmpty() || !made.get(0).io().isAtomic()) {
      return;
    }
    new Disk()
        .syncAll(
            Stream.concat(made.stream(), made.stream().map(Location::parent).distinct()).toList());
    Permissions.copy(like, made);
  }

  /** As {@link #settle}, for files whose folders may be new, as far up as another folder. */
  public static void settleBelow(List<Location> made, Location top, List<InputFile> like)
      throws IOException {
    settle(made, like);
    if (top.io().isAtomic()) {
      Set<Location> above = new HashSet<>();
      for (Location file : made) {
        Location folder = requireNonNull(file.parent()).parent();
        while (folder != null && folder.startsWith(top) && above.add(folder)) {
          folder = folder.parent();
        }
      }
      new Disk().syncAll(above);
    }
  }

  /** Writes a file of a name that is free, and returns it. Its folder need not exist. */
  public static Location write(Location file, Consumer<Sink> content) throws IOException {
    file.io().createFolders(requireNonNull(file.parent()));
    try (PendingFile out = file.io().create(file)) {
      content.accept(sinkOf(out, file));
    }
    return file;
  }

  /**
   * Shows a whole file under a name that no other writer has taken, and says whether it could. Call
   * {@link #requireConditionalWrites} first.
   *
   * @throws IOException if nobody can tell yet whether the file will be there
   * @throws UncheckedIOException if it never will
   */
  public static boolean createIfAbsent(Location file, byte[] bytes, List<InputFile> like)
      throws IOException {
    try {
      if (file.io() instanceof ObjectStore store
          ? store.putIfAbsent(file, bytes)
          : link(draftOf(file, bytes, like), file)) {
        return true;
      }
    } catch (IOException e) {
      if (file.isLocal() && file.isAbsent()) {
        throw new UncheckedIOException("cannot write " + file, e);
      }
      try {
        file.io().status(file);
      } catch (IOException notFound) {
        throw e;
      }
    }
    // A request may have succeeded, and only its answer have been lost.
    return Arrays.equals(file.readBytes(), bytes);
  }

  /**
   * As {@link #createIfAbsent}, for a file that may not fit in memory, and that nothing depends on.
   * If the writer fails, nothing shows.
   */
  public static boolean streamIfAbsent(Location file, Consumer<Sink> writer, List<InputFile> like)
      throws IOException {
    if (file.io() instanceof ObjectStore store) {
      return upload(store, file, writer);
    }
    Location draft = draftNameOf(file);
    try {
      try (PendingFile out = file.io().create(draft)) {
        writer.accept(sinkOf(out, file));
      }
      new Disk().sync(draft);
      Permissions.copy(like, List.of(draft));
      return link(draft, file);
    } finally {
      file.io().delete(draft);
    }
  }

  private static boolean upload(ObjectStore store, Location file, Consumer<Sink> writer)
      throws IOException {
    ObjectStore.Upload upload = store.upload(file);
    try (upload) {
      writer.accept(sinkOf(upload, file));
    } catch (RuntimeException e) {
      store.abort(file, upload.ticket());
      throw e;
    }
    try {
      store.complete(file, upload.ticket());
      return true;
    } catch (IOException e) {
      store.abort(file, upload.ticket());
      if (e instanceof FileAlreadyExistsException) {
        return false;
      }
      throw e;
    }
  }

  private static Sink sinkOf(PendingFile out, Location file) {
    return new Sink() {
      private long size;

      @Override
      public void append(ByteBuffer bytes) {
        int count = bytes.remaining();
        try {
          out.write(size, bytes);
        } catch (IOException e) {
          throw new UncheckedIOException("cannot write " + file, e);
        }
        size += count;
      }

      @Override
      public long size() {
        return size;
      }
    };
  }

  /** Deletes files of one storage, many at once and roughly in their order. */
  public static void deleteAll(List<Location> files) throws IOException {
    for (int from = 0; from < files.size(); from += DELETED_AT_ONCE) {
      if (Thread.currentThread().isInterrupted()) {
        throw new CancellationException("the job was interrupted");
      }
      BackgroundTask.forEach(
          files.subList(from, Math.min(files.size(), from + DELETED_AT_ONCE)),
          file -> file.io().delete(file));
    }
  }

  private static boolean link(Location draft, Location file) throws IOException {
    try {
      file.io().renameIfAbsent(draft, file);
    } catch (FileAlreadyExistsException e) {
      return false;
    } finally {
      file.io().delete(draft);
    }
    new Disk().sync(requireNonNull(file.parent()));
    return true;
  }

  /** Replaces a small file in one step. */
  public static void replace(Location file, byte[] bytes, List<InputFile> like) throws IOException {
    if (file.io().isAtomic()) {
      // Hadoop would hold the new bytes to the old checksum.
      file.io().delete(file.resolveSibling("." + file.name() + ".crc"));
      file.io().rename(draftOf(file, bytes, like), file);
      return;
    }
    try (PendingFile out = file.io().create(file)) {
      out.write(0, ByteBuffer.wrap(bytes));
    }
  }

  private static Location draftNameOf(Location file) {
    return file.resolveSibling(
        "."
            + file.name()
            + "."
            + Long.toHexString(ThreadLocalRandom.current().nextLong())
            + ".tmp");
  }

  private static Location draftOf(Location file, byte[] bytes, List<InputFile> like)
      throws IOException {
    Location draft = draftNameOf(file);
    Disk disk = new Disk();
    disk.write(draft, bytes);
    disk.sync(draft);
    Permissions.copy(like, List.of(draft));
    return draft;
  }
}
