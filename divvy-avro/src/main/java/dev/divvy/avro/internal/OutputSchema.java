package dev.divvy.avro.internal;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Declares fields in Avro. Wherever the schemas of some files, the models, have a field, it keeps
 * what they say: names, docs, defaults and properties.
 */
final class OutputSchema {
  private static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

  private final boolean followsFirst;

  /** The records, enums and fixeds that have been declared, by their full names. */
  private final Map<String, Schema> named = new HashMap<>();

  /**
   * That of the record being declared, with its last dot. A new type takes it, since a record in a
   * namespace cannot refer to a type that has none.
   */
  private String namespace = "";

  private OutputSchema(boolean followsFirst) {
    this.followsFirst = followsFirst;
  }

  /**
   * The schema of rows with these fields. It is a model itself, if one will do.
   *
   * @param followsFirst whether the first model decides how values are stored where they differ
   */
  static AvroSchema of(List<Field> fields, List<AvroSchema> models, boolean followsFirst) {
    Meanings meanings = new Meanings();
    for (AvroSchema model : models) {
      Optional<String> conflict = meanings.add(model.schema());
      if (conflict.isPresent()) {
        throw new BadInputException(conflict.get());
      }
    }
    if (!models.isEmpty()
        && models.get(0).fields().equals(fields)
        && models.stream().allMatch(models.get(0)::isLike)) {
      return models.get(0);
    }
    AvroSchema made =
        AvroSchema.of(
            new OutputSchema(followsFirst)
                .record("Row", fields, models.stream().map(AvroSchema::schema).toList(), ""));
    made.shape(); // It refuses a schema that could not be read again.
    return models.stream().filter(made::isLike).findFirst().orElse(made);
  }

  /** Takes whether null has to come last, since a default belongs to the first branch. */
  private Schema declare(Field field, List<Schema> models, String path, boolean hasDefault) {
    List<List<Schema>> typed =
        models.stream()
            .map(model -> Shapes.withoutNull(branchesOf(model)))
            .filter(types -> !types.isEmpty())
            .toList();
    if (field.isVoid() && typed.isEmpty()) {
      return Schema.create(Schema.Type.NULL);
    } else if (!field.type().equals(field.storedType())) {
      throw Refusals.unwritable(path, "is " + field.conversion());
    }
    List<Schema> branches =
        new ArrayList<>(field.isLeaf() ? leaf(field, typed, path) : nested(field, typed, path));
    if (field.isNullable()) {
      int own = models.isEmpty() ? -1 : Shapes.indexOfNull(branchesOf(models.get(0)));
      branches.add(
          own >= 0 ? Math.min(own, branches.size()) : hasDefault ? branches.size() : 0,
          Schema.create(Schema.Type.NULL));
    }
    return branches.size() == 1 ? branches.get(0) : Schema.createUnion(branches);
  }

  private static List<Schema> branchesOf(Schema schema) {
    return schema.isUnion() ? schema.getTypes() : List.of(schema);
  }

  private static List<Schema> ofType(Schema.Type type, Stream<Schema> schemas) {
    return schemas.filter(schema -> schema.getType() == type).toList();
  }

  /** Takes and returns the branches that are not null. */
  private List<Schema> nested(Field field, List<List<Schema>> models, String path) {
    List<Schema> single =
        models.stream().filter(types -> types.size() == 1).map(types -> types.get(0)).toList();
    Field last =
        field.children().isEmpty() ? field : field.children().get(field.children().size() - 1);
    if (field.type() instanceof Type.ListOf) {
      List<Schema> arrays = ofType(Schema.Type.ARRAY, single.stream());
      Schema items =
          declare(
              last.named(field.name()),
              arrays.stream().map(Schema::getElementType).toList(),
              path,
              false);
      return List.of(withProperties(Schema.createArray(items), arrays));
    } else if (field.type() instanceof Type.MapOf map) {
      if (map.key() != Type.STRING) {
        throw Refusals.unwritable(path, "is a map whose keys are " + map.key());
      }
      List<Schema> maps = ofType(Schema.Type.MAP, single.stream());
      Schema values =
          declare(
              last.named(field.name()),
              maps.stream().map(Schema::getValueType).toList(),
              path,
              false);
      return List.of(withProperties(Schema.createMap(values), maps));
    } else if (field.children().isEmpty()) {
      throw Refusals.unwritable(path, "is a struct with no fields");
    }
    List<Schema> members =
        single.isEmpty() && !models.isEmpty() ? members(field, models, path) : List.of();
    return !members.isEmpty()
        ? members
        : List.of(record(field.name(), field.children(), single, path + "."));
  }

