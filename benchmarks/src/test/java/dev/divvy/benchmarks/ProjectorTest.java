package dev.divvy.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The parts of a projection. {@code --check-projection} holds the whole to real runs. */
class ProjectorTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"0, 32", "1, 32", "4, 8", "16, 2", "40, 2"})
  void timePassesFasterByTheThreadsThatGetACore(int runnable, double seconds) {
    assertThat(new Projector(16).shortened(32, runnable)).isEqualTo(seconds);
  }

  @Test
  void onlyThreadsThatCouldRunCount() throws IOException {
    List<String> states = List.of("(java) R", "(a) R b) S", "(C2 (x)) R", "(io) D");
    for (int id = 0; id < states.size(); id++) {
      Path thread = Files.createDirectory(folder.resolve(Integer.toString(id)));
      Files.writeString(thread.resolve("stat"), id + " " + states.get(id) + " 1 2 3");
    }
    Files.createDirectory(folder.resolve("ended"));

    assertThat(Projector.runnableAmong(folder.toFile())).isEqualTo(2);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aToolHasOneCoreAndIsToldOfMore() throws Exception {
    Stopwatch stopwatch = new Stopwatch(folder);

    stopwatch.time(
        List.of("sh", "-c", "echo $(nproc) $POLARS_MAX_THREADS $DIVVY_OPTS"), new Projector(16));

    assertThat(stopwatch.printed()).startsWith("1 16 ").contains("ActiveProcessorCount=16");
  }
}
