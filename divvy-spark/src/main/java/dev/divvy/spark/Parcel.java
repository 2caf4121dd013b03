package dev.divvy.spark;

import static java.util.Objects.requireNonNull;

import com.dynatrace.hash4j.hashing.Hashing;
import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoSerializable;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.divvy.block.Batch;
import dev.divvy.block.Block;
import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectInput;
import java.io.ObjectOutput;
import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A block in Spark's cache. It stays an object until Spark needs bytes, whichever serializer Spark
 * has been given.
 */
final class Parcel<T extends @Nullable Object> implements Externalizable, KryoSerializable {
  private @Nullable Block<T> block;

  /** Of the block as it was first made: a copy that came back from bytes need not give the same. */
  private volatile @Nullable Long fingerprint;

  /** For serializers. */
  public Parcel() {}

  Parcel(Block<T> block) {
    this.block = block;
  }

  Block<T> block() {
    return requireNonNull(block);
  }

  /** Tells these rows, in this order, from any others. */
  long fingerprint() {
    Long known = fingerprint;
    if (known == null) {
      known =
          hash(
              block() instanceof Batch<T> batch
                  ? batch.kind().serialize(batch)
                  : Shipping.write(block()));
      fingerprint = known;
    }
    return known;
  }

  private static long hash(byte[] bytes) {
    return Hashing.komihash5_0().hashBytesToLong(bytes);
  }

  private byte[] toBytes() {
    if (!(block() instanceof Batch<T> batch)) {
      return Shipping.write(new Packed<>(block(), null, new byte[0], fingerprint()));
    }
    byte[] rows = batch.kind().serialize(batch);
    return Shipping.write(
        new Packed<>(
            null,
            batch.kind(),
            rows,
            Objects.requireNonNullElseGet(fingerprint, () -> hash(rows))));
  }

  private void fill(byte[] bytes) {
    Packed<T> packed = Shipping.read(bytes);
    block = packed.kind == null ? packed.reference : packed.kind.deserialize(packed.rows);
    fingerprint = packed.fingerprint;
  }

  private static final class Packed<T extends @Nullable Object> implements Serializable {
    final @Nullable Block<T> reference;
    final Batch.@Nullable Kind<T> kind;
    final byte[] rows;
    final long fingerprint;

    Packed(
        @Nullable Block<T> reference, Batch.@Nullable Kind<T> kind, byte[] rows, long fingerprint) {
      this.reference = reference;
      this.kind = kind;
      this.rows = rows;
      this.fingerprint = fingerprint;
    }
  }

  @Override
  public void writeExternal(ObjectOutput out) throws IOException {
    byte[] bytes = toBytes();
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  @Override
  public void readExternal(ObjectInput in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    fill(bytes);
  }

  @Override
  public void write(Kryo kryo, Output out) {
    byte[] bytes = toBytes();
    out.writeInt(bytes.length);
    out.writeBytes(bytes);
  }

  @Override
  public void read(Kryo kryo, Input in) {
    fill(in.readBytes(in.readInt()));
  }
}
