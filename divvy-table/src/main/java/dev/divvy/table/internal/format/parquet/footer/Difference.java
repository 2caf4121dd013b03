package dev.divvy.table.internal.format.parquet.footer;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * A field that means one thing in some files, and another in others.
 *
 * @param subject such as {@code column 'took'}
 * @param here completes "it is", as {@link Meaning#text} does
 */
public record Difference(String subject, String here, String there) {
  /** The first field whose meanings are not the same on both sides. Letter case is not compared. */
  static Optional<Difference> between(List<Meaning> here, List<Meaning> there) {
    Map<String, Set<String>> ours = textsByField(here);
    Map<String, Set<String>> theirs = textsByField(there);
    for (String field : Stream.concat(ours.keySet().stream(), theirs.keySet().stream()).toList()) {
      Set<String> a = ours.getOrDefault(field, Set.of());
      Set<String> b = theirs.getOrDefault(field, Set.of());
      if (!a.equals(b)) {
        return Optional.of(
            new Difference(
                field.isEmpty() ? "the table" : "column '" + field + "'", only(a, b), only(b, a)));
      }
    }
    return Optional.empty();
  }

  private static Map<String, Set<String>> textsByField(List<Meaning> meanings) {
    Map<String, Set<String>> texts = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Meaning meaning : meanings) {
      texts
          .computeIfAbsent(String.join(".", meaning.path()), first -> new TreeSet<>())
          .add(meaning.text());
    }
    return texts;
  }

  private static String only(Set<String> texts, Set<String> others) {
    return texts.stream().filter(text -> !others.contains(text)).findFirst().orElse("");
  }

  public boolean isOfZone() {
    return here.startsWith(Meaning.IN_ZONE) || there.startsWith(Meaning.IN_ZONE);
  }

  /** Such as "column 'took' is a duration in seconds in a.parquet, but not in b.parquet". */
  public String describe(String nameOfHere, String nameOfThere) {
    return here.isEmpty()
        ? new Difference(subject, there, here).describe(nameOfThere, nameOfHere)
        : subject
            + " is "
            + here
            + " in "
            + nameOfHere
            + ", but "
            + (there.isEmpty() ? "not" : there)
            + " in "
            + nameOfThere;
  }
}
