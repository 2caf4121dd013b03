package dev.divvy.table.internal.write;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Step;
import dev.divvy.internal.text.Amounts;
import dev.divvy.table.internal.scan.Columns;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.spi.DatasetLayout;
import dev.divvy.table.internal.spi.FormatOptions;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TargetSchema;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.TextFormat;
import dev.divvy.table.type.Type;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives rows the columns of a dataset: its names, its order and its types, with nulls for what they
 * lack. Text is only labelled with the types, and is parsed when it is written.
 */
final class Conforming {
  private final String name;
  private final DatasetLayout layout;
  private final FormatReader old;
  private final Relation rows;
  private final List<String> plainKeys;
  private final boolean mayGrow;
  private final List<Field> fields = new ArrayList<>();
  private final List<Guessed> misguessed = new ArrayList<>();
  private boolean hasGrown;

  /**
   * A string of the dataset that lies in so many lists below a path, and the type of its new
   * values.
   */
  private record Guessed(String path, int lists, Type given) {
    String as(Type type) {
      return path + " " + "list<".repeat(lists) + type + ">".repeat(lists);
    }
  }

  /**
   * Prepares to match some rows.
   *
   * @param plainKeys the names of the keys that are columns of the rows
   * @param mayGrow whether the rows may bring new fields
   */
  Conforming(
      String name,
      DatasetLayout layout,
      FormatReader old,
      Relation rows,
      List<String> plainKeys,
      boolean mayGrow) {
    this.name = name;
    this.layout = layout;
    this.old = old;
    this.rows = rows;
    this.plainKeys = plainKeys;
    this.mayGrow = mayGrow;
  }

  /** Those of the new files, once the rows have been matched; none if the format has no types. */
  List<Field> fields() {
    return fields;
  }

  boolean hasGrown() {
    return hasGrown;
  }

  /** For a format whose rows name their own columns. */
  Relation keysOnly() {
    List<Column> known = rows.columns().among(plainKeys);
    boolean fits =
        known.stream().allMatch(column -> keyed(column).equals(column) && !isComputed(column));
    if (fits) {
      return rows;
    }
    List<Column> own = rows.columns().all();
    return picking(
        IntStream.range(0, own.size())
            .filter(i -> !isComputed(own.get(i)))
            .mapToObj(i -> pick(keyed(own.get(i)), i))
            .toList());
  }

  /** For text without a header. */
  Relation byPosition() {
    List<Column> own = rows.columns().all();
    int width = ColumnNames.without(ColumnNames.of(own), layout.keys()).size();
    if (!own.isEmpty() && width != old.knownColumns().size()) {
      throw new BadInputException(
          "%s has %s and no header, and the new rows have %d; give them the same columns"
              .formatted(name, Amounts.count(old.knownColumns().size(), "column"), width));
    }
    return keysOnly();
  }

  /**
   * Matches the columns by name.
   *
   * @param names the dataset's, in its order
   * @param stored the fields of its files, or none if their format has no types
   * @param relaxes whether the required fields are to take nulls
   */
  Relation byName(List<String> names, List<Field> stored, boolean relaxes) {
    List<Column> own = rows.columns().all();
    int[] sources = ColumnNames.align(names, ColumnNames.of(own));

    List<Projection.Pick> picks = new ArrayList<>();
    for (int i = 0, leaf = 0; i < sources.length; i++) {
      Column given = sources[i] < 0 ? null : own.get(sources[i]);
      int index = Field.names(stored).indexOf(names.get(i));
      Column wanted;
      if (index >= 0) {
        Field field = stored.get(index);
        Field grown = given == null ? field : grown(field, given.type(), field.name(), 0, leaf);
        leaf += field.leafCount();
        grown = relaxes || (mayGrow && given == null) ? relaxed(grown) : grown;
        hasGrown |= !grown.equals(field);
        fields.add(grown);
        wanted = retyped(given, grown.column());
      } else {
        requireKnownKey(names.get(i), given != null || own.isEmpty());
        wanted =
            keyed(
                given == null
                    ? new Column(names.get(i), Type.STRING)
                    : new Column(names.get(i), given.type(), given.format()));
      }
      picks.add(pick(wanted, sources[i]));
    }
    requireNoneMisguessed();
    for (int i = 0; i < own.size(); i++) {
      int source = i;
      if (Arrays.stream(sources).noneMatch(taken -> taken == source) && !isComputed(own.get(i))) {
        requireGrowth("column", own.get(i).name());
        picks.add(pick(own.get(i), i));
        if (!stored.isEmpty()) {
          fields.add(Field.of(own.get(i).unformatted()));
        }
      }
    }
    return picking(picks);
  }

