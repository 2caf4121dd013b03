package dev.divvy.table.internal.format.parquet;

import static org.apache.parquet.format.Type.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.format.Type.INT32;
import static org.apache.parquet.format.Type.INT64;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.format.parquet.footer.ArrowField;
import dev.divvy.table.internal.format.parquet.footer.ArrowType;
import dev.divvy.table.internal.format.parquet.footer.LogicalField;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type.Decimal;
import dev.divvy.table.type.Type.ListOf;
import dev.divvy.table.type.Type.MapOf;
import dev.divvy.table.type.Type.Simple;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.arrow.flatbuf.Precision;
import org.apache.arrow.flatbuf.TimeUnit;
import org.apache.arrow.flatbuf.Type;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.Float16Type;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.NullType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.VariantType;

/** The Parquet fields in which Arrow's are stored. */
public final class ArrowNodes {
  static final String FIELD_ID = "PARQUET:field_id";
  static final String JSON = "arrow.json";
  static final String UUID = "arrow.uuid";
  static final String VARIANT = "arrow.parquet.variant";

  private ArrowNodes() {}

  /**
   * The fields of a schema, as a batch stores them.
   *
   * @throws BadInputException if Parquet has no type for one of them
   */
  public static List<Field> fieldsOf(ArrowField schema) {
    return schemaOf(schema).batchFields();
  }

  /** The view of a file that has just its own columns. */
  public static ParquetMapping asItIs(ArrowField schema) {
    return ParquetMapping.whole(schemaOf(schema), Map.of());
  }

  static ParquetSchema schemaOf(ArrowField schema) {
    return ParquetSchema.of(nodesOf(schema.children(), "", 1));
  }

  private static List<Node> nodesOf(List<ArrowField> fields, String above, int depth) {
    return fields.stream().map(field -> nodeOf(field, above + field.name(), depth)).toList();
  }

  /** Takes the names that lead to a field, for messages, and the depth of its node. */
  static Node nodeOf(ArrowField field, String path, int depth) {
    LogicalField.Kind kind = field.type().kind();
    if (depth > Node.MAX_DEPTH) {
      throw new BadInputException(
          "'"
              + path.replaceFirst("\\..*", "")
              + "' nests more than "
              + Node.MAX_DEPTH
              + " deep, where a list counts twice; flatten it first");
    } else if (field.dictionary() != null && kind != LogicalField.Kind.LEAF) {
      throw refusal("'" + path + "' is a dictionary of nested values");
    }
    Node node =
        switch (kind) {
          case LEAF -> leafOf(field, path);
          case STRUCT -> structOf(field, path, depth);
          case LIST -> wrapping(new ListOf(Simple.INT), field.children(), path, depth);
          case MAP ->
              wrapping(
                  new MapOf(Simple.INT, Simple.INT),
                  field.children().size() == 1 ? field.children().get(0).children() : List.of(),
                  path,
                  depth);
        };
    String id = field.metadata().getOrDefault(FIELD_ID, "");
    return node.named(field.name())
        .withRepetition(
            field.isNullable() || field.type().id() == Type.Null
                ? FieldRepetitionType.OPTIONAL
                : FieldRepetitionType.REQUIRED)
        .withId(id.matches("\\d{1,9}") ? Integer.valueOf(id) : null);
  }

  /** Takes what is wrong with a field, such as "'a' is a union". */
  public static BadInputException refusal(String fault) {
    return new BadInputException(
        fault
            + ", and Divvy reads only the types that Parquet can hold; cast it or leave it out with the program that wrote it");
  }

  private static Node structOf(ArrowField field, String path, int depth) {
    if (field.children().isEmpty()) {
      throw refusal("'" + path + "' is a struct without members");
    }
    SchemaElement group = new SchemaElement(field.name());
    if (extensionOf(field).endsWith("parquet.variant")) {
      group.setLogicalType(
          LogicalType.VARIANT(new VariantType().setSpecification_version((byte) 1)));
    }
    return Node.of(group, nodesOf(field.children(), path + ".", depth + 1));
  }

  /** The usual layout of a list or a map, around other fields. */
  private static Node wrapping(
      dev.divvy.table.type.Type like, List<ArrowField> inner, String path, int depth) {
    Node usual = usual(like);
    Node repeated = usual.children.get(0);
    if (inner.size() != repeated.children.size()) {
      throw new IllegalArgumentException("a list or a map has the wrong number of fields");
    }
    List<Node> nodes = new ArrayList<>();
    for (Node model : repeated.children) {
      nodes.add(
          nodeOf(inner.get(nodes.size()), path + "." + model.name(), depth + 2)
              .named(model.name()));
    }
    return usual.withChildren(List.of(repeated.withChildren(nodes)));
  }

