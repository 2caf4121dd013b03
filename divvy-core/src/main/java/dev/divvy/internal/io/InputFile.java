package dev.divvy.internal.io;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A file as it was when it was listed.
 *
 * @param name the path as the user would write it
 * @param folders the folders between the input that the user named and this file
 * @param size its bytes, or -1 for a pipe, which can be read only once
 * @param modified in nanoseconds since the epoch
 */
public record InputFile(Location path, String name, List<String> folders, long size, long modified)
    implements Serializable {
  /** The size of something that has none until it has been read. */
  static final long STREAM = -1;

  /** The time of a file that a table's log lists, and that nobody may change. */
  private static final long IMMUTABLE = Long.MIN_VALUE;

  /** How users name standard input and standard output. */
  public static final String STANDARD = "-";

  static InputFile of(FileStatus found, String name, List<String> folders) {
    return new InputFile(
        found.location(),
        name,
        folders,
        found.kind() == FileStatus.Kind.FILE ? found.size() : STREAM,
        found.modified());
  }

  /** A file that exists, as it is now. */
  public static InputFile at(Location path, String name) {
    try {
      return of(path.io().status(path), name, List.of());
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + name, e);
    }
  }

  /** A file that a table's log lists. Nobody asks the storage about it until it is read. */
  public static InputFile immutable(Location path, String name, List<String> folders, long size) {
    return new InputFile(path, name, folders, size, IMMUTABLE);
  }

  public boolean isImmutable() {
    return modified == IMMUTABLE;
  }

  /** Says that some files will be read in this order. It costs nothing to say it again. */
  public static void expect(List<InputFile> files) {
    if (!files.isEmpty() && files.get(0).path.io() instanceof ObjectStore store) {
      store.expect(files);
    }
  }

  /** The same file, as if it had been named by itself. */
  public InputFile withoutFolders() {
    return new InputFile(path, name, List.of(), size, modified);
  }

  /** A plain file of another name in the same folder, if there is one now. */
  public Optional<InputFile> sibling(String other) {
    Location found = path.resolveSibling(other);
    try {
      return found.isFile() && !found.isLink()
          ? Optional.of(
              of(
                  found.io().status(found),
                  name.substring(0, name.lastIndexOf('/') + 1) + other,
                  folders))
          : Optional.empty();
    } catch (IOException e) {
      throw cannotRead(e);
    }
  }

  public boolean isStream() {
    return size == STREAM;
  }

  /** The name without its folders. */
  public String fileName() {
    return name.substring(name.lastIndexOf('/') + 1);
  }

  /** Opens a file that is no stream. */
  public RangeInput open() {
    try {
      return openRanges();
    } catch (IOException e) {
      throw cannotRead(e);
    }
  }

  private RangeInput openRanges() throws IOException {
    return path.io() instanceof ObjectStore store ? store.open(this) : path.io().open(path);
  }

  public InputStream openStream() throws IOException {
    if (!isStream()) {
      return openRanges().stream(0);
    }
    // Through a channel, so that a read from a silent pipe can be interrupted; but one that cannot
    // seek.
    FileChannel pipe =
        (name.equals(STANDARD)
                ? new FileInputStream(FileDescriptor.in)
                : new FileInputStream(path.toPath().toFile()))
            .getChannel();
    return Channels.newInputStream(
        new ReadableByteChannel() {
          @Override
          public int read(ByteBuffer into) throws IOException {
            return pipe.read(into);
          }

          @Override
          public boolean isOpen() {
            return pipe.isOpen();
          }

          @Override
          public void close() throws IOException {
            pipe.close();
          }
        });
  }

  /** Fills a buffer from a position of this file, which is open. */
  public void readFully(RangeInput input, long position, ByteBuffer into) {
    try {
      for (long at = position; into.hasRemaining(); ) {
        int count = input.read(at, into);
        if (count < 0) {
          throw changed();
        }
        at += count;
      }
    } catch (IOException e) {
      throw cannotRead(e);
    }
  }

  /**
   * Whether what is read of the file is what was listed. An object store checks that with each
   * read.
   */
  public boolean isUnchanged() {
    try {
      return isStream()
          || isImmutable()
          || path.io() instanceof ObjectStore
          || equals(of(path.io().status(path), name, folders));
    } catch (NoSuchFileException e) {
      return false;
    } catch (IOException e) {
      throw cannotRead(e);
    }
  }

  /** What to throw when the file is no longer what was listed. */
  public BadInputException changed() {
    if (isImmutable()) {
      return new BadFileException(
          BadFileException.Kind.CORRUPT_FILE,
          name,
          name
              + " is missing or is not as its table lists it; restore it, or an earlier version of the table");
    }
    return new BadFileException(
        BadFileException.Kind.FILE_CHANGED,
        name,
        name + " changed while it was being read; run again once its writer has finished");
  }

  /** What to throw when the system cannot read the file. */
  public RuntimeException cannotRead(IOException cause) {
    return cause instanceof NoSuchFileException
        ? changed()
        : new UncheckedIOException("cannot read " + name, cause);
  }

  // Written out, since the generated ones take several milliseconds to link in every run.
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof InputFile that
            && path.equals(that.path)
            && name.equals(that.name)
            && folders.equals(that.folders)
            && size == that.size
            && modified == that.modified);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }
}
