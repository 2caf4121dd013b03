package dev.divvy.internal.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A storage where each request takes long, many can run at once, and nothing is renamed. An upload
 * shows only when it is completed, which takes the place of the rename. All bytes are sent with a
 * checksum, and the store refuses those that do not match it.
 */
public interface ObjectStore extends FileIO {
  /** An upload that closing leaves unfinished. */
  interface Upload extends PendingFile {
    /** What any process can complete or abort it by, once it is closed. */
    String ticket();
  }

  /**
   * The server has refused a request. It has no cause, since that may hold the request's signature.
   */
  final class RefusedException extends IOException {
    private final int status;

    public RefusedException(int status, String message) {
      super(message);
      this.status = status;
    }

    /** The status of the HTTP answer. */
    public int status() {
      return status;
    }

    /** Whether the object or the upload does not exist. */
    public boolean isNotFound() {
      return status == 404;
    }

    /**
     * Whether the user lacks a right or the bucket an operation, so that asking again is futile.
     */
    public boolean isDenied() {
      return status == 403 || status == 405;
    }
  }

  /**
   * Every read fails with {@link NoSuchFileException} unless the object is still as it was listed.
   */
  RangeInput open(InputFile file);

  /**
   * Says in which order some files will mostly be read, so that the next ones can be fetched ahead.
   */
  void expect(List<InputFile> files);

  Upload upload(Location file);

  /**
   * Shows the object.
   *
   * @throws FileAlreadyExistsException if another object has the name
   */
  void complete(Location file, String ticket) throws IOException;

  /** Shows the object, in one step, in the place of any other. */
  void completeOver(Location file, String ticket) throws IOException;

  /** Deletes an object that is still as it was listed. Returns false if another has its name. */
  boolean deleteIfUnchanged(FileStatus listed) throws IOException;

  /** The names of a folder's subfolders, unless that would take several requests or is denied. */
  default Optional<Set<String>> fewSubfolders(Location folder) throws IOException {
    return Optional.empty();
  }

  void abort(Location file, String ticket) throws IOException;

  /** Aborts those of the unfinished uploads that pass a test, among all whose names start alike. */
  void abortAll(Location start, Predicate<Location> wanted) throws IOException;

  /**
   * Finds out whether the store refuses to put an object under a name that is taken. Some accept
   * the condition and ignore it. The first call writes a hidden object in the folder, and removes
   * it.
   */
  boolean obeysConditions(Location folder) throws IOException;

  /**
   * Returns false, and changes nothing, if the name is taken. That holds only if the store {@link
   * #obeysConditions}.
   */
  boolean putIfAbsent(Location file, byte[] bytes) throws IOException;

  @Override
  default boolean isAtomic() {
    return false;
  }

  @Override
  default void createFolders(Location folder) {}

  @Override
  default Closeable tryLock(Location file) {
    return () -> {};
  }
}
