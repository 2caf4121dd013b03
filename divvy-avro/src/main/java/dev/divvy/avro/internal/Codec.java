package dev.divvy.avro.internal;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.format.gzip.Gzip;
import dev.divvy.table.option.Compression;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.tukaani.xz.BasicArrayCache;
import org.tukaani.xz.LZMA2Options;
import org.tukaani.xz.MemoryLimitException;
import org.tukaani.xz.XZInputStream;
import org.tukaani.xz.XZOutputStream;
import org.xerial.snappy.Snappy;

/** The compression of blocks. */
enum Codec {
  NULL(Compression.NONE),
  DEFLATE(Compression.GZIP),
  SNAPPY(Compression.SNAPPY),
  ZSTANDARD(Compression.ZSTD),
  BZIP2(Compression.BZIP2),
  /** No option names it, and zstd comes nearest. */
  XZ(Compression.ZSTD);

  private static final int CHECKSUM = 4;
  private static final int GZIP_HEADER = 10;
  private static final int GZIP_TRAILER = 8;

  final Compression compression;

  Codec(Compression compression) {
    this.compression = compression;
  }

  static Codec of(Compression compression) {
    return Stream.of(values())
        .filter(codec -> codec.compression == compression)
        .findFirst()
        .orElseThrow(
            () ->
                new BadInputException(
                    "Avro has no " + compression + "; choose snappy, zstd, gzip, bzip2 or none"));
  }

  /** As a header names it. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Decompresses a block. The result lies in the scratch bytes if they have room. */
  Input unpack(Input packed, byte[] scratch) {
    try {
      return switch (this) {
        case NULL -> new Input(packed.file, packed.bytes, packed.at, packed.end);
        case SNAPPY -> unpackSnappy(packed, scratch);
        case DEFLATE -> inflate(packed, scratch);
        case ZSTANDARD ->
            readAll(
                new ZstdInputStreamNoFinalizer(streamOf(packed), RecyclingBufferPool.INSTANCE),
                packed.file,
                scratch);
        case BZIP2 ->
            readAll(new BZip2CompressorInputStream(streamOf(packed), true), packed.file, scratch);
        case XZ ->
            readAll(
                new XZInputStream(
                    streamOf(packed), Refusals.MAX_BYTES >> 10, BasicArrayCache.getInstance()),
                packed.file,
                scratch);
      };
    } catch (MemoryLimitException e) {
      throw Refusals.tooLarge(packed.file, "an xz dictionary", Refusals.MAX_BYTES);
    } catch (IOException e) {
      throw packed.damaged("a block is not valid " + this + " (" + e.getMessage() + ")");
    }
  }

  private static InputStream streamOf(Input packed) {
    return new ByteArrayInputStream(packed.bytes, packed.at, packed.end - packed.at);
  }

  private static Input unpackSnappy(Input packed, byte[] scratch) throws IOException {
    int length = packed.end - packed.at - CHECKSUM;
    if (length < 1) {
      throw new IOException("it has no checksum");
    }
    int size = Snappy.uncompressedLength(packed.bytes, packed.at, length);
    if (size < 0 || size > Refusals.MAX_BYTES) {
      throw Refusals.tooLarge(packed.file, "a block", Refusals.MAX_BYTES);
    }
    byte[] plain = size <= scratch.length ? scratch : new byte[size];
    Snappy.uncompress(packed.bytes, packed.at, length, plain, 0);
    if (checksum(plain, 0, size) != ByteBuffer.wrap(packed.bytes).getInt(packed.at + length)) {
      throw new IOException("its checksum is wrong");
    }
    return new Input(packed.file, plain, 0, size);
  }

  private static int checksum(byte[] bytes, int from, int length) {
    CRC32 crc = new CRC32();
    crc.update(bytes, from, length);
    return (int) crc.getValue();
  }

  private static Input inflate(Input packed, byte[] scratch) throws IOException {
    int size = Gzip.inflateBare(packed.bytes, packed.at, packed.end - packed.at, scratch);
    if (size >= 0) {
      return new Input(packed.file, scratch, 0, size);
    }
    Inflater zlib = new Inflater(true);
    try {
      return readAll(
          new InflaterInputStream(streamOf(packed), zlib, 16 << 10), packed.file, scratch);
    } finally {
      zlib.end();
    }
  }

  private static Input readAll(InputStream plain, InputFile file, byte[] scratch)
      throws IOException {
    try (plain) {
      byte[] bytes = scratch;
      int size = plain.readNBytes(bytes, 0, bytes.length);
      while (size == bytes.length && size <= Refusals.MAX_BYTES) {
        bytes = Arrays.copyOf(bytes, Math.min(Refusals.MAX_BYTES + 1, Math.max(1 << 17, 2 * size)));
        size += plain.readNBytes(bytes, size, bytes.length - size);
      }
      if (size > Refusals.MAX_BYTES) {
        throw Refusals.tooLarge(file, "a block", Refusals.MAX_BYTES);
      }
      return new Input(file, bytes, 0, size);
    }
  }

  /** Compresses a block. The result may share the bytes. */
  ByteBuffer pack(byte[] bytes, int from, int length) {
    try {
      return switch (this) {
        case NULL -> ByteBuffer.wrap(bytes, from, length);
        case SNAPPY -> {
          byte[] packed = new byte[Snappy.maxCompressedLength(length) + CHECKSUM];
          int size = Snappy.compress(bytes, from, length, packed, 0);
          yield ByteBuffer.wrap(packed, 0, size + CHECKSUM)
              .putInt(size, checksum(bytes, from, length));
        }
        case DEFLATE -> {
          byte[] member = Gzip.member(bytes, from, length);
          yield ByteBuffer.wrap(member, GZIP_HEADER, member.length - GZIP_HEADER - GZIP_TRAILER);
        }
        case ZSTANDARD -> {
          byte[] packed = new byte[(int) Zstd.compressBound(length)];
          long size =
              Zstd.compressByteArray(
                  packed,
                  0,
                  packed.length,
                  bytes,
                  from,
                  length,
                  Zstd.defaultCompressionLevel(),
                  true);
          yield ByteBuffer.wrap(packed, 0, (int) size);
        }
        case BZIP2, XZ -> {
          ByteArrayOutputStream packed = new ByteArrayOutputStream();
          try (OutputStream out = compressing(packed, length)) {
            out.write(bytes, from, length);
          }
          yield ByteBuffer.wrap(packed.toByteArray());
        }
      };
    } catch (IOException e) {
      throw new UncheckedIOException("cannot compress with " + this, e);
    }
  }

  /** Both would set up tables for far more than one block. */
  private OutputStream compressing(OutputStream packed, int length) throws IOException {
    if (this == BZIP2) {
      return new BZip2CompressorOutputStream(
          packed, BZip2CompressorOutputStream.chooseBlockSize(length));
    }
    LZMA2Options options = new LZMA2Options();
    options.setDictSize(256 << 10);
    return new XZOutputStream(packed, options, BasicArrayCache.getInstance());
  }
}
