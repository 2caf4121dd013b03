package dev.divvy.s3.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.FileIO;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.ObjectStore.RefusedException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.NoSuchFileException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.core.exception.AbortedException;
import software.amazon.awssdk.core.exception.RetryableException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.utils.BinaryUtils;

/**
 * One bucket with its client. It runs requests, and turns their failures into those that {@link
 * FileIO} promises.
 */
final class Bucket {
  static final int PRECONDITION_FAILED = 412;
  private static final int THREADS = 64;
  private static final long DOWN_NANOS = TimeUnit.SECONDS.toNanos(5);
  private static final ThreadPoolExecutor BACKGROUND =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          10,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          body -> {
            Thread thread = new Thread(body, "divvy-s3");
            thread.setDaemon(true);
            return thread;
          });

  static {
    BACKGROUND.allowCoreThreadTimeOut(true);
  }

  /** One of the two is there, in Base64. */
  record Checksum(@Nullable String md5, @Nullable String crc32) {}

  private record Outage(long since, String message) {}

  final String name;
  private final S3Client client;

  /**
   * Whether it is a directory bucket, as of S3 Express. Those take no MD5, and list only by
   * prefixes that end in a slash.
   */
  final boolean isDirectory;

  /** What a request that makes an object says about how to store it. */
  final Consumer<AwsRequestOverrideConfiguration.Builder> storing;

  /** All attempts of a request have met it, so the next few need not wait as long. */
  private volatile @Nullable Outage outage;

  Bucket(String name, S3Settings settings) {
    this.name = name;
    this.isDirectory = name.endsWith("--x-s3") || name.endsWith("--xa-s3");
    try {
      this.client = S3Clients.create(settings);
    } catch (SdkException | IllegalArgumentException e) {
      throw new BadInputException("the settings for S3 cannot be used: " + e.getMessage());
    }
    this.storing =
        request -> {
          settings
              .get("encryption.algorithm", "server-side-encryption-algorithm")
              .ifPresent(
                  algorithm ->
                      request.putHeader(
                          "x-amz-server-side-encryption",
                          algorithm.equals("SSE-KMS")
                              ? "aws:kms"
                              : algorithm.equals("DSSE-KMS") ? "aws:kms:dsse" : algorithm));
          settings
              .get("encryption.key", "server-side-encryption.key")
              .ifPresent(
                  key -> request.putHeader("x-amz-server-side-encryption-aws-kms-key-id", key));
          settings
              .get("acl.default")
              .ifPresent(
                  acl ->
                      request.putHeader(
                          "x-amz-acl",
                          acl.replaceAll("(?<=[a-z])[A-Z]", "-$0").toLowerCase(Locale.ROOT)));
          settings
              .get("create.storage.class")
              .ifPresent(
                  kind -> request.putHeader("x-amz-storage-class", kind.toUpperCase(Locale.ROOT)));
        };
  }

  static String keyOf(Location path) {
    return path.normalize().path();
  }

  /** The checksum that goes with some bytes. Many stores lack all but MD5. */
  Checksum checksumOf(ByteBuffer bytes) {
    if (isDirectory) {
      CRC32 crc = new CRC32();
      crc.update(bytes.duplicate());
      byte[] value = ByteBuffer.allocate(Integer.BYTES).putInt((int) crc.getValue()).array();
      return new Checksum(null, BinaryUtils.toBase64(value));
    }
    try {
      MessageDigest digest = MessageDigest.getInstance("MD5");
      digest.update(bytes.duplicate());
      return new Checksum(BinaryUtils.toBase64(digest.digest()), null);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }

  /** For clearing up after a failure, which is worth a try even if the server seemed to be down. */
  void forgetOutage() {
    outage = null;
  }

  <R> R call(Location path, Function<S3Client, R> request) throws IOException {
    Outage known = outage;
    if (known != null && System.nanoTime() - known.since() < DOWN_NANOS) {
      throw new IOException(known.message());
    }
    try {
      return request.apply(client);
    } catch (S3Exception e) {
      String code = Objects.requireNonNullElse(e.awsErrorDetails().errorCode(), "");
      if (code.equals("NoSuchBucket")) {
        throw new BadInputException(
            "there is no bucket '" + name + "'; check its name, and the endpoint");
      } else if (e.statusCode() == 404 && !code.equals("NoSuchUpload")) {
        throw new NoSuchFileException(path.toString());
      }
      throw new RefusedException(
          e.statusCode(),
          "S3 answered "
              + (e.statusCode() + " " + code).strip()
              + Optional.ofNullable(e.awsErrorDetails().errorMessage())
                  .map(text -> ": " + text)
                  .orElse(""));
    } catch (AbortedException e) {
      Thread.currentThread().interrupt();
      throw new ClosedByInterruptException();
    } catch (SdkException e) {
      String message = String.valueOf(e.getMessage());
      if (message.startsWith("Unable to load credentials")) {
        message =
            "no credentials for S3 were found; set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";
      }
      if (!(e instanceof RetryableException)) {
        outage = new Outage(System.nanoTime(), message);
      }
      throw new IOException(message);
    }
  }

  HeadObjectResponse head(Location path) throws IOException {
    return call(path, s3 -> s3.headObject(request -> request.bucket(name).key(Bucket.keyOf(path))));
  }

  /** Starts some work. Whoever waits for it does it, if no thread has begun by then. */
  static <R> FutureTask<R> inBackground(Callable<R> work) {
    FutureTask<R> task = new FutureTask<>(work);
    BACKGROUND.execute(task);
    return task;
  }

  static <R> R await(FutureTask<R> task) throws IOException {
    task.run();
    try {
      return task.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ClosedByInterruptException();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      } else if (e.getCause() instanceof BadInputException bad) {
        throw bad;
      }
      throw e.getCause() instanceof IOException io ? io : new IOException(e.getCause());
    }
  }
}
