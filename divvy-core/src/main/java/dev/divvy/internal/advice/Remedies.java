package dev.divvy.internal.advice;

import dev.divvy.report.Remedy;
import java.util.List;
import java.util.stream.Collectors;

/** The remedies that several findings share. */
public final class Remedies {
  private Remedies() {}

  static Remedy rebalanceInPlaceOf(CallSite verb, int count) {
    return new Remedy(
        "replace " + verb + " with rebalance(" + count + ")",
        List.of("rebalance", "-n", Integer.toString(count)),
        false);
  }

  static Remedy inCode(String change) {
    return new Remedy(change, List.of(), false);
  }

  /** Names as the arguments of a call in Java. */
  public static String quoted(List<String> names) {
    return names.stream()
        .map(name -> '"' + name.replace("\\", "\\\\").replace("\"", "\\\"") + '"')
        .collect(Collectors.joining(", "));
  }
}
