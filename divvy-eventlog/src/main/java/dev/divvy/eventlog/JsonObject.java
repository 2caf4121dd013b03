package dev.divvy.eventlog;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A JSON object of an event. Spark's releases add and drop members, so a missing one is empty or
 * zero.
 */
record JsonObject(Map<?, ?> members) {
  static final JsonObject EMPTY = new JsonObject(Map.of());

  /** These are long, and tell nothing that is needed. */
  private static final Set<String> SKIPPED =
      Set.of(
          "physicalPlanDescription",
          "Accumulables",
          "Classpath Entries",
          "Hadoop Properties",
          "JVM Information",
          "Stack Trace");

  /** Reads the rest of the object that the parser is in. */
  static JsonObject parse(JsonParser parser) throws IOException {
    Map<String, @Nullable Object> members = new HashMap<>();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      if (SKIPPED.contains(name)) {
        parser.skipChildren();
      } else {
        members.put(name, valueOf(parser));
      }
    }
    return new JsonObject(members);
  }

  private static @Nullable Object valueOf(JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case START_OBJECT -> parse(parser);
      case VALUE_STRING -> parser.getText();
      case VALUE_NUMBER_INT -> parser.getNumberValue();
      case VALUE_TRUE -> true;
      case START_ARRAY -> {
        List<@Nullable Object> elements = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          elements.add(valueOf(parser));
        }
        yield elements;
      }
      default -> null;
    };
  }

  String text(String name) {
    return members.get(name) instanceof String text ? text : "";
  }

  long number(String name) {
    return members.get(name) instanceof Number number ? number.longValue() : 0;
  }

  boolean flag(String name) {
    return members.get(name) instanceof Boolean flag && flag;
  }

  JsonObject child(String name) {
    return members.get(name) instanceof JsonObject child ? child : EMPTY;
  }

  <T> List<T> list(String name, Class<T> type) {
    return members.get(name) instanceof List<?> elements
        ? elements.stream().filter(type::isInstance).map(type::cast).toList()
        : List.of();
  }
}