  /** Another program's key may be computed from a column, and must not become null in silence. */
  private void requireKnownKey(String column, boolean isThere) {
    if (!isThere && layout.shownTypes().containsKey(column)) {
      throw new BadInputException(
          Message.of(
              "there is no column '",
              column,
              "', by which ",
              name,
              " is partitioned; if it is computed, say how, as in ",
              Option.PARTITION_BY.with("'" + column + "=day(ts)'")));
    }
  }

  /** Whether a column is a key of the input's folders that the dataset computes for itself. */
  private boolean isComputed(Column column) {
    return layout.keys().contains(column.name())
        && !plainKeys.contains(column.name())
        && rows.scans().stream().anyMatch(scan -> scan.keys().names().contains(column.name()));
  }

  /** A column with the type that the dataset has for it, if it is a key. */
  private Column keyed(Column column) {
    int index = ColumnNames.indexOf(plainKeys, column.name());
    if (index < 0) {
      return column;
    }
    String key = plainKeys.get(index);
    Type shown = isDeclared(key) ? null : layout.shownTypes().get(key);
    Type type = shown != null ? shown : layout.samples().partitioning().typeOf(key);
    // A key of text takes values of any type, as they are printed.
    return type == Type.STRING || (type.equals(column.type()) && key.equals(column.name()))
        ? column
        : retyped(column, new Column(key, type));
  }

  private boolean isDeclared(String column) {
    return rows.scans().stream().anyMatch(scan -> scan.types().isDeclared(column));
  }

  /** A column of the dataset, with the format in which this run or the first one reads its text. */
  private Column retyped(@Nullable Column given, Column wanted) {
    Type type = wanted.type();
    if (given == null) {
      return wanted;
    } else if (ValueText.isNumber(type)) {
      boolean hasCommas = rows.keyTypes().untyped().hasDecimalCommas();
      return new Column(wanted.name(), type, hasCommas ? TextFormat.DECIMAL_COMMA : null);
    } else if (!ValueText.isTime(type)) {
      return type instanceof Type.Simple ? wanted : withPatterns(wanted);
    }
    TextFormat format =
        Stream.concat(
                Stream.of(given).filter(own -> own.isFormatted() && ValueText.isTime(own.type())),
                layout.conventions().declared().stream()
                    .filter(own -> own.type().equals(type))
                    .filter(
                        own ->
                            ColumnNames.fold(TargetSchema.nameOf(own))
                                .equals(ColumnNames.fold(wanted.name()))))
            .flatMap(own -> Stream.ofNullable(own.format()))
            .findFirst()
            .orElse(new TextFormat("", null, false));
    ZoneId zone =
        rows.scans().stream()
            .flatMap(scan -> Stream.ofNullable(scan.options().statedZone()))
            .filter(stated -> type == Type.TIMESTAMP)
            .findFirst()
            .orElse(format.zone());
    format = new TextFormat(format.pattern(), zone, false);
    return new Column(wanted.name(), type, format.isNeededToRead() ? format : null);
  }

