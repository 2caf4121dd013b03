package dev.divvy.peers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the Java snippets of docs/reference/spark.md as one program, and looks for what their
 * comments say that they print.
 */
class SparkManualTest {
  private static final String PROGRAM =
      """
      import dev.divvy.*;
      import dev.divvy.spark.*;
      import org.apache.spark.api.java.*;
      import org.apache.spark.sql.*;
      public class Snippets {
        public static void main(String[] args) throws Exception {
          SparkSession spark = SparkSession.builder().master("local[2]").config("spark.ui.enabled", false)
              .config("spark.driver.host", "127.0.0.1").config("spark.driver.bindAddress", "127.0.0.1").getOrCreate();
          Dataset<Row> orders = spark.range(0, 10_000, 1, 8).where("id < 2000").toDF();
          JavaRDD<String> rdd = orders.javaRDD().map(row -> "row " + row);
          SNIPPETS
          spark.stop();
        }
      }
      """;

  @Test
  void theSnippetsRun(@TempDir Path folder) throws Exception {
    String snippets =
        Pattern.compile("(?ms)^```java\\n(.*?)^```$")
            .matcher(Files.readString(Path.of("../docs/reference/spark.md")))
            .results()
            .map(block -> block.group(1))
            .collect(Collectors.joining());
    Path source =
        Files.writeString(folder.resolve("Snippets.java"), PROGRAM.replace("SNIPPETS", snippets));
    String classPath = System.getProperty("java.class.path") + File.pathSeparator + folder;
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", "-cp", classPath, source.toString()))
        .isZero();

    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-cp", classPath, "Snippets"));
    Path printed = folder.resolve("printed");
    Process process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(printed.toFile())
            .start();
    try {
      assertThat(process.waitFor(5, TimeUnit.MINUTES)).isTrue();
    } finally {
      process.destroyForcibly();
    }

    assertThat(process.exitValue()).as(Files.readString(printed)).isZero();
    assertThat(Files.readString(printed))
        .contains(
            Pattern.compile("println\\(.*;\\s+// (.*)")
                .matcher(snippets)
                .results()
                .map(line -> line.group(1))
                .toList());
    assertThat(folder.resolve("lines/part-00009")).isNotEmptyFile();
    assertThat(folder.resolve("orders/_SUCCESS")).exists();
  }
}
