package dev.divvy.internal.io;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.GroupPrincipal;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.UserPrincipal;
import java.security.Principal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The file systems of this machine. Under {@code LC_ALL=C}, as in cron, the JDK cannot turn {@code
 * é} into a path or back, except by way of a URI, so every name outside ASCII goes that way.
 */
final class LocalFileIO implements FileIO {
  private static final boolean IS_WINDOWS = File.separatorChar == '\\';

  static Location locationOf(String text) {
    return IS_WINDOWS
        ? locationOf(Path.of(text))
        : (text.startsWith("/") ? new Location("/", "") : locationOf(Path.of(""))).resolve(text);
  }

  static Location locationOf(Path local) {
    Path absolute = local.toAbsolutePath();
    String root = String.valueOf(absolute.getRoot()).replace(File.separatorChar, '/');
    String text = absolute.toString().replace(File.separatorChar, '/');
    return new Location(root, "")
        .resolve(
            (isPlain(text) ? text : Names.unescape(absolute.toUri().getRawPath()))
                .substring(root.length()));
  }

  static Path pathOf(Location location) {
    String text = location.toString();
    return isPlain(text)
        ? Path.of(text)
        : Path.of(URI.create("file://" + Names.escape(text).replace("%2F", "/")));
  }

  private static boolean isPlain(String text) {
    for (int i = 0; i < text.length() && !IS_WINDOWS; i++) {
      if (text.charAt(i) > '~' || text.charAt(i) == '?') {
        return false;
      }
    }
    return true;
  }

  @Override
  public FileStatus status(Location path) throws IOException {
    return statusOf(path, Files.readAttributes(pathOf(path), BasicFileAttributes.class));
  }

  @Override
  public FileStatus entryStatus(Location path) throws IOException {
    return statusOf(
        path, Files.readAttributes(pathOf(path), BasicFileAttributes.class, NOFOLLOW_LINKS));
  }

  private static FileStatus statusOf(Location path, BasicFileAttributes found) {
    FileStatus.Kind kind =
        found.isRegularFile()
            ? FileStatus.Kind.FILE
            : found.isDirectory()
                ? FileStatus.Kind.FOLDER
                : found.isSymbolicLink() ? FileStatus.Kind.LINK : FileStatus.Kind.STREAM;
    return new FileStatus(
        path, kind, found.size(), found.lastModifiedTime().to(TimeUnit.NANOSECONDS));
  }

  @Override
  public List<FileStatus> list(Location folder) throws IOException {
    List<Path> entries = new ArrayList<>();
    try (DirectoryStream<Path> listing = Files.newDirectoryStream(pathOf(folder))) {
      listing.forEach(entries::add);
    }
    List<FileStatus> found = new ArrayList<>();
    for (Path entry : entries) {
      String name = String.valueOf(entry.getFileName());
      Location child =
          new Location(
              folder.root(),
              Listing.join(folder.path(), isPlain(name) ? name : locationOf(entry).name()));
      try {
        found.add(
            statusOf(
                child, Files.readAttributes(entry, BasicFileAttributes.class, NOFOLLOW_LINKS)));
      } catch (NoSuchFileException e) {
        // Its writer renamed it after the folder was read.
      }
    }
    return found;
  }

  @Override
  public Location realPath(Location path) throws IOException {
    return locationOf(realPath(pathOf(path)));
  }

  private static Path realPath(Path path) throws IOException {
    Path parent = path.getParent();
    if (parent == null || Files.exists(path)) {
      return path.toRealPath();
    } else if (Files.isSymbolicLink(path)) {
      try {
        return path.toRealPath(); // Fails in its own way if the links form a loop.
      } catch (NoSuchFileException e) {
        return realPath(parent.resolve(Files.readSymbolicLink(path)));
      }
    }
    Path resolved = realPath(parent).resolve(path.getFileName()).normalize();
    return Files.exists(resolved) ? resolved.toRealPath() : resolved;
  }

