package dev.divvy.table.internal.format.text;

import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.ValueList;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Builds a batch of text, record by record. */
public final class TextBuilder {
  private final Syntax syntax;
  private final LineEnd lineEnd;
  private byte[] data;
  private int size;
  private int[] offsets;
  private int rows;

  public TextBuilder(Syntax syntax, int expectedRows, long expectedBytes) {
    this.syntax = syntax;
    this.lineEnd = syntax.lineEnd();
    this.data = new byte[(int) expectedBytes];
    this.offsets = new int[expectedRows + 1];
  }

  public void write(int b) {
    makeRoom(1);
    data[size++] = (byte) b;
  }

  public void write(byte[] bytes) {
    write(bytes, 0, bytes.length);
  }

  public void write(byte[] bytes, int from, int count) {
    makeRoom(count);
    Swar.copy(bytes, from, data, size, count);
    size += count;
  }

  public void endRecord() {
    makeRoom(lineEnd.length());
    size = lineEnd.put(data, size);
    if (++rows == offsets.length) {
      offsets = Arrays.copyOf(offsets, 2 * rows);
    }
    offsets[rows] = size;
  }

  private void makeRoom(int count) {
    if (count > data.length - size) {
      data = Arrays.copyOf(data, Math.max(Math.addExact(size, count), size + size / 2 + 64));
    }
  }

  /** Moves what has been written to a list, as one value. */
  public void moveTo(ValueList values) {
    values.add(data, 0, size);
    size = 0;
  }

  public TextBatch build() {
    return build(null);
  }

  /** Builds a batch whose rows stand for those of {@code source}, and so have their lines. */
  public TextBatch buildFrom(TextBatch source) {
    return build(source.lines());
  }

  TextBatch build(TextBatch.@Nullable Lines lines) {
    byte[] kept = size < data.length / 4 * 3 ? Arrays.copyOf(data, size) : data;
    return new TextBatch(syntax, kept, offsets, rows, lines);
  }
}
