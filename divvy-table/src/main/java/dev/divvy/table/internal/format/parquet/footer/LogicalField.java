package dev.divvy.table.internal.format.parquet.footer;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;

/**
 * A field as footer entries see it, without the groups that Parquet wraps around the elements of
 * lists and maps.
 *
 * @param path the names from the top, where a list holds an "element", and a map a "key" and a
 *     "value"; empty for the root
 * @param storedPath the names of Parquet's own nodes
 * @param logical unset if it has no logical type
 */
public record LogicalField(
    List<String> path,
    List<String> storedPath,
    Kind kind,
    boolean isNullable,
    SchemaElement element,
    LogicalType logical,
    List<LogicalField> children) {
  /** What a field's children stand for. */
  public enum Kind {
    LEAF,
    STRUCT,
    LIST,
    MAP
  }

  public String name() {
    return path.get(path.size() - 1);
  }

  Optional<LogicalField> child(String name) {
    return children.stream().filter(child -> child.name().equals(name)).findFirst();
  }

  /** This field and all below it, depth first. */
  public Stream<LogicalField> descendants() {
    return Stream.concat(Stream.of(this), children.stream().flatMap(LogicalField::descendants));
  }

  boolean isStoredAs(org.apache.parquet.format.Type physical) {
    return kind == Kind.LEAF && element.getType() == physical;
  }
}