  private record OpenFile(FileChannel channel) implements RangeInput, PendingFile {
    @Override
    public int read(long position, ByteBuffer into) throws IOException {
      return channel.read(into, position);
    }

    @Override
    public void write(long position, ByteBuffer bytes) throws IOException {
      for (long at = position; bytes.hasRemaining(); ) {
        at += channel.write(bytes, at);
      }
    }

    @Override
    public boolean isPositional() {
      return true;
    }

    @Override
    public void flush() throws IOException {
      channel.force(false);
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }
  }

  @Override
  public RangeInput open(Location file) throws IOException {
    return new OpenFile(FileChannel.open(pathOf(file)));
  }

  @Override
  public PendingFile create(Location file) throws IOException {
    return new OpenFile(
        FileChannel.open(pathOf(file), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE));
  }

  @Override
  public void createFolders(Location folder) throws IOException {
    Files.createDirectories(pathOf(folder));
  }

  @Override
  public void delete(Location path) throws IOException {
    Files.deleteIfExists(pathOf(path));
  }

  @Override
  public boolean isAtomic() {
    return true;
  }

  @Override
  public void rename(Location from, Location to) throws IOException {
    Files.move(pathOf(from), pathOf(to), StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public void renameIfAbsent(Location from, Location to) throws IOException {
    Files.createLink(pathOf(to), pathOf(from));
  }

  @Override
  public void sync(Location path) throws IOException {
    boolean isFolder = path.isFolder();
    // Windows cannot open a folder, and logs its renames itself.
    if (!IS_WINDOWS || !isFolder) {
      try (FileChannel channel =
          FileChannel.open(
              pathOf(path), isFolder ? StandardOpenOption.READ : StandardOpenOption.WRITE)) {
        channel.force(true);
      }
    }
  }

  @Override
  public @Nullable Closeable tryLock(Location location) throws IOException {
    Path file = pathOf(location);
    FileChannel channel =
        FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    boolean isHeld = false;
    try {
      // A file that was removed after it was opened here can still be locked, but guards nothing.
      isHeld = channel.tryLock() != null && channel.size() == 0 && Files.exists(file);
      return isHeld ? () -> unlock(file, channel) : null;
    } finally {
      if (!isHeld) {
        channel.close();
      }
    }
  }

  private static void unlock(Path file, FileChannel channel) throws IOException {
    try (channel) {
      Files.deleteIfExists(file);
      channel.write(ByteBuffer.allocate(1));
    }
  }

  @Override
  public boolean isLocked(Location file) throws IOException {
    try (FileChannel channel = FileChannel.open(pathOf(file))) {
      return channel.tryLock(0, Long.MAX_VALUE, true) == null;
    } catch (NoSuchFileException | AccessDeniedException e) {
      return false;
    }
  }

  @Override
  public Optional<Access> access(Location path) throws IOException {
    PosixFileAttributeView view =
        Files.getFileAttributeView(pathOf(path), PosixFileAttributeView.class);
    return Optional.ofNullable(view == null ? null : view.readAttributes())
        .map(found -> new Access(found.owner(), found.group(), found.permissions()));
  }

  @Override
  public void setAccess(
      Location path,
      @Nullable Principal owner,
      @Nullable Principal group,
      @Nullable Set<PosixFilePermission> mode)
      throws IOException {
    PosixFileAttributeView view =
        Files.getFileAttributeView(pathOf(path), PosixFileAttributeView.class);
    if (group != null) {
      view.setGroup((GroupPrincipal) group);
    }
    if (mode != null) {
      view.setPermissions(mode);
    }
    if (owner != null) {
      view.setOwner((UserPrincipal) owner);
    }
  }

  @Override
  public Map<String, String> attributes(Location path) throws IOException {
    return Linux.holds(path) ? Linux.attributes(path) : Map.of();
  }

  @Override
  public void setAttribute(Location path, String name, @Nullable String value) throws IOException {
    Linux.setAttribute(path, name, value);
  }
}
