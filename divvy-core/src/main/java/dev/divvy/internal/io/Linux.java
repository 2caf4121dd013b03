package dev.divvy.internal.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLong;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The system calls that Java has no method for. */
final class Linux {
  private static final int AT_FDCWD = -100;
  private static final int RENAME_EXCHANGE = 2;

  private static final int ENOENT = 2;
  private static final int EACCES = 13;
  private static final int EXDEV = 18;
  private static final int EINVAL = 22;
  private static final int ENOSYS = 38;
  private static final int ENODATA = 61;
  private static final int EOPNOTSUPP = 95;

  /** The most that the kernel allows for a list of attributes, and for one value. */
  private static final int MAX_ATTRIBUTE_BYTES = 64 << 10;

  interface LibC extends Library {
    int renameat2(int fromFolder, byte[] from, int toFolder, byte[] to, int flags);

    NativeLong listxattr(byte[] path, byte @Nullable [] names, NativeLong size);

    NativeLong getxattr(byte[] path, byte[] name, byte[] value, NativeLong size);

    int setxattr(byte[] path, byte[] name, byte[] value, NativeLong size, int flags);

    int removexattr(byte[] path, byte[] name);

    String strerror(int error);
  }

  private static @Nullable LibC loaded;

  private Linux() {}

  static boolean holds(Location path) {
    return path.isLocal() && "Linux".equals(System.getProperty("os.name"));
  }

  private static synchronized LibC libc() throws IOException {
    if (loaded == null) {
      try {
        loaded = Native.load("c", LibC.class);
      } catch (LinkageError e) {
        throw new IOException(
            "access control lists cannot be read, since JNA's native library does not load; name a folder that allows it with -Djna.tmpdir",
            e);
      }
    }
    return loaded;
  }

  /** Loading takes a tenth of a second, which a run can spend while it writes. */
  static void loadAhead() {
    BackgroundTask.start(Linux::libc);
  }

  /**
   * Gives each of two folders the other's name, in one step. Returns false where that cannot be.
   */
  static boolean exchange(Location a, Location b) throws IOException {
    try {
      if (libc().renameat2(AT_FDCWD, bytes(a), AT_FDCWD, bytes(b), RENAME_EXCHANGE) == 0) {
        return true;
      }
    } catch (UnsatisfiedLinkError e) {
      return false; // glibc has had it since 2.28.
    }
    int error = Native.getLastError();
    if (Set.of(EXDEV, EINVAL, ENOSYS, EOPNOTSUPP).contains(error)) {
      return false;
    }
    throw failure(b, error);
  }

  /** A file's extended attributes, its access control lists among them, one character a byte. */
  static Map<String, String> attributes(Location file) throws IOException {
    byte[] path = bytes(file);
    long size = libc().listxattr(path, null, new NativeLong(0)).longValue();
    Map<String, String> attributes = new TreeMap<>();
    if (size == 0 || (size < 0 && Native.getLastError() == EOPNOTSUPP)) {
      return attributes;
    }
    byte[] buffer = new byte[MAX_ATTRIBUTE_BYTES];
    NativeLong room = new NativeLong(buffer.length);
    String names =
        new String(
            buffer, 0, checked(libc().listxattr(path, buffer, room).intValue(), file), ISO_8859_1);
    for (String name : names.split("\0", -1)) {
      int length =
          name.isEmpty() ? -1 : libc().getxattr(path, terminated(name), buffer, room).intValue();
      if (length >= 0 || !(name.isEmpty() || Native.getLastError() == ENODATA)) {
        attributes.put(name, new String(buffer, 0, checked(length, file), ISO_8859_1));
      }
    }
    return attributes;
  }

  /** With a null value, it removes the attribute. */
  static void setAttribute(Location file, String name, @Nullable String value) throws IOException {
    checked(
        value == null
            ? libc().removexattr(bytes(file), terminated(name))
            : libc()
                .setxattr(
                    bytes(file),
                    terminated(name),
                    value.getBytes(ISO_8859_1),
                    new NativeLong(value.length()),
                    0),
        file);
  }

  private static int checked(int result, Location file) throws IOException {
    if (result < 0) {
      throw failure(file, Native.getLastError());
    }
    return result;
  }

  private static FileSystemException failure(Location file, int error) throws IOException {
    return switch (error) {
      case ENOENT -> new NoSuchFileException(file.toString());
      case EACCES -> new AccessDeniedException(file.toString(), null, libc().strerror(error));
      default -> new FileSystemException(file.toString(), null, libc().strerror(error));
    };
  }

  private static byte[] bytes(Location path) {
    return Names.toBytes(path + "\0");
  }

  private static byte[] terminated(String name) {
    return (name + '\0').getBytes(ISO_8859_1);
  }
}
