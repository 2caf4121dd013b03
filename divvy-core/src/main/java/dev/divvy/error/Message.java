package dev.divvy.error;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Words for a user that keep the options which they name as data, so that each front end can spell
 * those its own way and leave all other text alone. {@link #toString} spells them as Java does.
 *
 * <p>Join messages with {@link #of}. Joining them with {@code +} gives a string, in which the
 * options are only text.
 *
 * @param parts strings and {@link Option}s, with no two strings side by side
 */
public record Message(List<?> parts) implements Serializable {
  /** An exception that has such a message. */
  public interface Carrier {
    /** What {@link Throwable#getMessage} says, with its options as data. */
    Message text();
  }

  /** Takes what {@link #of} does. */
  public Message {
    List<Object> plain = new ArrayList<>();
    parts.forEach(part -> add(part, plain));
    parts = List.copyOf(plain);
  }

  /** Joins options, other messages, the messages of exceptions, and the text of anything else. */
  public static Message of(@Nullable Object... parts) {
    return new Message(Arrays.asList(parts));
  }

  private static void add(@Nullable Object part, List<Object> plain) {
    int last = plain.size() - 1;
    if (part instanceof Option) {
      plain.add(part);
    } else if (part instanceof Message message) {
      message.parts.forEach(each -> add(each, plain));
    } else if (part instanceof Throwable failure) {
      add(failure instanceof Carrier carrier ? carrier.text() : failure.getMessage(), plain);
    } else if (last >= 0 && plain.get(last) instanceof String before) {
      plain.set(last, before + part);
    } else if (!"".equals(part)) {
      plain.add(String.valueOf(part));
    }
  }

  /** The whole text, with each option as a front end calls it. */
  public String spell(Function<Option, String> spelling) {
    StringBuilder text = new StringBuilder();
    parts.forEach(part -> text.append(part instanceof Option named ? spelling.apply(named) : part));
    return text.toString();
  }

  @Override
  public String toString() {
    return spell(Option::toString);
  }
}
