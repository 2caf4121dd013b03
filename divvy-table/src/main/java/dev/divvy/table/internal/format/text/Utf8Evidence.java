package dev.divvy.table.internal.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.value.Transcoding;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Arrays;

/**
 * Tells whether a text is UTF-8 although another encoding was named for it. Text of other encodings
 * is hardly ever valid UTF-8 beyond ASCII, and mostly shows that by its first such character.
 */
final class Utf8Evidence {
  /** A few characters of Chinese or Japanese encodings can be valid UTF-8 by chance. */
  private static final int MIN_BYTES_AGAINST_WIDE = 12;

  private final Charset declared;
  private final int needed;

  /** The start of a character that the last bytes have cut off. */
  private byte[] carried = new byte[0];

  private long nonAscii;
  private boolean isRefuted;

  Utf8Evidence(Charset declared) {
    this.declared = declared;
    this.needed = declared.newEncoder().maxBytesPerChar() == 1 ? 1 : MIN_BYTES_AGAINST_WIDE;
  }

  /** Whether UTF-8 could be read in this encoding without any error, but with other letters. */
  static boolean isNeededFor(Charset declared) {
    return !declared.equals(UTF_8)
        && declared.canEncode()
        && Arrays.equals("a\n".getBytes(declared), new byte[] {'a', '\n'});
  }

  /** Takes the next bytes of the text. */
  void add(byte[] bytes, int from, int to) {
    if (isRefuted || (carried.length == 0 && Transcoding.isAscii(bytes, from, to))) {
      return;
    }
    byte[] all = Arrays.copyOf(carried, carried.length + to - from);
    System.arraycopy(bytes, from, all, carried.length, to - from);
    int end = endOfWholeCharacters(all);
    isRefuted = !Transcoding.isUtf8(all, 0, end);
    carried = Arrays.copyOfRange(all, end, all.length);
    for (int at = 0; at < end && nonAscii < needed; at++) {
      nonAscii += all[at] < 0 ? 1 : 0;
    }
  }

  private static int endOfWholeCharacters(byte[] bytes) {
    for (int at = bytes.length - 1; at >= Math.max(0, bytes.length - 3); at--) {
      // The leading ones of a character's first byte count its bytes.
      int length = Integer.numberOfLeadingZeros(~bytes[at] & 0xFF) - 24;
      if (length != 1) {
        return at + length > bytes.length ? at : bytes.length;
      }
    }
    return bytes.length;
  }

  /** Whether a byte has shown that the text is not UTF-8. */
  boolean isRefuted() {
    return isRefuted;
  }

  /** Whether the bytes so far are UTF-8, and more than ASCII. */
  boolean suggestsUtf8(boolean atEnd) {
    return !isRefuted && nonAscii >= needed && (!atEnd || carried.length == 0);
  }

  /** Follows the rest of a pipe that is read as declared, and refuses it if it was UTF-8. */
  InputStream watching(InputStream rest, String name) {
    return new FilterInputStream(rest) {
      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
      }

      @Override
      public int read(byte[] into, int from, int most) throws IOException {
        int count = in.read(into, from, most);
        if (count >= 0) {
          add(into, from, from + count);
        } else if (suggestsUtf8(true)) {
          throw new BadInputException(
              Message.of(
                  name,
                  " has turned out to be UTF-8, and not ",
                  declared,
                  "; leave out ",
                  Option.ENCODING));
        }
        return count;
      }
    };
  }
}
