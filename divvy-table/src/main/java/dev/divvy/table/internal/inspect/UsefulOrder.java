package dev.divvy.table.internal.inspect;

import dev.divvy.internal.advice.Remedies;
import dev.divvy.report.Lookup;
import dev.divvy.report.Remedy;
import java.util.List;

/**
 * The order that lets queries on some files skip, and that a remedy must therefore keep.
 *
 * @param keys none if they have no such order
 * @param isCurve whether they are clustered, and not sorted
 * @param isMeant whether queries are known to rely on it, and the rows do not just happen to have
 *     it
 */
record UsefulOrder(List<String> keys, boolean isCurve, boolean isMeant) {
  static final UsefulOrder NONE = new UsefulOrder(List.of(), false, false);

  /** A look-up that reads no more than this share of the row groups profits from their order. */
  private static final double WELL_PRUNED = 0.35;

  /** With the one that holds a value, a look-up of sorted rows may read a neighbour. */
  private static final double READ_IF_SORTED = 1.5;

  private static final int MAX_KEYS = 4;

  /** Takes whether the user has asked about these look-ups. No rows are clustered by chance. */
  static UsefulOrder shownBy(List<Lookup> lookups, boolean areAsked) {
    List<Lookup> pruned =
        lookups.stream().filter(lookup -> lookup.shareOfRowGroups() <= WELL_PRUNED).toList();
    List<String> sorted =
        pruned.stream()
            .filter(lookup -> lookup.rowGroupsRead() <= READ_IF_SORTED)
            .map(Lookup::column)
            .limit(1)
            .toList();
    return sorted.isEmpty()
        ? new UsefulOrder(
            pruned.stream().map(Lookup::column).limit(MAX_KEYS).toList(),
            pruned.size() > 1,
            pruned.size() > 1 || (areAsked && !pruned.isEmpty()))
        : new UsefulOrder(sorted, false, areAsked);
  }

  /**
   * So many row groups in a folder let a look-up of any of the keys skip about three quarters of
   * them or more. Along a curve through k keys, it reads about one in the k-th root of their
   * number.
   */
  long rowGroupsNeeded() {
    return 1L << (2 * (1 + (isCurve ? keys.size() : 1)));
  }

  Remedy addTo(Remedy remedy) {
    return remedy.and(
        (isCurve ? ".clusterBy(" : ".sortBy(") + Remedies.quoted(keys) + ")",
        isCurve ? "--cluster-by" : "--sort-by",
        String.join(",", keys));
  }
}
