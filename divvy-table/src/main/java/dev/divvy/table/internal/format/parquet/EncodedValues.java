package dev.divvy.table.internal.format.parquet;

import dev.divvy.table.internal.vector.ValueList;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.RequiresPreviousReader;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * The values of a page in one of the rarer encodings, which parquet-java decodes. They come in
 * parts, since values that share their starts can be far larger than their page.
 */
final class EncodedValues {
  private static final int PART_BYTES = 4 << 20;

  final ValuesReader reader;
  private final PrimitiveTypeName type;
  private final int width;
  private final int pageBytes;
  private int left;

  /** Takes the reader of the page before, if that had one. */
  EncodedValues(
      LeafColumn leaf,
      Encoding encoding,
      ByteBuffer bytes,
      int count,
      @Nullable ValuesReader previous)
      throws IOException {
    String physical = leaf.node().physical().name();
    this.type =
        physical.equals("BYTE_ARRAY")
            ? PrimitiveTypeName.BINARY
            : PrimitiveTypeName.valueOf(physical);
    this.width = leaf.width();
    this.pageBytes = bytes.remaining();
    this.left = count;
    PrimitiveType declared =
        new PrimitiveType(
            org.apache.parquet.schema.Type.Repetition.REQUIRED, type, Math.max(0, width), "value");
    this.reader =
        org.apache.parquet.column.Encoding.valueOf(encoding.name())
            .getValuesReader(
                new ColumnDescriptor(new String[] {"value"}, declared, 0, 0), ValuesType.VALUES);
    // Old writers let a page's first value share a prefix with the last one of the page before.
    if (reader instanceof RequiresPreviousReader follower
        && previous != null
        && previous.getClass() == reader.getClass()) {
      follower.setPreviousReader(previous);
    }
    reader.initFromPage(count, ByteBufferInputStream.wrap(bytes));
  }

  ValueList next() {
    ValueList values =
        new ValueList(
            width,
            Math.min(left, PART_BYTES / Math.max(4, width)),
            Math.min(PART_BYTES, pageBytes));
    for (; left > 0 && values.bytes() < PART_BYTES; left--) {
      switch (type) {
        case INT32 -> values.addNumber(reader.readInteger());
        case INT64 -> values.addNumber(reader.readLong());
        case FLOAT -> values.addNumber(Float.floatToRawIntBits(reader.readFloat()));
        case DOUBLE -> values.addNumber(Double.doubleToRawLongBits(reader.readDouble()));
        case BOOLEAN -> values.addNumber(reader.readBoolean() ? 1 : 0);
        default -> {
          byte[] value = reader.readBytes().getBytesUnsafe();
          if (width >= 0 && value.length != width) {
            throw new IllegalArgumentException("a value does not have the column's length");
          }
          values.add(value, 0, value.length);
        }
      }
    }
    return values;
  }
}
