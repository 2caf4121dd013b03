package dev.divvy.hadoop.internal;

import dev.divvy.internal.bridge.HadoopSettings;
import dev.divvy.internal.io.FileIO;
import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.PendingFile;
import dev.divvy.internal.io.RangeInput;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.Principal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.ParentNotDirectoryException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathIsNotEmptyDirectoryException;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.security.AccessControlException;
import org.jspecify.annotations.Nullable;

/**
 * One Hadoop file system. Its files are written from front to back, and are durable once closed.
 */
final class HadoopFileIO implements FileIO {

  private interface Call<R> {
    R call() throws IOException;
  }

  private interface Run {
    void run() throws IOException;
  }

  private record Name(String name) implements Principal {
    @Override
    public String getName() {
      return name;
    }
  }

  private final String root;
  private final FileSystem system;

  private HadoopFileIO(String root, FileSystem system) {
    this.root = root;
    this.system = system;
  }

  /** Takes a scheme and an authority, as in {@code hdfs://host:8020}. */
  static FileIO open(String root) throws IOException, ClassNotFoundException {
    try {
      return new HadoopFileIO(root, FileSystem.get(URI.create(root + "/"), settings()));
    } catch (UnsupportedFileSystemException e) {
      throw new ClassNotFoundException(root, e);
    } catch (RuntimeException e) {
      if (e.getCause() instanceof ClassNotFoundException missing) {
        throw missing;
      }
      throw new IOException(e.getMessage(), e);
    }
  }

  /** Hadoop's own files, then a cluster's settings, and then system properties. */
  private static Configuration settings() {
    Configuration settings = new Configuration();
    HadoopSettings.files().forEach(file -> settings.addResource(new Path(file.toURI())));
    // Hadoop would close it on Ctrl-C, while the run still has to remove what it staged.
    settings.setBoolean("fs.automatic.close", false);
    HadoopSettings.overrides().forEach(settings::set);
    return settings;
  }

  private Path pathOf(Location location) {
    // Hadoop compares paths as they are escaped, so it has to do the escaping itself.
    URI uri = URI.create(root + "/");
    return new Path(uri.getScheme(), uri.getAuthority(), "/" + location.normalize().path());
  }

  /** Turns Hadoop's failures into those that {@link FileIO} promises. */
  private static <R> R call(Location path, Call<R> operation) throws IOException {
    try {
      return operation.call();
    } catch (FileNotFoundException | ParentNotDirectoryException e) {
      throw (IOException) new NoSuchFileException(path.toString()).initCause(e);
    } catch (AccessControlException e) {
      throw (IOException) new AccessDeniedException(path.toString()).initCause(e);
    } catch (PathIsNotEmptyDirectoryException e) {
      throw (IOException) new DirectoryNotEmptyException(path.toString()).initCause(e);
    } catch (IOException e) {
      // HDFS puts the server's stack trace into the message.
      throw new IOException(String.valueOf(e.getMessage()).lines().findFirst().orElse(""), e);
    }
  }

  private static void run(Location path, Run operation) throws IOException {
    call(
        path,
        () -> {
          operation.run();
          return path;
        });
  }

  @Override
  public FileStatus status(Location path) throws IOException {
    return statusOf(path, call(path, () -> system.getFileStatus(pathOf(path))));
  }

  private static FileStatus statusOf(Location path, org.apache.hadoop.fs.FileStatus found) {
    return new FileStatus(
        path,
        found.isDirectory() ? FileStatus.Kind.FOLDER : FileStatus.Kind.FILE,
        found.getLen(),
        TimeUnit.MILLISECONDS.toNanos(found.getModificationTime()));
  }

  @Override
  public List<FileStatus> list(Location folder) throws IOException {
    return Arrays.stream(call(folder, () -> system.listStatus(pathOf(folder))))
        .map(found -> statusOf(folder.resolve(found.getPath().getName()), found))
        .toList();
  }

  @Override
  public RangeInput open(Location file) throws IOException {
    FSDataInputStream in = call(file, () -> system.open(pathOf(file)));
    return new RangeInput() {
      @Override
      public int read(long position, ByteBuffer into) throws IOException {
        byte[] bytes = new byte[into.remaining()];
        int count = call(file, () -> in.read(position, bytes, 0, bytes.length));
        into.put(bytes, 0, Math.max(0, count));
        return count;
      }

      @Override
      public InputStream stream(long from) throws IOException {
        run(file, () -> in.seek(from));
        return in;
      }

      @Override
      public void close() throws IOException {
        in.close();
      }
    };
  }

