package dev.divvy.table.internal.schema;

import dev.divvy.error.BadFileException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Leaf;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/** Where the entries of a leaf come from, in a file whose schema may be another. */
public sealed interface LeafSource extends Serializable {
  /** The file's own leaf, as it is. */
  record Same(int leaf) implements LeafSource {}

  /**
   * The file's leaf, where a field on its path has become optional.
   *
   * @param defs the new definition level for each old one
   */
  record Relevelled(int leaf, List<Integer> defs) implements LeafSource {}

  /**
   * Nulls, for a field that a group of the file lacks. How often that group is there is told by
   * another of its leaves.
   *
   * @param maxRep the repetition level of the group
   */
  record Absent(int leaf, List<Integer> defs, int maxRep) implements LeafSource {}

  /**
   * Nulls, for a struct, a list or a map that is declared where the file has a leaf. That leaf must
   * have no value.
   *
   * @param change both types, for messages
   */
  record OnlyNulls(Absent nulls, List<String> path, String change) implements LeafSource {
    @Override
    public int leaf() {
      return nulls.leaf();
    }

    @Override
    public Vector adapt(Vector read, Leaf wanted, String file, long firstRow) {
      if (read.valueCount() > 0) {
        throw new BadFileException(
            BadFileException.Kind.SCHEMA_MISMATCH,
            file,
            Message.of(
                file,
                ": '",
                String.join(".", path),
                "' is ",
                change,
                " unless it holds only nulls; give it another type with ",
                Option.SCHEMA));
      }
      return nulls.adapt(read, wanted, file, firstRow);
    }
  }

  /**
   * The file's leaf, whose values get a wider type.
   *
   * @param path the names that lead to it
   * @param words the wider type, for messages
   */
  record Widened(Relevelled levels, Field from, Field to, List<String> path, String words)
      implements LeafSource {
    @Override
    public int leaf() {
      return levels.leaf();
    }

    private ValueList widen(ValueList values, String file) {
      try {
        return Widening.widen(values, from, to);
      } catch (ArithmeticException e) {
        throw new BadFileException(
            BadFileException.Kind.SCHEMA_MISMATCH,
            file,
            Message.of(
                file,
                " has ",
                e.getMessage(),
                " in '",
                String.join(".", path),
                "', which would change as ",
                words,
                ", the type that joins it with the other files; write them apart, or use ",
                Option.IN_PLACE,
                " without ",
                Option.UNION_BY_NAME),
            e);
      }
    }
  }

  /** The file's leaf, whose values get the type that the user has declared. */
  final class Recast implements LeafSource {
    private final Relevelled levels;
    private final LeafCast cast;

    Recast(Relevelled levels, LeafCast cast) {
      this.levels = levels;
      this.cast = cast;
    }

    /** The names that lead to it. */
    public List<String> path() {
      return cast.path();
    }

    /** Whether its values mean what they did, and only have another unit or width. */
    public boolean keepsType() {
      return cast.from().conversion() == null && cast.from().type().equals(cast.to().type());
    }

    @Override
    public int leaf() {
      return levels.leaf();
    }

    @Override
    public Vector adapt(Vector read, Leaf wanted, String file, long firstRow) {
      return cast.apply(levels.adapt(read, wanted, file, firstRow), file);
    }
  }

  /** One value in every row, or with none, a null. */
  record Constant(ValueList value) implements LeafSource {}

  /** Numbers that go up by a step from each row of the file to the next. */
  record Sequence(long start, long step) implements LeafSource {}

  /** A column of the file, with numbers in the place of its nulls. */
  record Filled(LeafSource stored, Sequence numbers) implements LeafSource {
    @Override
    public int leaf() {
      return stored.leaf();
    }

    @Override
    public Vector adapt(Vector read, Leaf wanted, String file, long firstRow) {
      Vector own = stored.adapt(read, wanted, file, firstRow);
      ValueList all = new ValueList(wanted.width(), own.entries, 0);
      for (int row = 0, value = 0; row < own.entries; row++) {
        all.addNumber(
            own.def(row) == wanted.maxDef()
                ? own.values.number(own.slot(value++))
                : numbers.start() + (firstRow + row) * numbers.step());
      }
      return new Vector(wanted, own.entries, null, null, all, null);
    }
  }

  /** The file's leaf that has to be read, or -1. */
  default int leaf() {
    return -1;
  }

  /**
   * Turns entries of the file's leaf into those of {@code wanted}. Takes the position of their
   * first row in the file.
   */
  default Vector adapt(Vector read, Leaf wanted, String file, long firstRow) {
    if (this instanceof Widened source) {
      Vector narrow = source.levels().adapt(read, wanted, file, firstRow);
      return new Vector(
          wanted,
          narrow.entries,
          narrow.reps,
          narrow.defs,
          source.widen(narrow.values, file),
          narrow.ids);
    } else if (this instanceof Relevelled source) {
      byte[] defs = read.defs == null ? null : new byte[read.entries];
      for (int i = 0; defs != null && i < defs.length; i++) {
        defs[i] = source.defs().get(read.def(i)).byteValue();
      }
      return new Vector(wanted, read.entries, read.reps, defs, read.values, read.ids);
    } else if (this instanceof Absent source) {
      byte[] reps = new byte[read.entries];
      byte[] defs = new byte[read.entries];
      int size = 0;
      for (int i = 0; i < read.entries; i++) {
        int rep = read.reps == null ? 0 : read.reps[i];
        if (rep <= source.maxRep()) {
          reps[size] = (byte) rep;
          defs[size++] = source.defs().get(read.def(i)).byteValue();
        }
      }
      return new Vector(
          wanted,
          size,
          wanted.maxRep() == 0 ? null : Arrays.copyOf(reps, size),
          Arrays.copyOf(defs, size),
          new ValueList(wanted.width(), 0, 0),
          null);
    }
    return read;
  }

  /**
   * The entries of a leaf that the file does not hold, for some of its rows from {@code firstRow}
   * on.
   */
  default Vector generate(Leaf wanted, long firstRow, int rows) {
    if (this instanceof Sequence sequence) {
      ValueList numbers = new ValueList(wanted.width(), rows, 0);
      for (long row = firstRow; row < firstRow + rows; row++) {
        numbers.addNumber(sequence.start() + row * sequence.step());
      }
      return new Vector(wanted, rows, null, null, numbers, null);
    }
    ValueList value = ((Constant) this).value();
    return Vector.constant(
        wanted, rows, value.count == 0 ? new ValueList(wanted.width(), 0, 0) : value);
  }
}
