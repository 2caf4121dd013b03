package dev.divvy.table.internal.format.parquet;

import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.FileMetaData;
import org.jspecify.annotations.Nullable;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TConfiguration;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.protocol.TList;
import shaded.parquet.org.apache.thrift.transport.TTransport;
import shaded.parquet.org.apache.thrift.transport.TTransportException;

/**
 * Thrift structures in a byte array. Parquet's own helpers go through a stream a byte at a time,
 * and cannot say where a structure lay.
 */
final class Thrift extends TTransport {
  private static final TConfiguration LIMITS = new TConfiguration();

  private static final byte STRUCT = 12;

  private byte[] bytes;
  private int position;
  private final int limit;

  Thrift(byte[] bytes, int position, int limit) {
    this.bytes = bytes;
    this.position = position;
    this.limit = limit;
  }

  /** Fills a structure, or returns null if the bytes hold no whole one. */
  <S extends TBase<S, ?>> @Nullable S read(S structure) {
    try {
      structure.read(new TCompactProtocol(this));
      return structure;
    } catch (TException | RuntimeException e) {
      return null;
    }
  }

  static <S extends TBase<S, ?>> S parse(byte[] bytes, S structure) {
    if (new Thrift(bytes, 0, bytes.length).read(structure) == null) {
      throw new IllegalArgumentException(
          "a " + structure.getClass().getSimpleName() + " cannot be parsed");
    }
    return structure;
  }

  static byte[] toBytes(TBase<?, ?> structure) {
    Thrift out = new Thrift(new byte[64], 0, 0);
    try {
      structure.write(new TCompactProtocol(out));
    } catch (TException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
    return Arrays.copyOf(out.bytes, out.position);
  }

  /**
   * A footer whose schema is these elements. The structure's own must be empty, and its version
   * small.
   */
  static byte[] withSchema(FileMetaData footer, List<byte[]> elements) {
    byte[] bare = toBytes(footer);
    int listHeader = 3; // After the version's tag and value, and the schema's tag.
    Thrift out = new Thrift(new byte[bare.length], 0, 0);
    out.write(bare, 0, listHeader);
    try {
      new TCompactProtocol(out).writeListBegin(new TList(STRUCT, elements.size()));
    } catch (TException e) {
      throw new IllegalStateException(e);
    }
    elements.forEach(element -> out.write(element, 0, element.length));
    out.write(bare, listHeader + 1, bare.length - listHeader - 1);
    return Arrays.copyOf(out.bytes, out.position);
  }

  @Override
  public int read(byte[] into, int from, int count) throws TTransportException {
    checkReadBytesAvailable(count);
    System.arraycopy(bytes, position, into, from, count);
    position += count;
    return count;
  }

  @Override
  public void write(byte[] more, int from, int count) {
    if (count > bytes.length - position) {
      bytes = Arrays.copyOf(bytes, 2 * (position + count));
    }
    System.arraycopy(more, from, bytes, position, count);
    position += count;
  }

  @Override
  public void checkReadBytesAvailable(long count) throws TTransportException {
    if (count > limit - position) {
      throw new TTransportException(TTransportException.END_OF_FILE);
    }
  }

  @Override
  public byte[] getBuffer() {
    return bytes;
  }

  @Override
  public int getBufferPosition() {
    return position;
  }

  @Override
  public int getBytesRemainingInBuffer() {
    return limit - position;
  }

  @Override
  public void consumeBuffer(int count) {
    position += count;
  }

  @Override
  public TConfiguration getConfiguration() {
    return LIMITS;
  }

  @Override
  public boolean isOpen() {
    return true;
  }

  @Override
  public void open() {}

  @Override
  public void close() {}

  @Override
  public void updateKnownMessageSize(long size) {}

  @Override
  public void resetMessageSizeAndConsumedBytes(long size) {}
}
