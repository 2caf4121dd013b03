package dev.divvy.build;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Packs the wheel, so that building it takes no Python. Takes the checkout's folder, and Maven's
 * version.
 */
final class Wheel {
  private Wheel() {}

  public static void main(String[] args) throws IOException, NoSuchAlgorithmException {
    Path root = Path.of(args[0]);
    Path cli = root.resolve("divvy-cli/target");
    String version = args[1].replace("-SNAPSHOT", ".dev0");
    String info = "pydivvy-" + version + ".dist-info/";
    Map<String, byte[]> files = new TreeMap<>();
    addFolder(root.resolve("python/pydivvy"), "pydivvy/", files);
    addFolder(root.resolve("divvy-cli/src/main/launcher"), "pydivvy/home/", files);
    String local = Files.readString(cli.resolve("classpath.local"));
    for (String jar : Files.readString(cli.resolve("classpath")).split(File.pathSeparator, -1)) {
      files.put(
          "pydivvy/home/lib/" + (local.contains(jar) ? "" : "extra/") + Path.of(jar).getFileName(),
          Files.readAllBytes(Path.of(jar)));
    }
    String own = "divvy-cli-" + args[1] + ".jar";
    files.put("pydivvy/home/lib/" + own, Files.readAllBytes(cli.resolve(own)));
    for (String pom : new String[] {"pom.xml", "connectors/pom.xml"}) {
      files.put("pydivvy/home/share/" + pom, Files.readAllBytes(root.resolve(pom)));
    }
    files.put(
        "pydivvy/divvy-all.jar",
        Files.readAllBytes(root.resolve("divvy-all/target/divvy-all.jar")));
    files.put(info + "LICENSE", Files.readAllBytes(root.resolve("LICENSE")));
    files.put(info + "THIRD-PARTY.txt", Files.readAllBytes(cli.resolve("THIRD-PARTY.txt")));
    files.put(
        info + "METADATA",
        """
        Metadata-Version: 2.1
        Name: pydivvy
        Version: %s
        Summary: Evens out files, tables and Spark's output, without changing a value.
        License: Apache-2.0
        Requires-Python: >=3.9
        Provides-Extra: arrow
        Requires-Dist: pyarrow>=15; extra == "arrow"
        Requires-Dist: cloudpickle>=2; extra == "arrow"
        """
            .formatted(version)
            .getBytes(UTF_8));
    files.put(
        info + "WHEEL",
        "Wheel-Version: 1.0\nGenerator: divvy\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
            .getBytes(UTF_8));
    files.put(
        info + "entry_points.txt",
        "[console_scripts]\ndivvy = pydivvy._launcher:main\n".getBytes(UTF_8));
    StringBuilder record = new StringBuilder();
    for (Map.Entry<String, byte[]> file : files.entrySet()) {
      String hash =
          Base64.getUrlEncoder()
              .withoutPadding()
              .encodeToString(MessageDigest.getInstance("SHA-256").digest(file.getValue()));
      record.append(file.getKey() + ",sha256=" + hash + "," + file.getValue().length + "\n");
    }
    files.put(info + "RECORD", (record + info + "RECORD,,\n").getBytes(UTF_8));
    Path wheel =
        Files.createDirectories(root.resolve("release/target"))
            .resolve("pydivvy-" + version + "-py3-none-any.whl");
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(wheel))) {
      for (Map.Entry<String, byte[]> file : files.entrySet()) {
        zip.putNextEntry(new ZipEntry(file.getKey()));
        zip.write(file.getValue());
      }
    }
  }

  private static void addFolder(Path folder, String prefix, Map<String, byte[]> files)
      throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      for (Path file :
          all.filter(Files::isRegularFile)
              .filter(path -> !path.toString().endsWith(".pyc"))
              .toList()) {
        files.put(
            prefix + folder.relativize(file).toString().replace('\\', '/'),
            Files.readAllBytes(file));
      }
    }
  }
}
