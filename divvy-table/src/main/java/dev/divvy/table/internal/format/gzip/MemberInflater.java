package dev.divvy.table.internal.format.gzip;

import com.fulcrumgenomics.jlibdeflate.DecompressionResult;
import com.fulcrumgenomics.jlibdeflate.LibdeflateDecompressor;
import com.fulcrumgenomics.jlibdeflate.LibdeflateException;
import dev.divvy.table.internal.value.ArrayPool;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * Inflates the bodies of members, a piece at a time.
 *
 * <p>libdeflate takes only whole streams, so each piece is made into one. That reads CSV at 1,030
 * MB/s, where zlib gives 480.
 *
 * <ol>
 *   <li>A <i>cut</i> is guessed some way ahead: a bit at which a block seems to start.
 *   <li>A last block that spells a marker is written there for the moment.
 *   <li>The text that the piece may refer to is put in front of it, as a block of its own.
 *   <li>If the marker comes out, the cut was right. The member may also end before the cut.
 * </ol>
 *
 * <p>If neither happens, a nearer cut is tried. In the end zlib takes the rest of the member, so it
 * is always zlib that says what is wrong with one.
 */
final class MemberInflater implements AutoCloseable {
  private static final int MAX_SPAN = 512 << 10;
  private static final int MIN_SPAN = 4 << 10;
  private static final ArrayPool TEXTS = new ArrayPool(4 << 20);

  /** What is kept at hand beyond a span, to find a cut in. Few blocks are larger. */
  private static final int MAX_SEARCH = 256 << 10;

  private final PackedBytes packed;
  private final @Nullable LibdeflateDecompressor libdeflate;
  private @Nullable Inflater zlib;

  /** The latest piece, after the text that was put in front of it. */
  private final byte[] text = TEXTS.take();

  private int textEnd;
  private boolean isInMember;

  /** The bits of the byte at the position that belong to the piece before. */
  private int bitsUsed;

  /** The compressed bytes that a piece aims at. It follows how well they compress. */
  private int span = MAX_SPAN / 2;

  /** Whether the latest member was one piece. If so, the next is first tried without a cut. */
  private boolean wasWhole;

  MemberInflater(PackedBytes packed, boolean usesLibdeflate) {
    this.packed = packed;
    this.libdeflate = usesLibdeflate ? new LibdeflateDecompressor() : null;
  }

  /** If not, the bytes at hand are those after a member's body. */
  boolean isInMember() {
    return isInMember;
  }

  /** The next piece of this member, or the first of the next. It lasts until the next call. */
  ByteBuffer next() throws IOException {
    if (zlib != null) {
      return nextByZlib(zlib, 0);
    }
    packed.require(span + MAX_SEARCH);
    boolean isFirst = !isInMember;
    int known = isFirst ? 0 : Math.min(textEnd, DeflateBlocks.WINDOW);
    int start =
        isFirst
            ? packed.position
            : DeflateBlocks.resume(
                packed.bytes, 8 * packed.position + bitsUsed, text, textEnd - known, known);
    isInMember = true;
    boolean isInflated =
        libdeflate != null
            && ((isFirst && (wasWhole || packed.isAll()) && inflatesUpTo(-1, libdeflate, start))
                || inflatesUpToACut(libdeflate, start));
    wasWhole = isFirst && !isInMember;
    if (isInflated) {
      return ByteBuffer.wrap(text, known, textEnd - known);
    }
    zlib = new Inflater(true);
    zlib.setInput(packed.bytes, start, packed.limit - start);
    return nextByZlib(zlib, known);
  }

  private boolean inflatesUpToACut(LibdeflateDecompressor by, int start) {
    int last = 8 * (packed.limit - Long.BYTES);
    while (!inflatesUpTo(
        BlockFinder.find(packed.bytes, 8 * (packed.position + span), last), by, start)) {
      if (span == MIN_SPAN) {
        return false;
      }
      span = Math.max(MIN_SPAN, span / 4);
    }
    long forHalfTheRoom = (long) span * text.length / 2 / Math.max(1, textEnd);
    span = (int) Math.max(MIN_SPAN, Math.min(MAX_SPAN, Math.min(forHalfTheRoom, 2L * span)));
    return true;
  }

  /** Takes a bit of the array, or -1 to try all that is at hand. */
  private boolean inflatesUpTo(int cut, LibdeflateDecompressor by, int start) {
    byte[] bytes = packed.bytes;
    int untouched = cut < 0 ? packed.limit : cut / 8;
    byte[] saved = Arrays.copyOfRange(bytes, untouched, untouched + Long.BYTES);
    int end = cut < 0 ? packed.limit : DeflateBlocks.endWithMarker(bytes, cut);
    DecompressionResult done;
    try {
      done = by.deflateDecompressEx(bytes, start, end - start, text, 0, text.length);
    } catch (LibdeflateException e) {
      return false;
    } finally {
      System.arraycopy(saved, 0, bytes, untouched, saved.length);
    }
    int reached = start + done.inputBytesConsumed();
    if (reached <= untouched) {
      isInMember = false;
      packed.position = reached;
      textEnd = done.outputBytesProduced();
      return true;
    }
    textEnd = DeflateBlocks.markerIn(text, done.outputBytesProduced());
    if (reached < end || textEnd < 0) {
      return false;
    }
    packed.position = untouched;
    bitsUsed = cut % 8;
    return true;
  }

  /** Leaves out the text that is known. */
  private ByteBuffer nextByZlib(Inflater by, int known) throws IOException {
    int count = 0;
    try {
      while (count <= known && !by.finished()) {
        if (by.needsInput()) {
          packed.position = packed.limit;
          packed.require(1);
          by.setInput(packed.bytes, packed.position, packed.limit - packed.position);
        }
        count += by.inflate(text, count, Math.min(MAX_SPAN, text.length - count));
      }
    } catch (DataFormatException e) {
      throw new ZipException(e.getMessage());
    }
    if (by.finished()) {
      packed.position = packed.limit - by.getRemaining();
      isInMember = false;
      by.end();
      zlib = null;
    }
    return ByteBuffer.wrap(text, known, count - known);
  }

  @Override
  public void close() {
    TEXTS.give(text);
    if (libdeflate != null) {
      libdeflate.close();
    }
    if (zlib != null) {
      zlib.end();
    }
  }
}
