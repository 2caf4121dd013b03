package dev.divvy.table.internal.format.text;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.input.CloseShieldInputStream;

/**
 * The members of a gzip file, one after another. Zeros between or after them are padding, as tapes
 * and some uploaders add it. Anything else is refused, since it may be a member that is damaged.
 */
final class GzipMembers extends InputStream {
  private final BufferedInputStream packed;
  private InputStream member;

  GzipMembers(BufferedInputStream packed) throws IOException {
    this.packed = packed;
    this.member = openMember();
  }

  private InputStream openMember() throws IOException {
    return GzipCompressorInputStream.builder()
        .setInputStream(CloseShieldInputStream.wrap(packed))
        .get();
  }

  @Override
  public int read(byte[] into, int from, int most) throws IOException {
    int count = member.read(into, from, most);
    while (count < 0 && hasAnother()) {
      member.close();
      member = openMember();
      count = member.read(into, from, most);
    }
    return count;
  }

  private boolean hasAnother() throws IOException {
    int next;
    do {
      packed.mark(1);
      next = packed.read();
    } while (next == 0);
    packed.reset();
    return next > 0;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public void close() throws IOException {
    try (packed) {
      member.close();
    }
  }
}
