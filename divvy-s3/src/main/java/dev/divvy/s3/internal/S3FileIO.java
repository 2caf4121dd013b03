package dev.divvy.s3.internal;

import dev.divvy.error.BadInputException;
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
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.RetryableException;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Object;

/** One bucket. A folder is there while some key starts with its name and a slash. */
final class S3FileIO implements ObjectStore {
  private static final long NANOS_PER_SECOND = 1_000_000_000;
  private static final int NOT_IMPLEMENTED = 501;

  /** A page of so many entries comes about as soon as one of a single key. */
  private static final int FEW_ENTRIES = 250;

  private final Bucket bucket;
  private final BlockCache cache = new BlockCache(this::fetch);
  private boolean isKnownToObey;

  S3FileIO(Bucket bucket) {
    this.bucket = bucket;
  }

  /**
   * Times have whole seconds, so the content's tag takes the place of the fraction, and tells two
   * writes in one second apart.
   */
  private static long versionOf(Instant modified, @Nullable String tag) {
    return modified.getEpochSecond() * NANOS_PER_SECOND
        + Math.floorMod(String.valueOf(tag).replace("\"", "").hashCode(), NANOS_PER_SECOND);
  }

  private static String prefixOf(Location folder) {
    return Bucket.keyOf(folder).isEmpty() ? "" : Bucket.keyOf(folder) + "/";
  }

