package dev.divvy.table.internal.write;

import dev.divvy.internal.layout.Goal;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.scan.Lineage;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.sort.OrderSpec;
import dev.divvy.table.internal.spi.Conventions;
import dev.divvy.table.internal.spi.FormatOptions;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.WriteDefaults;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.type.Column;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds what a new dataset has to remember of the write that makes it. */
final class FirstLoad {
  private static final List<String> DIALECT = List.of("escape", "quoting", "nullText", "encoding");

  private FirstLoad() {}

  static Conventions conventionsOf(Lineage lineage, Suffix output, WriteSpec spec) {
    Relation rows = lineage.relation();
    Goal size =
        rows.verb() instanceof Verb.Rebalance verb
                && verb.goal().isStated()
                && verb.goal().unit() != Goal.Unit.PARTITIONS
            ? new Goal(verb.goal().unit(), verb.goal().amount(), Goal.DEFAULT_TOLERANCE)
            : null;
    WriteDefaults defaults =
        new WriteDefaults(
            size,
            output.compression(),
            rows.order() instanceof OrderSpec.Sorted order ? order.keys() : List.of(),
            rows.order() instanceof OrderSpec.Clustered order ? order.keys() : List.of(),
            false);
    TableScan scan = rows.scans().isEmpty() ? null : rows.scans().get(0);
    FormatOptions dialect =
        output.format().traits().isDelimited()
            ? dialectOf(scan, spec.formatOptions())
            : FormatOptions.NONE;
    boolean isTyped =
        scan == null || lineage.callsFunctions() || scan.format().traits().storesTypes();
    List<Column> ofKeys =
        isTyped && output.format().traits().isDelimited() ? numbersInKeys(rows, spec) : List.of();
    if (scan == null || lineage.callsFunctions()) {
      return new Conventions(defaults, ofKeys, false, dialect);
    }
    ReadSpec reading = scan.options();
    // Files with types show all but the patterns.
    List<Column> declared =
        Objects.requireNonNullElse(reading.schema(), List.<Column>of()).stream()
            .map(column -> Conventions.inZone(column, reading.statedZone()))
            .filter(column -> column.isFormatted() || !output.format().traits().storesTypes())
            .toList();
    return new Conventions(
        defaults, declared.isEmpty() ? ofKeys : declared, reading.inferTypes(), dialect);
  }

  /** A number has another bucket than its text, and CSV does not show which a column was. */
  private static List<Column> numbersInKeys(Relation rows, WriteSpec spec) {
    List<Column> all = rows.columns().all();
    return spec.partitionBy().stream()
        .filter(text -> !all.isEmpty())
        .map(text -> KeyExpression.parse(text, all, spec.zone()))
        .filter(key -> !key.copiesColumn())
        .map(key -> key.source().column())
        .filter(column -> ValueText.isNumber(column.type()))
        .distinct()
        .toList();
  }

  /** The output has the input's dialect, but for what the write changes. */
  private static FormatOptions dialectOf(@Nullable TableScan scan, FormatOptions written) {
    boolean isText = scan != null && scan.format().traits().isDelimited();
    FormatOptions read =
        scan != null && isText ? scan.options().formatOptions() : FormatOptions.NONE;
    boolean hasNames =
        scan == null
            || read.get("header", Boolean.class, true)
            || read.has("columns")
            || scan.options().schema() != null;
    FormatOptions dialect =
        FormatOptions.NONE.with("header", written.get("header", Boolean.class, hasNames));
    boolean isConverted =
        !written.values().isEmpty() && !written.values().keySet().equals(Set.of("header"));
    for (String option : DIALECT) {
      boolean carriesOver =
          !written.has("excel")
              && (!isConverted || option.equals("nullText") || option.equals("encoding"));
      dialect =
          dialect.with(
              option,
              written
                  .values()
                  .getOrDefault(option, carriesOver ? read.values().get(option) : null));
    }
    return dialect;
  }
}
