package dev.divvy.table.internal.format.parquet;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.format.gzip.Gzip;
import dev.divvy.table.option.Compression;
import io.airlift.compress.MalformedInputException;
import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.compressors.lz4.BlockLZ4CompressorInputStream;
import org.apache.commons.compress.compressors.snappy.SnappyCompressorInputStream;
import org.apache.parquet.format.CompressionCodec;
import org.brotli.dec.BrotliInputStream;
import org.xerial.snappy.Snappy;

/** The compression of pages. */
final class Codecs {

  // A context takes longer to make than a small page to compress. There are as many as were ever
  // used at once.
  private static final Queue<ZstdCompressCtx> ZSTD_WRITERS = new ConcurrentLinkedQueue<>();
  private static final Queue<ZstdDecompressCtx> ZSTD_READERS = new ConcurrentLinkedQueue<>();

  private static final Scratch PACKED = new Scratch();

  /** How far back most writers of Snappy let a copy reach. */
  private static final int WINDOW = 64 << 10;

  private Codecs() {}

  private static <C> int with(Queue<C> idle, Supplier<C> create, ToIntFunction<C> work) {
    C context = Objects.requireNonNullElseGet(idle.poll(), create);
    try {
      return work.applyAsInt(context);
    } finally {
      idle.add(context);
    }
  }

  /** What pages of a codec are written as. Brotli can only be read, and zstd comes nearest. */
  static Compression compressionOf(CompressionCodec codec) {
    return switch (codec) {
      case UNCOMPRESSED -> Compression.NONE;
      case SNAPPY, LZO -> Compression.SNAPPY;
      case GZIP -> Compression.GZIP;
      case ZSTD, BROTLI -> Compression.ZSTD;
      case LZ4, LZ4_RAW -> Compression.LZ4;
    };
  }

  static CompressionCodec codecOf(Compression compression) {
    return switch (compression) {
      case NONE -> CompressionCodec.UNCOMPRESSED;
      case SNAPPY -> CompressionCodec.SNAPPY;
      case GZIP -> CompressionCodec.GZIP;
      case ZSTD -> CompressionCodec.ZSTD;
      case LZ4 -> CompressionCodec.LZ4_RAW;
      case BZIP2 ->
          throw new BadInputException(
              "Parquet has no bzip2; choose snappy, zstd, gzip, lz4 or none");
    };
  }

  /** Fills exactly so many bytes of {@code into}, or throws. */
  static void decompress(
      CompressionCodec codec, byte[] bytes, int from, int length, byte[] into, int size)
      throws IOException {
    long filled =
        size == 0
            ? 0
            : switch (codec) {
              case UNCOMPRESSED -> {
                System.arraycopy(bytes, from, into, 0, length);
                yield length;
              }
              // The native code trusts the length that the page itself states.
              case SNAPPY ->
                  Snappy.uncompressedLength(bytes, from, length) != size
                      ? -1
                      : Snappy.uncompress(bytes, from, length, into, 0);
              case ZSTD ->
                  with(
                      ZSTD_READERS,
                      ZstdDecompressCtx::new,
                      zstd -> zstd.decompressByteArray(into, 0, size, bytes, from, length));
              case GZIP ->
                  Gzip.fillsExactly(bytes, from, length, into, size)
                      ? size
                      : fill(
                          new GZIPInputStream(
                              new ByteArrayInputStream(bytes, from, length), 16 << 10),
                          into,
                          size);
              case BROTLI ->
                  fill(
                      new BrotliInputStream(new ByteArrayInputStream(bytes, from, length)),
                      into,
                      size);
              case LZ4_RAW -> new Lz4Decompressor().decompress(bytes, from, length, into, 0, size);
              case LZ4 ->
                  decompressHadoopLz4(bytes, from, length, into, size)
                      ? size
                      : new Lz4Decompressor().decompress(bytes, from, length, into, 0, size);
              case LZO ->
                  throw new IOException("it is compressed with LZO, which Divvy does not read");
            };
    if (filled != size) {
      throw new IOException("a page does not decompress to the size in its header");
    }
  }

  /** Whether {@link #open} is about as fast as {@link #decompress}. */
  static boolean streamsQuickly(CompressionCodec codec) {
    return codec == CompressionCodec.ZSTD || codec == CompressionCodec.UNCOMPRESSED;
  }

  /** Whether {@link #open} would hold all of a page. */
  static boolean opensAtOnce(CompressionCodec codec, long size, long room) {
    return size <= room && (codec == CompressionCodec.SNAPPY || codec == CompressionCodec.LZ4_RAW);
  }

