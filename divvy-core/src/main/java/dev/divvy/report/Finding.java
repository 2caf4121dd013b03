package dev.divvy.report;

import dev.divvy.error.Message;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Something about the data or the job that its owner should know.
 *
 * @param text the message, with the options that it names as data
 * @param remedy null where there is nothing to fix
 */
public record Finding(Kind kind, Message text, @Nullable Remedy remedy) implements Serializable {
  /** What a finding is about. Its text is the name that users see, such as {@code hot-key}. */
  public enum Kind {
    EMPTY_PARTITIONS,
    SKEW,
    SMALL_PARTITIONS,
    LARGE_PARTITIONS,
    SMALL_ROW_GROUPS,
    OVERLAPPING_RANGES,
    NO_STATISTICS,
    TOO_MANY_FOLDERS,
    SCHEMA_DRIFT,
    DELETED_ROWS,
    DEAD_FILES,
    HOT_KEY,
    NEEDLESS_SHUFFLE,
    LOST_PARALLELISM,
    FEW_KEYS,
    SMALL_FILES_WRITTEN,
    SMALL_FILES_READ,
    UNSPLITTABLE_INPUT,
    SPILL,
    REPEATED_SCAN,
    SKIPPED_LINES,
    SHORT_ROWS,
    KEPT_AS_TEXT,
    ABSENT_COLUMNS,
    NOTHING_TO_DROP,
    REJECTED_ROWS,
    REPEATED_INPUT,
    LOADED_AGAIN,
    REPEATED_KEY,
    UNLIKE_COLUMNS,
    FILES_NOT_READ,
    RE_ENCODED,
    METADATA_DROPPED,
    KEPT_APART,
    SUMMARY_REMOVED,
    OLD_FILE_KEPT,
    UNCHECKED_FOLDERS,
    READ_AS,
    ASSUMED_SNAPSHOT,
    ASSUMED_ZONE,
    CHECKPOINT_FAILED,
    FILES_KEPT,
    COMMITTED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  public Finding(Kind kind, String message) {

    this(kind, message, null);
  }

  public Finding(Kind kind, String message, @Nullable Remedy remedy) {
    this(kind, Message.of(message), remedy);
  }

  public Finding(Kind kind, Message text) {
    this(kind, text, null);
  }

  /** The message, with options as Java spells them. */
  public String message() {
    return text.toString();
  }

  /** Whether its remedy is for the files that were read, and not for the job that read them. */
  public boolean isAboutInput() {
    return remedy != null && remedy.rewritesInput();
  }

  /** The first finding of each kind. */
  public static List<Finding> firstOfEachKind(List<Finding> findings) {
    Map<Kind, Finding> first = new LinkedHashMap<>();
    findings.forEach(finding -> first.putIfAbsent(finding.kind(), finding));
    return List.copyOf(first.values());
  }

  @Override
  public String toString() {
    return kind + ": " + message() + (remedy == null ? "" : "; " + remedy.inCode());
  }
}
