package dev.divvy.table;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One written file that has no name yet.
 *
 * @param stagedId null in a dry run, and on standard output
 */
record Part(@Nullable String stagedId, long rows, OptionalLong bytes) implements Serializable {
  /** The staged file of each part, under the same paths. */
  static Map<String, String> stagedIds(Map<String, Part> parts) {
    Map<String, String> ids = new LinkedHashMap<>();
    parts.forEach((path, part) -> ids.put(path, requireNonNull(part.stagedId())));
    return ids;
  }
}
