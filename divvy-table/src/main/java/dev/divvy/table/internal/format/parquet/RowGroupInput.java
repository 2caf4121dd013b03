package dev.divvy.table.internal.format.parquet;

import dev.divvy.internal.io.RangeInput;
import java.io.IOException;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of one row group. A small one is fetched with one read, and its file is closed again.
 * Threads may share it.
 */
final class RowGroupInput implements AutoCloseable {
  private static final int ALWAYS_FETCHED = 64 << 10;
  private static final int MAX_FETCHED = 2 << 20;

  final ParquetFile file;
  final RowGroupMeta meta;

  /** Is told the size of a large value before that is read, and may wait for room. */
  final LongConsumer admission;

  private byte[] fetched = {};
  private long fetchedFrom;
  private @Nullable RangeInput opened;

  /** Takes the share of the leaves that will be read. It leaves the file closed. */
  RowGroupInput(ParquetFile file, ParquetFile.Group group, double share) {
    this(file, group, share, bytes -> {});
  }

  RowGroupInput(ParquetFile file, ParquetFile.Group group, double share, LongConsumer admission) {
    this.admission = admission;
    this.file = file;
    long worthFetching = share >= 0.5 ? MAX_FETCHED : ALWAYS_FETCHED;
    try {
      if (file.groups.size() == 1 && file.input.size() <= worthFetching) {
        fetched = read(0, (int) file.input.size());
        meta = file.metaOf(group, fetched, (int) group.metaOffset());
      } else {
        meta = file.metaOf(group, read(group.metaOffset(), group.metaLength()), 0);
        if (!meta.chunks.isEmpty() && group.bytes() >= 0 && group.bytes() <= worthFetching) {
          fetchedFrom = Math.max(0, Math.min(meta.chunks.get(0).start, file.input.size()));
          fetched =
              read(fetchedFrom, (int) Math.min(group.bytes(), file.input.size() - fetchedFrom));
        }
      }
    } finally {
      close();
    }
  }

  Pages pages(int leaf) {
    return pages(leaf, 1);
  }

  /** Takes the number of large chunks that are read side by side. */
  Pages pages(int leaf, int sharers) {
    long at = meta.chunks.get(leaf).start - fetchedFrom;
    return at >= 0 && at < fetched.length
        ? new Pages(this, leaf, fetched, (int) at, sharers)
        : new Pages(this, leaf, new byte[0], 0, sharers);
  }

  byte[] read(long position, int length) {
    return file.read(opened(), position, length);
  }

  synchronized RangeInput opened() {
    opened = opened == null ? file.input.open() : opened;
    return opened;
  }

  @Override
  public synchronized void close() {
    RangeInput closing = opened;
    opened = null;
    try {
      if (closing != null) {
        closing.close();
      }
    } catch (IOException e) {
      throw file.input.cannotRead(e);
    }
  }
}
