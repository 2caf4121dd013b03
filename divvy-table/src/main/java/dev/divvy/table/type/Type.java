package dev.divvy.table.type;

import dev.divvy.error.BadInputException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The type of a column, which fixes the Java class of its values. */
public sealed interface Type extends Serializable {
  /** {@link String}. */
  Type STRING = Simple.STRING;

  /** {@link Boolean}. */
  Type BOOLEAN = Simple.BOOLEAN;

  /** {@link Integer}. */
  Type INT = Simple.INT;

  /** {@link Long}. */
  Type LONG = Simple.LONG;

  /** {@link Float}. */
  Type FLOAT = Simple.FLOAT;

  /** {@link Double}. */
  Type DOUBLE = Simple.DOUBLE;

  /** {@link LocalDate}. */
  Type DATE = Simple.DATE;

  /** {@link LocalTime}. */
  Type TIME = Simple.TIME;

  /** {@link Instant}. */
  Type TIMESTAMP = Simple.TIMESTAMP;

  /** {@link LocalDateTime}: a timestamp with no time zone. */
  Type TIMESTAMP_NTZ = Simple.TIMESTAMP_NTZ;

  /** {@code byte[]}. */
  Type BINARY = Simple.BINARY;

  /** {@link java.util.UUID}. */
  Type UUID = Simple.UUID;

  /** Any JSON value: a string, a boolean, a number, a list or a map. */
  Type JSON = Simple.JSON;

  /** The types without parameters. */
  enum Simple implements Type {
    STRING,
    BOOLEAN,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    DATE,
    TIME,
    TIMESTAMP,
    TIMESTAMP_NTZ,
    BINARY,
    UUID,
    JSON;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** {@link BigDecimal}, with {@code precision} digits of which {@code scale} follow the point. */
  record Decimal(int precision, int scale) implements Type {
    public Decimal {
      if (precision < 1 || scale < 0 || scale > precision) {
        throw new BadInputException(
            "decimal("
                + precision
                + ","
                + scale
                + ") is not a type; the scale must be from 0 to the precision");
      }
    }

    @Override
    public String toString() {
      return "decimal(" + precision + "," + scale + ")";
    }
  }

  /** {@link List}. */
  record ListOf(Type element) implements Type {
    @Override
    public String toString() {
      return "list<" + element + ">";
    }
  }

  /** {@link Map}. */
  record MapOf(Type key, Type value) implements Type {
    @Override
    public String toString() {
      return "map<" + key + ", " + value + ">";
    }
  }

  /** {@link Map} from the names of the fields, in their order. */
  record Struct(List<Column> fields) implements Type {
    public Struct {
      fields = List.copyOf(fields);
    }

    @Override
    public String toString() {
      return fields.stream()
          .map(Column::toString)
          .collect(Collectors.joining(", ", "struct<", ">"));
    }
  }
}
