package dev.divvy.connectors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.connectors.Run.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;

/** The launcher against an {@link S3Server}. */
class S3IT extends StorageContract {
  private static final String NEW_ENTRY = "PUT \\S*_divvy_log/\\d+ .*";

  private static S3Server server;
  private static String endpoint;
  private static S3Client client;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    server = new S3Server(folder, true);
    endpoint = server.endpoint;
    client = server.client;
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Test
  void compactsInPlaceOnlyIfAllowedTo() throws Exception {
    put("small/1.csv", rows(0, 1));
    put("small/2.csv", rows(1, 2));

    Result result = divvy("rebalance", "s3://bucket/small", "--in-place", "--min-age", "0");

    assertThat(result.code()).as(result.text()).isEqualTo(2);
    assertThat(result.text()).contains("--non-atomic");
    assertThat(filesUnder("small")).containsExactly("1.csv", "2.csv");
  }

  @Test
  void doesNotRepeatACredential() throws Exception {
    Result result = divvy("inspect", "s3a://" + KEY + ":" + SECRET + "@bucket/small", "--json");

    assertThat(result.code()).isEqualTo(2);
    assertThat(result.text()).contains("password").doesNotContain(SECRET);
  }

  @Test
  void doesNotRepeatAWrongCredential() throws Exception {
    Map<String, String> wrong = S3Server.settings(endpoint, SECRET + "-mistyped");

    Result result = start(wrong, "inspect", uri("small"), "--json", "--verbose").finish();

    assertThat(result.code()).as(result.text()).isEqualTo(3);
    assertThat(result.text().lines().findFirst().orElseThrow()).contains("403");
    assertThat(result.text()).doesNotContain(SECRET, KEY);
  }

  @ParameterizedTest
  @ValueSource(strings = {"PUT \\S+partNumber", "POST \\S+uploadId"})
  void leavesNoFileAndNoUploadWhenTheServerRefusesHalfway(String request) throws Exception {
    try (Relay relay = Relay.refusing(endpoint, request, 2)) {
      assertRefusedHalfway("refused", S3Server.settings(relay.endpoint(), SECRET), Relay.REASON);
    }
    assertThat(client.listMultipartUploads(list -> list.bucket("bucket")).uploads()).isEmpty();
  }

  @Test
  void namesAMissingBucket() throws Exception {
    Result result =
        divvy(
            "rebalance",
            Files.writeString(local.resolve("in.csv"), rows(0, 10)).toString(),
            "-o",
            "s3://absent/out");
    assertThat(result.code()).isEqualTo(2);
    assertThat(result.text()).contains("no bucket 'absent'");
  }

  @Test
  void leavesTheUploadsOfOthersAlone() throws Exception {
    String in = Files.writeString(local.resolve("in.csv"), rows(0, 10)).toString();
    String id =
        client
            .createMultipartUpload(request -> request.bucket("bucket").key("shared/theirs.csv"))
            .uploadId();
    succeeds("rebalance", in, "-o", uri("shared"));
    assertThat(divvy("rebalance", in, "-o", uri("shared")).code()).isEqualTo(2);
    assertThat(client.listMultipartUploads(list -> list.bucket("bucket")).uploads()).hasSize(1);
    client.abortMultipartUpload(
        request -> request.bucket("bucket").key("shared/theirs.csv").uploadId(id));
  }

  @Test
  void anInstalledDivvyNeedsOnlyAmazonsVariables() throws Exception {
    Installed divvy = install();
    Map<String, String> variables = new HashMap<>(divvy.variables());
    variables.putAll(
        Map.of(
            "DIVVY_OPTS",
            "",
            "AWS_ENDPOINT_URL",
            endpoint,
            "AWS_REGION",
            "us-east-1",
            "AWS_ACCESS_KEY_ID",
            KEY,
            "AWS_SECRET_ACCESS_KEY",
            SECRET));
    assertThat(new Run(local, variables, divvy.read()).finish())
        .isEqualTo(new Result(0, rows(0, 3)));
    assertThat(Files.size(Path.of("../divvy-cli/target", divvy.home().getFileName() + ".tar.gz")))
        .isLessThan(65_000_000);
  }