  /** The branches for a struct that stands for unions, or none if no union can have them. */
  private List<Schema> members(Field struct, List<List<Schema>> unions, String path) {
    List<Schema> branches = new ArrayList<>();
    for (Field member : struct.children()) {
      List<Schema> models =
          unions.stream()
              .flatMap(
                  types ->
                      types.stream()
                          .filter(type -> Shapes.memberOf(type, types).equals(member.name())))
              .toList();
      if (models.isEmpty()) {
        return List.of();
      }
      branches.add(declare(member.nullable(false), models, path + "." + member.name(), false));
    }
    try {
      return Shapes.of(Schema.createUnion(branches)).field.type().equals(struct.type())
          ? branches
          : List.of();
    } catch (AvroRuntimeException e) {
      return List.of(); // Two members have got one type.
    }
  }

  private Schema record(String name, List<Field> fields, List<Schema> schemas, String prefix) {
    List<Schema> models = ofType(Schema.Type.RECORD, schemas.stream());
    ColumnNames.requireDistinct(fields.stream().map(Field::column).toList(), "Avro");
    String outer = namespace;
    if (!models.isEmpty() && hasValidName(models.get(0))) {
      namespace = models.get(0).getFullName().replaceFirst("\\w+$", "");
    }
    List<Schema.Field> declared = new ArrayList<>();
    for (Field field : fields) {
      List<Schema.Field> own =
          models.stream()
              .flatMap(model -> Stream.ofNullable(model.getField(field.name())))
              .toList();
      declared.add(field(field, own, prefix + field.name()));
    }
    namespace = outer;
    return named(
        name,
        models,
        (full, doc) ->
            Schema.createRecord(
                full,
                doc,
                null,
                false,
                declared.stream().map(each -> new Schema.Field(each, each.schema())).toList()));
  }

  private Schema.Field field(Field field, List<Schema.Field> models, String path) {
    if (!NAME.matcher(field.name()).matches()) {
      throw new BadInputException(
          Message.of(
              "'"
                  + path
                  + "' cannot be a name in Avro, which allows only letters, digits and _, and no digit first; ",
              "drop it, or give the columns of a CSV other names with ",
              Option.HEADER_AND_COLUMNS));
    }
    Schema.Field model = models.isEmpty() ? null : models.get(0);
    boolean hasDefault = model != null && model.hasDefaultValue();
    Schema type =
        declare(field, models.stream().map(Schema.Field::schema).toList(), path, hasDefault);
    if (model != null && (hasDefault || model.schema().isNullable() || !type.isNullable())) {
      try {
        return new Schema.Field(model, type);
      } catch (AvroRuntimeException e) {
        // Its default is not of the new type.
      }
    }
    boolean startsWithNull = branchesOf(type).get(0).getType() == Schema.Type.NULL;
    Schema.Field made =
        new Schema.Field(
            field.name(),
            type,
            model == null ? null : model.doc(),
            startsWithNull ? JsonProperties.NULL_VALUE : null);
    if (model != null) {
      made.addAllProps(model);
      model.aliases().forEach(made::addAlias);
    }
    return made;
  }

  /**
   * Declares a named type like its first model. Another type that has the name makes it count up.
   */
  private Schema named(
      String field, List<Schema> models, BiFunction<String, @Nullable String, Schema> make) {
    Schema model = models.isEmpty() ? null : models.get(0);
    boolean isValid = model != null && hasValidName(model);
    String name =
        model != null && isValid
            ? model.getFullName()
            : namespace + Character.toUpperCase(field.charAt(0)) + field.substring(1);
    for (int number = 1; ; number++) {
      Schema made =
          withProperties(
              make.apply(
                  number == 1 ? name : name + "_" + number, model == null ? null : model.getDoc()),
              models);
      if (model != null && isValid && number == 1) {
        model.getAliases().forEach(made::addAlias);
      }
      Schema known = named.computeIfAbsent(made.getFullName(), first -> made);
      if (known.equals(made)) {
        return known;
      }
    }
  }

