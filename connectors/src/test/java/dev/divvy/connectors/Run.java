package dev.divvy.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A process that has been started. */
final class Run {
  /** The text is standard output and standard error together. */
  record Result(int code, String text) {}

  private final Path output;
  private final Process process;

  Run(Path folder, Map<String, String> variables, List<String> command) throws IOException {
    output = Files.createTempFile(folder, "output", ".txt");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    builder.environment().putAll(variables);
    process = builder.start();
  }

  OutputStream input() {
    return process.getOutputStream();
  }

  Result finish() throws IOException, InterruptedException {
    try {
      assertThat(process.waitFor(5, TimeUnit.MINUTES)).isTrue();
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
    return new Result(process.exitValue(), Files.readString(output));
  }
}
