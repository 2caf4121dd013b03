package dev.divvy.avro.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.internal.block.Morsel;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Leaf;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.internal.vector.VectorBuilder;
import dev.divvy.table.type.Type;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Takes rows apart into the leaves of batches of a few megabytes. It refuses whatever is not a row
 * of the file's schema. One thread uses it.
 */
final class RowDecoder {
  /** What an entry of a leaf may take, however few bytes it has in the file. */
  private static final int ENTRY_BYTES = 8;

  private static final byte[] NO_MEMBERS = {'{', '}'};

  /** From these on, Spark's two calendars agree in every time zone. */
  private static final long FIRST_SAFE_DAY = LocalDate.of(1582, 10, 15).toEpochDay();

  private static final long FIRST_SAFE_SECOND = LocalDate.of(1900, 1, 1).toEpochDay() * 86_400;

  private final AvroFile file;
  private final Shape row;
  private final List<Leaf> shapes;
  private final @Nullable Decimals[] decimals;
  private final byte[] @Nullable [][] symbols;
  private VectorBuilder[] leaves = {};
  private int rowsToCome;
  private int rows;
  private long weight;

  /** Takes how many rows will be added in all. */
  RowDecoder(AvroFile file, int rowsToCome) {
    this.file = file;
    this.row = file.header.schema().shape();
    this.shapes = row.field.leaves();
    this.decimals = new Decimals[row.leaves];
    this.symbols = new byte[row.leaves][][];
    this.rowsToCome = rowsToCome;
  }

  /** Reads rows until it has so many more or is full, and returns how many it has read. */
  int add(Input in, int most) {
    if (rows == 0 && most > 0) {
      int expected = Math.min(rowsToCome, Morsel.MAX_BYTES / (2 * ENTRY_BYTES * row.leaves) + 1);
      leaves = new VectorBuilder[row.leaves];
      Arrays.setAll(
          leaves, i -> new VectorBuilder(shapes.get(i), expected, 2 * ENTRY_BYTES * expected));
    }
    int count = 0;
    for (; count < most && !isFull(); count++) {
      addRow(in);
    }
    rows += count;
    rowsToCome -= count;
    return count;
  }

  private void addRow(Input in) {
    int start = in.at;
    for (Shape part : row.parts) {
      read(part, in, 0);
    }
    weight += in.at - start + (long) ENTRY_BYTES * row.leaves;
  }

  boolean isFull() {
    return weight >= Morsel.MAX_BYTES;
  }

  boolean isEmpty() {
    return rows == 0;
  }

  /** The rows since the last batch, of which there is at least one. */
  ColumnBatch build() {
    List<Vector> vectors = VectorBuilder.build(Arrays.asList(leaves));
    check(row, vectors);
    ColumnBatch batch = ColumnBatch.ofLeaves(row.field.children(), vectors, rows);
    rows = 0;
    weight = 0;
    return batch;
  }

  /** Takes the repetition level of the next entry. */
  private void read(Shape declared, Input in, int rep) {
    Shape shape = declared;
    if (declared.kind == Shape.Kind.UNION) {
      shape = declared.parts[in.readIndex(declared.parts.length)];
      if (shape.leaves < declared.leaves) {
        addNulls(declared.leaf, shape.leaf, rep, declared.def);
        addNulls(shape.leaf + shape.leaves, declared.leaf + declared.leaves, rep, declared.def);
      }
    }
    VectorBuilder leaf = leaves[shape.leaf];
    ValueList values = leaf.values;
    switch (shape.kind) {
      case LONG -> values.addNumber(in.readLong());
      case INT -> values.addNumber(readInt(in));
      case DOUBLE -> values.addNumber((long) ValueList.LONGS.get(in.bytes, in.take(8)));
      case BYTES ->
          values.add(in.bytes, in.take(shape.size < 0 ? in.readLong() : shape.size), in.at);
      case FLOAT, BOOLEAN, DECIMAL, ENUM, EMPTY -> readRarer(shape, in, values);
      default -> {
        readNested(shape, in, rep);
        return;
      }
    }
    leaf.addEntry(rep, shape.def);
  }

  private static int readInt(Input in) {
    long number = in.readLong();
    if (number != (int) number) {
      throw in.damaged("an int has more than 32 bits");
    }
    return (int) number;
  }