  /**
   * Decompresses a page of some size bit by bit. The libraries that can do so for Snappy and LZ4
   * are slow, so those pages are decompressed at once if they have no more bytes than the room.
   */
  static InputStream open(
      CompressionCodec codec, InputStream packed, int packedSize, int size, long room)
      throws IOException {
    boolean isLarge = !opensAtOnce(codec, size, room);
    if (codec == CompressionCodec.UNCOMPRESSED) {
      return packed;
    } else if (codec == CompressionCodec.ZSTD) {
      return new ZstdInputStreamNoFinalizer(packed, RecyclingBufferPool.INSTANCE);
    } else if (codec == CompressionCodec.GZIP) {
      return new GZIPInputStream(packed, WINDOW);
    } else if (codec == CompressionCodec.BROTLI) {
      return new BrotliInputStream(packed);
    } else if (codec == CompressionCodec.SNAPPY && isLarge) {
      return new SnappyCompressorInputStream(packed, (int) Math.max(WINDOW, room / 8));
    } else if (codec == CompressionCodec.LZ4_RAW && isLarge) {
      return new BlockLZ4CompressorInputStream(packed);
    }
    byte[] bytes = new byte[packedSize];
    int length = packed.readNBytes(bytes, 0, packedSize);
    byte[] plain = new byte[size];
    decompress(codec, bytes, 0, length, plain, size);
    return new ByteArrayInputStream(plain) {
      /** Lets go of the page, whose values are still to be worked on. */
      @Override
      public synchronized void close() {
        buf = new byte[0];
        pos = 0;
        count = 0;
      }
    };
  }

  private static int fill(InputStream decompressing, byte[] into, int size) throws IOException {
    try (decompressing) {
      int filled = decompressing.readNBytes(into, 0, size);
      return decompressing.read() < 0 ? filled : -1;
    }
  }

  /** Hadoop frames its blocks with their sizes. Some writers used the same name for bare ones. */
  private static boolean decompressHadoopLz4(
      byte[] bytes, int from, int length, byte[] into, int size) {
    ByteBuffer frames = ByteBuffer.wrap(bytes, from, length);
    int done = 0;
    try {
      while (frames.hasRemaining()) {
        for (int end = Math.addExact(done, frames.getInt()); done < end; ) {
          int frame = frames.getInt();
          done +=
              new Lz4Decompressor()
                  .decompress(bytes, frames.position(), frame, into, done, size - done);
          frames.position(frames.position() + frame);
        }
      }
    } catch (MalformedInputException
        | IllegalArgumentException
        | ArithmeticException
        | BufferUnderflowException e) {
      return false;
    }
    return done == size;
  }

  /**
   * What it returns lasts until the thread calls it again.
   *
   * @param arePacked whether the bytes are packed ids, in which a longer search finds nothing
   */
  static ByteBuffer deflate(
      CompressionCodec codec, byte[] bytes, int from, int length, boolean arePacked) {
    try {
      return switch (codec) {
        case SNAPPY ->
            deflate(
                Snappy.maxCompressedLength(length),
                into -> Snappy.compress(bytes, from, length, into, 0));
        case ZSTD ->
            deflate(
                (int) Zstd.compressBound(length),
                into ->
                    with(
                        ZSTD_WRITERS,
                        ZstdCompressCtx::new,
                        zstd ->
                            zstd.setLevel(arePacked ? 1 : Zstd.defaultCompressionLevel())
                                .compressByteArray(into, 0, into.length, bytes, from, length)));
        case LZ4_RAW -> {
          Lz4Compressor lz4 = new Lz4Compressor();
          yield deflate(
              lz4.maxCompressedLength(length),
              into -> lz4.compress(bytes, from, length, into, 0, into.length));
        }
        case GZIP -> ByteBuffer.wrap(Gzip.member(bytes, from, length));
        default -> ByteBuffer.wrap(bytes, from, length).slice();
      };
    } catch (IOException e) {
      throw new UncheckedIOException("cannot compress with " + codec, e);
    }
  }

  private interface Deflater {
    int into(byte[] buffer) throws IOException;
  }

  private static ByteBuffer deflate(int mostBytes, Deflater deflater) throws IOException {
    byte[] buffer = PACKED.get(mostBytes);
    return ByteBuffer.wrap(buffer, 0, deflater.into(buffer));
  }
}
