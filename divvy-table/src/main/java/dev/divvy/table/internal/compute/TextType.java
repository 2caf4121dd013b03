package dev.divvy.table.internal.compute;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.divvy.table.internal.value.DecimalCommas;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The type by which a key of text compares. The text itself stays as it is. */
public sealed interface TextType extends Serializable {
  /**
   * Turns one value into bytes that compare as it does, and returns where they end or -1 for a
   * null.
   */
  interface Encoder {
    /** What a key may take beyond twice the length of its text. */
    int OVERHEAD = 24;

    int encode(byte[] text, int from, int to, byte[] into, int at);
  }

  /** Returns one for a single thread, or null if no value needs to be understood. */
  default @Nullable Encoder encoder() {
    return null;
  }

  /** By code point. A value that is not text goes by its own type. */
  record Plain() implements TextType {}

  /**
   * Only a {@link TextSurvey} of all values can tell.
   *
   * @param isDeclared whether its file says that it is text, so that it is never numbers
   * @param zone that of times which name none, beside others that do
   */
  record Unknown(boolean isDeclared, boolean hasDecimalCommas, ZoneId zone) implements TextType {}

  /** Numbers of any size. Blank text is a null. */
  record Numbers(boolean hasDecimalCommas) implements TextType {
    @Override
    public Encoder encoder() {
      return !hasDecimalCommas
          ? NumberKey::write
          : (text, from, to, into, at) -> {
            byte[] number = DecimalCommas.toPoint(text, from, to);
            return number == null ? -1 : NumberKey.write(number, 0, number.length, into, at);
          };
    }

    @Override
    public String toString() {
      return "numbers";
    }
  }

  /**
   * Dates and times in ISO 8601. Blank text is a null.
   *
   * @param zone that of the times which name none, or null unless others do name one
   */
  record Times(@Nullable ZoneId zone) implements TextType {
    @Override
    public Encoder encoder() {
      IsoTime time = new IsoTime();
      return (text, start, end, into, at) -> {
        int from = NumberKey.afterBlanks(text, start, end);
        if (!time.parse(text, from, NumberKey.beforeBlanks(text, from, end))) {
          return -1;
        }
        long seconds =
            time.hasZone || zone == null
                ? time.seconds
                : LocalDateTime.ofEpochSecond(time.seconds, 0, ZoneOffset.UTC)
                    .atZone(zone)
                    .toEpochSecond();
        ByteBuffer.wrap(into).putLong(at, seconds ^ Long.MIN_VALUE).putInt(at + 8, time.nanos);
        return at + 12;
      };
    }

    @Override
    public String toString() {
      return zone == null
          ? "times"
          : "times, which are in "
              + (zone.equals(ZoneOffset.UTC) ? "UTC" : zone)
              + " where they name no zone";
    }
  }

  /**
   * Ordered categories. Any other value comes after them.
   *
   * @param ranks the place of each, whose bytes are given as a character each
   */
  record Categories(Map<String, Integer> ranks) implements TextType {
    public static Categories of(List<String> inOrder) {
      Map<String, Integer> ranks = new HashMap<>();
      inOrder.forEach(category -> ranks.putIfAbsent(category, ranks.size()));
      return new Categories(ranks);
    }

    @Override
    public Encoder encoder() {
      return (text, from, to, into, at) -> {
        Integer rank = ranks.get(new String(text, from, to - from, ISO_8859_1));
        ByteBuffer.wrap(into).putInt(at, rank == null ? ranks.size() : rank);
        return rank != null ? at + 4 : SortKey.putText(text, from, to, true, into, at + 4);
      };
    }

    @Override
    public String toString() {
      return "ordered categories";
    }
  }
}