  @Test
  void takesHadoopsFileAndRefusesASettingThatItWouldNotObey() throws Exception {
    put("site/1.csv", rows(0, 3));
    Files.writeString(
        local.resolve("core-site.xml"),
        settings().entrySet().stream()
            .map(
                each ->
                    "<property><name>"
                        + each.getKey().replace("s3a.", "s3a.bucket.bucket.")
                        + "</name><value>"
                        + each.getValue()
                        + "</value></property>")
            .collect(Collectors.joining("", "<configuration>", "</configuration>")));
    List<String> read =
        List.of(
            Path.of("../divvy").toAbsolutePath().toString(),
            "coalesce",
            uri("site"),
            "-o",
            "-",
            "-q");
    assertThat(new Run(local, Map.of("HADOOP_CONF_DIR", local.toString()), read).finish())
        .isEqualTo(new Result(0, rows(0, 3)));
    Result refused =
        new Run(
                local,
                Map.of(
                    "HADOOP_CONF_DIR",
                    local.toString(),
                    "DIVVY_OPTS",
                    "-Ddivvy.hadoop.fs.s3a.encryption.algorithm=CSE-KMS"),
                read)
            .finish();
    assertThat(refused.code()).isEqualTo(2);
    assertThat(refused.text()).contains("fs.s3a.encryption.algorithm");
  }

  /** Stores small Parquet files under a folder, and returns their local copies. */
  private List<Path> putParquet(String folder, int files) throws Exception {
    Path in = Files.writeString(local.resolve("in.csv"), rows(0, 1_000 * files));
    succeeds("rebalance", in.toString(), "-o", "parts", "--to", "parquet", "-n", "" + files);
    try (Stream<Path> parts = Files.list(local.resolve("parts"))) {
      List<Path> all = parts.filter(part -> part.toString().endsWith(".parquet")).toList();
      all.forEach(
          part ->
              client.putObject(
                  request -> request.bucket("bucket").key(folder + "/" + part.getFileName()),
                  part));
      return all;
    }
  }

  @Test
  void asksForEachSmallFileOnceAndUploadsToTheFinalName() throws Exception {
    putParquet("counted/in", 200);
    try (Relay relay = new Relay(endpoint, line -> Relay.Fate.PASSED)) {
      Result result =
          start(
                  S3Server.settings(relay.endpoint(), SECRET),
                  "rebalance",
                  uri("counted/in"),
                  "-o",
                  uri("counted/out"))
              .finish();
      assertThat(result.code()).as(result.text()).isZero();
      assertThat(relay.requests).filteredOn(line -> line.contains("/in/part-")).hasSize(200);
      assertThat(relay.requests)
          .hasSizeLessThan(400)
          .filteredOn(line -> line.startsWith("PUT"))
          .isNotEmpty()
          .allMatch(
              line ->
                  line.matches(
                      "PUT /bucket/counted/out/(part-00000.parquet|_SUCCESS)\\?.*partNumber.*"));
    }
  }

  @Test
  void losesNothingToThrottlingAndCutConnections() throws Exception {
    String all = rows(0, 2_000_000);
    put("flaky/in/0.csv", all);
    for (int i = 1; i <= 50; i++) {
      put("flaky/in/" + i + ".csv", rows(0, 500));
    }
    // Every request is first cut, and then throttled.
    Map<String, Integer> attempts = new ConcurrentHashMap<>();
    try (Relay relay =
        new Relay(
            endpoint,
            line ->
                List.of(Relay.Fate.CUT, Relay.Fate.THROTTLED, Relay.Fate.PASSED)
                    .get(Math.min(3, attempts.merge(line, 1, Integer::sum)) - 1))) {
      Result result =
          start(
                  S3Server.settings(relay.endpoint(), SECRET),
                  "coalesce",
                  uri("flaky/in"),
                  "-o",
                  uri("flaky/out.csv"))
              .finish();
      assertThat(result.code()).as(result.text()).isZero();
    }
    assertThat(
            get("flaky/out.csv").equals(all + rows(0, 500).substring("n,k\n".length()).repeat(50)))
        .isTrue();
    assertThat(client.listMultipartUploads(list -> list.bucket("bucket")).uploads()).isEmpty();
  }

  private Result through(Function<String, Relay.Fate> fates, String... arguments) throws Exception {
    try (Relay relay = new Relay(endpoint, fates)) {
      return start(S3Server.settings(relay.endpoint(), SECRET), arguments).finish();
    }
  }

