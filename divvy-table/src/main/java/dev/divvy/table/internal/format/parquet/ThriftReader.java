package dev.divvy.table.internal.format.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import shaded.parquet.org.apache.thrift.TBase;

/**
 * Steps through a structure in Thrift's compact protocol, and makes no object of what it skips. A
 * footer has some thirty objects for each column chunk, which is most of the work on a small file.
 * Damaged bytes throw {@link IndexOutOfBoundsException} or {@link IllegalArgumentException}.
 */
final class ThriftReader {
  private static final int MAX_DEPTH = 64;
  private static final int BYTE = 3;
  private static final int LONG = 6;
  private static final int DOUBLE = 7;
  private static final int BINARY = 8;
  private static final int LIST = 9;
  private static final int SET = 10;
  private static final int MAP = 11;
  private static final int STRUCT = 12;

  final byte[] bytes;
  int position;

  /** Of the field that comes next, or of the elements of a list that has just begun. */
  private int type;

  ThriftReader(byte[] bytes, int position) {
    this.bytes = bytes;
    this.position = position;
  }

  /** Takes the id of the structure's last field or 0, and returns that of its next or 0. */
  int field(int last) {
    int tag = bytes[position++] & 0xFF;
    type = tag & 0xF;
    return tag == 0 ? 0 : tag > 0xF ? last + (tag >>> 4) : (int) number();
  }

  long number() {
    long zigzag = unsigned();
    return zigzag >>> 1 ^ -(zigzag & 1);
  }

  private long unsigned() {
    long value = 0;
    int shift = 0;
    for (byte b; ; shift += 7) {
      value |= ((b = bytes[position++]) & 0x7FL) << shift;
      if (b >= 0) {
        return value;
      }
    }
  }

  /** No length or count can be more than the bytes that are left. */
  private int size() {
    return (int) Objects.checkIndex(unsigned(), bytes.length - position + 1L);
  }

  String text() {
    int length = size();
    return new String(bytes, (position += length) - length, length, UTF_8);
  }

  /** Begins a list, and returns the number of its elements. */
  int list() {
    int tag = bytes[position++] & 0xFF;
    type = tag & 0xF;
    return tag >>> 4 == 0xF ? size() : tag >>> 4;
  }

  /** Reads a list with Parquet's own classes. */
  <S extends TBase<S, ?>> List<S> structures(Supplier<S> empty) {
    List<S> all = new ArrayList<>();
    for (int left = list(); left > 0; left--) {
      all.add(Thrift.parse(structure(), empty.get()));
    }
    return all;
  }

  /** Passes over a structure, and returns its bytes. */
  byte[] structure() {
    int start = position;
    skip(STRUCT, 0);
    return Arrays.copyOfRange(bytes, start, position);
  }

  /** Passes over the value of the field that has just begun. */
  void skip() {
    skip(type, 0);
  }

  private void skip(int kind, int depth) {
    if (kind > BYTE && kind <= LONG) {
      unsigned();
    } else if (kind == BINARY) {
      int length = size();
      position += length;
    } else if (kind == STRUCT) {
      while (field(1) != 0) {
        skip(type, Objects.checkIndex(depth + 1, MAX_DEPTH));
      }
    } else if (kind == LIST || kind == SET) {
      // Only as a field does a boolean have no byte of its own.
      for (int left = list(), each = Math.max(BYTE, type); left > 0; left--) {
        skip(each, Objects.checkIndex(depth + 1, MAX_DEPTH));
      }
    } else if (kind == MAP) {
      int entries = size();
      for (int i = 0, kinds = entries == 0 ? 0 : bytes[position++]; i < 2 * entries; i++) {
        skip(
            Math.max(BYTE, kinds >> (i % 2 == 0 ? 4 : 0) & 0xF),
            Objects.checkIndex(depth + 1, MAX_DEPTH));
      }
    } else {
      position += Objects.checkIndex(kind, STRUCT) == DOUBLE ? 8 : kind == BYTE ? 1 : 0;
    }
  }
}
