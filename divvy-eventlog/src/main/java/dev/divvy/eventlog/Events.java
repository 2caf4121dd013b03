package dev.divvy.eventlog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Some lines of a log, as what they do to an {@link Application}.
 *
 * @param lines those that were events, of any kind
 */
record Events(List<Consumer<Application>> changes, int lines, End end) {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(4_000)
                  .maxStringLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private static final Map<String, BiConsumer<Application, JsonObject>> HANDLERS =
      Map.ofEntries(
          Map.entry("SparkListenerLogStart", Application::logStarted),
          Map.entry("SparkListenerEnvironmentUpdate", Application::configured),
          Map.entry("SparkListenerExecutorAdded", (to, event) -> to.executors.add(event)),
          Map.entry("SparkListenerExecutorRemoved", (to, event) -> to.executors.remove(event)),
          Map.entry("SparkListenerStageSubmitted", Application::stageSubmitted),
          Map.entry("DBCEventLoggingListenerMetadata", Application::versionNamed),
          Map.entry("SparkListenerApplicationStart", Application::started),
          Map.entry("SparkListenerJobEnd", (to, event) -> to.failures.jobEnded(event)),
          Map.entry("SparkListenerApplicationEnd", Application::ended),
          Map.entry("SparkListenerSQLExecutionStart", Application::queryStarted),
          Map.entry("SparkListenerSQLAdaptiveExecutionUpdate", Application::queryPlanned),
          Map.entry("SparkListenerDriverAccumUpdates", Application::queryMeasured),
          Map.entry("SparkListenerSQLExecutionEnd", Application::queryEnded));

  enum End {
    WHOLE,
    CUT_OFF,
    BAD_LINE
  }

  static Events parse(byte[] bytes, int length) {
    List<Consumer<Application>> changes = new ArrayList<>();
    int lines = 0;
    // Java searches a string many bytes at a time.
    String text = new String(bytes, 0, length, ISO_8859_1);
    char lineEnd = text.indexOf('\n') < 0 ? '\r' : '\n';
    for (int from = 0, to; from < length; from = to + 1) {
      to = text.indexOf(lineEnd, from);
      to = to < 0 ? length : to;

      try (JsonParser line = JSON.createParser(bytes, from, to - from)) {
        if (line.nextToken() != null) {
          read(line, changes);
          lines++;
        }
      } catch (IOException | NumberFormatException e) {
        return new Events(changes, lines, to == length ? End.CUT_OFF : End.BAD_LINE);
      }
    }
    return new Events(changes, lines, End.WHOLE);
  }

  /** An event's kind comes first, so that the rest of an unknown one is never looked at. */
  private static void read(JsonParser line, List<Consumer<Application>> changes)
      throws IOException {
    String kind = "Event".equals(line.nextFieldName()) ? line.nextTextValue() : null;
    if (kind == null) {
      throw new JsonParseException(line, "no event");
    } else if (kind.equals("SparkListenerTaskEnd")) {
      TaskMetrics task = TaskMetrics.parse(line);
      changes.add(application -> application.taskEnded(task));
      return;
    }
    BiConsumer<Application, JsonObject> handler =
        HANDLERS.get(kind.substring(kind.lastIndexOf('.') + 1));
    if (handler != null) {
      JsonObject event = JsonObject.parse(line);
      changes.add(application -> handler.accept(application, event));
    }
  }
}