  /** A nested column, with the patterns that this run or the first one gave to its fields. */
  private Column withPatterns(Column wanted) {
    ReadSpec given =
        rows.scans().isEmpty()
            ? ReadSpec.byName(FormatOptions.NONE)
            : rows.scans().get(0).options();
    List<Column> declared = new ArrayList<>(List.of(TargetSchema.literal(wanted)));
    declared.addAll(layout.conventions().declared());
    declared.addAll(Objects.requireNonNullElse(given.schema(), List.of()));
    Column column = wanted;
    for (TargetSchema.Entry entry :
        TargetSchema.of(given.withSchema(declared), List.of(), List.of(List.of(wanted)), true)
            .entries()) {
      Column next = new TargetSchema(List.of(entry)).applyTo(List.of(column)).get(0);
      column = next.unformatted().equals(wanted) ? next : column;
    }
    return column;
  }

  /**
   * A field with the members that only the rows have.
   *
   * @param lists how many lie between it and the field that the path names
   * @param leaf the index of its first leaf in the old files
   */
  private Field grown(Field field, Type given, String path, int lists, int leaf) {
    if (field.conversion() != null || given == Type.JSON || field.type().equals(given)) {
      return field;
    } else if (field.isLeaf()) {
      requireFit(field, given, path, lists, leaf);
      return field;
    }
    List<Field> children = new ArrayList<>();
    int next = leaf;
    for (Field child : field.children()) {
      Type inner = partOf(given, field, child);
      children.add(
          inner != null
              ? grown(
                  child,
                  inner,
                  field.repeats() ? path : path + "." + child.name(),
                  field.type() instanceof Type.ListOf ? lists + 1 : 0,
                  next)
              : mayGrow && !field.repeats()
                  ? child.nullable(child.annotation().canBeNull())
                  : child);
      next += child.leafCount();
    }
    if (given instanceof Type.Struct struct && !field.repeats()) {
      for (Column member : struct.fields()) {
        if (!Field.names(field.children()).contains(member.name())) {
          ColumnNames.requireDistinctInAnyCase(
              Stream.concat(children.stream().map(Field::column), Stream.of(member)).toList());
          requireGrowth("field", path + "." + member.name());
          children.add(Field.of(member));
        }
      }
    }
    return field.withChildren(children);
  }

  /** The type that the rows have for a child of a field, or null if they have none. */
  private static @Nullable Type partOf(Type given, Field field, Field child) {
    if (given instanceof Type.ListOf list && field.type() instanceof Type.ListOf) {
      return list.element();
    } else if (given instanceof Type.MapOf map && field.type() instanceof Type.MapOf) {
      return child.name().equals("key") ? map.key() : map.value();
    }
    return given instanceof Type.Struct struct && !field.repeats()
        ? struct.fields().stream()
            .filter(member -> member.name().equals(child.name()))
            .map(Column::type)
            .findFirst()
            .orElse(null)
        : null;
  }

  /** A string that has had only nulls got its type by default, so numbers do not become text. */
  private void requireFit(Field field, Type given, String path, int lists, int leaf) {
    if (field.type() != Type.STRING) {
      return;
    }
    Guessed guessed = new Guessed(path, lists, given);
    if (old instanceof FormatReader.Model model && !model.hasValues(leaf)) {
      misguessed.add(guessed);
    } else if (!(given instanceof Type.Simple || given instanceof Type.Decimal)) {
      boolean isText =
          rows.scans().stream().noneMatch(scan -> scan.format().traits().storesTypes());
      throw new BadInputException(
          Message.of(
              "'" + path + "' is " + given + ", and " + name + " has it as a string; ",
              isText
                  ? Message.of(
                      "keep it as text with ",
                      Option.SCHEMA.with("'" + guessed.as(Type.STRING) + "'"))
                  : "drop its column, or load such files into another dataset"));
    }
  }

  /** It names all such strings at once, so that one command mends them. */
  private void requireNoneMisguessed() {
    if (!misguessed.isEmpty()) {
      Guessed first = misguessed.get(0);
      throw new BadInputException(
          Message.of(
              "'"
                  + first.path()
                  + "' is "
                  + first.given()
                  + ", and "
                  + name
                  + " has it as a string of nulls; ",
              Misfits.widening(name, declarations(Guessed::given)),
              ", or keep it as text with ",
              Option.SCHEMA.with("'" + declarations(any -> Type.STRING) + "'")));
    }
  }

