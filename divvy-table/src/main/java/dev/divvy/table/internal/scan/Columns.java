package dev.divvy.table.internal.scan;

import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.type.Column;
import java.io.Serializable;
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

  /**
   * Whether a column may be one of these, and not one that a function has made. It takes no pass.
   */
  boolean mayHave(Column column) {
    return !areFound()
        || known.contains(column)
        || all().stream()
            .anyMatch(own -> own.name().equals(column.name()) && own.type().equals(column.type()));
  }

  /** The columns to look for some names among. It takes no pass if they are all among the known. */
  public List<Column> among(List<String> names) {
    return ColumnNames.of(known).containsAll(names) ? known : all();
  }

  /** Finds the columns that a user named. */
  public Projection pick(List<String> names) {
    List<Column> among = among(names);
    int[] positions =
        names.stream().mapToInt(name -> ColumnNames.find(ColumnNames.of(among), name)).toArray();
    Projection picked = Projection.keeping(among, positions);
    ColumnNames.requireEachOnce(ColumnNames.of(picked.columns()));
    return picked;
  }
}
