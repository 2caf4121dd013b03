package dev.divvy.report;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * What fixes a finding.
 *
 * @param inCode the change to a program, such as {@code add .rebalance(8) after filter at
 *     Orders.java:42}
 * @param command the command and its options, such as {@code rebalance -n 8}, but without input and
 *     output; empty if only a program can have this finding
 * @param rewritesInput whether it fixes the files that were read, and not the job that read them
 */
public record Remedy(String inCode, List<String> command, boolean rewritesInput)
    implements Serializable {
  /** Writes files again at the default size. */
  public static final Remedy REWRITE =
      new Remedy(
          "write them again with .rebalance(Target.size(\"128MB\"))", List.of("rebalance"), true);

  /** The same, with one more call in the program and its words in the command. */
  public Remedy and(String call, String... words) {
    return new Remedy(
        inCode + " and " + call,
        Stream.concat(command.stream(), Stream.of(words)).toList(),
        rewritesInput);
  }
}
