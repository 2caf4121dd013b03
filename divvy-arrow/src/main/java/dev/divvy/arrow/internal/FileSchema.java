package dev.divvy.arrow.internal;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.format.parquet.ArrowNodes;
import dev.divvy.table.internal.format.parquet.footer.ArrowField;
import dev.divvy.table.internal.format.parquet.footer.ArrowType;
import dev.divvy.table.internal.format.parquet.footer.LogicalField;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import org.apache.arrow.flatbuf.DictionaryEncoding;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.Type;
import org.jspecify.annotations.Nullable;

/** A file's schema as it is declared, and as it is laid out. */
record FileSchema(ArrowField declared, List<FieldLayout> columns) implements Serializable {
  /** Reads a schema that lies among so many bytes. If they are damaged, it may throw anything. */
  static FileSchema of(Schema schema, int bytes) {
    if (schema.endianness() != Endianness.Little) {
      throw new BadInputException(
          "its numbers are big-endian, which Divvy does not read; write it again with pyarrow on a little-endian machine");
    }
    ArrowField declared;
    try {
      declared = ArrowField.of(schema, bytes);
    } catch (ArrowType.UnknownException e) {
      throw ArrowNodes.refusal(String.valueOf(e.getMessage()));
    }
    List<Long> ids = new ArrayList<>();
    check(declared.children(), schema::fields, ids);
    return new FileSchema(
        declared, FieldLayout.of(declared, ArrowNodes.fieldsOf(declared), ids.iterator()));
  }

  /** Refuses what no schema may say, and collects the ids of the dictionaries. */
  private static void check(
      List<ArrowField> fields, IntFunction<org.apache.arrow.flatbuf.Field> tables, List<Long> ids) {
    for (int i = 0; i < fields.size(); i++) {
      ArrowField field = fields.get(i);
      ArrowType type = field.type();
      var table = tables.apply(i);
      DictionaryEncoding encoding = table.dictionary();
      if (encoding != null) {
        int bits = requireNonNull(field.dictionary()).bits();
        DamageException.unless(
            Set.of(8, 16, 32, 64).contains(bits), "a dictionary has indices of an odd size");
        ids.add(encoding.id());
      }
      DamageException.unless(
          switch (type.id()) {
            case Type.Map ->
                field.children().size() == 1 && field.children().get(0).type().id() == Type.Struct_;
            case Type.FixedSizeList -> type.parameter(0) >= 0;
            case Type.Duration -> type.parameter(0) >= 0 && type.parameter(0) <= 3;
            default -> type.kind() != LogicalField.Kind.LEAF || field.children().isEmpty();
          },
          "a field does not fit its type");
      check(field.children(), table::children, ids);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FileSchema that
        && declared.equals(that.declared)
        && ids().equals(that.ids());
  }

  private List<Long> ids() {
    return FieldLayout.leavesOf(columns).stream().map(FieldLayout::dictionaryId).toList();
  }

  @Override
  public int hashCode() {
    return declared.children().size();
  }
}
