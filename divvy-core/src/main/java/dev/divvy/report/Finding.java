package dev.divvy.report;

import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Something about the data or the job that its owner should know.
 *
 * @param kind one of {@link #KINDS}
 * @param remedy null where there is nothing to mend
 */
public record Finding(String kind, String message, @Nullable Remedy remedy)
    implements Serializable {
  public static final List<String> KINDS =
      List.of(
          "empty-partitions",
          "skew",
          "small-partitions",
          "large-partitions",
          "small-row-groups",
          "hot-key",
          "needless-shuffle",
          "lost-parallelism",
          "skipped-lines",
          "short-rows",
          "rejected-rows",
          "repeated-input",
          "re-encoded",
          "metadata-dropped");

  public Finding {
    if (!KINDS.contains(kind)) {
      throw new IllegalArgumentException(kind + " is no kind of finding");
    }
  }

  public Finding(String kind, String message) {
    this(kind, message, null);
  }

  /** Whether its remedy is for the files that were read, and not for the job that read them. */
  public boolean isAboutInput() {
    return remedy != null && remedy.rewritesInput();
  }

  /** The first finding of each kind. */
  public static List<Finding> firstOfEachKind(List<Finding> findings) {
    Map<String, Finding> first = new LinkedHashMap<>();
    findings.forEach(finding -> first.putIfAbsent(finding.kind(), finding));
    return List.copyOf(first.values());
  }

  @Override
  public String toString() {
    return kind + ": " + message + (remedy == null ? "" : "; " + remedy.inCode());
  }
}