  private String declarations(Function<Guessed, Type> type) {
    return misguessed.stream()
        .map(each -> each.as(type.apply(each)))
        .collect(Collectors.joining(", "));
  }

  private static Field relaxed(Field field) {
    List<Field> children = new ArrayList<>(field.children());
    int first = field.storedType() instanceof Type.MapOf ? 1 : 0;
    if (!field.isConvertedGroup()) {
      children.subList(first, children.size()).replaceAll(Conforming::relaxed);
    }
    return field.withChildren(children).nullable(field.annotation().canBeNull());
  }

  private void requireGrowth(String kind, String path) {
    if (layout.keys().contains(path)) {
      throw new BadInputException(
          Message.of(
              name
                  + " computes its key '"
                  + path
                  + "', and the new rows have a column of that name",
              "; drop the column"));
    } else if (!mayGrow) {
      throw new BadInputException(
          Message.of(
              name + " has no " + kind + " '" + path + "'; add it with ",
              Option.UNION_BY_NAME,
              ", or drop it"));
    }
    hasGrown = true;
  }

  private Projection.Pick pick(Column column, int source) {
    return new Projection.Pick(
        column, source, source < 0 ? column.name() : rows.columns().all().get(source).name(), null);
  }

  private Relation picking(List<Projection.Pick> picks) {
    List<Column> own = rows.columns().all();
    Projection wanted = new Projection(picks);
    TableScan scan = rows.properties().keepsRows() ? rows.onlyScan() : null;
    boolean isText =
        scan != null && !scan.format().traits().storesTypes() && !scan.types().changesStoredTypes();
    boolean keepsTypes =
        picks.stream()
            .allMatch(
                pick ->
                    pick.source() < 0
                        || own.get(pick.source()).type().equals(pick.column().type()));
    boolean hasVoid = fields.stream().anyMatch(field -> field.anyMatch(Field::isVoid));
    boolean keepsNames =
        picks.stream().allMatch(pick -> pick.sourceName().equals(pick.column().name()));
    boolean isInPlace =
        keepsNames
            && (wanted.keepsAll(own.size())
                || (isText
                    && rows.selection() == null
                    && requireNonNull(scan).format().traits().namesColumnsInRows()
                    && picks.stream().filter(pick -> pick.source() >= 0).count() == own.size()));
    if (wanted.columns().equals(own) && !hasVoid) {
      return rows;
    }
    Origin origin = Origin.of("write").part("convert");
    Plan<RowRef> plan =
        NumbersKept.of(picks, rows)
            .map(check -> check.requiredOf(rows.base(), origin))
            .orElseGet(rows::base);
    List<Column> columns = wanted.columns();
    if (!isText) {
      Retyping retyping = new Retyping(own, wanted);
      plan =
          keepsTypes && own.stream().noneMatch(Column::isFormatted)
              ? Relation.projected(
                  plan, origin, wanted.as(columns.stream().map(Column::unformatted).toList()))
              : plan.then(
                  Step.pure(origin, (partition, blocks, task) -> retyping.apply(blocks, task)));
      columns = columns.stream().map(Column::unformatted).toList();
    } else if (!isInPlace) {
      plan = Relation.projected(plan, origin, wanted);
    }
    if (hasVoid) {
      FieldsFit fit = new FieldsFit(List.copyOf(fields), Projection.all(columns));
      plan = plan.then(Step.pure(origin, (partition, blocks, task) -> fit.require(blocks)));
    }
    return new Relation(
        rows.divvy(),
        plan,
        Columns.of(columns),
        null,
        rows.order(),
        rows.verb() instanceof Verb.Repartition verb ? verb.among(columns) : rows.verb(),
        rows.scans(),
        new Relation.Properties(rows.properties().keepsRows(), false, false));
  }
}
