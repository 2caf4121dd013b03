package dev.divvy.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Polars, through its makers' package for Node. */
final class Polars {
  static final String VERSION = "0.26.1";

  private Polars() {}

  /**
   * The command that calls something on a lazy frame. The first use installs the package in a
   * folder.
   */
  static List<String> command(Path folder, String frame, String call)
      throws IOException, InterruptedException {
    Path module = folder.resolve("node_modules/nodejs-polars");
    if (!Files.exists(module)) {
      // With npm's own choice, an older Node would get no native code.
      String system =
          System.getProperty("os.name").startsWith("Mac") ? "darwin-%s" : "linux-%s-gnu";
      String nativeCode =
          "nodejs-polars-"
              + system.formatted(System.getProperty("os.arch").equals("aarch64") ? "arm64" : "x64");
      new Stopwatch(Files.createDirectories(folder))
          .time(
              List.of(
                  "npm",
                  "install",
                  "--prefix",
                  ".",
                  "nodejs-polars@" + VERSION,
                  nativeCode + "@" + VERSION));
    }
    return List.of(
        "node",
        "-e",
        "const pl = require(process.argv[1]); pl.%s.%s.collect()".formatted(frame, call),
        module.toString());
  }
}
