package dev.divvy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A shell in a scratch folder, with the real {@code divvy} launcher on its path and the root of the
 * project in {@code $CHECKOUT}.
 */
final class Shell {
  /** Maven runs tests in the module's folder. */
  static final Path CHECKOUT = Path.of("").toAbsolutePath().getParent();

  private final Path scratch;
  private final Path work;

  /** Takes an empty folder. */
  Shell(Path scratch) throws IOException {
    this.scratch = scratch;
    this.work = Files.createDirectory(scratch.resolve("work"));
  }

  /** What a command line did. */
  record Result(int exitCode, String out, String err) {
    Result succeeded() {
      assertThat(exitCode).as("the exit code after: %s", err).isZero();
      return this;
    }

    /** Standard output, which must be one JSON value and nothing else. */
    JsonNode json() throws IOException {
      return new ObjectMapper()
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .readTree(out);
    }
  }

  /** Runs a line as a user would type it, with pipes, variables and all. */
  Result run(String line) throws IOException, InterruptedException {
    // As a file, the line reaches the shell in UTF-8 whatever this JVM's locale is.
    Path script = Files.writeString(scratch.resolve("script"), line);
    Path out = scratch.resolve("stdout");
    Path err = scratch.resolve("stderr");
    ProcessBuilder builder =
        new ProcessBuilder("sh", script.toString())
            .directory(work.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    Map<String, String> variables = builder.environment();
    variables.keySet().removeIf(name -> name.matches("DIVVY_OPTS|.*JAVA(_TOOL)?_OPTIONS"));
    variables.put("PATH", CHECKOUT + ":" + variables.get("PATH"));
    variables.put("CHECKOUT", CHECKOUT.toString());
    variables.put("JAVA_HOME", System.getProperty("java.home"));
    Process process = builder.start();
    try {
      process.getOutputStream().close();
      assertThat(process.waitFor(5, TimeUnit.MINUTES)).as("%s ends", line).isTrue();
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
    return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
  }

  Path path(String name) {
    return work.resolve(name);
  }

  void write(String name, String text) throws IOException {
    Files.createDirectories(path(name).getParent());
    Files.writeString(path(name), text);
  }

  /** Everything below a folder, hidden or not: files with their text, and folders as {@code a/}. */
  SortedMap<String, String> contents(String folder) throws IOException {
    SortedMap<String, String> contents = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(path(folder))) {
      for (Path found : paths.skip(1).toList()) {
        String name = path(folder).relativize(found).toString();
        boolean isFolder = Files.isDirectory(found);
        contents.put(isFolder ? name + "/" : name, isFolder ? "" : Files.readString(found));
      }
    }
    return contents;
  }
}
