package dev.divvy.delta.internal;

import dev.divvy.internal.io.Location;
import dev.divvy.table.internal.spi.Delete;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Where the log says that a file's deleted rows are.
 *
 * @param storageType {@code u} for a file that is named for a UUID, {@code p} for a path, and
 *     {@code i} for inline
 */
record DeletionVector(
    String storageType,
    String pathOrInlineDv,
    @Nullable Long offset,
    long sizeInBytes,
    long cardinality) {
  private static final String Z85 =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
  private static final int UUID_LENGTH = 20;

  static DeletionVector of(Struct descriptor) {
    return new DeletionVector(
        descriptor.text("storageType"),
        descriptor.text("pathOrInlineDv"),
        descriptor.numberOrNull("offset"),
        descriptor.number("sizeInBytes"),
        descriptor.number("cardinality"));
  }

  Map<String, Object> toJson() {
    return Struct.of(
        "storageType",
        storageType,
        "pathOrInlineDv",
        pathOrInlineDv,
        "offset",
        offset,
        "sizeInBytes",
        sizeInBytes,
        "cardinality",
        cardinality);
  }

  Delete toDelete(Location root) {
    long start = Objects.requireNonNullElse(offset, 0L);
    int prefix = pathOrInlineDv.length() - UUID_LENGTH;
    if (storageType.equals("i")) {
      return new Delete.InlineVector(
          Base64.getEncoder().encodeToString(decode(pathOrInlineDv).array()), cardinality);
    } else if (storageType.equals("p")) {
      return new Delete.StoredVector(Paths.resolve(root, pathOrInlineDv), start, cardinality);
    } else if (!storageType.equals("u") || prefix < 0) {
      throw new Struct.MalformedException("a deletion vector is stored in an unknown way");
    }
    ByteBuffer id = decode(pathOrInlineDv.substring(prefix));
    return new Delete.StoredVector(
        root.resolve(pathOrInlineDv.substring(0, prefix))
            .resolve("deletion_vector_" + new UUID(id.getLong(0), id.getLong(8)) + ".bin"),
        start,
        cardinality);
  }

  /** Five characters stand for four bytes. */
  private static ByteBuffer decode(String text) {
    ByteBuffer bytes = ByteBuffer.allocate(text.length() / 5 * 4);
    for (int at = 0; bytes.hasRemaining(); at += 5) {
      bytes.putInt(
          text.substring(at, at + 5)
              .chars()
              .reduce(0, (value, digit) -> 85 * value + Z85.indexOf(digit)));
    }
    return bytes;
  }

  /** The protocol tells two apart by their place alone. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DeletionVector that
        && storageType.equals(that.storageType)
        && pathOrInlineDv.equals(that.pathOrInlineDv)
        && Objects.equals(offset, that.offset);
  }

  @Override
  public int hashCode() {
    return pathOrInlineDv.hashCode();
  }
}
