package dev.divvy.s3.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.ObjectStore;
import dev.divvy.internal.io.PendingFile;
import dev.divvy.internal.io.RangeInput;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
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

  /** It asks for the object and for the folder at once. */
  @Override
  public FileStatus status(Location path) throws IOException {
    FutureTask<Boolean> isFolder = Bucket.inBackground(() -> hasKeysBelow(path));
    try {
      InputFile object = prefixOf(path).isEmpty() ? null : head(path);
      // Some tools mark a folder with an empty object of its very name.
      if (object != null && (object.size() > 0 || !Bucket.await(isFolder))) {
        return new FileStatus(path, FileStatus.Kind.FILE, object.size(), object.modified());
      }
    } catch (NoSuchFileException | RefusedException e) {
      if (!Bucket.await(isFolder)) {
        throw e;
      }
    }
    Bucket.await(isFolder);
    return folderAt(path);
  }

  /** A page may be empty and not the last, as where many keys have been deleted. */
  private boolean hasKeysBelow(Location folder) throws IOException {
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

  private InputFile head(Location path) throws IOException {
    HeadObjectResponse found =
        bucket.call(
            path,
            s3 -> s3.headObject(request -> request.bucket(bucket.name).key(Bucket.keyOf(path))));
    return new InputFile(
        path,
        path.toString(),
        List.of(),
        found.contentLength(),
        versionOf(found.lastModified(), found.eTag()));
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
        String name = below.prefix().substring(prefix.length(), below.prefix().length() - 1);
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
    return open(head(file));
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
                      try {
                        new DataInputStream(body).readFully(bytes);
                        return true;
                      } catch (IOException e) {
                        throw RetryableException.create("the connection was cut", e);
                      }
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

  @Override
  public PendingFile create(Location file) {
    Upload upload = upload(file);
    return new PendingFile() {
      @Override
      public void write(long position, ByteBuffer bytes) throws IOException {
        upload.write(position, bytes);
      }

      @Override
      public void close() throws IOException {
        upload.close();
        try {
          complete(file, upload.ticket(), null);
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
      return ticket
          .mark()
          .equals(
              bucket
                  .call(
                      file,
                      s3 ->
                          s3.headObject(
                              request -> request.bucket(bucket.name).key(Bucket.keyOf(file))))
                  .metadata()
                  .get(MultipartUpload.MARK));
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
    List<FutureTask<Location>> aborts = new ArrayList<>();
    try {
      for (var upload :
          bucket.call(
              start,
              s3 ->
                  s3
                      .listMultipartUploadsPaginator(
                          request -> request.bucket(bucket.name).prefix(Bucket.keyOf(start)))
                      .stream()
                      .flatMap(page -> page.uploads().stream())
                      .toList())) {
        Location file = new Location(start.root(), upload.key());
        if (file.path().startsWith(Bucket.keyOf(start)) && wanted.test(file)) {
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
    } catch (NoSuchFileException | RefusedException e) {
      // It stays, if it was ever there.
    }
  }

  @Override
  public boolean putIfAbsent(Location file, byte[] bytes) throws IOException {
    ByteBuffer content = ByteBuffer.wrap(bytes);
    try {
      bucket.call(
          file,
          s3 ->
              s3.putObject(
                  request ->
                      request
                          .bucket(bucket.name)
                          .key(Bucket.keyOf(file))
                          .ifNoneMatch("*")
                          .contentMD5(MultipartUpload.md5Of(content))
                          .overrideConfiguration(bucket.storing),
                  MultipartUpload.bodyOf(content)));
      return true;
    } catch (RefusedException e) {
      if (e.status() != Bucket.PRECONDITION_FAILED) {
        throw e;
      }
      return false;
    }
  }

  @Override
  public void delete(Location path) throws IOException {
    bucket.call(
        path,
        s3 -> s3.deleteObject(request -> request.bucket(bucket.name).key(Bucket.keyOf(path))));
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
