package dev.divvy.arrow.internal;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.divvy.internal.spill.SpillFile;
import dev.divvy.table.option.Compression;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The buffers of one record batch, each of which is opened when it is first needed. A buffer is
 * compressed as a whole, and may be larger than the heap. So a large one is decompressed while it
 * is read, or into a scratch file if it is read out of order or memory is short. One thread uses
 * it.
 */
final class BatchBody implements AutoCloseable {
  /** A body of at most so many bytes is fetched at once, with the small ones after it. */
  private static final int SMALL_BODY = 256 << 10;

  /** About what a decompressor holds. A buffer that is no larger is decompressed at once. */
  private static final int STREAM_BYTES = 512 << 10;

  private static final long ROOM = Math.max(16 << 20, Runtime.getRuntime().maxMemory() / 16);

  /** Neither codec can shrink its input by more. */
  private static final int MAX_RATIO = 1 << 16;

  private static final int STEP = 64 << 10;

  private final Source source;
  private final Region body;
  private final IpcMessage.OfBatch batch;
  private final @Nullable Region[] opened;
  private final List<Inflater> inflaters = new ArrayList<>();
  private @Nullable SpillFile scratch;
  private long room = ROOM;

  BatchBody(Source.Opened file, IpcMessage message, IpcMessage.OfBatch batch) {
    long length = message.end() - message.body();
    if (length <= SMALL_BODY / 8) {
      file.bytes().readAhead(message.body(), length, SMALL_BODY);
    }
    this.source = file.source();
    this.body = file.bytes().part(message.body(), length);
    this.batch = batch;
    this.opened = new Region[batch.buffers().length / 2];
  }

  int bufferCount() {
    return opened.length;
  }

  private Region stored(int buffer) {
    return body.part(batch.buffers()[2 * buffer], batch.buffers()[2 * buffer + 1]);
  }

  /** The bytes of a buffer, once it is decompressed. */
  long size(int buffer) {
    Region stored = stored(buffer);
    long stated = statedSize(stored);
    return stated >= 0 ? stated : plain(stored).length;
  }

  /** Returns -1 if the buffer is not compressed. */
  private long statedSize(Region stored) {
    if (batch.codec() == Compression.NONE || stored.length == 0) {
      return -1;
    }
    long size = stored.read(0, 8).number(0, 8);
    DamageException.unless(
        size >= -1 && size / MAX_RATIO < stored.length, "a compressed buffer has a wrong length");
    return size;
  }

  private Region plain(Region stored) {
    return batch.codec() == Compression.NONE || stored.length == 0
        ? stored
        : stored.part(8, stored.length - 8);
  }

  Region buffer(int buffer) {
    Region region = opened[buffer];
    if (region == null) {
      region = open(stored(buffer));
      opened[buffer] = region;
    }
    return region;
  }

  private Region open(Region stored) {
    long size = statedSize(stored);
    if (size <= 0) {
      return size < 0 ? plain(stored) : stored.part(0, 0);
    }
    Inflater inflater = new Inflater(stored, size);
    inflaters.add(inflater);
    room -= Math.min(size, STREAM_BYTES);
    if (room < 0) {
      return inflater.spill();
    }
    Region region = new Region(size, inflater);
    return size > STREAM_BYTES ? region : Region.of(region.read(0, size), (int) size);
  }

  /** Decompresses one buffer. */
  private final class Inflater implements Region.Filler {
    private final Region stored;
    private final long size;
    private @Nullable InputStream in;
    private long position;
    private @Nullable Region spilled;

    Inflater(Region stored, long size) {
      this.stored = stored;
      this.size = size;
    }

    @Override
    public void fill(long from, byte[] into, int at, int count) {
      if (spilled != null || from < position) {
        Region all = spilled != null ? spilled : spill();
        Region.Slice slice = all.read(from, count);
        System.arraycopy(slice.data(), slice.at(), into, at, count);
        all.release();
        return;
      }
      for (byte[] skipped = new byte[(int) Math.min(STEP, from - position)]; position < from; ) {
        next(skipped, 0, (int) Math.min(STEP, from - position));
      }
      next(into, at, count);
    }

    private void next(byte[] into, int at, int count) {
      try {
        if (in == null) {
          in =
              batch.codec() == Compression.LZ4
                  ? new Lz4Frame(stored.stream(8), size)
                  : new ZstdInputStreamNoFinalizer(stored.stream(8), RecyclingBufferPool.INSTANCE);
        }
        position += count;
        DamageException.unless(
            in.readNBytes(into, at, count) == count && (position < size || in.read() < 0),
            "a buffer does not decompress to its length");
      } catch (IOException e) {
        throw new DamageException("a buffer cannot be decompressed", e);
      }
      if (position == size) {
        close();
      }
    }

    Region spill() {
      close();
      position = 0;
      SpillFile file = scratch != null ? scratch : source.newScratchFile();
      scratch = file;
      long start = file.size();
      for (byte[] bytes = new byte[(int) Math.min(STEP, size)]; position < size; ) {
        int count = (int) Math.min(STEP, size - position);
        next(bytes, 0, count);
        file.append(ByteBuffer.wrap(bytes, 0, count));
      }
      spilled = Region.of(file, start, size);
      return spilled;
    }

    void close() {
      try {
        if (in != null) {
          in.close();
        }
      } catch (IOException e) {
        throw source.input().cannotRead(e);
      }
      in = null;
    }
  }

  @Override
  public void close() {
    inflaters.forEach(Inflater::close);
    if (scratch != null) {
      scratch.close();
    }
  }
}
