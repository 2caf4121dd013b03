package dev.divvy.table.internal.load;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadFileException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.RangeInput;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Runner;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The checksums by which the content of a loaded file is known. Each block of 8 MiB gives its
 * CRC-32C and its CRC-32 as the two halves of a number. The checksum starts at 0, and for each
 * block it is multiplied by {@link #FACTOR} before that number is added. Processors compute both
 * CRCs faster than a file can be read, and the blocks of one file are read side by side.
 */
final class Checksums {
  private static final int BLOCK_BYTES = 8 << 20;
  private static final long FACTOR = 0x9E3779B97F4A7C15L;

  private static final ThreadLocal<ByteBuffer> BUFFER =
      ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(256 << 10));

  /** The first so many bytes of a file. */
  record Prefix(InputFile file, long size) {}

  private record Part(InputFile file, long from, long to) implements Serializable {}

  /** The number of a block, or else why it could not be read. */
  private record Sum(long value, @Nullable BadFileException fault) implements Serializable {}

  private final Map<Part, Sum> sums = new HashMap<>();

  /** Reads each block once, however many prefixes it is in. */
  Checksums(List<Prefix> wanted, Runner runner) {
    List<Part> blocks =
        wanted.stream().flatMap(prefix -> blocksOf(prefix).stream()).distinct().toList();
    if (!blocks.isEmpty()) {
      InputFile.expect(blocks.stream().map(Part::file).distinct().toList());
      try (Job job = runner.startJob("checksum the files").withoutAdvice()) {
        Iterator<Sum> found =
            job.probeEach("blocks", blocks, (block, task) -> trySum(block)).iterator();
        blocks.forEach(block -> sums.put(block, found.next()));
      }
    }
  }

  /**
   * Takes one of those that were wanted.
   *
   * @throws BadFileException if its file has changed, or may not be read
   */
  long of(Prefix prefix) {
    long checksum = 0;
    for (Part block : blocksOf(prefix)) {
      Sum sum = requireNonNull(sums.get(block));
      if (sum.fault() != null) {
        throw sum.fault();
      }
      checksum = checksum * FACTOR + sum.value();
    }
    return checksum;
  }

  private static List<Part> blocksOf(Prefix prefix) {
    List<Part> blocks = new ArrayList<>();
    for (long from = 0; from < prefix.size(); from += BLOCK_BYTES) {
      blocks.add(new Part(prefix.file(), from, Math.min(prefix.size(), from + BLOCK_BYTES)));
    }
    return blocks;
  }

  private static Sum trySum(Part block) {
    try {
      return new Sum(sum(block), null);
    } catch (BadFileException e) {
      return new Sum(0, e);
    } catch (UncheckedIOException e) {
      if (!(e.getCause() instanceof AccessDeniedException)) {
        throw e;
      }
      String name = block.file().name();
      return new Sum(
          0,
          new BadFileException(
              BadFileException.Kind.CORRUPT_FILE,
              name,
              "no permission to read " + name + "; check its owner and mode"));
    }
  }

  private static long sum(Part block) {
    CRC32C high = new CRC32C();
    CRC32 low = new CRC32();
    ByteBuffer buffer = BUFFER.get();
    try (RangeInput input = block.file().open()) {
      for (long at = block.from(); at < block.to(); at += buffer.capacity()) {
        block
            .file()
            .readFully(
                input,
                at,
                buffer.clear().limit((int) Math.min(buffer.capacity(), block.to() - at)));
        high.update(buffer.flip());
        low.update(buffer.flip());
      }
    } catch (IOException e) {
      throw block.file().cannotRead(e);
    }
    return high.getValue() << 32 | low.getValue();
  }
}