  private static Node usual(dev.divvy.table.type.Type type) {
    return FieldTypes.fieldFor(new Column("", type));
  }

  private static String extensionOf(ArrowField field) {
    return field.metadata().getOrDefault(ArrowField.EXTENSION, "");
  }

  private static Node leafOf(ArrowField field, String path) {
    ArrowType type = field.type();
    return switch (type.id()) {
      case Type.Null ->
          leaf(INT32, element -> element.setLogicalType(LogicalType.UNKNOWN(new NullType())));
      case Type.Bool -> usual(Simple.BOOLEAN);
      case Type.Int -> integer(type.parameter(0), type.parameter(1) == 1);
      case Type.FloatingPoint ->
          switch (type.parameter(0)) {
            case Precision.HALF ->
                leaf(
                    FIXED_LEN_BYTE_ARRAY,
                    element ->
                        element
                            .setType_length(2)
                            .setLogicalType(LogicalType.FLOAT16(new Float16Type())));
            case Precision.SINGLE -> usual(Simple.FLOAT);
            case Precision.DOUBLE -> usual(Simple.DOUBLE);
            default -> throw new IllegalArgumentException("a float has no known precision");
          };
      case Type.Decimal -> decimal(type.parameter(0), type.parameter(1), type.parameter(2), path);
      case Type.Date -> usual(Simple.DATE);
      case Type.Time, Type.Timestamp -> time(type);
      case Type.Duration -> usual(Simple.LONG);
      case Type.Utf8, Type.LargeUtf8, Type.Utf8View ->
          usual(extensionOf(field).equals(JSON) ? Simple.JSON : Simple.STRING);
      case Type.Binary, Type.LargeBinary, Type.BinaryView -> usual(Simple.BINARY);
      case Type.FixedSizeBinary -> {
        if (type.parameter(0) < 1) {
          throw refusal("'" + path + "' has values of no bytes");
        }
        yield type.parameter(0) == 16 && extensionOf(field).equals(UUID)
            ? usual(Simple.UUID)
            : leaf(FIXED_LEN_BYTE_ARRAY, element -> element.setType_length(type.parameter(0)));
      }
      default -> throw refusal("'" + path + "' is an interval");
    };
  }

  private static Node leaf(
      org.apache.parquet.format.Type physical, UnaryOperator<SchemaElement> rest) {
    return Node.of(rest.apply(new SchemaElement("").setType(physical)), List.of());
  }

  private static Node integer(int bits, boolean isSigned) {
    ConvertedType converted = ConvertedType.valueOf((isSigned ? "INT_" : "UINT_") + bits);
    return isSigned && bits >= 32
        ? usual(bits == 32 ? Simple.INT : Simple.LONG)
        : leaf(
            bits == 64 ? INT64 : INT32,
            element ->
                element.setConverted_type(converted).setLogicalType(Annotations.of(element)));
  }

  private static Node decimal(int precision, int scale, int bits, String path) {
    int most = Map.of(32, 9, 64, 18, 128, 38, 256, 76).getOrDefault(bits, 0);
    if (precision < 1 || precision > most || scale < 0 || scale > precision) {
      throw refusal("'" + path + "' is a decimal" + bits + "(" + precision + "," + scale + ")");
    }
    return usual(new Decimal(precision, scale));
  }

  /** Parquet has no seconds, so they are stored as milliseconds. */
  private static Node time(ArrowType type) {
    boolean isTime = type.id() == Type.Time;
    boolean isUtc = type.zone() != null && !type.zone().isEmpty();
    Column column =
        new Column("", isTime ? Simple.TIME : isUtc ? Simple.TIMESTAMP : Simple.TIMESTAMP_NTZ);
    return switch (type.parameter(0)) {
      case TimeUnit.NANOSECOND -> FieldTypes.fieldFor(column.inNanos());
      case TimeUnit.MICROSECOND -> FieldTypes.fieldFor(column);
      case TimeUnit.SECOND, TimeUnit.MILLISECOND ->
          isTime
              ? leaf(
                  INT32,
                  element ->
                      element.setLogicalType(
                          LogicalType.TIME(new TimeType(false, Annotations.MILLIS))))
              : leaf(
                  INT64,
                  element ->
                      (isUtc ? element.setConverted_type(ConvertedType.TIMESTAMP_MILLIS) : element)
                          .setLogicalType(
                              LogicalType.TIMESTAMP(new TimestampType(isUtc, Annotations.MILLIS))));
      default -> throw new IllegalArgumentException("a time has no known unit");
    };
  }
}