  private void readRarer(Shape shape, Input in, ValueList values) {
    switch (shape.kind) {
      case FLOAT -> {
        int bits = (int) ValueList.INTS.get(in.bytes, in.take(4));
        values.addNumber(
            values.width == 4 ? bits : Double.doubleToRawLongBits(Float.intBitsToFloat(bits)));
      }
      case BOOLEAN -> {
        byte truth = in.bytes[in.take(1)];
        if ((truth & ~1) != 0) {
          throw in.damaged("a boolean is neither 0 nor 1");
        }
        values.addNumber(truth);
      }
      case DECIMAL -> {
        Decimals own = decimals[shape.leaf];
        if (own == null) {
          own = new Decimals(shape.field);
          decimals[shape.leaf] = own;
        }
        if (!own.read(
            in.bytes, in.take(shape.size < 0 ? in.readLong() : shape.size), in.at, values)) {
          throw Refusals.unreadable(
              in.file,
              "'"
                  + shape.path
                  + "' has a value with more digits than its type, "
                  + shape.field.type());
        }
        spend(values.width);
      }
      case ENUM -> {
        byte[] symbol = symbolsOf(shape)[in.readIndex(shape.symbols.size())];
        spend(symbol.length);
        values.add(symbol, 0, symbol.length);
      }
      default -> values.add(NO_MEMBERS, 0, NO_MEMBERS.length);
    }
  }

  private byte[][] symbolsOf(Shape shape) {
    byte[][] own = symbols[shape.leaf];
    if (own == null) {
      own = shape.symbols.stream().map(symbol -> symbol.getBytes(UTF_8)).toArray(byte[][]::new);
      symbols[shape.leaf] = own;
    }
    return own;
  }

  private void readNested(Shape shape, Input in, int rep) {
    if (shape.kind == Shape.Kind.NULL) {
      addNulls(shape.leaf, shape.leaf + shape.leaves, rep, shape.def);
    } else if (shape.kind == Shape.Kind.RECORD) {
      for (Shape part : shape.parts) {
        read(part, in, rep);
      }
    } else {
      readItems(shape, in, rep);
    }
  }

  private void readItems(Shape shape, Input in, int rep) {
    int next = rep;
    for (long count = readCount(shape, in); count > 0; count = readCount(shape, in)) {
      for (long i = 0; i < count; i++) {
        for (Shape part : shape.parts) {
          read(part, in, next);
        }
        next = shape.rep + 1;
      }
    }
    if (next == rep) {
      addNulls(shape.leaf, shape.leaf + shape.leaves, rep, shape.def);
    }
  }

  /** The number of items that follow. A negative one has their size after it. */
  private long readCount(Shape shape, Input in) {
    long count = in.readLong();
    if (count < 0) {
      count = -count;
      in.readLong();
    }
    if (count < 0 || (count > in.end - in.at && !shape.parts[0].takesNoBytes())) {
      throw in.damaged("'" + shape.path + "' claims more items than its block has bytes");
    }
    spend(Math.min(count, Integer.MAX_VALUE) * ENTRY_BYTES * shape.leaves);
    return count;
  }

  private void spend(long bytes) {
    weight += bytes;
    if (weight > (long) Refusals.MAX_BYTES + Morsel.MAX_BYTES) {
      throw Refusals.tooLarge(file.input, "a row", Refusals.MAX_BYTES);
    }
  }

  private void addNulls(int from, int to, int rep, int def) {
    for (int leaf = from; leaf < to; leaf++) {
      leaves[leaf].addEntry(rep, def);
    }
  }

  private void check(Shape shape, List<Vector> vectors) {
    for (Shape part : shape.parts) {
      check(part, vectors);
    }
    ValueList values = vectors.get(shape.leaf).values;
    Type type = shape.field.type();
    if (shape.kind == Shape.Kind.BYTES && type == Type.STRING && !values.isUtf8()) {
      throw Refusals.damaged(file.input, "'" + shape.path + "' has a string that is not UTF-8");
    } else if ((type == Type.DATE || type == Type.TIMESTAMP) && file.header.hasHybridCalendar()) {
      int unit = requireNonNull(shape.field.storage()).unitNanos();
      long first = unit == 0 ? FIRST_SAFE_DAY : FIRST_SAFE_SECOND * (1_000_000_000 / unit);
      if (IntStream.range(0, values.count).anyMatch(i -> values.number(i) < first)) {
        throw Refusals.unreadable(
            file.input,
            "'"
                + shape.path
                + "' has a date before 1582 or a time before 1900 in Spark's old calendar, which others read as another day; write it again with Spark 3 or later");
      }
    }
  }
}
