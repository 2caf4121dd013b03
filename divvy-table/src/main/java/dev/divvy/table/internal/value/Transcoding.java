package dev.divvy.table.internal.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** Text as bytes and back. Nothing is ever replaced. */
public final class Transcoding {
  private Transcoding() {}

  /** Returns null if the bytes are not text of this charset. */
  public static @Nullable String decode(byte[] bytes, int from, int to, Charset charset) {
    String text = new String(bytes, from, to - from, charset);
    if (text.indexOf('\uFFFD') >= 0) {
      try {
        return charset.newDecoder().decode(ByteBuffer.wrap(bytes, from, to - from)).toString();
      } catch (CharacterCodingException e) {
        return null;
      }
    }
    return text;
  }

  public static boolean isUtf8(byte[] bytes, int from, int to) {
    int at = from;
    while (at >= 0 && at < to) {
      long high = Swar.first(bytes, at, to - at) & Swar.HIGH_BITS;
      at =
          high == 0
              ? pastAscii(bytes, at + 8, to)
              : endOfNonAscii(bytes, at + Swar.first(high), to);
    }
    return at >= 0;
  }

  /**
   * Passes over the characters outside ASCII that start at a position. Returns -1 if one is not
   * UTF-8.
   */
  public static int endOfNonAscii(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to && bytes[at] < 0) {
      int word = (int) Swar.padded(bytes, at);
      // The first two bytes tell whether the form is the shortest, and the code point one that
      // exists.
      int start = (word & 0xFF) << 8 | (word >> 8 & 0xFF);
      if ((word & 0xC0E0) == 0x80C0 && start >= 0xC280) {
        at += 2;
      } else if ((word & 0xC0C0F0) == 0x8080E0 && start >= 0xE0A0 && start >>> 5 != 0xEDA0 >>> 5) {
        at += 3;
      } else if ((word & 0xC0C0C0F8) == 0x808080F0 && start >= 0xF090 && start < 0xF490) {
        at += 4;
      } else {
        return -1;
      }
    }
    return at > to ? -1 : at;
  }

  /** Passes over ASCII, 32 bytes at a time. */
  private static int pastAscii(byte[] bytes, int from, int to) {
    int at = from;
    while (at + 32 <= to
        && ((Swar.at(bytes, at)
                    | Swar.at(bytes, at + 8)
                    | Swar.at(bytes, at + 16)
                    | Swar.at(bytes, at + 24))
                & Swar.HIGH_BITS)
            == 0) {
      at += 32;
    }
    return at;
  }

  public static boolean isAscii(byte[] bytes, int from, int to) {
    long all = 0;
    int at = pastAscii(bytes, from, to);
    if (to - at >= 32) {
      return false;
    }
    for (; at < to; at++) {
      all |= bytes[at];
    }
    return (all & Swar.HIGH_BITS) == 0;
  }

  /** Encodes text, and refuses a character that the charset lacks. */
  public static byte[] encode(String text, Charset charset) {
    byte[] bytes = text.getBytes(charset);
    if (!new String(bytes, charset).equals(text)) {
      throw charset.equals(UTF_8)
          ? new HalfPairException()
          : new BadInputException(
              Message.of(
                  "a value has a character that ",
                  charset,
                  ", the first file's encoding, lacks; write UTF-8 with ",
                  Option.EXCEL,
                  ", or put a UTF-8 file first"));
    }
    return bytes;
  }

  /** What to throw where text is needed, and the bytes are none. */
  public static BadInputException notText(String place, Charset charset) {
    return new BadInputException(
        Message.of(
            place,
            ": a byte is not ",
            charset,
            "; name the file's encoding, as in ",
            Option.WINDOWS_ENCODING));
  }
}
