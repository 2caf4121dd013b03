package dev.divvy.table.internal.format.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.divvy.table.internal.format.gzip.Gzip;
import dev.divvy.table.option.Compression;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;

/** Compressed text. In all three formats, members back to back are one file. */
final class Compressors {
  private static final int BUFFER = 64 << 10;

  private Compressors() {}

  /** What the first bytes of a file say it is. */
  static Compression recognise(byte[] head) {
    String start = new String(head, 0, Math.min(head.length, 10), ISO_8859_1);
    if (start.startsWith("\037\213")) {
      return Compression.GZIP;
    } else if (start.startsWith("(\265/\375")) {
      return Compression.ZSTD;
    }
    return start.startsWith("BZh") && start.startsWith("1AY&SY", 4)
        ? Compression.BZIP2
        : Compression.NONE;
  }

  static InputStream decompress(InputStream in, Compression compression) throws IOException {
    return switch (compression) {
      case GZIP -> Gzip.open(in);
      case ZSTD -> new ZstdInputStreamNoFinalizer(new BufferedInputStream(in, BUFFER));
      case BZIP2 -> new BZip2CompressorInputStream(new BufferedInputStream(in, BUFFER), true);
      default -> in;
    };
  }

  /** Makes one member. */
  static byte[] deflate(byte[] bytes, Compression compression) {
    if (compression == Compression.NONE) {
      return bytes;
    } else if (compression == Compression.GZIP) {
      return Gzip.member(bytes, 0, bytes.length);
    } else if (compression == Compression.ZSTD) {
      try (ZstdCompressCtx zstd = new ZstdCompressCtx()) {
        return zstd.setLevel(Zstd.defaultCompressionLevel()).setChecksum(true).compress(bytes);
      }
    }
    ByteArrayOutputStream member = new ByteArrayOutputStream(bytes.length / 3 + 64);
    try (OutputStream out = new BZip2CompressorOutputStream(member)) {
      out.write(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return member.toByteArray();
  }
}
