package dev.divvy.avro.internal;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.RangeInput;
import dev.divvy.internal.text.Amounts;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.file.DataFileConstants;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/** An input file whose header has been read. It finds its blocks without reading what they hold. */
final class AvroFile implements Serializable {
  static final int SYNC = DataFileConstants.SYNC_SIZE;

  /** The most bytes of a block's two numbers. */
  private static final int MAX_HEAD = 20;

  /** Blocks under this size are passed over in memory, many to a read. */
  private static final int SMALL_BLOCK = 4 << 10;

  private static final int WINDOW = 64 << 10;

  /**
   * A block, with positions in whatever it was found in.
   *
   * @param start where its count of rows is
   * @param data where its packed rows start
   * @param end after its sync marker
   */
  record Frame(int rows, long start, long data, long end) {
    long packedSize() {
      return end - SYNC - data;
    }
  }

  /** The sizes of one block. */
  private record Sample(long packed, long plain) implements Serializable {}

  final InputFile input;
  final Header header;
  private final byte[] sync;
  private final long start;
  private volatile @Nullable Sample sample;

  private AvroFile(InputFile input, Header header, byte[] sync, long start) {
    this.input = input;
    this.header = header;
    this.sync = sync;
    this.start = start;
  }

  static AvroFile open(InputFile file) {
    if (file.isStream()) {
      throw new BadInputException("Avro cannot be read from a pipe; save it to a file first");
    }
    try (BoundedInputStream in =
        BoundedInputStream.builder()
            .setInputStream(new BufferedInputStream(file.openStream()))
            .get()) {
      Header header = Header.read(in, file);
      byte[] sync = in.readNBytes(SYNC);
      if (sync.length < SYNC) {
        throw Refusals.damaged(file, "its header is cut short");
      }
      return new AvroFile(file, header, sync, in.getCount());
    } catch (IOException e) {
      throw file.cannotRead(e);
    }
  }

  /** All blocks. Each is checked against the file's end and its sync marker. */
  Cursor<Frame> frames() {
    RangeInput ranges = input.open();
    return new Cursor<Frame>() {
      private long next = start;
      private long windowStart;
      private byte[] window = {};

      @Override
      public @Nullable Frame next() {
        if (next >= input.size()) {
          return null;
        }
        Input head = look(next, MAX_HEAD, MAX_HEAD);
        Frame frame = frameAt(head, windowStart, input.size());
        requireSync(
            look(
                frame.end() - SYNC,
                SYNC,
                frame.packedSize() < SMALL_BLOCK ? WINDOW : SYNC + MAX_HEAD));
        next = frame.end();
        return frame;
      }

      private Input look(long position, int least, int most) {
        long left = input.size() - position;
        if (position + Math.min(least, left) > windowStart + window.length) {
          windowStart = position;
          window = new byte[(int) Math.min(most, left)];
          input.readFully(ranges, position, ByteBuffer.wrap(window));
        }
        return new Input(input, window, (int) (position - windowStart), window.length);
      }

      @Override
      public void close() {
        try {
          ranges.close();
        } catch (IOException e) {
          throw input.cannotRead(e);
        }
      }
    };
  }

  /** The blocks that fill some bytes of this file. */
  List<Frame> framesIn(byte[] bytes) {
    List<Frame> frames = new ArrayList<>();
    for (Input in = new Input(input, bytes, 0, bytes.length); in.at < in.end; in.at += SYNC) {
      Frame frame = frameAt(in, 0, in.end);
      in.at = (int) frame.end() - SYNC;
      requireSync(in);
      frames.add(frame);
    }
    return frames;
  }

  /** Takes the position of the input's first byte, and the one that no block may pass. */
  private Frame frameAt(Input in, long offset, long limit) {
    long first = offset + in.at;
    long rows = in.readLong();
    long size = in.readLong();
    long data = offset + in.at;
    if (size < 0 || size > limit - data - SYNC) {
      throw in.damaged("it ends inside a block, and may still be being written");
    } else if (size > Refusals.MAX_BYTES) {
      throw Refusals.tooLarge(input, "a block", Refusals.MAX_BYTES);
    }
    boolean isPlain = header.codec() == Codec.NULL && !header.schema().shape().takesNoBytes();
    if (rows < 0 || rows > (isPlain ? size : Refusals.MAX_BYTES)) {
      throw in.damaged("a block of " + Amounts.count(size, "byte") + " claims " + rows + " rows");
    }
    return new Frame((int) rows, first, data, data + size + SYNC);
  }

  private void requireSync(Input in) {
    if (!Arrays.equals(in.bytes, in.at, in.at + SYNC, sync, 0, SYNC)) {
      throw in.damaged("a block does not end with the sync marker");
    }
  }

  byte[] read(long position, int length) {
    try (RangeInput ranges = input.open()) {
      byte[] bytes = new byte[length];
      input.readFully(ranges, position, ByteBuffer.wrap(bytes));
      return bytes;
    } catch (IOException e) {
      throw input.cannotRead(e);
    }
  }

  /** Decompresses a block that lies in some bytes, into the scratch bytes if they have room. */
  Input unpack(byte[] bytes, Frame frame, byte[] scratch) {
    return header
        .codec()
        .unpack(new Input(input, bytes, (int) frame.data(), (int) frame.end() - SYNC), scratch);
  }

  /**
   * Estimates what some blocks decompress to, from the first that has rows. Most writers end every
   * block at about the same such size.
   */
  long plainBytes(int blocks, long packedBytes) {
    if (header.codec() == Codec.NULL) {
      return packedBytes;
    }
    Sample first = sample;
    if (first == null) {
      try (Cursor<Frame> frames = frames().filter(frame -> frame.rows() > 0)) {
        Frame frame = requireNonNull(frames.next());
        byte[] bytes = read(frame.start(), (int) (frame.end() - frame.start()));
        first =
            new Sample(
                bytes.length,
                unpack(bytes, framesIn(bytes).get(0), new byte[WINDOW + SMALL_BLOCK]).end);
      }
      sample = first;
    }
    return Math.max(blocks * first.plain(), packedBytes * first.plain() / first.packed());
  }
}
