package dev.divvy.table.internal.scan;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A table's columns. Some may be known at once, while finding all of them takes a pass. */
public final class Columns implements Serializable {
  private final List<Column> known;
  private final transient Supplier<List<Column>> find;
  private @Nullable List<Column> all;

  Columns(List<Column> known, Supplier<List<Column>> find) {
    this.known = known;
    this.find = find;
  }

  public static Columns of(List<Column> all) {
    Columns columns = new Columns(all, () -> all);
    columns.all = all;
    return columns;
  }

  public synchronized List<Column> all() {
    if (all == null) {
      all = find.get();
    }
    return all;
  }

  synchronized boolean areFound() {
    return all != null;
  }

  /** Finds the columns that a user named, with no pass if they are all among the known. */
  public Projection pick(List<String> names) {
    List<Column> among = ColumnNames.of(known).containsAll(names) ? known : all();
    int[] positions =
        names.stream().mapToInt(name -> ColumnNames.find(ColumnNames.of(among), name)).toArray();
    if (Arrays.stream(positions).distinct().count() < positions.length) {
      throw new BadInputException(
          "a column is named twice in " + ColumnNames.list(names) + "; name each once");
    }
    return Projection.keeping(among, positions);
  }
}
