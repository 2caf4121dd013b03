package dev.divvy.table.internal.format.gzip;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.zip.CRC32;
import java.util.zip.ZipException;

/**
 * The members of a gzip file (RFC 1952), one after another. Zeros between or after them are
 * padding, as tapes and some uploaders add it. Anything else is refused, since it may be a member
 * that is damaged.
 */
final class GzipMembers extends InputStream {
  private static final int HAS_HEADER_SUM = 2;
  private static final int HAS_EXTRA = 4;
  private static final int HAS_NAME = 8;
  private static final int HAS_COMMENT = 16;
  private static final int RESERVED = 0xE0;

  private final PackedBytes packed;
  private final MemberInflater inflater;
  private final CRC32 checksum = new CRC32();
  private ByteBuffer piece = ByteBuffer.allocate(0);
  private boolean isFirst = true;
  private boolean isClosed;

  /** Of the member so far, and like its trailer's only the last 32 bits. */
  private int size;

  GzipMembers(InputStream in, boolean usesLibdeflate) {
    this.packed = new PackedBytes(in);
    this.inflater = new MemberInflater(packed, usesLibdeflate);
  }

  @Override
  public int read(byte[] into, int from, int most) throws IOException {
    if (isClosed) {
      throw new ClosedChannelException();
    }
    while (!piece.hasRemaining() && most > 0) {
      if (!inflater.isInMember()) {
        if (!isFirst && !skipPadding()) {
          return -1;
        }
        readHeader();
      }
      readPiece();
    }
    int count = Math.min(most, piece.remaining());
    piece.get(into, from, count);
    return count;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  /** Says whether anything follows. */
  private boolean skipPadding() throws IOException {
    while (packed.fill(1) && packed.bytes[packed.position] == 0) {
      packed.position++;
    }
    return packed.fill(1);
  }

  private void readHeader() throws IOException {
    if (packed.take(1) != 0x1F || packed.take(1) != 0x8B) {
      throw new ZipException(isFirst ? "it lacks gzip's header" : "other bytes follow its end");
    }
    int method = packed.take(1);
    int flags = packed.take(1);
    if (method != 8 || (flags & RESERVED) != 0) {
      throw new ZipException("its header is damaged");
    }
    skipPacked(6);
    skipPacked((flags & HAS_EXTRA) == 0 ? 0 : packed.take(2));
    for (int texts = Integer.bitCount(flags & (HAS_NAME | HAS_COMMENT)); texts > 0; ) {
      texts -= packed.take(1) == 0 ? 1 : 0;
    }
    skipPacked((flags & HAS_HEADER_SUM) == 0 ? 0 : 2);
    isFirst = false;
    checksum.reset();
    size = 0;
  }

  private void skipPacked(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      packed.take(1);
    }
  }

  private void readPiece() throws IOException {
    ByteBuffer next = inflater.next();
    checksum.update(next.duplicate());
    size += next.remaining();
    if (!inflater.isInMember()
        && (packed.take(4) != (int) checksum.getValue() || packed.take(4) != size)) {
      throw new ZipException("its checksum or its size is wrong");
    }
    piece = next;
  }

  @Override
  public void close() throws IOException {
    if (!isClosed) {
      isClosed = true;
      try (packed) {
        inflater.close();
      }
    }
  }
}
