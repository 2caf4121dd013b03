package dev.divvy.table.internal.format.gzip;

import com.fulcrumgenomics.jlibdeflate.DecompressionResult;
import com.fulcrumgenomics.jlibdeflate.LibdeflateCompressor;
import com.fulcrumgenomics.jlibdeflate.LibdeflateDecompressor;
import com.fulcrumgenomics.jlibdeflate.LibdeflateException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.zip.GZIPOutputStream;

/** Writes and reads gzip. Any thread may call it. */
public final class Gzip {
  /** Its code fails to load on rarer processors, and from a temporary folder that forbids it. */
  static final boolean HAS_LIBDEFLATE = loads();

  /** There are as many as were ever used at once. */
  private static final Queue<Compressor> IDLE = new ConcurrentLinkedQueue<>();

  private Gzip() {}

  private static boolean loads() {
    try {
      new LibdeflateDecompressor().close();
      return true;
    } catch (LinkageError e) {
      return false;
    }
  }

  /** Compresses some bytes as one member. */
  public static byte[] member(byte[] bytes, int from, int length) {
    if (!HAS_LIBDEFLATE) {
      return memberByZlib(bytes, from, length);
    }
    Compressor compressor = Objects.requireNonNullElseGet(IDLE.poll(), Compressor::new);
    try {
      return compressor.member(bytes, from, length);
    } finally {
      IDLE.add(compressor);
    }
  }

  static byte[] memberByZlib(byte[] bytes, int from, int length) {
    ByteArrayOutputStream member = new ByteArrayOutputStream(length / 3 + 64);
    try (OutputStream out = new GZIPOutputStream(member, 64 << 10)) {
      out.write(bytes, from, length);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return member.toByteArray();
  }

  /** Reads the members of a stream, and closes that with itself. */
  public static InputStream open(InputStream packed) {
    return new GzipMembers(packed, HAS_LIBDEFLATE);
  }

  /**
   * The quick way to read one member whose size is known. Where it returns false, a stream has to
   * read the bytes, or say what is wrong with them.
   */
  public static boolean fillsExactly(byte[] bytes, int from, int length, byte[] into, int size) {
    if (!HAS_LIBDEFLATE) {
      return false;
    }
    try (LibdeflateDecompressor libdeflate = new LibdeflateDecompressor()) {
      DecompressionResult done = libdeflate.gzipDecompressEx(bytes, from, length, into, 0, size);
      return done.inputBytesConsumed() == length && done.outputBytesProduced() == size;
    } catch (LibdeflateException e) {
      return false;
    }
  }

  /**
   * The quick way to read deflated bytes that have no gzip header, if they fit. It returns their
   * size, or -1 where a stream has to read them.
   */
  public static int inflateBare(byte[] bytes, int from, int length, byte[] into) {
    if (!HAS_LIBDEFLATE) {
      return -1;
    }
    try (LibdeflateDecompressor libdeflate = new LibdeflateDecompressor()) {
      return libdeflate
          .deflateDecompressEx(bytes, from, length, into, 0, into.length)
          .outputBytesProduced();
    } catch (LibdeflateException e) {
      return -1;
    }
  }

  /**
   * libdeflate's level 6 is mostly as tight as zlib's, at twice the speed. But on text of few words
   * it gave 9% more bytes, so a sample decides whether the slower level 7 is worth it.
   */
  private static final class Compressor {
    private static final int SAMPLE = 48 << 10;
    private static final double WORTHWHILE = 0.97;

    /** No garbage is collected while native code holds an array, so usual sizes are copied out. */
    private static final int MAX_COPIED = 2 << 20;

    private final LibdeflateCompressor quick = new LibdeflateCompressor(6);
    private final LibdeflateCompressor thorough = new LibdeflateCompressor(7);
    private final ByteBuffer plain = ByteBuffer.allocateDirect(MAX_COPIED);
    private final ByteBuffer packed =
        ByteBuffer.allocateDirect(quick.gzipCompressBound(MAX_COPIED));

    byte[] member(byte[] bytes, int from, int length) {
      LibdeflateCompressor chosen = choose(bytes, from, length);
      if (length > MAX_COPIED) {
        return chosen.gzipCompress(bytes, from, length);
      }
      byte[] member = new byte[pack(chosen, bytes, from, length)];
      packed.get(0, member);
      return member;
    }

    private LibdeflateCompressor choose(byte[] bytes, int from, int length) {
      if (length < 4 * SAMPLE) {
        return thorough; // The trials would cost more than they can save.
      }
      int middle = from + (length - SAMPLE) / 2;
      int size = pack(quick, bytes, middle, SAMPLE);
      // A longer search finds more only where much repeats.
      return size < SAMPLE / 3 && pack(thorough, bytes, middle, SAMPLE) < WORTHWHILE * size
          ? thorough
          : quick;
    }

    private int pack(LibdeflateCompressor by, byte[] bytes, int from, int length) {
      return by.gzipCompress(plain.clear().put(bytes, from, length).flip(), packed.clear());
    }
  }
}
