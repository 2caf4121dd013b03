package dev.divvy.table.internal.format.parquet.footer;

import static dev.divvy.table.internal.format.parquet.footer.ArrowField.EXTENSION;
import static dev.divvy.table.internal.format.parquet.footer.ArrowField.PARAMETERS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.value.JsonValues;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.arrow.flatbuf.Type;
import org.jspecify.annotations.Nullable;

/**
 * {@code ARROW:schema}, from which pyarrow, Polars and Arrow's other readers take time zones,
 * durations, dictionaries and extension types. It also holds a copy of the other entries, and
 * pyarrow reads that copy in place of the footer's.
 */
public record ArrowSchema(ArrowField schema) implements FooterEntry {
  static final String KEY = "ARROW:schema";

  private static final List<ChronoUnit> UNITS =
      List.of(ChronoUnit.SECONDS, ChronoUnit.MILLIS, ChronoUnit.MICROS, ChronoUnit.NANOS);

  /** Parquet's own schema says all that these do. */
  private static final Pattern PLAIN_EXTENSION =
      Pattern.compile("arrow\\.(uuid|json)|.*parquet\\.variant");

  /** Polars lists an enum's values here, and not in the dictionary pages. */
  private static final Pattern POLARS_ENUM = Pattern.compile("_PL_ENUM_VALUES.*");

  /** Keys of a field's metadata that are for people, or for a writer's own bookkeeping. */
  private static final Pattern REMARK =
      Pattern.compile("(?i)(PARQUET:|ARROW:|_PL_|SPARK::).*|description|comment|doc");

  static ArrowSchema parse(String text) {
    return new ArrowSchema(ArrowField.readSchema(Base64.getDecoder().decode(text)));
  }

  /** The entries of a footer that says what an Arrow schema does. */
  public static Map<String, String> entriesOf(ArrowField schema) {
    return Map.of(KEY, Base64.getEncoder().encodeToString(schema.toSchemaMessage()));
  }

  /**
   * The Arrow schema that says what a footer does. Arrow has one calendar, so the entries that name
   * another are left out.
   */
  public static ArrowField of(LogicalField root, Map<String, String> footer) {
    Map<String, String> others = new LinkedHashMap<>(footer);
    others.keySet().removeAll(WriterClock.KEYS);
    String text = others.remove(KEY);
    ArrowField known;
    try {
      known = text == null ? null : parse(text).schema;
    } catch (
        RuntimeException e) { // It was copied unread, and its readers take Parquet's own types.
      known = null;
    }
    return whole(root, known, Map.of(), others);
  }

  /** The other entries that it holds. */
  Map<String, String> entries() {
    Map<String, String> entries = new LinkedHashMap<>();
    schema.metadata().forEach((key, bytes) -> entries.put(key, text(bytes)));
    return entries;
  }

  private static String text(String bytes) {
    return new String(bytes.getBytes(ISO_8859_1), UTF_8);
  }

  /** Visits each field that both schemas have. */
  private static void visit(
      LogicalField field, ArrowField own, BiConsumer<LogicalField, ArrowField> visitor) {
    visitor.accept(field, own);
    List<@Nullable ArrowField> children = match(field, own);
    for (int i = 0; i < children.size(); i++) {
      ArrowField child = children.get(i);
      if (child != null) {
        visit(field.children().get(i), child, visitor);
      }
    }
  }

  /** For each child of a field, the entry's own, if it has one of that kind. */
  private static List<@Nullable ArrowField> match(LogicalField field, @Nullable ArrowField own) {
    List<ArrowField> known = own == null ? List.of() : own.children();
    if (field.kind() == LogicalField.Kind.MAP && !known.isEmpty()) {
      known = known.get(0).children();
    }
    int[] positions =
        field.kind() == LogicalField.Kind.STRUCT
            ? ColumnNames.align(
                field.children().stream().map(LogicalField::name).toList(), names(known))
            : IntStream.range(0, field.children().size()).toArray();
    List<@Nullable ArrowField> matched = new ArrayList<>();
    for (int i = 0; i < positions.length; i++) {
      ArrowField child =
          positions[i] >= 0 && positions[i] < known.size() ? known.get(positions[i]) : null;
      matched.add(
          child != null && child.type().kind() == field.children().get(i).kind() ? child : null);
    }
    return matched;
  }

  private static List<String> names(List<ArrowField> fields) {
    return fields.stream().map(ArrowField::name).toList();
  }

  @Override
  public void describe(LogicalField root, Consumer<Meaning> meanings) {
    visit(
        root,
        schema,
        (field, own) -> {
          if (!field.path().isEmpty()) {
            describeType(field, own.type()).ifPresent(meanings);
            own.metadata()
                .keySet()
                .forEach(key -> describeMetadata(field, key, own.metadata()).ifPresent(meanings));
          }
        });
  }

