package dev.divvy.connectors;

import static dev.divvy.connectors.StorageContract.SECRET;
import static dev.divvy.connectors.StorageContract.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.connectors.Relay.Fate;
import dev.divvy.connectors.Run.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Which requests a plain folder on S3 takes, and how its files are replaced. */
class S3FolderIT {
  private static final String NEW_ENTRY = "PUT \\S*_divvy_log/\\d+ .*";

  private static S3Server server;

  @TempDir Path local;
  private String bucket = "bucket";

  /** Those of the last run. */
  private List<String> requests = List.of();

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    server = new S3Server(folder, false);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  /** Takes a command in which {@code @} stands for the bucket. */
  private Result divvy(BiFunction<String, String, Fate> fates, String command) throws Exception {
    try (Relay relay = new Relay(server.endpoint, fates)) {
      String[] words = command.replace("@", "s3://" + bucket + "/").split(" ", -1);
      Result result = Run.divvy(local, S3Server.settings(relay.endpoint(), SECRET), words).finish();
      requests = List.copyOf(relay.requests);
      return result;
    }
  }

  private String succeeds(String command) throws Exception {
    return succeeds((line, head) -> Fate.PASSED, command);
  }

  private String succeeds(BiFunction<String, String, Fate> fates, String command) throws Exception {
    Result result = divvy(fates, command);
    assertThat(result.code()).as(result.text()).isZero();
    return result.text();
  }

  private void put(String key, String text) {
    server.client.putObject(
        request -> request.bucket(bucket).key(key), RequestBody.fromString(text));
  }

  private void putFiles(String folder, int count) {
    IntStream.range(0, count).forEach(n -> put(folder + "/" + n + ".csv", rows(n, n + 1)));
  }

  private List<String> dataIn(String folder) {
    return server
        .client
        .listObjectsV2Paginator(request -> request.bucket(bucket).prefix(folder + "/"))
        .contents()
        .stream()
        .map(S3Object::key)
        .filter(key -> key.endsWith(".csv"))
        .toList();
  }

  /** What any other program finds. */
  private List<Integer> numbersIn(String folder) {
    return numbersOf(
        dataIn(folder).stream()
            .map(
                key ->
                    server
                        .client
                        .getObjectAsBytes(get -> get.bucket(bucket).key(key))
                        .asUtf8String())
            .collect(Collectors.joining()));
  }

  private static List<Integer> numbersOf(String text) {
    return text.lines()
        .filter(line -> !line.startsWith("n"))
        .map(line -> Integer.valueOf(line.split(",", 2)[0]))
        .sorted()
        .toList();
  }

  @Test
  void aSmallJobTakesFewRequests() throws Exception {
    putFiles("few/in", 4);

    succeeds("rebalance @few/in -o @few/out");
    assertThat(requests).hasSizeLessThan(30);
    assertThat(numbersIn("few/out")).containsExactly(0, 1, 2, 3);

    succeeds("rebalance @few/in -o @few/all --append");
    assertThat(requests).hasSizeLessThan(45).filteredOn(line -> line.contains("/in/")).hasSize(4);

    put("few/in/4.csv", rows(4, 5));
    succeeds("rebalance @few/in -o @few/all --append");
    assertThat(requests).hasSizeLessThan(45);
    assertThat(numbersIn("few/all")).containsExactly(0, 1, 2, 3, 4);
  }

  @Test
  void aTableIsRecognisedInAFolderThatIsLargeOrMayNotBeListed() throws Exception {
    putFiles("large", 260);
    put("large/_delta_log/00000000000000000000.json", "{}");
    put("large/day=1/1.csv", rows(0, 1));
    BiFunction<String, String, Fate> closed =
        (line, head) -> line.matches(".*prefix=large%2F[ &].*") ? Fate.REFUSED : Fate.PASSED;

    assertThat(divvy((line, head) -> Fate.PASSED, "coalesce @large/day=1 -o out.csv").text())
        .contains("Delta Lake");
    assertThat(divvy(closed, "coalesce @large/1.csv -o out.csv").text()).contains("Delta Lake");
  }

  @Test
  void overwritesOneObjectInOneStep() throws Exception {
    put("one/all.csv", rows(0, 3));
    Files.writeString(local.resolve("in.csv"), rows(5, 7));
    String command = "coalesce in.csv -o @one/all.csv --overwrite";

    Result refused =
        divvy(
            (line, head) -> line.matches("POST .*uploadId.*") ? Fate.REFUSED : Fate.PASSED,
            command);
    assertThat(refused.code()).as(refused.text()).isEqualTo(3);
    assertThat(numbersIn("one")).containsExactly(0, 1, 2);

    succeeds(command);
    assertThat(numbersIn("one")).containsExactly(5, 6);
    assertThat(requests).noneMatch(line -> line.startsWith("DELETE"));
  }

