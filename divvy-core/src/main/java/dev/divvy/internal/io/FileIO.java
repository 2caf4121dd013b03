package dev.divvy.internal.io;

import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.attribute.PosixFilePermission;
import java.security.Principal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One file system or object store. Listing, reading and the commit are written once on top of it. A
 * missing file is a {@link NoSuchFileException}. Threads share an instance.
 */
public interface FileIO {
  /** Opens the storages of some URI schemes. It is found by {@link ServiceLoader}. */
  interface Provider {
    boolean opens(String scheme);

    /** Whether it gives way to any other that opens the same scheme. */
    default boolean isFallback() {
      return false;
    }

    /** Is called once for each root, such as {@code hdfs://host:8020/}. */
    FileIO open(URI root) throws IOException;

    /**
     * Opens a root with the {@link Grant.Terms#settings} of a catalog, or is empty if it has no use
     * for them. The storage asks for them again whenever it needs credentials.
     */
    default Optional<FileIO> open(URI root, Supplier<Map<String, String>> granted) {
      return Optional.empty();
    }
  }

  /** Who may use a file, as POSIX says it. */
  record Access(Principal owner, Principal group, Set<PosixFilePermission> mode) {}

  /** Follows links. */
  FileStatus status(Location path) throws IOException;

  /** Of the entry itself, which may be a link. */
  default FileStatus entryStatus(Location path) throws IOException {
    return status(path);
  }

  /** As {@link #status} would say, or false if nothing is there. It may take fewer requests. */
  default boolean isFolder(Location path) throws IOException {
    return hasKind(path, FileStatus.Kind.FOLDER);
  }

  /** The same for a file. */
  default boolean isFile(Location path) throws IOException {
    return hasKind(path, FileStatus.Kind.FILE);
  }

  private boolean hasKind(Location path, FileStatus.Kind kind) throws IOException {
    try {
      return status(path).kind() == kind;
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  /** The entries of a folder, in any order, each as {@link #entryStatus} would give it. */
  List<FileStatus> list(Location folder) throws IOException;

  /** The path with links and {@code ..} resolved, as far as it exists. */
  default Location realPath(Location path) throws IOException {
    return path.normalize();
  }

  RangeInput open(Location file) throws IOException;

  /** All of a small file. */
  default byte[] readAll(Location file) throws IOException {
    try (RangeInput input = open(file)) {
      return input.stream(0).readAllBytes();
    }
  }

  /** Starts a file that does not exist yet. */
  PendingFile create(Location file) throws IOException;

  /** Makes a folder and those above it, unless they exist. */
  void createFolders(Location folder) throws IOException;

  /**
   * Deletes a file or an empty folder, if it is there.
   *
   * @throws DirectoryNotEmptyException for any other folder
   */
  void delete(Location path) throws IOException;

  /** Whether it renames in one step and can lock, as an object store cannot. */
  boolean isAtomic();

  /** If it is atomic, this replaces a file or an empty folder. If not, only files are renamed. */
  void rename(Location from, Location to) throws IOException;

  /**
   * Gives a file a name that is free, in one step. The old name may stay.
   *
   * @throws FileAlreadyExistsException if it is taken
   */
  default void renameIfAbsent(Location from, Location to) throws IOException {
    throw new FileSystemException(to.toString(), null, "Divvy cannot commit on this file system");
  }

  /** Returns once a closed file's bytes, or a folder's entries, would survive a power cut. */
  default void sync(Location path) throws IOException {}

  /**
   * Takes a lock that dies with its process, or returns null if another has it. Closing it removes
   * the file. By default it only marks the folder as being in use.
   */
  default @Nullable Closeable tryLock(Location file) throws IOException {
    delete(file);
    create(file).close();
    return () -> delete(file);
  }

  /** Creates nothing, and needs no right to write. */
  default boolean isLocked(Location file) throws IOException {
    return file.exists();
  }

  /** It is empty where files have no owners. */
  default Optional<Access> access(Location path) throws IOException {
    return Optional.empty();
  }

  /**
   * Changes whatever is not null.
   *
   * @throws FileSystemException if this user may not
   */
  default void setAccess(
      Location path,
      @Nullable Principal owner,
      @Nullable Principal group,
      @Nullable Set<PosixFilePermission> mode)
      throws IOException {}

  /** A file's extended attributes, its access control lists among them, one character a byte. */
  default Map<String, String> attributes(Location path) throws IOException {
    return Map.of();
  }

  /** With a null value, it removes the attribute. */
  default void setAttribute(Location path, String name, @Nullable String value) throws IOException {
    throw new FileSystemException(
        path.toString(), null, "Divvy cannot copy it on this file system");
  }
}