  private static Optional<Meaning> describeType(LogicalField field, ArrowType type) {
    if (type.id() == Type.Duration && isBareLong(field)) {
      return Optional.of(
          Meaning.converted(field, new Intervals.Elapsed(UNITS.get(type.parameter(0)))));
    } else if (type.id() == Type.FixedSizeList) {
      return Optional.of(Meaning.listSize(field.path(), type.parameter(0)));
    }
    return Meaning.timeZone(field, type.zone());
  }

  private static boolean isBareLong(LogicalField field) {
    return ArrowType.of(field).equals(ArrowType.integer(64, true));
  }

  private static Optional<Meaning> describeMetadata(
      LogicalField field, String key, Map<String, String> all) {
    String value = text(requireNonNull(all.get(key)));
    if (POLARS_ENUM.matcher(key).matches()) {
      return Optional.of(Meaning.visible(field, "an enum of " + Meaning.brief(value)));
    } else if (!REMARK.matcher(key).matches()) {
      return Meaning.unit(field, key, value)
          .or(
              () ->
                  Optional.of(
                      Meaning.stored(field, "marked as " + Meaning.brief(key + "=" + value))));
    } else if (!key.equals(EXTENSION) || PLAIN_EXTENSION.matcher(value).matches()) {
      return Optional.empty();
    }
    String bytes = all.getOrDefault(PARAMETERS, "");
    Object parameters = JsonValues.parse(text(bytes));
    if (value.startsWith("geoarrow.")) {
      return Optional.ofNullable(Json.get(parameters, "crs"))
          .map(crs -> GeoMetadata.crs(field, crs));
    } else if (value.equals("pandas.period")
        && isBareLong(field)
        && Json.get(parameters, "freq") instanceof String frequency) {
      return Optional.of(Meaning.converted(field, new Intervals.PandasPeriod(frequency)));
    }
    String spelled = parameters == null ? bytes : JsonValues.toJson(parameters);
    return Optional.of(
        Meaning.visible(field, ("of the type " + value + " " + Meaning.brief(spelled)).strip()));
  }

  /** An index of 32 bits that has no order is only a way to save memory. */
  @Override
  public Map<LogicalField, Boolean> categoricals(LogicalField root) {
    Map<LogicalField, Boolean> found = new LinkedHashMap<>();
    visit(
        root,
        schema,
        (field, own) -> {
          ArrowField.Dictionary dictionary = own.dictionary();
          if (dictionary != null
              && (dictionary.isOrdered() || dictionary.bits() < 32)
              && own.metadata().keySet().stream().noneMatch(POLARS_ENUM.asMatchPredicate())) {
            found.put(field, dictionary.isOrdered());
          }
        });
    return found;
  }

  /** The bits of the indices of each dictionary that Arrow restores, by its path. */
  Map<List<String>, Integer> indexBits(LogicalField root) {
    Map<List<String>, Integer> found = new LinkedHashMap<>();
    visit(
        root,
        schema,
        (field, own) -> {
          ArrowField.Dictionary dictionary = own.dictionary();
          if (dictionary != null && field.isStoredAs(org.apache.parquet.format.Type.BYTE_ARRAY)) {
            found.put(field.path(), dictionary.bits());
          }
        });
    return found;
  }

  /**
   * The sizes of the fixed-size lists, by path. Those that an extension type needs are left out.
   */
  Map<List<String>, Integer> listSizes(LogicalField root) {
    Map<List<String>, Integer> sizes = new LinkedHashMap<>();
    Set<List<String>> inExtensions = new HashSet<>();
    visit(
        root,
        schema,
        (field, own) -> {
          if (own.metadata().containsKey(EXTENSION)) {
            field.descendants().map(LogicalField::path).forEach(inExtensions::add);
          } else if (own.type().id() == Type.FixedSizeList
              && !inExtensions.contains(field.path())) {
            sizes.put(field.path(), own.type().parameter(0));
          }
        });
    return sizes;
  }

  boolean hasUnorderedDictionary(LogicalField root) {
    List<ArrowField.@Nullable Dictionary> all = new ArrayList<>();
    visit(root, schema, (field, own) -> all.add(own.dictionary()));
    return all.stream().anyMatch(dictionary -> dictionary != null && !dictionary.isOrdered());
  }

  @Override
  public FooterEntry merge(FooterEntry other) {
    return new ArrowSchema(merge(schema, ((ArrowSchema) other).schema));
  }

  private static ArrowField merge(ArrowField a, ArrowField b) {
    if (a.equals(b) || b.type().id() == Type.Null) {
      return a;
    } else if (a.type().id() == Type.Null) {
      return b;
    }
    int[] positions =
        a.type().kind() == LogicalField.Kind.STRUCT
            ? ColumnNames.align(names(b.children()), names(a.children()))
            : IntStream.range(0, Math.min(a.children().size(), b.children().size())).toArray();
    List<ArrowField> children = new ArrayList<>(a.children());
    for (int i = 0; i < positions.length; i++) {
      if (positions[i] < 0) {
        children.add(b.children().get(i));
      } else {
        children.set(positions[i], merge(children.get(positions[i]), b.children().get(i)));
      }
    }
    Map<String, String> metadata = Json.agreed(a.metadata(), b.metadata());
    if (metadata.containsKey(EXTENSION) && a.metadata().containsKey(PARAMETERS)) {
      metadata.put(
          PARAMETERS, a.metadata().get(PARAMETERS)); // They mean the same, however spelled.
    }
    boolean isWider =
        b.dictionary() != null
            && (a.dictionary() == null || b.dictionary().bits() > a.dictionary().bits());
    return new ArrowField(
        a.name(),
        a.isNullable(),
        a.type().merge(b.type()),
        isWider ? b.dictionary() : a.dictionary(),
        children,
        metadata);
  }

