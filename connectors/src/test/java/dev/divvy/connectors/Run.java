package dev.divvy.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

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

  /** Starts the launcher with some settings of Hadoop's. */
  static Run divvy(Path folder, Map<String, String> settings, String... arguments)
      throws IOException {
    List<String> command =
        new ArrayList<>(List.of(Path.of("../divvy").toAbsolutePath().toString()));
    command.addAll(List.of(arguments));
    return new Run(folder, Map.of("DIVVY_OPTS", options(settings)), command);
  }

  static String options(Map<String, String> settings) {
    return settings.entrySet().stream()
        .map(setting -> "-Ddivvy.hadoop." + setting.getKey() + "=" + setting.getValue())
        .collect(Collectors.joining(" "));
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
