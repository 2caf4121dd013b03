package dev.divvy.peers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What needs a JVM of its own, with a small heap and none of the options that Spark needs. */
class OwnProcessTest {
  @TempDir Path scratch;
  @TempDir Path spillFolder;

  @ParameterizedTest
  @EnumSource
  void aJobFinishesOnTenTimesTheHeapAndLeavesNoSpillFile(LargeJob job) throws Exception {
    assertThat(java(LargeJob.class.getName(), job.name())).contains("spill files still open: 0");
    assertThat(spillFolder).isEmptyDirectory();
  }

  /** Its classes are in a loader that Divvy's own cannot see. */
  @Test
  void aProgramThatIsRunFromItsSourceFileCanSpill() throws Exception {
    String source =
        """
        public class Script {
          record Item(long id) {}

          public static void main(String[] args) {
            try (var divvy = dev.divvy.Divvy.builder().memoryBudget(1).build()) {
              System.out.println(divvy.range(0, 2).map(Item::new).repartition(1).collect());
            }
          }
        }
        """;
    assertThat(java(Files.writeString(scratch.resolve("Script.java"), source).toString()))
        .contains("[Item[id=0], Item[id=1]]");
  }

  private String java(String... arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-Xmx" + LargeJob.HEAP_MB + "m");
    command.add("-Djava.io.tmpdir=" + spillFolder);
    command.addAll(List.of(arguments));
    Path log = scratch.resolve("log");
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    Process process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      assertThat(process.waitFor(15, TimeUnit.MINUTES)).as("it has not hung").isTrue();
    } finally {
      process.destroyForcibly();
    }
    String output = Files.readString(log);
    assertThat(process.exitValue()).as(output).isZero();
    return output;
  }
}
