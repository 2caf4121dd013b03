package dev.divvy.table.internal.format.parquet;

import dev.divvy.table.internal.format.parquet.footer.FooterMetadata;
import dev.divvy.table.internal.format.parquet.footer.LogicalField;
import dev.divvy.table.internal.format.parquet.footer.Meaning;
import dev.divvy.table.internal.spi.TargetSchema;
import dev.divvy.table.internal.value.ColumnNames;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Fixed-size lists that are to become ordinary ones. Only footers know their sizes, so no page
 * changes.
 *
 * @param paths as {@link LogicalField#path}
 */
record FixedLists(LogicalField root, Set<List<String>> paths) {
  /** Those that the user has given a type. No declared list has a size. */
  static FixedLists declaredBy(TargetSchema target, LogicalField root) {
    return new FixedLists(
        root,
        target.entries().stream()
            .flatMap(entry -> fieldsAt(root, entry.path()))
            .map(LogicalField::path)
            .collect(Collectors.toSet()));
  }

  /** A declared path leads through lists and maps without naming their parts. */
  private static Stream<LogicalField> fieldsAt(LogicalField field, List<String> path) {
    List<LogicalField> children = field.children();
    if (path.isEmpty()) {
      return field.descendants();
    } else if (children.isEmpty()) {
      return Stream.empty();
    } else if (field.kind() != LogicalField.Kind.STRUCT) {
      return fieldsAt(children.get(children.size() - 1), path);
    }
    int index =
        ColumnNames.indexOf(children.stream().map(LogicalField::name).toList(), path.get(0));
    return index < 0 ? Stream.empty() : fieldsAt(children.get(index), path.subList(1, path.size()));
  }

  /**
   * Those that do not have one size in all footers. A file that lacks the column counts too, since
   * it adds nulls, and pyarrow cannot read a null fixed-size list from Parquet.
   */
  static FixedLists unlikeAmong(Stream<FooterMetadata> footers, LogicalField root) {
    List<Map<List<String>, Integer>> all = footers.map(footer -> footer.listSizes(root)).toList();
    return new FixedLists(
        root,
        all.stream()
            .flatMap(sizes -> sizes.keySet().stream())
            .distinct()
            .filter(path -> all.stream().map(sizes -> sizes.get(path)).distinct().count() > 1)
            .collect(Collectors.toSet()));
  }

  List<Footers.Group> widen(List<Footers.Group> groups) {
    return paths.isEmpty()
        ? groups
        : groups.stream()
            .map(
                group ->
                    new Footers.Group(
                        group.firstFile(), group.metadata().withOrdinaryLists(root, paths)))
            .toList();
  }

  /** What the footers no longer say once they are widened. */
  Set<Meaning> meaningsLostBy(List<Footers.Group> groups) {
    Set<Meaning> lost = new HashSet<>();
    groups.forEach(group -> lost.addAll(group.metadata().meanings()));
    widen(groups).forEach(group -> lost.removeAll(group.metadata().meanings()));
    return lost;
  }
}
