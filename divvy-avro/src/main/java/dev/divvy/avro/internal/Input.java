package dev.divvy.avro.internal;

import dev.divvy.error.BadFileException;
import dev.divvy.internal.io.InputFile;

/** Reads Avro's numbers and lengths from some bytes of a file. One thread uses it. */
final class Input {
  final InputFile file;
  final byte[] bytes;
  final int end;
  int at;

  Input(InputFile file, byte[] bytes, int from, int end) {
    this.file = file;
    this.bytes = bytes;
    this.at = from;
    this.end = end;
  }

  long readLong() {
    long bits = 0;
    for (int shift = 0, i = at; shift < Long.SIZE && i < end; shift += 7) {
      byte next = bytes[i++];
      bits |= (next & 0x7FL) << shift;
      if (next >= 0) {
        at = i;
        return bits >>> 1 ^ -(bits & 1);
      }
    }
    throw damaged("a number does not end");
  }

  /** A position among so many branches or symbols. */
  int readIndex(int count) {
    long index = readLong();
    if (index < 0 || index >= count) {
      throw damaged("a union or an enum has no choice number " + index);
    }
    return (int) index;
  }

  /** Passes over some bytes, and returns where they start. */
  int take(long length) {
    if (length < 0 || length > end - at) {
      throw damaged("a value is longer than its block");
    }
    at += (int) length;
    return at - (int) length;
  }

  BadFileException damaged(String fault) {
    return Refusals.damaged(file, fault);
  }
}
