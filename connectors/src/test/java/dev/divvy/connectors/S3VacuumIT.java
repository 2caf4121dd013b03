package dev.divvy.connectors;

import static dev.divvy.connectors.StorageContract.SECRET;
import static dev.divvy.connectors.StorageContract.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.connectors.Run.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Checkpoints and vacuums of tables on S3. */
class S3VacuumIT {
  private static S3Server server;

  @TempDir Path local;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    server = new S3Server(folder, true);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  private Result divvy(String command) throws Exception {
    return Run.divvy(local, S3Server.settings(server.endpoint, SECRET), command.split(" ", -1))
        .finish();
  }

  private void succeeds(String command) throws Exception {
    Result result = divvy(command);
    assertThat(result.code()).as(result.text()).isZero();
  }

  private void put(String key, String text) {
    server.client.putObject(put -> put.bucket("bucket").key(key), RequestBody.fromString(text));
  }

  private List<String> keysIn(String folder) {
    return server
        .client
        .listObjectsV2Paginator(request -> request.bucket("bucket").prefix(folder))
        .contents()
        .stream()
        .map(S3Object::key)
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"delta", "iceberg"})
  void deletesTheFilesThatACompactionHasReplaced(String kind) throws Exception {
    Files.writeString(local.resolve("in.csv"), rows(0, 6));
    String table = "s3://bucket/" + kind + " --conditional-commits";
    succeeds("rebalance in.csv -n 3 --to " + kind + " -o " + table);
    for (int version = 1; kind.equals("delta") && version < 10; version++) {
      put("delta/_delta_log/%020d.json".formatted(version), "{\"commitInfo\":{}}");
    }
    succeeds("rebalance --in-place --size 1MB " + table);
    if (kind.equals("delta")) {
      assertThat(keysIn("delta/_delta_log/")).anyMatch(key -> key.endsWith("/_last_checkpoint"));
      server.client.deleteObject(
          first -> first.bucket("bucket").key("delta/_delta_log/%020d.json".formatted(0)));
    } else {
      assertThat(divvy("vacuum s3://bucket/iceberg").text()).contains("--conditional-commits");
    }
    String running = kind + (kind.equals("delta") ? "" : "/data") + "/part-running.parquet";
    put(running, "x");

    succeeds("vacuum --older-than 0 --force " + table.replace("s3:", "s3a:"));

    assertThat(keysIn(kind)).filteredOn(key -> key.contains("/part-")).hasSize(2).contains(running);
    succeeds("verify in.csv s3://bucket/" + kind);
  }
}
