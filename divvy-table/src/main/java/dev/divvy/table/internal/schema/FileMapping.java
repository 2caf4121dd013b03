package dev.divvy.table.internal.schema;

import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Leaf;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How the rows of one file become rows of other fields.
 *
 * @param fields the wanted ones, with the conversions by which this file's values are decoded
 * @param sources for each of their leaves
 */
public record FileMapping(List<Field> fields, List<LeafSource> sources) implements Serializable {
  /**
   * Maps a file onto a {@link SchemaUnion} that it is part of. A VARIANT keeps its file's
   * shredding.
   *
   * @param declared what the user has declared for the leaf at a path, if anything
   */
  static FileMapping toUnion(
      List<Field> union, List<Field> own, Function<List<String>, @Nullable Column> declared) {
    return new Walk(true, declared).map(union, own);
  }

  /** Maps a file that {@link TableMapping} has renamed onto the fields that its table declares. */
  public static FileMapping toTable(List<Field> declared, List<Field> own) {
    return new Walk(false, path -> null).map(declared, own);
  }

  /** Whether the file has all the wanted leaves, in the wanted types. */
  public boolean keepsTypes() {
    return sources.stream()
        .allMatch(
            source -> source instanceof LeafSource.Same || source instanceof LeafSource.Relevelled);
  }

  /** Whether each wanted leaf is the file's own at that position, as it is. */
  public boolean isIdentity() {
    return IntStream.range(0, sources.size())
        .allMatch(i -> sources.get(i) instanceof LeafSource.Same same && same.leaf() == i);
  }

  /** Maps some rows of the file, of which the first has this position in it. */
  public ColumnBatch apply(ColumnBatch rows, String file, long firstRow) {
    List<Field> bare = fields.stream().map(Field::withoutAnnotations).toList();
    List<Leaf> shapes = bare.stream().flatMap(field -> field.leaves().stream()).toList();
    List<Vector> own = rows.leaves();
    List<Vector> leaves = new ArrayList<>();
    for (LeafSource source : sources) {
      Leaf shape = shapes.get(leaves.size());
      leaves.add(
          source.leaf() < 0
              ? source.generate(shape, firstRow, rows.rows())
              : source.adapt(own.get(source.leaf()).compact(), shape, file, firstRow));
    }
    return ColumnBatch.ofLeaves(bare, leaves, rows.rows());
  }

  /**
   * A place inside a field that both schemas have.
   *
   * @param firstLeaf the file's first leaf below it
   * @param defs for each of the file's definition levels down to here, the wanted one
   * @param maxRep how many lists and maps lie around it
   */
  private record Place(List<String> path, int firstLeaf, List<Integer> defs, int maxRep) {}

  /** Goes through both schemas, and collects the sources of the wanted leaves in their order. */
  private static final class Walk {
    private final boolean keepsShredding;
    private final Function<List<String>, @Nullable Column> declared;
    private final List<LeafSource> sources = new ArrayList<>();

    Walk(boolean keepsShredding, Function<List<String>, @Nullable Column> declared) {
      this.declared = declared;
      this.keepsShredding = keepsShredding;
    }

    FileMapping map(List<Field> wanted, List<Field> own) {
      return new FileMapping(
          children(wanted, own, false, new Place(List.of(), 0, List.of(0), 0)), sources);
    }

    private List<Field> children(
        List<Field> wanted, List<Field> own, boolean areInner, Place parent) {
      int[] matches = SchemaUnion.match(wanted, own, areInner);
      int[] firstLeaves = new int[own.size() + 1];
      for (int i = 0; i < own.size(); i++) {
        firstLeaves[i + 1] = firstLeaves[i] + own.get(i).leafCount();
      }
      List<Field> mapped = new ArrayList<>();
      for (int i = 0; i < matches.length; i++) {
        Field field = wanted.get(i);
        Field found = matches[i] < 0 ? null : own.get(matches[i]);
        if (found == null
            || (found.isVoid() && !(found.isLeaf() && StoredType.isSame(field, found)))) {
          sources.addAll(Collections.nCopies(field.leafCount(), nulls(parent)));
          mapped.add(field);
        } else if (found.isLeaf() && !field.isLeaf() && !field.isConvertedGroup()) {
          LeafSource onlyNulls =
              new LeafSource.OnlyNulls(
                  absent(parent.firstLeaf() + firstLeaves[matches[i]], parent),
                  EmptyFields.below(parent.path(), found.name()),
                  found.type() + ", and cannot become " + field.type());
          sources.addAll(Collections.nCopies(field.leafCount(), onlyNulls));
          mapped.add(field);
        } else {
          boolean isOwn = keepsShredding && (field.isConvertedGroup() || found.isConvertedGroup());
          mapped.add(
              field(
                  isOwn ? found.named(field.name()).nullable(field.isNullable()) : field,
                  found,
                  parent,
                  parent.firstLeaf() + firstLeaves[matches[i]]));
        }
      }
      return mapped;
    }

    private static LeafSource nulls(Place parent) {
      return parent.path().isEmpty()
          ? new LeafSource.Constant(new ValueList(0, 0, 0))
          : absent(parent.firstLeaf(), parent);
    }

    private static LeafSource.Absent absent(int leaf, Place parent) {
      List<Integer> defs = new ArrayList<>(parent.defs());
      defs.addAll(Collections.nCopies(Byte.MAX_VALUE, last(defs)));
      return new LeafSource.Absent(leaf, defs, parent.maxRep());
    }

    private Field field(Field wanted, Field own, Place parent, int firstLeaf) {
      List<String> path = new ArrayList<>(parent.path());
      path.add(wanted.name());
      List<Integer> defs = new ArrayList<>(parent.defs());
      if (own.isNullable()) {
        defs.add(last(defs) + 1);
      } else if (wanted.isNullable()) {
        defs.set(defs.size() - 1, last(defs) + 1);
      }
      if (wanted.repeats()) {
        defs.add(last(defs) + 1);
      }
      if (!wanted.isLeaf()) {
        Place place =
            new Place(path, firstLeaf, defs, parent.maxRep() + (wanted.repeats() ? 1 : 0));
        return wanted.withChildren(
            children(wanted.children(), own.children(), wanted.repeats(), place));
      }
      LeafSource.Relevelled levels = new LeafSource.Relevelled(firstLeaf, defs);
      Column column = declared.apply(path);
      if (column != null && !(StoredType.isSame(wanted, own) && own.type().equals(column.type()))) {
        Field from = Widening.plain(own).withConversion(own.conversion());
        Field to = Widening.plain(wanted).nullable(wanted.isNullable());
        sources.add(new LeafSource.Recast(levels, new LeafCast(from, to, column, path)));
        return wanted.withConversion(null);
      } else if (StoredType.isSame(wanted, own)) {
        sources.add(last(defs) == defs.size() - 1 ? new LeafSource.Same(firstLeaf) : levels);
      } else {
        sources.add(
            new LeafSource.Widened(
                levels,
                Widening.plain(own),
                Widening.plain(wanted),
                path,
                StoredType.inWords(wanted)));
      }
      return wanted.withConversion(own.conversion());
    }

    private static int last(List<Integer> defs) {
      return defs.get(defs.size() - 1);
    }
  }
}