  private String[] loadInto(String dataset) {
    return new String[] {"rebalance", "in", "-o", uri(dataset), "--append", "--partition-by", "k"};
  }

  private void deliver(int hour) throws IOException {
    Files.writeString(
        Files.createDirectories(local.resolve("in")).resolve(hour + ".csv"),
        rows(2 * hour, 2 * hour + 2));
  }

  /** Lets the run make its first entry and so many changes more. After that the store is gone. */
  private static Function<String, Relay.Fate> goneAfter(int changes) {
    AtomicBoolean hasUploaded = new AtomicBoolean();
    AtomicInteger made = new AtomicInteger(-1);
    return line -> {
      hasUploaded.compareAndSet(false, line.contains("?uploads") && line.startsWith("POST"));
      boolean counts =
          made.get() < 0
              ? hasUploaded.get() && line.matches(NEW_ENTRY)
              : !line.matches("(GET|HEAD) .*");
      return (counts ? made.incrementAndGet() : made.get()) > changes
          ? Relay.Fate.FAILED
          : Relay.Fate.PASSED;
    };
  }

  private static void abortUploads() {
    client
        .listMultipartUploads(list -> list.bucket("bucket"))
        .uploads()
        .forEach(
            upload ->
                client.abortMultipartUpload(
                    abort -> abort.bucket("bucket").key(upload.key()).uploadId(upload.uploadId())));
  }

  @Test
  void anAppendThatIsCutOffAnywhereIsFinishedByTheNext() throws Exception {
    int hours = 0;
    for (int code = 3; code != 0; hours++) {
      deliver(hours);
      Result result = through(goneAfter(hours), loadInto("cut"));
      code = result.code();
      assertThat(code == 0 || result.text().contains(Relay.REASON)).as(result.text()).isTrue();
      assertThat(numbersIn("cut")).doesNotHaveDuplicates().hasSizeGreaterThanOrEqualTo(2 * hours);
    }

    assertThat(hours).isGreaterThan(4);
    assertThat(numbersIn("cut")).isEqualTo(IntStream.range(0, 2 * hours).boxed().toList());
    assertThat(client.listMultipartUploads(list -> list.bucket("bucket")).uploads()).isEmpty();
  }

  @Test
  void anAppendWhoseUploadsHaveExpiredIsUndoneAndLoadedAgain() throws Exception {
    deliver(0);
    assertThat(through(goneAfter(2), loadInto("expired")).code()).isEqualTo(3);
    assertThat(numbersIn("expired")).isNotEmpty();
    abortUploads();

    succeeds(loadInto("expired"));

    assertThat(numbersIn("expired")).containsExactly(0, 1);
  }

  @Test
  void anAppendThatIsRefusedHalfwayAddsNothing() throws Exception {
    deliver(0);

    Result result =
        through(
            line ->
                line.matches("POST \\S*odd\\S*uploadId.*") ? Relay.Fate.REFUSED : Relay.Fate.PASSED,
            loadInto("undone"));

    assertThat(result.code()).as(result.text()).isEqualTo(3);
    assertThat(numbersIn("undone")).isEmpty();
    succeeds(loadInto("undone"));
    assertThat(numbersIn("undone")).containsExactly(0, 1);
  }

  /** The rival runs from start to end, just before the first entry or just after it. */
  @ParameterizedTest
  @ValueSource(strings = {NEW_ENTRY, "POST \\S*uploadId.*"})
  void twoAppendsAtOnceLoadEachFileOnce(String overtaken) throws Exception {
    String dataset = "rivals" + overtaken.length();
    deliver(0);
    FutureTask<Result> rival =
        new FutureTask<>(
            () -> {
              deliver(1);
              return divvy(loadInto(dataset));
            });

    Result result =
        through(
            line -> {
              if (line.matches(overtaken)) {
                synchronized (rival) {
                  rival.run();
                }
              }
              return Relay.Fate.PASSED;
            },
            loadInto(dataset));

    assertThat(rival.get().code()).as(rival.get().text()).isZero();
    assertThat(result.code()).as(result.text()).isZero();
    assertThat(numbersIn(dataset)).containsExactly(0, 1, 2, 3);
    assertThat(client.listMultipartUploads(list -> list.bucket("bucket")).uploads()).isEmpty();
  }

