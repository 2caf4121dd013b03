package dev.divvy.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An absolute path in some {@link FileIO}. It means the same in any process, whatever its locale.
 *
 * @param root such as {@code /}, {@code C:/} or {@code hdfs://host:8020/}
 * @param path the {@link Names} below it, joined by slashes
 * @param grant what reaches it in place of the user's own settings. The paths that are made from it
 *     keep that, and equality ignores it.
 */
public record Location(String root, String path, @Nullable Grant grant)
    implements Serializable, Comparable<Location> {
  private static final Pattern URI_FORM =
      Pattern.compile("(?s)([A-Za-z][\\w+.-]+)://([^/]*)/*(.*)");

  /** A secret key may hold slashes, so this looks past the authority. A port is no password. */
  private static final Pattern WITH_PASSWORD =
      Pattern.compile("(?s)[^/]+://[^/@]*:(?!\\d+(/|$)).*@.*");

  /** One that the user's own settings reach. */
  public Location(String root, String path) {
    this(root, path, null);
  }

  /** What a user wrote: a local path, or a URI whose path is not percent-encoded. */
  public static Location of(String text) {
    return of(text, null);
  }

  /** The same for a path of a table whose catalog may say how to reach it. */
  public static Location of(String text, @Nullable Grant grant) {
    Matcher uri = URI_FORM.matcher(text);
    if (!uri.matches()) {
      return LocalFileIO.locationOf(text);
    } else if (WITH_PASSWORD.matcher(text).matches()) {
      // The message must not repeat it.
      throw new BadInputException(
          "a URI holds a password, which would show in logs; give credentials in the environment or in Hadoop's settings");
    }
    String scheme = uri.group(1).toLowerCase(Locale.ROOT);
    if (scheme.equals("file") && !uri.group(2).matches("(?i)(localhost)?")) {
      throw new BadInputException(
          text + " names the host " + uri.group(2) + "; write a local path as file:///path");
    } else if (scheme.equals("file")) {
      return LocalFileIO.locationOf("/" + uri.group(3));
    }
    Location place =
        new Location(scheme + "://" + uri.group(2) + "/", "", grant).resolve(uri.group(3));
    Storages.of(place); // It refuses a storage that does not exist.
    return place;
  }

  public static Location of(Path local) {
    return LocalFileIO.locationOf(local);
  }

  public FileIO io() {
    return Storages.of(this);
  }

  public boolean isLocal() {
    return !root.contains("://");
  }

  public Path toPath() {
    if (!isLocal()) {
      throw new BadInputException(this + " is not on this machine; name a local path");
    }
    return LocalFileIO.pathOf(this);
  }

  /** The last part of the path. */
  public String name() {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  /** Null for a root. */
  public @Nullable Location parent() {
    return path.isEmpty()
        ? null
        : new Location(root, path.substring(0, Math.max(0, path.lastIndexOf('/'))), grant);
  }

  /** Takes names that are joined by slashes. */
  public Location resolve(String relative) {
    String whole = path.isEmpty() ? relative : path + "/" + relative;
    if (!whole.contains("//") && !whole.endsWith("/")) {
      // A table's log has thousands of paths, and nearly all are like this.
      return new Location(root, whole.startsWith("/") ? whole.substring(1) : whole, grant);
    }
    StringJoiner joined = new StringJoiner("/");
    for (String part : whole.split("/", -1)) {
      if (!part.isEmpty()) {
        joined.add(part);
      }
    }
    return new Location(root, joined.toString(), grant);
  }

  public Location resolveSibling(String name) {
    return requireNonNull(parent()).resolve(name);
  }

  /** Whether it is another path, or lies below it. */
  public boolean startsWith(Location other) {
    return root.equals(other.root)
        && (other.path.isEmpty() || path.equals(other.path) || path.startsWith(other.path + "/"));
  }

  /** The names that lead here from a folder that this starts with. */
  public String below(Location folder) {
    return folder.path.isEmpty()
        ? path
        : path.substring(Math.min(path.length(), folder.path.length() + 1));
  }

  /** Without {@code .} and {@code ..}, and with no regard to links. */
  public Location normalize() {
    Deque<String> plain = new ArrayDeque<>();
    for (String part : path.split("/", -1)) {
      if (part.equals("..")) {
        plain.pollLast();
      } else if (!part.equals(".")) {
        plain.add(part);
      }
    }
    return new Location(root, String.join("/", plain), grant);
  }

  /** As {@link FileIO#realPath}. */
  public Location real() {
    try {
      return io().realPath(this);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot resolve " + this, e);
    }
  }

  /**
   * Like the tests below, it is false where this user may not look. An object store that fails to
   * answer makes it throw, since the next request may well succeed and write into what is there.
   */
  public boolean exists() {
    return kind(true) != null;
  }

  public boolean isFile() {
    try {
      return io().isFile(this);
    } catch (IOException e) {
      requireAnswer(e);
      return false;
    }
  }

  public boolean isFolder() {
    try {
      return io().isFolder(this);
    } catch (IOException e) {
      requireAnswer(e);
      return false;
    }
  }

  public boolean isLink() {
    return isLocal() && kind(false) == FileStatus.Kind.LINK;
  }

  /** Whether it is a folder, and not a link to one. */
  boolean isPlainFolder() {
    return kind(false) == FileStatus.Kind.FOLDER;
  }

  /** Whether its name is taken, if only by a link to nothing. */
  boolean isTaken() {
    return kind(false) != null;
  }

  /** Whether nothing is there for certain. */
  boolean isAbsent() {
    try {
      io().entryStatus(this);
      return false;
    } catch (IOException e) {
      return e instanceof NoSuchFileException;
    }
  }

  private FileStatus.@Nullable Kind kind(boolean followsLinks) {
    FileStatus found = statusOrNull(followsLinks);
    return found == null ? null : found.kind();
  }

  /** It is null where {@link #exists} is false. */
  public @Nullable FileStatus statusOrNull(boolean followsLinks) {
    try {
      return followsLinks ? io().status(this) : io().entryStatus(this);
    } catch (IOException e) {
      requireAnswer(e);
      return null;
    }
  }

  private void requireAnswer(IOException failure) {
    if (!(failure instanceof NoSuchFileException)
        && io() instanceof ObjectStore
        && !(failure instanceof ObjectStore.RefusedException refused && refused.isDenied())) {
      throw new UncheckedIOException("cannot tell whether " + this + " exists", failure);
    }
  }

  /** This path, or if {@code a.csv} is taken, {@code a-1.csv} and so on. */
  Location free() {
    Location place = this;
    for (int copy = 1; place.isTaken(); copy++) {
      place = resolveSibling(name().replaceFirst("(?<=.)(?=\\.|$)", "-" + copy));
    }
    return place;
  }

  /** What a folder holds, by name in natural order. */
  NavigableMap<String, FileStatus> children() throws IOException {
    NavigableMap<String, FileStatus> children = new TreeMap<>(Names.NATURAL);
    io().list(this).forEach(child -> children.put(child.location().name(), child));
    return children;
  }

  /** All of a small file. */
  public byte[] readBytes() throws IOException {
    return io().readAll(this);
  }

  /** The same, in UTF-8. */
  public String readText() throws IOException {
    return new String(readBytes(), UTF_8);
  }

  @Override
  public int compareTo(Location other) {
    return toString().compareTo(other.toString());
  }

  @Override
  public String toString() {
    return root + path;
  }

  // Written out, since the generated ones take several milliseconds to link in every run.
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Location that && path.equals(that.path) && root.equals(that.root));
  }

  @Override
  public int hashCode() {
    return path.hashCode();
  }
}
