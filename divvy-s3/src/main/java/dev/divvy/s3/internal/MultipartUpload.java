package dev.divvy.s3.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.ObjectStore;
import dev.divvy.internal.io.ObjectStore.RefusedException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.ChecksumAlgorithm;
import software.amazon.awssdk.services.s3.model.CompletedPart;

/** Sends a file in parts, on other threads, while it is being written. */
final class MultipartUpload implements ObjectStore.Upload {
  static final int PART = 8 << 20;

  /** An upload may have 10,000 parts, so they double in size after so many. */
  private static final int PARTS_OF_ONE_SIZE = 1500;

  /** Bounds the memory of the parts on their way, for all files together. */
  private static final Semaphore IN_FLIGHT =
      new Semaphore((int) Math.max(2, Math.min(32, Runtime.getRuntime().maxMemory() / 8 / PART)));

  /** The name of an object's metadata that tells which upload has made it. */
  static final String MARK = "divvy-upload";

  /**
   * An upload's id and mark, and the tag of each part. A line break and the part's CRC-32 follow a
   * tag, where the store wants that again at the end.
   */
  record Ticket(String id, String mark, List<String> tags) {
    static Ticket parse(String text) {
      List<String> words =
          Stream.of(text.split(" ", -1)).map(word -> URLDecoder.decode(word, UTF_8)).toList();
      return new Ticket(words.get(0), words.get(1), words.subList(2, words.size()));
    }

    List<CompletedPart> parts() {
      return IntStream.range(0, tags.size())
          .mapToObj(
              i -> {
                String[] words = tags.get(i).split("\n", 2);
                return CompletedPart.builder()
                    .partNumber(i + 1)
                    .eTag(words[0])
                    .checksumCRC32(words.length > 1 ? words[1] : null)
                    .build();
              })
          .toList();
    }

    @Override
    public String toString() {
      return Stream.concat(Stream.of(id, mark), tags.stream())
          .map(word -> java.net.URLEncoder.encode(word, UTF_8))
          .collect(Collectors.joining(" "));
    }
  }

  private final Bucket bucket;
  private final Location file;
  private final String mark = Long.toHexString(ThreadLocalRandom.current().nextLong());
  private final FutureTask<String> id;
  private final List<FutureTask<String>> parts = new ArrayList<>();
  private final List<String> tags = new ArrayList<>();
  private ByteBuffer buffer = ByteBuffer.allocate(64 << 10);
  private @Nullable Ticket ticket;
  private boolean hasFailed;

  MultipartUpload(Bucket bucket, Location file) {
    this.bucket = bucket;
    this.file = file;
    this.id =
        Bucket.inBackground(
            () ->
                bucket.call(
                    file,
                    s3 ->
                        s3.createMultipartUpload(
                                request ->
                                    request
                                        .bucket(bucket.name)
                                        .key(Bucket.keyOf(file))
                                        .metadata(Map.of(MARK, mark))
                                        .checksumAlgorithm(
                                            bucket.isDirectory ? ChecksumAlgorithm.CRC32 : null)
                                        .overrideConfiguration(bucket.storing))
                            .uploadId()));
  }

  @Override
  public void write(long position, ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      int partSize = PART << (parts.size() / PARTS_OF_ONE_SIZE);
      if (buffer.position() >= partSize) {
        send();
        buffer = ByteBuffer.allocate(partSize);
      } else if (!buffer.hasRemaining()) {
        buffer = ByteBuffer.allocate(Math.min(partSize, 4 * buffer.capacity())).put(buffer.flip());
      }
      int count = Math.min(bytes.remaining(), buffer.remaining());
      buffer.put(bytes.slice(bytes.position(), count));
      bytes.position(bytes.position() + count);
    }
  }

  private void send() throws IOException {
    hasFailed = true;
    String upload = Bucket.await(id);
    while (tags.size() < parts.size() && parts.get(tags.size()).isDone()) {
      tags.add(Bucket.await(parts.get(tags.size())));
    }
    ByteBuffer full = buffer.flip();
    int number = parts.size() + 1;
    IN_FLIGHT.acquireUninterruptibly();
    parts.add(
        Bucket.inBackground(
            () -> {
              try {
                return sendPart(upload, number, full);
              } finally {
                IN_FLIGHT.release();
              }
            }));
    hasFailed = false;
  }

  private String sendPart(String upload, int number, ByteBuffer bytes) throws IOException {
    Bucket.Checksum checksum = bucket.checksumOf(bytes);
    String tag =
        bucket
            .call(
                file,
                s3 ->
                    s3.uploadPart(
                        request ->
                            request
                                .bucket(bucket.name)
                                .key(Bucket.keyOf(file))
                                .uploadId(upload)
                                .partNumber(number)
                                .contentMD5(checksum.md5())
                                .checksumCRC32(checksum.crc32()),
                        bodyOf(bytes)))
            .eTag();
    return checksum.crc32() == null ? tag : tag + "\n" + checksum.crc32();
  }

  /** It can be sent again, and copies nothing. */
  static RequestBody bodyOf(ByteBuffer bytes) {
    return RequestBody.fromContentProvider(
        () -> new ByteArrayInputStream(bytes.array(), bytes.arrayOffset(), bytes.limit()),
        bytes.limit(),
        "application/octet-stream");
  }

  /** If a part is missing, it aborts the upload. */
  @Override
  public void close() throws IOException {
    try {
      if (hasFailed) {
        throw new IOException("a part of " + file + " was not sent");
      }
      send();
      while (tags.size() < parts.size()) {
        tags.add(Bucket.await(parts.get(tags.size())));
      }
      ticket = new Ticket(Bucket.await(id), mark, tags);
    } finally {
      if (ticket == null) {
        abortAfterParts();
      }
    }
  }

  /** A part that is still on its way would outlive the abort. */
  private void abortAfterParts() {
    boolean interrupted = Thread.interrupted();
    for (FutureTask<String> part : parts) {
      try {
        Bucket.await(part);
      } catch (IOException e) {
        // The first failure is on its way up.
      }
    }
    try {
      abort(bucket, file, Bucket.await(id));
    } catch (IOException e) {
      // So is this one's cause.
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  static void abort(Bucket bucket, Location file, String id) throws IOException {
    try {
      bucket.call(
          file,
          s3 ->
              s3.abortMultipartUpload(
                  request -> request.bucket(bucket.name).key(Bucket.keyOf(file)).uploadId(id)));
    } catch (RefusedException e) {
      if (e.status() != 404) {
        throw e;
      }
    }
  }

  @Override
  public String ticket() {
    return requireNonNull(ticket).toString();
  }
}