  /** The store is gone from the run's first entry on, but for so many changes. */
  private static BiFunction<String, String, Fate> goneAfter(int changes) {
    AtomicInteger made = new AtomicInteger(-1);
    return (line, head) -> {
      boolean counts = made.get() < 0 ? line.matches(NEW_ENTRY) : !line.matches("(GET|HEAD) .*");
      return (counts ? made.incrementAndGet() : made.get()) > changes ? Fate.FAILED : Fate.PASSED;
    };
  }

  /** Each folder is cut off a step later than the one before, and one run finishes them all. */
  @Test
  void anOverwriteThatIsCutOffAnywhereShowsOldOrNewRowsAndIsFinishedByTheNextRun()
      throws Exception {
    Files.writeString(local.resolve("in.csv"), rows(5, 7));
    int folders = 0;
    for (int code = 3; code != 0; folders++) {
      putFiles("cut/" + folders, 2);
      Result result =
          divvy(
              goneAfter(folders),
              "rebalance in.csv -n 2 -o @cut/" + folders + " --overwrite --non-atomic");
      code = result.code();
      assertThat(code == 0 || result.text().contains(Relay.REASON)).as(result.text()).isTrue();
    }

    // The third change after the first entry is the one by which the new files count.
    List<Integer> seen = numbersOf(succeeds("coalesce @cut -o - -q"));
    assertThat(folders).isGreaterThan(7);
    assertThat(seen.subList(0, 6)).containsExactly(0, 0, 0, 1, 1, 1);
    assertThat(seen).hasSize(2 * folders).filteredOn(n -> n == 5).hasSize(folders - 3);

    succeeds("rebalance @cut --in-place --non-atomic --min-age 1h");
    for (int folder = 0; folder < folders; folder++) {
      assertThat(numbersIn("cut/" + folder)).containsExactly(5, 6);
    }
  }

  @Test
  void deletesNoObjectThatChangesAtTheLastMoment() throws Exception {
    putFiles("late", 2);

    String summary =
        succeeds(
            (line, head) -> {
              if (line.startsWith("DELETE /bucket/late/1.csv")) {
                put("late/1.csv", rows(9, 10));
              }
              return Fate.PASSED;
            },
            "rebalance @late --in-place --non-atomic --min-age 0");

    assertThat(summary).contains("late/1.csv was replaced but not deleted");
    assertThat(numbersIn("late")).containsExactly(0, 1, 9);
  }

  @Test
  void replacesNothingWithoutTheRightToDeleteAndNeedsNoConditionForIt() throws Exception {
    putFiles("rights", 2);
    String command = "rebalance @rights --in-place --non-atomic --min-age 0";

    Result result =
        divvy((line, head) -> line.matches("DELETE [^?]*") ? Fate.REFUSED : Fate.PASSED, command);
    assertThat(result.code()).as(result.text()).isEqualTo(3);
    assertThat(dataIn("rights")).containsExactly("rights/0.csv", "rights/1.csv");

    succeeds(
        (line, head) -> head.contains("\nif-match:") ? Fate.NOT_IMPLEMENTED : Fate.PASSED, command);
    assertThat(dataIn("rights")).hasSize(1);
    assertThat(numbersIn("rights")).containsExactly(0, 1);
  }

  /** The relay holds each request to the rules of S3 Express, and the server checks the sums. */
  @Test
  void keepsToTheRulesOfADirectoryBucket() throws Exception {
    bucket = "quick--use1-az4--x-s3";
    server.client.createBucket(request -> request.bucket(bucket));
    Files.writeString(local.resolve("large.csv"), rows(0, 900_000));
    putFiles("in", 4);
    Queue<String> broken = new ConcurrentLinkedQueue<>();
    BiFunction<String, String, Fate> express =
        (line, head) -> {
          if (line.contains("?session")) {
            return Fate.SESSION;
          } else if (head.contains("\ncontent-md5:")
              || !head.contains("\nx-amz-s3session-token: dummy-token")
              || (line.startsWith("PUT") && !head.contains("\nx-amz-checksum-crc32:"))
              || (line.matches("POST .*\\?uploads.*")
                  && !head.contains("-checksum-algorithm: crc32"))
              || line.matches(".*[?&]prefix=[^& ]+(?<!%2F)[& ].*")
              || line.matches(".*(start-after|upload-id-marker)=.*")) {
            broken.add(head);
            return Fate.FAILED;
          }
          return Fate.PASSED;
        };

    succeeds(express, "coalesce large.csv -o @parts/large.csv");
    assertThat(requests).anyMatch(line -> line.contains("partNumber=2"));
    succeeds(
        (line, head) ->
            line.matches(".*delimiter.*prefix=out%2F[ &].*")
                ? Fate.UPLOADS_ONLY
                : express.apply(line, head),
        "rebalance @in -o @out --partition-by k");
    put("more/4.csv", rows(4, 6));
    succeeds(express, "rebalance @more -o @out --append");
    succeeds(express, "rebalance @out --in-place --non-atomic --min-age 0");

    assertThat(broken).isEmpty();
    assertThat(numbersIn("parts")).hasSize(900_000);
    assertThat(dataIn("out")).hasSize(2);
    assertThat(numbersIn("out")).containsExactly(0, 1, 2, 3, 4, 5);
  }
}
