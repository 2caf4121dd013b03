package dev.divvy.table;

import static java.util.Objects.requireNonNull;

import dev.divvy.table.format.Gap;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One written file that has no name yet.
 *
 * @param stagedId null in a dry run, and on standard output
 * @param gaps what its task left to be filled
 */
record Part(@Nullable String stagedId, long rows, OptionalLong bytes, List<Gap> gaps)
    implements Serializable {
  Part(@Nullable String stagedId, long rows, OptionalLong bytes) {
    this(stagedId, rows, bytes, List.of());
  }

  /** The staged file of each part, under the same paths. */
  static Map<String, String> stagedIds(Map<String, Part> parts) {
    Map<String, String> ids = new LinkedHashMap<>();
    parts.forEach((path, part) -> ids.put(path, requireNonNull(part.stagedId())));
    return ids;
  }
}
