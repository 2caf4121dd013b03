package dev.divvy.table.internal.format.parquet.footer;

import static java.util.Objects.requireNonNull;
import static org.apache.parquet.format.Type.INT32;
import static org.apache.parquet.format.Type.INT64;

import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.internal.vector.Conversion;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.parquet.format.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Spark's own schema, which it believes over Parquet's. Only here does it say that a number is an
 * interval, that a struct is a vector, or how text is collated.
 *
 * @param schema a struct, as Spark spells it in JSON
 */
record SparkSchema(Object schema) implements FooterEntry {
  static final String KEY = "org.apache.spark.sql.parquet.row.metadata";

  private static final Map<String, String> FIELD_MEANINGS =
      new TreeMap<>(Map.of("__COLLATIONS", "collated as ", "ml_attr", "labelled as "));

  static SparkSchema parse(String text) {
    Object schema = Json.object(JsonValues.parse(text));
    return new SparkSchema(struct(fields(schema).values()));
  }

  private static Map<String, Object> fields(@Nullable Object struct) {
    Map<String, Object> fields = new LinkedHashMap<>();
    if (Json.get(struct, "fields") instanceof List<?> listed) {
      listed.forEach(
          field -> fields.put(String.valueOf(Json.get(field, "name")), Json.object(field)));
    }
    return fields;
  }

  private static Object struct(Collection<Object> fields) {
    return Json.with(Map.of("type", "struct"), "fields", List.copyOf(fields));
  }

  /** Where an array or a map says what a child is. */
  private static String typeKey(LogicalField child) {
    return child.name() + "Type";
  }

  @Override
  public void describe(LogicalField root, Consumer<Meaning> meanings) {
    describe(root, schema, meanings);
  }

  private static void describe(
      LogicalField field, @Nullable Object type, Consumer<Meaning> meanings) {
    if (type instanceof String name) {
      conversion(field, name)
          .ifPresent(conversion -> meanings.accept(Meaning.converted(field, conversion)));
    } else if ("udt".equals(Json.get(type, "type"))) {
      Object name =
          Objects.requireNonNullElse(
              Json.get(type, "class"), String.valueOf(Json.get(type, "pyClass")));
      meanings.accept(Meaning.visible(field, "of Spark's type " + name));
    } else if (field.kind() == LogicalField.Kind.STRUCT) {
      Map<String, Object> fields = fields(type);
      for (LogicalField child : field.children()) {
        Object own = fields.get(child.name());
        describe(child, Json.get(own, "type"), meanings);
        FIELD_MEANINGS.forEach(
            (key, words) -> {
              Object value = Json.get(own, "metadata", key);
              if (value != null) {
                meanings.accept(
                    Meaning.visible(child, words + Meaning.brief(JsonValues.toJson(value))));
              }
            });
      }
    } else {
      field.children().forEach(child -> describe(child, Json.get(type, typeKey(child)), meanings));
    }
    // Spark drops the fields that a narrower interval lacks.
    if (type instanceof String name
        && name.startsWith("interval ")
        && !name.matches(".* (year to month|day to second)")) {
      meanings.accept(Meaning.stored(field, "an " + name));
    }
  }

  private static Optional<Conversion> conversion(LogicalField field, String type) {
    if (type.matches("interval (year|month).*") && field.isStoredAs(INT32)) {
      return Optional.of(new Intervals.Months());
    } else if (type.startsWith("interval ") && field.isStoredAs(INT64)) {
      return Optional.of(new Intervals.Elapsed(ChronoUnit.MICROS));
    }
    // Spark 4.0 does not mark a variant in Parquet's schema.
    return type.equals("variant") && field.child("metadata").isPresent()
        ? Optional.of(new VariantValues(field))
        : Optional.empty();
  }

  @Override
  public FooterEntry merge(FooterEntry other) {
    return new SparkSchema(mergeTypes(schema, ((SparkSchema) other).schema));
  }

