package dev.divvy.table.internal.compute;

import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Leaf;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Casts a struct, a list or a map leaf by leaf, where both fields have the same parts. That saves
 * making Java objects of the values when only a leaf's type differs, or what may be null.
 */
final class NestedCast {
  /** In place of the level of a null that the wanted field cannot hold. */
  private static final int FORBIDDEN = -1;

  private final Iterator<Leaf> shapes;
  private final List<Vector> cast = new ArrayList<>();

  private NestedCast(Field wanted) {
    this.shapes = wanted.leaves().iterator();
  }

  /** Returns null if the fields have other parts, or some value does not fit. */
  static @Nullable List<Vector> to(Field wanted, Field own, List<Vector> leaves) {
    NestedCast walk = new NestedCast(wanted);
    return walk.add(wanted, own, leaves, List.of(0)) ? walk.cast : null;
  }

  /** Takes for each definition level above the field the wanted one. */
  private boolean add(Field wanted, Field own, List<Vector> leaves, List<Integer> above) {
    List<Integer> levels = new ArrayList<>(above);
    int level = levels.remove(levels.size() - 1);
    if (own.isNullable()) {
      levels.add(wanted.isNullable() ? level : FORBIDDEN);
    }
    levels.add(wanted.isNullable() ? ++level : level);
    if (own.isLeaf() || wanted.isLeaf()) {
      return own.isLeaf() && wanted.isLeaf() && addLeaf(wanted, own, leaves.get(0), levels);
    } else if (!haveSameParts(wanted, own)) {
      return false;
    } else if (wanted.repeats()) {
      levels.add(level + 1);
    }
    for (Field part : wanted.children()) {
      int index = Field.names(own.children()).indexOf(part.name());
      int first = own.children().subList(0, index).stream().mapToInt(Field::leafCount).sum();
      if (!add(part, own.children().get(index), leaves.subList(first, leaves.size()), levels)) {
        return false;
      }
    }
    return true;
  }

  /** Keys of another type might no longer be distinct. */
  private static boolean haveSameParts(Field wanted, Field own) {
    return own.conversion() == null
        && wanted.conversion() == null
        && own.type().getClass() == wanted.type().getClass()
        && own.children().size() == wanted.children().size()
        && Set.copyOf(Field.names(own.children())).size() == own.children().size()
        && Set.copyOf(Field.names(own.children()))
            .equals(Set.copyOf(Field.names(wanted.children())))
        && !(own.type() instanceof Type.MapOf map
            && !map.key().equals(wanted.children().get(0).type()));
  }

  private boolean addLeaf(Field wanted, Field own, Vector source, List<Integer> levels) {
    ValueList values = Cast.all(own, wanted, source.values);
    byte[] table = new byte[levels.size()];
    for (int level = 0; level < table.length; level++) {
      table[level] = levels.get(level).byteValue();
    }
    byte[] defs = source.defs == null ? null : new byte[source.entries];
    int all = 0;
    for (int entry = 0; defs != null && entry < defs.length; entry++) {
      defs[entry] = table[source.def(entry)];
      all |= defs[entry];
    }
    return values != null
        && all >= 0
        && cast.add(
            new Vector(shapes.next(), source.entries, source.reps, defs, values, source.ids));
  }
}
