package dev.divvy.table.internal.write;

import dev.divvy.error.BadFileException;
import dev.divvy.table.internal.scan.Lineage;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.spi.Conventions;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatOptions;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TargetSchema;
import dev.divvy.table.internal.spi.WriteDefaults;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads an input with the options that a dataset implies, beside those that the run gives.
 *
 * @param format that of the dataset's files
 * @param names its columns, or null if they have no names
 * @param fields those of its files, or none if their format has no types
 */
record AdaptedRead(
    FileFormat format, Conventions conventions, @Nullable List<String> names, List<Field> fields) {
  /** The files of one run may differ, since each is held to the dataset and not to the others. */
  Relation of(Lineage rows, Lineage.Input input) {
    ReadSpec given = input.options();
    FileFormat.Traits traits = input.open().suffix().format().traits();
    FormatOptions options = given.formatOptions();
    boolean hasNoHeader = traits.isDelimited() && !options.get("header", Boolean.class, true);
    if (hasNoHeader && !options.has("columns") && given.schema() != null) {
      options = options.with("columns", ColumnNames.of(given.schema()));
    } else if (hasNoHeader && !options.has("columns") && !rows.callsFunctions() && names != null) {
      options = options.with("columns", names);
    }
    boolean isRetyped = format.traits().storesTypes() && !rows.callsFunctions();
    List<Column> declared = new ArrayList<>(Objects.requireNonNullElse(given.schema(), List.of()));
    if (!format.traits().storesTypes()
        && !rows.callsFunctions()
        && (!hasNoHeader || options.has("columns"))) {
      declared = joined(declared, conventions.declared());
    }
    if (!traits.storesTypes()
        && !rows.callsFunctions()
        && (!hasNoHeader || options.has("columns"))) {
      declared = joined(declared, textInOrder());
    }
    boolean infers =
        (given.inferTypes() || (conventions.infersTypes() && !rows.callsFunctions()))
            && (!isRetyped || given.unionByName());
    Function<List<Column>, Relation> opening = reading(rows, input, !hasNoHeader, options, infers);
    try {
      return opening.apply(declared);
    } catch (BadFileException e) {
      if (!isRetyped
          || !traits.storesTypes()
          || e.kind() != BadFileException.Kind.SCHEMA_MISMATCH) {
        throw e;
      }
      // The files share no type, but each may fit the dataset's.
      return opening.apply(
          joined(
              declared,
              fields.stream()
                  .filter(field -> !field.anyMatch(Field::isVoid))
                  .map(field -> TargetSchema.literal(field.column()))
                  .toList()));
    }
  }

  /**
   * The strings that a table is ordered by. Its engines sort those as text, whatever they spell.
   */
  private List<Column> textInOrder() {
    WriteDefaults own = conventions.defaults();
    List<String> keys = own.clusterBy().isEmpty() ? own.sortBy() : own.clusterBy();
    return fields.stream()
        .map(Field::column)
        .filter(column -> own.isOfTable() && column.type() == Type.STRING)
        .filter(
            column ->
                keys.stream()
                    .anyMatch(
                        key ->
                            key.matches(
                                "(?s)(.*[(,])?" + Pattern.quote(column.name()) + "([) ].*)?")))
        .map(TargetSchema::literal)
        .toList();
  }

  private static Function<List<Column>, Relation> reading(
      Lineage rows, Lineage.Input input, boolean byName, FormatOptions options, boolean infers) {
    return schema ->
        rows.from(
                input.with(
                    input
                        .options()
                        .adapted(byName, options, schema.isEmpty() ? null : schema, infers)))
            .relation();
  }

  /** The rows with the types that their own values suggest. */
  static Relation inferred(Lineage rows, Lineage.Input input) {
    ReadSpec given = input.options();
    return reading(rows, input, true, given.formatOptions(), true)
        .apply(Objects.requireNonNullElse(given.schema(), List.of()));
  }

  /** Some columns, and then the others that have names of their own. */
  static List<Column> joined(List<Column> first, List<Column> others) {
    List<String> missing = ColumnNames.without(ColumnNames.of(others), ColumnNames.of(first));
    return Stream.concat(
            first.stream(), others.stream().filter(column -> missing.contains(column.name())))
        .toList();
  }
}
