package dev.divvy.table.internal.format.parquet;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.ValueList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes one schema of several files', and finds each file's way into it. */
final class SchemaUnion {
  private final String firstFile;
  private final String file;
  private final boolean byName;

  /**
   * Prepares to add a file's schema to that of the files before it.
   *
   * @param byName whether fields may be missing, or have a narrower type
   */
  SchemaUnion(String firstFile, String file, boolean byName) {
    this.firstFile = firstFile;
    this.file = file;
    this.byName = byName;
  }

  ParquetSchema merge(ParquetSchema known, ParquetSchema added) {
    return known.withFields(mergeChildren(known.root, added.root, "", false));
  }

  private List<Node> mergeChildren(Node known, Node added, String path, boolean isWrapper) {
    int[] matches = match(known, added, isWrapper);
    List<Node> merged = new ArrayList<>();
    Set<Integer> taken = new HashSet<>();
    for (int i = 0; i < matches.length; i++) {
      Node child = known.children.get(i);
      if (!byName && matches[i] < 0) {
        throw differs(path + child.name(), "is missing", true);
      }
      merged.add(
          matches[i] < 0
              ? child.optional()
              : merge(
                  child, added.children.get(matches[i]), path + child.name(), holdsWrapper(known)));
      taken.add(matches[i]);
    }
    for (int i = 0; i < added.children.size(); i++) {
      if (!taken.contains(i) && !byName) {
        throw differs(path + added.children.get(i).name(), "is new", true);
      } else if (!taken.contains(i)) {
        merged.add(added.children.get(i).optional());
      }
    }
    return merged;
  }

  private Node merge(Node known, Node added, String path, boolean isWrapper) {
    if (known.isConvertedGroup() && added.isConvertedGroup()) {
      // Each file's rows are decoded by its own shredding.
      return added.isRequired() ? known : known.optional();
    } else if (known.isNullType() != added.isNullType()
        && !known.isRepeated()
        && !added.isRepeated()) {
      return (known.isNullType() ? added.named(known.name()) : known).optional();
    } else if (byName && known.isNullType() && added.isNullType()) {
      return known.optional();
    } else if (!known.describe().equals(added.describe())) {
      Node wider = Widening.common(known, added);
      if (wider == null || !byName) {
        throw differs(path, "is " + added.inWords() + ", not " + known.inWords(), wider != null);
      }
      return merge(known.withTypeOf(wider), added.withTypeOf(wider), path, isWrapper);
    } else if (known.logical() != null && known.kind() == null && !known.equals(added)) {
      throw differs(
          path, "has a type that this release does not know, and is declared otherwise", false);
    } else if (holdsWrapper(known) != holdsWrapper(added)) {
      throw differs(path, "has its elements in another layout", false);
    } else if (known.isRepeated() != added.isRepeated()) {
      throw differs(path, "is repeated in only one of them", false);
    } else if (!byName && !known.name().equals(added.name())) {
      throw differs(path, "is called '" + added.name() + "'", true);
    } else if (idOf(known).isPresent()
        && idOf(added).isPresent()
        && !idOf(known).equals(idOf(added))) {
      throw differs(path, "has another field id", false);
    } else if (!byName && !idOf(known).equals(idOf(added))) {
      throw differs(path, "has a field id in only one of them", true);
    }
    Node merged = known.withChildren(mergeChildren(known, added, path + ".", isWrapper));
    return added.isRequired() ? merged : merged.optional();
  }

  private static OptionalInt idOf(Node node) {
    return node.element.isSetField_id()
        ? OptionalInt.of(node.element.getField_id())
        : OptionalInt.empty();
  }

  /** Whether its child only wraps an element or an entry, and is no struct of the user's. */
  private static boolean holdsWrapper(Node node) {
    return FieldTypes.isMap(node) || (FieldTypes.isList(node) && FieldTypes.wrapsElements(node));
  }

  /** Writers name the insides of lists and maps as they please, so those go by position. */
  private static int[] match(Node known, Node added, boolean isWrapper) {
    return (isWrapper || FieldTypes.isList(known) || FieldTypes.isMap(known))
            && known.children.size() == added.children.size()
        ? IntStream.range(0, known.children.size()).toArray()
        : ColumnNames.align(
            known.children.stream().map(Node::name).toList(),
            added.children.stream().map(Node::name).toList());
  }