  private static Function<String, Relay.Fate> firstPages(Relay.Fate fate) {
    return line ->
        line.contains("list-type=2") && !line.contains("continuation-token")
            ? fate
            : Relay.Fate.PASSED;
  }

  @Test
  void looksPastAnEmptyFirstPage() throws Exception {
    Files.writeString(local.resolve("in.csv"), rows(0, 10));
    put("paged/old/theirs.csv", rows(0, 3));
    put("paged/table/_delta_log/00000000000000000000.json", "{}");
    Function<String, Relay.Fate> paged = firstPages(Relay.Fate.EMPTY_PAGE);

    assertThat(through(paged, "coalesce", uri("paged/old"), "-o", "-", "-q"))
        .isEqualTo(new Result(0, rows(0, 3)));
    assertThat(through(paged, "rebalance", "in.csv", "-o", uri("paged/old")).text())
        .contains("already exists");
    assertThat(through(paged, "rebalance", "in.csv", "-o", uri("paged/table/new")).text())
        .contains("Delta Lake");
    assertThat(filesUnder("paged")).hasSize(2);
  }

  @ParameterizedTest
  @EnumSource(names = {"DEAD_END", "FAILED", "REFUSED"})
  void takesNoFailedListingForAnEmptyOne(Relay.Fate fate) throws Exception {
    Files.writeString(local.resolve("in.csv"), rows(0, 10));
    put("unlisted/theirs.csv", rows(0, 3));

    Result result = through(firstPages(fate), "rebalance", "in.csv", "-o", uri("unlisted"));

    assertThat(result.code()).as(result.text()).isEqualTo(3);
    assertThat(filesUnder("unlisted")).containsExactly("theirs.csv");
  }

