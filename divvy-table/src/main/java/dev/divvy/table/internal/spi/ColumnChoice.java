package dev.divvy.table.internal.spi;

import dev.divvy.table.internal.value.ColumnNames;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns that are left out as soon as an input has been read. Its files need not agree on
 * them.
 *
 * @param selected null for all that are not dropped
 * @param mayLackDropped whether a dropped column may be in none of the files, as in an append
 */
public record ColumnChoice(
    List<String> dropped, @Nullable List<String> selected, boolean mayLackDropped)
    implements Serializable {
  public static final ColumnChoice ALL = new ColumnChoice(List.of(), null, false);

  public ColumnChoice dropping(List<String> names) {
    return new ColumnChoice(
        Stream.concat(dropped.stream(), names.stream()).toList(), selected, mayLackDropped);
  }

  public ColumnChoice selecting(List<String> names) {
    return new ColumnChoice(dropped, names, mayLackDropped);
  }

  /** The same choice among only some files of the input. */
  public ColumnChoice forSomeFiles() {
    return new ColumnChoice(dropped, selected, true);
  }

  /** Whether it leaves out one of a file's columns. */
  public boolean leavesOut(String name, List<String> all) {
    return isAmong(dropped, name, all) || (selected != null && !isAmong(selected, name, all));
  }

  private static boolean isAmong(List<String> chosen, String name, List<String> all) {
    return chosen.stream()
        .anyMatch(
            each ->
                all.contains(each)
                    ? each.equals(name)
                    : ColumnNames.fold(each).equals(ColumnNames.fold(name)));
  }
}