  private BadInputException differs(String path, String how, boolean unionWouldDo) {
    return new BadFileException(
        BadFileException.Kind.SCHEMA_MISMATCH,
        file,
        file
            + " has another schema than "
            + firstFile
            + ": '"
            + path
            + "' "
            + how
            + (unionWouldDo
                ? "; give ReadOptions.unionByName to join them, with nulls for what is missing and the wider of two types"
                : "; no type holds both unchanged, so write them apart, or use InPlace.rebalance, which keeps them apart"));
  }

  /**
   * The union as one of the schemas that made it has to be decoded: with that one's conversions.
   */
  static ParquetSchema decodedLike(ParquetSchema union, ParquetSchema own) {
    return new ParquetSchema(decodedLike(union.root, own.root, false));
  }

  private static Node decodedLike(Node wanted, Node own, boolean isWrapper) {
    if (own.isNullType()) {
      return wanted;
    } else if (wanted.isConvertedGroup() || own.isConvertedGroup()) {
      Node named = own.named(wanted.name());
      return wanted.isRequired() ? named : named.optional();
    }
    int[] matches = match(wanted, own, isWrapper);
    List<Node> children = new ArrayList<>(wanted.children);
    for (int i = 0; i < matches.length; i++) {
      if (matches[i] >= 0) {
        children.set(
            i, decodedLike(children.get(i), own.children.get(matches[i]), holdsWrapper(wanted)));
      }
    }
    return wanted.withChildren(children).withConversion(own.conversion);
  }

  /** For each leaf of a union, where it comes from in one of the schemas that made it. */
  static List<LeafSource> sources(ParquetSchema union, ParquetSchema own) {
    List<LeafSource> sources = new ArrayList<>();
    addSources(union.root, own.root, 0, List.of(0), 0, null, sources);
    return sources;
  }

  /**
   * Walks a group that both schemas have.
   *
   * @param defs for each of the file's definition levels down to here, the union's
   * @param parent of {@code wanted}, or null for the root
   */
  private static void addSources(
      Node wanted,
      Node own,
      int firstLeaf,
      List<Integer> defs,
      int maxRep,
      @Nullable Node parent,
      List<LeafSource> sources) {
    if (wanted.isLeaf() && !wanted.describe().equals(own.describe())) {
      sources.add(
          new LeafSource.Widened(
              new LeafSource.Relevelled(firstLeaf, defs),
              Widening.plain(own),
              Widening.plain(wanted)));
      return;
    } else if (wanted.isLeaf()) {
      sources.add(
          defs.get(defs.size() - 1) == defs.size() - 1
              ? new LeafSource.Same(firstLeaf)
              : new LeafSource.Relevelled(firstLeaf, defs));
      return;
    }
    int[] matches = match(wanted, own, parent != null && holdsWrapper(parent));
    int[] firstLeaves = new int[own.children.size() + 1];
    for (int i = 0; i < own.children.size(); i++) {
      firstLeaves[i + 1] = firstLeaves[i] + own.children.get(i).leaves();
    }
    int here = defs.get(defs.size() - 1);
    for (int i = 0; i < matches.length; i++) {
      Node child = wanted.children.get(i);
      List<Integer> below = new ArrayList<>(defs);
      if (matches[i] < 0 || (own.children.get(matches[i]).isNullType() && !child.isNullType())) {
        below.addAll(Collections.nCopies(Byte.MAX_VALUE, here));
        LeafSource nulls =
            parent == null
                ? new LeafSource.Constant(new ValueList(0, 0, 0))
                : new LeafSource.Absent(firstLeaf, below, maxRep);
        sources.addAll(Collections.nCopies(child.leaves(), nulls));
        continue;
      }
      Node ownChild = own.children.get(matches[i]);
      if (!ownChild.isRequired()) {
        below.add(here + 1);
      } else if (!child.isRequired()) {
        below.set(below.size() - 1, here + 1);
      }
      addSources(
          child,
          ownChild,
          firstLeaf + firstLeaves[matches[i]],
          below,
          maxRep + (child.isRepeated() ? 1 : 0),
          wanted,
          sources);
    }
  }
}
