package dev.divvy.avro.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.text.Amounts;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.MapKeys;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.type.Type;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Puts the leaves of one batch together as rows, one after another. One thread uses it. */
final class RowEncoder {
  private final Shape row;
  private final Vector[] leaves;
  private final Output out;

  /** For each leaf, its next entry and its next value. */
  private final int[] entries;

  private final int[] values;
  private final @Nullable Decimals[] decimals;
  private final Map<Shape, Map<String, Integer>> symbols = new HashMap<>();

  /** Takes a batch with the fields of the shape. */
  RowEncoder(Shape row, ColumnBatch batch, Output out) {
    this.row = row;
    this.leaves = batch.leaves().toArray(Vector[]::new);
    this.out = out;
    this.entries = new int[leaves.length];
    this.values = new int[leaves.length];
    this.decimals = new Decimals[leaves.length];
    requireUtf8(row);
  }

  private void requireUtf8(Shape shape) {
    if (shape.kind == Shape.Kind.BYTES
        && shape.field.type() == Type.STRING
        && !leaves[shape.leaf].values.isUtf8()) {
      throw misfit(shape, "is a string, and a value is not UTF-8");
    }
    for (Shape part : shape.parts) {
      requireUtf8(part);
    }
  }

  void writeRow() {
    write(row);
  }

  private void write(Shape shape) {
    switch (shape.kind) {
      case NULL -> passNulls(shape, shape.leaf, shape.leaf + shape.leaves, shape.def);
      case RECORD -> {
        for (Shape part : shape.parts) {
          write(part);
        }
      }
      case UNION -> writeUnion(shape);
      case ARRAY, MAP -> writeItems(shape);
      default -> {
        Vector leaf = leaves[shape.leaf];
        entries[shape.leaf]++;
        writeValue(shape, leaf.values, leaf.slot(values[shape.leaf]++));
      }
    }
  }

  private int defOf(int leaf) {
    return leaves[leaf].def(entries[leaf]);
  }

  /** Passes over one entry of some leaves, none of which may reach beyond a level. */
  private void passNulls(Shape shape, int from, int to, int def) {
    for (int leaf = from; leaf < to; leaf++) {
      if (defOf(leaf) > def) {
        throw misfit(
            shape,
            shape.kind == Shape.Kind.NULL
                ? "is declared to be always null"
                : "is a union, and has several members at once");
      }
      entries[leaf]++;
    }
  }

  private void writeUnion(Shape union) {
    boolean isNull = defOf(union.leaf) < union.def;
    int chosen = -1;
    for (int i = 0; i < union.parts.length; i++) {
      Shape part = union.parts[i];
      boolean fits = part.kind == Shape.Kind.NULL ? isNull : defOf(part.leaf) >= part.def;
      // Two branches share a leaf only if they are numbers, and the wider holds every value.
      if (fits && (chosen < 0 || part.kind == Shape.Kind.LONG || part.kind == Shape.Kind.DOUBLE)) {
        chosen = i;
      }
    }
    if (chosen < 0) {
      throw misfit(union, "is a union, and has a value that is in none of its branches");
    }
    Shape branch = union.parts[chosen];
    passNulls(union, union.leaf, branch.leaf, union.def);
    passNulls(union, branch.leaf + branch.leaves, union.leaf + union.leaves, union.def);
    out.writeLong(chosen);
    write(branch);
  }

  private void writeItems(Shape shape) {
    if (defOf(shape.leaf) == shape.def) {
      passNulls(shape, shape.leaf, shape.leaf + shape.leaves, shape.def);
    } else {
      Vector first = leaves[shape.leaf];
      int count = 1;
      for (int entry = entries[shape.leaf] + 1;
          entry < first.entries && first.rep(entry) > shape.rep;
          entry++) {
        count += first.rep(entry) == shape.rep + 1 ? 1 : 0;
      }
      int key = values[shape.leaf];
      if (shape.kind == Shape.Kind.MAP && MapKeys.repeat(first, key, key + count)) {
        throw misfit(shape, "is a map, and one has a key twice");
      }
      out.writeLong(count);
      for (int i = 0; i < count; i++) {
        for (Shape part : shape.parts) {
          write(part);
        }
      }
    }
    out.writeLong(0);
  }

  private void writeValue(Shape shape, ValueList all, int slot) {
    int start = all.start(slot);
    int length = all.end(slot) - start;
    switch (shape.kind) {
      case INT, LONG -> out.writeLong(all.number(slot));
      case BYTES -> {
        if (shape.size < 0) {
          out.writeLong(length);
        } else if (length != shape.size) {
          throw misfit(
              shape,
              "is a fixed of " + Amounts.count(shape.size, "byte") + ", and a value has " + length);
        }
        out.write(all.data, start, length);
      }
      case DECIMAL -> {
        Decimals own = decimals[shape.leaf];
        if (own == null) {
          own = new Decimals(shape.field);
          decimals[shape.leaf] = own;
        }
        if (!own.write(all, slot, shape.size, out)) {
          throw misfit(shape, "has a value with more digits than " + shape.field.type());
        }
      }
      case ENUM -> out.writeLong(indexOf(new String(all.data, start, length, UTF_8), shape));
      case EMPTY -> {
        if (!new String(all.data, start, length, UTF_8).equals("{}")) {
          throw misfit(shape, "is a record with no fields, and has another value");
        }
      }
      default -> out.write(all.data, start, length);
    }
  }

  private int indexOf(String symbol, Shape shape) {
    Integer index = symbols.computeIfAbsent(shape, RowEncoder::numberSymbols).get(symbol);
    if (index == null) {
      throw misfit(shape, "is an enum without the symbol '" + ValueText.shortened(symbol) + "'");
    }
    return index;
  }

  private static Map<String, Integer> numberSymbols(Shape shape) {
    Map<String, Integer> numbers = new HashMap<>();
    shape.symbols.forEach(symbol -> numbers.put(symbol, numbers.size()));
    return numbers;
  }

  private static BadInputException misfit(Shape shape, String fault) {
    return new BadInputException(
        "in the Avro schema, '"
            + shape.path
            + "' "
            + fault
            + "; change the value, or write it under another name");
  }
}
