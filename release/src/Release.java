package dev.divvy.build;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Gathers what is published in one folder, with its checksums. Takes the checkout's folder, and
 * Maven's version.
 */
final class Release {
  private static final List<String> LIBRARIES =
      List.of(
          "core",
          "hadoop",
          "table",
          "arrow",
          "avro",
          "s3",
          "delta",
          "iceberg",
          "eventlog",
          "spark");

  private Release() {}

  public static void main(String[] args) throws IOException, NoSuchAlgorithmException {
    Path root = Path.of(args[0]);
    String version = args[1];
    Map<String, Path> files = new TreeMap<>();
    for (String built :
        List.of(
            "divvy-cli/target/divvy-" + version + ".tar.gz",
            "release/target/pydivvy-" + version.replace("-SNAPSHOT", ".dev0") + "-py3-none-any.whl",
            "LICENSE")) {
      files.put(Path.of(built).getFileName().toString(), root.resolve(built));
    }
    files.put("divvy-all-" + version + ".jar", root.resolve("divvy-all/target/divvy-all.jar"));
    files.put("jars/divvy-parent-" + version + ".pom", root.resolve("pom.xml"));
    for (String library : LIBRARIES) {
      String name = "divvy-" + library + "-" + version;
      Path module = root.resolve("divvy-" + library);
      files.put("jars/" + name + ".pom", module.resolve("pom.xml"));
      // A module that has no API has no Javadoc.
      Stream.of(".jar", "-sources.jar", "-javadoc.jar")
          .map(suffix -> module.resolve("target/" + name + suffix))
          .filter(jar -> Files.exists(jar) || !jar.toString().endsWith("-javadoc.jar"))
          .forEach(jar -> files.put("jars/" + jar.getFileName(), jar));
    }
    files.put(
        "THIRD-PARTY.txt",
        Files.writeString(
            root.resolve("release/target/THIRD-PARTY.txt"),
            licences(root.resolve("divvy-cli/target"))));

    Path release = root.resolve("release/target/divvy-" + version);
    Files.createDirectories(release.resolve("jars"));
    StringBuilder sums = new StringBuilder();
    for (Map.Entry<String, Path> file : files.entrySet()) {
      byte[] bytes = Files.readAllBytes(file.getValue());
      Files.write(release.resolve(file.getKey()), bytes);
      sums.append(
          HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes))
              + "  "
              + file.getKey()
              + "\n");
    }
    Files.writeString(release.resolve("SHA256SUMS"), sums);
  }

  /**
   * Each dependency's licence by name, and then once each licence and notice that their jars hold.
   */
  private static String licences(Path cli) throws IOException {
    Map<String, List<String>> jarsOfText = new LinkedHashMap<>();
    for (String path : Files.readString(cli.resolve("classpath")).split(File.pathSeparator, -1)) {
      try (ZipFile jar = new ZipFile(path)) {
        for (ZipEntry entry : Collections.list(jar.entries())) {
          if (entry.getName().matches("(?i)(.*/)?[^/.]*(LICENSE|NOTICE)[^/.]*(\\.(txt|md|zentus))?")
              && entry.getSize() > 0) {
            jarsOfText
                .computeIfAbsent(
                    new String(jar.getInputStream(entry).readAllBytes(), UTF_8).strip(),
                    first -> new ArrayList<>())
                .add(Path.of(path).getFileName().toString());
          }
        }
      }
    }
    StringBuilder all = new StringBuilder(Files.readString(cli.resolve("THIRD-PARTY.txt")));
    jarsOfText.forEach(
        (text, jars) ->
            all.append("\n\n==== From " + String.join(", ", jars) + "\n\n" + text + "\n"));
    return all.toString();
  }
}
