package dev.divvy.internal.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;

/** File names, as text. A byte that is not UTF-8 stands as a lone surrogate, as in Python. */
public final class Names {
  /** Orders runs of digits by their value, so that {@code part-2} comes before {@code part-10}. */
  public static final Comparator<String> NATURAL = Names::compareNaturally;

  /** The empty file that says that a folder is whole. */
  public static final String SUCCESS = "_SUCCESS";

  /** The folder of a dataset's {@link AppendLog}. */
  static final String APPEND_LOG = "_divvy_log";

  /** A folder that only root may enter, at the top of every ext4 volume. */
  public static final String LOST_AND_FOUND = "lost+found";

  private static final Pattern MARKER =
      Pattern.compile(
          "_SUCCESS|_divvy\\.json|_(common_)?metadata|_(started|committed)_\\w+|\\..+\\.crc|\\.DS_Store");

  /** The unfinished work of engines, and what version control, Jupyter and macOS leave behind. */
  private static final Pattern OF_TOOLS =
      Pattern.compile(
          "_temporary|_divvy_log|\\.(spark|hive)-staging.*|(\\..*)?\\.divvy|\\.git\\w*|\\.ipynb_checkpoints|\\._.*");

  /** What some file systems pass over in a name. */
  private static final Pattern IGNORED = Pattern.compile("[. ]+$|\\p{Cf}");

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

  /** Whether a hidden file is a marker or a checksum that goes with a dataset's files. */
  static boolean isMarker(String name) {
    return MARKER.matcher(name).matches();
  }

  /** Whether a hidden file or folder is known to hold no rows of the dataset around it. */
  static boolean isBookkeeping(String name) {
    return isMarker(name) || OF_TOOLS.matcher(name).matches();
  }

  static byte[] toBytes(String name) {
    byte[] plain = name.getBytes(UTF_8);
    if (new String(plain, ISO_8859_1).equals(name)) {
      return plain; // It is ASCII.
    }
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

  /**
   * The first two of some paths, or of the folders above them, that a file system takes for one. It
   * is asked only about those that differ in letter case, in Unicode form, or in the dots and
   * spaces at their end, which Windows drops.
   */
  static Optional<List<String>> firstFolded(
      Collection<String> paths, BiPredicate<String, String> areOne) {
    Set<String> seen = new HashSet<>();
    Map<String, List<String>> alike = new HashMap<>();
    for (String whole : paths) {
      for (String path = whole;
          !path.isEmpty() && seen.add(path);
          path = path.substring(0, Math.max(0, path.lastIndexOf('/')))) {
        List<String> others = alike.computeIfAbsent(folded(path), first -> new ArrayList<>(1));
        for (String other : others) {
          if (areOne.test(other, path)) {
            return Optional.of(List.of(other, path));
          }
        }
        others.add(path);
      }
    }
    return Optional.empty();
  }

  private static String folded(String path) {
    String cased =
        Normalizer.normalize(path, Normalizer.Form.NFKD)
            .toLowerCase(Locale.ROOT)
            .toUpperCase(Locale.ROOT);
    return IGNORED.matcher(cased).replaceAll("");
  }
}
