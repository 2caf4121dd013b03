package dev.divvy.s3.internal;

import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.ObjectStore;
import dev.divvy.internal.io.PendingFile;
import dev.divvy.internal.io.RangeInput;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.RetryableException;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;

/** One bucket as a storage. It reads, writes and deletes single objects itself. */
final class S3FileIO implements ObjectStore {
  private static final int NOT_IMPLEMENTED = 501;

  private final Bucket bucket;
  private final FolderListing folders;
  private final OpenUploads uploads;
  private final BlockCache cache = new BlockCache(this::fetch);
  private boolean isKnownToObey;

  S3FileIO(Bucket bucket) {
    this.bucket = bucket;
    this.folders = new FolderListing(bucket);
    this.uploads = new OpenUploads(bucket);
  }

  /** It asks first for what the name suggests: an object if it has a suffix, or else a folder. */
  @Override
  public FileStatus status(Location path) throws IOException {
    if (path.normalize().name().contains(".")) {
      return objectOrFolder(path);
    }
    boolean isFolder;
    try {
      isFolder = isFolder(path);
    } catch (RefusedException e) {
      // A user may be allowed to read objects, and not to list them.
      if (!e.isDenied() || Bucket.keyOf(path).isEmpty()) {
        throw e;
      }
      return objectOrFolder(path);
    }
    return isFolder ? FolderListing.folderAt(path) : statusOf(path, bucket.head(path));
  }

  private FileStatus objectOrFolder(Location path) throws IOException {
    FileStatus object;
    try {
      object = statusOf(path, bucket.head(path));
    } catch (NoSuchFileException | RefusedException e) {
      if (!isFolder(path)) {
        throw e;
      }
      return FolderListing.folderAt(path);
    }
    return isMarkOfFolder(object) ? FolderListing.folderAt(path) : object;
  }

  /** Some tools mark a folder with an empty object of its very name. */
  private boolean isMarkOfFolder(FileStatus object) throws IOException {
    return object.size() == 0 && isFolder(object.location());
  }