  @Test
  void passesNoGuardBecauseTheServerFails() throws Exception {
    Files.writeString(local.resolve("in.csv"), rows(0, 10));
    put("guarded/_delta_log/00000000000000000000.json", "{}");

    Result result =
        through(
            line ->
                line.matches(".*prefix=guarded%2F[ &].*") ? Relay.Fate.FAILED : Relay.Fate.PASSED,
            "rebalance",
            "in.csv",
            "-o",
            uri("guarded/new"));

    assertThat(result.code()).as(result.text()).isEqualTo(3);
    assertThat(filesUnder("guarded")).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"own/folder, own/folder/, part-00000.csv", "own/files/all.csv, own/files/, all.csv"})
  void needsNoRightsOutsideTheOutput(String output, String allowed, String file) throws Exception {
    Files.writeString(local.resolve("in.csv"), rows(0, 10));

    Result result =
        through(
            line ->
                line.replace("%2F", "/").contains(allowed) ? Relay.Fate.PASSED : Relay.Fate.REFUSED,
            "rebalance",
            "in.csv",
            "-o",
            uri(output));

    assertThat(result.code()).as(result.text()).isZero();
    assertThat(get(allowed + file)).isEqualTo(rows(0, 10));
  }

  @Test
  void stagesRejectsNowhereElse() throws Exception {
    Files.writeString(local.resolve("in.csv"), rows(0, 10) + "one,too,many\n");

    Result result =
        through(
            line -> line.contains(".divvy") ? Relay.Fate.REFUSED : Relay.Fate.PASSED,
            "rebalance",
            "in.csv",
            "-o",
            uri("sifted/out"),
            "--rejects",
            uri("sifted/bad.csv"));

    assertThat(result.code()).as(result.text()).isZero();
    assertThat(get("sifted/bad.csv")).contains("one,too,many");
  }

  @Test
  void commitsToNoTableInAStoreThatIgnoresConditions() throws Exception {
    putDeltaTable("careless");
    List<String> before = filesUnder("careless");
    Set<String> written = ConcurrentHashMap.newKeySet();

    Result result =
        through(
            line ->
                line.startsWith("PUT") && !written.add(line)
                    ? Relay.Fate.ACCEPTED
                    : Relay.Fate.PASSED,
            "rebalance",
            uri("careless"),
            "--in-place",
            "--conditional-commits");

    assertThat(result.code()).as(result.text()).isEqualTo(2);
    assertThat(result.text()).contains("does not obey If-None-Match");
    assertThat(filesUnder("careless")).isEqualTo(before);
  }

  /** Stores a table of three files, and returns the pattern of its commits' names. */
  private String putDeltaTable(String folder) throws Exception {
    String field =
        "{\\'name\\':\\'%s\\',\\'type\\':\\'string\\',\\'nullable\\':true,\\'metadata\\':{}}";
    StringBuilder log =
        new StringBuilder(
            "{'protocol':{'minReaderVersion':1,'minWriterVersion':2}}\n{'metaData':{'id':'t','format':{'provider':'parquet'},'partitionColumns':[],'configuration':{},"
                + "'schemaString':'{\\'type\\':\\'struct\\',\\'fields\\':["
                + field.formatted("n")
                + ","
                + field.formatted("k")
                + "]}'}}\n");
    for (Path part : putParquet(folder, 3)) {
      log.append(
          "{'add':{'path':'%s','partitionValues':{},'size':%d,'dataChange':true}}\n"
              .formatted(part.getFileName(), Files.size(part)));
    }
    String commit = folder + "/_delta_log/%020d.json";
    put(commit.formatted(0), log.toString().replace('\'', '"'));
    return commit;
  }

  @Test
  void downloadsNoNewFileOfATable() throws Exception {
    String commit = putDeltaTable("proven");
    try (Relay relay = new Relay(endpoint, line -> Relay.Fate.PASSED)) {
      Result result =
          start(
                  S3Server.settings(relay.endpoint(), SECRET),
                  "rebalance",
                  uri("proven"),
                  "--in-place",
                  "--conditional-commits")
              .finish();

      assertThat(result.code()).as(result.text()).isZero();
      assertThat(relay.requests)
          .filteredOn(line -> line.matches("\\w+ /bucket/proven/part-\\d{8}T.*"))
          .map(line -> line.substring(0, line.indexOf(' ')))
          .containsExactly("PUT");
      assertThat(relay.requests).hasSizeLessThan(20);
    }
    assertThat(get(commit.formatted(1))).contains("numRecords", "minValues", "maxValues");
    succeeds("verify", uri("proven"), "in.csv");
  }

  @Test
  void commitsToADeltaTableOnlyIfAllWritersAreConditional() throws Exception {
    String commit = putDeltaTable("delta");
    Result refused = divvy("rebalance", uri("delta"), "--in-place");
    assertThat(refused.code()).isEqualTo(2);
    assertThat(refused.text()).contains("--conditional-commits");

    // Another writer takes the first version, and the answer to the second is lost.
    String theirs = "{\"commitInfo\":{}}";
    AtomicInteger attempts = new AtomicInteger();
    try (Relay relay =
        new Relay(
            endpoint,
            line -> {
              int attempt = line.matches("PUT \\S+\\.json .*") ? attempts.incrementAndGet() : 0;
              if (attempt == 1) {
                put(commit.formatted(1), theirs);
              }
              return attempt == 2 ? Relay.Fate.CUT : Relay.Fate.PASSED;
            })) {
      Result result =
          start(
                  S3Server.settings(relay.endpoint(), SECRET),
                  "rebalance",
                  uri("delta"),
                  "--in-place",
                  "--conditional-commits")
              .finish();
      assertThat(result.code()).as(result.text()).isZero();
    }
    assertThat(get(commit.formatted(1))).isEqualTo(theirs);
    assertThat(get(commit.formatted(2)).lines()).hasSize(1 + 3 + 1);
    assertThat(filesUnder("delta")).hasSize(3 + 4);
    succeeds("verify", uri("delta"), "in.csv");
  }

  @Override
  String uri(String path) {
    return "s3a://bucket/" + path;
  }

  @Override
  Map<String, String> settings() {
    return S3Server.settings(endpoint, SECRET);
  }

  @Override
  String get(String path) {
    return client.getObjectAsBytes(request -> request.bucket("bucket").key(path)).asUtf8String();
  }

  @Override
  void put(String path, String text) {
    client.putObject(
        request -> request.bucket("bucket").key(path), RequestBody.fromString(text, UTF_8));
  }

  @Override
  List<String> filesUnder(String folder) {
    return client
        .listObjectsV2Paginator(request -> request.bucket("bucket").prefix(folder + "/"))
        .contents()
        .stream()
        .filter(object -> !object.key().endsWith("/"))
        .map(object -> object.key().replaceFirst(".*/", ""))
        .toList();
  }
}
