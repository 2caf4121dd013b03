package dev.divvy.internal.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Comparator;

/** File names, as text. A byte that is not UTF-8 stands as a lone surrogate, as in Python. */
public final class Names {
  /** Orders runs of digits by their value, so that {@code part-2} comes before {@code part-10}. */
  public static final Comparator<String> NATURAL = Names::compareNaturally;

  /** The empty file that says that a folder is whole. */
  public static final String SUCCESS = "_SUCCESS";

  /** A folder that only root may enter, at the top of every ext4 volume. */
  static final String LOST_AND_FOUND = "lost+found";

  private Names() {}

  /** Such as {@code part-00007}. */
  public static String part(int index) {
    return "part-" + number(index);
  }

  /** Such as {@code 00007}. */
  public static String number(int index) {
    String digits = Integer.toString(index);
    return "0".repeat(Math.max(0, 5 - digits.length())) + digits;
  }

  /** Whether Spark passes over this name, as it does {@code _SUCCESS} but not {@code _source=a}. */
  public static boolean isHidden(String name) {
    return (name.startsWith("_") && name.indexOf('=') < 0) || name.startsWith(".");
  }

  static byte[] toBytes(String name) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    name.codePoints()
        .forEach(
            c ->
                bytes.writeBytes(
                    c >>> 8 == 0xDC
                        ? new byte[] {(byte) c}
                        : Character.toString(c).getBytes(UTF_8)));
    return bytes.toByteArray();
  }

  /** Percent-encodes a name's bytes. */
  static String escape(String name) {
    return URLEncoder.encode(new String(toBytes(name), ISO_8859_1), ISO_8859_1).replace("+", "%20");
  }

  static String unescape(String escaped) {
    ByteBuffer bytes =
        ISO_8859_1.encode(URLDecoder.decode(escaped.replace("+", "%2B"), ISO_8859_1));
    CharBuffer name = CharBuffer.allocate(bytes.remaining());
    while (UTF_8.newDecoder().decode(bytes, name, true).isError()) {
      name.put((char) (0xDC00 | (bytes.get() & 0xFF)));
    }
    return name.flip().toString();
  }

  private static int compareNaturally(String a, String b) {
    int i = 0;
    int j = 0;
    while (i < a.length() && j < b.length()) {
      int order;
      if (isDigit(a, i) && isDigit(b, j)) {
        int startA = skipZeros(a, i);
        int startB = skipZeros(b, j);
        i = skipDigits(a, startA);
        j = skipDigits(b, startB);
        order = Integer.compare(i - startA, j - startB);
        for (int k = 0; order == 0 && startA + k < i; k++) {
          order = Character.compare(a.charAt(startA + k), b.charAt(startB + k));
        }
      } else {
        order = Character.compare(a.charAt(i++), b.charAt(j++));
      }
      if (order != 0) {
        return order;
      }
    }
    int order = Integer.compare(a.length() - i, b.length() - j);
    return order != 0 ? order : a.compareTo(b);
  }

  private static boolean isDigit(String text, int at) {
    return at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9';
  }

  private static int skipZeros(String text, int from) {
    int at = from;
    while (at < text.length() && text.charAt(at) == '0') {
      at++;
    }
    return at;
  }

  private static int skipDigits(String text, int from) {
    int at = from;
    while (isDigit(text, at)) {
      at++;
    }
    return at;
  }

  /** Whether a folder is named like {@code key=value}. */
  public static boolean isPartitionFolder(String name) {
    return name.indexOf('=') > 0;
  }
}