  private static FileStatus folderAt(Location path) {
    return new FileStatus(path, FileStatus.Kind.FOLDER, 0, 0);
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
      if (!e.isDenied() || prefixOf(path).isEmpty()) {
        throw e;
      }
      return objectOrFolder(path);
    }
    return isFolder ? folderAt(path) : statusOf(path, head(path));
  }

  private FileStatus objectOrFolder(Location path) throws IOException {
    FileStatus object;
    try {
      object = statusOf(path, head(path));
    } catch (NoSuchFileException | RefusedException e) {
      if (!isFolder(path)) {
        throw e;
      }
      return folderAt(path);
    }
    return isMarkOfFolder(object) ? folderAt(path) : object;
  }

  /** Some tools mark a folder with an empty object of its very name. */
  private boolean isMarkOfFolder(FileStatus object) throws IOException {
    return object.size() == 0 && isFolder(object.location());
  }

  @Override
  public boolean isFile(Location path) throws IOException {
    try {
      return !prefixOf(path).isEmpty() && !isMarkOfFolder(statusOf(path, head(path)));
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  /** A page may be empty and not the last, as where many keys have been deleted. */
  @Override
  public boolean isFolder(Location folder) throws IOException {
    ListObjectsV2Request.Builder request = listing(folder).maxKeys(1);
    ListObjectsV2Response page = pageOf(folder, request);
    while (page.contents().isEmpty() && turnPage(folder, page, request)) {
      page = pageOf(folder, request.maxKeys(null));
    }
    return prefixOf(folder).isEmpty() || !page.contents().isEmpty();
  }

  private ListObjectsV2Request.Builder listing(Location folder) {
    return ListObjectsV2Request.builder().bucket(bucket.name).prefix(prefixOf(folder));
  }

  private ListObjectsV2Response pageOf(Location folder, ListObjectsV2Request.Builder request)
      throws IOException {
    return bucket.call(folder, s3 -> s3.listObjectsV2(request.build()));
  }

  /** Points a request at the page after this one, or returns false if there is none. */
  private static boolean turnPage(
      Location folder, ListObjectsV2Response page, ListObjectsV2Request.Builder request)
      throws IOException {
    String token = Objects.requireNonNullElse(page.nextContinuationToken(), "");
    if (token.isEmpty() && !Objects.requireNonNullElse(page.isTruncated(), false)) {
      return false;
    } else if (token.isEmpty() || token.equals(request.build().continuationToken())) {
      throw new IOException("S3 listed only a part of " + folder + ", and gave no way to the rest");
    }
    request.continuationToken(token);
    return true;
  }

  private HeadObjectResponse head(Location path) throws IOException {
    return bucket.call(
        path, s3 -> s3.headObject(request -> request.bucket(bucket.name).key(Bucket.keyOf(path))));
  }

  private static FileStatus statusOf(Location path, HeadObjectResponse found) {
    return new FileStatus(
        path,
        FileStatus.Kind.FILE,
        found.contentLength(),
        versionOf(found.lastModified(), found.eTag()));
  }

  @Override
  public Optional<Set<String>> fewSubfolders(Location folder) throws IOException {
    ListObjectsV2Request.Builder request = listing(folder).delimiter("/").maxKeys(FEW_ENTRIES);
    ListObjectsV2Response page;
    try {
      page = pageOf(folder, request);
    } catch (RefusedException e) {
      if (!e.isDenied()) {
        throw e;
      }
      return Optional.empty();
    }
    return turnPage(folder, page, request)
        ? Optional.empty()
        : Optional.of(
            page.commonPrefixes().stream()
                .map(below -> nameOf(below, folder))
                .collect(Collectors.toSet()));
  }

  private static String nameOf(CommonPrefix below, Location folder) {
    return below.prefix().substring(prefixOf(folder).length(), below.prefix().length() - 1);
  }

  /** A folder that is not there is empty. */
  @Override
  public List<FileStatus> list(Location folder) throws IOException {
    String prefix = prefixOf(folder);
    Map<String, FileStatus> entries = new HashMap<>();
    ListObjectsV2Request.Builder request = listing(folder).delimiter("/");
    ListObjectsV2Response page;
    do {
      page = pageOf(folder, request);
      for (S3Object object : page.contents()) {
        String name = object.key().substring(prefix.length());
        if (!name.isEmpty() && !name.endsWith("_$folder$")) {
          entries.putIfAbsent(
              name,
              new FileStatus(
                  childOf(folder, name),
                  FileStatus.Kind.FILE,
                  object.size(),
                  versionOf(object.lastModified(), object.eTag())));
        }
      }
      for (CommonPrefix below : page.commonPrefixes()) {
        String name = nameOf(below, folder);
        FileStatus namesake = entries.put(name, folderAt(childOf(folder, name)));
        if (namesake != null && namesake.size() > 0) {
          throw new BadInputException(
              namesake.location() + " is both an object and a folder; rename one");
        }
      }
    } while (turnPage(folder, page, request));
    return List.copyOf(entries.values());
  }

  private static Location childOf(Location folder, String name) {
    if (name.matches("\\.{0,2}")) {
      throw new BadInputException(
          "a key below "
              + folder
              + " has '/"
              + name
              + "/' in it, which no path can name; rename it");
    }
    return folder.resolve(name);
  }

  @Override
  public RangeInput open(Location file) throws IOException {
    FileStatus found = statusOf(file, head(file));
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
                              || isSameTag(
                                  versionOf(response.lastModified(), response.eTag()),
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

  /** A listing and a read may round the time differently. */
  private static boolean isSameTag(long version, long other) {
    return (version - other) % NANOS_PER_SECOND == 0;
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
    complete(file, ticket, "*");
  }

  @Override
  public void completeOver(Location file, String ticket) throws IOException {
    complete(file, ticket, null);
  }

  private void complete(Location file, String text, @Nullable String ifNoneMatch)
      throws IOException {
    MultipartUpload.Ticket ticket = MultipartUpload.Ticket.parse(text);
    try {
      bucket.call(
          file,
          s3 ->
              s3.completeMultipartUpload(
                  request ->
                      request
                          .bucket(bucket.name)
                          .key(Bucket.keyOf(file))
                          .uploadId(ticket.id())
                          .multipartUpload(upload -> upload.parts(ticket.parts()))
                          .ifNoneMatch(ifNoneMatch)));
    } catch (RefusedException e) {
      // An earlier attempt may have succeeded, and only its answer have been lost.
      if (!isObjectOf(file, ticket)) {
        throw e.status() == Bucket.PRECONDITION_FAILED
            ? new FileAlreadyExistsException(file.toString(), null, "another writer has made it")
            : e;
      }
    }
  }

  private boolean isObjectOf(Location file, MultipartUpload.Ticket ticket) {
    try {
      return ticket.mark().equals(head(file).metadata().get(MultipartUpload.MARK));
    } catch (IOException e) {
      return false;
    }
  }

  @Override
  public void abort(Location file, String ticket) throws IOException {
    MultipartUpload.abort(bucket, file, MultipartUpload.Ticket.parse(ticket).id());
  }

  @Override
  public void abortAll(Location start, Predicate<Location> wanted) throws IOException {
    bucket.forgetOutage();
    String key = Bucket.keyOf(start);
    String prefix = bucket.isDirectory ? key.substring(0, key.lastIndexOf('/') + 1) : key;
    List<FutureTask<Location>> aborts = new ArrayList<>();
    try {
      for (var upload :
          bucket.call(
              start,
              s3 ->
                  s3
                      .listMultipartUploadsPaginator(
                          request -> request.bucket(bucket.name).prefix(prefix))
                      .stream()
                      .flatMap(page -> page.uploads().stream())
                      .toList())) {
        Location file = new Location(start.root(), upload.key());
        if (file.path().startsWith(key) && wanted.test(file)) {
          aborts.add(
              Bucket.inBackground(
                  () -> {
                    MultipartUpload.abort(bucket, file, upload.uploadId());
                    return file;
                  }));
        }
      }
      for (FutureTask<Location> abort : aborts) {
        Bucket.await(abort);
      }
    } catch (RefusedException e) {
      // Without the rights to list and abort them, they are left to the bucket's lifecycle rule.
    }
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
      now = head(file);
    } catch (NoSuchFileException e) {
      return true;
    }
    if (now.contentLength() != listed.size()
        || !isSameTag(statusOf(file, now).modified(), listed.modified())) {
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
