package dev.divvy.avro.internal;

import dev.divvy.avro.internal.AvroFile.Frame;
import java.nio.ByteBuffer;

/** Some rows of a block that has been read, and is still compressed. */
final class BlockPart {
  /** The bytes into which one block after another is decompressed. */
  static final class Scratch {
    private byte[] bytes = {};
  }

  /** Most writers end a block soon after 64 KB, and Divvy after twice that. */
  private static final int USUAL_SIZE = 160 << 10;

  final int rows;

  private final AvroFile file;
  private final byte[] bytes;
  private final Frame frame;
  private final int skipped;
  private final Scratch scratch;

  /** Takes the bytes in which the block lies, and how many of its rows come before these. */
  BlockPart(AvroFile file, byte[] bytes, Frame frame, int skipped, int rows, Scratch scratch) {
    this.file = file;
    this.bytes = bytes;
    this.frame = frame;
    this.skipped = skipped;
    this.rows = rows;
    this.scratch = scratch;
  }

  boolean isWhole() {
    return rows == frame.rows();
  }

  /** The whole block as it lies in the file, but with another sync marker. */
  ByteBuffer withSync(byte[] sync) {
    System.arraycopy(sync, 0, bytes, (int) frame.end() - sync.length, sync.length);
    return ByteBuffer.wrap(bytes, (int) frame.start(), (int) (frame.end() - frame.start()));
  }

  /** The rest of the block. It lasts until the next block is decompressed. */
  Input fromFirstRow() {
    if (scratch.bytes.length == 0 && file.header.codec() != Codec.NULL) {
      scratch.bytes = new byte[USUAL_SIZE];
    }
    Input in = file.unpack(bytes, frame, scratch.bytes);
    scratch.bytes = in.bytes == bytes ? scratch.bytes : in.bytes;
    pass(in, skipped);
    return in;
  }

  /** Just the bytes of its rows, once each of them has been read. */
  Input checked() {
    Input in = fromFirstRow();
    int start = in.at;
    pass(in, rows);
    requireEnd(in);
    return new Input(in.file, in.bytes, start, in.at);
  }

  private void pass(Input in, int count) {
    if (count > 0) {
      RowDecoder decoder = new RowDecoder(file, count);
      for (int left = count; left > 0; ) {
        left -= decoder.add(in, left);
        decoder.build();
      }
    }
  }

  /** Takes the input after its rows. More bytes after a block's last row would be more rows. */
  void requireEnd(Input in) {
    if (skipped + rows == frame.rows() && in.at != in.end) {
      throw in.damaged("a block has more bytes than its rows");
    }
  }
}