  private static boolean hasValidName(Schema named) {
    return Stream.of(named.getFullName().split("\\.", -1)).allMatch(NAME.asMatchPredicate());
  }

  private static Schema withProperties(Schema made, List<Schema> models) {
    if (!models.isEmpty()) {
      made.addAllProps(models.get(0));
    }
    return made;
  }

  private List<Schema> leaf(Field field, List<List<Schema>> models, String path) {
    List<Schema> enums =
        ofType(
            Schema.Type.ENUM,
            models.stream().filter(types -> types.size() == 1).map(types -> types.get(0)));
    if (field.type() == Type.STRING
        && !enums.isEmpty()
        && (followsFirst ? models.get(0).contains(enums.get(0)) : enums.size() == models.size())) {
      List<String> symbols =
          enums.stream().flatMap(each -> each.getEnumSymbols().stream()).distinct().toList();
      return List.of(
          symbols.stream().allMatch(NAME.asMatchPredicate())
              ? named(
                  field.name(),
                  enums,
                  (name, doc) ->
                      Schema.createEnum(name, doc, null, symbols, enums.get(0).getEnumDefault()))
              : Schema.create(Schema.Type.STRING));
    }
    List<Shape> shapes =
        models.stream().map(types -> Shapes.of(Schema.createUnion(types))).toList();
    boolean keepsFirst =
        !shapes.isEmpty()
            && shapes.get(0).field.type().equals(field.type())
            && Objects.equals(shapes.get(0).field.storage(), field.storage())
            && (followsFirst || shapes.stream().allMatch(shapes.get(0)::isLike));
    return keepsFirst
        ? models.get(0).stream().map(type -> copyOf(type, field.name())).toList()
        : List.of(usual(field, path));
  }

  /** Takes the type of a leaf that is no enum. */
  private Schema copyOf(Schema model, String field) {
    return switch (model.getType()) {
      case FIXED ->
          named(
              field,
              List.of(model),
              (name, doc) -> Schema.createFixed(name, doc, null, model.getFixedSize()));
      case RECORD -> record(field, List.of(), List.of(model), "");
      default -> model;
    };
  }

  private Schema usual(Field leaf, String path) {
    if (leaf.type() instanceof Type.Decimal decimal) {
      return LogicalTypes.decimal(decimal.precision(), decimal.scale())
          .addToSchema(Schema.create(Schema.Type.BYTES));
    } else if (leaf.type() == Type.BINARY && !leaf.annotation().mark().isEmpty()) {
      throw Refusals.unwritable(path, "is " + leaf.annotation().words());
    }
    int nanos = requireNonNull(leaf.storage()).unitNanos();
    String unit = nanos == 1 ? "nanos" : nanos == 1_000_000 ? "millis" : "micros";
    return switch ((Type.Simple) leaf.type()) {
      case STRING -> Schema.create(Schema.Type.STRING);
      case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
      case INT -> Schema.create(Schema.Type.INT);
      case LONG -> Schema.create(Schema.Type.LONG);
      case FLOAT -> Schema.create(Schema.Type.FLOAT);
      case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
      case BINARY -> Schema.create(Schema.Type.BYTES);
      case DATE -> logical("date", Schema.create(Schema.Type.INT));
      case TIME ->
          unit.equals("millis")
              ? logical("time-millis", Schema.create(Schema.Type.INT))
              : logical("time-micros", Schema.create(Schema.Type.LONG));
      case TIMESTAMP -> logical("timestamp-" + unit, Schema.create(Schema.Type.LONG));
      case TIMESTAMP_NTZ -> logical("local-timestamp-" + unit, Schema.create(Schema.Type.LONG));
      case UUID ->
          named(
              "Uuid",
              List.of(),
              (name, doc) -> logical("uuid", Schema.createFixed(name, null, null, 16)));
      case JSON -> throw Refusals.unwritable(path, "has values of any type");
    };
  }

  private static Schema logical(String name, Schema schema) {
    schema.addProp(LogicalType.LOGICAL_TYPE_PROP, name);
    return schema;
  }
}
