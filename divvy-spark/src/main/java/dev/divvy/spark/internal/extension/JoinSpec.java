package dev.divvy.spark.internal.extension;

import dev.divvy.internal.layout.Goal;
import java.io.Serializable;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * What is to become of a write's files. It travels from the rule to the commit protocol among the
 * write's options, which Spark copies into the job's Hadoop settings.
 *
 * @param goal the size of a file, or the number of files in each folder
 * @param mayCut false if the rows of one task have to stay in one file
 * @param text null for Parquet
 */
record JoinSpec(Goal goal, boolean mayCut, @Nullable TextDialect text) implements Serializable {
  private static final String SIZING = "divvy.join";
  private static final String TEXT = "divvy.join.text";

  Map<String, String> toOptions() {
    String sizing = goal.unit() + " " + goal.amount() + " " + mayCut;
    return text == null
        ? Map.of(SIZING, sizing)
        : Map.of(SIZING, sizing, TEXT, text.hasHeader() + " " + text.quote() + " " + text.escape());
  }

  static boolean isAmong(Map<String, String> options) {
    return options.containsKey(SIZING);
  }

  /** It is null for a write that the rule has left alone. */
  static @Nullable JoinSpec of(Configuration job) {
    if (job.get(SIZING) == null) {
      return null;
    }
    String[] sizing = job.get(SIZING).split(" ", -1);
    String[] text = job.get(TEXT, "").split(" ", -1);
    return new JoinSpec(
        new Goal(Goal.Unit.valueOf(sizing[0]), Long.parseLong(sizing[1]), Goal.DEFAULT_TOLERANCE),
        Boolean.parseBoolean(sizing[2]),
        text.length == 1
            ? null
            : new TextDialect(
                Boolean.parseBoolean(text[0]),
                Integer.parseInt(text[1]),
                Integer.parseInt(text[2])));
  }

  boolean isBySize() {
    return goal.unit() == Goal.Unit.BYTES;
  }
}
