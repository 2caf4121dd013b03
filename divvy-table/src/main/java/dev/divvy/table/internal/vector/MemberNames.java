package dev.divvy.table.internal.vector;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.table.internal.value.HalfPairException;
import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.value.ValueText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Numbers the names of the members of JSON objects, in the order of their arrival. Objects mostly
 * have the order of the one before, so it first tries the name that came next then.
 */
public final class MemberNames {
  /** One way to write a name, from its opening quote to the colon. */
  private static final class Label {
    final int id;
    final byte[] bytes;
    final long head;
    final long headMask;
    Label next = this;

    Label(int id, byte[] bytes) {
      this.id = id;
      this.bytes = bytes;
      this.head = Swar.first(bytes, 0, bytes.length);
      this.headMask = -1L >>> (64 - 8 * Math.min(8, bytes.length));
    }

    boolean isAt(byte[] json, int at) {
      if (at + bytes.length + 8 > json.length || (Swar.at(json, at) & headMask) != head) {
        return false;
      }
      for (int i = 8; i < bytes.length; i += 8) {
        int from = Math.min(i, bytes.length - 8);
        if (Swar.at(json, at + from) != Swar.at(bytes, from)) {
          return false;
        }
      }
      return true;
    }
  }

  private final Dictionary names = new Dictionary(-1);
  private final Dictionary spellings = new Dictionary(-1);
  private final List<Label> labels = new ArrayList<>();
  private Label last = new Label(-1, new byte[1]);

  /** The id of a name, which is added if it is new. */
  public int idOf(String name) {
    byte[] bytes = name.getBytes(UTF_8);
    return names.idOf(bytes, 0, bytes.length);
  }

  /** Reads the name that starts at a position, and returns that of its value. */
  public int read(byte[] json, int at) {
    Label label = last.next;
    if (!label.isAt(json, at)) {
      label = find(json, at);
      last.next = label;
    }
    last = label;
    return JsonText.next(json, at + label.bytes.length);
  }

  private Label find(byte[] json, int from) {
    int end = JsonText.endOfString(json, from);
    int afterColon = JsonText.next(json, end) + 1;
    int spelling = spellings.idOf(json, from, afterColon);
    if (spelling == labels.size()) {
      ValueList text = new ValueList(-1, 1, 0);
      if (!JsonStrings.unquote(json, from, end, text)) {
        throw new HalfPairException(
            "the key " + ValueText.shortened(new String(json, from, end - from, UTF_8)));
      }
      labels.add(
          new Label(
              names.idOf(text.data, text.start(0), text.end(0)),
              Arrays.copyOfRange(json, from, afterColon)));
    }
    return labels.get(spelling);
  }

  /** Of the name that was last read. */
  public int id() {
    return last.id;
  }

  public int count() {
    return names.values.count;
  }

  public String name(int id) {
    return new String(names.values.copyOf(id), UTF_8);
  }
}
