package dev.divvy.release;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A checkout that Maven has built, and Maven's version of it. */
record Build(Path root, String version) {
  Path target(String module) {
    return root.resolve(module).resolve("target");
  }

  Path archive() {
    return target("divvy-cli").resolve("divvy-" + version + ".tar.gz");
  }

  Path bundle() {
    return target("divvy-all").resolve("divvy-all.jar");
  }

  /** The name under which the bundle is published. */
  String bundleName() {
    return "divvy-all-" + version + ".jar";
  }

  /** The jars that the command depends on. */
  List<Path> dependencies() throws IOException {
    return jarsIn(target("divvy-cli").resolve("classpath"));
  }

  /** Those that a run needs without S3 and Iceberg. */
  List<Path> localDependencies() throws IOException {
    return jarsIn(target("divvy-cli").resolve("classpath.local"));
  }

  /** Those that the bundle leaves out. */
  List<Path> unbundled() throws IOException {
    return jarsIn(target("divvy-all").resolve("classpath.unbundled"));
  }

  private static List<Path> jarsIn(Path classpath) throws IOException {
    return Stream.of(Files.readString(classpath).split(File.pathSeparator, -1))
        .map(Path::of)
        .toList();
  }
}
