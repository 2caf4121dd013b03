package dev.divvy.eventlog;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where in the user's code a stage comes from.
 *
 * @param action the line of its action, or ""
 * @param traced what {@code pydivvy.trace} has noted: for each call, oldest first, a line with the
 *     call, a tab and its place
 */
record CallSites(String action, String traced) {
  private static final Pattern SHORT =
      Pattern.compile("[\\w$]+ at (?:.*[/\\\\])?([^/\\\\]+\\.(?:py|java|scala|kt):[1-9]\\d*)");
  private static final Pattern FRAME =
      Pattern.compile(
          "(?m)^(?!(?:[\\w.@]+/)?(?:org\\.apache\\.spark|java|jdk|sun|scala|py4j)\\.)\\S+\\((\\w+\\.(?:java|scala|kt):\\d+)\\)$");
  private static final Pattern NOT_THE_USERS =
      Pattern.compile(
          "(.*MethodAccessor\\w*|\\w*MethodHandleAccessor|CompletableFuture|FutureTask|ThreadPoolExecutor|PythonRDD|SparkHadoopWriter|SerDeUtil)\\..*");

  /** Takes a call site in its short form, and as a stack. */
  static String lineOf(String site, String stack) {
    Matcher line = SHORT.matcher(site);
    if (line.matches() && !NOT_THE_USERS.matcher(line.group(1)).matches()) {
      return line.group(1);
    }
    Matcher frame = FRAME.matcher(stack);
    return frame.find() ? frame.group(1) : "";
  }

  /**
   * The newest traced call that is just like one, or else of the same method; or else the action.
   */
  Optional<String> find(String call) {
    String method = call.replaceFirst("(?s)^(\\w+\\.)*(\\w+).*", "$2(");
    return newest(call)
        .or(() -> newest(method))
        .or(() -> Optional.of(action).filter(line -> !line.isEmpty()));
  }

  private Optional<String> newest(String start) {
    return traced
        .lines()
        .filter(line -> line.startsWith(start))
        .reduce((older, newer) -> newer)
        .map(line -> line.substring(line.lastIndexOf('\t') + 1));
  }
}