  private static Object mergeTypes(Object a, @Nullable Object b) {
    if (a.equals("void") && b != null) {
      return b;
    } else if (a.equals(b)
        || !(a instanceof Map<?, ?>)
        || !Objects.equals(Json.get(a, "type"), Json.get(b, "type"))) {
      return a;
    } else if ("struct".equals(Json.get(a, "type"))) {
      return struct(Json.union(fields(a), fields(b), SparkSchema::mergeFields).values());
    }
    Map<String, @Nullable Object> merged = Json.object(a);
    merged.replaceAll(
        (key, type) ->
            type != null && key.endsWith("Type") ? mergeTypes(type, Json.get(b, key)) : type);
    return merged;
  }

  private static Object mergeFields(Object a, Object b) {
    Object type =
        mergeTypes(Objects.requireNonNullElse(Json.get(a, "type"), ""), Json.get(b, "type"));
    return Json.with(Json.with(a, "type", type), "metadata", Json.agreed(metadata(a), metadata(b)));
  }

  private static Map<String, @Nullable Object> metadata(@Nullable Object field) {
    return Json.object(Objects.requireNonNullElse(Json.get(field, "metadata"), Map.of()));
  }

  @Override
  public FooterEntry retain(Predicate<String> columns) {
    return new SparkSchema(struct(Json.retain(fields(schema), columns).values()));
  }

  @Override
  public void write(
      LogicalField root, Map<List<String>, Categories> categories, Map<String, String> footer) {
    footer.put(KEY, JsonValues.toJson(conform(root, schema)));
  }

  /** A type with the shape that Parquet's schema gives it, and all else that the entry knows. */
  private static Object conform(LogicalField field, @Nullable Object own) {
    if (own instanceof String || "udt".equals(Json.get(own, "type"))) {
      return requireNonNull(own);
    } else if (field.logical().isSetVARIANT()) {
      return "variant";
    } else if (field.kind() == LogicalField.Kind.LEAF) {
      return typeOf(field, field.logical());
    } else if (field.kind() == LogicalField.Kind.STRUCT) {
      Map<String, Object> known = fields(own);
      return struct(
          field.children().stream()
              .map(child -> conformField(child, known.get(child.name())))
              .toList());
    }
    boolean isList = field.kind() == LogicalField.Kind.LIST;
    Map<String, @Nullable Object> type = Json.object(Map.of("type", isList ? "array" : "map"));
    field
        .children()
        .forEach(child -> type.put(typeKey(child), conform(child, Json.get(own, typeKey(child)))));
    type.put(
        isList ? "containsNull" : "valueContainsNull",
        field.children().get(isList ? 0 : 1).isNullable());
    return type;
  }

  private static Object conformField(LogicalField field, @Nullable Object own) {
    Map<String, Object> conformed = new LinkedHashMap<>();
    conformed.put("name", field.name());
    conformed.put("type", conform(field, Json.get(own, "type")));
    conformed.put("nullable", field.isNullable());
    conformed.put("metadata", metadata(own));
    return conformed;
  }

  /** What Spark makes of a leaf that its entry says nothing about. */
  private static String typeOf(LogicalField leaf, LogicalType logical) {
    if (logical.isSetDECIMAL()) {
      return "decimal(" + logical.getDECIMAL().precision + "," + logical.getDECIMAL().scale + ")";
    } else if (logical.isSetINTEGER()) {
      return switch (logical.getINTEGER().bitWidth * (logical.getINTEGER().isSigned ? 1 : 2)) {
        case 8 -> "byte";
        case 16 -> "short";
        case 32 -> "integer";
        case 64 -> "long";
        default -> "decimal(20,0)";
      };
    } else if (logical.isSetTIMESTAMP()) {
      return logical.getTIMESTAMP().isAdjustedToUTC ? "timestamp" : "timestamp_ntz";
    } else if (logical.isSetTIME()) {
      return "time(6)";
    }
    return switch (leaf.element().getType()) {
      case BOOLEAN -> "boolean";
      case INT32 -> logical.isSetDATE() ? "date" : "integer";
      case INT64 -> "long";
      case INT96 -> "timestamp";
      case FLOAT -> "float";
      case DOUBLE -> "double";
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY ->
          logical.isSetSTRING() || logical.isSetENUM() || logical.isSetJSON() ? "string" : "binary";
    };
  }
}
