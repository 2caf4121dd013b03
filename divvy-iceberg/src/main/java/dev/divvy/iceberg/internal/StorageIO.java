package dev.divvy.iceberg.internal;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.io.Grant;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.PendingFile;
import dev.divvy.internal.io.TableFiles;
import dev.divvy.table.internal.snapshot.Snapshots;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.io.StorageCredential;
import org.apache.iceberg.io.SupportsStorageCredentials;
import org.jspecify.annotations.Nullable;

/** Divvy's storages, as Iceberg's library uses them for metadata. */
final class StorageIO implements FileIO, SupportsStorageCredentials {
  /** The file whose owner and permissions new ones get. */
  private volatile @Nullable Location model;

  private @Nullable TableAccess access;
  private volatile @Nullable Grant grant;

  /**
   * A file of this table, as its catalog says to reach it. Iceberg's paths are not percent-encoded,
   * and a local one may start with {@code file:}.
   */
  Location locate(String path) {
    return Location.of(
        path.startsWith("file:") && !path.startsWith("file://")
            ? path.substring("file:".length())
            : path,
        grant);
  }

  /** Takes what the catalog has said of the table's storage. */
  StorageIO using(TableAccess given) {
    access = given;
    grant = given.isEmpty() ? null : new Grant(given);
    return this;
  }

  /** A REST catalog calls this right after it has given the table's other settings. */
  @Override
  public void setCredentials(List<StorageCredential> credentials) {
    using(requireNonNull(access).with(credentials));
  }

  /** They expire, so they are handed to no other code. */
  @Override
  public List<StorageCredential> credentials() {
    return List.of();
  }

  void takeAfter(Location file) {
    model = file;
  }

  @Override
  public InputFile newInputFile(String path) {
    return new Input(path, locate(path), -1);
  }

  @Override
  public InputFile newInputFile(String path, long length) {
    return new Input(path, locate(path), length);
  }

  @Override
  public OutputFile newOutputFile(String path) {
    return new Output(path, locate(path), model);
  }

  @Override
  public void deleteFile(String path) {
    try {
      locate(path).io().delete(locate(path));
    } catch (IOException e) {
      throw new UncheckedIOException("cannot delete " + path, e);
    }
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  private record Input(String location, Location file, long knownLength) implements InputFile {
    @Override
    public long getLength() {
      try {
        return knownLength >= 0 ? knownLength : file.io().status(file).size();
      } catch (IOException e) {
        throw failure(e);
      }
    }

    /** Metadata is read whole, and no file of it is larger than a few megabytes. */
    @Override
    public SeekableInputStream newStream() {
      try {
        return new org.apache.iceberg.inmemory.InMemoryInputFile(location, file.readBytes())
            .newStream();
      } catch (IOException e) {
        throw failure(e);
      }
    }

    private RuntimeException failure(IOException cause) {
      return cause instanceof NoSuchFileException
          ? new NotFoundException(cause, "%s is missing", location)
          : new UncheckedIOException("cannot read " + location, cause);
    }

    @Override
    public boolean exists() {
      return file.exists();
    }
  }

  private record Output(String location, Location file, @Nullable Location model)
      implements OutputFile {
    @Override
    public PositionOutputStream create() {
      try {
        file.io().createFolders(requireNonNull(file.parent()));
        return new Writing(file, file.io().create(file), model);
      } catch (IOException e) {
        throw new UncheckedIOException("cannot write " + location, e);
      }
    }

    /** Every name that Iceberg gives has a random part, so nothing is there. */
    @Override
    public PositionOutputStream createOrOverwrite() {
      return create();
    }

    @Override
    public InputFile toInputFile() {
      return new Input(location, file, -1);
    }
  }

  /** A file that is durable once it is closed. */
  private static final class Writing extends PositionOutputStream {
    private final Location file;
    private final PendingFile pending;
    private final @Nullable Location model;
    private long position;
    private boolean isClosed;

    Writing(Location file, PendingFile pending, @Nullable Location model) {
      this.file = file;
      this.pending = pending;
      this.model = model;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
      pending.write(position, ByteBuffer.wrap(bytes, from, length));
      position += length;
    }

    @Override
    public void close() throws IOException {
      if (!isClosed) {
        isClosed = true;
        pending.close();
        TableFiles.settle(
            List.of(file),
            Stream.ofNullable(model).map(like -> Snapshots.fileOf("", file, like, 0)).toList());
      }
    }
  }
}
