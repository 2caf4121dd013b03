package dev.divvy.connectors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.connectors.Run.Result;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The catalog of divvy-iceberg's tests, in a process of its own. It wants SigV4, and only the
 * credentials that it vends on renewal reach its S3.
 */
class CatalogIT {
  private static final Path MODULE = Path.of("../divvy-iceberg").toAbsolutePath();
  private static final Map<String, String> LOGIN =
      Map.of(
          "AWS_EC2_METADATA_DISABLED", "true",
          "DIVVY_CATALOG_REST__SIGNING_NAME", "glue",
          "DIVVY_CATALOG_REST__SIGNING_REGION", "eu-west-1",
          "DIVVY_CATALOG_REST__ACCESS_KEY_ID", "caller",
          "DIVVY_CATALOG_REST__SECRET_ACCESS_KEY", "dummy-secret-of-caller");

  @TempDir Path folder;
  private Process server;
  private String catalog;

  @BeforeEach
  void start() throws Exception {
    Path log = folder.resolve("catalog.log");
    server =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                "target/test-classes"
                    + File.pathSeparator
                    + Files.readString(MODULE.resolve("target/test-classpath")),
                "dev.divvy.iceberg.Deployment",
                folder.toString())
            .directory(MODULE.toFile())
            .redirectError(log.toFile())
            .start();
    catalog = server.inputReader(UTF_8).readLine();
    assertThat(catalog).as(Files.readString(log)).startsWith("http://127.0.0.1:");
  }

  @AfterEach
  void stop() {
    server.descendants().forEach(ProcessHandle::destroyForcibly);
    server.destroyForcibly();
  }

  private void divvy(String... arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of(MODULE.resolveSibling("divvy").toString()));
    command.addAll(List.of(arguments));
    command.addAll(List.of("--catalog", catalog));
    Result result = new Run(folder, LOGIN, command).finish();
    assertThat(result.code()).as(result.text()).isZero();
  }

  @Test
  void executorsReadAndWriteWithCredentialsThatTheyRenew() throws Exception {
    Files.write(
        folder.resolve("in.csv"),
        Stream.concat(
                Stream.of("id,kind"), IntStream.range(0, 1000).mapToObj(id -> id + ",k" + id % 3))
            .toList());
    divvy("rebalance", "in.csv", "-o", "db.first", "--to", "iceberg", "--partition-by", "kind");

    Result copied =
        new SparkSubmit(folder, Map.of())
            .run(
                LOGIN,
                ("rebalance db.first -o db.second --to iceberg --sort-by id --catalog " + catalog)
                    .split(" "));

    assertThat(copied.code()).as(copied.text()).isZero();
    assertThat(copied.text()).contains("executor").doesNotContain("dummy-");
    divvy("verify", "in.csv", "db.second");
  }
}