  @Override
  public boolean isFile(Location path) throws IOException {
    try {
      return !Bucket.keyOf(path).isEmpty() && !isMarkOfFolder(statusOf(path, bucket.head(path)));
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  @Override
  public boolean isFolder(Location folder) throws IOException {
    return folders.exists(folder);
  }

  private static FileStatus statusOf(Location path, HeadObjectResponse found) {
    return new FileStatus(
        path,
        FileStatus.Kind.FILE,
        found.contentLength(),
        ObjectVersion.of(found.lastModified(), found.eTag()));
  }

  @Override
  public Optional<Set<String>> fewSubfolders(Location folder) throws IOException {
    return folders.fewSubfolders(folder);
  }

  /** A folder that is not there is empty. */
  @Override
  public List<FileStatus> list(Location folder) throws IOException {
    return folders.list(folder);
  }

  @Override
  public RangeInput open(Location file) throws IOException {
    FileStatus found = statusOf(file, bucket.head(file));
    return open(new InputFile(file, file.toString(), List.of(), found.size(), found.modified()));
  }

  @Override
  public byte[] readAll(Location file) throws IOException {
    return bucket.call(
        file,
        s3 ->
            s3.getObject(
                GetObjectRequest.builder().bucket(bucket.name).key(Bucket.keyOf(file)).build(),
                (response, body) -> {
                  Long size = response.contentLength();
                  return size == null ? body.readAllBytes() : fill(new byte[size.intValue()], body);
                }));
  }

  private static byte[] fill(byte[] bytes, InputStream body) {
    try {
      new DataInputStream(body).readFully(bytes);
      return bytes;
    } catch (IOException e) {
      throw RetryableException.create("the connection was cut", e);
    }
  }

  @Override
  public RangeInput open(InputFile file) {
    return new RangeInput() {
      @Override
      public int read(long position, ByteBuffer into) throws IOException {
        return cache.read(file, position, into);
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void expect(List<InputFile> files) {
    cache.expect(files);
  }

  private byte[] fetch(InputFile file, long from, int length) throws IOException {
    byte[] bytes = new byte[length];
    boolean isAsListed =
        bucket.call(
            file.path(),
            s3 ->
                s3.getObject(
                    GetObjectRequest.builder()
                        .bucket(bucket.name)
                        .key(Bucket.keyOf(file.path()))
                        .range("bytes=" + from + "-" + (from + length - 1))
                        .build(),
                    (response, body) -> {
                      boolean hasSize =
                          response.contentRange() == null
                              ? response.contentLength() == file.size() && length == file.size()
                              : response.contentRange().endsWith("/" + file.size());
                      if (!hasSize
                          || !(file.isImmutable()
                              || ObjectVersion.isSameTag(
                                  ObjectVersion.of(response.lastModified(), response.eTag()),
                                  file.modified()))) {
                        return false;
                      }
                      fill(bytes, body);
                      return true;
                    }));
    if (!isAsListed) {
      throw new NoSuchFileException(file.name());
    }
    return bytes;
  }

  @Override
  public Upload upload(Location file) {
    return new MultipartUpload(bucket, file);
  }

  /** A file that is smaller than one part takes one request, and a larger one is an upload. */
  @Override
  public PendingFile create(Location file) {
    return new PendingFile() {
      private ByteArrayOutputStream start = new ByteArrayOutputStream();
      private @Nullable Upload upload;

      @Override
      public void write(long position, ByteBuffer bytes) throws IOException {
        if (upload == null && position + bytes.remaining() <= MultipartUpload.PART) {
          Channels.newChannel(start).write(bytes);
          return;
        } else if (upload == null) {
          upload = upload(file);
          upload.write(0, ByteBuffer.wrap(start.toByteArray()));
          start = new ByteArrayOutputStream(0);
        }
        upload.write(position, bytes);
      }

      @Override
      public void close() throws IOException {
        if (upload == null) {
          put(file, start.toByteArray(), null);
          return;
        }
        upload.close();
        try {
          completeOver(file, upload.ticket());
        } catch (IOException e) {
          abort(file, upload.ticket());
          throw e;
        }
      }
    };
  }

  @Override
  public void complete(Location file, String ticket) throws IOException {
    uploads.complete(file, ticket, "*");
  }

  @Override
  public void completeOver(Location file, String ticket) throws IOException {
    uploads.complete(file, ticket, null);
  }

  @Override
  public void abort(Location file, String ticket) throws IOException {
    uploads.abort(file, ticket);
  }

  @Override
  public void abortAll(Location start, Predicate<Location> wanted) throws IOException {
    uploads.abortAll(start, wanted);
  }

  @Override
  public synchronized boolean obeysConditions(Location folder) throws IOException {
    if (!isKnownToObey) {
      Location probe = folder.resolve(".divvy-probe-" + UUID.randomUUID());
      try {
        // The first answer says nothing, since a retry may meet the object of a lost attempt.
        putIfAbsent(probe, new byte[] {1});
        isKnownToObey = !putIfAbsent(probe, new byte[] {2});
      } catch (RefusedException e) {
        if (e.status() != NOT_IMPLEMENTED) {
          throw e;
        }
      } finally {
        deleteIfAllowed(probe);
      }
    }
    return isKnownToObey;
  }

  /** A commit needs no right to delete, and no reader looks at a hidden object. */
  private void deleteIfAllowed(Location hidden) throws IOException {
    try {
      delete(hidden);
    } catch (RefusedException e) {
      // It stays, if it was ever there.
    }
  }

  @Override
  public boolean putIfAbsent(Location file, byte[] bytes) throws IOException {
    try {
      put(file, bytes, "*");
      return true;
    } catch (RefusedException e) {
      if (e.status() != Bucket.PRECONDITION_FAILED) {
        throw e;
      }
      return false;
    }
  }

  private void put(Location file, byte[] bytes, @Nullable String ifNoneMatch) throws IOException {
    ByteBuffer content = ByteBuffer.wrap(bytes);
    Bucket.Checksum checksum = bucket.checksumOf(content);
    bucket.call(
        file,
        s3 ->
            s3.putObject(
                request ->
                    request
                        .bucket(bucket.name)
                        .key(Bucket.keyOf(file))
                        .ifNoneMatch(ifNoneMatch)
                        .contentMD5(checksum.md5())
                        .checksumCRC32(checksum.crc32())
                        .overrideConfiguration(bucket.storing),
                MultipartUpload.bodyOf(content)));
  }

  @Override
  public void delete(Location path) throws IOException {
    delete(path, null);
  }

  private void delete(Location path, @Nullable String ifMatch) throws IOException {
    try {
      bucket.call(
          path,
          s3 ->
              s3.deleteObject(
                  request -> request.bucket(bucket.name).key(Bucket.keyOf(path)).ifMatch(ifMatch)));
    } catch (NoSuchFileException e) {
      // It is gone already.
    }
  }

  /**
   * It looks at the object first, which is the only guard in a store that ignores the condition.
   */
  @Override
  public boolean deleteIfUnchanged(FileStatus listed) throws IOException {
    Location file = listed.location();
    HeadObjectResponse now;
    try {
      now = bucket.head(file);
    } catch (NoSuchFileException e) {
      return true;
    }
    if (now.contentLength() != listed.size()
        || !ObjectVersion.isSameTag(statusOf(file, now).modified(), listed.modified())) {
      return false;
    }
    try {
      delete(file, now.eTag());
    } catch (RefusedException e) {
      if (e.status() == Bucket.PRECONDITION_FAILED) {
        return false;
      } else if (e.status() != NOT_IMPLEMENTED) {
        throw e;
      }
      delete(file);
    }
    return true;
  }

  /** A copy on the server, which takes objects of up to 5 GB. */
  @Override
  public void rename(Location from, Location to) throws IOException {
    bucket.call(
        from,
        s3 ->
            s3.copyObject(
                request ->
                    request
                        .sourceBucket(bucket.name)
                        .sourceKey(Bucket.keyOf(from))
                        .destinationBucket(bucket.name)
                        .destinationKey(Bucket.keyOf(to))
                        .overrideConfiguration(bucket.storing)));
    delete(from);
  }
}
