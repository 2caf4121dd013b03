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

  private static final int LEVEL = 6;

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

  /** No garbage is collected while native code holds an array, so usual sizes are copied out. */
  private static final class Compressor {
    private static final int MAX_COPIED = 2 << 20;

    private final LibdeflateCompressor libdeflate = new LibdeflateCompressor(LEVEL);
    private final ByteBuffer plain = ByteBuffer.allocateDirect(MAX_COPIED);
    private final ByteBuffer packed =
        ByteBuffer.allocateDirect(libdeflate.gzipCompressBound(MAX_COPIED));

    byte[] member(byte[] bytes, int from, int length) {
      if (length > MAX_COPIED) {
        return libdeflate.gzipCompress(bytes, from, length);
      }
      plain.clear().put(bytes, from, length).flip();
      byte[] member = new byte[libdeflate.gzipCompress(plain, packed.clear())];
      packed.get(0, member);
      return member;
    }
  }
}
