package dev.divvy.eventlog;

import dev.divvy.internal.text.Amounts;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What went wrong in an application. A message may hold the job's values, so none is kept. */
final class Failures {
  private static final Pattern CANCELLED =
      Pattern.compile("(\\[SPARK_JOB_CANCELLED] )?(Job|Stage) \\d+ cancelled");

  /** Adaptive execution cancels the jobs that a new plan does not need. */
  private static final Pattern REPLANNED =
      Pattern.compile("(?i)adaptive|\\bAQE\\b|no longer needed");

  /** The class of what a task has thrown follows the name of its executor. */
  private static final Pattern THROWN =
      Pattern.compile(
          "Lost task [\\d.]+ in stage [^\\n]*?\\): (?:\\w+\\.)*(\\w+(?:Exception|Error)|ExecutorLostFailure)\\b");

  private int failedJobs;
  private int cancelledJobs;
  private int failedQueries;
  private long exitCode;
  private String firstCause = "";

  void jobEnded(JsonObject event) {
    JsonObject result = event.child("Job Result");
    String message = result.child("Exception").text("Message");
    if (!result.text("Result").equals("JobFailed")) {
      return;
    } else if (CANCELLED.matcher(message).lookingAt()) {
      cancelledJobs += REPLANNED.matcher(message).find() ? 0 : 1;
      return;
    }
    Matcher thrown = THROWN.matcher(message);
    if (failedJobs++ == 0 && thrown.find()) {
      firstCause = thrown.group(1);
    }
  }

  void queryEnded(JsonObject event) {
    failedQueries += event.text("errorMessage").isEmpty() ? 0 : 1;
  }

  void applicationEnded(JsonObject event) {
    exitCode = event.number("ExitCode");
  }

  boolean any() {
    return failedJobs + failedQueries > 0 || exitCode != 0;
  }

  List<String> caveats() {
    List<String> caveats = new ArrayList<>();
    if (failedJobs > 0) {
      caveats.add(
          Amounts.count(failedJobs, "job")
              + " failed"
              + (firstCause.isEmpty()
                  ? ""
                  : (failedJobs > 1 ? ", the first with " : " with ") + firstCause));
    } else if (failedQueries > 0) {
      caveats.add(Amounts.count(failedQueries, "SQL execution") + " failed");
    } else if (exitCode != 0) {
      caveats.add("the application failed with exit code " + exitCode);
    }
    if (cancelledJobs > 0) {
      caveats.add(
          Amounts.count(cancelledJobs, "job")
              + (cancelledJobs > 1 ? " were" : " was")
              + " cancelled");
    }
    return caveats;
  }
}
