package dev.divvy.s3.internal;

import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.ObjectStore.RefusedException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Completes or aborts a bucket's unfinished uploads, whichever process has sent their parts. */
final class OpenUploads {
  private final Bucket bucket;

  OpenUploads(Bucket bucket) {
    this.bucket = bucket;
  }

  /** Shows the object. With an {@code ifNoneMatch} of "*", it does so only if the name is free. */
  void complete(Location file, String text, @Nullable String ifNoneMatch) throws IOException {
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
      return ticket.mark().equals(bucket.head(file).metadata().get(MultipartUpload.MARK));
    } catch (IOException e) {
      return false;
    }
  }

  void abort(Location file, String ticket) throws IOException {
    MultipartUpload.abort(bucket, file, MultipartUpload.Ticket.parse(ticket).id());
  }

  void abortAll(Location start, Predicate<Location> wanted) throws IOException {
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
}
