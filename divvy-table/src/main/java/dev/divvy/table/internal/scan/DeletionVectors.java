package dev.divvy.table.internal.scan;

import dev.divvy.error.BadFileException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.RangeInput;
import dev.divvy.table.internal.spi.Delete;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.Base64;
import java.util.zip.CRC32;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Reads deletion vectors, which Delta Lake and Iceberg both store as portable Roaring bitmaps. */
final class DeletionVectors {
  private static final int MAGIC = 1681511377;

  private DeletionVectors() {}

  static Roaring64NavigableMap read(Delete.StoredVector vector, InputFile data) {
    try (RangeInput file = vector.file().io().open(vector.file());
        DataInputStream in = new DataInputStream(file.stream(vector.offset()))) {
      byte[] bytes = in.readNBytes(Math.max(0, in.readInt()));
      CRC32 checksum = new CRC32();
      checksum.update(bytes);
      if (in.readInt() != (int) checksum.getValue()) {
        throw damaged(data, "has a wrong checksum in " + vector.file());
      }
      return parse(bytes, vector.rows(), data);
    } catch (EOFException | NoSuchFileException e) {
      throw damaged(data, "is missing from " + vector.file());
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + vector.file(), e);
    }
  }

  static Roaring64NavigableMap read(Delete.InlineVector vector, InputFile data) {
    return parse(Base64.getDecoder().decode(vector.bytes()), vector.rows(), data);
  }

  private static Roaring64NavigableMap parse(byte[] bytes, long rows, InputFile data) {
    Roaring64NavigableMap positions = new Roaring64NavigableMap();
    try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes))) {
      if (Integer.reverseBytes(in.readInt()) != MAGIC) {
        throw damaged(data, "is in an unknown format");
      }
      positions.deserializePortable(in);
    } catch (IOException e) {
      throw damaged(data, "cannot be read");
    }
    if (positions.getLongCardinality() != rows) {
      throw damaged(data, "has other rows than the table says");
    }
    return positions;
  }

  private static BadFileException damaged(InputFile data, String how) {
    return new BadFileException(
        BadFileException.Kind.CORRUPT_FILE,
        data.name(),
        "the deletion vector of "
            + data.name()
            + " "
            + how
            + "; restore it, or an earlier version of the table");
  }
}
