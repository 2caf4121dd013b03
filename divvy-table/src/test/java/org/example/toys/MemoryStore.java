package org.example.toys;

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
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** A toy object store for {@code store://}, where an upload goes to its final name. */
public class MemoryStore extends MemoryStorage implements ObjectStore {
  private final Map<String, ByteArrayOutputStream> uploads = new ConcurrentHashMap<>();

  @Override
  public boolean opens(String scheme) {
    return scheme.equals("store");
  }

  @Override
  public FileIO open(URI root) {
    return new MemoryStore();
  }

  @Override
  public RangeInput open(InputFile file) {

    try {
      return open(file.path());
    } catch (IOException e) {
      throw file.cannotRead(e);
    }
  }

  @Override
  public void expect(List<InputFile> files) {}

  @Override
  public Upload upload(Location file) {
    String ticket = UUID.randomUUID().toString();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    uploads.put(ticket, bytes);
    return new Upload() {
      @Override
      public void write(long position, ByteBuffer more) throws IOException {
        Channels.newChannel(bytes).write(more);
      }

      @Override
      public String ticket() {
        return ticket;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void complete(Location file, String ticket) throws IOException {
    if (!putIfAbsent(file, uploads.remove(ticket).toByteArray())) {
      throw new FileAlreadyExistsException(file.toString());
    }
  }

  @Override
  public void completeOver(Location file, String ticket) throws IOException {
    delete(file);
    complete(file, ticket);
  }

  @Override
  public boolean deleteIfUnchanged(FileStatus listed) throws IOException {
    boolean isUnchanged = status(listed.location()).equals(listed);
    if (isUnchanged) {
      delete(listed.location());
    }
    return isUnchanged;
  }

  @Override
  public void abort(Location file, String ticket) {
    uploads.remove(ticket);
  }

  @Override
  public void abortAll(Location start, Predicate<Location> wanted) {}

  @Override
  public boolean obeysConditions(Location folder) {
    return true;
  }

  @Override
  public synchronized boolean putIfAbsent(Location file, byte[] bytes) throws IOException {
    if (file.exists()) {
      return false;
    }
    createFolders(file.parent());
    try (PendingFile out = create(file)) {
      out.write(0, ByteBuffer.wrap(bytes));
    }
    return true;
  }
}
