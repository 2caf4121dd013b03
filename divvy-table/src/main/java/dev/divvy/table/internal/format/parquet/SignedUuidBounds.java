package dev.divvy.table.internal.format.parquet;

import dev.divvy.table.internal.vector.ValueList;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.apache.parquet.format.LogicalType;

/**
 * The least and the greatest of some UUIDs, as Iceberg's Java library orders them: by two signed
 * numbers. Parquet and Iceberg's other libraries go by unsigned bytes. Bounds are safe for all
 * readers only where both orders give the same ones.
 */
final class SignedUuidBounds {
  private UUID least = new UUID(Long.MAX_VALUE, Long.MAX_VALUE);
  private UUID greatest = new UUID(Long.MIN_VALUE, Long.MIN_VALUE);

  /** Iceberg heeds the statistics of a field only if it has an id. */
  static boolean matterFor(Node leaf) {
    return leaf.element.isSetField_id()
        && leaf.kind() == LogicalType._Fields.UUID
        && FieldTypes.widthOf(leaf) == 2 * Long.BYTES;
  }

  void add(ValueList values, int slot) {
    add(uuidAt(values.data, values.start(slot)));
  }

  /** Takes bounds that hold at least one value. */
  void add(SignedUuidBounds other) {
    add(other.least);
    add(other.greatest);
  }

  private void add(UUID value) {
    least = value.compareTo(least) < 0 ? value : least;
    greatest = value.compareTo(greatest) > 0 ? value : greatest;
  }

  boolean are(byte[] low, byte[] high) {
    return least.equals(uuidAt(low, 0)) && greatest.equals(uuidAt(high, 0));
  }

  private static UUID uuidAt(byte[] data, int at) {
    ByteBuffer bytes = ByteBuffer.wrap(data);
    return new UUID(bytes.getLong(at), bytes.getLong(at + Long.BYTES));
  }
}
