package dev.divvy.table.internal.format.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.compute.Cast;
import dev.divvy.table.internal.format.parquet.footer.ArrowField;
import dev.divvy.table.internal.format.parquet.footer.ArrowSchema;
import dev.divvy.table.internal.format.parquet.footer.ArrowType;
import dev.divvy.table.internal.format.parquet.footer.Categories;
import dev.divvy.table.internal.format.parquet.footer.FooterMetadata;
import dev.divvy.table.internal.format.parquet.footer.LogicalField;
import dev.divvy.table.internal.format.parquet.footer.Meaning;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatOptions;
import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type.Decimal;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.apache.arrow.flatbuf.Type;
import org.apache.parquet.format.EdgeInterpolationAlgorithm;
import org.apache.parquet.format.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * What all files of an output in an {@link ArrowTypedFormat} have in common. Their schema is what
 * pyarrow would read from the Parquet file of the same rows, but for the types that it would lose.
 */
public final class ArrowOutput implements Serializable {
  private final OutputFormat format;

  /** Parquet files store milliseconds, and may use them although their footers speak of seconds. */
  private final boolean keepsSeconds;

  private final ArrowField schema;
  private final List<Field> fields;
  private final List<String> droppedKeys = new ArrayList<>();

  /** Refuses what a writer of Parquet would. */
  public ArrowOutput(FileFormat.WriteRequest request) {
    List<Column> columns = request.columns().get();
    if (columns.isEmpty()) {
      throw new BadInputException(
          Message.of(
              "the input has no columns, and an Arrow file needs one; name them with ",
              Option.COLUMNS));
    }
    this.format =
        OutputFormat.of(
            columns,
            request.inputs(),
            request.options().precedent(),
            new ParquetWriter.Options(
                Compression.NONE,
                false,
                !request.keepsColumns(),
                request.separatesKeys(),
                false,
                RowGroupSpec.of(FormatOptions.NONE),
                null),
            droppedKeys::add);
    this.keepsSeconds =
        request.options().precedent() != null
            || request.inputs().stream().noneMatch(ParquetReader.class::isInstance);
    LogicalField root = LogicalFields.of(format.schema());
    this.schema = fitted(root, ArrowSchema.of(root, format.entries()));
    // Values are stored as a reader of this very schema will take them.
    ParquetSchema stored = ArrowNodes.schemaOf(schema);
    LogicalField read = LogicalFields.of(stored);
    Set<Meaning> meanings =
        FooterMetadata.parse(ArrowSchema.entriesOf(schema), false, read).meanings();
    this.fields = LogicalFields.converted(stored, read, meanings).batchFields();
  }

  public ArrowField schema() {
    return schema;
  }

  /** What rows have to be cast to. */
  public List<Field> fields() {
    return fields;
  }

  /** What the inputs said of themselves that the output does not. */
  public List<Finding> findings() {
    return OutputFormat.findingsOf(droppedKeys);
  }

  /** The values that each dictionary of a leaf starts with, if there are any. */
  public @Nullable ValueList categories(int leaf, Field stored) {
    ValueList values = format.listsOnlyUsed().contains(leaf) ? null : format.categories().get(leaf);
    Field own = FieldTypes.fieldOf(format.schema().leaves.get(leaf).node());
    return values == null || Objects.equals(own.storage(), stored.storage())
        ? values
        : Cast.all(own, stored, values);
  }

  /**
   * Refuses a leaf's dictionary if readers could not join it with those of a dataset's old files.
   */
  public void requireRoom(int leaf, ValueList dictionary) {
    Categories limited = format.limited().get(leaf);
    if (limited != null) {
      CategoryReader.requireRoom(limited, dictionary, format.schema().leaves.get(leaf));
    }
  }

