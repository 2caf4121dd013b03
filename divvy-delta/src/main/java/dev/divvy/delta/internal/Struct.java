package dev.divvy.delta.internal;

import dev.divvy.table.internal.value.JsonValues;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An object of the log, from JSON or from a checkpoint's row. A missing member is a null. */
record Struct(Map<?, ?> members) {
  /** The log does not have what its protocol requires. */
  static final class MalformedException extends RuntimeException {
    MalformedException(String message) {
      super(message);
    }
  }

  static Struct parse(String json) {
    if (JsonValues.parse(json) instanceof Map<?, ?> members) {
      return new Struct(members);
    }
    throw new MalformedException("a line is not a JSON object");
  }

  /** Takes names and values in turn, and leaves the nulls out. */
  static Map<String, Object> of(@Nullable Object... pairs) {
    Map<String, Object> members = new LinkedHashMap<>();
    for (int i = 0; i < pairs.length; i += 2) {
      Object value = pairs[i + 1];
      if (value != null) {
        members.put(String.valueOf(pairs[i]), value);
      }
    }
    return members;
  }

  <T> Optional<T> find(String name, Class<T> type) {
    Object value = members.get(name);
    if (value != null && !type.isInstance(value)) {
      throw new MalformedException("'" + name + "' has a wrong type");
    }
    return Optional.ofNullable(type.cast(value));
  }

  private <T> T require(String name, Class<T> type) {
    return find(name, type).orElseThrow(() -> new MalformedException("'" + name + "' is missing"));
  }

  String text(String name) {
    return require(name, String.class);
  }

  @Nullable String textOrNull(String name) {
    return find(name, String.class).orElse(null);
  }

  long number(String name) {
    return require(name, Number.class).longValue();
  }

  @Nullable Long numberOrNull(String name) {
    return find(name, Number.class).map(Number::longValue).orElse(null);
  }

  boolean is(String name) {
    return Boolean.parseBoolean(String.valueOf(members.get(name)));
  }

  boolean is(String name, boolean byDefault) {
    return members.get(name) == null ? byDefault : is(name);
  }

  /** A copy in which one member has another value. */
  Struct with(String name, Object value) {
    Map<Object, @Nullable Object> copy = new LinkedHashMap<>(members);
    copy.put(name, value);
    return new Struct(copy);
  }

  /** The same, if that member is missing. */
  Struct orElse(String name, Object value) {
    return members.get(name) == null ? with(name, value) : this;
  }

  /** An action of some kind that has these members. */
  Struct as(String action) {
    return new Struct(Map.of(action, members));
  }

  Optional<Struct> child(String name) {
    return find(name, Map.class).map(Struct::new);
  }

  Struct childOrEmpty(String name) {
    return child(name).orElse(new Struct(Map.of()));
  }

  List<?> list(String name) {
    return members.get(name) instanceof List<?> elements ? elements : List.of();
  }

  List<String> texts(String name) {
    return list(name).stream().map(String::valueOf).toList();
  }
}
