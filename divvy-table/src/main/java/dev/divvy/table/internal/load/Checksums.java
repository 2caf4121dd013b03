package dev.divvy.table.internal.load;

import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.RangeInput;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Runner;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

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

  /** Some bytes of a file. */
  record Range(InputFile file, long from, long to) implements Serializable {}

  private Checksums() {}

  /** One for each range, in order. */
  static long[] of(List<Range> ranges, Runner runner) {
    List<Range> blocks = ranges.stream().flatMap(range -> blocksOf(range).stream()).toList();
    long[] checksums = new long[ranges.size()];
    if (blocks.isEmpty()) {
      return checksums;
    }
    InputFile.expect(ranges.stream().map(Range::file).distinct().toList());
    try (Job job = runner.startJob("checksum the files").withoutAdvice()) {
      Iterator<Long> sums = job.probeEach("blocks", blocks, (block, task) -> sum(block)).iterator();
      for (int i = 0; i < checksums.length; i++) {
        for (int left = blocksOf(ranges.get(i)).size(); left > 0; left--) {
          checksums[i] = checksums[i] * FACTOR + sums.next();
        }
      }
    }
    return checksums;
  }

  private static List<Range> blocksOf(Range range) {
    List<Range> blocks = new ArrayList<>();
    for (long from = range.from(); from < range.to(); from += BLOCK_BYTES) {
      blocks.add(new Range(range.file(), from, Math.min(range.to(), from + BLOCK_BYTES)));
    }
    return blocks;
  }

  private static long sum(Range block) {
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