  /** Makes a field say all that Parquet's own does, and nothing that its values contradict. */
  private ArrowField fitted(LogicalField field, ArrowField own) {
    Map<String, String> metadata = new LinkedHashMap<>(own.metadata());
    if (field.element().isSetField_id()) {
      metadata.put(ArrowNodes.FIELD_ID, Integer.toString(field.element().getField_id()));
    }
    if (!metadata.containsKey(ArrowField.EXTENSION)) {
      metadata.putAll(extensionOf(field.logical()));
    }
    if (field.kind() == LogicalField.Kind.LEAF) {
      ArrowField leaf =
          new ArrowField(
              own.name(), own.isNullable(), own.type(), own.dictionary(), List.of(), metadata);
      return holds(leaf, field)
          ? leaf
          : new ArrowField(
              own.name(),
              own.isNullable(),
              typeOf(field, own.type().zone()),
              own.dictionary(),
              List.of(),
              metadata);
    }
    boolean isMap = field.kind() == LogicalField.Kind.MAP;
    List<ArrowField> children = new ArrayList<>();
    for (ArrowField child : (isMap ? own.children().get(0) : own).children()) {
      children.add(fitted(field.children().get(children.size()), child));
    }
    if (isMap) {
      // Arrow's readers refuse a key that may be null, which some old writers of Parquet declare.
      ArrowField key = children.get(0);
      children.set(
          0,
          new ArrowField(
              key.name(), false, key.type(), key.dictionary(), key.children(), key.metadata()));
    }
    return new ArrowField(
        own.name(),
        own.isNullable(),
        own.type(),
        null,
        isMap ? List.of(own.children().get(0).withChildren(children)) : children,
        metadata);
  }

  /** A footer may name the type that a column had before its writer cast it. */
  private boolean holds(ArrowField own, LogicalField field) {
    Field stored = FieldTypes.fieldOf(Node.of(field.element(), List.of()));
    Field declared = FieldTypes.fieldOf(ArrowNodes.nodeOf(own, String.join(".", field.path()), 1));
    return !isInterval(field)
        && (keepsSeconds || !own.type().isInSeconds())
        && declared.type().equals(stored.type())
        && (stored.type() instanceof Decimal
            ? field.logical().isSetDECIMAL() == (own.type().id() == Type.Decimal)
            : Objects.equals(declared.storage(), stored.storage()));
  }

  private static boolean isInterval(LogicalField field) {
    return field.element().getConverted_type() == org.apache.parquet.format.ConvertedType.INTERVAL;
  }

  /** INT96 holds moments. An enum is text, and so is an interval, as in other formats. */
  private static ArrowType typeOf(LogicalField field, @Nullable String zone) {
    ArrowType type = ArrowType.of(field);
    if (type.zone() != null || field.element().getType() == org.apache.parquet.format.Type.INT96) {
      return new ArrowType(
          type.id(), type.parameters(), zone == null || zone.isEmpty() ? "UTC" : zone);
    }
    return field.logical().isSetENUM() || isInterval(field) ? ArrowType.of(Type.Utf8) : type;
  }

  /** The metadata of the extension type that stands for a logical type, if one does. */
  private Map<String, String> extensionOf(LogicalType logical) {
    if (logical.isSetGEOMETRY()) {
      return geometry(logical.getGEOMETRY().getCrs(), null);
    } else if (logical.isSetGEOGRAPHY()) {
      return geometry(
          logical.getGEOGRAPHY().getCrs(),
          Objects.requireNonNullElse(
              logical.getGEOGRAPHY().getAlgorithm(), EdgeInterpolationAlgorithm.SPHERICAL));
    }
    return logical.isSetJSON()
        ? extension(ArrowNodes.JSON, "")
        : logical.isSetUUID()
            ? extension(ArrowNodes.UUID, "")
            : logical.isSetVARIANT() ? extension(ArrowNodes.VARIANT, "") : Map.of();
  }

  private Map<String, String> geometry(
      @Nullable String crs, @Nullable EdgeInterpolationAlgorithm edges) {
    String text =
        crs == null
            ? "OGC:CRS84"
            : format.entries().getOrDefault(crs.replaceFirst("^projjson:", ""), crs);
    Map<String, Object> parameters = new LinkedHashMap<>();
    parameters.put("crs", Objects.requireNonNullElse(JsonValues.parse(text), text));
    if (edges != null) {
      parameters.put("edges", edges.name().toLowerCase(Locale.ROOT));
    }
    return extension("geoarrow.wkb", JsonValues.toJson(parameters));
  }

  private static Map<String, String> extension(String name, String parameters) {
    return new TreeMap<>(
        Map.of(
            ArrowField.EXTENSION,
            name,
            ArrowField.PARAMETERS,
            new String(parameters.getBytes(UTF_8), ISO_8859_1)));
  }
}
