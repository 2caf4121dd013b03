package dev.divvy.eventlog;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.divvy.table.internal.value.Swar;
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
          Map.entry("SparkListenerExecutorAdded", Application::executorAdded),
          Map.entry("SparkListenerExecutorRemoved", Application::executorRemoved),
          Map.entry("SparkListenerStageSubmitted", Application::stageSubmitted),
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
    for (int from = 0, to; from < length; from = to + 1) {
      to = Swar.indexOf(bytes, from, length, '\n', '\r');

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
