package dev.divvy.table.internal.schema;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Runner;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.Annotation;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Vector;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the fields that have another type than in other files, and no value in their own. A writer
 * has to guess the type of such a field, as pandas takes an empty column of CSV for doubles. Only
 * the fields on whose type files disagree are read.
 */
public final class EmptyFields {
  /** Looks into a file. */
  public interface Probe<F> extends Serializable {
    /** Whether some entry of a leaf has at least this definition level. */
    boolean reaches(F file, int leaf, int def, Task task);
  }

  /**
   * A field of one file.
   *
   * @param type tells it from a field of any other type or meaning
   * @param leaf the first that lies below it
   * @param def the definition level from which it is not null
   */
  public record Part(List<String> path, String type, boolean isNullable, int leaf, int def)
      implements Serializable {
    /** What it is matched by among files. */
    private List<String> key() {
      return path.stream().map(ColumnNames::fold).toList();
    }
  }

  private record Candidate<F>(F file, Part field) implements Serializable {}

  private EmptyFields() {}

  /**
   * All of a file's fields that have a type, but for the insides of variants.
   *
   * @param meaningOf what else the file says about the type of the field at a path
   */
  public static List<Part> partsOf(List<Field> fields, Function<List<String>, String> meaningOf) {
    List<Part> parts = new ArrayList<>();
    addParts(fields, List.of(), 0, 0, meaningOf, parts);
    // Names that differ only in case are no versions of one field if a file has both.
    Map<List<String>, Long> counts =
        parts.stream().collect(Collectors.groupingBy(Part::key, Collectors.counting()));
    parts.removeIf(part -> requireNonNull(counts.get(part.key())) > 1);
    return parts;
  }

  private static void addParts(
      List<Field> fields,
      List<String> above,
      int firstLeaf,
      int parentDef,
      Function<List<String>, String> meaningOf,
      List<Part> parts) {
    int leaf = firstLeaf;
    for (Field field : fields) {
      List<String> path = below(above, field.name());
      int def = field.isNullable() ? parentDef + 1 : parentDef;
      if (!field.isVoid() && field.leafCount() > 0) {
        parts.add(
            new Part(
                path, StoredType.of(field) + meaningOf.apply(path), field.isNullable(), leaf, def));
      }
      if (!field.isConvertedGroup()) {
        addParts(field.children(), path, leaf, field.repeats() ? def + 1 : def, meaningOf, parts);
      }
      leaf += field.leafCount();
    }
  }

  static List<String> below(List<String> path, String name) {
    return Stream.concat(path.stream(), Stream.of(name)).toList();
  }

  /**
   * For each file that has any, the paths of the fields that take their type from other files.
   *
   * @param parts of each file; files with the same fields should share one list
   */
  public static <F> Map<F, Set<List<String>>> givingWay(
      List<F> files, List<List<Part>> parts, Probe<F> probe, Runner runner) {
    List<List<Candidate<F>>> disputes = disputes(files, parts);
    if (disputes.isEmpty()) {
      return Map.of();
    }
    Set<Candidate<F>> empty =
        emptyAmong(disputes.stream().flatMap(List::stream).toList(), probe, runner);
    Map<F, Set<List<String>>> found = new HashMap<>();
    for (List<Candidate<F>> dispute : disputes) {
      List<Candidate<F>> open = dispute.stream().filter(each -> !liesInAny(each, found)).toList();
      List<Candidate<F>> filled = open.stream().filter(each -> !empty.contains(each)).toList();
      Set<String> types =
          (filled.isEmpty() ? open.stream().limit(1) : filled.stream())
              .map(each -> each.field().type())
              .collect(Collectors.toSet());
      for (Candidate<F> each : open) {
        if (!types.contains(each.field().type())) {
          found.computeIfAbsent(each.file(), first -> new HashSet<>()).add(each.field().path());
        }
      }
    }
    return found;
  }

  private static <F> boolean liesInAny(Candidate<F> inner, Map<F, Set<List<String>>> found) {
    List<String> path = inner.field().path();
    return found.getOrDefault(inner.file(), Set.of()).stream()
        .anyMatch(
            outer -> outer.size() < path.size() && outer.equals(path.subList(0, outer.size())));
  }

  /**
   * For each field that has several types, its declaration in each file. Outer fields come first.
   */
  private static <F> List<List<Candidate<F>>> disputes(List<F> files, List<List<Part>> parts) {
    IdentityHashMap<List<Part>, List<Part>> disputed = new IdentityHashMap<>();
    parts.forEach(own -> disputed.put(own, own));
    Map<List<String>, Set<String>> types =
        disputed.keySet().stream()
            .flatMap(List::stream)
            .collect(
                Collectors.groupingBy(
                    Part::key, Collectors.mapping(Part::type, Collectors.toSet())));
    disputed.replaceAll(
        (own, all) ->
            all.stream().filter(part -> requireNonNull(types.get(part.key())).size() > 1).toList());
    Map<List<String>, List<Candidate<F>>> disputes = new LinkedHashMap<>();
    for (int i = 0; i < files.size(); i++) {
      for (Part field : requireNonNull(disputed.get(parts.get(i)))) {
        disputes
            .computeIfAbsent(field.key(), first -> new ArrayList<>())
            .add(new Candidate<>(files.get(i), field));
      }
    }
    return disputes.values().stream()
        .sorted(Comparator.comparingInt(dispute -> dispute.get(0).field().path().size()))
        .toList();
  }

  private static <F> Set<Candidate<F>> emptyAmong(
      List<Candidate<F>> all, Probe<F> probe, Runner runner) {
    try (Job job = runner.startJob("look for empty columns").withoutAdvice()) {
      List<Boolean> areEmpty =
          job.probeEach("columns", all, (each, task) -> isEmpty(each, probe, task));
      return IntStream.range(0, all.size())
          .filter(areEmpty::get)
          .mapToObj(all::get)
          .collect(Collectors.toSet());
    }
  }

  private static <F> boolean isEmpty(Candidate<F> candidate, Probe<F> probe, Task task) {
    Part field = candidate.field();
    try {
      return field.isNullable()
          && !probe.reaches(candidate.file(), field.leaf(), field.def(), task);
    } catch (BadInputException e) {
      return false; // The job that reads the rows reports the damage.
    }
  }

  /** Whether some of these entries has at least this definition level. */
  public static boolean reaches(Vector leaf, int def) {
    return IntStream.range(0, leaf.entries).anyMatch(entry -> leaf.def(entry) >= def);
  }

  /** A file's fields, of which those at these paths have no type. They keep their leaves. */
  public static List<Field> untyped(List<Field> fields, Set<List<String>> paths) {
    return paths.isEmpty() ? fields : untyped(fields, List.of(), paths);
  }

  private static List<Field> untyped(
      List<Field> fields, List<String> above, Set<List<String>> paths) {
    List<Field> all = new ArrayList<>();
    for (Field field : fields) {
      List<String> path = below(above, field.name());
      all.add(
          paths.contains(path)
              ? field.with(field.annotation().withMark(Annotation.VOID))
              : field.withChildren(untyped(field.children(), path, paths)));
    }
    return all;
  }
}