  @Override
  public PendingFile create(Location file) throws IOException {
    FSDataOutputStream out = call(file, () -> system.create(pathOf(file), false));
    return new PendingFile() {
      @Override
      public void write(long position, ByteBuffer from) throws IOException {
        byte[] bytes = new byte[from.remaining()];
        from.get(bytes);
        run(file, () -> out.write(bytes));
      }

      @Override
      public void close() throws IOException {
        // HDFS throws one and the same exception from both calls, and none may suppress itself.
        Closeable closing = () -> run(file, out::close);
        try (closing) {
          if (out.hasCapability("hsync")) {
            run(file, out::hsync);
          }
        }
      }
    };
  }

  @Override
  public void createFolders(Location folder) throws IOException {
    run(folder, () -> system.mkdirs(pathOf(folder)));
  }

  @Override
  public void delete(Location path) throws IOException {
    run(path, () -> system.delete(pathOf(path), false));
  }

  @Override
  public boolean isAtomic() {
    return root.matches("((s?web)?hdfs|viewfs):.*");
  }

  @Override
  public void rename(Location from, Location to) throws IOException {
    if (!isAtomic()) {
      if (!call(from, () -> system.rename(pathOf(from), pathOf(to)))) {
        throw new FileSystemException(
            from.toString(), to.toString(), "the store refused to copy it");
      }
      return;
    }
    try {
      // The plain rename would move one folder into another, and would replace no file.
      run(
          from,
          () ->
              FileContext.getFileContext(system.getUri(), system.getConf())
                  .rename(pathOf(from), pathOf(to), Options.Rename.OVERWRITE));
    } catch (FileSystemException e) {
      throw e;
    } catch (IOException e) {
      throw (IOException)
          new FileSystemException(from.toString(), to.toString(), e.getMessage()).initCause(e);
    }
  }

  @Override
  public void renameIfAbsent(Location from, Location to) throws IOException {
    if (!call(from, () -> system.rename(pathOf(from), pathOf(to)))) {
      throw new java.nio.file.FileAlreadyExistsException(to.toString());
    }
  }

  /** HDFS lets one client write a file, for as long as it renews its lease and a minute more. */
  @Override
  public @Nullable Closeable tryLock(Location file) throws IOException {
    if (!isAtomic()) {
      return FileIO.super.tryLock(file);
    }
    Closeable lease = call(file, () -> takeLease(pathOf(file))).orElse(null);
    return lease == null
        ? null
        : () -> {
          try (lease) {
            delete(file);
          }
        };
  }

  private Optional<Closeable> takeLease(Path file) throws IOException {
    try {
      return Optional.of(system.exists(file) ? system.append(file) : system.create(file, false));
    } catch (FileAlreadyExistsException e) {
      return Optional.empty();
    } catch (RemoteException e) {
      if (e.getClassName().matches(".*\\.(AlreadyBeingCreated|RecoveryInProgress)Exception")) {
        return Optional.empty();
      }
      throw e;
    }
  }

  @Override
  public Optional<Access> access(Location path) throws IOException {
    return Optional.ofNullable(
            isAtomic() ? call(path, () -> system.getFileStatus(pathOf(path))) : null)
        .map(
            found ->
                new Access(
                    new Name(found.getOwner()),
                    new Name(found.getGroup()),
                    PosixFilePermissions.fromString(
                        new FsPermission((short) (found.getPermission().toShort() & 0777))
                            .toString())));
  }

  @Override
  public void setAccess(
      Location path,
      @Nullable Principal owner,
      @Nullable Principal group,
      @Nullable Set<PosixFilePermission> mode)
      throws IOException {
    if (mode != null) {
      run(
          path,
          () ->
              system.setPermission(
                  pathOf(path), FsPermission.valueOf("-" + PosixFilePermissions.toString(mode))));
    }
    if (owner != null || group != null) {
      run(
          path,
          () ->
              system.setOwner(
                  pathOf(path),
                  owner == null ? null : owner.getName(),
                  group == null ? null : group.getName()));
    }
  }

  /** It cannot set them, so it is enough to say that there are some. */
  @Override
  public Map<String, String> attributes(Location location) throws IOException {
    Path path = pathOf(location);
    boolean hasAny =
        call(
            location,
            () ->
                system.getFileStatus(path).hasAcl()
                    || (system.hasPathCapability(path, CommonPathCapabilities.FS_XATTRS)
                        && !system.listXAttrs(path).isEmpty()));
    return hasAny ? Map.of("system.acl", location.toString()) : Map.of();
  }
}
