package dev.divvy.avro.internal;

import java.util.Arrays;

/** Collects numbers and bytes in Avro's encoding. One thread uses it. */
final class Output {
  byte[] bytes;
  int size;

  Output(int capacity) {
    bytes = new byte[capacity];
  }

  void writeLong(long number) {
    makeRoom(10);
    long bits = number << 1 ^ number >> 63;
    for (; (bits & ~0x7FL) != 0; bits >>>= 7) {
      bytes[size++] = (byte) (bits | 0x80);
    }
    bytes[size++] = (byte) bits;
  }

  void write(byte[] source, int from, int length) {
    makeRoom(length);
    System.arraycopy(source, from, bytes, size, length);
    size += length;
  }

  void repeat(byte value, int times) {
    makeRoom(times);
    Arrays.fill(bytes, size, size + times, value);
    size += times;
  }

  private void makeRoom(int more) {
    if (more > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, more), size + size / 2));
    }
  }
}
