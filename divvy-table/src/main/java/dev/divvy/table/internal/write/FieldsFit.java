package dev.divvy.table.internal.write;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.table.internal.compute.Cast;
import dev.divvy.table.internal.spi.RowCheck;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.vector.Vector;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Checks that the fields of a dataset's files can hold some rows.
 *
 * @param columns has a pick of each field's name
 */
record FieldsFit(List<Field> fields, Projection columns) implements RowCheck, Serializable {
  @Override
  public void check(RowBatch rows) {
    check(fields, rows);
  }

  private void check(List<Field> some, RowBatch rows) {
    List<String> names = ColumnNames.of(columns.columns());
    Projection picked =
        new Projection(
            some.stream().map(field -> columns.picks().get(names.indexOf(field.name()))).toList());
    // JSON is taken apart by the names of the fields, which its members may spell otherwise.
    boolean keepsNames =
        picked.picks().stream().allMatch(pick -> pick.sourceName().equals(pick.column().name()));
    ColumnBatch batch =
        keepsNames ? Cast.to(some, rows, picked, () -> {}) : Cast.to(some, rows.decode(picked));
    for (int i = 0; i < some.size(); i++) {
      requireNulls(some.get(i), batch.column(i), some.get(i).name());
    }
  }

  private static void requireNulls(Field field, List<Vector> leaves, String column) {
    Vector first = leaves.isEmpty() ? null : leaves.get(0);
    if (field.isVoid()
        && first != null
        && IntStream.range(0, first.entries).anyMatch(i -> first.def(i) == first.leaf.maxDef())) {
      throw new BadInputException(
          "column '" + column + "' has values, and the dataset has no type for them");
    }
    int leaf = 0;
    for (Field child : field.children()) {
      requireNulls(child, leaves.subList(leaf, leaf += child.leafCount()), column);
    }
  }

  Cursor<Block<RowRef>> require(Cursor<Block<RowRef>> blocks) {
    List<Field> untyped = fields.stream().filter(field -> field.anyMatch(Field::isVoid)).toList();
    return blocks.peek(block -> RowBatch.load(block).drain(rows -> check(untyped, rows)));
  }

  /** The first field that cannot hold some rows. */
  Optional<Field> misfitOf(RowBatch rows) {
    for (Field field : fields) {
      try {
        check(List.of(field), rows);
      } catch (BadInputException e) {
        return Optional.of(field);
      }
    }
    return Optional.empty();
  }

  @Override
  public String reasonOf(RowBatch row) {
    return misfitOf(row)
        .map(field -> "with a bad value in '" + field.name() + "'")
        .orElse("that cannot be columns");
  }
}