  @Override
  public FooterEntry withTypesOf(LogicalField root, Set<List<String>> widened) {
    return replacing(
        root,
        widened,
        (field, own) -> {
          ArrowType wide = ArrowType.of(field);
          return own.type().id() == Type.Null
              ? own
              : new ArrowField(
                  own.name(),
                  own.isNullable(),
                  new ArrowType(wide.id(), wide.parameters(), own.type().zone()),
                  own.dictionary(),
                  own.children(),
                  own.metadata());
        });
  }

  @Override
  public FooterEntry withOrdinaryList(LogicalField root, List<String> path) {
    return replacing(
        root,
        Set.of(path),
        (field, own) ->
            new ArrowField(
                own.name(),
                own.isNullable(),
                ArrowType.of(Type.List),
                own.dictionary(),
                own.children(),
                own.metadata()));
  }

  @Override
  public FooterEntry withoutTypesOf(LogicalField root, Set<List<String>> paths) {
    return replacing(
        root,
        paths,
        (field, own) ->
            new ArrowField(own.name(), true, ArrowType.of(Type.Null), null, List.of(), Map.of()));
  }

  /** The entry with other fields at these paths. */
  private ArrowSchema replacing(
      LogicalField root,
      Set<List<String>> paths,
      BiFunction<LogicalField, ArrowField, ArrowField> change) {
    IdentityHashMap<ArrowField, ArrowField> changed = new IdentityHashMap<>();
    visit(
        root,
        schema,
        (field, own) -> {
          if (paths.contains(field.path())) {
            changed.put(own, change.apply(field, own));
          }
        });
    return new ArrowSchema(replaced(schema, changed));
  }

  private static ArrowField replaced(ArrowField field, Map<ArrowField, ArrowField> changed) {
    ArrowField other = changed.get(field);
    return other != null
        ? other
        : field.withChildren(
            field.children().stream().map(child -> replaced(child, changed)).toList());
  }

  @Override
  public FooterEntry retain(Predicate<String> columns) {
    return new ArrowSchema(
        schema.withChildren(
            schema.children().stream().filter(field -> columns.test(field.name())).toList()));
  }

  @Override
  public void write(
      LogicalField root, Map<List<String>, Categories> categories, Map<String, String> footer) {
    footer.putAll(entriesOf(whole(root, schema, categories, footer)));
  }

  private static ArrowField whole(
      LogicalField root,
      @Nullable ArrowField known,
      Map<List<String>, Categories> categories,
      Map<String, String> footer) {
    Map<String, String> others = new LinkedHashMap<>();
    footer.forEach((key, value) -> others.put(key, new String(value.getBytes(UTF_8), ISO_8859_1)));
    return new ArrowField(
        "",
        false,
        ArrowType.of(Type.Struct_),
        null,
        conformChildren(root, known, categories),
        others);
  }

  private static List<ArrowField> conformChildren(
      LogicalField field, @Nullable ArrowField own, Map<List<String>, Categories> categories) {
    List<@Nullable ArrowField> known = match(field, own);
    List<ArrowField> children = new ArrayList<>();
    for (int i = 0; i < known.size(); i++) {
      ArrowField child = known.get(i);
      String name =
          field.kind() == LogicalField.Kind.STRUCT || child == null
              ? field.children().get(i).name()
              : child.name();
      children.add(conform(field.children().get(i), name, child, categories));
    }
    if (field.kind() != LogicalField.Kind.MAP) {
      return children;
    }
    String name =
        own == null || own.children().isEmpty() ? "entries" : own.children().get(0).name();
    return List.of(
        new ArrowField(name, false, ArrowType.of(Type.Struct_), null, children, Map.of()));
  }

  /** A field with the shape that Parquet's schema gives it, and all else that the entry knows. */
  private static ArrowField conform(
      LogicalField field,
      String name,
      @Nullable ArrowField own,
      Map<List<String>, Categories> categories) {
    ArrowField.Dictionary dictionary = own == null ? null : own.dictionary();
    Categories values = categories.get(field.path());
    if (dictionary != null && values != null && values.indexBits() > dictionary.bits()) {
      dictionary =
          new ArrowField.Dictionary(
              ArrowType.integer(values.indexBits(), true), dictionary.isOrdered());
    }
    return new ArrowField(
        name,
        field.isNullable(),
        own == null || own.type().id() == Type.Null ? ArrowType.of(field) : own.type(),
        dictionary,
        conformChildren(field, own, categories),
        own == null ? Map.of() : own.metadata());
  }
}
