package dev.divvy.peers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.Divvy;
import dev.divvy.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The bundle under a real {@code spark-submit}, whose executors have nothing but Spark's own jars.
 */
class SparkSubmitTest {
  private static final Path BUNDLE = Path.of("../divvy-all/target/divvy-all.jar").toAbsolutePath();

  @TempDir Path folder;

  @Test
  void runsACommandOnTheCluster() throws IOException, InterruptedException {
    Path in = Files.createDirectory(folder.resolve("in"));
    Files.writeString(in.resolve("1.csv"), "n,k\n1,a\n2,b\n3,a\n");
    Files.writeString(in.resolve("2.csv"), "n,k\n4,b\n");

    String result =
        submit(
            "rebalance",
            "in",
            "-o",
            "out",
            "-n",
            "2",
            "--to",
            "parquet",
            "--infer-types",
            "--json");

    assertThat(result).contains("\"strategy\":\"cut\"");
    assertThat(folder.resolve("spark/work")).as("executors' folders").isNotEmptyDirectory();
    try (Divvy divvy = Divvy.local()) {
      Table written = Table.read(divvy, folder.resolve("out").toString());
      assertThat(written.rows().map(row -> row.get("n")).glom().collect())
          .containsExactly(List.of(1L, 2L), List.of(3L, 4L));
    }
  }

  private String submit(String... arguments) throws IOException, InterruptedException {
    Path jars = Files.createDirectories(folder.resolve("spark/jars"));
    Files.createFile(folder.resolve("spark/RELEASE"));
    for (String entry :
        System.getProperty("java.class.path").split(java.io.File.pathSeparator, -1)) {
      Path jar = Path.of(entry);
      if (Files.isRegularFile(jar)
          && !jar.getFileName().toString().matches("(divvy|kryo5|hash4j|parquet).*")) {
        Files.createSymbolicLink(
            jars.resolve(Integer.toHexString(entry.hashCode()) + "-" + jar.getFileName()), jar);
      }
    }
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    command.addAll(java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of(
            "-cp",
            jars + "/*",
            "org.apache.spark.deploy.SparkSubmit",
            "--master",
            "local-cluster[1,1,1024]"));
    for (String setting :
        List.of("driver.host=127.0.0.1", "driver.bindAddress=127.0.0.1", "ui.enabled=false")) {
      command.addAll(List.of("--conf", "spark." + setting));
    }
    command.add(BUNDLE.toString());
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectOutput(folder.resolve("result").toFile())
            .redirectError(folder.resolve("errors").toFile());
    builder.environment().put("SPARK_HOME", folder.resolve("spark").toString());
    Process process = builder.start();
    try {
      assertThat(process.waitFor(5, TimeUnit.MINUTES)).isTrue();
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
    assertThat(process.exitValue()).as(Files.readString(folder.resolve("errors"))).isZero();
    return Files.readString(folder.resolve("result"));
  }
}
