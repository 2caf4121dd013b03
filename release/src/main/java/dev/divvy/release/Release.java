package dev.divvy.release;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.file.PathUtils;

/** Gathers what is published in one folder, with its checksums. */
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

  /** Takes the checkout's folder, and Maven's version. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Build build = new Build(Path.of(args[0]), args[1]);
    Path target = build.target("release");
    Path release = target.resolve("divvy-" + build.version());
    try (DirectoryStream<Path> old = Files.newDirectoryStream(target, "{divvy-[0-9]*,*.whl}")) {
      for (Path each : old) {
        PathUtils.delete(each);
      }
    }
    copyLibraries(build, Files.createDirectories(release.resolve("jars")));
    Files.copy(build.bundle(), release.resolve(build.bundleName()));
    copy(build.archive(), release);
    copy(build.root().resolve("LICENSE"), release);
    String thirdParty = licences(build);
    Files.writeString(release.resolve("THIRD-PARTY.txt"), thirdParty);

    JavaRuntime runtime = JavaRuntime.link(target.resolve(JavaRuntime.FOLDER));
    Archive.pack(build, runtime, release);
    Wheel wheel = new Wheel(build, thirdParty);
    wheel.pack(release);
    // The wheel for this machine is also left alone in a folder, where a pattern can name it.
    copy(wheel.pack(runtime, release), target);

    StringBuilder sums = new StringBuilder();
    for (Member file : Member.allIn(release)) {
      sums.append(DigestUtils.sha256Hex(file.bytes()) + "  " + file.name() + "\n");
    }
    Files.writeString(release.resolve("SHA256SUMS"), sums);
  }

  private static void copyLibraries(Build build, Path jars) throws IOException {
    Files.copy(
        build.root().resolve("pom.xml"), jars.resolve("divvy-parent-" + build.version() + ".pom"));
    for (String library : LIBRARIES) {
      String name = "divvy-" + library + "-" + build.version();
      Path target = build.target("divvy-" + library);
      Files.copy(target.resolveSibling("pom.xml"), jars.resolve(name + ".pom"));
      copy(target.resolve(name + ".jar"), jars);
      copy(target.resolve(name + "-sources.jar"), jars);
      // A module that has no API has no Javadoc.
      if (Files.exists(target.resolve(name + "-javadoc.jar"))) {
        copy(target.resolve(name + "-javadoc.jar"), jars);
      }
    }
  }

  private static void copy(Path file, Path folder) throws IOException {
    Files.copy(file, folder.resolve(file.getFileName()));
  }

  /**
   * Each dependency's licence by name, and then once each licence and notice that their jars hold.
   */
  private static String licences(Build build) throws IOException {
    Map<String, List<String>> jarsOfText = new LinkedHashMap<>();
    for (Path path : build.dependencies()) {
      try (ZipFile jar = new ZipFile(path.toFile())) {
        for (ZipEntry entry : Collections.list(jar.entries())) {
          if (entry.getName().matches("(?i)(.*/)?[^/.]*(LICENSE|NOTICE)[^/.]*(\\.(txt|md|zentus))?")
              && entry.getSize() > 0) {
            jarsOfText
                .computeIfAbsent(
                    new String(jar.getInputStream(entry).readAllBytes(), UTF_8).strip(),
                    first -> new ArrayList<>())
                .add(path.getFileName().toString());
          }
        }
      }
    }
    StringBuilder all =
        new StringBuilder(Files.readString(build.target("divvy-cli").resolve("THIRD-PARTY.txt")));
    jarsOfText.forEach(
        (text, jars) ->
            all.append("\n\n==== From " + String.join(", ", jars) + "\n\n" + text + "\n"));
    return all.toString();
  }
}
