package dev.divvy.delta.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.internal.io.Location;
import java.net.URLDecoder;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The way between the log's URIs and files. */
final class Paths {
  private static final Pattern ABSOLUTE =
      Pattern.compile("(?s)([A-Za-z][\\w+.-]+):(?://([^/]*))?(/.*)");

  private Paths() {}

  static Location resolve(Location folder, String uri) {
    Matcher absolute = uri.indexOf(':') < 0 ? null : ABSOLUTE.matcher(uri);
    if (absolute != null && absolute.matches()) {
      return Location.of(
          absolute.group(1)
              + "://"
              + Objects.requireNonNullElse(absolute.group(2), "")
              + decode(absolute.group(3)));
    }
    return (uri.startsWith("/") ? new Location(folder.root(), "") : folder).resolve(decode(uri));
  }

  private static String decode(String path) {
    try {
      return path.indexOf('%') < 0 ? path : URLDecoder.decode(path.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      throw new Struct.MalformedException("'" + path + "' is not a valid URI");
    }
  }

  /** Of a file below a folder. */
  static String relative(Location folder, Location file) {
    return java.net.URLEncoder.encode(file.below(folder), UTF_8)
        .replace("+", "%20")
        .replace("%2F", "/")
        .replace("%3D", "=");
  }
}
