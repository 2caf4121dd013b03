package dev.divvy.arrow.internal;

import dev.divvy.table.internal.vector.ValueList;
import io.airlift.compress.MalformedInputException;
import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.commons.codec.digest.XXHash32;

/**
 * Reads one LZ4 frame, and writes one. pyarrow lets a block refer to the one before it, and the
 * fast libraries for Java refuse such frames. So each block is given what came before it as
 * literals, and is then decoded as one that stands alone.
 */
final class Lz4Frame extends ArrayInput {
  private static final int MAGIC = 0x184D2204;
  private static final int VERSION = 0x40;
  private static final int INDEPENDENT = 0x20;
  private static final int BLOCK_CHECKSUMS = 0x10;
  private static final int CONTENT_SIZE = 0x08;
  private static final int CONTENT_CHECKSUM = 0x04;

  /** How far back a block may refer. */
  private static final int WINDOW = 64 << 10;

  /** The code of the size of the blocks that are written, which is 256 KB. */
  private static final int WRITTEN_SIZE = 5;

  private final InputStream in;
  private final int flags;
  private final int blockBytes;
  private final XXHash32 checksum = new XXHash32();

  /** The end of the earlier blocks, and then the latest. */
  private final byte[] plain;

  /** Room for the literals that are put in, and then the latest block as it is stored. */
  private final byte[] packed;

  private final int room;
  private int position;
  private int limit;
  private boolean hasEnded;

  /** Takes how many bytes the frame is said to hold. */
  Lz4Frame(InputStream in, long size) throws IOException {
    this.in = in;
    DamageException.unless(readInt() == MAGIC, "a buffer is no LZ4 frame");
    this.flags = in.read();
    int code = in.read() >> 4;
    DamageException.unless(
        (flags & 0xC1) == VERSION && code >= 4 && code <= 7, "an LZ4 frame has unknown flags");
    in.skipNBytes((flags & CONTENT_SIZE) != 0 ? 9 : 1);
    this.blockBytes = (int) Math.min(size, bytesOf(code));
    int window = (flags & INDEPENDENT) != 0 ? 0 : (int) Math.min(size, WINDOW);
    this.room = window == 0 ? 0 : window + window / 255 + 2;
    this.plain = new byte[window + blockBytes];
    this.packed = new byte[room + new Lz4Compressor().maxCompressedLength(blockBytes)];
  }

  private static int bytesOf(int code) {
    return 1 << (8 + 2 * code);
  }

  private int readInt() throws IOException {
    byte[] bytes = new byte[4];
    DamageException.unless(in.readNBytes(bytes, 0, 4) == 4, "an LZ4 frame is cut short");
    return (int) ValueList.INTS.get(bytes, 0);
  }

  @Override
  public int read(byte[] into, int at, int wanted) throws IOException {
    while (position == limit && !hasEnded) {
      readBlock();
    }
    int count = Math.min(wanted, limit - position);
    System.arraycopy(plain, position, into, at, count);
    position += count;
    return count == 0 && wanted > 0 ? -1 : count;
  }

  private void readBlock() throws IOException {
    int header = readInt();
    if (header == 0) {
      hasEnded = true;
      requireChecksum(CONTENT_CHECKSUM, checksum);
      return;
    }
    int size = header & Integer.MAX_VALUE;
    DamageException.unless(
        size <= (header < 0 ? blockBytes : packed.length - room)
            && in.readNBytes(packed, room, size) == size,
        "an LZ4 block has a wrong length");
    if ((flags & BLOCK_CHECKSUMS) != 0) {
      XXHash32 own = new XXHash32();
      own.update(packed, room, size);
      requireChecksum(BLOCK_CHECKSUMS, own);
    }
    int history = Math.min(limit, plain.length - blockBytes);
    if (header < 0) {
      System.arraycopy(plain, limit - history, plain, 0, history);
      System.arraycopy(packed, room, plain, history, size);
      limit = history + size;
    } else {
      int start = history == 0 ? room : putLiteralsFirst(history, room + size);
      try {
        limit =
            new Lz4Decompressor()
                .decompress(packed, start, room + size - start, plain, 0, plain.length);
      } catch (MalformedInputException e) {
        throw new DamageException("an LZ4 block cannot be decompressed", e);
      }
      DamageException.unless(limit >= history, "an LZ4 block cannot be decompressed");
    }
    position = history;
    if ((flags & CONTENT_CHECKSUM) != 0) {
      checksum.update(plain, position, limit - position);
    }
  }

  /**
   * Lengthens the block's first run of literals at its front. Returns where the block then starts.
   */
  private int putLiteralsFirst(int history, int end) {
    int at = room;
    int token = packed[at++] & 0xFF;
    int literals = token >> 4;
    for (int more = literals == 15 ? 255 : 0; more == 255; literals += more) {
      DamageException.unless(at < end, "an LZ4 block is cut short");
      more = packed[at++] & 0xFF;
    }
    literals += history;
    at -= history;
    System.arraycopy(plain, limit - history, packed, at, history);
    if (literals >= 15) {
      packed[--at] = (byte) ((literals - 15) % 255);
      int full = (literals - 15) / 255;
      Arrays.fill(packed, at - full, at, (byte) 255);
      at -= full;
    }
    packed[--at] = (byte) (Math.min(literals, 15) << 4 | (token & 15));
    return at;
  }

  private void requireChecksum(int flag, XXHash32 found) throws IOException {
    DamageException.unless(
        (flags & flag) == 0 || readInt() == (int) found.getValue(),
        "an LZ4 frame fails its checksum");
  }

  /** The most bytes that {@link #write} adds for so many. */
  static int bound(int length) {
    return length + length / 200 + 64;
  }

  /** Adds a frame of independent blocks to a little-endian buffer. */
  static void write(byte[] bytes, int from, int length, ByteBuffer out) {
    byte[] descriptor = {VERSION | INDEPENDENT, WRITTEN_SIZE << 4};
    XXHash32 hash = new XXHash32();
    hash.update(descriptor, 0, descriptor.length);
    out.putInt(MAGIC).put(descriptor).put((byte) (hash.getValue() >> 8));
    Lz4Compressor lz4 = new Lz4Compressor();
    for (int done = 0; done < length; done += bytesOf(WRITTEN_SIZE)) {
      int size = Math.min(bytesOf(WRITTEN_SIZE), length - done);
      int packed =
          lz4.compress(
              bytes,
              from + done,
              size,
              out.array(),
              out.arrayOffset() + out.position() + 4,
              out.remaining() - 4);
      if (packed < size) {
        out.putInt(packed).position(out.position() + packed);
      } else {
        out.putInt(size | Integer.MIN_VALUE).put(bytes, from + done, size);
      }
    }
    out.putInt(0);
  }
}
