package dev.divvy.delta.internal;

import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TableField;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.type.Type;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns the partition values of a log into values of their columns' current types. */
final class Partitions {
  private final List<TableField> keys;
  private final List<String> names;
  private final ReadSpec options;
  private final Map<Struct, PartitionValues> known = new HashMap<>();

  /** The first timestamp that has named no zone, in words. */
  private @Nullable String withoutZone;

  Partitions(List<TableField> keys, ReadSpec options) {
    this.keys = keys;
    this.names = keys.stream().map(TableField::name).toList();
    this.options = options;
  }

  /**
   * A file's values as the log spells them, where an empty one is a null. Two texts may be one
   * moment in the zone that was assumed, and two in that of another reader, so a rewrite goes by
   * these.
   */
  PartitionValues asSpelled(AddFile file) {
    List<@Nullable String> texts = new ArrayList<>();
    for (TableField key : keys) {
      String text = file.partitionValues().textOrNull(nameIn(file, key));
      texts.add("".equals(text) ? null : text);
    }
    return new PartitionValues(names, texts);
  }

  private static String nameIn(AddFile file, TableField key) {
    return file.partitionValues().members().keySet().stream()
        .map(String::valueOf)
        .filter(key.storedName()::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(
            () ->
                new Struct.MalformedException(
                    file.path() + " has no value for the partition column '" + key.name() + "'"));
  }

  /** Equal values come out in one spelling, whichever writers and types they were written with. */
  PartitionValues of(AddFile file) {
    return known.computeIfAbsent(
        file.partitionValues(),
        first -> {
          List<@Nullable Object> values = new ArrayList<>();
          for (String text : asSpelled(file).values()) {
            values.add(text == null ? null : valueOf(text, keys.get(values.size())));
          }
          return PartitionValues.of(names, values);
        });
  }

  /** Text that is not of the column's type stays text, and is refused where a row needs it. */
  private Object valueOf(String text, TableField key) {
    boolean isTime = key.type() == Type.TIMESTAMP || key.type() == Type.TIMESTAMP_NTZ;
    LocalDateTime local = isTime ? localTimeOf(text) : null;
    if (local == null) {
      return Objects.requireNonNullElse(PartitionSpec.NONE.parse(text, key.type()), text);
    } else if (key.type() == Type.TIMESTAMP_NTZ) {
      return local;
    } else if (withoutZone == null) {
      withoutZone = key.name() + "=" + text;
    }
    return local.atZone(options.zone()).toInstant();
  }

  /** A column that was widened from DATE keeps the dates of its old files. */
  private static @Nullable LocalDateTime localTimeOf(String text) {
    return ValueText.parse(text, Type.DATE) instanceof LocalDate day
        ? day.atStartOfDay()
        : (LocalDateTime) ValueText.parse(text, Type.TIMESTAMP_NTZ);
  }

  /** What the values so far have left open. */
  List<Finding> assumed(String table) {
    return withoutZone == null
        ? List.of()
        : List.of(
            new Finding(
                Finding.Kind.ASSUMED_ZONE,
                Message.of(
                    table,
                    " has partitions that name no time zone, such as ",
                    withoutZone,
                    "; they were read in ",
                    options.statedZone() == null
                        ? Message.of(
                            "UTC, so give ", Option.TIME_ZONE, " if their writer had another")
                        : options.statedZone())));
  }
}
